import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createRenderer } from "../../shared/browser/browser.ts";
import { findBrowser } from "../../shared/browser/find.ts";
import { jobFor, js } from "./support.ts";

// One tab, so that each case also shows that the one before it has left nothing behind.
const renderer = createRenderer({ tabs: 1, memoryMb: 768 });
after(() => renderer.close());
const render = (...given) => renderer.render(jobFor(...given));
const titleOf = (result) => /<title>(.*?)<\/title>/.exec(result.dom?.html)?.[1] ?? result;
const TEXT = `<p>${"Words of its own. ".repeat(10)}</p>`;

test("a page is read once its requests, timers and workers are done", async () => {
  const routes = {
    "/a.js": js(`fetch("/slow").then((r) => r.text()).then((text) => setTimeout(() => {
      new Worker("/w.js").onmessage = ({ data }) => (document.title = text + data);
    }, 400))`),
    "/w.js": js(`fetch("/b", { method: "POST", body: "é" }).then((r) => r.text()).then(postMessage)`),
    "/slow": () => sleep(300, "one "),
    "/b": ({ body }) => body,
  };
  const result = await render(`<meta charset=utf-8>${TEXT}<script src="/a.js"></script>`, routes);
  assert.deepEqual([titleOf(result), result.warnings], ["one é", []]);
});

test("a page sees the whole window whether or not it is painted, and a click then reaches its far corner", async () => {
  const page = `${TEXT}<button style="position:fixed;right:0;bottom:0" onclick="document.title += ' clicked'; this.remove()">more</button>
    <script>new IntersectionObserver(([{ isIntersecting }], observer) => {
      document.title = [innerWidth, innerHeight, isIntersecting].join();
      observer.disconnect();
    }).observe(document.querySelector("button"))</script>`;
  assert.equal(titleOf(await render(page)), "1280,800,true");
  assert.equal(titleOf(await render(page, {}, { click: "button" })), "1280,800,true clicked");
  assert.equal(titleOf(await render(page)), "1280,800,true");
});

test("a page that its timers fill bit by bit is read when it is full", async () => {
  const script = `(function add(n) {
    document.body.appendChild(document.createElement("p")).textContent = document.title = n;
    if (n < 8) setTimeout(add, 300, n + 1);
  })(1)`;
  assert.equal(titleOf(await render(`${TEXT}<script>${script}</script>`)), "8");
});

test("an empty page is given longer for its timers", async () => {
  assert.equal(titleOf(await render(`<script>setTimeout(() => (document.title = "late"), 1800)</script>`)), "late");
});

test("a page is waited for while it opens its database or compiles, but not for a document left open", async () => {
  const script = `const open = indexedDB.open("db");
    open.onupgradeneeded = () => { for (let n = 0; n < 200; n++) open.result.createObjectStore(n).put(n, n) };
    open.onsuccess = () => WebAssembly.compile(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0])).then(() => (document.title = "ready"))`;
  assert.equal(titleOf(await render(`${TEXT}<script>${script}</script>`)), "ready");
  const written = await render(
    `<script>onload = () => setTimeout(() => document.write("<title>new</title>${TEXT}"))</script>`,
  );
  assert.deepEqual([titleOf(written), written.warnings], ["new", []]);
});

test("a page finds nothing that the one before it stored", async () => {
  const page = `${TEXT}<script>
    const open = indexedDB.open("db");
    let isNew = false;
    open.onupgradeneeded = () => (isNew = true);
    const wait = setInterval(() => document.body.append(" "), 10);
    open.onsuccess = () => {
      clearInterval(wait);
      document.title = JSON.stringify([localStorage.a, sessionStorage.a, window.name, document.cookie, isNew]);
      (onpagehide = () => (localStorage.a = sessionStorage.a = window.name = document.cookie = "a=1"))();
    };</script>`;
  for (const _ of [1, 2]) assert.equal(titleOf(await render(page)), '[null,null,"","",true]');
});

test("scripts see the jar's cookies but for HttpOnly ones, and their changes are reported before a request", async () => {
  const cookie = (name, more) => ({ name, value: "1", domain: "site.test", path: "/", ...more });
  const changes = [];
  const cookies = [cookie("open"), cookie("old"), cookie("hidden", { httpOnly: true })];
  const script = `const seen = document.cookie.split("; ").sort(); document.cookie = "made=2"; document.cookie = "old=; max-age=0";
    fetch("/n").then((r) => r.text()).then((n) => (document.title = seen + " " + n))`;
  const routes = { "/n": () => ({ body: String(changes.length), headers: [["set-cookie", "served=1"]] }) };
  const result = await render(`${TEXT}<script>${script}</script>`, routes, {
    cookies: () => cookies,
    onCookies: (some) => void changes.push(...some),
  });
  assert.equal(titleOf(result), "old=1,open=1 2");
  assert.deepEqual(changes, [cookie("made", { value: "2" }), cookie("old", { expires: 0 })]);
});

test("the DOM has open shadow trees as they are shown, no noscript, and the base that pushState gave it", async () => {
  const { dom } =
    await render(`${TEXT}<noscript>Enable it</noscript><x-card><b slot="s">given</b><i>unshown</i></x-card><script>
    document.querySelector("x-card").attachShadow({ mode: "open" }).innerHTML = '<style></style><h2><slot name="s"></slot></h2><slot name="t">default</slot>';
    history.pushState(0, "", "/deep/er")</script>`);
  assert.match(dom.html, /<base href="http:\/\/site.test\/deep\/er">/);
  assert.match(dom.html.replace(/<!--.*?-->/g, ""), /<\/p><x-card><h2><b slot="s">given<\/b><\/h2>default<\/x-card>/);
});

test("only a script that loads another document is a redirect", async () => {
  assert.deepEqual(await render(`<script>location.href = "/app#/home"</script>`), {
    redirect: "http://site.test/app#/home",
  });
  assert.deepEqual(await render(`<script>setTimeout(() => location.assign("//other.test/"), 200)</script>`), {
    redirect: "http://other.test/",
  });
  assert.equal(titleOf(await render(`<meta http-equiv="refresh" content="0;url=/next"><title>stays</title>`)), "stays");
  assert.equal(
    titleOf(await render(`<title>stays</title>${TEXT}<script>location.hash = "/x"; open("/popup")</script>`)),
    "stays",
  );
  for (const script of ["history.back()", "a.click()", 'location.href = "mailto:ann@site.test"']) {
    const page = `<title>stays</title>${TEXT}<a id="a" href="/file" download></a><script>onload = () => { ${script} }</script>`;
    assert.equal(titleOf(await render(page)), "stays", script);
  }
  for (const [page, path] of [
    ['<form id="f" action="/to"><input name="q" value="é 1"></form><script>f.submit()</script>', "/to?q=%E9+1"],
    ['<form id="f" action="/to" method="post"></form><script>f.submit()</script>', "/to"],
    ['<a id="a" href="/a b|c"></a><script>a.click()</script>', "/a%20b%7Cc"],
    [`<iframe srcdoc="<script>top.location = '/out'</script>"></iframe>`, "/out"],
  ]) {
    assert.deepEqual(await render({ type: "text/html; charset=windows-1252", body: Buffer.from(page, "latin1") }), {
      redirect: `http://site.test${path}`,
    });
  }
  // It leaves before its first frame, while it is being looked at.
  const early = `<head><script>for (const until = Date.now() + 300; Date.now() < until; ); location.replace("/new")</script>`;
  assert.deepEqual(await render(early), { redirect: "http://site.test/new" });
  const reload = "<script>location.reload()</script>";
  assert.equal(titleOf(await render(reload, { "/": `<title>second</title>${TEXT}` })), "second");
  assert.deepEqual(await render(reload, { "/": reload }), { redirect: "http://site.test/" });
});

test("images, fonts and media are asked for only for a screenshot, which is cut at its limit", async () => {
  const page = `<style>@font-face { font-family: f; src: url(/f.woff) } p { font-family: f; height: 20000px }</style>${TEXT}
    <img src="/i.png" loading="lazy"><img src="/j.png" onerror="this.remove()">`;
  const plain = jobFor(page);
  assert.match((await renderer.render(plain)).dom.html, /j\.png/);
  assert.deepEqual(plain.asked, []);
  const pictured = jobFor(page, { "*": "" }, { screenshot: true });
  const { screenshot, warnings } = await renderer.render(pictured);
  assert.deepEqual(
    ["/f.woff", "/i.png"].map((path) => pictured.asked.some(({ url }) => url.endsWith(path))),
    [true, true],
  );
  assert.deepEqual([screenshot.readUInt32BE(16), screenshot.readUInt32BE(20)], [1280, 16_000]);
  assert.deepEqual(warnings, ["the screenshot is cut at 16000 pixels"]);
});

test("an element that scrolls is scrolled, and clicks end at their limit or at a link", async () => {
  const list = `${TEXT}<div id="d" style="height:300px;overflow:auto"><p style="height:900px"></div><script>
    d.onscroll = () => (document.title = d.appendChild(d.lastChild.cloneNode()).parentNode.children.length)</script>`;
  assert.equal(titleOf(await render(list, {}, { scroll: 3 })), "4");
  const endless = await render(
    `<title>0</title>${TEXT}<button onclick="this.before(++document.title + ' ')">more</button>`,
    {},
    { click: "button" },
  );
  assert.deepEqual([titleOf(endless), endless.warnings], ["100", ['"button" was still there after 100 clicks']]);
  assert.deepEqual((await render(`${TEXT}<a href="/2">more</a>`, {}, { click: "a" })).warnings, [
    '"a" leads to another page',
  ]);
});

test("a warning names what did not come", async () => {
  const page = `${TEXT}<script>fetch("/gone?key=secret"); new EventSource("/news").onerror = ({ target }) => target.close()</script>`;
  const { warnings } = await render(page, {}, { waitFor: ".never", timeoutMs: 3000 });
  assert.deepEqual(warnings, [
    '".never" did not appear in 3 s',
    "the page did not get http://site.test/gone (no route) and 1 more",
  ]);
});

test("requests past the limits on their number and bytes are refused, and the page is kept", async () => {
  const many = jobFor(`${TEXT}<script>for (let n = 0; n < 520; n++) fetch("/" + n)</script>`, { "*": "" });
  assert.deepEqual((await renderer.render(many)).warnings, ["it made over 500 requests, and the rest were refused"]);
  assert.equal(many.asked.length, 500);
  const large = jobFor(`${TEXT}<script>fetch("/a").catch(() => fetch("/b"))</script>`, {
    "*": { body: Buffer.alloc(65 * 2 ** 20) },
  });
  assert.deepEqual((await renderer.render(large)).warnings, [
    "its requests came to over 64 MB, and the rest were refused",
  ]);
  assert.equal(large.asked.length, 1);
});

for (const [what, script, cause, options] of [
  ["never yields", "for (;;);", /kept the browser busy for over 1 s/, { timeoutMs: 1000 }],
  ["fills its heap", "for (const all = []; ; ) all.push(new Array(1e6).fill(0.5));", /memory|crashed/],
  [
    "fills memory outside its heap",
    "const all = []; setInterval(() => { all.push(new Uint8Array(5e7).fill(1)); document.title++ }, 20)",
    /over 768 MB/,
  ],
  ["has too large a DOM", `document.head.append(new Comment("x".repeat(16e6)))`, /DOM has over 16000000/],
  ["meets a selector that the browser lacks", "", /not a valid selector/, { waitFor: "p:contains(x)" }],
]) {
  test(`a page that ${what} fails alone`, async () => {
    assert.match((await render(`<script>${script}</script>`, {}, options)).failed, cause);
    assert.equal(titleOf(await render(`<title>next</title>${TEXT}`)), "next");
  });
}

test("no more pages are open at once than there are tabs", async (t) => {
  const two = createRenderer({ tabs: 2 });
  t.after(() => two.close());
  const load = { now: 0, peak: 0 };
  const both = new EventEmitter();
  const paired = once(both, "open");
  async function hold() {
    load.peak = Math.max(load.peak, ++load.now);
    if (load.now === 2) both.emit("open");
    await paired;
    await sleep(500);
    load.now--;
    return "";
  }
  const jobs = [1, 2, 3].map(() => two.render(jobFor(`${TEXT}<script src="/a.js"></script>`, { "/a.js": hold })));
  assert.deepEqual(
    (await Promise.all(jobs)).map(({ warnings }) => warnings),
    [[], [], []],
  );
  assert.equal(load.peak, 2);
});

test("a third and a fourth tab open while pages are slow", async (t) => {
  const four = createRenderer();
  t.after(() => four.close());
  const all = new EventEmitter();
  const opened = once(all, "open");
  let open = 0;
  async function hold() {
    if (++open === 4) all.emit("open");
    await opened;
    return js('document.title = "together"');
  }
  const jobs = [1, 2, 3, 4].map(() => four.render(jobFor(`${TEXT}<script src="/a.js"></script>`, { "/a.js": hold })));
  assert.deepEqual((await Promise.all(jobs)).map(titleOf), Array(4).fill("together"));
});

test("a third tab opens once a page has waited for its site", async (t) => {
  let browsers = 0;
  async function command() {
    browsers++;
    return [findBrowser()];
  }
  const three = createRenderer({ tabs: 3, command });
  t.after(() => three.close());
  await three.render(jobFor(`${TEXT}<script src="/a.js"></script>`, { "/a.js": () => sleep(400, "") }));
  await Promise.all([1, 2, 3].map(() => three.render(jobFor(TEXT))));
  assert.equal(browsers, 3);
});

test("the browser keeps an owner's scripts and style sheets, and each page still asks for all that it uses", async () => {
  const page = `<link rel="stylesheet" href="/a.css">${TEXT}<script src="/a.js#part"></script>
    <script type="module" src="/m.js"></script><script src="/moved.js"></script>`;
  const visit = async (owner, word) => {
    const job = jobFor(
      page,
      {
        "/a.js": js(`fetch("/data").then((r) => r.text()).then((data) => (document.title = "${word} " + data))`),
        "/m.js": js('import "/n.js"'),
        "/moved.js": { status: 302, headers: [["location", "/here.js"]] },
        "/a.css": { type: "text/css", body: '@import "/b.css";' },
        "/b.css": { type: "text/css", body: "p { color: red }" },
        "/data": word,
        "*": js(""),
      },
      { owner: owner && (() => owner) },
    );
    const title = titleOf(await renderer.render(job));
    assert.deepEqual(job.asked.map(({ url }) => new URL(url).pathname).sort(), [
      "/a.css",
      "/a.js",
      "/b.css",
      "/data",
      "/here.js",
      "/m.js",
      "/moved.js",
      "/n.js",
    ]);
    return title;
  };
  const [one, other] = [{}, {}];
  assert.equal(await visit(one, "first"), "first first");
  // The browser is free to drop what it has kept.
  const titles = [await visit(one, "later"), await visit(one, "last"), await visit(one, "last")];
  assert.ok(
    titles.some((title) => /^(first later|first last|later last)$/.test(title)),
    titles.join(),
  );
  assert.equal(await visit(other, "other"), "other other");
  for (const word of ["no", "owner"]) assert.equal(await visit(undefined, word), `${word} ${word}`);
});

test("each page with a screenshot asks for its style sheet's images, also after a page without one", async () => {
  const [owner, css] = [{}, { type: "text/css", body: "p { background: url(/i.png) }" }];
  for (const screenshot of [false, true, true]) {
    const job = jobFor(
      `<link rel="stylesheet" href="/a.css">${TEXT}`,
      { "/a.css": css, "*": "" },
      { owner: () => owner, screenshot },
    );
    await renderer.render(job);
    assert.equal(job.asked.filter(({ url }) => url.endsWith("/i.png")).length, Number(screenshot));
  }
});

test("a fault of the caller's, or its signal, is not blamed on the page", async () => {
  const page = `<script>fetch("/a")</script>`;
  await assert.rejects(render(page, { "/a": () => Promise.reject(new Error("the disk is full")) }), /the disk is full/);
  const stop = new AbortController();
  await assert.rejects(render(page, { "/a": () => stop.abort() }, { signal: stop.signal }), { name: "AbortError" });
});

test("a login form that a script builds is sent, and its storage starts later pages", async () => {
  const routes = {
    "/login": `<body><script>setTimeout(() => {
      document.body.innerHTML = '<form id="f"><input name="user"><input id="pass" type="password"><button disabled>Go</button></form>';
      f.oninput = () => (f.lastChild.disabled = false);
      f.onsubmit = (event) => {
        event.preventDefault();
        fetch("/token", { method: "POST", body: f.user.value + pass.value }).then((r) => r.text()).then((token) => {
          localStorage.token = sessionStorage.token = token;
          location.href = "/home";
        });
      };
    }, 100)</script>`,
    "/token": ({ body }) => `for ${body}`,
    "/home": `<nav>${TEXT}</nav>`,
  };
  const job = jobFor("", routes, { url: "http://site.test/login", fields: { user: "ann", pass: "7" }, success: "nav" });
  const { submitted, formRemains, url, storage } = await renderer.signIn(job);
  assert.deepEqual([submitted, formRemains, url], [true, false, "http://site.test/home"]);
  const page = `${TEXT}<script>document.title = [localStorage.token, sessionStorage.token]</script>`;
  assert.equal(titleOf(await render(page, {}, { storage })), "for ann7,for ann7");
  assert.equal(titleOf(await render(page)), ",");
});

test("a page tells which data and scripts it did not get, but not what the site says is missing", async () => {
  const html = `<img src="/picture"><script src="/lost.js"></script>
    <script>for (const path of ["/fine", "/down", "/none", "/cut"]) fetch(path)</script>`;
  const routes = { "/fine": "", "/down": { status: 502 }, "/none": { status: 404 }, "/lost.js": { status: 404 } };
  const { missed } = await renderer.render(jobFor(html, routes));
  assert.deepEqual(missed.map((url) => new URL(url).pathname).sort(), ["/cut", "/down", "/lost.js"]);
});
