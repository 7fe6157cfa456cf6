// What the line, CSV and database targets all take: rows of JSON under known columns.
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import type { ColumnType } from "../../spec/columns.ts";
import { parseJson, stringifyJson } from "../../spec/json.ts";

export interface TableRow {
  /** One line. Text, so that big integers stay exact. */
  json: string;
  /** The same in every export of the same thing. */
  key: string;
  /** The key of the page that gave it, where a page can give several rows. */
  page?: string;
}

export interface Table {
  columns: string[];
  /** As far as they are declared. A hook can still give any value. */
  types?: Map<string, ColumnType>;
  rows: AsyncIterable<TableRow>;
  /** Set where a page can give any number of rows. */
  replacing?: Replacing;
  /** The rows that the table leaves out as unchanged, or that its crawl could have missed. Their keys are still in use. */
  leftOut?(): AsyncIterable<TableRow>;
  /** The values that identify an item, where its rule has a `key`. */
  keyOf?(item: Record<string, unknown>): unknown[] | undefined;
}

/** Tells a database which of its rows a table takes the place of. */
export interface Replacing {
  results: Results;
  /** The column with the URL of a row's page. */
  urlColumn: string;
  /** Hooks made the rows, so that column may hold anything. */
  hooked?: boolean;
  /** Only the rows with this `_name` are replaced. */
  name?: string;
  /** No row with one of these as its `_name` is removed. */
  keptNames?: Set<unknown>;
  /** Whether the table has all the rows of this page, even if that is none. Known once the rows have been read. */
  covers(page: StoredPage): boolean;
  /** Set for a sync: whether the site no longer has the page with this id. */
  isGone?(id: string): boolean;
  onRemoved(count: number): void;
}

/** Names a row's page where its URL does not: several requests go to one URL, or a hook may have changed `_url`. */
export const PAGE_COLUMN = "_key_page";

export type HeldRow = Record<string, unknown>;

/** A target that has been checked. It tells where it wrote, in words free of passwords, unless to standard output. */
export interface TableTarget {
  (table: Table): Promise<string | undefined>;
  /** Set for a database: whether exports have written rows to its table. */
  hasRows?(): Promise<boolean>;
  /** The rows that exports have written there, with at least these fields. */
  held?(fields: string[]): AsyncIterable<HeldRow>;
}

export type Value = null | boolean | number | bigint | string | Value[] | { [name: string]: Value };

/** A row's values in the order of `columns`; undefined where it has no such field. */
export function valuesOf(row: TableRow, columns: string[]): (Value | undefined)[] {
  const fields = parseJson(row.json, Number.POSITIVE_INFINITY) as Record<string, Value>;
  return columns.map((column) => (Object.hasOwn(fields, column) ? fields[column] : undefined));
}

/** A string as it is, and any other value as JSON. */
export const textOf = (value: Value): string => (typeof value === "string" ? value : stringifyJson(value));
