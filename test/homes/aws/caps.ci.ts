// Near a cap, a step pays for few more URLs than the crawl can take on.
import assert from "node:assert/strict";
import { test } from "node:test";
import { statusOf } from "../../../shared/crawl/read/status.ts";
import { lanesFor } from "../../../shared/crawl/rules/lanes.ts";
import { emulatedAws } from "../../support/aws.ts";
import { times } from "../../support/ports-suite/fixtures.ts";
import { html, serveSite } from "../../support/site.ts";
import { fetchFunctionOn } from "./fetch-function.ts";

const aws = emulatedAws();
const fetchFunction = fetchFunctionOn(aws);

const puts = () => aws.stores.meter.counts["call.dynamodb.PutItem"] ?? 0;
const hub = (t, links) => serveSite(t, { "/": html("hub", ...times(links, (i) => `/${i}`)), "*": html("leaf") });

test("a page with far more links than maxCost pays for has few of them claimed, and the rest given up", async (t) => {
  const fn = fetchFunction(t, { lanes: 4 });
  const site = await hub(t, 90_000);
  const crawl = await fn.start({ seeds: [site.origin], scope: "any", maxPages: 1e6, maxCost: 0.001 });
  await fn.runOut();
  const { counts, estimatedCost, limitedBy } = await statusOf(fn.home, crawl);
  assert.deepEqual([counts.pending, counts.ok > 100, limitedBy], [0, true, ["maxCost"]]);
  // It may pass so small a cap by half a cent. Claiming a whole step's offers costs 3.5 cents, and reading all links 1.1.
  assert.ok(estimatedCost < 0.007, `$${estimatedCost}`);
});

test("a lane near maxPages claims a fifth of a whole step's offers, and the count is still exact", async (t) => {
  const fn = fetchFunction(t, { lanes: 4 });
  const site = await hub(t, 12_000);
  const crawl = await fn.start({ seeds: [site.origin], scope: "any", maxPages: 20 });
  const before = puts();
  await fn.runOut();
  const { counts, limitedBy } = await statusOf(fn.home, crawl);
  assert.deepEqual([counts.ok, limitedBy, Math.round((puts() - before) / 1000)], [20, ["maxPages"], 10]);
});

test("a crawl has no more lanes than its maxCost can keep busy", () => {
  const lanes = [0.01, 1, 100, undefined].map((maxCost) => lanesFor({ scope: "any", seeds: [], maxCost }, 256));
  assert.deepEqual(lanes, [4, 40, 256, 256]);
});
