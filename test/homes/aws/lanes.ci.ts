// Hosts that share a lane, and those that leave it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { statusOf } from "../../../shared/crawl/read/status.ts";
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
