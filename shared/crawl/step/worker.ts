// What a process keeps from one step to the next.

import { LRUCache } from "lru-cache";
import { featuresOf } from "../../features/index.ts";
import { cachedLoader } from "../../memoize.ts";
import type { Overlap } from "../fetch/overlap.ts";
import { createVisitor, type Network, type Visitor } from "../fetch/visitor.ts";
import type { Budget } from "../rules/budget.ts";
import { loadRun, type Run } from "../run.ts";
import { getFetchSettings } from "../stored/fetch-settings.ts";
import type { Ports } from "../stored/ports.ts";
import type { Seen } from "./publish.ts";

export interface WorkerOptions extends Network {
  ports: Ports;
  budget: Budget;
  /** From a home in which all steps of a host run in one process. */
  overlap?: Overlap;
  /** How many URLs of a run to remember as known, to spare the store a read. */
  seenUrls?: number;
  /** A ceiling on the cap of every spec. */
  maxPages?: number;
}

export interface OpenRun {
  run: Run;
  visitor: Visitor;
  seen: Seen;
  overlap?: Overlap;
}

export interface Worker {
  ports: Ports;
  overlap?: Overlap;
  open(run: string): Promise<OpenRun>;
}

const WARM_RUNS = 3;
const SEEN_URLS = 200_000;

async function openRun(options: WorkerOptions, id: string): Promise<OpenRun> {
  const { ports, budget, maxPages, overlap, seenUrls = SEEN_URLS } = options;
  const run = await loadRun(ports, id, budget, maxPages);
  const features = await featuresOf(run.spec);
  run.pageCost = features.reduce((sum, { pageCost = 0 }) => sum + pageCost, 0);
  const visitor = await createVisitor(run, options, () => getFetchSettings(ports.blobs, id), features);
  // Format 3 skipped a URL such as /vote/7 by itself, and so did not note what its link said.
  if (run.format < (visitor.guard.loggedIn ? 4 : 3)) {
    const recall = await (await import("../read/earlier.ts")).linkRecaller(run, visitor.guard, visitor.dropParams);
    visitor.stages.push({ prepare: (_, entries) => recall(entries) });
  }
  // With `max`, the cache would take all its memory at once.
  return { run, visitor, overlap, seen: new LRUCache({ maxSize: seenUrls, sizeCalculation: () => 1 }) };
}

export function createWorker(options: WorkerOptions): Worker {
  const { ports, overlap } = options;
  return { ports, overlap, open: cachedLoader(WARM_RUNS, (id) => openRun(options, id)) };
}
