import assert from "node:assert/strict";
import { test } from "node:test";
import { diffCrawls } from "../changes/diff.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";
import { collect } from "./fixtures.ts";

/** Crawls a site, and returns a function that changes it, crawls it again and gives the changes by path. */
async function watch(t, before, specOf = () => ({})) {
  const pages = { "*": html("leaf"), ...before };
  const site = await serveSite(t, pages);
  const spec = { retries: 0, ...specOf(site.origin) };
  const older = await crawlSite(t, site, spec);
  return async (after, change = {}, status = {}) => {
    Object.assign(pages, after);
    const newer = await crawlSite(t, site, { ...spec, ...change }, { home: older.home });
    const lines = await collect(diffCrawls(older.results, newer.results, { ...newer.status, ...status }));
    const changes = lines.map((line) => [line.url.replace(site.origin, "") + (line.requestBody ?? ""), line.change]);
    assert.equal(new Map(changes).size, lines.length);
    return Object.fromEntries(changes);
  };
}

test("each page is judged by its two answers", async (t) => {
  const paths = ["/same", "/edited", "/404", "/410", "/403", "/500", "/moved", "/turned", "/mended", "/dead"];
  const dead = { status: 404 };
  const recrawl = await watch(t, {
    "/": html("root", ...paths),
    "/turned": moved("/same"),
    "/mended": dead,
    "/dead": dead,
  });
  const errors = Object.fromEntries([404, 410, 403, 500].map((status) => [`/${status}`, { status }]));
  const after = {
    "/edited": html("edited", "/fresh"),
    "/moved": moved("/same"),
    "/turned": moved("/edited"),
    "/mended": "x",
  };
  assert.deepEqual(await recrawl({ ...errors, ...after }), {
    "/edited": "changed",
    "/moved": "changed",
    "/turned": "changed",
    "/fresh": "new",
    "/mended": "new",
    "/404": "gone",
    "/410": "gone",
    "/403": "unknown",
    "/500": "unknown",
  });
});

test("what lay behind a fault is unknown, and what lay behind a removed page or link is gone", async (t) => {
  const recrawl = await watch(t, {
    "/": html("root", "/faulty", "/removed", "/pruned"),
    "/faulty": html("faulty", "/hop"),
    "/hop": moved("/deep"),
    "/deep": html("deep", "/deeper", "/shared"),
    "/removed": html("removed", "/orphan"),
    "/pruned": html("pruned", "/cut", "/shared"),
    "/cut": html("cut", "/twig"),
    "/shared": html("shared", "/under-shared"),
  });
  const after = { "/faulty": { status: 503 }, "/removed": { status: 404 }, "/pruned": html("pruned") };
  assert.deepEqual(await recrawl(after), {
    "/pruned": "changed",
    ...Object.fromEntries(["/removed", "/orphan", "/cut", "/twig"].map((url) => [url, "gone"])),
    ...Object.fromEntries(
      ["/faulty", "/hop", "/deep", "/deeper", "/shared", "/under-shared"].map((url) => [url, "unknown"]),
    ),
  });
});

test("what lay behind a page that has lost its title and most of its size is unknown, as it may be an error's text", async (t) => {
  const recrawl = await watch(t, { "/": html("root", "/list"), "/list": html("list", "/a", "/b") });
  assert.deepEqual(await recrawl({ "/list": "Virhe 7" }), { "/list": "changed", "/a": "unknown", "/b": "unknown" });
});

test("a limit, a filter or an early end makes no page gone", async (t) => {
  const pages = { "/": `${html("root", "/a")}<img src="/i.png">`, "/a": html("a", "/b"), "/b": html("b", "/c") };
  const recrawl = await watch(t, pages, () => ({ images: true }));
  const hidden = { "/b": "unknown", "/c": "unknown" };
  assert.deepEqual(await recrawl({}, { depth: 2 }), hidden);
  assert.deepEqual(await recrawl({}, { maxPages: 3 }), hidden);
  assert.deepEqual(await recrawl({}, { exclude: ["**/b"] }), hidden);
  assert.deepEqual(await recrawl({}, { images: false }), { "/i.png": "unknown" });
  assert.deepEqual(await recrawl({ "/b": html("b") }, {}, { state: "cancelled" }), {
    "/b": "changed",
    "/c": "unknown",
  });
  assert.deepEqual(await recrawl({ "/": html("root", "/a") }, { depth: 2 }), {
    "/": "changed",
    "/i.png": "gone",
    ...hidden,
  });
});

test("requests to one URL are told apart, and those of a failed list are unknown", async (t) => {
  const list = (ids) => ({ type: "application/json", body: JSON.stringify(ids.map((id) => ({ id }))) });
  const recrawl = await watch(t, { "/list": list([1, 2]) }, (origin) => {
    const then = [{ url: `${origin}/item`, method: "POST", form: { id: "{id}" } }];
    return { seeds: [{ url: `${origin}/list`, items: { each: "$[*]", fields: { id: "$.id" }, then } }] };
  });
  assert.deepEqual(await recrawl({ "/list": list([2, 3]) }), {
    "/list": "changed",
    "/itemid=1": "gone",
    "/itemid=3": "new",
  });
  assert.deepEqual(await recrawl({ "/list": "<p>Please log in" }), {
    "/list": "unknown",
    "/itemid=1": "unknown",
    "/itemid=2": "unknown",
  });
});

test("a run that ends sooner has lost its later pages, unless a fault or the spec ended it", async (t) => {
  const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });
  const seeds = [];
  const upTo = (to) => {
    const then = [{ url: "{link}" }, { url: "/{n}", for: { n: { from: 1, to, until: "missing" } } }];
    return { seeds: seeds.map((url) => ({ url, items: { each: "$[*]", fields: { link: "$" }, then } })) };
  };
  const pages = { "/list": json(["/a"]), "/1": json([]), "/2": json([]), "/3": json([]) };
  const recrawl = await watch(t, pages, (origin) => {
    seeds.push(`${origin}/list`);
    return upTo(3);
  });
  assert.deepEqual(await recrawl({}, upTo(2)), { "/3": "unknown" });
  assert.deepEqual(await recrawl({ "/2": { status: 500 } }), { "/2": "unknown", "/3": "unknown" });
  assert.deepEqual(await recrawl({ "/2": { status: 404 } }), { "/2": "gone", "/3": "gone" });
  const gone = Object.fromEntries(["/a", "/1", "/2", "/3"].map((url) => [url, "gone"]));
  assert.deepEqual(await recrawl({ "/list": json([]) }), { "/list": "changed", ...gone });
});
