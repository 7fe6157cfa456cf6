// A mapping has few invocations, and hosts that never answer must not use them up.
import assert from "node:assert/strict";
import { test } from "node:test";
import { statusOf } from "../../../shared/crawl/read/status.ts";
import { emulatedAws } from "../../support/aws.ts";
import { times } from "../../support/ports-suite/fixtures.ts";
import { html, serveSite, waitFor } from "../../support/site.ts";
import { fetchFunctionOn } from "./fetch-function.ts";

const aws = emulatedAws();
const fetchFunction = fetchFunctionOn(aws);

/** Sites that answer only once `answer` is called. */
async function silentSites(t, count) {
  let answer = () => {};
  const answered = new Promise((resolve) => {
    answer = () => resolve(html("at last"));
  });
  return { sites: await Promise.all(times(count, () => serveSite(t, { "/": () => answered }))), answer };
}

for (const lanes of [undefined, 1]) {
  test(`one invocation ${lanes ? "with" : "without"} lanes goes on with a healthy host while others are silent`, async (t) => {
    const fn = fetchFunction(t, { lanes });
    const { sites, answer } = await silentSites(t, 3);
    const healthy = await serveSite(t, {
      "*": ({ url }) => {
        const n = Number(url.slice(1));
        return html("page", ...(n < 5 ? [`/${n + 1}`] : []), ...(sites[n + 1] ? [sites[n + 1].origin] : []));
      },
    });
    const crawl = await fn.start({
      seeds: [sites[0].origin, `${healthy.origin}/0`],
      scope: "any",
      depth: 9,
      timeout: 300,
    });
    const counts = async () => (await statusOf(fn.home, crawl)).counts;
    const only = fn.invoke();
    await waitFor(async () => (await counts()).ok === 6, 60_000).finally(answer);
    await only;
    for (const message of fn.queue.messages.values()) message.visibleAt = 0;
    await fn.runOut();
    assert.deepEqual([(await counts()).ok, healthy.asked().length], [9, 6]);
    for (const site of sites) assert.deepEqual(site.asked(), ["/"]);
  });
}

const OTHER = { v: 1, run: "deleted", host: "a.test", batch: "other" };

/** Two silent hosts, of which the second has killed a worker. Gives the first one's message. */
async function withSuspect(t, fn) {
  const { sites, answer } = await silentSites(t, 2);
  t.after(answer);
  const crawl = await fn.start({ seeds: sites.map(({ origin }) => origin), timeout: 300 });
  const [healthy, { body, receiptHandle, messageId }] = fn.receive();
  await fn.home.store(crawl.run).begin(JSON.parse(body).batch, "killed", []);
  fn.queue.hide(receiptHandle, 0);
  const asked = () => sites.flatMap((site) => site.asked()).length;
  return { healthy, suspect: fn.queue.messages.get(messageId), asked, answer };
}

test("a batch that has died joins no invocation that waits, and does not keep it from taking others", async (t) => {
  const fn = fetchFunction(t);
  const { healthy, suspect, asked, answer } = await withSuspect(t, fn);
  const waiting = fn.invoke(900_000, [healthy]);
  await waitFor(() => suspect.receives > 2);
  await fn.home.queue.send([OTHER]);
  await waitFor(() => fn.queue.messages.size === 2);
  assert.equal(asked(), 1);
  answer();
  await waiting;
});

for (const [why, options, recordsOf] of [
  ["tries a batch that has died", {}, (fn) => fn.receive()],
  ["is short of memory", { memoryMb: 0.1 }, (_, { healthy }) => [healthy]],
]) {
  test(`an invocation that ${why} takes no more messages`, async (t) => {
    const fn = fetchFunction(t, options);
    const staged = await withSuspect(t, fn);
    const waiting = fn.invoke(900_000, recordsOf(fn, staged));
    await fn.home.queue.send([OTHER]);
    await waitFor(() => staged.asked() === 1);
    await assert.rejects(waitFor(() => fn.queue.messages.size < 3, 5000));
    staged.answer();
    await waiting;
  });
}
