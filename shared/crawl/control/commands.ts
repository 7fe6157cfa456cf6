// What a user can do with a crawl that exists.

import { ConflictError } from "../../errors.ts";
import { counterOf, eachCrawl, isMendable } from "../read/status.ts";
import { readDefinition } from "../stored/definition.ts";
import type { Crawl } from "../stored/model.ts";
import type { Home } from "../stored/ports.ts";
import { removeCrawl } from "../stored/remove.ts";
import { sweepAll } from "./sweep.ts";

/** No crawl waits longer than this for its first step. */
const FIRST_STEP_MS = 3_600_000;
const PATIENCE_MS = 15_000;
const POLL_MS = 500;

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
  if (state !== "finished" && !isMendable(counter)) {
    const advice = state === "running" ? "resume it first" : "start a new one";
    throw new ConflictError(`the crawl "${crawl.id}" is ${state}, and only a finished crawl can be retried: ${advice}`);
  }
  await home.store(crawl.run).restart(pass, home.clock.now());
  await home.watch(crawl, pass + 1);
}

/** On AWS, a crawl that `again` started copies this one's secrets in its first step. */
async function awaitRepeats(home: Home, { id, run }: Crawl): Promise<void> {
  const now = home.clock.now();
  for await (const other of eachCrawl(home)) {
    if (other.run === run || other.createdAt < now - FIRST_STEP_MS) return;
    const isWaiting = async (): Promise<boolean> => {
      const counter = await home.store(other.run).counter();
      return counter?.state === "running" && counter.settles === 0;
    };
    if (!(await isWaiting()) || (await readDefinition(home.blobs, other.run)).repeats !== run) continue;
    while (await isWaiting()) {
      if (home.clock.now() > now + PATIENCE_MS)
        throw new ConflictError(`the crawl "${other.id}" repeats "${id}" and has yet to begin: delete it later`);
      await home.clock.sleep(POLL_MS);
    }
  }
}

export async function deleteCrawl(home: Home, crawl: Crawl): Promise<void> {
  if (!home.drive) await awaitRepeats(home, crawl);
  await removeCrawl(home, crawl).catch((error) => home.deleteWhenFull?.(crawl, error) ?? Promise.reject(error));
}
