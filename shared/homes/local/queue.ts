import type { Message } from "../../crawl/stored/model.ts";
import type { Queue } from "../../crawl/stored/ports.ts";
import type { Database } from "./database.ts";

const ORDER = "first DESC, seq";
const PEEK = 17;

/**
 * The batches that wait in this process. They lie in a temporary table, so that a long queue takes no memory.
 * Nothing is lost with it: whoever runs a crawl next begins with a sweep.
 */
export class LocalQueue implements Queue {
  readonly #db: Database;
  readonly #listeners = new Map<string, (message: Message) => void>();

  constructor(db: Database) {
    this.#db = db;
  }

  async send(messages: Message[]): Promise<void> {
    for (const message of messages) this.#listeners.get(message.run)?.(message);
  }

  /** Hands a run's messages to the listener, until the returned function is called. */
  listen(run: string, listener: (message: Message) => void): () => void {
    this.#db.run(`CREATE TEMP TABLE IF NOT EXISTS queue (
      seq INTEGER PRIMARY KEY, run TEXT, host TEXT, batch TEXT, first INTEGER, due REAL, size INTEGER, message TEXT,
      UNIQUE (run, batch))`);
    this.#db.run(`CREATE INDEX IF NOT EXISTS temp.queue_order ON queue (run, host, ${ORDER})`);
    this.#db.run("DELETE FROM queue WHERE run = ?", run);
    this.#listeners.set(run, listener);
    return () => this.#listeners.delete(run);
  }

  add(message: Message): void {
    const { run, host, batch, first, notBefore = 0, entries } = message;
    const sql =
      "INSERT OR IGNORE INTO queue (run, host, batch, first, due, size, message) VALUES (?, ?, ?, ?, ?, ?, ?)";
    this.#db.run(sql, run, host, batch, first ? 1 : 0, notBefore, entries?.length ?? 1, JSON.stringify(message));
  }

  /** A host's next message that is due, and those behind it while all hold no more than `size` entries. */
  peek(run: string, host: string, now: number, size: number): Message[] {
    const sql = `SELECT message AS value FROM (
        SELECT seq, first, sum(size) OVER ahead AS total, row_number() OVER ahead AS place
        FROM (SELECT seq, first, size FROM queue WHERE run = ? AND host = ? AND due <= ? ORDER BY ${ORDER} LIMIT ${PEEK})
        WINDOW ahead AS (ORDER BY ${ORDER})
      ) JOIN queue USING (seq) WHERE place = 1 OR total <= ? ORDER BY place LIMIT ${PEEK}`;
    return this.#db.list(sql, run, host, now, size);
  }

  /** When a host's next message is due; undefined if it has none. */
  dueAt(run: string, host: string): number | undefined {
    return this.#db.json("SELECT json_quote(min(due)) AS value FROM queue WHERE run = ? AND host = ?", run, host);
  }

  remove(run: string, batch: string): void {
    this.#db.run("DELETE FROM queue WHERE run = ? AND batch = ?", run, batch);
  }
}
