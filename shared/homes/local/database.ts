import { existsSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import Sqlite from "libsql";
import { BUSY_MS, Connection, isBusy } from "../../sqlite.ts";
import { isFull, isReadOnly, storeFault } from "./faults.ts";
import { closeToOthers, makeDataFolder, PRIVATE_FILE } from "./folder.ts";
import { MIGRATIONS, stepsAfter } from "./schema.ts";
import { together } from "./together.ts";

/** Each checkpoint waits for the disk, so they come when the log is this long, and not at SQLite's 4 MB. */
const WAL_BYTES = 32 * 2 ** 20;

export type Value = string | number | null;

/**
 * The one SQLite file of a data folder, opened on first use.
 * A call into SQLite costs far more than a row does, so many rows go in and out as one JSON text.
 */
export class Database {
  readonly #dir: string;
  readonly #file: string;
  readonly #migrations: readonly string[];
  #connection: Connection | undefined;
  /** Set while the disk takes no writes: how the files stood when they were opened for reading only. */
  #readingAt: string | undefined;

  constructor(dir: string, migrations = MIGRATIONS) {
    this.#dir = dir;
    this.#file = path.join(dir, "crawls.db");
    this.#migrations = migrations;
  }

  get exists(): boolean {
    return this.#connection !== undefined || existsSync(this.#file);
  }

  /** Returns the number of rows changed. */
  run(sql: string, ...values: Value[]): number {
    return this.#write((connection) => connection.run(sql, values));
  }

  /** The column `value` of the first row, which is JSON. */
  json<T>(sql: string, ...values: Value[]): T | undefined {
    const row = this.#guard(() => this.#reader().get<{ value: string | null }>(sql, values));
    return JSON.parse(row?.value ?? "null") ?? undefined;
  }

  /** The column `value` of every row, each of which is JSON. */
  list<T>(sql: string, ...values: Value[]): T[] {
    return this.json<T[]>(`SELECT '[' || group_concat(value) || ']' AS value FROM (${sql})`, ...values) ?? [];
  }

  transaction<T>(work: () => T): T {
    return this.#write((connection) => transact(connection, work));
  }

  /** A transaction that may be committed with others. */
  readonly change = together((work) => this.transaction(work));

  /**
   * Copies the log into the file, so that the next write can start the log again.
   * Before SQLite 3.51.3, a checkpoint beside another connection's write can lose that write (the WAL-reset bug).
   * So none runs by itself, and for this one a second connection holds the write lock. `wal_checkpoint(FULL)` is
   * not enough: if it cannot get that lock, it goes on without. The checkpoint of the last `close` is alone anyway.
   */
  checkpoint(): void {
    const connection = this.#connection;
    if (!connection || this.#readingAt) return;
    this.#guard(() =>
      directly(this.#file, (lock) => transact(lock, () => connection.exec("PRAGMA file.wal_checkpoint(PASSIVE)"))),
    );
  }

  close(): void {
    const connection = this.#connection;
    this.#connection = this.#readingAt = undefined;
    this.#guard(() => connection?.close());
  }

  #guard<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw storeFault(this.#dir, error);
    }
  }

  #write<T>(work: (connection: Connection) => T): T {
    if (this.#readingAt) this.close();
    this.#connection ??= this.#guard(() => this.#open());
    const connection = this.#connection;
    const result = this.#guard(() => work(connection));
    try {
      if (!connection.inTransaction && walBytes(this.#file) > WAL_BYTES) this.checkpoint();
    } catch {
      // The write stands, so this is no failure of it. The next one tries again.
    }
    return result;
  }

  #reader(): Connection {
    // Such a reader may hold no lock, so it must notice by itself that somebody has begun to write.
    if (this.#readingAt && this.#readingAt !== stampOf(this.#file)) this.close();
    try {
      this.#connection ??= this.#open();
    } catch (error) {
      if (!(isFull(error) || isReadOnly(error)) || !sizeOf(this.#file)) throw error;
      this.#connection = prepared(openToRead(this.#file), (connection) => this.#stepsDue(connection));
      this.#readingAt = stampOf(this.#file);
    }
    return this.#connection;
  }

  #open(): Connection {
    makeDataFolder(this.#dir);
    closeToOthers(this.#dir);
    // SQLite gives its other files the same mode.
    if (!this.exists) writeFileSync(this.#file, "", { flag: "a", ...PRIVATE_FILE });
    return prepared(Connection.open(this.#file), (connection) => {
      if (this.#stepsDue(connection).length) this.#migrate(connection);
      connection.exec(`PRAGMA file.synchronous = NORMAL; PRAGMA file.cache_size = -16000;
        PRAGMA file.journal_size_limit = ${WAL_BYTES}`);
    });
  }

  #stepsDue(connection: Connection): string[] {
    const version = connection.get<{ user_version: number }>("PRAGMA file.user_version")?.user_version ?? 0;
    return stepsAfter(this.#file, version, this.#migrations);
  }

  /** All steps or none. */
  #migrate(connection: Connection): void {
    directly(this.#file, (direct) => {
      useWal(direct);
      transact(direct, () => {
        // Asked again under the lock, since another process may have been quicker.
        for (const step of this.#stepsDue(connection)) direct.exec(step);
        direct.exec(`PRAGMA user_version = ${this.#migrations.length}`);
      });
    });
  }
}

const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
const walBytes = (file: string): number => sizeOf(`${file}-wal`);
const stampOf = (file: string): string => `${statSync(file).mtimeMs} ${walBytes(file)}`;

function prepared(connection: Connection, prepare: (connection: Connection) => void): Connection {
  try {
    prepare(connection);
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}

/** For a disk that is full or read-only, where SQLite cannot make the index of its log, `crawls.db-shm`. */
function openToRead(file: string): Connection {
  if (walBytes(file) === 0) return Connection.open(file, "immutable=1");
  // The log has writes that the file lacks. Both of these keep its index in memory.
  if (existsSync(`${file}-shm`)) return Connection.open(file, "mode=ro&readonly_shm=1");
  return Connection.open(file, `mode=ro&vfs=${process.platform === "win32" ? "win32" : "unix"}-none`, "EXCLUSIVE");
}

/** A short-lived connection whose main database is the file. It must prepare no statement, or it would stay open. */
function directly(file: string, work: (direct: Sqlite.Database) => void): void {
  const direct = new Sqlite(file);
  try {
    direct.exec(`PRAGMA busy_timeout = ${BUSY_MS}; PRAGMA wal_autocheckpoint = 0`);
    work(direct);
  } finally {
    direct.close();
  }
}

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

function transact<T>(connection: Pick<Connection, "exec" | "inTransaction">, work: () => T): T {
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
