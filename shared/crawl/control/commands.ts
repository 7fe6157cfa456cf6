// What a user can do with a crawl that exists.

import { ConflictError } from "../../errors.ts";
import { counterOf, failureOf } from "../read/status.ts";
import { blobKeys } from "../stored/keys.ts";
import type { Crawl } from "../stored/model.ts";
import type { Blobs, Home } from "../stored/ports.ts";
import { removeAll } from "../stored/stash.ts";
import { sweepAll } from "./sweep.ts";

/** `sweepMs` is for a caller that cannot wait for the sweep of a long crawl. */
export async function resumeCrawl(home: Home, crawl: Crawl, sweepMs?: number): Promise<void> {
  const { state, pass, announced } = await counterOf(home, crawl);
  if (!announced) await home.watch(crawl, pass);
  // The watcher sweeps the whole log, but only after a stall, which is minutes away.
  if (state === "running" && !home.drive) await sweepAll(home, crawl.run, pass, "roll call", sweepMs);
}

export async function cancelCrawl(home: Home, crawl: Crawl): Promise<void> {
  const { pass, working } = await counterOf(home, crawl);
  await home.store(crawl.run).end("cancelled", pass, home.clock.now());
  if (working) await home.store(crawl.run).note(pass, { working: false });
}

/** Starts a pass that asks again for what failed. On a crawl that is in such a pass, it only resumes. */
export async function retryCrawl(home: Home, crawl: Crawl, sweepMs?: number): Promise<void> {
  const counter = await counterOf(home, crawl);
  const { state, pass } = counter;
  if (state === "running" && pass > 0) return resumeCrawl(home, crawl, sweepMs);
  if (state !== "finished" && failureOf(counter).reason !== "login") {
    const advice = state === "running" ? "resume it first" : "start a new one";
    throw new ConflictError(`the crawl "${crawl.id}" is ${state}, and only a finished crawl can be retried: ${advice}`);
  }
  await home.store(crawl.run).restart(pass, home.clock.now());
  await home.watch(crawl, pass + 1);
}

export async function removeObjects(blobs: Blobs, run: string): Promise<void> {
  await blobs.remove([
    blobKeys.fetchSecrets(run),
    blobKeys.laterFetchSecrets(run),
    blobKeys.inheritedSecrets(run),
    blobKeys.session(run),
    blobKeys.sealKey(run),
    blobKeys.webhookSecret(run),
  ]);
  await removeAll(blobs, blobs.list(blobKeys.crawl(run)));
}

/** The crawl item goes last, so that a delete which was cut short can be repeated. */
async function removeCrawl(home: Home, crawl: Crawl): Promise<void> {
  const store = home.store(crawl.run);
  const counter = await store.counter();
  if (counter) await store.end("cancelled", counter.pass, home.clock.now());
  await home.quiesce(crawl);
  await store.purge();
  await removeObjects(home.blobs, crawl.run);
  await home.catalog.remove(crawl);
}

export const deleteCrawl = (home: Home, crawl: Crawl): Promise<void> =>
  removeCrawl(home, crawl).catch((error) => home.deleteWhenFull?.(crawl, error) ?? Promise.reject(error));
