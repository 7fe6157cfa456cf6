import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";
import { createRunner, MAX_RUNNING } from "../../cli/server/runner.ts";
import { startCrawl } from "../../shared/crawl/control/start.ts";
import { statusOf } from "../../shared/crawl/read/status.ts";
import { StoreError } from "../../shared/errors.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { scratchHome } from "../support/local.ts";
import { waitFor } from "../support/site.ts";
import { times } from "./support.ts";

const spec = await parseSpec({ seeds: ["https://site.test/"], robots: false });
const fetcher = async () => ({ status: 200, headers: [], body: Buffer.alloc(0) });

async function finish(home, runner, crawls) {
  for (const crawl of crawls) await waitFor(async () => (await statusOf(home, crawl)).state === "finished");
  await runner.stopped();
}

test("crawls beyond the limit wait their turn, and none is run twice", async (t) => {
  const home = await scratchHome(t);
  const crawls = await Promise.all(times(MAX_RUNNING + 1, () => startCrawl(home, spec)));
  const driven = [];
  const gate = new EventEmitter();
  const opened = once(gate, "open");
  const drive = async (crawl, options) => {
    driven.push(crawl);
    await opened;
    return home.drive(crawl, { ...options, fetcher });
  };
  const runner = createRunner({ ...home, drive }, new AbortController().signal, () => {});
  for (const crawl of [...crawls, ...crawls]) await runner.take(crawl);
  assert.equal(driven.length, MAX_RUNNING);
  gate.emit("open");
  await finish(home, runner, crawls);
  assert.deepEqual(driven, crawls);
});

test("a crawl whose store fails is reported and run again", async (t) => {
  const home = await scratchHome(t);
  const crawl = await startCrawl(home, spec);
  const said = [];
  const drive = (_, options) =>
    said.length ? home.drive(crawl, { ...options, fetcher }) : Promise.reject(new StoreError("disk full"));
  const clock = { ...home.clock, sleep: async () => {} };
  const runner = createRunner({ ...home, drive, clock }, new AbortController().signal, (line) => said.push(line));
  await runner.take(crawl);
  await finish(home, runner, [crawl]);
  assert.deepEqual(said, [`${crawl.id}: disk full; trying again in 1 s`]);
});

test("a server takes up only the crawls that it was the last to run", async (t) => {
  const home = await scratchHome(t);
  const [own, foreign, takenOver] = await Promise.all(times(3, () => startCrawl(home, spec)));
  const stopped = createRunner(home, AbortSignal.abort(), () => {});
  for (const crawl of [own, takenOver]) await stopped.take(crawl);
  const stop = new AbortController();
  const interrupted = async () => {
    stop.abort();
    return { reason: "network", detail: "stopped", transient: true };
  };
  await home.drive(takenOver, { signal: stop.signal, fetcher: interrupted });

  const drive = (crawl, options) => home.drive(crawl, { ...options, fetcher });
  const runner = createRunner({ ...home, drive }, new AbortController().signal, () => {});
  await runner.resumeAll();
  await finish(home, runner, [own]);
  for (const crawl of [foreign, takenOver]) assert.equal((await statusOf(home, crawl)).state, "running");
});
