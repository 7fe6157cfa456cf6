// A comparison of two crawls is a list of steps, each cut into shares that read a bounded part of either crawl.
// After a crawl's finish they are the stages of a job. For any other two crawls, one process runs them in turn.
import type { Known, KnownPart } from "../../crawl/after/compared/known.ts";
import { CHANGES, type List } from "../../crawl/after/compared/stored.ts";
import { groupLog } from "../../crawl/after/groups.ts";
import type { Results } from "../../crawl/read/results.ts";
import type { LogRange } from "../../crawl/stored/log.ts";
import type { ChangeCounts, Status } from "../../crawl/stored/model.ts";
import type { Shelf } from "./shelf.ts";
import type { Changes } from "./versions.ts";

export interface Plan {
  /** Of the newer crawl. */
  status: Status;
  /** The newer crawl's first. */
  parts: ({ newer: LogRange } | { older: KnownPart })[];
  /** About how many items the two have together. */
  items: number;
}

export interface Comparison extends Plan {
  older: Known;
  newer: Results;
  shelf: Shelf;
  /** Judges the pages' content. Unset if no rows of pages are wanted. */
  changes?: Changes;
}

/** `change` is set for the row of a diff, and `version` tells two changes of one page apart. */
export interface Line {
  list: List;
  json: string;
  change?: keyof ChangeCounts;
  version?: string;
}

export interface Step {
  /** It is asked when the step before has ended, and joins what the shares of that one have left. */
  shares(comparison: Comparison): Promise<number>;
  repeats?: boolean;
  run(comparison: Comparison, share: number): AsyncIterable<Line> | Promise<void>;
}

export async function planOf(older: Known, newer: Results, status: Status, size = CHANGES.groupSize): Promise<Plan> {
  const groupsOf = ({ ports, crawl }: Results): Promise<LogRange[]> => groupLog(ports.store(crawl.run), size);
  const [news, olds] = await Promise.all([groupsOf(newer), groupsOf(older)]);
  const parts = [
    ...news.map((range) => ({ newer: range })),
    ...[...olds, ...older.slices].map((one) => ({ older: one })),
  ];
  return { status, parts, items: status.items + (await older.status()).items + older.unseenItems };
}

/** One of the two is set. */
export function partOf({ parts, older, newer }: Comparison, share: number): { older?: Known; newer?: Results } {
  const part = parts[share] as Plan["parts"][number];
  return "newer" in part ? { newer: newer.within(part.newer) } : { older: older.part(part.older) };
}

export async function* linesOf(step: Step, comparison: Comparison, share: number): AsyncGenerator<Line> {
  const running = step.run(comparison, share);
  if (running instanceof Promise) await running;
  else yield* running;
}
