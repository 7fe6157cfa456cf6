// Keeps a PostgreSQL or SQLite table's columns fit for an export. Both can undo a change of columns with the rows.
import { join, type Kind, kindOf, type Shape } from "../tables/shapes.ts";
import type { Surveyed } from "../tables/survey.ts";
import { columnNames, columnOf, KEY_COLUMN, type Naming } from "./column-names.ts";

export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export interface Column {
  name: string;
  /** Unset for a type that no export makes. */
  kind?: Kind;
  primary: boolean;
}

export interface Dialect {
  /** As SQL. */
  table: string;
  naming: Naming;
  types: Record<Kind, string>;
  /** None if there is no such table. */
  columns(): Promise<Column[]>;
  exec(sql: string): Promise<unknown>;
  /** Whether any row meets the condition. */
  has(condition: string): Promise<boolean>;
  addKey(): Promise<unknown>;
  /** `from` is unset if the column has no value yet. */
  retype(name: string, from: Kind | undefined, to: Kind): Promise<unknown>;
}

async function widened(sql: Dialect, name: string, kind: Kind, shape: Shape): Promise<Kind> {
  const column = quoted(name);
  if (!(await sql.has(`${column} IS NOT NULL`))) {
    await sql.retype(name, undefined, kindOf(shape));
    return kindOf(shape);
  }
  const limit = Number.MAX_SAFE_INTEGER;
  const isLong = kind === "integer" && (await sql.has(`${column} NOT BETWEEN -${limit} AND ${limit}`));
  const wider = kindOf(join(isLong ? "long" : kind, typeof shape === "object" ? "json" : shape));
  if (wider !== kind) await sql.retype(name, kind, wider);
  return wider;
}

/** Creates the table or adds what it lacks, and widens the columns of one that an export made. Gives each field's column. */
export async function fitTable(sql: Dialect, { columns: fields, shapes, filled }: Surveyed): Promise<Column[]> {
  const fold = sql.naming.folds[0] ?? String;
  const known = new Map((await sql.columns()).map((column) => [fold(column.name), column]));
  const ours = known.get(KEY_COLUMN)?.primary;
  const added: string[] = [];
  const columns: Column[] = [];
  for (const [at, name] of columnNames(fields, sql.naming).entries()) {
    const shape = shapes[at] as Shape;
    const found = known.get(fold(name));
    const column = found ?? { name, kind: kindOf(shape), primary: false };
    if (!found) added.push(`${quoted(name)} ${sql.types[kindOf(shape)]}`);
    else if (ours && filled[at] && found.kind && found.kind !== kindOf(shape)) {
      column.kind = await widened(sql, found.name, found.kind, shape);
    }
    columns.push(column);
  }
  if (known.size === 0) {
    await sql.exec(`CREATE TABLE ${sql.table} (${[`${KEY_COLUMN} TEXT NOT NULL PRIMARY KEY`, ...added].join(", ")})`);
    return columns;
  }
  if (!known.has(KEY_COLUMN)) await sql.addKey();
  for (const definition of added) await sql.exec(`ALTER TABLE ${sql.table} ADD ${definition}`);
  return columns;
}

/** The column list, and the clause that makes an insert replace the row that has its key. */
export function upsertParts(columns: Column[]): { names: string; onConflict: string } {
  const names = columns.map(({ name }) => quoted(name));
  const changes = names.map((name) => `${name} = excluded.${name}`).join(", ");
  return {
    names: [KEY_COLUMN, ...names].join(", "),
    onConflict: `ON CONFLICT (${KEY_COLUMN}) DO UPDATE SET ${changes}`,
  };
}

/** A query for `Stored.list`, as far as its parameter, the key to start after. Undefined if no export wrote to the table. */
export function listQuery(
  { table, naming }: Pick<Dialect, "table" | "naming">,
  known: string[],
  fields: string[],
  select = quoted,
): string | undefined {
  if (!known.some((name) => name.toLowerCase() === KEY_COLUMN)) return undefined;
  const names = [KEY_COLUMN, ...fields.map((field) => columnOf(field, known, naming))];
  const columns = names.map((name, at) => `${name === undefined ? "NULL" : select(name)} AS c${at}`);
  return `SELECT ${columns.join(", ")} FROM ${table} WHERE ${KEY_COLUMN} >`;
}

export const kindOfType = (types: Record<Kind, string>, type: string): Kind | undefined =>
  (Object.keys(types) as Kind[]).find((kind) => types[kind].toLowerCase() === type.toLowerCase());
