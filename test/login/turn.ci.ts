// Workers that share a session, and so take turns to log in.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startCrawl } from "../../shared/crawl/control/start.ts";
import { createWorker } from "../../shared/crawl/step/worker.ts";
import { readWaits } from "../../shared/crawl/stored/waits.ts";
import { LOCAL_BUDGET } from "../../shared/homes/local/runner.ts";
import { adaptFetcher } from "../../shared/library/fetcher.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { emulatedAws } from "../support/aws.ts";

const aws = emulatedAws();

test("a slow login keeps its turn and shows in the status, and one whose worker has died holds others up for seconds", async (t) => {
  const home = { ...aws.open(t).home, watch: async () => {} };
  const login = { url: "https://a.test/login", json: { key: "k" }, token: "$.token" };
  const { run } = await startCrawl(home, await parseSpec({ seeds: ["https://a.test/"], login }));
  const stop = new AbortController();
  t.after(() => stop.abort());
  // Ten times as fast as the real one.
  const start = Date.now();
  const clock = {
    now: () => start + (Date.now() - start) * 10,
    sleep: (ms, signal) => home.clock.sleep(ms / 10, signal),
  };
  async function logIn(ports, reply) {
    const worker = createWorker({
      ports,
      fetcher: adaptFetcher(reply),
      privateAddresses: "named",
      budget: LOCAL_BUDGET,
    });
    return (await worker.open(run)).visitor.stages[0].beforeStep(0, stop.signal);
  }
  let [isDead, logins] = [false, 0];
  const mortal = { ...clock, sleep: (ms, signal) => (isDead ? new Promise(() => {}) : clock.sleep(ms, signal)) };
  const asked = new Promise(
    (resolve) => void logIn({ ...home, clock: mortal }, () => new Promise(() => resolve())).catch(() => {}),
  );
  await asked;
  const second = logIn({ ...home, clock }, () => JSON.stringify({ token: `t${++logins}` }));
  await clock.sleep(25_000);
  assert.deepEqual(
    [logins, await readWaits(home.store(run), clock.now() - 10_000)],
    [0, [{ host: "a.test", reason: "login" }]],
  );
  isDead = true;
  const diedAt = clock.now();
  await second;
  assert.deepEqual([logins, clock.now() - diedAt < 60_000], [1, true]);
});
