import { chmodSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import Sqlite from "libsql";
import { FORMAT } from "../../crawl/stored/model.ts";
import { checkFormat } from "../../crawl/stored/pack.ts";
import { storeFault } from "./faults.ts";

const SCHEMA = `
  CREATE TABLE crawls (id TEXT PRIMARY KEY, run TEXT NOT NULL, created_at INTEGER NOT NULL, item TEXT NOT NULL);
  CREATE INDEX crawls_by_age ON crawls (created_at, run);
  CREATE TABLE counters (run TEXT PRIMARY KEY, item TEXT NOT NULL);
  CREATE TABLE batches (run TEXT NOT NULL, id TEXT NOT NULL, item TEXT NOT NULL, PRIMARY KEY (run, id));
  CREATE TABLE hosts (run TEXT NOT NULL, host TEXT NOT NULL, state TEXT NOT NULL, at REAL NOT NULL, PRIMARY KEY (run, host));
  CREATE TABLE log (seq INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT NOT NULL, item TEXT NOT NULL);
  CREATE INDEX log_by_run ON log (run, seq);
  CREATE TABLE rows (
    run TEXT NOT NULL, key TEXT NOT NULL, reach TEXT NOT NULL, rank INTEGER NOT NULL, claimed_by TEXT NOT NULL,
    raised_by TEXT, round INTEGER NOT NULL DEFAULT 0, reopened_by TEXT, recorded_at TEXT, record TEXT,
    PRIMARY KEY (run, key)
  );
  CREATE INDEX claims ON rows (run, key, rank, claimed_by, raised_by);
  PRAGMA user_version = ${FORMAT};`;

/** How long to wait for another process's write. */
const BUSY_MS = 30_000;

export type Value = string | number | null;

/** Makes the data folder. One that is new keeps git and other users out, since it may come to hold secrets. */
export function makeDataFolder(dir: string): void {
  if (!mkdirSync(dir, { recursive: true })) return;
  chmodSync(dir, 0o700);
  writeFileSync(path.join(dir, ".gitignore"), "*\n");
}

/**
 * The one SQLite file of a data folder, opened on first use.
 * A call into SQLite costs far more than a row does, so many rows go in and out as one JSON text.
 */
export class Database {
  readonly #dir: string;
  readonly #file: string;
  readonly #statements = new Map<string, Sqlite.Statement>();
  #connection: Sqlite.Database | undefined;

  constructor(dir: string) {
    this.#dir = dir;
    this.#file = path.join(dir, "crawls.db");
  }

  get exists(): boolean {
    return this.#connection !== undefined || existsSync(this.#file);
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...values: Value[]): number {
    return this.#guard(() => this.#statement(sql).run(values).changes);
  }

  /** The column `value` of the first row, which is JSON. */
  json<T>(sql: string, ...values: Value[]): T | undefined {
    const row = this.#guard(() => this.#statement(sql).get(values) as { value: string | null } | undefined);
    return JSON.parse(row?.value ?? "null") ?? undefined;
  }

  /** The column `value` of every row, each of which is JSON. */
  list<T>(sql: string, ...values: Value[]): T[] {
    return this.json<T[]>(`SELECT '[' || group_concat(value) || ']' AS value FROM (${sql})`, ...values) ?? [];
  }

  transaction<T>(work: () => T): T {
    return this.#guard(() => transact(this.#open(), work));
  }

  close(): void {
    this.#statements.clear();
    this.#connection?.close();
    this.#connection = undefined;
  }

  #statement(sql: string): Sqlite.Statement {
    const statement = this.#statements.get(sql) ?? this.#open().prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #guard<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      // A statement that failed may not be usable again.
      this.#statements.clear();
      throw storeFault(this.#dir, error);
    }
  }

  #open(): Sqlite.Database {
    if (this.#connection) return this.#connection;
    makeDataFolder(this.#dir);
    // It holds the hosts' cookies. SQLite gives its other files the same mode.
    if (!this.exists) writeFileSync(this.#file, "", { flag: "a", mode: 0o600 });
    const connection = new Sqlite(this.#file);
    connection.exec(`PRAGMA busy_timeout = ${BUSY_MS}; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -16000;`);
    // Each checkpoint waits for the disk, so they come every 32 MB and not every 4.
    connection.exec("PRAGMA temp_store = FILE; PRAGMA wal_autocheckpoint = 8000;");
    const version = (): number =>
      (connection.prepare("SELECT user_version AS value FROM pragma_user_version").get() as { value: number }).value;
    checkFormat(this.#file, version());
    if (version() === 0) {
      useWal(connection);
      transact(connection, () => version() === 0 && connection.exec(SCHEMA));
    }
    this.#connection = connection;
    return connection;
  }
}

export const isBusy = (error: unknown): boolean => /^SQLITE_BUSY/.test((error as { code?: string }).code ?? "");

/** SQLite does not wait here for another process that is creating the same file. */
function useWal(connection: Sqlite.Database): void {
  for (const giveUpAt = Date.now() + BUSY_MS; ; Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10)) {
    try {
      connection.exec("PRAGMA journal_mode = WAL");
      return;
    } catch (error) {
      if (!isBusy(error) || Date.now() > giveUpAt) throw error;
    }
  }
}

function transact<T>(connection: Sqlite.Database, work: () => T): T {
  connection.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    connection.exec("COMMIT");
    return result;
  } catch (error) {
    if (connection.inTransaction) connection.exec("ROLLBACK");
    throw error;
  }
}
