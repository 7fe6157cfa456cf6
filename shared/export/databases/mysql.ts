import { createPool, escape as literal, type RowDataPacket } from "mysql2/promise";
import { UsageError } from "../../errors.ts";
import { textOf, type Value } from "../tables/table.ts";
import { CONNECT_MS, type Connect, type KeyedRow } from "./database.ts";
import { columnKeeper, columnNames, KEY_COLUMN, quoted, validName } from "./mysql-columns.ts";

// Strict, so that a column of the user's own refuses what it would otherwise cut. This also switches off
// NO_BACKSLASH_ESCAPES, under which the driver's escaping would let a site's text end its string.
const SESSION = "SET NAMES utf8mb4, sql_mode = 'STRICT_ALL_TABLES'";

function sqlOf(value: Value | undefined, asText: boolean | undefined): string {
  if (value === undefined || value === null) return "NULL";
  return typeof value === "boolean" && !asText ? String(value) : literal(textOf(value));
}

export const connectMysql: Connect = async (url, table) => {
  if (!validName(table)) throw new UsageError(`MySQL allows no table named "${table}"`);
  // MySQL's default login without TLS needs the server's key, which only on loopback nobody can swap on its way.
  const allowPublicKeyRetrieval = /^(localhost|127(\.\d+){3}|\[::1\])$/i.test(new URL(url).hostname);
  const pool = createPool({
    uri: url,
    allowPublicKeyRetrieval,
    charset: "utf8mb4",
    connectionLimit: 1,
    connectTimeout: CONNECT_MS,
  });
  // Runs before any other statement on each connection. If it fails, so do they.
  pool.pool.on("connection", (connection) => connection.query(SESSION, (error) => error && connection.destroy()));
  const close = (): Promise<void> => pool.end().catch(() => {});

  let server: RowDataPacket | undefined;
  try {
    [[server]] = await pool.query<RowDataPacket[]>("SELECT DATABASE() AS db, @@max_allowed_packet AS packet");
    if (!server?.db) throw new UsageError("the MySQL URL names no database: end it in /DATABASE");
  } catch (error) {
    await close();
    throw error;
  }
  const packetBytes = Number(server.packet);
  const fitColumns = columnKeeper(pool, quoted(table));

  return {
    name: `${server.db}.${table}`,
    async upsert(fields, rows) {
      const names = columnNames(fields);
      const asText = await fitColumns(names, rows);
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
    close,
  };
};
