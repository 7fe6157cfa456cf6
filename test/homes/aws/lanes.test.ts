// Broad and long crawls: hosts that share a lane, and a queue that stays short.
import assert from "node:assert/strict";
import { test } from "node:test";
import { resumeCrawl } from "../../../shared/crawl/control/commands.ts";
import { review } from "../../../shared/crawl/control/watch.ts";
import { statusOf } from "../../../shared/crawl/read/status.ts";
import { laneOf } from "../../../shared/crawl/rules/lanes.ts";
import { emulatedAws } from "../../support/aws.ts";
import { times } from "../../support/ports-suite/fixtures.ts";
import { html, serveSite, waitFor } from "../../support/site.ts";
import { fetchFunctionOn } from "./fetch-function.ts";

const aws = emulatedAws();
const fetchFunction = fetchFunctionOn(aws);

const paths = (count) => times(count, (i) => `/${i}`);
const okOf = async (fn, crawl) => (await statusOf(fn.home, crawl)).counts.ok;
const chain = (t) => serveSite(t, { "/": html("first", "/next"), "/next": html("next") });
const bodies = ({ queue }) => [...queue.messages.values()].map(({ body }) => JSON.parse(body));
function makeDue({ queue }) {
  for (const message of queue.messages.values()) message.visibleAt = 0;
}

test("hosts that share a lane share its steps, and each keeps its own concurrency", async (t) => {
  const fn = fetchFunction(t, { lanes: 2 });
  const pages = { "/": html("root", ...paths(5)), "*": { body: html("page"), delay: 30 } };
  const sites = await Promise.all(times(12, () => serveSite(t, pages)));
  const crawl = await fn.start({ seeds: sites.map(({ origin }) => origin), concurrency: 2 });
  await fn.runOut();
  const { ok, settles } = await fn.home.store(crawl.run).counter();
  assert.equal(ok, 72);
  assert.ok(settles < sites.length, `${settles} settles`);
  for (const site of sites) assert.deepEqual([site.asked().length, site.load.peak <= 2], [6, true]);
});

test("a host's delay holds in a lane, also from one step to the next", async (t) => {
  const fn = fetchFunction(t, { lanes: 1 });
  const sites = await Promise.all(times(3, () => serveSite(t, { "/": html("root", ...paths(3)), "*": html("page") })));
  const crawl = await fn.start({ seeds: sites.map(({ origin }) => origin), delay: 0.3 });
  await fn.runOut();
  assert.equal(await okOf(fn, crawl), 12);
  for (const { origin } of sites) {
    const starts = fn.requests.filter(({ url }) => url.startsWith(`${origin}/`)).map(({ at }) => at);
    // A request is noted a moment after its start, so only the first can make the span look short.
    assert.ok(starts[3] - starts[0] >= 750, `asked at ${starts}`);
  }
});

test("a host that does not answer holds up no neighbour, and is still asked only once", async (t) => {
  const fn = fetchFunction(t, { lanes: 1 });
  let resolve = (_) => {};
  const promise = new Promise((answer) => {
    resolve = answer;
  });
  const [stuck, quick] = [await serveSite(t, { "/": () => promise, "/more": html("more") }), await chain(t)];
  const crawl = await fn.start({ seeds: [stuck.origin, quick.origin], timeout: 300 });
  const first = fn.invoke();
  await waitFor(async () => (await fn.invoke()) && (await okOf(fn, crawl)) === 2);
  assert.deepEqual([stuck.asked(), quick.asked()], [["/"], ["/", "/next"]]);
  resolve(html("late", "/more"));
  await first;
  makeDue(fn);
  await fn.runOut();
  assert.deepEqual([stuck.asked(), await okOf(fn, crawl)], [["/", "/more"], 4]);
});

test("a host that sends Retry-After waits apart, and holds up no neighbour", async (t) => {
  const fn = fetchFunction(t, { lanes: 1 });
  const [busy, quick] = [
    await serveSite(t, { "/": { status: 429, headers: { "retry-after": "600" } } }),
    await chain(t),
  ];
  const crawl = await fn.start({ seeds: [busy.origin, quick.origin] });
  await waitFor(async () => (await fn.invoke()) && (await okOf(fn, crawl)) === 2);
  await fn.invoke();
  assert.deepEqual([busy.asked(), bodies(fn).map(({ host }) => host)], [["/"], [new URL(busy.origin).host]]);
  assert.ok(fn.hiddenSeconds()[0] > 500);
});

test("among many lanes, one step takes far more of its lane's messages than a receive gives", async (t) => {
  const fn = fetchFunction(t, { lanes: 64 });
  const hub = await serveSite(t, { "*": html("page") });
  const sites = await Promise.all(times(40, (i) => serveSite(t, { "/": html("root", `${hub.origin}/${i}`) })));
  const crawl = await fn.start({ seeds: sites.map(({ origin }) => origin), scope: "any" });
  // The hub's lane is busy, as it were, while the others send to it.
  const lane = laneOf(new URL(hub.origin).host, 64);
  const held = [];
  while (fn.queue.messages.size) {
    for (const [id, message] of fn.queue.messages) {
      if (JSON.parse(message.body).host === lane && fn.queue.messages.delete(id)) held.push(message);
    }
    await fn.invoke();
  }
  assert.ok(held.length > 20, `${held.length} messages`);
  for (const message of held) fn.queue.add(message);
  await fn.runOut();
  assert.equal(await okOf(fn, crawl), 80);
  assert.ok(fn.lines.filter(({ host, records }) => host === lane && records).length <= 2);
  const items = await fn.home.table.query({ pk: crawl.run });
  assert.deepEqual(
    items.filter(({ sk }) => sk.startsWith("parked")),
    [],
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

test("deaths on the small function blame no page", async (t) => {
  const fn = fetchFunction(t);
  const site = await serveSite(t, { "/": html("page") });
  const crawl = await fn.start({ seeds: [site.origin] });
  const [{ batch }] = bodies(fn);
  const small = fetchFunction(t, { isSlowFunction: true });
  // A step that fails, and then fails to take its attempt back, leaves it as a death does.
  const { store } = small.home;
  const fail = () => Promise.reject(new Error("died"));
  small.home.store = (run) => ({ ...store(run), pinPack: fail, release: fail });
  await small.home.queue.send(bodies(fn));
  for (let deaths = 0; deaths < 3; deaths++) {
    makeDue(small);
    await small.invoke();
  }
  assert.equal((await store(crawl.run).batches([batch]))[0].attempts.length, 3);
  await fn.runOut();
  assert.equal(await okOf(fn, crawl), 1);
});
