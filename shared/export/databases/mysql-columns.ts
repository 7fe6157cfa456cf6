// Keeps a MySQL table's columns fit for the rows that come.
import type { Pool, RowDataPacket } from "mysql2/promise";
import { shortHash } from "../../crawl/stored/keys.ts";
import type { Value } from "../tables/table.ts";
import type { KeyedRow } from "./database.ts";

export const KEY_COLUMN = "_key";
const KEY_TYPE = "CHAR(24) CHARACTER SET ascii";
/** Marks the columns that an export made, and so may widen. */
const COMMENT = "orbweaver 1";

type Kind = "tinyint" | "bigint" | "double" | "longtext";
const TYPES: Record<Kind, string> = {
  tinyint: "BOOLEAN",
  bigint: "BIGINT",
  double: "DOUBLE",
  longtext: "LONGTEXT CHARACTER SET utf8mb4",
};

export const quoted = (name: string): string => `\`${name.replaceAll("`", "``")}\``;

/** A name has at most 64 characters, none of them NUL or beyond U+FFFF, and no space at its end. */
export const validName = (name: string): boolean => /^[^\0\ud800-\udfff]{1,64}$/.test(name) && !/\s$/.test(name);

/** A field keeps its name unless MySQL refuses it or, blind to case, would take it for another's. */
export function columnNames(fields: string[]): string[] {
  const all = [KEY_COLUMN, ...fields].map((field) => field.toLowerCase());
  return fields.map((field) => {
    const lower = field.toLowerCase();
    const clashes = all.indexOf(lower) !== all.lastIndexOf(lower) && (field !== lower || field === KEY_COLUMN);
    if (validName(field) && !clashes) return field;
    return `${field.replace(/[\0\ud800-\udfff]+/g, "_").slice(0, 57)}_${shortHash(field).slice(0, 6)}`;
  });
}

function holds(kind: Kind, value: Value): boolean {
  if (kind === "tinyint") return typeof value === "boolean";
  if (kind === "double") return Number.isFinite(value);
  if (kind === "longtext") return true;
  return typeof value === "bigint" ? BigInt.asIntN(64, value) === value : Number.isSafeInteger(value);
}

const narrowest = (kinds: Kind[], values: Value[]): Kind =>
  kinds.find((kind) => values.every((value) => holds(kind, value))) ?? "longtext";

/**
 * Returns a function that creates the table, adds missing columns and widens those that are too narrow for its rows.
 * That function tells for each column whether it takes `true` and `false` as text.
 */
export function columnKeeper(pool: Pool, table: string): (names: string[], rows: KeyedRow[]) => Promise<boolean[]> {
  const select = async (sql: string): Promise<RowDataPacket[]> => (await pool.query<RowDataPacket[]>(sql))[0];
  const definition = (name: string, kind: Kind): string => `${quoted(name)} ${TYPES[kind]} COMMENT '${COMMENT}'`;
  let known: Map<string, { type: string; ours: boolean }> | undefined;

  async function describe(): Promise<NonNullable<typeof known>> {
    const found = await select(`SHOW FULL COLUMNS FROM ${table}`).catch((error) => {
      if (error.code !== "ER_NO_SUCH_TABLE") throw error;
      return [];
    });
    return new Map(
      found.map(({ Field, Type, Comment }) => [
        Field.toLowerCase(),
        { type: String(Type).replace(/\W.*/, ""), ours: Comment === COMMENT },
      ]),
    );
  }

  async function widen(name: string, from: string, values: Value[]): Promise<void> {
    const column = quoted(name);
    const limit = Number.MAX_SAFE_INTEGER;
    const unsafe = `SELECT 1 FROM ${table} WHERE ${column} NOT BETWEEN -${limit} AND ${limit} LIMIT 1`;
    const kind = from === "bigint" && !(await select(unsafe)).length ? narrowest(["double"], values) : "longtext";
    await pool.query(`ALTER TABLE ${table} MODIFY ${definition(name, kind)}`);
    if (from === "tinyint") await pool.query(`UPDATE ${table} SET ${column} = ELT(${column} + 1, 'false', 'true')`);
  }

  return async (names, rows) => {
    known ??= await describe();
    const added: string[] = [];
    let widened = false;
    for (const [at, name] of names.entries()) {
      const values = rows.map((row) => row.values[at] ?? null).filter((value) => value !== null);
      const column = known.get(name.toLowerCase());
      if (!column) {
        added.push(definition(name, narrowest(values.length ? ["tinyint", "bigint", "double"] : [], values)));
      } else if (column.ours && column.type in TYPES && !values.every((value) => holds(column.type as Kind, value))) {
        await widen(name, column.type, values);
        widened = true;
      }
    }
    if (known.size === 0) {
      const columns = [`${KEY_COLUMN} ${KEY_TYPE} PRIMARY KEY`, ...added].join(", ");
      await pool.query(`CREATE TABLE IF NOT EXISTS ${table} (${columns}) CHARACTER SET utf8mb4`);
    } else {
      if (!known.has(KEY_COLUMN)) added.push(`${KEY_COLUMN} ${KEY_TYPE} UNIQUE`);
      if (added.length) await pool.query(`ALTER TABLE ${table} ADD ${added.join(", ADD ")}`);
    }
    if (added.length || widened) known = await describe();
    return names.map((name) => /text|char|json/.test(known?.get(name.toLowerCase())?.type ?? ""));
  };
}
