// Batch items, and the settle that ties a batch to the counter and the log.
import type { BatchState, PackRef } from "../../../crawl/stored/model.ts";
import type { Settlement, Store } from "../../../crawl/stored/ports.ts";
import { mapBounded } from "../calls/parallel.ts";
import { costValue } from "./counter.ts";
import { type Item, writeUnits } from "./item.ts";
import { keys, sortableTime } from "./layout.ts";
import { WRITE_WIDTH } from "./rows.ts";
import { ABSENT, EXISTS, type Table, type Update } from "./table.ts";

/** A batch item without its plan, roughly. */
const BATCH_BYTES = 300;

function toBatch({ pk: _pk, sk: _sk, expiresAt: _at, attempts, ...rest }: Item): BatchState {
  return { absorbs: [], ...rest, attempts: [...((attempts as Set<string> | undefined) ?? [])] };
}

function counterUpdate(run: string, { add, cap, limitedBy }: Settlement, dollars: number): Update {
  const sums = {
    ...add,
    settles: 1,
    cost: costValue(dollars),
    ...(limitedBy.length && { limitedBy: new Set(limitedBy) }),
  };
  const withinCap = "#admitted <= :room";
  return {
    key: keys.counter(run),
    add: Object.keys(sums).map((name) => `#${name} :${name}`),
    when: add.admitted > 0 ? withinCap : EXISTS,
    values: { ...sums, room: cap - add.admitted },
  };
}

type Batches = Pick<Store, "batches" | "begin" | "release" | "absorb" | "pinPack" | "settle" | "markSent">;

export function createBatches(table: Table, run: string): Batches {
  const { meter } = table;
  return {
    async batches(ids) {
      return (await table.getMany(ids.map((id) => keys.batch(run, id)))).map((item) => item && toBatch(item));
    },

    async begin(batch, attempt, absorbs) {
      const { item } = await table.update({
        key: keys.batch(run, batch),
        set: ["absorbs = if_not_exists(absorbs, :absorbs)"],
        // A set, so that a write which the SDK repeats is not taken for a second attempt.
        add: ["attempts :attempt"],
        when: "attribute_not_exists(absorbedBy)",
        values: { absorbs, attempt: new Set([attempt]) },
      });
      return toBatch(item ?? {});
    },

    async release(batch, attempt) {
      const values = { attempt: new Set([attempt]) };
      await table.update({ key: keys.batch(run, batch), delete: ["attempts :attempt"], when: EXISTS, values });
    },

    absorb: (ids, by) =>
      mapBounded(ids, WRITE_WIDTH, async (id) => {
        const { item } = await table.put({ item: { ...keys.batch(run, id), absorbedBy: by }, when: ABSENT });
        return item?.absorbedBy === by;
      }),

    async pinPack(batch, pack, damaged) {
      if (damaged) {
        const when = "#pack.#key = :damaged AND attribute_not_exists(#plan)";
        await table.update({
          key: keys.batch(run, batch),
          set: ["#pack = :pack"],
          when,
          values: { pack, damaged: damaged.key },
        });
      }
      const set = ["#pack = if_not_exists(#pack, :pack)"];
      const { item } = await table.update({ key: keys.batch(run, batch), set, when: EXISTS, values: { pack } });
      return item?.pack as PackRef | undefined;
    },

    async settle(batch, settlement) {
      const { plan, log } = settlement;
      const key = keys.batch(run, batch);
      // A transaction pays twice for each of its three items, whether it succeeds or not.
      const pay = (): void => meter.charge("writeUnit", 2 * (writeUnits(BATCH_BYTES + Buffer.byteLength(plan)) + 2));
      // The first try is charged ahead, so that this settle writes its own cost.
      pay();
      const dollars = meter.take(run);
      let done = false;
      try {
        done = await table.transact(
          [
            { key, set: ["#plan = :plan"], when: `${EXISTS} AND attribute_not_exists(#plan)`, values: { plan } },
            counterUpdate(run, settlement, dollars),
            { item: { ...keys.log(run, `${sortableTime(log.at)}#${batch}`), ...log } },
          ],
          pay,
        );
      } finally {
        if (!done) meter.owe(run, dollars);
      }
      if (done) return { plan };
      const [item, counter] = await table.getMany([key, keys.counter(run)]);
      if (item?.plan !== undefined) return { plan: String(item.plan) };
      return item && counter ? "over-cap" : "gone";
    },

    async markSent(batch) {
      await table.update({ key: keys.batch(run, batch), set: ["sent = :yes"], when: EXISTS, values: { yes: true } });
    },
  };
}
