// The synthesised stack at work: bundled handlers, their real policies, the queues and the state machine.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { after, test } from "node:test";
import { STALL_MS } from "../../shared/crawl/control/watch.ts";
import { blobKeys } from "../../shared/crawl/stored/keys.ts";
import { crawlOnCloud, finishEvent, readCrawl, sendStart } from "../support/cloud/client.ts";
import { startCloud } from "../support/cloud/cloud.ts";
import { html, serveSite, waitFor } from "../support/site.ts";

const WAIT_SCALE = 0.1;
const cloud = await startCloud({ concurrency: 3 });
cloud.states.waitScale = WAIT_SCALE;
after(() => cloud.stop());

const hopsOf = ({ pages }) => Object.fromEntries(Object.entries(pages).map(([path, page]) => [path, page.hops]));
const mapped = (label) => {
  const mappings = cloud.stack.resources("AWS::Lambda::EventSourceMapping").map(({ properties }) => properties);
  return cloud.sqs.find(
    mappings.find(({ FunctionName }) => FunctionName === cloud.lambda.find(label).name).EventSourceArn,
  );
};

test("a crawl ends with an event and a signed webhook, and its secrets reach no log", async (t) => {
  const site = await serveSite(t, { "/": html("root", "/a", "/gone"), "/a": html("a", "/"), "/hook": "" });
  const webhookSecret = "the-webhook-secret";
  const spec = { webhook: `${site.origin}/hook`, webhookSecret, headers: { authorization: "the-header-secret" } };
  const crawl = await crawlOnCloud(cloud, site, spec);
  assert.deepEqual(hopsOf(crawl), { "/": 0, "/a": 1, "/gone": 1 });
  assert.deepEqual([crawl.event.state, crawl.event.counts.ok, crawl.event.counts.httpError], ["finished", 2, 1]);
  assert.equal(site.log.find(({ url }) => url === "/a").headers.authorization, "the-header-secret");

  await waitFor(() => site.log.some(({ url, body }) => url === "/hook" && body));
  const { headers, body } = site.log.find(({ url }) => url === "/hook");
  const [, time, signature] = /^t=(\d+),sha256=(\w+)$/.exec(headers["orbweaver-signature"]);
  assert.equal(signature, createHmac("sha256", webhookSecret).update(`${time}.${body}`).digest("hex"));
  const { table: _table, bucket: _bucket, ...status } = crawl.event;
  assert.deepEqual(JSON.parse(body), status);
  assert.ok(cloud.lambda.logs.some((line) => line.includes(crawl.crawl.run)));
  assert.doesNotMatch(cloud.lambda.logs.join(), /the-\w+-secret/);
  assert.deepEqual(cloud.gateway.refusals, []);
});

test("the API function starts a crawl, pages its results and returns bytes, from API Gateway's events", async (t) => {
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, i) => i));
  const site = await serveSite(t, {
    "/": html("root", "/b?x=1&y=2"),
    "*": { type: "application/octet-stream", body: bytes },
  });
  const post = (spec) =>
    cloud.api("/crawls", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(spec),
    });
  assert.equal((await post({ id: "by-api", seeds: [`${site.origin}/`] })).status, 202);
  await finishEvent(cloud, "by-api");

  const get = (rest, query) => cloud.api(`/crawls/by-api/${rest}?${new URLSearchParams(query)}`);
  const first = await (await get("pages", { limit: 1 })).json();
  const second = await (await get("pages", { limit: 1, cursor: first.next })).json();
  const url = `${site.origin}/b?x=1&y=2`;
  assert.deepEqual(
    [...first.data, ...second.data].map((page) => page.url),
    [`${site.origin}/`, url],
  );
  assert.deepEqual(Buffer.from(await (await get("body", { url })).arrayBuffer()), bytes);
  const wrong = await post({ seeds: [site.origin], maxPage: 1 });
  assert.deepEqual([wrong.status, wrong.headers.get("content-type")], [400, "application/problem+json"]);
  assert.match(await wrong.text(), /maxPages/);
  assert.deepEqual(cloud.gateway.refusals, []);
});

test("a start message that is no spec is dead-lettered whole, with the reason", async () => {
  const body = JSON.stringify({ seeds: ["http://127.0.0.1/"], dept: 2 });
  const queue = mapped("start");
  const dead = queue.deadLetters.queue.messages;
  await sendStart(cloud, body);
  await waitFor(() => dead.size > 0 && queue.messages.size === 0);
  const [letter] = dead.values();
  assert.equal(letter.body, body);
  assert.match(JSON.stringify(letter.attributes), /dept.*depth/);
});

test("only the function that needs a secret may read it, and none may scan the table", () => {
  const [bucket] = cloud.stack.resources("AWS::S3::Bucket");
  const [table] = cloud.stack.resources("AWS::DynamoDB::Table");
  const allowed = (action, resource) =>
    cloud.lambda.functions.filter(({ role }) => role.may({ action, resource })).map(({ label }) => label);
  assert.deepEqual(allowed("s3:GetObject", `${bucket.arn}/${blobKeys.fetchSecrets("run")}`), ["fetch"]);
  assert.deepEqual(allowed("s3:GetObject", `${bucket.arn}/${blobKeys.webhookSecret("run")}`), ["watch"]);
  assert.deepEqual(allowed("dynamodb:Scan", table.arn), []);
  assert.deepEqual(allowed("s3:GetObject", "arn:aws:s3:::another-bucket/crawls/run/spec.json"), []);
});

test("a lost message delays a crawl until the state machine sweeps", async (t) => {
  const watch = cloud.lambda.find("watch");
  t.after(() => {
    watch.clockAheadMs = 0;
    cloud.states.waitScale = WAIT_SCALE;
  });
  const site = await serveSite(t, {
    "/": () => {
      cloud.faults.rates = { lose: 1 };
      return html("root", "/a");
    },
    "/a": html("a"),
  });
  await sendStart(cloud, JSON.stringify({ id: "lost", seeds: [`${site.origin}/`] }));
  await waitFor(() => cloud.meter.counts["fault.lose"] > 0 && mapped("fetch").messages.size === 0);
  cloud.faults.rates = {};
  assert.deepEqual(site.asked(), ["/"]);
  // The first review notices the root's settle, and only a later one can find a stall.
  cloud.states.waitScale = 0.003;
  const skipping = setInterval(() => {
    if (site.hits("/a") === 0) watch.clockAheadMs = (watch.clockAheadMs ?? 0) + STALL_MS;
  }, 200);
  await finishEvent(cloud, "lost").finally(() => clearInterval(skipping));
  assert.match(cloud.lambda.logs.join(), /stalled/);
  assert.deepEqual(hopsOf(await readCrawl(cloud, "lost", site.origin)), { "/": 0, "/a": 1 });
  assert.deepEqual(site.asked(), ["/", "/a"]);
});

test("with every kind of fault at once, a crawl still gives each page once, at its distance", async (t) => {
  const size = 40;
  const path = (i) => (i === 1 ? "/" : `/${i}`);
  const numbers = Array.from({ length: size }, (_, i) => i + 1);
  const links = (i) => [2 * i, 2 * i + 1, Math.ceil(i / 3)].filter((j) => j <= size).map(path);
  const site = await serveSite(t, Object.fromEntries(numbers.map((i) => [path(i), html(i, ...links(i))])));
  cloud.faults.rates = {
    kill: 0.2,
    duplicate: 0.3,
    throttle: 0.05,
    unprocessed: 0.5,
    "partial-send": 0.4,
    conflict: 0.3,
  };
  const counts = { total: size, pending: 0, ok: size, redirect: 0, httpError: 0, failed: 0, skipped: 0 };
  const missed = () => Object.keys(cloud.faults.rates).filter((name) => !cloud.meter.counts[`fault.${name}`]);
  for (let crawls = 0; missed().length > 0; crawls++) {
    assert.ok(crawls < 5, `never struck: ${missed()}`);
    const crawl = await crawlOnCloud(cloud, site, { depth: 10 });
    assert.deepEqual(hopsOf(crawl), Object.fromEntries(numbers.map((i) => [path(i), Math.floor(Math.log2(i))])));
    assert.deepEqual([crawl.status.counts, crawl.records.length], [counts, size]);
  }
  assert.deepEqual(cloud.gateway.refusals, []);
});
