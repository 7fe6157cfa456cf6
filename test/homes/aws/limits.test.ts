// What AWS does at its limits, and on a bad day.
import assert from "node:assert/strict";
import { test } from "node:test";
import { DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { blobKeys, shortHash } from "../../../shared/crawl/stored/keys.ts";
import { Meter } from "../../../shared/homes/aws/calls/meter.ts";
import { itemBytes, toWire } from "../../../shared/homes/aws/table/item.ts";
import { keys } from "../../../shared/homes/aws/table/layout.ts";
import { Table } from "../../../shared/homes/aws/table/table.ts";
import { emulatedAws } from "../../support/aws.ts";
import { AwsError } from "../../support/cloud/protocol.ts";
import {
  begun,
  FIRST_COUNTER,
  newCrawl,
  reach,
  settle,
  settlement,
  times,
} from "../../support/ports-suite/fixtures.ts";

const aws = emulatedAws();
const message = (host, batch, more = {}) => ({ v: 1, run: "r", host, batch, ...more });
const bodies = (queue) => [...queue.messages.values()].map(({ body }) => JSON.parse(body));

function onBadDay(t, rates) {
  const usual = process.env.AWS_ACCESS_KEY_ID;
  process.env.AWS_ACCESS_KEY_ID = aws.stores.faultyCredentials.accessKeyId;
  aws.stores.faults.rates = rates;
  t.after(() => {
    process.env.AWS_ACCESS_KEY_ID = usual;
    aws.stores.faults.rates = {};
    for (const fault of Object.keys(rates)) assert.ok(aws.stores.meter.counts[`fault.${fault}`], `no ${fault} struck`);
  });
  return aws.open(t);
}

test("a message that is sent again is queued again, within SQS's five minutes too", async (t) => {
  const { home, queue } = aws.open(t);
  for (let i = 0; i < 2; i++) await home.queue.send([message("a.test", "b")]);
  assert.equal(queue.messages.size, 2);
});

test("any host has a valid group of its own, whose messages keep their order", async (t) => {
  const { home, queue } = aws.open(t);
  const hosts = ["", "[::1]:8080", `${"x".repeat(300)}.test`, `${"x".repeat(300)}.example`];
  const messages = times(90, (i) => message(hosts[i % 4], `b${i}\uffff`));
  await home.queue.send(messages);
  const groups = new Set([...queue.messages.values()].map(({ group }) => group));
  assert.equal(groups.size, 4);
  for (const group of groups) assert.match(group, /^[!-~]{1,128}$/);
  for (const host of hosts) {
    const ofHost = (all) => all.filter((each) => each.host === host);
    assert.deepEqual(ofHost(bodies(queue)), ofHost(messages));
  }
});

test("messages share calls, ten or a megabyte at a time", async (t) => {
  const { home, queue } = aws.open(t);
  const calls = () => aws.stores.meter.counts["call.sqs.SendMessageBatch"] ?? 0;
  const before = calls();
  await home.queue.send(times(20, (i) => message(`h${i}.test`, "b")));
  assert.equal(calls() - before, 2);
  await home.queue.send(times(8, (i) => message("a.test", `b${i}`, { parent: "語".repeat(66_000) })));
  assert.deepEqual([calls() - before, queue.messages.size], [4, 28]);
});

test("entries that fail in a send with status 200 are sent again, and no others", async (t) => {
  const { home, queue } = onBadDay(t, { "partial-send": 0.5 });
  const ids = times(40, (i) => `b${i}`);
  await home.queue.send(ids.map((id) => message(`${id}.test`, id)));
  assert.deepEqual(
    bodies(queue)
      .map(({ batch }) => batch)
      .sort(),
    ids.toSorted(),
  );
});

test("unprocessed keys are read again and deleted again", async (t) => {
  const { it } = await begun(onBadDay(t, { unprocessed: 0.6 }).home);
  const urls = times(60, (i) => `https://a.test/${i}`);
  await it.claim(
    urls.map((key) => ({ key, reach: reach(1) })),
    "b",
  );
  assert.deepEqual(
    (await it.rows(urls, "stale")).map((row) => row?.key),
    urls,
  );
  await it.purge();
  assert.deepEqual((await it.rows(urls, "strong")).filter(Boolean), []);
});

test("settles and plain writes to the counter outlast conflicts and throttling, and count once", async (t) => {
  const { it } = await begun(onBadDay(t, { conflict: 0.4, throttle: 0.08 }).home);
  await Promise.all(times(12, (i) => settle(it, settlement(`b${i}`, { ok: 1 }))));
  await it.end("cancelled", 0, 1);
  const { ok, state } = await it.counter();
  assert.deepEqual([ok, state], [12, "cancelled"]);
});

test("a write outlasts throttling by any of its names, though the SDK has no retries left", async (t) => {
  const client = new DynamoDBClient({ maxAttempts: 1 });
  t.after(() => client.destroy());
  const table = new Table(client, "crawls", new Meter());
  const { mock } = t.mock.method(aws.stores.gateway, "call");
  for (const sk of ["ThrottlingException", "RequestLimitExceeded", "ProvisionedThroughputExceededException"]) {
    mock.mockImplementationOnce(() => Promise.reject(new AwsError(sk, "Throughput exceeds the current capacity")));
    assert.equal((await table.put({ item: { pk: "hot", sk } })).done, true);
  }
  assert.equal(mock.callCount(), 6);
});

test("a query goes on past DynamoDB's page of 1 MB", async (t) => {
  const { it } = await begun(aws.open(t).home);
  const url = "https://a.test/search";
  const parent = "p".repeat(300_000);
  await it.claim(
    times(5, (i) => ({ key: `${url} ${i}`, reach: reach(1, { parent }) })),
    "b",
  );
  assert.equal((await it.rowsOf(url)).length, 5);
});

test("an id too long for a key names no crawl, and is no fault", async (t) => {
  const { catalog } = aws.open(t).home;
  assert.equal(await catalog.get("x".repeat(5000)), undefined);
  assert.deepEqual(await catalog.list(5, { createdAt: 0, run: "x".repeat(5000) }), []);
});

test("a typical page's row and a busy counter each cost one write unit", async (t) => {
  const { home } = aws.open(t, { retentionDays: 30 });
  const { it, crawl } = await begun(home, { run: "r".repeat(14) });
  const url = "https://docs.example.com/reference/3.11/library/asyncio-eventloop.html";
  const batch = shortHash("batch");
  await it.claim([{ key: url, reach: reach(3_000_000, { parent: url }) }], batch);
  const page = {
    ...{ url, outcome: "ok", status: 200, contentType: "text/html; charset=utf-8", charset: "utf-8", bytes: 123_456 },
    ...{ title: "Event Loop — Example 3.11.2 documentation", sha256: "f".repeat(64), responseMs: 215 },
    fetchedAt: new Date().toISOString(),
  };
  const body = { pack: blobKeys.pack(crawl.run, batch, "a".repeat(10)), offset: 1_234_567, length: 23_456 };
  const validators = { etag: `W/"${"e".repeat(32)}"`, lastModified: new Date().toUTCString() };
  await it.record([{ key: url, round: 0, record: { batch, page, body, ...validators } }]);
  const busy = Object.fromEntries(Object.keys(settlement("b").add).map((name) => [name, 987_654_321]));
  await settle(it, settlement("b", busy, { cap: 1e9, limitedBy: ["depth", "maxPages", "maxCost"] }));
  for (const key of [keys.row(crawl.run, url), keys.counter(crawl.run)]) {
    const bytes = itemBytes(toWire(await home.table.get(key)));
    assert.ok(bytes > 200 && bytes <= 1024, `${key.sk} has ${bytes} bytes`);
  }
});

test("a crawl past its retention is gone at once and frees its id, though DynamoDB still holds it", async (t) => {
  const { catalog } = aws.open(t).home;
  const expired = aws.open(t, { retentionDays: -1 }).home.catalog;
  const kept = await catalog.create(newCrawl({ createdAt: 9e12 }), FIRST_COUNTER);
  const old = await expired.create(newCrawl({ createdAt: 9e12 + 1 }), FIRST_COUNTER);
  assert.deepEqual([await catalog.get(old.id), await catalog.list(1)], [undefined, [kept]]);
  const heir = newCrawl({ id: old.id });
  assert.deepEqual(await catalog.create(heir, FIRST_COUNTER), heir);
});

test("a content type that no header can hold does not keep an object from being stored", async (t) => {
  const { blobs } = aws.open(t).home;
  for (const type of ["image/pngÿ\u0001", "", "x".repeat(9000)]) {
    await blobs.put("crawls/r/files/f", Buffer.from(type), type);
    assert.equal(String(await blobs.get("crawls/r/files/f")), type);
  }
});
