import type { Spec } from "../../spec/types.ts";
import { shortHash } from "../stored/keys.ts";
import { type Batch, type Marks, withKind } from "../stored/message.ts";
import { type BatchState, type Entry, FORMAT } from "../stored/model.ts";
import type { Leftover } from "../stored/pack.ts";
import type { Budget, LaneBudget } from "./budget.ts";
import { hostOfEntry, isLane, nextLane } from "./lanes.ts";

export type Child = Marks & Pick<Batch, "host" | "notBefore"> & { entries: Entry[] };

interface Sizing {
  spec: Pick<Spec, "delay">;
  budget: Pick<Budget, "batchSize" | "fetchMs" | "waitMs">;
}

/** A character takes up to 3 bytes, and a message up to 200 KB. */
const MAX_ENTRY_CHARS = 64_000;

export const isDone = (state?: BatchState): boolean => Boolean(state?.sent || state?.absorbedBy);

const rootBatch = (pass: number): string => (pass === 0 ? "root" : `retry${pass}`);

export function rootMessage(run: string, pass: number): Batch {
  const entry: Entry = pass === 0 ? { kind: "seeds", offset: 0 } : { kind: "retry" };
  return { v: FORMAT, run, batch: rootBatch(pass), host: "", kind: "new", entries: [entry] };
}

/** As many URLs as one step can ask for at the host's rate. */
export function batchSizeFor({ spec, budget }: Sizing, crawlDelayMs = 0): number {
  const delay = typeof spec.delay === "number" ? spec.delay : (spec.delay[0] + spec.delay[1]) / 2;
  const gap = Math.max(delay * 1000, crawlDelayMs);
  if (gap > budget.waitMs) return 1;
  return Math.max(1, Math.min(budget.batchSize, Math.floor(budget.fetchMs / gap)));
}

interface Cutting extends Sizing {
  budget: Budget | LaneBudget;
  lanes?: number;
}

/** A slow host's leftovers and its new links share batches, or each of its steps would make the queue longer. */
function joinPlain(groups: Leftover[]): Leftover[] {
  const isPlain = ({ host, alone, notBefore }: Leftover): boolean => host === undefined && !alone && !notBefore;
  const entries = groups.filter(isPlain).flatMap((group) => group.entries);
  const others = groups.filter((group) => !isPlain(group));
  return [...others.filter(({ first }) => first), { entries }, ...others.filter(({ first }) => !first)];
}

/** `apart` names hosts that have left their lanes. Entries of any other go from the group `from` towards its lane. */
export function cutIntoBatches(run: Cutting, groups: Leftover[], apart: string[] = [], from = ""): Child[] {
  const { budget, lanes } = run;
  const direct = new Set(["", ...apart]);
  const groupOf = (host: string): string =>
    lanes && "fanOut" in budget && !direct.has(host) && !isLane(host)
      ? nextLane(from, host, lanes, budget.fanOut)
      : host;
  const plan: Child[] = [];
  for (const { entries, host: fixedHost, size = batchSizeFor(run), ...flags } of budget.window
    ? joinPlain(groups)
    : groups) {
    const open = new Map<string, { child: Child; fetches: number; chars: number }>();
    for (const entry of entries) {
      const host = groupOf(fixedHost ?? hostOfEntry(entry));
      const most = isLane(host) && "urls" in budget ? budget.urls : budget.batchSize;
      const chars = JSON.stringify(entry).length + 1;
      const fetches = Number(entry.kind === "fetch");
      let batch = open.get(host);
      const fits =
        batch &&
        batch.chars + chars <= MAX_ENTRY_CHARS &&
        (flags.alone || ((budget.window || batch.fetches + fetches <= size) && batch.child.entries.length < most));
      if (!batch || !fits) {
        batch = { child: { host, ...flags, entries: [] }, fetches: 0, chars: 0 };
        open.set(host, batch);
        plan.push(batch.child);
      }
      batch.child.entries.push(entry);
      batch.fetches += fetches;
      batch.chars += chars;
    }
  }
  return plan;
}

export const childId = (parent: string, index: number): string => shortHash(`${parent}/${index}`);

export function messagesOf(run: string, parent: string, plan: Child[]): Batch[] {
  return plan.map(({ entries, ...child }, index) => {
    // Only a lone entry can be too large.
    const fits = entries.length > 1 || JSON.stringify(entries).length <= MAX_ENTRY_CHARS;
    return { v: FORMAT, run, batch: childId(parent, index), parent, ...withKind(child), ...(fits && { entries }) };
  });
}
