// What may take the place of fetching a batch. The first guard that gives something decides.

import { refuse } from "../fetch/visit.ts";
import { isSpent } from "../rules/cap.ts";
import type { Counter, Entry, FetchEntry, Refusal } from "../stored/model.ts";
import type { Fetched } from "./batch.ts";
import type { Attempt } from "./begin.ts";
import type { OpenRun } from "./worker.ts";

export const MAX_COST = "max-cost";
export const DEATHS_TO_SPLIT = 2;
const DEATHS_TO_BLAME = 3;
/** An entry of another kind may stand for many pages, so it gets more chances. */
export const DEATHS_TO_ABANDON = 5;

/** `toExpand` are the entries that are still to be expanded. */
type Verdict = Partial<Fetched> & { toExpand?: Entry[] };
type Guard = (open: OpenRun, attempt: Attempt, counter: Counter, signal: AbortSignal) => Promise<Verdict | undefined>;

async function refuseAll({ run, visitor }: OpenRun, entries: FetchEntry[], refusal: Refusal): Promise<Verdict> {
  for (const { prepare } of visitor.stages) await prepare?.(run, entries);
  return { visits: await Promise.all(entries.map((entry) => refuse(visitor, entry, refusal))) };
}

/** Narrows a batch that keeps killing its worker down to the entry that does it. */
const crashes: Guard = async (open, { host, entries, deaths }) => {
  const [lone] = entries;
  if (entries.length > 1 && deaths >= DEATHS_TO_SPLIT) {
    const half = Math.ceil(entries.length / 2);
    const halves = [entries.slice(0, half), entries.slice(half)];
    return { leftovers: halves.map((part) => ({ host: host.name, entries: part, alone: true })) };
  }
  if (lone?.kind !== "fetch") return deaths >= DEATHS_TO_ABANDON ? { abandoned: entries } : undefined;
  if (deaths < DEATHS_TO_BLAME) return undefined;
  const detail = `its worker died ${deaths} times while fetching it`;
  return refuseAll(open, [lone], { outcome: "failed", reason: "crashed", detail, retryable: true });
};

/**
 * Abandons the entries if a feature lets nothing be asked for, as after a failed login. The pass then soon ends, and the
 * next one takes them up again. A `retry` entry is what does that, so it alone must run.
 */
const features: Guard = async ({ run, visitor }, { entries, pass }, _, signal) => {
  const abandoned = entries.filter(({ kind }) => kind !== "retry");
  for (const { beforeStep } of abandoned.length ? visitor.stages : []) {
    if ((await beforeStep?.(pass, signal, run)) === undefined) continue;
    return { abandoned, leftovers: [{ host: "", entries: entries.filter(({ kind }) => kind === "retry") }] };
  }
  return undefined;
};

/** Once `maxCost` is passed, each URL still gets a record, which says why it was skipped. */
const cost: Guard = async (open, { entries }, counter) => {
  if (!isSpent(open.run.spec, counter)) return undefined;
  const urls = entries.filter((entry) => entry.kind === "fetch");
  const refusal = { outcome: "skipped", reason: MAX_COST, detail: "the crawl had spent its maxCost" } as const;
  return { ...(await refuseAll(open, urls, refusal)), toExpand: entries };
};

/** Undefined if the batch is to be fetched. */
export async function guard(...step: Parameters<Guard>): Promise<(Fetched & { toExpand: Entry[] }) | undefined> {
  for (const check of [crashes, features, cost]) {
    const verdict = await check(...step);
    if (verdict) return { visits: [], sitemaps: [], leftovers: [], progressed: true, toExpand: [], ...verdict };
  }
  return undefined;
}
