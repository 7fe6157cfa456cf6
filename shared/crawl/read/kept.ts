// Some lists must know the whole crawl before their first row. A process keeps what it has found, so that each further
// call costs only its own rows and what the crawl has recorded since.
import { LRUCache } from "lru-cache";
import pLimit, { type LimitFunction } from "p-limit";
import { eachLogLine, type LogRange } from "../stored/log.ts";
import type { Store } from "../stored/ports.ts";
import type { Results } from "./results.ts";
import { counterOf } from "./status.ts";

/** For each kind of list. What is found in a crawl with more records than this is kept alone. */
const MAX_KEPT = { lists: 4, records: 200_000 };

export interface Pausing {
  /** For a call that must end soon. Once this says so, the walk pauses, and the next call goes on with it. */
  pause?(): boolean;
}

/** Takes in a part of the log from a place on, and yields each place that it has come to. It may meet a page twice. */
type Walk<Found> = (found: Found, range: LogRange, place: string | undefined) => AsyncIterable<string>;

interface Kept<Found> {
  found: Found;
  /** The keys of the log's lines that have been taken in, or lie in `left`. */
  lines: Set<string>;
  left: (LogRange & { place?: string })[];
  turn: LimitFunction;
}

/** Looks at the whole log, since a slow batch may have landed behind those that were read. */
async function addNewLines(store: Store, { lines, left }: Kept<unknown>): Promise<void> {
  let [after, range]: [string?, LogRange?] = [];
  for await (const { key } of eachLogLine(store)) {
    if (lines.has(key)) range = undefined;
    else if (range) range.last = key;
    else {
      range = { after, last: key };
      left.push(range);
    }
    lines.add(key);
    after = key;
  }
}

/** The function that it returns gives what has been found under a name, or undefined if the walk has paused. */
export function keeper<Found>(
  nothing: () => Found,
): (results: Results, name: string, walk: Walk<Found>, options?: Pausing) => Promise<Found | undefined> {
  const all = new LRUCache<string, Kept<Found>>({ max: MAX_KEPT.lists, maxSize: MAX_KEPT.records });
  return async ({ ports, crawl }, name, walk, { pause } = {}) => {
    const { state, pass, settles, admitted } = await counterOf(ports, crawl);
    // What a page comes to can depend on those that follow it, so a crawl is walked anew once it has ended.
    const key = `${crawl.run} ${pass} ${state === "running"} ${name}`;
    const kept = all.get(key) ?? { found: nothing(), lines: new Set(), left: [], turn: pLimit(1) };
    // The cache takes a new size only with a new entry.
    all.delete(key);
    all.set(key, kept, { size: Math.min(MAX_KEPT.records, admitted + 1) });
    return kept.turn(async () => {
      if (kept.lines.size < settles) await addNewLines(ports.store(crawl.run), kept);
      for (let [range] = kept.left; range; [range] = kept.left) {
        for await (const place of walk(kept.found, { after: range.after, last: range.last }, range.place)) {
          range.place = place;
          if (pause?.()) return undefined;
        }
        kept.left.shift();
      }
      return kept.found;
    });
  };
}
