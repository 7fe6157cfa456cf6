import { markChange, readEarlier } from "../../features/compare/since.ts";
import type { Fetched } from "../fetch/batch.ts";
import { refused } from "../fetch/record.ts";
import { isSpent } from "../rules/cap.ts";
import type { Run } from "../run.ts";
import type { Counter } from "../stored/model.ts";
import type { Attempt } from "./begin.ts";

export const MAX_COST = "max-cost";

/** What takes the place of fetching once `maxCost` is passed. Each URL still gets a record, which says why. */
export async function skipIfSpent(run: Run, counter: Counter, attempt: Attempt): Promise<Fetched | undefined> {
  if (!isSpent(run.spec, counter)) return undefined;
  const entries = attempt.entries.filter((entry) => entry.kind === "fetch");
  const earlier = await readEarlier(run, entries);
  const refusal = { outcome: "skipped", reason: MAX_COST, detail: "the crawl had spent its maxCost" } as const;
  const visits = entries.map((entry) => markChange(refused(entry, refusal), earlier.get(entry)));
  return { visits, sitemaps: [], leftovers: [], progressed: true };
}
