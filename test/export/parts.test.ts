import assert from "node:assert/strict";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { retryCrawl } from "../../shared/crawl/control/commands.ts";
import { type PartPlace, tableFolder, writeParts } from "../../shared/export/athena.ts";
import { crawlSite } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";
import { collect, exported } from "./fixtures.ts";

const TINY = { chars: 1, read: 1 };

test("a crawl's tables in its store", async (t) => {
  const routes = { "/": html("root", "/a", "/b", "/lost"), "/a": html("a", "/b"), "/b": html("绿", "/") };
  const spec = { extract: [{ fields: { title: "title" } }] };
  const { home, crawl, results } = await crawlSite(t, await serveSite(t, routes), spec);
  const keysOf = async (table) => (await collect(home.blobs.list(tableFolder(crawl.run, table)))).sort();
  async function assertEqualToExports() {
    for (const table of ["pages", "items", "links"]) {
      const parts = await Promise.all((await keysOf(table)).map((key) => home.blobs.get(key)));
      assert.equal(String(gunzipSync(Buffer.concat(parts))), (await exported(results, table)).text);
    }
  }

  await t.test("equal the exports, though each call writes one part and is made twice", async () => {
    for (let from: PartPlace | string | undefined; from !== "done"; ) {
      const call = () => writeParts(home, results, { pass: 0, from, ms: 0, limits: TINY });
      await call();
      from = await call();
    }
    assert.equal((await keysOf("pages")).length, 4);
    await assertEqualToExports();
  });

  await t.test("keep no part of an earlier writing", async () => {
    assert.equal(await writeParts(home, results, { pass: 0, ms: 60_000 }), "done");
    assert.equal((await keysOf("pages")).length, 1);
    await assertEqualToExports();
  });

  await t.test("are not harmed by the writer of a pass that a retry has overtaken", async () => {
    const halfWay = await writeParts(home, results, { pass: 0, ms: 0, limits: TINY });
    await retryCrawl(home, crawl);
    await home.drive(crawl, {});
    assert.equal(await writeParts(home, results, { pass: 1, ms: 60_000 }), "done");
    for (const from of [halfWay, undefined]) {
      assert.equal(await writeParts(home, results, { pass: 0, from, ms: 60_000 }), "overtaken");
    }
    await assertEqualToExports();
  });
});
