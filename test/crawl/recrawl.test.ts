import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { packReader } from "../../shared/crawl/read/packed.ts";
import { openLocalHome } from "../../shared/homes/local/home.ts";
import { deflatedBodies, gzipRecord, responseParts, warcResponse } from "../../shared/web/warc/record.ts";
import { scratchCli } from "../support/cli.ts";
import { crawlSite, readBack } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";

test("a record is plain gzip, and its body goes under new heads as it is", () => {
  for (const body of [Buffer.alloc(0), Buffer.from("tea ".repeat(50_000)), randomBytes(70_000)]) {
    for (const size of [1, 65_400, 200_000]) {
      const parts = responseParts({}, { status: 200, headers: [["x-long", "x".repeat(size)]], body });
      for (const record of [gzipRecord(parts), gzipSync(Buffer.concat(parts))]) {
        assert.ok(gunzipSync(record).equals(Buffer.concat(parts)));
        const read = warcResponse(record);
        const again = responseParts({ "WARC-Date": "later" }, { ...read, headers: [["etag", "2"]] });
        assert.ok(read.body.equals(body) && gunzipSync(gzipRecord(again)).equals(Buffer.concat(again)));
      }
    }
    const { body: read } = warcResponse(gzipRecord(responseParts({}, { status: 200, headers: [], body })));
    assert.ok(deflatedBodies.has(read));
  }
});

test("after 304s a crawl finds what a fresh one would, whatever else has changed", async (t) => {
  const paths = Array.from({ length: 10 }, (_, n) => `/${n}`);
  let extra = {};
  const tagged =
    (body) =>
    ({ headers }) =>
      headers["if-none-match"] ? { status: 304, type: "", headers: extra } : { headers: { etag: "1", ...extra }, body };
  const page = (path) => `${html(`page ${path}`, `${path}/a`, `${path}/a#gone`)}<img src="${path}.png">`;
  const site = await serveSite(t, {
    ...Object.fromEntries(paths.map((path) => [path, tagged(page(path))])),
    "/8": tagged(`${page("/8")}<a href="/pay" data-method="post">pay</a>`),
    "/9": tagged(`${page("/9")}<a href="http://">nowhere</a>`),
  });
  const base = { seeds: paths.map((path) => site.origin + path), depth: 1, anchors: true, nofollow: true };
  async function findings({ home, results, status }) {
    const pages = await results.lookup(base.seeds);
    const packs = packReader(home.blobs, home.store(results.crawl.run));
    return {
      pages: pages.map(({ record: { title, charset, sha256 }, anchors }) => [title, charset, sha256, anchors]),
      found: await Promise.all(pages.map(packs.found)),
      warnings: status.warnings.map(({ code }) => code),
    };
  }
  const { home, crawl } = await crawlSite(t, site, base);
  for (const [spec, headers] of [
    [base, {}],
    [{ ...base, images: true }, {}],
    [base, { "x-robots-tag": "nofollow", "referrer-policy": "origin" }],
  ]) {
    extra = headers;
    const again = await crawlSite(t, site, { ...spec, since: crawl.id }, { home });
    assert.equal(again.pages["/0"].status, 304);
    assert.deepEqual(await findings(again), await findings(await crawlSite(t, site, spec, { home })));
  }
});

test("what one build found is not taken over by other code of the same version", async (t) => {
  const paths = Array.from({ length: 10 }, (_, n) => `/${n}`);
  const tagged = ({ headers }) =>
    headers["if-none-match"] ? { status: 304, type: "" } : { headers: { etag: "1" }, body: html("Tea", "/0") };
  const site = await serveSite(t, Object.fromEntries(paths.map((path) => [path, tagged])));
  const spec = { seeds: paths.map((path) => site.origin + path) };
  const cli = scratchCli(t);
  await cli.ok("crawl", cli.write("spec.json", spec), "--id", "built", "--data", "data");
  const home = await openLocalHome(`${cli.dir}/data`);
  async function readersOf({ results }) {
    const packs = packReader(home.blobs, home.store(results.crawl.run));
    const found = await Promise.all((await results.lookup(spec.seeds)).map(packs.found));
    return [...new Set(found.map(({ reader }) => reader))];
  }
  try {
    // This process runs the sources, which are not that build.
    const built = await readersOf(await readBack(home, await home.catalog.get("built")));
    const again = await crawlSite(t, site, { ...spec, since: "built" }, { home });
    assert.equal(again.pages["/0"].status, 304);
    assert.ok(built[0]);
    assert.notDeepEqual(await readersOf(again), built);
  } finally {
    await home.close();
  }
});
