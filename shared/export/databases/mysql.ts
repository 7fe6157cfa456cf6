import { isIP } from "node:net";
import { createPool, escape as literal, type Pool, type RowDataPacket, type SslOptions } from "mysql2/promise";
import { UsageError } from "../../errors.ts";
import { unbracket } from "../../web/address.ts";
import { shapeOf } from "../tables/shapes.ts";
import { textOf, type Value } from "../tables/table.ts";
import { columnNames, KEY_COLUMN } from "./column-names.ts";
import { CONNECT_MS, type Connect, type KeyedRow } from "./database.ts";
import { columnKeeper, NAMING, quoted, showColumns } from "./mysql-columns.ts";
import { listQuery } from "./sql-table.ts";
import { advising, defaultTls, type Tls, takeTls } from "./tls.ts";

// Strict, so that a column of the user's own refuses what it would otherwise cut. This also switches off
// NO_BACKSLASH_ESCAPES, under which the driver's escaping would let a site's text end its string.
// The server's own defaults may also leave each statement uncommitted, or refuse an update of every row.
const SESSION = "SET NAMES utf8mb4, sql_mode = 'STRICT_ALL_TABLES', autocommit = 1, sql_safe_updates = 0";

function sqlOf(value: Value | undefined, asText: boolean | undefined): string {
  if (value === undefined || value === null) return "NULL";
  return typeof value === "boolean" && !asText ? String(value) : literal(textOf(value));
}

/** `secure` is unset where the URL's own `ssl`, which is the driver's, decides. */
function poolOf(url: URL, secure?: SslOptions): Pool {
  const pool = createPool({
    uri: url.href,
    ssl: secure,
    // MySQL's default login without TLS needs the server's key, which only on loopback nobody can swap on its way.
    allowPublicKeyRetrieval: /^(localhost|127(\.\d+){3}|\[::1\])$/i.test(url.hostname),
    charset: "utf8mb4",
    connectionLimit: 1,
    connectTimeout: CONNECT_MS,
  });
  // Runs before any other statement on each connection. If it fails, so do they.
  pool.pool.on("connection", (connection) => connection.query(SESSION, (error) => error && connection.destroy()));
  return pool;
}

async function open(url: URL, secure?: SslOptions): Promise<{ pool: Pool; server: RowDataPacket }> {
  const pool = poolOf(url, secure);
  try {
    const [[server]] = await pool.query<RowDataPacket[]>("SELECT DATABASE() AS db, @@max_allowed_packet AS packet");
    if (!server?.db) throw new UsageError("the MySQL URL names no database: end it in /DATABASE");
    return { pool, server };
  } catch (error) {
    await pool.end().catch(() => {});
    throw error;
  }
}

async function openWith(url: URL, { mode, options }: Tls): ReturnType<typeof open> {
  if (mode === "disable") return open(url);
  const verifyIdentity = mode === "verify-full";
  // The driver would compare the certificate with "localhost".
  if (verifyIdentity && isIP(unbracket(url.hostname))) {
    throw new UsageError("a MySQL server's identity is checked by name: give its name, or use ssl-mode=VERIFY_CA");
  }
  return open(url, { ...options, verifyIdentity }).catch((error) => {
    if (mode !== "prefer" || error.code !== "HANDSHAKE_NO_SSL_SUPPORT") throw error;
    return open(url);
  });
}

function openAsAsked(url: URL): ReturnType<typeof open> {
  const isDrivers = (name: string, value: string): boolean =>
    name === "insecureAuth" || (name === "ssl" && /^\s*\{|^Amazon RDS$/.test(value));
  const asked = takeTls(url.searchParams, isDrivers);
  if (url.searchParams.has("ssl")) {
    if (asked) throw new UsageError("the database URL has ssl={…} and other TLS options: keep one");
    return open(url);
  }
  if (asked) return openWith(url, asked);
  const tls = defaultTls([url.searchParams.get("socketPath") ?? url.hostname]);
  return openWith(url, tls).catch(advising(tls));
}

export const connectMysql: Connect = async (url, table, notice = () => {}) => {
  if (!NAMING.valid(table)) throw new UsageError(`MySQL allows no table named "${table}"`);
  const { pool, server } = await openAsAsked(new URL(url));
  const packetBytes = Number(server.packet);
  const fitColumns = columnKeeper(pool, quoted(table), notice);

  return {
    name: `${server.db}.${table}`,
    async upsert({ columns: fields, types }, rows) {
      const names = columnNames(fields, NAMING);
      const asText = await fitColumns(
        names,
        rows,
        fields.map((field) => shapeOf(types?.get(field))),
      );
      const columns = [KEY_COLUMN, ...names].map(quoted);
      const head = `INSERT INTO ${quoted(table)} (${columns.join(",")}) VALUES `;
      const tail = ` ON DUPLICATE KEY UPDATE ${columns.map((column) => `${column}=VALUES(${column})`).join(",")}`;
      const room = packetBytes - Buffer.byteLength(head + tail) - 64;

      const tooLarge: KeyedRow[] = [];
      let tuples: string[] = [];
      let used = 0;
      const flush = async (): Promise<void> => {
        if (tuples.length) await pool.query(head + tuples.join(",") + tail);
        tuples = [];
        used = 0;
      };
      for (const row of rows) {
        const tuple = `('${row.key}',${row.values.map((value, at) => sqlOf(value, asText[at])).join(",")})`;
        const bytes = Buffer.byteLength(tuple) + 1;
        if (bytes > room) {
          tooLarge.push(row);
          continue;
        }
        if (used + bytes > room) await flush();
        tuples.push(tuple);
        used += bytes;
      }
      await flush();
      return tooLarge;
    },
    async list(fields, afterKey, limit) {
      const known = (await showColumns(pool, quoted(table))).map(({ Field }) => Field);
      const query = listQuery({ table: quoted(table), naming: NAMING }, known, fields, quoted);
      if (!query) return [];
      const sql = `${query} ${literal(afterKey)} ORDER BY ${KEY_COLUMN} LIMIT ${limit}`;
      return (await pool.query({ sql, rowsAsArray: true, dateStrings: true }))[0] as unknown as [string][];
    },
    async remove(keys) {
      await pool.query(`DELETE FROM ${quoted(table)} WHERE ${KEY_COLUMN} IN (${literal(keys)})`);
    },
    close: () => pool.end().catch(() => {}),
  };
};
