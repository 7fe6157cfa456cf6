import assert from "node:assert/strict";
import { test } from "node:test";
import { crawlOnCloud } from "../support/cloud/client.ts";
import { DEFAULT_CONTEXT, startCloud } from "../support/cloud/cloud.ts";
import { html, serveSite } from "../support/site.ts";

test("the invocation outlives user code that takes memory without end", async (t) => {
  const cloud = await startCloud({ context: { ...DEFAULT_CONTEXT, hooks: "test/support/hooks-greedy.ts" } });
  t.after(() => cloud.stop());
  async function crawl(t, paths) {
    const site = await serveSite(t, { "/": html("root", ...paths), "*": html("page") });
    const before = cloud.meter.counts["lambda.errors"];
    const { pages } = await crawlOnCloud(cloud, site, { hooks: "hooks-greedy.ts" });
    assert.equal(cloud.meter.counts["lambda.errors"], before);
    assert.deepEqual(new Set(paths.map((path) => site.hits(path))), new Set([1]));
    return pages;
  }

  for (const way of ["buffers", "objects", "numbers"]) {
    await t.test(`a page whose hook fills it with ${way} fails alone`, async (t) => {
      const pages = await crawl(t, [`/${way}`, "/a"]);
      // On a busy machine, its time may be over first.
      assert.match(
        pages[`/${way}`].detail,
        way === "buffers" ? /needs over \d+ MB of memory/ : /needs over|did not end/,
      );
      assert.equal(pages["/a"].outcome, "ok");
    });
  }

  await t.test("a hook that keeps a little of each page fails none", async (t) => {
    const paths = Array.from({ length: 60 }, (_, at) => `/leak/${at}`);
    const pages = await crawl(t, paths);
    assert.deepEqual(new Set(paths.map((path) => pages[path].outcome)), new Set(["ok"]));
  });
});
