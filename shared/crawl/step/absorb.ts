// Lets a step absorb the small batches that wait behind its own, since a step costs the same whatever its size.

import { StoreError } from "../../errors.ts";
import type { Host } from "../fetch/host.ts";
import { isLane } from "../rules/lanes.ts";
import { type Child, childId } from "../rules/plan.ts";
import type { Run } from "../run.ts";
import { type Batch, canMerge, type Message } from "../stored/message.ts";
import type { BatchRef, Entry } from "../stored/model.ts";
import type { Ports } from "../stored/ports.ts";
import { unstash } from "../stored/stash.ts";

/** The list is pinned on the batch, whose every later write pays for its size. */
const MAX_ABSORBED = 16;

/** How many entries a step of this host or lane holds. */
export function stepSizeOf({ budget }: Run, { name, batchSize }: Host): number {
  if (isLane(name) && "urls" in budget) return budget.urls;
  return budget.window && batchSize < budget.batchSize ? budget.window : batchSize;
}

/** A step that cannot ask for all its entries begins with those nearest to the seeds, which keeps the crawl breadth first. */
export function nearestFirst(entries: Entry[]): Entry[] {
  const depthOf = (entry: Entry): number => (entry.kind === "fetch" && entry.depth) || Number.MAX_SAFE_INTEGER;
  return entries.toSorted((a, b) => depthOf(b) - depthOf(a));
}

/** The first of the waiting batches that fit into one step with this one. */
export function chooseAbsorbs(message: Batch, waiting: Message[], size: number, now: number): BatchRef[] {
  if (!canMerge(message) || !message.entries) return [];
  const chosen: BatchRef[] = [];
  let total = message.entries.length;
  for (const next of waiting.slice(0, MAX_ABSORBED)) {
    if ([message, ...chosen].some(({ batch }) => batch === next.batch)) continue;
    if (!canMerge(next)) break;
    const { batch, parent, entries, notBefore = 0 } = next;
    total += entries?.length ?? Infinity;
    if (!parent || notBefore > now || total > size) break;
    chosen.push({ batch, parent });
  }
  return chosen;
}

/** The step's entries: its own, and those of each pinned batch that it wins. A replay wins the same ones. */
export async function gather(
  run: Pick<Run, "id" | "ports" | "store">,
  message: Batch,
  waiting: Message[],
  absorbs: BatchRef[],
): Promise<{ entries: Entry[]; absorbed: string[] }> {
  const ids = absorbs.map(({ batch }) => batch);
  const won = ids.length ? await run.store.absorb(ids, message.batch) : [];
  const absorbed = absorbs.filter((_, index) => won[index]);
  const entries = await Promise.all(
    [message, ...absorbed].map(
      (ref) =>
        [message, ...waiting.filter(canMerge)].find(({ batch }) => batch === ref.batch)?.entries ??
        plannedEntries(run.ports, run.id, ref),
    ),
  );
  return { entries: entries.flat(), absorbed: absorbed.map(({ batch }) => batch) };
}

async function plannedEntries(ports: Ports, run: string, { batch, parent = "" }: BatchRef): Promise<Entry[]> {
  const [state] = await ports.store(run).batches([parent]);
  const plan = state?.plan ? await unstash<Child[]>(ports.blobs, state.plan) : [];
  const child = plan.find((_, index) => childId(parent, index) === batch);
  if (!child) throw new StoreError(`batch ${batch} is not in the plan of batch ${parent}`);
  return child.entries;
}
