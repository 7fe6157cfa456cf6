import type { Budget } from "../../../crawl/rules/budget.ts";

/** A step's fixed cost is shared by its pages, so one whose pages come from many hosts may take longer. */
const FETCH_MS = { host: 20_000, lane: 50_000 };
export const COMMIT_MS = 60_000;
/** A request that starts at the end of the fetch budget may take the longest `timeout` that a spec can have. */
export const WHOLE_STEP_MS = FETCH_MS.lane + 600_000 + COMMIT_MS;
const WAIT_MS = 2000;
/** After this long without an answer from a host, other hosts no longer wait for it. */
export const PATIENCE_MS = 3000;
const LANE_URLS = 2000;
/** For each GB of memory, which is also what buys processor time. */
const LANE_REQUESTS = 64;
const MAX_PACK_BYTES = 32 * 2 ** 20;

/** `groups` gives the number of message groups at work. Never change either `offers`: a replayed step would differ. */
export function createBudget(memoryMb: number, groups: () => number): Budget {
  // Bodies are held plain, packed and joined, and the groups share the function's memory.
  const packBytes = (): number =>
    Math.min(MAX_PACK_BYTES, Math.floor((memoryMb * 2 ** 20) / 8 / Math.max(1, groups())));
  const common = { batchSize: 256, window: 512, waitMs: WAIT_MS, inlineBytes: 3000 };
  return {
    ...common,
    fetchMs: FETCH_MS.host,
    offers: 8000,
    get packBytes() {
      return packBytes();
    },
    lanes: {
      ...common,
      fetchMs: FETCH_MS.lane,
      offers: 50_000,
      urls: LANE_URLS,
      // With its own leftovers, that is still within one receive.
      fanOut: 8,
      patienceMs: PATIENCE_MS,
      get packBytes() {
        return packBytes();
      },
      get requests() {
        return Math.ceil((LANE_REQUESTS * Math.max(1, memoryMb / 1024)) / Math.max(1, groups()));
      },
    },
  };
}
