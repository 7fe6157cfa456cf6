// A connection to a SQLite file that lets go of it when asked.
import { pathToFileURL } from "node:url";
import Sqlite from "libsql";

/** How long to wait for another process's write. */
export const BUSY_MS = 30_000;

export const isBusy = (error: unknown): boolean => /^SQLITE_BUSY/.test((error as { code?: string }).code ?? "");

const spare: Connection[] = [];

/**
 * libsql cannot finalise a statement, and keeps a connection open until the last of them has been collected.
 * So a connection is to memory, and the file is attached to it as `file`: detaching closes it at once.
 * A name needs that prefix only where it is created, and in a pragma.
 */
export class Connection {
  readonly #sqlite = new Sqlite(":memory:");
  readonly #statements = new Map<string, Sqlite.Statement>();

  /** `query` has the parameters of SQLite's file URIs. */
  static open(file: string, query = "", locking: "NORMAL" | "EXCLUSIVE" = "NORMAL"): Connection {
    // Used again, since a loop that never yields to the event loop would have none of them collected.
    const connection = spare.pop() ?? new Connection();
    try {
      connection.exec(`PRAGMA busy_timeout = ${BUSY_MS}; PRAGMA temp_store = FILE; PRAGMA locking_mode = ${locking}`);
      // Before SQLite 3.51.3, a checkpoint beside another connection's write can lose that write.
      connection.exec("PRAGMA wal_autocheckpoint = 0");
      connection.exec(`ATTACH '${pathToFileURL(file).href.replaceAll("'", "%27")}?${query}' AS file`);
      return connection;
    } catch (error) {
      spare.push(connection);
      throw error;
    }
  }

  get inTransaction(): boolean {
    return this.#sqlite.inTransaction;
  }

  exec(sql: string): void {
    this.#sqlite.exec(sql);
  }

  /** Returns the number of rows changed. */
  run(sql: string, values: unknown[] = []): number {
    return this.#with(sql, (statement) => statement.run(values).changes);
  }

  /** The first row. */
  get<Row>(sql: string, values: unknown[] = []): Row | undefined {
    return this.#with(sql, (statement) => statement.get(values) as Row | undefined);
  }

  /** Rolls back what is not committed, and drops the temporary tables. */
  close(): void {
    if (this.inTransaction) this.exec("ROLLBACK");
    this.exec("DETACH file; PRAGMA temp_store = MEMORY");
    spare.push(this);
  }

  #with<T>(sql: string, use: (statement: Sqlite.Statement) => T): T {
    const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(sql);
    // A statement that failed may not be usable again.
    this.#statements.delete(sql);
    const result = use(statement);
    this.#statements.set(sql, statement);
    return result;
  }
}
