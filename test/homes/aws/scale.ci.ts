// What goes wrong on AWS only in a long or a broad crawl.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isSpent, roomOf } from "../../../shared/crawl/rules/cap.ts";
import { blobKeys } from "../../../shared/crawl/stored/keys.ts";
import { PRICES } from "../../../shared/homes/aws/calls/prices.ts";
import { expiryRules } from "../../../shared/homes/aws/calls/retention.ts";
import { emulatedAws } from "../../support/aws.ts";
import { begun, FIRST_COUNTER, reach, settle, settlement, times } from "../../support/ports-suite/fixtures.ts";

const aws = emulatedAws();

test("settles that fight over the counter all land, and each try is on the crawl's bill", async (t) => {
  const { home } = aws.open(t);
  const { it, crawl } = await begun(home);
  const batches = times(30, (i) => `b${i}`);
  for (const batch of batches) await it.begin(batch, "attempt", []);
  const { counts } = aws.stores.meter;
  const before = { ...counts };
  await home.meter.bill(crawl.run, () =>
    Promise.all(batches.map((batch) => it.settle(batch, settlement(batch, { ok: 1 })))),
  );
  const { ok, cost } = await it.counter();
  assert.equal(ok, batches.length);
  assert.ok(counts["dynamodb.conflicts"] > (before["dynamodb.conflicts"] ?? 0), "no settle met another");
  const metered = (cost + home.meter.take(crawl.run)) / PRICES.writeUnit;
  assert.equal(Math.round(metered), counts["dynamodb.writeUnits"] - before["dynamodb.writeUnits"]);
});

test("a settle and a cancel outlast far more conflicts than a call has tries", async (t) => {
  const { it } = await begun(aws.open(t).home);
  for (const batch of ["first", "second"]) await it.begin(batch, "attempt", []);
  const { dynamodb, meter } = aws.stores;
  const { holdMs } = dynamodb;
  // With the shortest of waits, 14 tries are soon used up.
  t.mock.method(Math, "random", () => 0.001);
  dynamodb.holdMs = 1500;
  const held = it.settle("first", settlement("first", { ok: 1 }));
  while (!(await it.counter()).ok);
  dynamodb.holdMs = holdMs;
  await Promise.all([held, it.settle("second", settlement("second", { ok: 1 })), it.end("cancelled", 0, 1)]);
  const { ok, state } = await it.counter();
  assert.deepEqual([ok, state], [2, "cancelled"]);
  assert.ok(meter.counts["dynamodb.conflicts"] > 0);
});

test("FIFO finds no free group past its look-ahead window", (t) => {
  const { queue } = aws.open(t);
  queue.lookAhead = 12;
  const send = (group, i) => queue.send({ body: group, attributes: {}, group, deduplicationId: `${group}${i}` });
  times(12, (i) => send("flood", i));
  send("other", 0);
  const taken = queue.receive(10);
  assert.deepEqual(queue.receive(10), []);
  queue.delete(taken[0].receipt);
  assert.deepEqual(
    queue.receive(10).map(({ body }) => body),
    ["other"],
  );
});

test("a crawl keeps the term that it was started with, when the stack's retention is set or changed", async (t) => {
  const objects = aws.stores.s3.buckets.get("crawls");
  const daysTo = (item) => item.expiresAt && Math.round((item.expiresAt - Date.now() / 1000) / 86_400);
  const lifeOf = (key, retention) =>
    Math.min(
      ...expiryRules(retention).flatMap(([tag, days]) => (objects.get(key).tags[tag] === `${days}` ? days : [])),
    );
  for (const [first, later, items, early, late] of [
    [undefined, 30, undefined, Infinity, Infinity],
    [90, 30, 90, 128, 128],
    [30, 30, 30, 31, 31],
    [30, 90, 30, 32, 32],
  ]) {
    const [before, after] = [first, later].map((retentionDays) => aws.open(t, { retentionDays }).home);
    const { run } = (await begun(before)).crawl;
    const packs = ["early", "late"].map((name) => blobKeys.pack(run, name, "a"));
    await before.blobs.put(packs[0], Buffer.from("x"), "x/y");
    await after.blobs.put(packs[1], Buffer.from("x"), "x/y");
    await after.blobs.versions.put(blobKeys.session(run), Buffer.from("{}"));
    assert.equal(lifeOf(blobKeys.session(run), later), late);
    await settle(after.store(run), settlement("late"));
    const terms = (await after.table.query({ pk: run })).map(daysTo);
    assert.deepEqual(
      [terms, packs.map((key) => lifeOf(key, later))],
      [
        [items, items],
        [early, late],
      ],
    );
  }
});

test("a crawl whose pages cost far more than was guessed passes a maxCost of 10 cents by less than a fifth", () => {
  // A million links are known at once, and the host's Crawl-delay only after they are taken on.
  for (const pageCost of [3e-6, 8e-6, 30e-6]) {
    const spec = { maxPages: 1e6, maxCost: 0.1, delay: 0 };
    const counter = { ...FIRST_COUNTER, cost: 0.0005 };
    counter.admitted = roomOf(spec, counter).room;
    counter.cost += counter.admitted * (PRICES.writeUnit + PRICES.readUnit);
    while (counter.ok + counter.skipped < counter.admitted) {
      const spent = isSpent(spec, counter);
      counter[spent ? "skipped" : "ok"] += spent ? 512 : 50;
      counter.cost += spent ? 512 * PRICES.writeUnit + 30e-6 : 50 * pageCost;
    }
    assert.ok(counter.cost > 0.08 && counter.cost < 0.12, `${counter.cost} at ${pageCost} a page`);
  }
});

test("a host is listed once, however many workers meet it, and a purge finds the rows of each", async (t) => {
  const { it, crawl } = await begun(aws.open(t).home);
  const other = aws.open(t).home.store(crawl.run);
  const urls = ["http://a.test/1", "http://a.test/2", "http://b.test/1"];
  const offers = urls.map((key) => ({ key, reach: reach(1) }));
  await it.claim(offers.slice(0, 1), "first");
  const { counts } = aws.stores.meter;
  const before = counts["call.dynamodb.PutItem"];
  await other.claim(offers.slice(1), "second");
  assert.equal(counts["call.dynamodb.PutItem"] - before, 3);
  await it.purge();
  assert.deepEqual(await other.rows(urls, "strong"), [undefined, undefined, undefined]);
});
