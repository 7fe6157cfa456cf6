// Keeps a MySQL table's columns fit for the rows that come.
import type { Pool, RowDataPacket } from "mysql2/promise";
import { messageOf } from "../../errors.ts";
import { kindOf, type Shape, widen } from "../tables/shapes.ts";
import { KEY_COLUMN, type Naming } from "./column-names.ts";
import type { KeyedRow } from "./database.ts";

const KEY_TYPE = "CHAR(24) CHARACTER SET ascii";
/** Marks the columns that an export made, and so may widen. */
const COMMENT = "orbweaver 1";
/** Is filled with a column's values as text, and then takes its place. */
const DRAFT = "_key_wider";

const TEXT = "LONGTEXT CHARACTER SET utf8mb4";
/** A time is text, since no type of MySQL's keeps its offset. */
const TYPES: Record<string, string> = { boolean: "BOOLEAN", integer: "BIGINT", number: "DOUBLE", date: "DATE" };
const SHAPES: Record<string, Shape> = { tinyint: "boolean", bigint: "integer", double: "number", date: "date" };

export const quoted = (name: string): string => `\`${name.replaceAll("`", "``")}\``;

/** MySQL lowers each letter by itself, and to one letter: İ is i. */
const fold = (name: string): string => Array.from(name, (letter) => [...letter.toLowerCase()][0]).join("");

export const NAMING: Naming = {
  // At most 64 characters, none of them NUL or beyond U+FFFF, and no space at the end.
  valid: (name) => /^[^\0\ud800-\udfff]{1,64}$/.test(name) && !/\s$/.test(name) && name !== DRAFT,
  folds: [fold, (name) => name.toLowerCase()],
  cut: (name) => name.replace(/[\0\ud800-\udfff]+/g, "_").slice(0, 57),
};

const definition = (name: string, shape: Shape): string =>
  `${quoted(name)} ${TYPES[kindOf(shape)] ?? TEXT} COMMENT '${COMMENT}'`;

/** What a later export would write for the same value. MySQL's own cast gives 1, 0 and 1.2e15. */
function asText(column: string, from: Shape): string {
  if (from === "boolean") return `ELT(${column} + 1, 'false', 'true')`;
  const plain = `TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM CAST(${column} AS DECIMAL(65, 30))))`;
  return `IF(ABS(${column}) BETWEEN 1e-6 AND 1e21, ${plain}, CAST(${column} AS CHAR))`;
}

/** None if there is no such table. */
export async function showColumns(pool: Pool, table: string): Promise<RowDataPacket[]> {
  try {
    return (await pool.query<RowDataPacket[]>(`SHOW FULL COLUMNS FROM ${table}`))[0];
  } catch (error) {
    if ((error as { code?: string }).code !== "ER_NO_SUCH_TABLE") throw error;
    return [];
  }
}

type Fit = (names: string[], rows: KeyedRow[], declared: Shape[]) => Promise<boolean[]>;

/**
 * Returns a function that creates the table, adds missing columns and widens those that are too narrow for its rows.
 * That function tells for each column whether it takes `true` and `false` as text.
 */
export function columnKeeper(pool: Pool, table: string, notice: (text: string) => void): Fit {
  const select = async (sql: string): Promise<RowDataPacket[]> => (await pool.query<RowDataPacket[]>(sql))[0];
  let known: Map<string, { name: string; type: string; ours: boolean; primary: boolean }> | undefined;

  async function describe(): Promise<NonNullable<typeof known>> {
    const found = await showColumns(pool, table);
    return new Map(
      found.map(({ Field, Type, Comment, Key }) => [
        fold(Field),
        { name: Field, type: String(Type).replace(/\W.*/, ""), ours: Comment === COMMENT, primary: Key === "PRI" },
      ]),
    );
  }

  /** InnoDB has room in a row for about 195 columns of text, and MyISAM for thousands. */
  async function define(sql: string): Promise<void> {
    try {
      await pool.query(sql);
    } catch (error) {
      const ours = !known?.size || known.get(KEY_COLUMN)?.primary;
      if (!ours || !/^ER_TOO_(BIG_ROWSIZE|MANY_FIELDS)$/.test((error as { code?: string }).code ?? "")) throw error;
      await pool.query(`${sql}${known?.size ? "," : ""} ENGINE = MyISAM`).catch((refusal) => {
        const advice = "export the items of one rule by its name, or nest some fields";
        throw new Error(`${table} has too many columns for this server (${messageOf(refusal)}): ${advice}`);
      });
      notice(`The table ${table} has too many columns for InnoDB, so its engine is MyISAM.`);
    }
  }

  /** MySQL cannot undo a change of columns. So the column stays as it is until one last statement. */
  async function rewrite(name: string, from: Shape): Promise<void> {
    const index = (await select(`SHOW INDEX FROM ${table}`)).find((one) => one.Column_name === name);
    if (index) throw new Error(`the column ${name} must become text, so drop its index ${index.Key_name}`);
    const names = [...(known?.values() ?? [])].map((column) => column.name);
    const before = names[names.indexOf(name) - 1];
    await define(`ALTER TABLE ${table} ADD ${definition(DRAFT, "text")}`);
    await pool.query(`UPDATE ${table} SET ${DRAFT} = ${asText(quoted(name), from)}`);
    const place = before === undefined ? "FIRST" : `AFTER ${quoted(before)}`;
    await pool.query(`ALTER TABLE ${table} DROP ${quoted(name)}, CHANGE ${DRAFT} ${definition(name, "text")} ${place}`);
  }

  async function change(name: string, from: Shape, to: Shape): Promise<void> {
    if (from === "boolean" || from === "number") return rewrite(name, from);
    const limit = Number.MAX_SAFE_INTEGER;
    const long = `SELECT 1 FROM ${table} WHERE ${quoted(name)} NOT BETWEEN -${limit} AND ${limit} LIMIT 1`;
    const shape = to === "number" && (await select(long)).length ? "text" : to;
    await define(`ALTER TABLE ${table} MODIFY ${definition(name, shape)}`);
  }

  return async (names, rows, declared) => {
    known ??= await describe();
    // Left by an export that was cut short.
    if (known.get(DRAFT)?.ours && known.delete(DRAFT)) await pool.query(`ALTER TABLE ${table} DROP ${DRAFT}`);
    const added: string[] = [];
    let widened = false;
    for (const [at, name] of names.entries()) {
      const fitted = (shape: Shape): Shape => rows.reduce((wider, row) => widen(wider, row.values[at]), shape);
      const column = known.get(fold(name));
      const shape = column?.ours ? SHAPES[column.type] : undefined;
      if (!column) added.push(definition(name, fitted(declared[at] ?? "unknown")));
      else if (shape && kindOf(fitted(shape)) !== shape) {
        await change(column.name, shape, fitted(shape));
        widened = true;
      }
    }
    if (known.size === 0) {
      const columns = [`${KEY_COLUMN} ${KEY_TYPE} PRIMARY KEY`, ...added].join(", ");
      await define(`CREATE TABLE IF NOT EXISTS ${table} (${columns}) CHARACTER SET utf8mb4`);
    } else {
      if (!known.has(KEY_COLUMN)) added.push(`${KEY_COLUMN} ${KEY_TYPE} UNIQUE`);
      if (added.length) await define(`ALTER TABLE ${table} ADD ${added.join(", ADD ")}`);
    }
    if (added.length || widened) known = await describe();
    return names.map((name) => /text|char|json/.test(known?.get(fold(name))?.type ?? ""));
  };
}
