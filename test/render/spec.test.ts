import assert from "node:assert/strict";
import { test } from "node:test";
import { NO_TOTALS, roomOf } from "../../shared/crawl/rules/cap.ts";
import { extractItems } from "../../shared/extract/items.ts";
import { feature } from "../../shared/features/render/feature.ts";
import { scanHtml } from "../../shared/html/scan/links.ts";
import { hasScript, isShell, readShell } from "../../shared/html/scan/shell.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { unfold } from "../../shared/spec/requests.ts";
import { objectHooks } from "../../shared/threads/object-hooks.ts";
import { hookPage } from "../../shared/threads/page-hook.ts";
import { timeLimitOf } from "../../shared/threads/time-limit.ts";
import { parseRobots, robotsAllow } from "../../shared/web/robots.ts";
import { paramDropper } from "../../shared/web/url.ts";

const parse = (render, seed = "https://a.test/") => parseSpec({ seeds: [seed], render });

test("every form of render comes to one, and false is the same spec as none", async () => {
  for (const form of [true, "true", "Yes", "always", {}])
    assert.deepEqual((await parse(form)).render, { when: "always" });
  for (const form of ["auto", "AUTO", { when: "auto" }]) assert.deepEqual((await parse(form)).render, { when: "auto" });
  assert.deepEqual((await parse({ when: "auto", match: "**/app/**" })).render.match, ["**/app/**"]);
  assert.deepEqual(await parse(false), await parse(undefined));
});

test("a wrong render is refused with its cause", async () => {
  for (const [render, cause] of [
    ["sometimes", /expected true, false, auto or a mapping/],
    [{ waitfor: "a" }, /did you mean "waitFor"/],
    [{ match: ["**"] }, /add `when: auto`/],
    [{ click: "a:contains(More)" }, /has no :contains/],
    [{ waitFor: "a[" }, /not a CSS selector/],
    [{ scroll: true }, /whole number/],
  ]) {
    await assert.rejects(parse(render), cause);
  }
  await parse({ click: "a[title=':first']:first-child" });
});

test("with render, a route is part of a seed and of a link, and other fragments are not", async () => {
  assert.deepEqual((await parse(true, "a.test/#/cart")).seeds, ["https://a.test/#/cart"]);
  assert.deepEqual((await parse(false, "a.test/#/cart")).seeds, ["https://a.test/"]);
  const page = {
    url: "https://a.test/#/x",
    body: Buffer.from('<a href="#/a"></a><a href="b#!c"></a><a href="#top"></a>'),
  };
  const links = (routes) => scanHtml(page, { images: false, routes }).links.map((url) => url.slice(14));
  assert.deepEqual(links(true), ["/#/a", "/b#!c", "/"]);
  assert.deepEqual(links(false), ["/", "/b"]);
});

test("with render, a route is part of a request's url, its next and its then", async () => {
  const items = { each: "a", fields: { link: "@href", id: "@id" }, then: [{ url: "{link}" }, { url: "#/i/{id}" }] };
  const seeds = [
    { url: "a.test/#/list", items, next: "a@href" },
    { url: "https://a.test#!p/{n}?q={n}", for: { n: ["a b"] } },
    { url: "{u}", for: { u: ["a.test/#/u"] } },
    { url: "a.test/#top" },
  ];
  const spec = await parseSpec({ seeds, render: true });
  const made = (call) => unfold(spec, call, 0, 9).requests;
  const first = seeds.flatMap((_, index) => made({ place: `seeds.${index}` }));
  const page = { url: first[0].url, contentType: "text/html", body: Buffer.from('<a id=7 href="#/b">b</a>') };
  const { calls, following } = await extractItems(spec, page, first[0].details);
  assert.deepEqual(
    [...first, ...following, ...calls.flatMap(made)].map(({ url }) => url.slice(14)),
    ["/#/list", "/#!p/a%20b?q=a%20b", "/#/u", "/", "/#/b", "/#/b", "/#/i/7"],
  );
  assert.equal((await parseSpec({ seeds: [{ url: "a.test/#/list" }] })).seeds[0].url, "https://a.test/");
});

test("with render, a route is part of a hook's link", async () => {
  const document = { url: "https://a.test/", body: Buffer.alloc(0) };
  const hooks = async () => objectHooks({ page: () => ({ links: ["#/a", "b#top"] }) });
  const links = async (render) => {
    const spec = await parse(render);
    const page = { role: "page", status: 200, headers: [], document };
    return (await hookPage({ spec, hooks }, page, {}, timeLimitOf(spec))).links.map((url) => url.slice(14));
  };
  assert.deepEqual(
    [await links(true), await links(false)],
    [
      ["/#/a", "/b"],
      ["/", "/b"],
    ],
  );
});

test("ignoreParams reads a route's parameters, and robots.txt does not read the route", () => {
  const drop = paramDropper(["utm_*"]);
  assert.equal(drop("https://a.test/?utm_a=1#/b?utm_c=2&id=7"), "https://a.test/#/b?id=7");
  const robots = parseRobots(Buffer.from("User-agent: *\nDisallow: /app$\nDisallow: /*?"), "https://a.test/robots.txt");
  assert.deepEqual(
    ["/app#/a", "/#/a?b"].map((path) => robotsAllow(robots, `https://a.test${path}`)),
    [false, true],
  );
});

test("a shell has a script and almost no text", () => {
  const script = '<script src="a.js"></script>';
  const words = (count) => "word ".repeat(count);
  for (const [html, expected] of [
    [
      `<title>${words(50)}</title><noscript>${words(50)}</noscript><!-- ${words(50)} --><div>Loading</div>${script}`,
      true,
    ],
    [`<SCRIPT type=module>${words(500)}</SCRIPT><style>${words(500)}</style>`, true],
    [`<nav>${words(100)}</nav><div class="x" id="root">\n</div>${script}`, true],
    [`<nav>${words(100)}</nav><app-root></app-root>${script}`, true],
    [`<p>${"字".repeat(90)}${script}`, true],
    [`<p>${words(30)}${script}`, false],
    [`<nav>${words(100)}</nav><div id="root"><p>served</div>${script}`, false],
    [`<nav>${words(300)}</nav><div id="root"></div>${script}`, true],
    [`<div>${`<a href="/">${words(9)}</a>`.repeat(50)}</div><main><div><p>Loading…</p></div></main>${script}`, true],
    [`<div id="app"><header>${words(300)}</header><div role="main"><svg></svg></div></div>${script}`, true],
    [`<nav>${words(300)}</nav><main><h1>Prices</h1><div id="app"></div></main>${script}`, true],
    [`<nav>${words(300)}</nav><main><video></video></main><div id="fb-root"></div>${script}`, false],
    [`<main>${`<a href="/">${words(9)}</a>`.repeat(50)}</main><div id="app"></div>${script}`, false],
    [`<p>${words(300)}</p><div id="root"></div>${script}`, false],
    ['<p>short<script type="application/ld+json">{}</script>', false],
    [`<style>${words(9000)}</style><p>${words(300)}${script}`, false],
    [`<p>${"x".repeat(999)}${" ".repeat(15_381)}<div id="root"></div>${script}`, true],
    ["<p>short", false],
    ["", false],
  ]) {
    assert.equal(isShell(Buffer.from(html), "utf-8"), expected, html.slice(0, 80));
  }
  assert.equal(isShell(Buffer.from(script, "utf16le"), "utf-16le"), true);
  assert.equal(hasScript(Buffer.from(`${words(500)}${script}`)), true);
});

test("markup that never closes is judged in one pass", { timeout: 60_000 }, () => {
  for (const piece of ["<!--", "<style ", "<a", "<div id=app ", " "])
    assert.equal(isShell(Buffer.from(piece.repeat(1e6))), false);
});

test("maxCost expects a rendered page to be dear, until the crawl's own cost says otherwise", () => {
  const room = (render, ok) =>
    roomOf(
      { maxPages: 1e9, maxCost: 1, delay: 0 },
      { ...NO_TOTALS, admitted: ok, ok, cost: ok * 4e-6, limitedBy: [] },
      render && feature.pageCost,
    ).room;
  assert.deepEqual([room(undefined, 0), room({ when: "auto" }, 0)], [333_333, 66_666]);
  assert.ok(room({ when: "auto" }, 100_000) > 0.99 * room(undefined, 100_000));
});

test("a stub that forwards, and a short page that is whole, are no cause for a warning", () => {
  const refresh = '<meta http-equiv=refresh content="0; url=/a">';
  const picture = '<h1>Photo 1</h1><img src="1.jpg">';
  for (const [html, expected] of [
    [`${refresh}<a href="/a">Redirecting</a>`, false],
    [picture, false],
    ["<h1>Contact</h1><p>Call 555 0100.</p>", false],
    ["<h1>Shop</h1><p>Loading…</p>", true],
    ["<p>Please enable JavaScript to use this app.</p>", true],
    [`<noscript>${refresh}</noscript>`, true],
    [`${refresh}<div id="app"></div>`, true],
    [`${picture}<div id="content"></div>`, true],
    ['<h1>App</h1><noscript><img src="pixel.gif"></noscript>', true],
  ]) {
    assert.equal(readShell(Buffer.from(`${html}<script src="a.js"></script>`)).seemsUnbuilt, expected, html);
  }
});
