import { existsSync } from "node:fs";
import { messageOf, StoreError, UsageError } from "../../errors.ts";
import { Connection } from "../../sqlite.ts";
import { checkPath, replaceWith, writeFault } from "../disk/output.ts";
import type { Kind } from "../tables/shapes.ts";
import { type Surveyed, withSurvey } from "../tables/survey.ts";
import { type HeldRow, type Table, type TableTarget, textOf, type Value } from "../tables/table.ts";
import { KEY_COLUMN, type Naming } from "./column-names.ts";
import { type DatabaseOptions, hasRows, replaceRows } from "./database.ts";
import { type Column, type Dialect, fitTable, kindOfType, listQuery, quoted, upsertParts } from "./sql-table.ts";
import { heldRows, type Stored, withPageColumn } from "./stale.ts";

const TYPES: Record<Kind, string> = {
  boolean: "BOOLEAN",
  integer: "INTEGER",
  number: "REAL",
  date: "DATE",
  timestamp: "DATETIME",
  // Under any name of a time, readers such as DuckDB would drop the offset. SQLite's own functions read it.
  instant: "TEXT",
  text: "TEXT",
  json: "JSON TEXT",
};

const NAMING: Naming = {
  valid: (name) => !name.includes("\0"),
  folds: [(name) => name.replace(/[A-Z]/g, (letter) => letter.toLowerCase())],
  cut: (name) => name.replaceAll("\0", "_"),
};

/** What a later export would write for the same value. A plain cast keeps only 15 digits of a number. */
function asText(column: string, from: Kind): string {
  if (from === "boolean") return `CASE ${column} WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE ${column} END`;
  if (from !== "number") return column;
  const forms = [`CAST(${column} AS INTEGER)`, ...[15, 16].map((digits) => `printf('%!.${digits}g', ${column})`)];
  const exact = forms.map((form) => `WHEN CAST(${form} AS REAL) = ${column} THEN ${form}`).join(" ");
  return `CASE ${exact} WHEN ${column} IS NOT NULL THEN printf('%!.17g', ${column}) END`;
}

function dialectOf(db: Connection, name: string): Dialect {
  const table = `file.${quoted(name)}`;
  const exec = async (sql: string): Promise<void> => void db.run(sql);
  return {
    table,
    naming: NAMING,
    types: TYPES,
    exec,
    async columns() {
      const sql = "SELECT json_group_array(json_array(name, type, pk)) AS list FROM pragma_table_info(?, 'file')";
      const list: [string, string, number][] = JSON.parse(db.get<{ list: string }>(sql, [name])?.list ?? "[]");
      const kindOf = (type: string): Kind | undefined =>
        /^TEXT$|CHAR|CLOB/i.test(type) ? "text" : kindOfType(TYPES, type);
      return list.map(([name, type, pk]) => ({ name, kind: kindOf(type), primary: pk > 0 }));
    },
    has: async (condition) => db.get(`SELECT 1 FROM ${table} WHERE ${condition} LIMIT 1`) !== undefined,
    async addKey() {
      await exec(`ALTER TABLE ${table} ADD ${KEY_COLUMN} TEXT`);
      await exec(`CREATE UNIQUE INDEX file.${quoted(name + KEY_COLUMN)} ON ${quoted(name)} (${KEY_COLUMN})`);
    },
    // SQLite cannot change a column's type, so a new column takes its name.
    async retype(field, from, to) {
      if (from && TYPES[from] === TYPES[to]) return;
      const [column, wider] = [quoted(field), `${KEY_COLUMN}_wider`];
      await exec(`ALTER TABLE ${table} ADD ${wider} ${TYPES[to]}`);
      if (from) await exec(`UPDATE ${table} SET ${wider} = ${to === "text" ? asText(column, from) : column}`);
      await exec(`ALTER TABLE ${table} DROP ${column}`);
      await exec(`ALTER TABLE ${table} RENAME ${wider} TO ${column}`);
    },
  };
}

function storedIn(db: Connection, sql: Dialect): Stored {
  return {
    async list(fields, afterKey, limit) {
      const known = (await sql.columns()).map(({ name }) => name);
      const query = listQuery(sql, known, fields);
      if (!query) return [];
      const cells = ["c0", ...fields.map((_, at) => `c${at + 1}`)];
      const rows = `${query} ? ORDER BY ${KEY_COLUMN} LIMIT ${limit}`;
      const all = `SELECT json_group_array(json_array(${cells})) AS list FROM (${rows})`;
      return JSON.parse(db.get<{ list: string }>(all, [afterKey])?.list ?? "[]");
    },
    async remove(keys) {
      db.run(`DELETE FROM ${sql.table} WHERE ${KEY_COLUMN} IN (SELECT value FROM json_each(?))`, [
        JSON.stringify(keys),
      ]);
    },
  };
}

function cellOf(value: Value | undefined, { kind }: Column): string | number | null {
  if (value === undefined || value === null) return null;
  if (kind === "text") return textOf(value);
  // A column for numbers turns a big integer's digits back into the integer.
  return typeof value === "boolean" || typeof value === "number" ? Number(value) : textOf(value);
}

/** In one transaction. */
async function write(file: string, isNew: boolean, table: Surveyed, options: DatabaseOptions): Promise<void> {
  const db = Connection.open(file);
  try {
    // A new file is removed if anything fails, so it needs no journal beside it.
    db.exec(`PRAGMA file.cache_size = -32000; ${isNew ? "PRAGMA file.journal_mode = MEMORY;" : ""} BEGIN IMMEDIATE`);
    const sql = dialectOf(db, options.table);
    const columns = await fitTable(sql, table);
    const { names, onConflict } = upsertParts(columns);
    const insert = `INSERT INTO ${sql.table} (${names}) VALUES (?${", ?".repeat(columns.length)}) ${onConflict}`;
    await replaceRows(table, options, storedIn(db, sql), async (rows) => {
      for (const { key, values } of rows) {
        db.run(insert, [key, ...columns.map((column, at) => cellOf(values[at], column))]);
      }
      return [];
    });
    db.exec("COMMIT");
  } finally {
    db.close();
  }
}

export async function sqliteTarget(file: string, options: DatabaseOptions): Promise<TableTarget> {
  if (/^$|\0|^sqlite_/i.test(options.table)) throw new UsageError(`SQLite allows no table named "${options.table}"`);
  if (/\.gz$/i.test(file)) throw new UsageError(`cannot write ${file}: SQLite reads no compressed file`);
  await checkPath(file, "file");
  try {
    if (existsSync(file)) Connection.open(file).close();
  } catch (error) {
    throw new UsageError(`cannot write ${file}: it is there, and SQLite cannot open it (${messageOf(error)})`);
  }
  function fail(error: unknown): never {
    if (!/^SQLITE_/.test((error as { code?: string }).code ?? "")) throw writeFault(file, error);
    throw new StoreError(`cannot write ${file}: ${messageOf(error)}`, { cause: error });
  }
  async function target(table: Table): Promise<string> {
    await withSurvey(await withPageColumn(table), file, options, async (surveyed) => {
      const into = (target: string): Promise<void> => write(target, target !== file, surveyed, options);
      await (existsSync(file) ? into(file) : replaceWith(file, into));
    }).catch(fail);
    return `the table ${options.table} of ${file}`;
  }
  async function holds(): Promise<boolean> {
    const db = Connection.open(file);
    return hasRows(storedIn(db, dialectOf(db, options.table))).finally(() => db.close());
  }
  target.hasRows = async (): Promise<boolean> => existsSync(file) && holds().catch(fail);
  target.held = async function* (fields: string[]): AsyncGenerator<HeldRow> {
    if (!existsSync(file)) return;
    const db = Connection.open(file);
    try {
      yield* heldRows(storedIn(db, dialectOf(db, options.table)), fields);
    } catch (error) {
      fail(error);
    } finally {
      db.close();
    }
  };
  return target;
}
