// The state machine's tasks and executions. The machine here only waits: test/cloud runs the real one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { cancelCrawl, deleteCrawl } from "../../../shared/crawl/control/commands.ts";
import { startCrawl } from "../../../shared/crawl/control/start.ts";
import { PRICES } from "../../../shared/homes/aws/calls/prices.ts";
import { ensureExecution } from "../../../shared/homes/aws/execution.ts";
import { runJobTask } from "../../../shared/homes/aws/lambda/jobs.ts";
import { EVENTS_A_REVIEW, MAX_EVENTS, runTask } from "../../../shared/homes/aws/lambda/tasks.ts";
import { keys } from "../../../shared/homes/aws/table/layout.ts";
import { withLease } from "../../../shared/homes/aws/table/lease.ts";
import { parseSpec } from "../../../shared/spec/parse/parse.ts";
import { createFetcher } from "../../../shared/web/http/fetcher.ts";
import { emulatedAws } from "../../support/aws.ts";
import { Stack } from "../../support/cloud/stack.ts";
import { StepFunctions } from "../../support/cloud/states.ts";
import { serveSite } from "../../support/site.ts";

const aws = emulatedAws();

async function watched(t, spec = {}) {
  const Definition = { StartAt: "Wait", States: { Wait: { Type: "Wait", Seconds: 600, End: true } } };
  const Resources = {
    Role: { Type: "AWS::IAM::Role", Properties: {} },
    Machine: {
      Type: "AWS::StepFunctions::StateMachine",
      Properties: { Definition, RoleArn: { "Fn::GetAtt": ["Role", "Arn"] } },
    },
  };
  const stack = new Stack({ Resources }, aws.stores.endpoint);
  const machine = stack.resources("AWS::StepFunctions::StateMachine")[0].arn;
  const stopping = new AbortController();
  t.after(() => stopping.abort());
  const states = new StepFunctions(stack, aws.stores, stopping.signal);
  aws.stores.gateway.services.states = states;

  const { home, queue } = aws.open(t);
  home.watch = ({ run }, pass) => ensureExecution(machine, { run, pass, generation: 0 });
  const crawl = await startCrawl(home, await parseSpec({ seeds: ["http://127.0.0.1:1/"], ...spec }));
  const fetcher = createFetcher();
  t.after(fetcher.close);
  const metrics = [];
  const observer = { log() {}, count: (metric) => metrics.push(metric) };
  const options = { ports: home, fetcher: fetcher.fetch, privateAddresses: "all", observer, bucket: "crawls" };
  const task = (name, state) =>
    runTask(options, { task: name, machine, state: { run: crawl.run, pass: 0, generation: 0, ...state } });
  const derive = (name, state) => runJobTask({ ...options, athena: true }, { task: name, machine, state });
  const executions = () => [...states.executions.values()];
  const names = () => executions().map(({ name }) => name.replace(crawl.run, "run"));
  return { home, queue, crawl, task, derive, executions, names, metrics };
}

test("watching again starts nothing while an execution runs, and a new one once it has failed", async (t) => {
  const { home, crawl, executions, names } = await watched(t);
  await home.watch(crawl, 0);
  assert.deepEqual(names(), ["run-0-0"]);
  executions()[0].status = "FAILED";
  await Promise.all([home.watch(crawl, 0), home.watch(crawl, 0)]);
  assert.deepEqual(names(), ["run-0-0", "run-0-1"]);
});

test("an execution with a long history hands over to one successor, which a later watch finds", async (t) => {
  const { home, crawl, task, executions, names } = await watched(t);
  const young = await task("review");
  assert.equal(young.next, "wait");
  const older = await task("review", young);
  assert.equal(older.events - young.events, EVENTS_A_REVIEW);
  for (let i = 0; i < 2; i++) assert.equal((await task("review", { ...older, events: MAX_EVENTS })).next, "stop");
  executions()[0].status = "SUCCEEDED";
  await home.watch(crawl, 0);
  assert.deepEqual(names(), ["run-0-0", "run-0-1"]);
});

test("one review sweeps more than a stretch of the log, so that an execution gets to the end of a long one", async (t) => {
  const { home, crawl, task } = await watched(t);
  const young = await task("review");
  const items = Array.from({ length: 501 }, (_, i) => ({
    ...keys.log(crawl.run, `${1000 + i}`),
    batch: `b${i}`,
    pass: 0,
  }));
  for (const item of items) await home.table.put({ item });
  const { next, watch } = await task("review", { ...young, watch: { ...young.watch, quietSince: 0 } });
  assert.deepEqual([next, watch.stalls, watch.sweeping], ["wait", 1, false]);
});

test("a cancelled crawl is announced once, with where its results are and what watching it cost", async (t) => {
  const { home, crawl, task } = await watched(t);
  assert.equal((await task("finish")).next, "review");
  await cancelCrawl(home, crawl);
  const state = await task("finish");
  const { id, table, bucket, estimatedCost } = state.notice;
  assert.deepEqual(
    [state.next, state.notice.state, id, table, bucket],
    ["announce", "cancelled", crawl.id, "crawls", "crawls"],
  );
  // Each of the two tasks pays for the six transitions of an ending.
  assert.ok(estimatedCost > 12 * PRICES.stateTransition);
  await task("close", state);
  assert.equal((await task("finish")).next, "stop");
});

test("a job whose shares keep failing is given up with its cause, whatever form that has, and the notice is sent", async (t) => {
  const { home, crawl, task, derive } = await watched(t);
  await cancelCrawl(home, crawl);
  const causes = [
    ['{"errorMessage":"no room"}', /failed: no room$/],
    ['{"errorMessage":"cut o', /cut o$/],
    [null, /failed: States.Timeout$/],
  ];
  for (const [Cause, words] of causes) {
    const planned = await derive("plan", await task("finish"));
    const { next, notice } = await derive("plan", { ...planned, jobError: { Error: "States.Timeout", Cause } });
    assert.deepEqual([planned.next, next], ["shares", "announce"]);
    const warning = notice.warnings.find(({ code }) => code === "tables-failed");
    assert.match(warning.message, words);
    assert.match(warning.remedy, /orbweaver again/, "a cancelled crawl cannot be retried");
  }
});

test("an index that was asked for is brought up to date for Athena at the next finish, and the crawl does not wait for it", async (t) => {
  const { home, crawl, task, derive } = await watched(t);
  await cancelCrawl(home, crawl);
  await derive("plan", await task("review", { only: "search" }));
  const { jobs } = await derive("plan", await task("finish"));
  assert.deepEqual(jobs, ["search", "tables"]);
  assert.ok(!(await home.store(crawl.run).counter()).working);
});

test("a job with a long history hands over, and its successor goes on with the same round", async (t) => {
  const { home, crawl, task, derive, names } = await watched(t);
  await cancelCrawl(home, crawl);
  const state = await task("review", { only: "search" });
  assert.equal((await derive("plan", { ...state, events: MAX_EVENTS })).next, "stop");
  assert.deepEqual(names(), ["run-0-0", "run-0-1-search"]);
  assert.deepEqual((await derive("plan", { ...state, generation: 1 })).round, { stage: 0, from: 0, to: 1 });
});

test("a job that is asked for waits for the steps of a cancelled crawl", async (t) => {
  const { home, crawl, task } = await watched(t);
  await cancelCrawl(home, crawl);
  let review: Promise<unknown> | undefined;
  await withLease(home.table, { run: crawl.run, name: "step" }, assert.ifError, async (isFirst) => {
    await isFirst;
    review = task("review", { only: "search" });
    assert.equal(await Promise.race([review, sleep(500, "waits")]), "waits");
  });
  assert.equal((await review).next, "plan");
});

test("a webhook is put off for its Retry-After six times", async (t) => {
  const hook = await serveSite(t, { "/": { status: 429, headers: { "retry-after": "100" } } });
  const { home, crawl, task } = await watched(t, { webhook: `${hook.origin}/` });
  await cancelCrawl(home, crawl);
  let state = await task("finish");
  const waits = [];
  for (state = await task("webhook", state); state.next === "postpone"; ) {
    waits.push(state.sleepSeconds);
    state = await task("webhook", state);
  }
  assert.deepEqual(waits, [100, 100, 100, 100, 162, 486]);
  assert.match(state.webhookError.Cause, /429/);
});

test("a webhook that may yet answer is tried again, and one that refuses is counted as lost", async (t) => {
  const hook = await serveSite(t, { "/": ({ nth }) => ({ status: nth === 1 ? 503 : 400 }) });
  const { home, crawl, task, metrics } = await watched(t, { webhook: `${hook.origin}/` });
  await cancelCrawl(home, crawl);
  const state = await task("finish");
  await assert.rejects(task("webhook", state), /503/);
  await task("close", await task("webhook", state));
  assert.deepEqual([metrics, (await home.store(crawl.run).counter()).announced], [["LostWebhooks"], true]);
});

test("a notice that was given up is sent once, by the first crawl of its series that the webhook answers", async (t) => {
  const routes = { "/": { status: 404 } };
  const hook = await serveSite(t, routes);
  const spec = { label: "shop", webhook: `${hook.origin}/` };
  const { home, crawl, task } = await watched(t, spec);
  await cancelCrawl(home, crawl);
  const state = await task("finish");
  const counts = { new: 0, changed: 1, gone: 0, unknown: 0 };
  state.status.changes = { since: "before", pages: counts, items: counts };
  await home.store(crawl.run).note(0, { changes: state.status.changes });
  await assert.rejects(task("webhook", state), /404/);
  await task("close", { ...state, webhookError: { Cause: "404" } });
  const heard = [];
  for (const status of [403, 200, 200]) {
    routes["/"] = { status };
    hook.log.length = 0;
    const next = await startCrawl(home, await parseSpec({ seeds: ["http://127.0.0.1:1/"], ...spec }));
    await cancelCrawl(home, next);
    assert.equal((await task("finish", { run: next.run })).next, "announce");
    heard.push(hook.log.map(({ body }) => JSON.parse(body).id));
    const { warnings } = await home.store(crawl.run).counter();
    assert.equal(
      warnings.some(({ code }) => code === "webhook-unsent"),
      status === 403,
    );
  }
  assert.deepEqual(heard, [[crawl.id], [crawl.id], []]);
});

test("every task stops quietly for a deleted crawl, and the finish for another pass", async (t) => {
  const { home, crawl, task, queue } = await watched(t);
  assert.equal((await task("finish", { pass: 1 })).next, "stop");
  await deleteCrawl(home, crawl);
  for (const name of ["review", "finish", "webhook", "close"]) assert.equal((await task(name)).next, "stop");
  assert.deepEqual([await home.table.query({ pk: crawl.run }), queue.messages.size], [[], 0]);
});
