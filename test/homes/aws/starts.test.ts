// What may change while a crawl runs: its secrets and its deadline.
import assert from "node:assert/strict";
import { test } from "node:test";
import { deleteCrawl } from "../../../shared/crawl/control/commands.ts";
import { extendDeadline } from "../../../shared/crawl/control/deadline.ts";
import { startCrawl } from "../../../shared/crawl/control/start.ts";
import { review } from "../../../shared/crawl/control/watch.ts";
import { statusOf } from "../../../shared/crawl/read/status.ts";
import { getJson } from "../../../shared/crawl/stored/definition.ts";
import { getFetchSettings } from "../../../shared/crawl/stored/fetch-settings.ts";
import { blobKeys } from "../../../shared/crawl/stored/keys.ts";
import { idOfMessage } from "../../../shared/crawl/stored/refused.ts";
import { parseSpec } from "../../../shared/spec/parse/parse.ts";
import { emulatedAws } from "../../support/aws.ts";

const aws = emulatedAws();
const seeds = ["https://a.test/"];

function open(t) {
  const home = { ...aws.open(t).home, watch: async () => {} };
  return { home, start: async (spec) => startCrawl(home, await parseSpec({ seeds, ...spec })) };
}

test("a repeated start keeps the proxy and the webhook's secret that it omits, and replaces those that it gives", async (t) => {
  const { home, start } = open(t);
  let crawl = { run: "" };
  async function secretsAfter(token, more) {
    crawl = await start({ id: "again", webhook: "https://hook.test/", headers: { "x-token": token }, ...more });
    const { headers, proxies } = await getFetchSettings(home.blobs, crawl.run);
    const { secret } = await getJson(home.blobs, blobKeys.webhookSecret(crawl.run));
    return [headers["x-token"], ...proxies.map((proxy) => new URL(proxy).host), secret];
  }
  assert.deepEqual(await secretsAfter("1", { proxy: "http://p.test", webhookSecret: "s" }), ["1", "p.test", "s"]);
  assert.deepEqual(await secretsAfter("2"), ["2", "p.test", "s"]);
  assert.deepEqual(await secretsAfter("3", { proxy: "http://q.test", webhookSecret: "t" }), ["3", "q.test", "t"]);
  assert.deepEqual(await secretsAfter("4"), ["4", "q.test", "t"]);
  await deleteCrawl(home, crawl);
  assert.deepEqual(
    [...aws.stores.s3.buckets.get("crawls").keys()].filter((key) => key.includes(crawl.run)),
    [],
  );
});

test("a refused message is known by the crawl's id, and not by a field's or a login's", () => {
  const messages = [
    '{"login":{"form":{"id":"alice","pw":"}\\"}"}},"id":"night"}',
    '{"extract":[{"fields":{"id":"h1"}}]}',
    '{"seeds":["https://a.test/"] "id": "night",',
  ];
  assert.deepEqual(messages.map(idOfMessage), ["night", undefined, "night"]);
});

test("a crawl that cannot fit its deadline is warned of at its start, with the way out", async (t) => {
  const { home, start } = open(t);
  async function warning(spec) {
    const [first] = (await statusOf(home, await start({ maxPages: 1_000_000, ...spec }))).warnings;
    return first && `${first.message} ${first.remedy}`;
  }
  assert.match(await warning({ delay: 1 }), /take 11\.6 days.*after 7 days.*--deadline 1500000/);
  for (const fits of [{}, { delay: 1, deadline: 1_000_000 }, { delay: 1, seeds: [...seeds, "https://b.test/"] }]) {
    assert.equal(await warning(fits), undefined);
  }
});

test("a crawl that the stack's retention would remove before its end is warned of at its start", async (t) => {
  const { home } = open(t);
  const spec = await parseSpec({ seeds, maxPages: 1_000_000, delay: 1, deadline: 2_000_000 });
  const codes = async (retentionDays) =>
    (await statusOf(home, await startCrawl({ ...home, retentionDays }, spec))).warnings.map(({ code }) => code);
  assert.deepEqual([await codes(11), await codes(12)], [["retention-too-short"], []]);
});

test("a running crawl's deadline can be extended, and its spec is still the same to a repeated start", async (t) => {
  const { home, start } = open(t);
  const spec = { id: "long", deadline: 100 };
  const crawl = await start(spec);
  await extendDeadline(home, crawl, 1000);
  assert.deepEqual(await start(spec), crawl);
  await assert.rejects(extendDeadline(home, crawl, 500), /is 1000 s/);
  await assert.rejects(extendDeadline(home, crawl, Number.NaN), /number of seconds/);
  async function stateAt(seconds) {
    await review({ ...home, clock: { now: () => crawl.createdAt + seconds * 1000 } }, { run: crawl.run, pass: 0 });
    return (await home.store(crawl.run).counter()).state;
  }
  assert.deepEqual([await stateAt(999), await stateAt(1000)], ["running", "failed"]);
  await assert.rejects(extendDeadline(home, crawl, 2000), /is failed/);
});
