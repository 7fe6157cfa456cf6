// A page's new rows replace all its old ones: after the upserts, this finds the rows that their page no longer gives.
import type { Results } from "../../crawl/read/results.ts";
import { shortHash } from "../../crawl/stored/keys.ts";
import { requestRules } from "../../spec/rules.ts";
import { idOf, idsInTable, KeySet } from "../common/held.ts";
import { type HeldRow, PAGE_COLUMN, type Replacing, type Table, type TableRow } from "../tables/table.ts";

/** The rows that exports wrote to a table. */
export interface Stored {
  /** The next rows in the order of their keys: each one's key, then these fields, with null where it has none. */
  list(fields: string[], afterKey: string, limit: number): Promise<[key: string, ...values: unknown[]][]>;
  remove(keys: string[]): Promise<void>;
}

const LIST_ROWS = 2000;

const hasMethods = ({ spec }: Results): boolean => [...requestRules(spec)].some(({ rule }) => rule.method);

/** The same table, with the column that names each row's page if it needs one. */
export async function withPageColumn(table: Table): Promise<Table> {
  const { replacing } = table;
  if (!replacing || !(replacing.hooked || hasMethods(replacing.results))) return table;
  const ids = new Map<string | undefined, string>();
  for await (const page of replacing.results.pages()) ids.set(page.key, idOf(page));
  async function* rows(): AsyncGenerator<TableRow> {
    for await (const { json, key, page } of table.rows) {
      yield { key, json: `${json.slice(0, -1)},"${PAGE_COLUMN}":${JSON.stringify(ids.get(page) ?? null)}}` };
    }
  }
  return { ...table, columns: [...table.columns, PAGE_COLUMN], rows: rows() };
}

/** The ids of the pages whose rows are replaced, and of the URLs whose every request is such a page. */
async function replacedPages({ results, covers, isGone }: Replacing): Promise<(id: string) => boolean> {
  const [replaced, kept] = [new KeySet(), new KeySet()];
  for await (const page of results.pages()) {
    const ids = covers(page) ? replaced : kept;
    for (const id of idsInTable(page)) ids.add(id);
  }
  // What lay in a damaged pack gave no rows, and that says nothing of its page.
  return (id) => results.damage.length === 0 && (isGone?.(id) || (replaced.has(id) && !kept.has(id)));
}

async function* listAll(stored: Stored, fields: string[]): AsyncGenerator<Awaited<ReturnType<Stored["list"]>>> {
  for (let after: string | undefined = ""; after !== undefined; ) {
    const rows = await stored.list(fields, after, LIST_ROWS);
    yield rows;
    after = rows[LIST_ROWS - 1]?.[0];
  }
}

export async function* heldRows(stored: Stored, fields: string[]): AsyncGenerator<HeldRow> {
  for await (const rows of listAll(stored, fields))
    for (const row of rows) yield Object.fromEntries(fields.map((field, at) => [field, row[at + 1]]));
}

/** Removes the rows of the replaced pages whose keys are not among `current`. */
export async function removeStale(stored: Stored, replacing: Replacing, current: KeySet): Promise<void> {
  const isReplaced = await replacedPages(replacing);
  for await (const rows of listAll(stored, [replacing.urlColumn, PAGE_COLUMN, "_name"])) {
    const stale = rows.filter(
      ([key, url, page, name]) =>
        !current.has(key) &&
        (replacing.name === undefined || name === replacing.name) &&
        !replacing.keptNames?.has(name ?? null) &&
        isReplaced(String(page ?? shortHash(String(url)))),
    );
    if (stale.length) await stored.remove(stale.map(([key]) => key));
    replacing.onRemoved(stale.length);
  }
}
