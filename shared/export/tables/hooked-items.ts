// Items of tables, and those that hooks made or changed. No rule declares their fields, so only the items themselves can tell the columns.
import { UsageError } from "../../errors.ts";
import { MAX_ENTRIES } from "../../spec/limits.ts";
import { spool } from "./spool.ts";
import type { Table, TableRow } from "./table.ts";

const LABELS = ["_url", "_name"];

/** The columns are the fields in the order in which they first come, and then the labels. */
export async function withColumns(rowsOf: () => AsyncIterable<TableRow>, onlyOnce: boolean): Promise<Table> {
  const names = new Set<string>();
  function see({ json }: TableRow): void {
    const keys = Object.keys(JSON.parse(json)).filter((name) => !names.has(name));
    // An object puts a key such as a table's `2024` first, so the text has to give the order.
    const placeOf = (name: string): number => json.indexOf(`${JSON.stringify(name)}:`);
    if (/^\d+$/.test(keys[0] ?? "")) keys.sort((a, b) => placeOf(a) - placeOf(b));
    for (const name of keys) names.add(name);
    if (names.size <= MAX_ENTRIES) return;
    throw new UsageError(
      `the items have over ${MAX_ENTRIES} different fields: have a hook put such names into a value, or choose fewer tables with each`,
    );
  }
  if (!onlyOnce) for await (const row of rowsOf()) see(row);
  const rows = onlyOnce ? (await spool(rowsOf(), see)).rows : rowsOf();
  const fields = [...names].filter((name) => !LABELS.includes(name));
  return { columns: [...fields, ...LABELS.filter((name) => names.has(name))], rows };
}
