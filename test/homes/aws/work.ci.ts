// The fetch function's logic, fed by hand from an emulated queue, against loopback sites.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { cancelCrawl } from "../../../shared/crawl/control/commands.ts";
import { statusOf } from "../../../shared/crawl/read/status.ts";
import { groupsToRun } from "../../../shared/crawl/receive/suspects.ts";
import { FORMAT } from "../../../shared/crawl/stored/model.ts";
import { PRICES } from "../../../shared/homes/aws/calls/prices.ts";
import { WHOLE_STEP_MS } from "../../../shared/homes/aws/lambda/budget.ts";
import { HELD_SECONDS } from "../../../shared/homes/aws/lambda/receipts.ts";
import { keys } from "../../../shared/homes/aws/table/layout.ts";
import { awaitLeases, LEASE_MS } from "../../../shared/homes/aws/table/lease.ts";
import { emulatedAws } from "../../support/aws.ts";
import { html, serveSite, waitFor } from "../../support/site.ts";
import { fetchFunctionOn } from "./fetch-function.ts";

const aws = emulatedAws();

const fetchFunction = fetchFunctionOn(aws);

async function stuckSite(t) {
  let answer = () => {};
  const opened = new Promise((resolve) => {
    answer = () => resolve(html("slow"));
  });
  return { ...(await serveSite(t, { "/": () => opened })), answer };
}

test("a host that is done goes on while a slower one in its invocation is still hidden, for a short time only", async (t) => {
  const fn = fetchFunction(t);
  const [slow, fast] = [await stuckSite(t), await serveSite(t, { "/": html("fast", "/next"), "/next": html("next") })];
  await fn.start({ seeds: [slow.origin, fast.origin] });
  const first = fn.invoke();
  await waitFor(async () => slow.log.length && fast.log.length && (await fn.invoke())[0]);
  assert.deepEqual(fast.asked(), ["/", "/next"]);
  const [seconds, other] = fn.hiddenSeconds();
  assert.ok(seconds > 0 && seconds <= HELD_SECONDS && other === undefined, `hidden for ${fn.hiddenSeconds()}`);
  slow.answer();
  assert.deepEqual(await first, [2, 0]);
});

test("a batch that has died runs alone in its invocation, so that no other host shares its next death", async (t) => {
  const fn = fetchFunction(t);
  const sites = [await serveSite(t, { "/": html("healthy") }), await stuckSite(t)];
  const [healthy, deadly] = sites;
  const crawl = await fn.start({ seeds: sites.map(({ origin }) => origin) });
  // An invocation took both messages, and was killed while it fetched for one of them.
  for (const { body, receipt } of fn.queue.receive(10)) {
    const { host, batch } = JSON.parse(body);
    if (host === new URL(deadly.origin).host) await fn.home.store(crawl.run).begin(batch, "killed", []);
    fn.queue.hide(receipt, 0);
  }
  const first = fn.invoke();
  await waitFor(() => deadly.log.length);
  const meanwhile = await fn.invoke();
  deadly.answer();
  assert.deepEqual({ first: await first, meanwhile }, { first: [2, 1], meanwhile: [1, 0] });
  assert.deepEqual([healthy.asked(), (await statusOf(fn.home, crawl)).counts.ok], [["/"], 2]);
});

test("a late host's batch is a suspect from its second attempt on, and any other from its first", async (t) => {
  const fn = fetchFunction(t);
  const { run } = await fn.start({ seeds: ["http://a.test/"] });
  const groups = ["in-flight", "new"].map((kind) => [{ receives: 2, message: { run, batch: "b", kind } }]);
  const counts = [];
  for (const attempt of ["one", "two"]) {
    await fn.home.store(run).begin("b", attempt, []);
    counts.push(2 - (await groupsToRun(fn.home, groups, {}, false)).length);
  }
  assert.deepEqual(counts, [1, 2]);
});

test("hosts whose messages only come again still share an invocation", async (t) => {
  const fn = fetchFunction(t);
  const sites = [await serveSite(t, { "/": html("a") }), await serveSite(t, { "/": html("b") })];
  await fn.start({ seeds: sites.map(({ origin }) => origin) });
  for (const { receipt } of fn.queue.receive(10)) fn.queue.hide(receipt, 0);
  assert.deepEqual(await fn.invoke(), [2, 0]);
});

test("of two invocations with one event, only the first asks the host, and it deletes the messages itself", async (t) => {
  const fn = fetchFunction(t);
  const site = await stuckSite(t);
  const crawl = await fn.start({ seeds: [site.origin] });
  const records = fn.receive();
  // Nobody hears this one's reply.
  const first = fn.work(records, 900_000);
  await waitFor(() => site.log.length);
  const second = fn.invoke(900_000, records);
  await Promise.race([second, waitFor(() => site.log.length > 1).catch(() => {})]);
  const meanwhile = fn.receive();
  site.answer();
  await first;
  assert.deepEqual([await second, meanwhile, site.asked(), fn.queue.messages.size], [[1, 1], [], ["/"], 0]);
  assert.equal((await statusOf(fn.home, crawl)).counts.ok, 1);
  await awaitLeases(fn.home.table, crawl.run, { now: Date.now, sleep: () => assert.fail("a lease was left") });
});

test("the second of two invocations with one event takes no live attempt for a death", async (t) => {
  const fn = fetchFunction(t);
  const sites = [await stuckSite(t), await stuckSite(t)];
  await fn.start({ seeds: sites.map(({ origin }) => origin) });
  for (const { receipt } of fn.queue.receive(1)) fn.queue.hide(receipt, 0);
  const records = fn.receive();
  const first = fn.work(records, 900_000);
  await waitFor(() => sites.every(({ log }) => log.length));
  const second = await fn.work(records, 900_000);
  const meanwhile = fn.receive();
  for (const { answer } of sites) answer();
  assert.deepEqual([meanwhile, (await first).batchItemFailures, second.batchItemFailures.length], [[], [], 2]);
});

test("a deferred message is hidden until its time, and so is every one behind it", async (t) => {
  const fn = fetchFunction(t);
  const site = await serveSite(t, { "*": html("page") });
  await fn.start({ seeds: [site.origin] });
  const [{ body, receipt }] = fn.queue.receive(1);
  fn.queue.delete(receipt);
  const message = JSON.parse(body);
  await fn.home.queue.send([
    { ...message, notBefore: Date.now() + 500_000 },
    { ...message, batch: "behind" },
  ]);
  assert.deepEqual(await fn.invoke(), [2, 2]);
  for (const seconds of fn.hiddenSeconds()) assert.ok(seconds > 450 && seconds <= 501, `hidden for ${seconds}`);
  assert.deepEqual(site.asked(), []);
});

test("without time for a whole step, the messages after the first are handed back at once", async (t) => {
  const fn = fetchFunction(t);
  await fn.home.queue.send(["a", "b", "c"].map((batch) => ({ v: 1, run: "deleted", host: "a.test", batch })));
  assert.deepEqual(await fn.invoke(WHOLE_STEP_MS - 1), [3, 2]);
});

test("before Lambda's deadline, fetching stops and what is left stays in the crawl", async (t) => {
  const fn = fetchFunction(t);
  const site = await stuckSite(t);
  const crawl = await fn.start({ seeds: [site.origin], timeout: 600 });
  await fn.invoke(600);
  assert.equal((await statusOf(fn.home, crawl)).counts.pending, 1);
  site.answer();
  await fn.runOut();
  assert.equal((await statusOf(fn.home, crawl)).counts.ok, 1);
});

test("a message of a later version or an unknown shape is dead-lettered whole, with the reason", async (t) => {
  const fn = fetchFunction(t);
  const bodies = [JSON.stringify({ v: FORMAT + 1, run: "r", host: "", batch: "b" }), "not json", "null", '{"v":1}'];
  for (const body of bodies) fn.queue.send({ body, attributes: {}, group: "g", deduplicationId: body });
  assert.deepEqual(await fn.invoke(), [4, 0]);
  const dead = [...fn.deadLetters.messages.values()];
  assert.deepEqual(
    dead.map(({ body }) => body),
    bodies,
  );
  assert.match(dead[0].attributes.reason.StringValue, /version/);
});

test("a store's fault is logged with the crawl's id, and the message comes again soon", async (t) => {
  const fn = fetchFunction(t);
  const site = await serveSite(t, { "/": html("page") });
  const crawl = await fn.start({ id: "faulty", seeds: [site.origin] });
  const { buckets } = aws.stores.s3;
  const objects = buckets.get("crawls");
  buckets.delete("crawls");
  assert.deepEqual(await fn.invoke(), [1, 1]);
  buckets.set("crawls", objects);
  assert.ok(fn.hiddenSeconds()[0] <= 1);
  assert.deepEqual(
    fn.lines.filter(({ level }) => level === "error").map((line) => line.crawl),
    ["faulty"],
  );
  await fn.runOut();
  assert.equal((await statusOf(fn.home, crawl)).counts.ok, 1);
});

test("the stack's ceiling on maxPages holds against any spec", async (t) => {
  const fn = fetchFunction(t, { maxPages: 2 });
  const site = await serveSite(t, { "*": html("page", "/a", "/b", "/c") });
  const crawl = await fn.start({ seeds: [site.origin], maxPages: 1000 });
  await fn.runOut();
  const { counts, limitedBy } = await statusOf(fn.home, crawl);
  assert.deepEqual([counts.total, limitedBy], [2, ["maxPages"]]);
});

test("quiesce waits for a running step, and not at all when there is none", async (t) => {
  const fn = fetchFunction(t);
  const site = await stuckSite(t);
  const crawl = await fn.start({ seeds: [site.origin] });
  await awaitLeases(fn.home.table, crawl.run, { now: Date.now, sleep: () => assert.fail("it waited") });
  const running = fn.invoke();
  await waitFor(() => site.log.length);
  await cancelCrawl(fn.home, crawl);
  const sleep = async () => {
    site.answer();
    await running;
  };
  await awaitLeases(fn.home.table, crawl.run, { now: Date.now, sleep });
  assert.equal(fn.queue.messages.size, 0);
});

test("the lease of a killed invocation is waited for only for its term", async (t) => {
  const { table } = aws.open(t).home;
  await table.put({ item: { ...keys.lease("killed", "x"), until: Date.now() + LEASE_MS } });
  let waited = 0;
  const sleep = async () => {
    waited += LEASE_MS / 3;
  };
  const began = Date.now();
  await awaitLeases(table, "killed", { now: () => began + waited, sleep });
  assert.equal(waited, LEASE_MS);
});

test("a crawl's own estimate is within 15% of the requests that the emulators counted", async (t) => {
  const fn = fetchFunction(t);
  const links = Array.from({ length: 150 }, (_, i) => `/p${i}`);
  const site = await serveSite(t, { "*": html("page", ...links) });
  const billed = () => {
    const prices = {
      "dynamodb.writeUnits": "writeUnit",
      "dynamodb.readUnits": "readUnit",
      "s3.puts": "s3Put",
      "s3.gets": "s3Get",
      "sqs.fifoRequests": "sqsFifoRequest",
    };
    return Object.entries(prices).reduce(
      (sum, [name, unit]) => sum + (aws.stores.meter.counts[name] ?? 0) * PRICES[unit],
      0,
    );
  };
  const crawl = await fn.start({ seeds: [site.origin] });
  const estimate = async () => (await statusOf(fn.home, crawl)).estimatedCost;
  const before = [await estimate(), billed()];
  await fn.runOut();
  const ratio = ((await estimate()) - before[0]) / (billed() - before[1]);
  assert.ok(Math.abs(ratio - 1) < 0.15, `the estimate is ${ratio} times the bill`);
});

test("the queries in docs/reference/storage.md find what they say", async (t) => {
  const fn = fetchFunction(t);
  const site = await serveSite(t, {
    "/": html("root", "/docs/a", "/docs/gone", "/blog"),
    "/docs/a": html("A"),
    "/blog": html("B"),
  });
  const crawl = await fn.start({ id: "my-crawl", seeds: [site.origin] });
  await fn.runOut();
  const page = readFileSync(new URL("../../../docs/reference/storage.md", import.meta.url), "utf8");
  const dynamo = new DynamoDB({});
  t.after(() => dynamo.destroy());
  const answers = [];
  for (const [, text] of page.matchAll(/--cli-input-json '([^']+)'/g)) {
    const input = text.replaceAll("RUN", crawl.run).replaceAll("example.com", new URL(site.origin).host);
    answers.push((await dynamo.query({ ...JSON.parse(input), TableName: "crawls" })).Items);
  }
  const [byId, underDocs, broken, hosts] = answers;
  assert.equal(byId[0].run.S, crawl.run);
  assert.deepEqual(
    underDocs.map((item) => [item.status.N, item.title?.S]),
    [
      ["200", "A"],
      ["404", undefined],
    ],
  );
  assert.deepEqual(
    broken.map((item) => [item.url.S, item.parent.S]),
    [[`${site.origin}/docs/gone`, `${site.origin}/`]],
  );
  assert.deepEqual(
    hosts.map((item) => item.sk.S),
    [`site#${new URL(site.origin).host}`],
  );
});
