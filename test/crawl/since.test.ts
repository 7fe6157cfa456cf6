import assert from "node:assert/strict";
import { test } from "node:test";
import { deleteCrawl } from "../../shared/crawl/control/commands.ts";
import { crawlSite } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";

const MODIFIED = "Mon, 01 Jan 2001 00:00:00 GMT";
const dated =
  (body, type = "text/html") =>
  ({ headers }) =>
    headers["if-modified-since"] === MODIFIED
      ? { status: 304, type: "" }
      : { type, headers: { "last-modified": MODIFIED }, body };

test("a series keeps bodies, links, images and items through 304s, and outlives its older crawls", async (t) => {
  const root = `${html("root", "/a")}<h1>Tea</h1><img src="/i.png">`;
  const site = await serveSite(t, { "/": dated(root), "/a": dated(html("a")), "/i.png": dated("pixels", "image/png") });
  const spec = { label: "tea", since: "last", images: true, extract: [{ each: "h1", fields: { id: "@id" } }] };
  const first = await crawlSite(t, site, spec);
  const { home } = first;
  assert.deepEqual(
    first.records.map(({ change }) => change),
    ["new", "new", "new"],
  );
  const second = await crawlSite(t, site, spec, { home });
  await deleteCrawl(home, first.crawl);
  const third = await crawlSite(t, site, spec, { home });
  await deleteCrawl(home, second.crawl);

  assert.deepEqual(
    third.records.map(({ outcome, status, change }) => [outcome, status, change]),
    Array(3).fill(["ok", 304, "unchanged"]),
  );
  assert.deepEqual([third.status.items, third.pages["/"].title], [1, "root"]);
  const { status, body } = await third.results.response(await third.results.find(`${site.origin}/i.png`));
  assert.deepEqual([status, String(body)], [200, "pixels"]);
});

test("a body that the earlier crawl has lost is asked for without conditions", async (t) => {
  const site = await serveSite(t, { "/": dated(html("root")) });
  const { home, crawl, results } = await crawlSite(t, site);
  await home.blobs.remove([(await results.find(site.origin)).body.pack]);
  const { pages } = await crawlSite(t, site, { since: crawl.id }, { home });
  assert.deepEqual([pages["/"].status, pages["/"].title, pages["/"].change], [200, "root", "unchanged"]);
});

test("since must name a crawl that exists", async (t) => {
  await assert.rejects(
    crawlSite(t, await serveSite(t, {}), { since: "nothing" }),
    /since: there is no crawl "nothing"/,
  );
});

test("since: last passes over a crawl that got nothing but its sitemap", async (t) => {
  const sitemap = { type: "text/xml", body: "<urlset></urlset>" };
  const site = await serveSite(t, {
    "/sitemap.xml": sitemap,
    "/": ({ nth }) => (nth === 2 ? { status: 500 } : "root"),
  });
  const spec = { label: "night", since: "last", sitemaps: true, retries: 0 };
  const { home } = await crawlSite(t, site, spec);
  assert.equal((await crawlSite(t, site, spec, { home })).status.counts.ok, 1);
  assert.equal((await crawlSite(t, site, spec, { home })).pages["/"].change, "unchanged");
});

test("pages are not called new because the earlier crawl was deleted meanwhile", async (t) => {
  const root = async ({ nth }) => {
    if (nth === 2) await deleteCrawl(home, crawl);
    return html("root", "/a");
  };
  const site = await serveSite(t, { "/": root, "/a": "a" });
  const { home, crawl } = await crawlSite(t, site);
  const { pages, status } = await crawlSite(t, site, { since: crawl.id }, { home });
  assert.deepEqual([pages["/"].change, pages["/a"].change], ["unchanged", undefined]);
  assert.equal(status.warnings[0].code, "baseline-deleted");
});
