// Plays the part of the state machine: sees a crawl through to its end and its notice.

import { finish } from "../../crawl/control/finish.ts";
import { workAfterFinish } from "../../crawl/control/jobs.ts";
import { Overlap } from "../../crawl/fetch/overlap.ts";
import { createWorker, type WorkerOptions } from "../../crawl/step/worker.ts";
import { readDefinition } from "../../crawl/stored/definition.ts";
import { blobKeys } from "../../crawl/stored/keys.ts";
import type { Crawl } from "../../crawl/stored/model.ts";
import type { DriveOptions, Ports } from "../../crawl/stored/ports.ts";
import { StoreError } from "../../errors.ts";
import { extractInThread } from "../../threads/extractor.ts";
import { createFetcher } from "../../web/http/fetcher.ts";
import { lazyRenderer } from "../common/renderer.ts";
import { removeStaleParts } from "./blobs.ts";
import { spreadGzip } from "./gzip.ts";
import { tryLock } from "./lock.ts";
import { checkRunnable, needOfFetcher } from "./needs.ts";
import type { LocalQueue } from "./queue.ts";
import { LOCAL_BUDGET, Runner } from "./runner.ts";
import { tuneForCrawl } from "./tuning.ts";
import { sendEarlier, sendWebhook } from "./webhook.ts";

const LOCK_POLL_MS = 200;
/** The store is in this process, so a read is cheaper than the memory that would save it. */
const SEEN_URLS = 20_000;

type LocalPorts = Ports & { queue: LocalQueue };

/** The caller holds the crawl's lock. False if the webhook is left unsent. */
async function runPass(ports: LocalPorts, crawl: Crawl, pass: number, options: DriveOptions): Promise<boolean> {
  const { id, run } = crawl;
  const isRunning = (await ports.store(run).counter())?.state === "running";
  const hooks = isRunning ? await checkRunnable(ports, crawl, options) : undefined;
  const { signal, onNotice = () => {} } = options;
  const network = createFetcher();
  const renderer = lazyRenderer();
  const workerOptions: WorkerOptions = {
    ports: { ...ports, gzip: spreadGzip() },
    fetcher: options.fetcher ?? network.fetch,
    extractor: extractInThread,
    hooks: hooks && (async () => hooks),
    renderer,
    privateAddresses: "named",
    budget: LOCAL_BUDGET,
    overlap: new Overlap(),
    seenUrls: SEEN_URLS,
  };
  try {
    const runner = new Runner(createWorker(workerOptions), ports.queue, run, onNotice);
    const untune = tuneForCrawl(options.ownsProcess);
    await runner.run(pass, signal).finally(untune);
    if (!(await finish(ports, run, pass))) {
      const counter = await ports.store(run).counter();
      if (signal?.aborted || counter?.pass !== pass) return true;
      throw new StoreError(`the crawl "${id}" counts ${counter.pending} batches that it cannot find`);
    }
    // Before `keepLast` can delete them. A crawl that was running has the fetcher that it needs.
    if (isRunning) await sendEarlier(workerOptions, crawl, options);
    const status = await workAfterFinish(ports, crawl, pass, options);
    if (!status) return true;
    // The webhook goes through the fetcher too.
    const { spec } = await readDefinition(ports.blobs, run);
    const need = spec.webhook && !options.fetcher && (await needOfFetcher(ports, crawl));
    if (need) {
      onNotice(`the webhook is left unsent: ${need}`);
      return false;
    }
    const isDealtWith = await sendWebhook(workerOptions, status, pass, options);
    if (isDealtWith) await ports.store(run).markAnnounced(pass);
    return isDealtWith;
  } finally {
    await Promise.all([renderer.close(), network.close()]);
  }
}

export async function drive(dir: string, ports: LocalPorts, crawl: Crawl, options: DriveOptions): Promise<void> {
  const store = ports.store(crawl.run);
  let told = false;
  while (!options.signal?.aborted && (await store.counter())?.announced === false) {
    const unlock = tryLock(dir, crawl.run);
    if (!unlock) {
      if (!told) options.onNotice?.("another process is running this crawl; following it");
      told = true;
      await ports.clock.sleep(LOCK_POLL_MS, options.signal);
      continue;
    }
    try {
      await removeStaleParts(dir);
      // From now on the crawl is this caller's, and stays stopped if that stops it.
      if (!options.served) await ports.blobs.remove([blobKeys.served(crawl.run)]);
      const counter = await store.counter();
      if (counter && !counter.announced && !(await runPass(ports, crawl, counter.pass, options))) return;
    } finally {
      unlock();
    }
  }
}
