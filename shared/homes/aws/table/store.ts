import type { LogLine } from "../../../crawl/stored/model.ts";
import type { Store } from "../../../crawl/stored/ports.ts";
import { mapBounded } from "../calls/parallel.ts";
import { createBatches } from "./batches.ts";
import { createCounter } from "./counter.ts";
import type { Item, Key } from "./item.ts";
import { keys, LOG, rowsPartition, SITE } from "./layout.ts";
import { createRows } from "./rows.ts";
import { ABSENT, type Table } from "./table.ts";

const SITES_AT_ONCE = 8;
const STARTS = "begins_with(sk, :start)";

const toLogItem = ({ pk: _pk, sk, expiresAt: _at, ...item }: Key & Item): LogLine =>
  ({ key: sk.slice(LOG.length), ...item }) as LogLine;

export function createStore(table: Table, run: string, wake: () => Promise<void>): Store {
  return {
    ...createCounter(table, run, wake),
    ...createBatches(table, run),
    ...createRows(table, run),

    host: async (host) => (await table.get(keys.host(run, host)))?.state as string | undefined,

    async hosts(prefix) {
      const items = await table.query({ pk: run, where: STARTS, values: { start: keys.host(run, prefix).sk } });
      return items.map(({ state }) => state as string);
    },

    async putHost(host, state, at) {
      await table.put({
        item: { ...keys.host(run, host), state, at },
        when: `${ABSENT} OR #at <= :at`,
        values: { at },
      });
    },

    async log(limit, after = "") {
      // A range, not a start key, since a cursor may be any text and DynamoDB refuses a start key out of range.
      const from = `${LOG}${after.slice(0, 200)} `;
      const values = { from, to: "log$" };
      return (await table.query({ pk: run, where: "sk BETWEEN :from AND :to", values, limit })).map(toLogItem);
    },

    latestLog: async (limit) =>
      (await table.query({ pk: run, where: STARTS, values: { start: LOG }, limit, backwards: true })).map(toLogItem),

    async purge(isLate = () => false) {
      async function empty(pk: string): Promise<void> {
        for await (const page of isLate() ? [] : table.pages({ pk })) {
          await table.deleteMany(page);
          if (isLate()) return;
        }
      }
      await table.delete(keys.counter(run));
      await empty(keys.batch(run, "").pk);
      for await (const page of table.pages({ pk: run })) {
        // A site's item outlives its rows, so that a purge which was cut short can be repeated.
        const sites = page.filter(({ sk }) => sk.startsWith(SITE));
        await mapBounded(sites.map(rowsPartition), SITES_AT_ONCE, empty);
        if (isLate()) return;
        await table.deleteMany(page);
      }
    },
  };
}
