// Crawls of one series count their changes one at a time, so that each sees what the others have told.
// This is Burns's mutual exclusion, which needs only a flag for each, since not every home has a conditional write.

import { eachOfSeries } from "../../read/series.ts";
import { isWorking } from "../../read/status.ts";
import type { Crawl } from "../../stored/model.ts";
import type { Ports } from "../../stored/ports.ts";
import type { Work } from "../job.ts";
import { keyOf } from "../run.ts";
import { CHANGES } from "./stored.ts";

const POLL_MS = 500;
/** Within a Lambda's time. After it, telling a change twice is better than telling none. */
const PATIENCE_MS = 600_000;

/** A flag counts only until its crawl's changes are noted, and while some process works on it. */
async function isCounting(ports: Ports, crawl: Crawl, flag: string): Promise<boolean> {
  const counter = await ports.store(crawl.run).counter();
  if (!counter || !isWorking(counter) || counter.changes || ports.isIdle?.(crawl)) return false;
  const run = { ports, crawl, pass: counter.pass, name: "changes", job: { ...CHANGES, stages: [] } };
  return (await ports.blobs.get(keyOf(run, flag))) !== undefined;
}

/** Resolves when no other crawl since the baseline is counting. `flag` names an object that the job removes at its end. */
export async function takeTurn(work: Work, baseline: Crawl, flag: string): Promise<void> {
  const { ports, signal } = work;
  const own = work.results.crawl;
  if (own.label === undefined) return;
  async function rival(): Promise<"older" | "newer" | undefined> {
    let [isOlder, isNewerCounting] = [false, false];
    for await (const other of eachOfSeries(ports, own.label)) {
      if (other.run === baseline.run) break;
      if (other.run === own.run) isOlder = true;
      else if (!(await isCounting(ports, other, flag))) continue;
      else if (isOlder) return "older";
      else isNewerCounting = true;
    }
    return isNewerCounting ? "newer" : undefined;
  }
  const giveUpAt = ports.clock.now() + PATIENCE_MS;
  for (let isRaised = false; ports.clock.now() < giveUpAt; ) {
    const found = await rival();
    if (!found && isRaised) return;
    const mustYield = found === "older";
    if (!mustYield && !isRaised) await work.put(flag, Buffer.from("1"));
    else {
      // Also if this try has not raised it, since one that died may have.
      if (mustYield) await ports.blobs.remove([work.key(flag)]);
      await ports.clock.sleep(POLL_MS, signal);
      signal?.throwIfAborted();
    }
    isRaised = !mustYield;
  }
}
