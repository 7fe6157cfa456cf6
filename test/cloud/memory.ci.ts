import assert from "node:assert/strict";
import { test } from "node:test";
import { crawlOnCloud } from "../support/cloud/client.ts";
import { DEFAULT_CONTEXT, startCloud } from "../support/cloud/cloud.ts";
import { html, serveSite } from "../support/site.ts";

test("user code that takes memory without end fails its page, and the invocation lives on", async (t) => {
  const cloud = await startCloud({ context: { ...DEFAULT_CONTEXT, hooks: "test/support/hooks-greedy.ts" } });
  t.after(() => cloud.stop());
  const site = await serveSite(t, { "/": html("root", "/greedy", "/a"), "*": html("page") });
  const { pages } = await crawlOnCloud(cloud, site, { hooks: "hooks-greedy.ts" });
  assert.match(pages["/greedy"].detail, /needs over \d+ MB of memory/);
  assert.deepEqual(
    [pages["/a"].outcome, site.hits("/greedy"), cloud.meter.counts["lambda.errors"]],
    ["ok", 1, undefined],
  );
});
