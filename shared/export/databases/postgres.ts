import { checkServerIdentity } from "node:tls";
import pg from "pg";
import { messageOf, UsageError } from "../../errors.ts";
import { stringifyEntries } from "../../spec/json.ts";
import { counted } from "../../words.ts";
import type { Kind } from "../tables/shapes.ts";
import { textOf, type Value } from "../tables/table.ts";
import { KEY_COLUMN, type Naming } from "./column-names.ts";
import { CONNECT_MS, type Connect, type KeyedRow } from "./database.ts";
import { type Column, type Dialect, fitTable, kindOfType, listQuery, quoted, upsertParts } from "./sql-table.ts";
import { advising, defaultTls, takeTls } from "./tls.ts";

const TYPES: Record<Kind, string> = {
  boolean: "boolean",
  integer: "bigint",
  number: "double precision",
  date: "date",
  timestamp: "timestamp without time zone",
  instant: "timestamp with time zone",
  text: "text",
  json: "jsonb",
};

const NAME_BYTES = 63;
const validName = (name: string): boolean => /^[^\0]+$/.test(name) && Buffer.byteLength(name) <= NAME_BYTES;
const NAMING: Naming = {
  valid: (name) => validName(name) && !/^(tableoid|[xc]min|[xc]max|ctid)$/.test(name),
  folds: [],
  cut(name) {
    const plain = name.replaceAll("\0", "_");
    return plain.slice(0, new TextEncoder().encodeInto(plain, new Uint8Array(NAME_BYTES - 7)).read);
  },
};

const DRIVER_OPTIONS = ["host", "port", "user", "password", "application_name", "options"];
const OWN_OPTIONS = ["schema", "connect_timeout", "channel_binding", "gssencmode"];
const ENVIRONMENT = ["sslmode", "sslrootcert", "sslcert", "sslkey"];
/** In JSON text: an escaped backslash, which stays, or the escape of NUL or of half a surrogate pair. */
const UNSTORABLE = /\\\\|(\\u(?:0000|d[89a-f]..))/g;

async function open(url: URL): Promise<pg.Client> {
  const query = new URLSearchParams(url.search);
  for (const name of ENVIRONMENT) {
    const value = process.env[`PG${name.toUpperCase()}`];
    if (value && !query.has(name)) query.set(name, value);
  }
  const isWish = (name: string, value: string): boolean =>
    OWN_OPTIONS.includes(name) && /^(prefer|disable)$/.test(value);
  const asked = takeTls(query, isWish);
  const { mode, options } = asked ?? defaultTls([query.get("host") || decodeURIComponent(url.hostname)]);
  const unknown = [...query.keys()].find((name) => ![...DRIVER_OPTIONS, ...OWN_OPTIONS].includes(name));
  if (unknown !== undefined) throw new UsageError(`cannot honour the database URL's "${unknown}": leave it out`);
  const rest = new URL(url);
  rest.search = String(new URLSearchParams([...query].filter(([name]) => DRIVER_OPTIONS.includes(name))));

  async function connect(secure: boolean): Promise<pg.Client> {
    const client: pg.Client = new pg.Client({
      connectionString: rest.href,
      connectionTimeoutMillis: Number(query.get("connect_timeout")) * 1000 || CONNECT_MS,
      fallback_application_name: "orbweaver",
      enableChannelBinding: query.get("channel_binding") !== "disable",
      ssl: secure && {
        ...options,
        checkServerIdentity: (_, cert) => (mode === "verify-full" ? checkServerIdentity(client.host, cert) : undefined),
      },
    });
    // A lost connection fails the next query. Unheard, the event would end the process.
    client.on("error", () => {});
    try {
      await client.connect();
      return client;
    } catch (error) {
      void client.end();
      throw error;
    }
  }
  return connect(mode !== "disable").catch((error) => {
    if (!asked && mode !== "prefer") advising({ mode, options })(error);
    if (mode !== "prefer" || !/does not support SSL|no pg_hba\.conf entry/.test(messageOf(error))) throw error;
    return connect(false);
  });
}

/** What a later export would write for the same value. */
function converted(column: string, from: Kind | undefined, to: Kind): string {
  if (!from) return "NULL";
  if (to === "text" && from === "number") return `${column}::text::numeric::text`;
  if (to === "text" && from !== "json") return `to_json(${column}) #>> '{}'`;
  return `${column}::${TYPES[to]}`;
}

function dialectOf(client: pg.Client, table: string): Dialect {
  const exec = (sql: string): Promise<pg.QueryResult> => client.query(sql);
  return {
    table,
    naming: NAMING,
    types: TYPES,
    exec,
    async columns() {
      const sql = `SELECT attname AS name, format_type(atttypid, atttypmod) AS type,
          EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid AND indisprimary AND attnum = ANY (indkey)) AS key
        FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped`;
      const { rows } = await client.query(sql, [table]);
      return rows.map(({ name, type, key }) => ({ name, kind: kindOfType(TYPES, type), primary: key }));
    },
    has: async (condition) => (await exec(`SELECT FROM ${table} WHERE ${condition} LIMIT 1`)).rowCount === 1,
    addKey: () => exec(`ALTER TABLE ${table} ADD ${KEY_COLUMN} text UNIQUE`),
    retype: (name, from, to) =>
      exec(`ALTER TABLE ${table} ALTER ${quoted(name)} TYPE ${TYPES[to]} USING ${converted(quoted(name), from, to)}`),
  };
}

async function placeOf(
  client: pg.Client,
  name: string,
  wanted: string | null,
): Promise<{ db: string; schema: string }> {
  const sql = `SELECT current_database() AS db, nspname AS schema, current_setting('transaction_read_only') = 'off'
      AND coalesce(has_table_privilege(to_regclass(format('%I.%I', nspname, $1::text)), 'INSERT'),
        has_schema_privilege(oid, 'CREATE')) AS may
    FROM pg_namespace WHERE nspname = coalesce($2, current_schema())`;
  const [place] = (await client.query(sql, [name, wanted])).rows;
  if (!place) throw new Error(wanted ? `there is no schema "${wanted}"` : "the user has no schema: add ?schema=NAME");
  if (!place.may) throw new Error(`permission denied to create or write ${place.schema}.${name}`);
  return place;
}

export const connectPostgres: Connect = async (text, name) => {
  if (!validName(name)) throw new UsageError(`PostgreSQL allows no table named "${name}"`);
  const url = new URL(text);
  const client = await open(url);
  // The server undoes a transaction whose connection ends.
  const close = (): Promise<void> => client.end().catch(() => {});
  const { db, schema } = await placeOf(client, name, url.searchParams.get("schema")).catch(async (error) => {
    await close();
    throw error;
  });
  const table = `${quoted(schema)}.${quoted(name)}`;
  let columns: Column[] = [];
  let mended = 0;

  function jsonOf({ key, values }: KeyedRow): string {
    const cell = (value: Value, kind?: Kind): Value => (kind === "text" && value !== null ? textOf(value) : value);
    const cells = columns.map(({ name, kind }, at): [string, Value] => [name, cell(values[at] ?? null, kind)]);
    const json = stringifyEntries([[KEY_COLUMN, key], ...cells]);
    const storable = json.replace(UNSTORABLE, (whole, refused) => (refused ? "\ufffd" : whole));
    if (storable !== json) mended++;
    return storable;
  }

  return {
    name: [db, ...(schema === "public" ? [] : [schema]), name].join("."),
    transaction: {
      async begin(surveyed) {
        await client.query("BEGIN READ WRITE; SET LOCAL extra_float_digits = 3; SET LOCAL TimeZone = 'UTC'");
        // Two exports to one table take turns, or they could each create it, or deadlock over its rows.
        await client.query("SELECT pg_advisory_xact_lock(hashtext($1))", [table]);
        columns = await fitTable(dialectOf(client, table), surveyed);
      },
      async commit(notice) {
        await client.query("COMMIT");
        if (mended)
          notice(`${counted(mended, "row")} had NUL or half a character, which PostgreSQL refuses: it is now U+FFFD.`);
      },
    },
    async upsert(_, rows) {
      const { names, onConflict } = upsertParts(columns);
      // One statement may not change a row twice.
      const latest = new Map(rows.map((row) => [row.key, row]));
      const source = `SELECT ${names} FROM json_populate_recordset(NULL::${table}, $1)`;
      const json = `[${[...latest.values()].map(jsonOf).join(",")}]`;
      await client.query(`INSERT INTO ${table} (${names}) ${source} ${onConflict}`, [json]);
      return [];
    },
    async list(fields, afterKey, limit) {
      const known = (await dialectOf(client, table).columns()).map(({ name }) => name);
      // The driver would read a date in this machine's time zone.
      const query = listQuery({ table, naming: NAMING }, known, fields, (name) => `to_json(${quoted(name)})`);
      if (!query) return [];
      const text = `${query} $1 ORDER BY ${KEY_COLUMN} LIMIT ${limit}`;
      return (await client.query<[string]>({ text, values: [afterKey], rowMode: "array" })).rows;
    },
    async remove(keys) {
      await client.query(`DELETE FROM ${table} WHERE ${KEY_COLUMN} = ANY ($1)`, [keys]);
    },
    close,
  };
};
