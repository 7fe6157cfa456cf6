// Rendered crawls through the command line, with a real browser.
import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { WARCParser } from "warcio";
import { scratchCli, scratchFolder } from "../support/cli.ts";
import { html, moved, serveSite, waitFor } from "../support/site.ts";
import { js } from "./support.ts";

const TEXT = `<p>${"Words of its own. ".repeat(10)}</p>`;
const SHELL = '<!doctype html><div id="app"></div><script src="/app.js"></script>';
const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });
const FILE = { "last-modified": "Mon, 01 Jan 2024 00:00:00 GMT" };
const APP = js(`// ${"padding ".repeat(200)}
  fetch("/api" + location.pathname).then((r) => r.json()).then(({ name, to = [] }) => {
    document.title = name;
    app.innerHTML = "<h1>" + name + "</h1>${TEXT}" + to.map((href) => '<a href="' + href + '">more</a>').join("");
  })`);

/** An app whose page n leads to 2n + 1 and 2n + 2. */
const tree = (size) => ({
  "/app.js": { ...APP, headers: FILE },
  "*": ({ url }) => {
    const n = Number(url.split("/").at(-1));
    const to = [2 * n + 1, 2 * n + 2].filter((next) => next < size).map((next) => `/${next}`);
    return url.startsWith("/api/") ? json({ name: `page ${n}`, to }) : SHELL;
  },
});

async function crawl(cli, { origin }, spec) {
  const { stderr } = await cli.ok("crawl", cli.write("spec.json", { seeds: [`${origin}/`], ...spec }));
  const pages = await cli.exported("pages");
  return { stderr, at: Object.fromEntries(pages.map((page) => [page.url.slice(origin.length), page])) };
}

const browsersUnder = (folder) =>
  readdirSync("/proc").filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "latin1").includes(`--user-data-dir=${folder}`);
    } catch {
      return false;
    }
  });

test("a killed crawl leaves no browser, and resumed it equals a calm one", async (t) => {
  const tmp = scratchFolder(t);
  const cli = scratchCli(t, { TMPDIR: tmp });
  const web = await serveSite(t, tree(14));
  const spec = cli.write("spec.json", {
    seeds: [`${web.origin}/`],
    render: "auto",
    extract: [{ fields: { name: "h1" } }],
  });
  const { child, done } = cli.start("crawl", spec, "--id", "killed");
  await waitFor(() => web.hits("/api/5") > 0, 100_000);
  assert.notDeepEqual(browsersUnder(tmp), []);
  child.kill("SIGKILL");
  await done;
  await waitFor(() => browsersUnder(tmp).length === 0);
  await cli.ok("resume", "killed");
  web.log.length = 0;
  await cli.ok("crawl", spec, "--id", "calm");
  assert.deepEqual(
    [browsersUnder(tmp), readdirSync(tmp).filter((name) => name.startsWith("orbweaver-browser"))],
    [[], []],
  );
  assert.deepEqual(
    web.asked().filter((url) => url === "/app.js"),
    ["/app.js"],
  );

  const outcome = async (id) => {
    const pages = (await cli.exported("pages", "--crawl", id)).map(({ fetchedAt, responseMs, ...page }) => page);
    return [...pages, ...(await cli.exported("items", "--crawl", id))].map((row) => JSON.stringify(row)).sort();
  };
  const calm = await outcome("calm");
  assert.equal(calm.length, 28);
  assert.deepEqual(await outcome("killed"), calm);
});

test("a crawl that is killed while a page's script never yields leaves no browser", async (t) => {
  const tmp = scratchFolder(t);
  const web = await serveSite(t, {
    "/": '<script>const ask = new XMLHttpRequest(); ask.open("GET", "/now", false); ask.send(); for (;;);</script>',
    "/now": "",
  });
  const { child, done } = scratchCli(t, { TMPDIR: tmp }).start("crawl", `${web.origin}/`, "--render");
  await waitFor(() => web.hits("/now") > 0, 100_000);
  await sleep(500);
  assert.notDeepEqual(browsersUnder(tmp), []);
  child.kill("SIGKILL");
  await done;
  await waitFor(() => browsersUnder(tmp).length === 0, 60_000);
});

test("exports read the stored DOM with no browser, and the archive has each own request once", async (t) => {
  let name = "Café";
  const web = await serveSite(t, { ...tree(4), "/api/3": () => json({ name }) });
  const cli = scratchCli(t);
  await crawl(cli, web, { id: "one", render: "auto", encoding: "gbk", concurrency: 1 });
  name = "New";
  const { at } = await crawl(cli, web, {
    id: "two",
    since: "one",
    render: "auto",
    encoding: "gbk",
    compare: "content",
  });
  assert.deepEqual([at["/2"].change, at["/3"].change], ["unchanged", "changed"]);

  const reader = scratchCli(t, { ORBWEAVER_BROWSER: "none" });
  const data = ["--data", path.join(cli.dir, ".orbweaver")];
  const items = await reader.exported(
    "items",
    "--crawl",
    "one",
    "--spec",
    reader.write("rules.json", [{ fields: { name: "h1" } }]),
    ...data,
  );
  assert.deepEqual(items.map((item) => item.name).sort(), ["Café", "page 0", "page 1", "page 2"]);
  const differences = (await reader.ok("diff", "one", "two", ...data)).stdout.trim().split("\n");
  assert.deepEqual(
    differences.map((line) => JSON.parse(line).url),
    [`${web.origin}/3`],
  );

  await reader.ok("export", "warc", "--crawl", "one", "--to", "one.warc.gz", ...data);
  const archived = [];
  for await (const record of new WARCParser([readFileSync(path.join(reader.dir, "one.warc.gz"))])) {
    if (record.warcType === "response")
      archived.push([record.warcTargetURI.slice(web.origin.length), await record.contentText()]);
  }
  assert.deepEqual(archived.map(([url]) => url).sort(), [
    "/",
    "/1",
    "/2",
    "/3",
    "/api/",
    "/api/1",
    "/api/2",
    "/api/3",
    "/app.js",
  ]);
  assert.deepEqual([Object.fromEntries(archived)["/"], Object.fromEntries(archived)["/app.js"]], [SHELL, APP.body]);
});

test("own requests keep the host's concurrency, its cookies and its keys, and are tried again", async (t) => {
  const other = await serveSite(t, { "/lib.js": js("") }, "127.0.0.2");
  const script = `document.cookie = "made=1"; Promise.all([1, 2, 3, 4, 5].map((n) => fetch("/slow" + n)))
    .then(() => fetch("/flaky")).then((r) => r.text()).then((text) => (document.title = text))`;
  const web = await serveSite(t, {
    "/": {
      body: `${TEXT}<a href="/next"></a><script src="${other.origin}/lib.js"></script><script>${script}</script>`,
      headers: { "set-cookie": "served=1" },
    },
    "/flaky": ({ nth, headers }) => (nth === 1 ? { status: 503 } : `${headers.cookie} ${headers["x-key"]}`),
    "/next": `${TEXT}<script>document.title = document.cookie.split("; ").sort()</script>`,
    "*": { body: "", delay: 50 },
  });
  const cli = scratchCli(t);
  await cli.ok("crawl", `${web.origin}/`, "--render", "--allow-private", "--concurrency", 2, "--header", "X-Key: k");
  assert.deepEqual(
    (await cli.exported("pages")).map(({ title }) => title),
    ["served=1; made=1 k", "made=1,served=1"],
  );
  assert.ok(web.load.peak <= 2);
  assert.deepEqual(
    other.log.map(({ url, headers }) => [url, headers["x-key"], headers.cookie]),
    [
      ["/robots.txt", undefined, undefined],
      ["/lib.js", undefined, undefined],
    ],
  );
});

test("a page has no way to an address that the guard refuses, and its warning says so", async (t) => {
  const inner = await serveSite(t, { "*": "inside" }, "127.0.0.2");
  const udp = createSocket("udp4");
  await once(udp.bind(0, "127.0.0.2"), "listening");
  t.after(() => udp.close());
  let arrivals = 0;
  inner.server.on("connection", () => arrivals++);
  udp.on("message", () => arrivals++);
  const web = await serveSite(t, {
    "/": `<link rel="preconnect" href="${inner.origin}"><script>
      fetch("/bounce"); new Worker("/worker.js"); new WebSocket("${inner.origin.replace("http", "ws")}");
      const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.2:${udp.address().port}" }] });
      peer.createDataChannel("a"); peer.setLocalDescription(); setTimeout(() => (document.title = "ran"), 500)</script>`,
    "/worker.js": js(`fetch("${inner.origin}/from-worker")`),
    "/bounce": moved(`${inner.origin}/after-redirect`),
  });
  const { at, stderr } = await crawl(scratchCli(t), web, { render: true });
  assert.deepEqual([at["/"].title, arrivals], ["ran", 0]);
  assert.match(at["/"].warning, /did not get http:\/\/127\.0\.0\.2:\d+\/after-redirect \(.+\) and 2 more/);
  assert.match(stderr, /1 rendered page still had almost no text/);
});

test("a page that stays empty names its script's error, and one that may run no script is read as served", async (t) => {
  const web = await serveSite(t, {
    "/": `${TEXT}<a href="/broken"></a><a href="/boxed"></a><script>null.harmless</script>`,
    "/broken": "<nav>Home</nav><script>start()</script>",
    "/boxed": { body: `<title>boxed</title>${SHELL}`, headers: { "content-security-policy": "sandbox allow-forms" } },
  });
  const { at, stderr } = await crawl(scratchCli(t), web, { render: true, concurrency: 1 });
  assert.deepEqual(
    [at["/"].warning, at["/broken"].warning, at["/boxed"].title, at["/boxed"].rendered],
    [undefined, 'a script failed: "Uncaught ReferenceError: start is not defined"', "boxed", undefined],
  );
  assert.match(stderr, /1 rendered page still had almost no text, such as \S+\/broken: a script failed/);
});

test("a route survives a redirect, and a link to a heading is its route only where the site names headings so", async (t) => {
  const routed = (body) =>
    `${TEXT}<script>document.write(${JSON.stringify(body)}.replaceAll("HERE", location.hash))</script>`;
  const web = await serveSite(t, {
    "/docs": moved("/docs/"),
    "/docs/": routed('<h2 id="top"><a href="HERE?id=top">top</a></h2><a href="#/guide?id=install&utm_a=1">guide</a>'),
    "/shop": routed('<h2 id="7"><a href="#/item?id=7">seven</a></h2>'),
  });
  const cli = scratchCli(t);
  const seeds = [`${web.origin}/docs#/home`, `${web.origin}/shop#/list`];
  const { at } = await crawl(cli, web, { seeds, render: "auto", ignoreParams: ["utm_*"] });
  assert.deepEqual(Object.keys(at).sort(), [
    "/docs#/home",
    "/docs/#/guide",
    "/docs/#/home",
    "/shop#/item?id=7",
    "/shop#/list",
  ]);
  assert.match((await cli.ok("cat", `${web.origin}/docs/#/guide`, "--rendered")).stdout, /href="#\/guide\?id=top"/);
  await cli.ok("export", "markdown", "--to", "md");
  assert.ok(
    existsSync(
      path.join(
        cli.dir,
        "md",
        readdirSync(path.join(cli.dir, "md")).find((name) => name.startsWith("127")),
        "docs/guide.md",
      ),
    ),
  );
});

test("auto also renders what match or an idle rule names, and try says why", async (t) => {
  const page = `${TEXT}<script>document.write("<b>made</b>")</script>`;
  const web = await serveSite(t, { "/": TEXT + html("root", "/app", "/product", "/other"), "*": page });
  const cli = scratchCli(t);
  const extract = [{ match: "**/product", fields: { name: "b" } }, { fields: { none: "i" } }];
  const { at } = await crawl(cli, web, { render: { when: "auto", match: ["**/app"] }, extract });
  assert.deepEqual(
    Object.keys(at)
      .filter((url) => at[url].rendered)
      .sort(),
    ["/app", "/product"],
  );
  const { stdout, code } = await cli.run("try", "spec.json");
  // The second rule matches nothing.
  assert.equal(code, 1);
  assert.match(
    stdout,
    /not rendered: it has text of its own.*rendered: it has a script, and a rule that names it found nothing.*"made"/s,
  );
});

test("a page's own requests have the session and the hook, renew the login, and leave no secret stored", async (t) => {
  let sid = 0;
  const web = await serveSite(t, {
    "/login": ({ method }) =>
      method === "GET"
        ? '<form method="post"><input name="user"></form>'
        : {
            body: '<a href="/logout">Log out</a>',
            headers: { "set-cookie": [`sid=session-${++sid}; HttpOnly`, "csrf=csrf-secret"] },
          },
    "/": `${TEXT}<script>fetch("/logout"); fetch("/data?" + document.cookie).then((r) => r.text()).then((text) => (document.title = text))</script>`,
    "/data?csrf=csrf-secret": ({ headers }) =>
      headers.cookie.includes("session-2") ? `hello ${headers["x-signed"]}` : { status: 401 },
  });
  const cli = scratchCli(t);
  const hooks = cli.write("hooks.mjs", 'export default { request({ headers }) { headers["x-signed"] = "ann"; } }');
  const { at } = await crawl(cli, web, {
    render: true,
    hooks,
    login: { url: `${web.origin}/login`, form: { user: "ann" } },
  });
  assert.deepEqual([at["/"].title, sid, web.hits("/logout")], ["hello ann", 2, 0]);
  await cli.ok("export", "warc", "--to", "out.warc");
  const archive = readFileSync(path.join(cli.dir, "out.warc"), "utf8");
  assert.match(archive, /hello ann/);
  assert.doesNotMatch(archive, /csrf-secret|session-\d/);
});

test("a script that is made for each page is asked for by each, and only a clearly static one is shared", async (t) => {
  const never = { "cache-control": "no-store" };
  const names = Array.from({ length: 9 }, (_, n) => `/${n}`);
  const named = ({ headers }) => js(`document.title += " ${new URL(headers.referer).pathname}"`);
  let polls = 0;
  const web = await serveSite(t, {
    "/unstored.js": (request) => ({ ...named(request), headers: never }),
    "/varied.js": (request) => ({ ...named(request), headers: { vary: "Referer", "cache-control": "max-age=99" } }),
    "/tagged.js": (request) => ({ ...named(request), headers: { etag: '"1"', "cache-control": "max-age=0" } }),
    "/bare.js": named,
    "/dated.js": (request) => ({ ...named(request), headers: { "last-modified": new Date().toUTCString() } }),
    "/late.js": ({ nth }) => js(`document.title += " ${nth > 7}"`),
    "/file.js": { ...js('document.title = "for"'), headers: FILE },
    "/poll.js": () => ({ ...js(++polls % 2 ? "poll()" : 'document.title += " done"'), headers: never }),
    "*": `${TEXT}${["file", "unstored", "varied", "tagged", "bare", "dated", "late"].map((name) => `<script src="/${name}.js"></script>`).join("")}
      <script>const poll = () => (document.body.appendChild(document.createElement("script")).src = "/poll.js"); poll()</script>`,
  });
  const seeds = names.map((name) => web.origin + name);
  const { at } = await crawl(scratchCli(t), web, { seeds, render: true, concurrency: 1 });
  assert.deepEqual(
    names.map((name) => at[name].title),
    names.map((name, n) => `for${` ${name}`.repeat(5)} ${n >= 7} done`),
  );
  assert.equal(web.hits("/file.js"), 1);
});

test("a script that finds the session run out renews it, and no script outlives its session", async (t) => {
  let [sid, live] = [0, 0];
  const guarded = (reply) => (request) => (request.headers.cookie === `sid=${live}` ? reply() : moved("/login", 302));
  const page = (script, next) =>
    `${TEXT}<script src="/token.js"></script><script src="${script}"></script><a href="${next}">on</a>`;
  const web = await serveSite(t, {
    "/login": ({ method }) => {
      if (method === "GET") return '<form method="post"><input name="user"></form>';
      live = ++sid;
      return { body: "in", headers: { "set-cookie": `sid=${sid}` } };
    },
    "/token.js": guarded(() => ({ ...js(`document.title = "session ${sid}"`), headers: FILE })),
    "/first.js": guarded(() => js('document.title += " first"')),
    "/later.js": guarded(() => js('document.title += " later"')),
    "/": guarded(() => page("/first.js", "/second")),
    "/second": guarded(() => {
      live = 0;
      return page("/later.js", "/third");
    }),
    "/third": guarded(() => page("/later.js", "/")),
  });
  const login = { url: `${web.origin}/login`, form: { user: "ann" } };
  const { at } = await crawl(scratchCli(t), web, { render: true, login });
  assert.deepEqual([at["/"].title, at["/third"].title, sid], ["session 1 first", "session 2 later", 2]);
  assert.match(at["/second"].title, / later$/);
});
