// Narrows a batch that keeps killing its worker down to the entry that does it.

import { markChange, readEarlier } from "../../features/compare/since.ts";
import type { Fetched } from "../fetch/batch.ts";
import { refused } from "../fetch/record.ts";
import type { Run } from "../run.ts";
import type { Entry } from "../stored/model.ts";
import type { Attempt } from "./begin.ts";

export const DEATHS_TO_SPLIT = 2;
const DEATHS_TO_BLAME = 3;
/** An entry of another kind may stand for many pages, so it gets more chances. */
export const DEATHS_TO_ABANDON = 5;

/** What takes the place of fetching. Undefined while the batch should be tried as it is. */
export async function isolate(
  run: Run,
  { host, entries, deaths }: Attempt,
): Promise<(Fetched & { abandoned?: Entry[] }) | undefined> {
  const nothing = { visits: [], sitemaps: [], leftovers: [], progressed: true };
  const [lone] = entries;
  if (entries.length > 1 && deaths >= DEATHS_TO_SPLIT) {
    const half = Math.ceil(entries.length / 2);
    const halves = [entries.slice(0, half), entries.slice(half)];
    return { ...nothing, leftovers: halves.map((part) => ({ host: host.name, entries: part, alone: true })) };
  }
  if (lone?.kind !== "fetch") return deaths >= DEATHS_TO_ABANDON ? { ...nothing, abandoned: entries } : undefined;
  if (deaths < DEATHS_TO_BLAME) return undefined;
  const detail = `its worker died ${deaths} times while fetching it`;
  const crashed = refused(lone, { outcome: "failed", reason: "crashed", detail, retryable: true });
  return { ...nothing, visits: [markChange(crashed, (await readEarlier(run, [lone])).get(lone))] };
}
