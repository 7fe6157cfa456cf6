import assert from "node:assert/strict";
import { test } from "node:test";
import { cancelCrawl } from "../../shared/crawl/control/commands.ts";
import { startCrawl } from "../../shared/crawl/control/start.ts";
import { statusOf } from "../../shared/crawl/read/status.ts";
import { blobKeys } from "../../shared/crawl/stored/keys.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { readBack, scratchHome } from "../support/local.ts";
import { html, serveSite, waitFor } from "../support/site.ts";

test("a cancelled crawl keeps its results, and not the pack of an attempt that lost", async (t) => {
  const site = await serveSite(t, { "/": html("root", "/never"), "/never": () => null });
  const home = await scratchHome(t);
  const crawl = await startCrawl(home, await parseSpec({ seeds: [site.origin] }));
  const lost = blobKeys.pack(crawl.run, "root", "dead");
  await home.blobs.put(lost, Buffer.from("pack"), "application/gzip");
  const driven = home.drive(crawl, {});
  await waitFor(async () => (await statusOf(home, crawl)).counts.ok === 1);
  await Promise.all([cancelCrawl(home, crawl), driven]);
  const { status, results } = await readBack(home, crawl);
  assert.deepEqual([status.state, status.counts.pending, await home.blobs.get(lost)], ["cancelled", 1, undefined]);
  assert.equal(String((await results.response(await results.find(site.origin))).body), html("root", "/never"));
});
