// A file is compared with the crawl that would replace it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { deleteCrawl } from "../../../shared/crawl/control/commands.ts";
import { scratchFolder } from "../../support/cli.ts";
import { moved } from "../../support/site.ts";
import { exported } from "../fixtures.ts";
import { DOWN, nights, numbered, ORIGIN } from "./nights.ts";

/** Exports one crawl over another, and gives the refusal, if any. */
async function over(t, first, second, what, name, between = () => {}) {
  const to = path.join(scratchFolder(t), name);
  await exported(first, what, { to });
  await between();
  const before = readFileSync(to);
  const refusal = await exported(second, what, { to }).then(() => "", String);
  assert.equal(before.equals(readFileSync(to)), refusal !== "", refusal);
  return refusal;
}

const chained = (paths) => Object.fromEntries(paths.map((path, at) => [path, paths.slice(at + 1, at + 2)]));

test("a maintenance page replaces no file, in whatever way it stands in for the site", async (t) => {
  const { night } = await nights(t);
  const seeds = ["/", "/a", "/b"].map((path) => ORIGIN + path);
  const other = "<title>Tutarudi punde</title>";
  for (const [site, down, spec] of [
    [{ "/": ["/a"] }, { "/": other }],
    [{ "/": ["/a"] }, { "/": moved("/down"), "/down": other }],
    [{ "/": ["/a"] }, { "/": { headers: { "content-type": "text/plain" }, body: "Down" } }],
    [{ "/": ["/a", "/b"] }, { "*": `${other}<a href=/a>A</a><a href=/b>B</a>` }],
    [{}, { "*": other }, { seeds }],
    [{}, { "/": DOWN }],
  ]) {
    const [first, second] = [await night(site, spec), await night(down, spec)];
    for (const [what, name] of [
      ["markdown", "a.jsonl"],
      ["pages", "a.csv"],
      ["markdown", "a.db"],
    ]) {
      assert.match(await over(t, first, second, what, name), /under maintenance/, JSON.stringify(down));
    }
  }
});

test("nor does one from which the rules take an item", async (t) => {
  const { night } = await nights(t);
  const first = await night({ "/": ["/a", "/b"] });
  const other = "<title>Tutarudi punde</title>";
  for (const down of [{ "/": DOWN }, { "/": other }, { "/": moved("/down"), "/down": other }]) {
    assert.match(await over(t, first, await night(down), "items", "a.csv"), /under maintenance/);
  }
  const { night: fresh } = await nights(t);
  assert.equal(await over(t, await fresh({ "/": ["/a", "/b"] }), await fresh({}), "items", "a.csv"), "");
});

test("a list of ordinary links that breaks late replaces no file of any format", async (t) => {
  const { night } = await nights(t);
  const site = chained(["/", ...numbered(12)]);
  const [first, second] = [await night(site), await night({ ...site, "/p10": 503 })];
  const files = { pages: "a.json", items: "a.parquet", links: "a.csv.gz", markdown: "a.jsonl.gz", warc: "a.warc.gz" };
  for (const [what, name] of Object.entries(files)) {
    assert.match(await over(t, first, second, what, name), /would lose \d of its 1\d pages.*p10 \(503\)/, name);
  }
});

test("the file is the judge, so neither a second bad night nor the loss of the good crawl gets past it", async (t) => {
  const { home, night } = await nights(t);
  for (const [site, faults] of [
    [{ ...chained(["/a10", "/a20", "/a30"]), "/": ["/a10", ...numbered(120)] }, { "/a20": 503 }],
    [chained(["/", ...numbered(4)]), { "/p3": 503 }],
    [chained(["/", "/?page=2", "/?page=3"]), { "/?page=3": 403 }],
    [{ "/": numbered(30) }, { "/": numbered(3) }],
  ]) {
    const first = await night(site);
    const bad = [await night({ ...site, ...faults }), await night({ ...site, ...faults })];
    assert.match(await over(t, first, bad[1], "items", "a.csv", () => deleteCrawl(home, first.crawl)), /would lose/);
    for (const { crawl } of bad) await deleteCrawl(home, crawl);
  }
});

test("a crawl that is smaller on purpose, another site's, and a site's ordinary changes all replace the file", async (t) => {
  const { night } = await nights(t);
  const site = { "/": [...numbered(30), "/docs/", "/?page=9"], "/docs/": ["/docs/a"], "/?page=9": 500 };
  const first = await night(site);
  for (const [faults, spec, origin] of [
    [{}, { depth: 1 }],
    [{}, { maxPages: 3 }],
    [{}, { exclude: ["**/p*"] }],
    [{}, { seeds: [`${ORIGIN}/docs/`] }],
    [{}, { seeds: [`${ORIGIN}/p1`] }],
    [{ "/": [] }, {}, "https://other.test"],
    [{ "/p1": 503, "/p2": 404 }],
    [{ "/": [...numbered(20), "/?page=9"] }],
  ]) {
    const second = await night({ ...site, ...faults }, spec, origin);
    assert.equal(await over(t, first, second, "pages", "a.jsonl"), "", JSON.stringify([faults, spec]));
  }
  const [small, smaller] = [await night({ "/": ["/a", "/b"] }), await night({})];
  assert.equal(await over(t, small, smaller, "markdown", "a.jsonl"), "");
  assert.equal(await over(t, smaller, await night({ "/": "<title>Renamed</title>" }), "markdown", "a.jsonl"), "");
});
