import assert from "node:assert/strict";
import { test } from "node:test";
import { NO_TOTALS, roomOf } from "../../shared/crawl/rules/cap.ts";
import { MAX_URL_LENGTH } from "../../shared/web/url.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";

test("depth is named as a limit only if it hid a URL", async (t) => {
  const site = await serveSite(t, {
    "/": html("root", "/a", "/b"),
    "/a": html("a", "/", "/b"),
    "/b": html("b", "/a", "mailto:x@a.test"),
  });
  assert.deepEqual((await crawlSite(t, site, { depth: 2 })).status.limitedBy, []);
  assert.deepEqual((await crawlSite(t, site, { depth: 1 })).status.limitedBy, ["depth"]);
});

test("a cap that is met exactly cuts nothing", async (t) => {
  const site = await serveSite(t, { "*": html("page", "/", "/a", "/b") });
  assert.deepEqual((await crawlSite(t, site, { maxPages: 3 })).status.limitedBy, []);
  const { status, records } = await crawlSite(t, site, { maxPages: 2 });
  assert.deepEqual([status.limitedBy, status.counts.total, records.length], [["maxPages"], 2, 2]);
});

test("a range of a billion ends at the cap", async (t) => {
  const site = await serveSite(t, { "*": html("page") });
  const seeds = [{ url: `${site.origin}/{n}`, for: { n: { from: 1, to: 1e9 } } }];
  const { status } = await crawlSite(t, site, { seeds, maxPages: 3 });
  assert.deepEqual([site.asked(), status.limitedBy], [["/1", "/2", "/3"], ["maxPages"]]);
});

test("an endless chain of redirects is refused by name", async (t) => {
  const site = await serveSite(t, { "*": ({ url }) => moved(`/${Number(url.slice(1)) + 1}`) });
  const { pages, status } = await crawlSite(t, site);
  assert.deepEqual([status.counts.redirect, pages["/20"].reason], [20, "too-many-redirects"]);
});

test("a long URL is fetched, and one past the limit is refused by name", async (t) => {
  const [long, tooLong] = [`/${"a".repeat(20_000)}`, `/${"b".repeat(MAX_URL_LENGTH)}`];
  const site = await serveSite(t, { "/": html("root", long, `${tooLong}1`, `${tooLong}2`), "*": html("leaf") });
  const { records } = await crawlSite(t, site);
  assert.deepEqual(site.asked(), ["/", long]);
  assert.deepEqual(
    records.flatMap(({ reason }) => reason ?? []),
    ["url-too-long", "url-too-long"],
  );
});

test("a body too large for a pack comes back whole", async (t) => {
  const body = Buffer.alloc(4_000_000, "0123456789");
  const site = await serveSite(t, { "/": { type: "application/zip", body } });
  const { results } = await crawlSite(t, site);
  const page = await results.find(site.origin);
  assert.match(page.body.file, /files\/[0-9a-f]{64}$/);
  assert.ok((await results.response(page)).body.equals(body));
});

test("maxCost counts what is taken on but not yet fetched, and never opens again", () => {
  const spec = { maxPages: 1000, maxCost: 0.001, delay: 0 };
  const counter = { ...NO_TOTALS, admitted: 100, ok: 40, cost: 0.0004, limitedBy: [] };
  assert.deepEqual(roomOf(spec, { ...counter, cost: 0.000399 }), { room: 140, limit: "maxCost" });
  assert.deepEqual(roomOf(spec, { ...counter, cost: 0.002 }), { room: 0, limit: "maxCost" });
  assert.deepEqual(roomOf(spec, { ...counter, limitedBy: ["maxCost"] }), { room: 0, limit: "maxCost" });
  assert.deepEqual(roomOf(spec, { ...counter, cost: undefined }), { room: 900, limit: "maxPages" });
});

test("maxCost prices the URLs that wait as the crawl's own have cost", () => {
  const spec = { maxPages: 1e9, maxCost: 10, delay: 0 };
  const roomAt = (ok, waiting, cost) =>
    roomOf(spec, { ...NO_TOTALS, admitted: ok + waiting, ok, cost, limitedBy: [] }).room;
  // At $20 a million, $10 buys half a million URLs, of which 150,000 are taken on.
  assert.equal(Math.round(roomAt(100_000, 50_000, 2.05) / 10_000), 35);
  // Neither the start nor a large frontier makes a cheap crawl look dear.
  assert.equal(Math.round(roomAt(1, 100, 0.0004) / 100_000), 33);
  assert.equal(Math.round(roomAt(1000, 50_000, 0.04) / 100_000), 33);
});

test("a spec without a depth gets all of a long list of pages", async (t) => {
  const site = await serveSite(t, { "*": ({ url }) => html("page", `/${Math.min(30, Number(url.slice(1)) + 1)}`) });
  const { status } = await crawlSite(t, site);
  assert.deepEqual([status.counts.ok, status.limitedBy], [31, []]);
});

test("only a cap that nobody set is warned of", async (t) => {
  const links = Array.from({ length: 10_000 }, (_, n) => `/closed/${n}`);
  const site = await serveSite(t, { "/": html("root", ...links), "/robots.txt": "User-agent: *\nDisallow: /closed" });
  const isWarned = async (spec) =>
    (await crawlSite(t, site, spec)).status.warnings.some(({ code }) => code === "default-cap");
  assert.deepEqual([await isWarned({}), await isWarned({ maxPages: 10 })], [true, false]);
});
