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

test("a batch that has died joins no invocation that waits, and takes no other into its own", async (t) => {
  const fn = fetchFunction(t);
  const { sites, answer } = await silentSites(t, 2);
  const crawl = await fn.start({ seeds: sites.map(({ origin }) => origin), timeout: 300 });
  const [first, second] = fn.receive();
  await fn.home.store(crawl.run).begin(JSON.parse(second.body).batch, "killed", []);
  fn.queue.hide(second.receiptHandle, 0);
  const waiting = fn.invoke(900_000, undefined, [first]);
  const suspect = fn.queue.messages.get(second.messageId);
  await waitFor(() => suspect.receives === 2 && suspect.visibleAt <= Date.now());
  const asked = () => sites.flatMap((site) => site.asked()).length;
  assert.equal(asked(), 1);

  const alone = fn.invoke();
  await fn.home.queue.send([{ v: 1, run: "deleted", host: "a.test", batch: "other" }]);
  await waitFor(() => asked() === 2);
  await assert.rejects(waitFor(() => fn.queue.messages.size < 3, 5000));
  answer();
  await Promise.all([waiting, alone]);
  assert.equal((await statusOf(fn.home, crawl)).counts.ok, 2);
});
