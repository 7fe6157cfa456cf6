// A crawl's baseline, and what the counts of its changes say.
import { itemRules } from "../../spec/rules.ts";
import type { Spec } from "../../spec/types.ts";
import { formatCount } from "../../words.ts";
import { readDefinition } from "../stored/definition.ts";
import type { ChangeCounts, Changes, Crawl, Status } from "../stored/model.ts";
import type { Ports } from "../stored/ports.ts";

/** Undefined if it has none, or that has been deleted. */
export async function findBaseline(ports: Ports, { run }: Pick<Crawl, "run">): Promise<Crawl | undefined> {
  const { sinceRun } = await readDefinition(ports.blobs, run);
  if (!sinceRun || !(await ports.store(sinceRun).counter())) return undefined;
  return (await readDefinition(ports.blobs, sinceRun)).crawl;
}

const KINDS = ["new", "changed", "gone", "unknown"] as const;

/** By a rule or by a hook. */
export const takesItems = ({ items, changes }: Status, spec: Spec): boolean =>
  items > 0 || KINDS.some((kind) => changes?.items[kind]) || itemRules(spec).some(({ emit }) => emit !== false);

/** A notice counts only what no earlier one has told. */
export function asNotice(status: Status): Status {
  const { changes } = status;
  return changes?.news ? { ...status, changes: { since: changes.since, ...changes.news } } : status;
}

/** Whether there is news. Where there are items, they are what the user watches. */
export function hasChanged(status: Status, spec: Spec): boolean {
  const counts = asNotice(status).changes?.[takesItems(status, spec) ? "items" : "pages"];
  return counts !== undefined && counts.new + counts.changed + counts.gone > 0;
}

export const countsText = (counts: ChangeCounts): string =>
  KINDS.flatMap((kind) => (counts[kind] ? `${formatCount(counts[kind])} ${kind}` : [])).join(", ") || "no change";

export const changesText = ({ since, pages, items }: Changes, withItems: boolean): string =>
  `Since ${since}. Pages: ${countsText(pages)}.${withItems ? ` Items: ${countsText(items)}.` : ""}`;
