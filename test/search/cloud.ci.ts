// The stack builds the index, and the API's own function searches it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { scratchCli } from "../support/cli.ts";
import { crawlOnCloud } from "../support/cloud/client.ts";
import { startCloud } from "../support/cloud/cloud.ts";
import { serveSite, waitFor } from "../support/site.ts";

test("a reader is told who can have the index built, and a damaged one is built again", async (t) => {
  const cloud = await startCloud();
  t.after(() => cloud.stop());
  const site = await serveSite(t, {
    "/": '<title>Engine</title><main><h2 id="winter">Winter</h2><p>Drain it.</p></main>',
  });
  await crawlOnCloud(cloud, site, { id: "boat" });
  const search = () => cloud.api("/crawls/boat/search?q=draining");
  const refusal = await search();
  assert.equal(refusal.status, 409);
  assert.match((await refusal.json()).detail, /grantOperate.*POST \/crawls\/boat\/index/);

  assert.ok((await cloud.api("/crawls/boat/index", { method: "POST" })).ok);
  await waitFor(async () => (await search()).status === 200, 120_000);
  assert.equal((await (await search()).json()).data[0].url, `${site.origin}/#winter`);

  for (const bucket of cloud.s3.buckets.values())
    for (const key of [...bucket.keys()]) if (key.includes("shard-")) bucket.delete(key);
  const { stdout, stderr } = await scratchCli(t, cloud.variables).ok("search", "drain", "--json");
  assert.match(stderr, /built again/);
  assert.equal(JSON.parse(stdout).title, "Engine");
});
