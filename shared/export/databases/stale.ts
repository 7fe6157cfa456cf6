// A page's new rows replace all its old ones: after the upserts, this finds the rows that their page no longer gives.
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { shortHash } from "../../crawl/stored/keys.ts";
import { requestRules } from "../../spec/rules.ts";
import type { Replacing, Table, TableRow } from "../tables/table.ts";

/** Names a row's page where its URL does not: several requests go to one URL, or a hook may have changed `_url`. */
const PAGE_COLUMN = "_key_page";

/** The rows that exports wrote to a table. */
export interface Stored {
  /** The next rows in the order of their keys: each one's key, then these fields, with null where it has none. */
  list(fields: string[], afterKey: string, limit: number): Promise<[key: string, ...values: unknown[]][]>;
  remove(keys: string[]): Promise<void>;
}

const LIST_ROWS = 2000;

/** Unlike the page's key, it stays the same when the spec's rules change places. */
const idOf = ({ record: { url, method, requestBody } }: StoredPage): string =>
  shortHash(method ? JSON.stringify([url, method, requestBody]) : url);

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

/** Keys by their first 52 bits, at 8 bytes each. */
export class KeySet {
  readonly #added: number[] = [];
  #sorted?: Float64Array;

  add(key: string): void {
    this.#added.push(Number.parseInt(key.slice(0, 13), 16));
  }

  /** Only once all have been added. */
  has(key: string): boolean {
    this.#sorted ??= Float64Array.from(this.#added).sort();
    const wanted = Number.parseInt(key.slice(0, 13), 16);
    let [low, high] = [0, this.#sorted.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#sorted[middle] as number) < wanted) low = middle + 1;
      else high = middle;
    }
    return this.#sorted[low] === wanted;
  }
}

/** The ids of the pages whose rows are replaced, and of the URLs whose every request is such a page. */
async function replacedPages({ results, covers }: Replacing): Promise<(id: string) => boolean> {
  const [replaced, kept] = [new KeySet(), new KeySet()];
  for await (const page of results.pages()) {
    const ids = covers(page) ? replaced : kept;
    ids.add(idOf(page));
    if (page.record.method) ids.add(shortHash(page.record.url));
  }
  // What lay in a damaged pack gave no rows, and that says nothing of its page.
  return (id) => results.damage.length === 0 && replaced.has(id) && !kept.has(id);
}

/** Removes the rows of the replaced pages whose keys are not among `current`. */
export async function removeStale(stored: Stored, replacing: Replacing, current: KeySet): Promise<void> {
  const isReplaced = await replacedPages(replacing);
  for (let after: string | undefined = ""; after !== undefined; ) {
    const rows = await stored.list([replacing.urlColumn, PAGE_COLUMN, "_name"], after, LIST_ROWS);
    const stale = rows.filter(
      ([key, url, page, name]) =>
        !current.has(key) &&
        (replacing.name === undefined || name === replacing.name) &&
        isReplaced(String(page ?? shortHash(String(url)))),
    );
    if (stale.length) await stored.remove(stale.map(([key]) => key));
    after = rows[LIST_ROWS - 1]?.[0];
  }
}
