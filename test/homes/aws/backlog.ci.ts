// The work queue stays short, whatever waits.
import assert from "node:assert/strict";
import { test } from "node:test";
import { resumeCrawl } from "../../../shared/crawl/control/commands.ts";
import { review } from "../../../shared/crawl/control/watch.ts";
import { statusOf } from "../../../shared/crawl/read/status.ts";
import { laneOf } from "../../../shared/crawl/rules/lanes.ts";
import { emulatedAws } from "../../support/aws.ts";
import { times } from "../../support/ports-suite/fixtures.ts";
import { html, serveSite } from "../../support/site.ts";
import { fetchFunctionOn } from "./fetch-function.ts";

const aws = emulatedAws();
const fetchFunction = fetchFunctionOn(aws);

const paths = (count) => times(count, (i) => `/${i}`);
const bodies = ({ queue }) => [...queue.messages.values()].map(({ body }) => JSON.parse(body));

test("among many lanes, the links from 40 hosts reach another host in few steps", async (t) => {
  const fn = fetchFunction(t, { lanes: 64 });
  const hub = await serveSite(t, { "*": html("page") });
  const sites = await Promise.all(times(40, (i) => serveSite(t, { "/": html("root", `${hub.origin}/${i}`) })));
  const crawl = await fn.start({ seeds: sites.map(({ origin }) => origin), scope: "any" });
  await fn.runOut();
  assert.deepEqual([(await statusOf(fn.home, crawl)).counts.ok, hub.asked().length], [80, 40]);
  assert.ok(
    fn.lines.filter(({ host, records }) => host === laneOf(new URL(hub.origin).host, 64) && records).length <= 8,
  );
});

async function slowBacklog(t) {
  const fn = fetchFunction(t);
  const site = await serveSite(t, { "*": html("page", ...paths(1100)) });
  const crawl = await fn.start({ seeds: [site.origin], delay: 10 });
  await fn.invoke();
  return { fn, crawl };
}

test("a slow host's backlog is a few messages, which neither a new watcher, a stall nor resume multiplies", async (t) => {
  const { fn, crawl } = await slowBacklog(t);
  const batches = () => bodies(fn).filter(({ rollCall }) => !rollCall).length;
  assert.equal(batches(), 5);
  const watch = await review(fn.home, { run: crawl.run, pass: 0 });
  assert.equal(fn.queue.messages.size, 5);
  assert.ok((await review(fn.home, { ...watch, quietSince: 0 })).stalled);
  await resumeCrawl({ ...fn.home, watch: async () => {} }, crawl);
  // Each sweep sends two batches and one roll call, however many wait.
  assert.deepEqual([batches(), fn.queue.messages.size], [9, 11]);
});

test("a crawl outlives the queue's retention, since a sweep brings back every batch that expired", async (t) => {
  const { fn, crawl } = await slowBacklog(t);
  const before = bodies(fn).map(({ batch }) => batch);
  for (const message of fn.queue.messages.values()) message.sentAt -= 15 * 86_400_000;
  assert.deepEqual([await fn.invoke(), fn.queue.messages.size], [[0, 0], 0]);
  await resumeCrawl({ ...fn.home, watch: async () => {} }, crawl);
  // The two copies would wait for the host's delay.
  const copies = fn.queue.receive(2);
  for (const { receipt } of copies) fn.queue.delete(receipt);
  await fn.invoke();
  assert.deepEqual(
    [...copies.map(({ body }) => JSON.parse(body)), ...bodies(fn)].map(({ batch }) => batch),
    before,
  );
});

test("resume starts the watcher before it sweeps, and reads the batches of many steps at once", async (t) => {
  const fn = fetchFunction(t);
  const site = await serveSite(t, { "*": ({ url }) => html("page", `/${Number(url.slice(1)) + 1}`) });
  const crawl = await fn.start({ seeds: [`${site.origin}/0`], depth: 99 });
  for (let steps = 0; steps < 30; steps++) await fn.invoke();
  const reads = () => aws.stores.meter.counts["call.dynamodb.BatchGetItem"];
  const [before, watchedAt] = [reads(), []];
  await resumeCrawl({ ...fn.home, watch: async () => void watchedAt.push(reads() - before) }, crawl);
  assert.deepEqual([watchedAt, reads() - before, fn.queue.messages.size], [[0], 3, 2]);
});
