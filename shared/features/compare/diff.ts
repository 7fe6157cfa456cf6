// Compares any two crawls in this process.

import { LRUCache } from "lru-cache";
import { withUnseen } from "../../crawl/after/compared/known.ts";
import { type Parts, PartWriter, unpack } from "../../crawl/after/compared/stored.ts";
import type { Results } from "../../crawl/read/results.ts";
import { counterOf } from "../../crawl/read/status.ts";
import type { PageRecord, Status } from "../../crawl/stored/model.ts";
import type { Change } from "./change.ts";
import { linesOf, planOf } from "./comparison.ts";
import { ITEM_STEPS } from "./item-steps.ts";
import { PAGE_STEPS } from "./page-steps.ts";
import { passingShelf } from "./shelf.ts";
import { Changes } from "./versions.ts";

const KEPT_BYTES = 64 * 2 ** 20;

export interface Difference extends Pick<PageRecord, "url" | "method" | "requestBody"> {
  change: Exclude<Change, "unchanged">;
  /** Null where neither version has Markdown or JSON, and for `unknown`. */
  patch?: string | null;
}

/** Yields JSON. The pages' content is left to `Changes.describe`. `status` is that of the newer crawl. */
export async function* compareNow(
  list: "pages" | "items",
  results: Results,
  newer: Results,
  status: Status,
): AsyncGenerator<string> {
  const [older, shelf] = [await withUnseen(results), passingShelf()];
  const changes = list === "pages" ? new Changes(older, newer, { lazily: true }) : undefined;
  const comparison = { ...(await planOf(older, newer, status)), older, newer, shelf, changes };
  try {
    for (const step of changes ? PAGE_STEPS : [...PAGE_STEPS, ...ITEM_STEPS]) {
      for (
        let shares = await step.shares(comparison);
        shares;
        shares = step.repeats ? await step.shares(comparison) : 0
      ) {
        for (let share = 0; share < shares; share++)
          for await (const { change, json } of linesOf(step, comparison, share)) if (change) yield json;
      }
    }
  } finally {
    shelf.close();
  }
}

const kept = new LRUCache<string, Buffer[]>({
  maxSize: KEPT_BYTES,
  sizeCalculation: (parts) => parts.reduce((sum, { length }) => sum + length, 1000),
});

/** For a list that is walked in many calls. It is made once, for as long as neither crawl records anything. */
export async function compareOnce(list: "pages" | "items", older: Results, newer: Results): Promise<Parts> {
  const states = [older, newer].map(async ({ ports, crawl }) => {
    const { pass, settles, state, working } = await counterOf(ports, crawl);
    return [crawl.run, pass, settles, state, working];
  });
  const key = `${list} ${await Promise.all(states)}`;
  const parts = kept.get(key) ?? [];
  if (!kept.has(key)) {
    const out = new PartWriter((data) => parts.push(data));
    for await (const line of compareNow(list, older, newer, await newer.status())) await out.add(line);
    await out.flush();
    // Each call must meet the damage, and tell of it.
    if (!older.damage.length && !newer.damage.length) kept.set(key, parts);
  }
  return { count: parts.length, read: async (index) => unpack(parts[index] as Buffer) };
}
