// What needs a stack of its own, or more time than `npm test` has.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { deleteCrawl } from "../../shared/crawl/control/commands.ts";
import { startCrawl } from "../../shared/crawl/control/start.ts";
import { rootMessage } from "../../shared/crawl/rules/plan.ts";
import { openAwsHome } from "../../shared/homes/aws/home.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { crawlOnCloud, finishEvent, readCrawl, sendStart } from "../support/cloud/client.ts";
import { DEFAULT_CONTEXT, startCloud } from "../support/cloud/cloud.ts";
import { ROOT, STACK } from "../support/cloud/synth.ts";
import { html, serveSite, waitFor } from "../support/site.ts";

async function cloudFor(t, options) {
  const cloud = await startCloud(options);
  t.after(() => cloud.stop());
  return cloud;
}

const allEnded = (cloud) => [...cloud.states.executions.values()].every(({ status }) => status !== "RUNNING");

test("a stack deployed with the defaults asks nothing of loopback: no page, no proxy and no webhook", async (t) => {
  const cloud = await cloudFor(t, { context: {} });
  const site = await serveSite(t, { "*": html("private") });
  const direct = await crawlOnCloud(cloud, site, { webhook: `${site.origin}/hook` });
  const proxied = await crawlOnCloud(cloud, site, { proxy: site.origin });
  await waitFor(() => allEnded(cloud));
  for (const { records } of [direct, proxied]) {
    assert.deepEqual(
      records.map(({ outcome, reason }) => [outcome, reason]),
      [["skipped", "private-address"]],
    );
  }
  assert.deepEqual(site.log, []);
});

test("deleting a finished crawl and a running one leaves no item, object or message", async (t) => {
  const cloud = await cloudFor(t);
  const site = await serveSite(t, {
    "/": `${html("root", "/leaf")}<img src="/i.png">`,
    "/leaf": html("leaf"),
    "/hook": "",
    "/i.png": { type: "image/png", body: "picture" },
    "*": ({ url }) => ({ body: html(url, `${url}a/`, `${url}b/`), delay: 100 }),
  });
  const secrets = {
    headers: { authorization: "secret" },
    webhook: `${site.origin}/hook`,
    webhookSecret: "a-long-enough-secret",
  };
  const finished = await crawlOnCloud(cloud, site, { images: true, ...secrets });
  await sendStart(
    cloud,
    JSON.stringify({ id: "endless", seeds: [`${site.origin}/endless/`], depth: 50, concurrency: 2 }),
  );
  await waitFor(() => site.log.length > 30);
  const running = await readCrawl(cloud, "endless", site.origin);
  assert.equal(running.status.state, "running");

  await Promise.all([finished, running].map(({ home, crawl }) => deleteCrawl(home, crawl)));
  const queued = () => [...cloud.sqs.queues.values()].some((queue) => queue.messages.size > 0);
  await waitFor(() => allEnded(cloud) && cloud.lambda.running === 0 && !queued(), 120_000);
  const [table] = cloud.stack.resources("AWS::DynamoDB::Table");
  assert.deepEqual((await new DynamoDB({}).scan({ TableName: table.name })).Items, []);
  assert.deepEqual(
    [...cloud.s3.buckets.values()].flatMap((bucket) => [...bucket.keys()]),
    [],
  );
  assert.deepEqual(
    [...cloud.states.executions.values()].filter(({ status }) => status === "FAILED"),
    [],
  );
});

test("when every message is delivered twice, a host's concurrency holds and no page is asked for twice", async (t) => {
  const cloud = await cloudFor(t, { faults: { duplicate: 1 } });
  const below = (url) => [1, 2].map((n) => 2 * Number(url.slice(1)) + n).flatMap((n) => (n < 31 ? `/${n}` : []));
  const site = await serveSite(t, { "*": ({ url }) => ({ body: html(url, ...below(url)), delay: 300 }) });
  const { status } = await crawlOnCloud(cloud, site, { depth: 9, concurrency: 2 });
  assert.deepEqual([status.counts.ok, site.asked().length, site.load.peak], [31, 31, 2]);
});

test("a crawl past its deadline ends as failed, and is announced", async (t) => {
  const cloud = await cloudFor(t);
  // A path that only grew would be cut as a trap, and the crawl would finish.
  let pages = 0;
  const site = await serveSite(t, { "*": ({ url }) => ({ body: html(url, `/page-${++pages}`), delay: 300 }) });
  const { event } = await crawlOnCloud(cloud, site, { depth: 500, deadline: 2 });
  assert.equal(event.state, "failed");
});

function cloudCommand(script, options = {}) {
  const args = ["--import=tsx", "test/support/cloud/main.ts", process.execPath, "-e", script];
  const child = spawn(process.execPath, args, { cwd: ROOT, stdio: ["ignore", "pipe", "inherit"], ...options });
  return { child, output: once(child.stdout, "data").then(String), code: once(child, "close").then(([code]) => code) };
}

test("npm run cloud gives its command the stack in place of the user's account, and passes on its exit code", async () => {
  const script = "console.log(JSON.stringify(process.env)); process.exit(7)";
  const { output, code } = cloudCommand(script, {
    env: { ...process.env, AWS_PROFILE: "mine", AWS_SESSION_TOKEN: "mine" },
  });
  const env = JSON.parse(await output);
  assert.deepEqual([env.ORBWEAVER_STACK, env.AWS_PROFILE, env.AWS_SESSION_TOKEN], ["Orbweaver", undefined, undefined]);
  assert.match(env.AWS_ENDPOINT_URL, /^http:\/\/127\.0\.0\.1:\d+$/);
  assert.ok(env.ORBWEAVER_START_QUEUE_URL.startsWith(env.AWS_ENDPOINT_URL));
  assert.equal(await code, 7);
});

test("on Ctrl-C the cloud outlives its command, then leaves no process", async () => {
  const script = `
    process.once("SIGINT", () => fetch(process.env.AWS_ENDPOINT_URL).then(() => process.exit(42)));
    setInterval(() => {}, 1000);
    console.log("up");`;
  const { child, output, code } = cloudCommand(script, { detached: true });
  await output;
  process.kill(-child.pid, "SIGINT");
  assert.equal(await code, 42);
  await waitFor(() => {
    try {
      return !process.kill(-child.pid, 0);
    } catch {
      return true;
    }
  });
});

test("many crawls at once are throttled in a new account at a concurrency of 50, and not at the default", async (t) => {
  async function throttles(context) {
    const cloud = await cloudFor(t, { concurrency: 50, quota: 10, context: { ...DEFAULT_CONTEXT, ...context } });
    // It never answers, so each crawl keeps an invocation.
    const site = await serveSite(t, { "*": () => new Promise(() => {}) });
    const home = await openAwsHome(STACK);
    t.after(() => home.close());
    const spec = await parseSpec({ seeds: [site.origin], robots: false, timeout: 600 });
    const queue = cloud.sqs.find(
      cloud.stack.resources("AWS::SQS::Queue").find(({ id }) => id.includes("WorkQueue")).arn,
    );
    const throttled = () => cloud.meter.counts["lambda.throttles"] ?? 0;
    const most = Number(context.concurrency ?? 6);
    for (let crawls = 1; crawls <= 11 && !throttled(); crawls++) {
      const { run } = await startCrawl({ ...home, watch: async () => {} }, spec);
      await home.queue.send([rootMessage(run, 0)]);
      if (crawls <= most) await waitFor(() => site.log.length >= crawls || throttled(), 120_000);
    }
    assert.ok(queue.messages.size >= 10);
    await cloud.stop();
    return throttled();
  }
  assert.ok((await throttles({ concurrency: "50" })) > 0);
  assert.equal(await throttles({}), 0);
});

test("the watcher sleeps while a crawl runs, and the last step or a cancel wakes it", async (t) => {
  const cloud = await cloudFor(t);
  // No sleep of this test ends by its timeout.
  cloud.states.waitScale = 1000;
  const site = await serveSite(t, { "/": html("page"), "/later": { status: 429, headers: { "retry-after": "600" } } });
  assert.equal((await crawlOnCloud(cloud, site)).event.state, "finished");
  await sendStart(cloud, JSON.stringify({ id: "paused", seeds: [`${site.origin}/later`] }));
  await waitFor(() => site.hits("/later") && cloud.lambda.running === 0, 90_000);
  assert.ok((await cloud.api("/crawls/paused/cancel", { method: "POST" })).ok);
  assert.equal((await finishEvent(cloud, "paused")).state, "cancelled");
  assert.ok(cloud.meter.counts["states.transitions"] <= 30);
});

test("a series that is started by messages compares each crawl with the one before", async (t) => {
  const cloud = await cloudFor(t);
  const site = await serveSite(t, { "/": html("root") });
  const changes = [];
  for (const id of ["monday", "tuesday"]) {
    await sendStart(cloud, JSON.stringify({ id, seeds: [site.origin], label: "daily", since: "last", sitemaps: true }));
    await finishEvent(cloud, id);
    changes.push((await readCrawl(cloud, id, site.origin)).records.find(({ outcome }) => outcome === "ok").change);
  }
  assert.equal(changes[1], "unchanged");
});
