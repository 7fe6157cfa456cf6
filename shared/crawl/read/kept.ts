// Some lists must know the whole crawl before their first row. A process keeps what it has found, so that each further
// call costs only its own rows.
import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import type { Results } from "./results.ts";
import { counterOf } from "./status.ts";

const MAX_KEPT = 4;

export interface Pausing {
  /** For a call that must end soon. Once this says so, the walk pauses, and the next call goes on with it. */
  pause?(): boolean;
}

/** Takes in the crawl from a place on, and yields each place that it has come to. */
type Walk<Found> = (found: Found, place: string | undefined) => AsyncIterable<string>;

/** The function that it returns gives what has been found under a name, or undefined if the walk has paused. */
export function keeper<Found>(
  nothing: () => Found,
): (results: Results, name: string, walk: Walk<Found>, options?: Pausing) => Promise<Found | undefined> {
  const all = new LRUCache<string, { found: Found; place?: string; isWhole: boolean; turn: LimitFunction }>({
    max: MAX_KEPT,
    memoMethod: () => ({ found: nothing(), isWhole: false, turn: pLimit(1) }),
  });
  return async ({ ports, crawl }, name, walk, { pause } = {}) => {
    const { state, pass, settles } = await counterOf(ports, crawl);
    // A running crawl is followed as it grows. That may miss a late batch, so it is walked anew once it has ended.
    const kept = all.memo(`${crawl.run} ${pass} ${state === "running" ? state : settles} ${name}`);
    return kept.turn(async () => {
      for await (const place of kept.isWhole ? [] : walk(kept.found, kept.place)) {
        kept.place = place;
        if (pause?.()) return undefined;
      }
      kept.isWhole = state !== "running";
      return kept.found;
    });
  };
}
