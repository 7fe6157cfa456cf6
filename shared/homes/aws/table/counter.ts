// The counter item. Every write has a condition, since an update would create a deleted counter again.
import { type Counter, type Limit, NOTES } from "../../../crawl/stored/model.ts";
import type { Store } from "../../../crawl/stored/ports.ts";
import type { Item } from "./item.ts";
import { keys } from "./layout.ts";
import { EXISTS, type Table } from "./table.ts";

const IN_PASS = "#pass = :pass";
const NOTHING_PENDING = "#pending = :zero";

/** DynamoDB refuses a sum that needs more than 38 digits. */
export const costValue = (dollars: number): number => Number(dollars.toFixed(10));

function toCounter({ pk: _pk, sk: _sk, id: _id, expiresAt: _at, limitedBy, ...rest }: Item): Counter {
  return { ...rest, limitedBy: [...((limitedBy as Set<Limit> | undefined) ?? [])] } as Counter;
}

/** Writes what the run owes in this process, for work that ends in no settle, which would write it. */
export async function addCost(table: Table, run: string): Promise<void> {
  const values = { cost: costValue(table.meter.take(run)) };
  await table.update({ key: keys.counter(run), add: ["#cost :cost"], when: EXISTS, values });
}

export async function crawlIdOf(table: Table, run: string): Promise<string | undefined> {
  return (await table.get(keys.counter(run)))?.id as string | undefined;
}

export function createCounter(
  table: Table,
  run: string,
  wake: () => Promise<void>,
): Pick<Store, "counter" | "end" | "note" | "restart" | "markAnnounced"> {
  const key = keys.counter(run);
  return {
    async counter() {
      const item = await table.get(key);
      return item && toCounter(item);
    },

    async end(state, pass, at, limitedBy) {
      await table.update({
        key,
        set: ["#state = :state", "endedAt = :at", ...(limitedBy?.length ? ["limitedBy = :limits"] : [])],
        // A set cannot be empty.
        remove: limitedBy?.length === 0 ? ["limitedBy"] : [],
        when: ["#state = :running", IN_PASS, ...(state === "finished" ? [NOTHING_PENDING] : [])].join(" AND "),
        values: { state, at, pass, running: "running", zero: 0, limits: new Set(limitedBy) },
      });
      // The cancel has worked. If the caller may not wake the watcher, a step or the watcher's own timeout does.
      if (state === "cancelled") await wake().catch(() => {});
    },

    async restart(pass, at) {
      await table.update({
        key,
        set: ["#state = :running", "#pass = :next", "#pending = :one", "startedAt = :at", "announced = :no"],
        remove: ["endedAt", ...NOTES],
        when: `(#state = :finished OR #state = :failed) AND ${NOTHING_PENDING} AND ${IN_PASS}`,
        values: {
          pass,
          at,
          next: pass + 1,
          running: "running",
          finished: "finished",
          failed: "failed",
          zero: 0,
          one: 1,
          no: false,
        },
      });
    },

    async note(pass, notes) {
      const set = Object.keys(notes).map((name) => `#${name} = :${name}`);
      await table.update({ key, set, when: IN_PASS, values: { pass, ...notes } });
    },

    async markAnnounced(pass) {
      await table.update({ key, set: ["announced = :yes"], when: IN_PASS, values: { pass, yes: true } });
    },
  };
}
