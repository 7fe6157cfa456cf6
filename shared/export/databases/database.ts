// What the database targets have in common.
import { shortHash } from "../../crawl/stored/keys.ts";
import { messageOf, StoreError, UsageError } from "../../errors.ts";
import { counted } from "../../words.ts";
import { KeySet } from "../common/held.ts";
import { groupsOf, mapAhead } from "../common/streams.ts";
import { type Surveyed, type SurveyOptions, withSurvey } from "../tables/survey.ts";
import {
  type HeldRow,
  type Table,
  type TableRow,
  type TableTarget,
  textOf,
  type Value,
  valuesOf,
} from "../tables/table.ts";
import { heldRows, removeStale, type Stored, withPageColumn } from "./stale.ts";

export const CONNECT_MS = 10_000;
const WRITE_ROWS = 1000;
const WRITE_CHARS = 2 ** 20;

export interface KeyedRow {
  /** 24 hex digits. */
  key: string;
  values: (Value | undefined)[];
  /** Its length as JSON. */
  chars: number;
}

export interface Database extends Stored {
  /** The table, with its database. */
  name: string;
  /** Inserts or replaces each row, the later of two with one key winning. Returns those too large for the server. */
  upsert(table: Table, rows: KeyedRow[]): Promise<KeyedRow[]>;
  /** Where an export is written whole or not at all. Closing without a commit undoes it. */
  transaction?: { begin(table: Surveyed): Promise<void>; commit(notice: (text: string) => void): Promise<void> };
  close(): Promise<void>;
}

/** Resolves once the server has accepted the user. */
export type Connect = (url: string, table: string, notice?: (text: string) => void) => Promise<Database>;

export interface DatabaseOptions extends SurveyOptions {
  table: string;
  key?: string;
}

function splitUrl(url: string): { server: string; password: string } {
  const [, scheme, user = "", hosts, rest = ""] = /^([^:]+):\/\/(?:([^/?#]*)@)?([^/?#]*)(.*)$/s.exec(url) ?? [];
  // The part before a stray slash would be taken for the host, and be shown as such.
  if (rest.includes("@")) {
    throw new UsageError("the database URL is ambiguous: in a password, write / ? # @ as %2F %3F %23 %40");
  }
  if (!hosts || /:(?!\d+(?:,|$))/.test(hosts.replace(/\[.*?\]/g, "host"))) {
    throw new UsageError(`the database URL is not of the form ${scheme}://USER:PASSWORD@HOST:PORT/DATABASE`);
  }
  return { server: `${scheme}://${hosts}`, password: /:(.*)/s.exec(user)?.[1] ?? "" };
}

/** Upserts the rows in groups, then removes those that they replace. `example` is the URL of the first that was refused. */
export async function replaceRows(
  { columns, rows, replacing, keyOf, leftOut }: Table,
  options: DatabaseOptions,
  stored: Stored,
  upsert: (rows: KeyedRow[]) => Promise<KeyedRow[]>,
): Promise<{ count: number; refused: number; example: string }> {
  const sweeps = replacing && (await hasRows(stored));
  const current = new KeySet();
  const keyAt = options.key === undefined ? -1 : columns.indexOf(options.key);
  const nameAt = columns.indexOf("_name");
  let [count, keyless, refused, example] = [0, 0, 0, ""];
  function ownKey(values: KeyedRow["values"]): unknown[] | undefined {
    if (keyAt >= 0) return (values[keyAt] ?? "") === "" ? undefined : [values[keyAt]];
    return keyOf?.(
      Object.fromEntries(columns.flatMap((name, at) => (values[at] === undefined ? [] : [[name, values[at]]]))),
    );
  }
  const keyed = (row: TableRow): KeyedRow => {
    const values = valuesOf(row, columns);
    const own = ownKey(values);
    if (keyAt >= 0 && !own) keyless++;
    // Items of two rules are different things, even where they share a value.
    const key = own ? JSON.stringify([values[nameAt] ?? null, ...own.map((one) => textOf(one as Value))]) : row.key;
    const hash = shortHash(key);
    if (sweeps) current.add(hash);
    return { key: hash, values, chars: row.json.length };
  };
  const groups = groupsOf(rows, WRITE_ROWS, WRITE_CHARS, (row) => row.json.length);
  const write = (group: TableRow[]): Promise<KeyedRow[]> => {
    count += group.length;
    return upsert(group.map(keyed));
  };
  // One write at a time keeps equal keys in order, and the next group is read meanwhile.
  for await (const tooLarge of mapAhead(groups, write, 1)) {
    refused += tooLarge.length;
    example ||= String(tooLarge[0]?.values[columns.findIndex((column) => /^_?url$/.test(column))] ?? "");
  }
  if (keyless) options.notice(`${counted(keyless, "row")} had no "${options.key}", and kept the default key.`);
  if (sweeps) {
    if (keyAt >= 0 || keyOf) for await (const row of leftOut?.() ?? []) keyed(row);
    await removeStale(stored, replacing, current);
  }
  return { count, refused, example };
}

export const hasRows = async (stored: Stored): Promise<boolean> => (await stored.list([], "", 1)).length > 0;

export async function databaseTarget(connect: Connect, url: string, options: DatabaseOptions): Promise<TableTarget> {
  const { server, password } = splitUrl(url);
  async function guarded<T>(call: Promise<T>): Promise<T> {
    try {
      return await call;
    } catch (error) {
      if (error instanceof UsageError) throw error;
      // Drivers quote a URL that they cannot parse. The error is not kept as the cause for the same reason.
      const text = messageOf(error) || String((error as NodeJS.ErrnoException).code);
      const safe = text.replaceAll(url, server).replaceAll(`:${password}@`, ":***@");
      throw new StoreError(`cannot write to ${server}: ${safe}`);
    }
  }
  // A crawl may run for days between this check and the export, so no connection is held.
  const checked = await guarded(connect(url, options.table));
  await checked.close();

  const storedIn = (database: Database): Stored => ({
    list: (...args) => guarded(database.list(...args)),
    remove: (keys) => guarded(database.remove(keys)),
  });
  async function write(table: Table | Surveyed): Promise<string> {
    const database = await guarded(connect(url, options.table, options.notice));
    const { transaction } = database;
    try {
      if (transaction) await guarded(transaction.begin(table as Surveyed));
      const { count, refused, example } = await replaceRows(table, options, storedIn(database), (rows) =>
        guarded(database.upsert(table, rows)),
      );
      if (transaction) await guarded(transaction.commit(options.notice));
      if (refused) {
        const what = `${counted(refused, "row")} too large for the server, first that of ${example}`;
        throw new StoreError(`wrote ${counted(count - refused, "row")} to ${server}, but left out ${what}`);
      }
      return `${database.name} on ${server}`;
    } finally {
      await database.close();
    }
  }
  async function target(given: Table): Promise<string> {
    const table = await withPageColumn(given);
    return checked.transaction ? withSurvey(table, undefined, options, write) : write(table);
  }
  target.hasRows = async (): Promise<boolean> => {
    const database = await guarded(connect(url, options.table));
    return guarded(hasRows(database)).finally(database.close);
  };
  target.held = async function* (fields: string[]): AsyncGenerator<HeldRow> {
    const database = await guarded(connect(url, options.table));
    try {
      yield* heldRows(storedIn(database), fields);
    } finally {
      await database.close();
    }
  };
  return target;
}
