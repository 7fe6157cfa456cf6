import assert from "node:assert/strict";
import { test } from "node:test";
import { collect, exported } from "../export/fixtures.ts";
import { crawlSite } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";
import { diffCrawls } from "./diff.ts";

/** Returns a function that changes the site and crawls it, since the night before. */
async function nights(t, pages, specOf = () => ({})) {
  const site = await serveSite(t, pages);
  let last: Awaited<ReturnType<typeof crawlSite>> | undefined;
  return async (edits = {}, more = {}, options = {}) => {
    Object.assign(pages, edits);
    const older = last;
    const spec = { retries: 0, ...specOf(site.origin), ...more, ...(older && { since: older.crawl.id }) };
    last = await crawlSite(t, site, spec, { home: older?.home });
    if (!older) return undefined;
    const rows = await collect(diffCrawls(older.results, last.results, last.status, options));
    const byPath = (list) => Object.fromEntries(list.map(({ url, change }) => [url.slice(site.origin.length), change]));
    const marked = byPath(last.records.filter(({ change }) => change !== "unchanged"));
    return { rows, diff: byPath(rows), marked, results: last.results };
  };
}

test("a page that goes while the crawl cannot see it is gone once that shows", async (t) => {
  const night = await nights(t, {
    "/": html("root", "/sale", "/dropped", "/list"),
    "/list": html("list", "/behind"),
    "*": "leaf",
  });
  await night();
  const failing = { status: 500 };
  const second = await night({ "/sale": failing, "/dropped": failing, "/list": failing });
  assert.deepEqual(new Set(Object.values(second.diff)), new Set(["unknown"]));
  const third = await night({
    "/": html("root", "/sale", "/list"),
    "/sale": { status: 404 },
    "/list": html("list", "/behind"),
    "/behind": { status: 410 },
  });
  assert.deepEqual(third.diff, {
    "/": "changed",
    "/sale": "gone",
    "/dropped": "gone",
    "/behind": "gone",
  });
  assert.deepEqual((await night()).diff, {});
});

test("a page that the older crawl could have missed is not new, and is among the changed ones", async (t) => {
  const hidden = { "/b": "unknown", "/c": "unknown" };
  const cases = [
    [{}, { maxPages: 2 }, hidden],
    [{}, { depth: 2 }, hidden],
    [{}, { exclude: ["**/b"] }, hidden],
    [{ "/a": { status: 500 } }, {}, { "/a": "unknown", ...hidden }],
    [{ "/a": html("a") }, { depth: 3 }, { "/a": "changed", "/b": "new", "/c": "new" }],
  ];
  for (const [edits, limit, expected] of cases) {
    const pages = { "/": html("root", "/a"), "/a": html("a", "/b"), "/b": html("b", "/c"), "/c": "c" };
    const night = await nights(t, { ...pages });
    await night(edits, limit);
    const { diff, marked, results } = await night(pages);
    assert.deepEqual([diff, marked], [expected, expected]);
    assert.equal((await exported(results, "pages", { changed: true })).rows.length, Object.keys(expected).length);
  }
});

test("a page has changed if its items have, wherever they come from", async (t) => {
  const list = (price) => ({ type: "application/json", body: JSON.stringify([{ price }]) });
  const lamp = (stock, token) => `<meta name=stock content=${stock}><meta name=token content=${token}><p>Lamp`;
  const night = await nights(t, { "/list": list(1), "/lamp": lamp(1, 1) }, (origin) => {
    const then = [{ url: "/lamp", items: { fields: { stock: "meta[name=stock]@content" } } }];
    return {
      compare: "content",
      seeds: [{ url: `${origin}/list`, items: { each: "$[*]", fields: { price: "$.price" }, then } }],
    };
  });
  await night();
  for (const [edits, expected] of [
    [{ "/lamp": lamp(1, 2) }, {}],
    [{ "/lamp": lamp(0, 2) }, { "/lamp": "changed" }],
  ]) {
    const { diff, marked } = await night(edits);
    assert.deepEqual([diff, marked], [expected, expected]);
  }
});

test("the same bytes with other items are a change", async (t) => {
  const stocked = (count) => ({ headers: { "x-stock": count }, body: "<p>Lamp" });
  const night = await nights(t, { "/": stocked("1") }, () => ({
    extract: [{ fields: { stock: { header: "x-stock" } } }],
  }));
  await night();
  assert.deepEqual((await night()).marked, {});
  const { diff, marked } = await night({ "/": stocked("2") });
  assert.deepEqual([diff, marked], [{ "/": "changed" }, { "/": "changed" }]);
});

test("a patch shows a change that the Markdown lacks", async (t) => {
  const night = await nights(t, { "/": "<p>Lamp<p><button disabled>Buy</button>" }, () => ({ compare: "content" }));
  await night();
  const { rows } = await night({ "/": "<p>Lamp<p><button>Buy</button>" }, {}, { patch: true });
  assert.match(rows[0].patch, /^-\[button disabled: Buy\]\n\+\[button: Buy\]$/m);
});
