// What a process keeps from one step to the next.
import QuickLRU from "quick-lru";
import { cached } from "../../cached.ts";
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

const WARM_RUNS = 2;
const SEEN_URLS = 100_000;

async function openRun(options: WorkerOptions, id: string): Promise<OpenRun> {
  const { ports, budget, maxPages, overlap, seenUrls = SEEN_URLS } = options;
  const run = await loadRun(ports, id, budget, maxPages);
  const visitor = createVisitor(run, options, () => getFetchSettings(ports.blobs, id));
  return { run, visitor, overlap, seen: new QuickLRU({ maxSize: seenUrls }) };
}

export function createWorker(options: WorkerOptions): Worker {
  const runs = new QuickLRU<string, Promise<OpenRun>>({ maxSize: WARM_RUNS });
  const { ports, overlap } = options;
  return { ports, overlap, open: (id) => cached(runs, id, () => openRun(options, id)) };
}
