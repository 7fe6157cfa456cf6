import type { Batch, Message } from "../../crawl/stored/message.ts";
import type { Queue } from "../../crawl/stored/ports.ts";
import type { Database } from "./database.ts";

const ORDER = "first DESC, seq";
const PEEK = 17;
/** So many entries may wait in memory. */
const MAX_HELD = 20_000;

const sizeOf = ({ entries }: Batch): number => entries?.length ?? 1;

/**
 * The batches that wait in this process. They lie in a temporary table, so that a long queue takes no memory.
 * Nothing is lost with it: whoever runs a crawl next begins with a sweep.
 */
export class LocalQueue implements Queue {
  readonly #db: Database;
  readonly #listeners = new Map<string, (message: Batch) => void>();
  /** Most small hosts have one batch waiting, which is kept here to save the table's time. It is `"table"` for a host with more. */
  readonly #hosts = new Map<string, Batch | "table">();
  #held = 0;

  constructor(db: Database) {
    this.#db = db;
  }

  async send(messages: Message[]): Promise<void> {
    // A sweep here sends copies, and so no roll call.
    for (const message of messages) if (message.kind !== "roll-call") this.#listeners.get(message.run)?.(message);
  }

  /** Hands a run's messages to the listener, until the returned function is called. */
  listen(run: string, listener: (message: Batch) => void): () => void {
    this.#db.run(`CREATE TEMP TABLE IF NOT EXISTS queue (
      seq INTEGER PRIMARY KEY, run TEXT, host TEXT, batch TEXT, first INTEGER, due REAL, size INTEGER, message TEXT,
      UNIQUE (run, batch))`);
    this.#db.run(`CREATE INDEX IF NOT EXISTS temp.queue_order ON queue (run, host, ${ORDER})`);
    this.#db.run("DELETE FROM queue WHERE run = ?", run);
    for (const key of this.#hosts.keys()) if (key.startsWith(`${run} `)) this.#set(key, undefined);
    this.#listeners.set(run, listener);
    return () => this.#listeners.delete(run);
  }

  add(message: Batch): void {
    const key = `${message.run} ${message.host}`;
    const known = this.#hosts.get(key);
    if (!known && this.#held + sizeOf(message) <= MAX_HELD) {
      this.#set(key, message);
      return;
    }
    const sql =
      "INSERT OR IGNORE INTO queue (run, host, batch, first, due, size, message) VALUES (?, ?, ?, ?, ?, ?, ?)";
    for (const one of typeof known === "object" ? [known, message] : [message]) {
      const { run, host, batch, kind, notBefore = 0 } = one;
      this.#db.run(sql, run, host, batch, Number(kind !== "new"), notBefore, sizeOf(one), JSON.stringify(one));
    }
    this.#set(key, "table");
  }

  /** A host's next message that is due, and those behind it while all hold no more than `size` entries. */
  peek(run: string, host: string, now: number, size: number): Batch[] {
    const known = this.#hosts.get(`${run} ${host}`);
    if (known !== "table") return known && (known.notBefore ?? 0) <= now ? [known] : [];
    const sql = `SELECT message AS value FROM (
        SELECT seq, first, sum(size) OVER ahead AS total, row_number() OVER ahead AS place
        FROM (SELECT seq, first, size FROM queue WHERE run = ? AND host = ? AND due <= ? ORDER BY ${ORDER} LIMIT ${PEEK})
        WINDOW ahead AS (ORDER BY ${ORDER})
      ) JOIN queue USING (seq) WHERE place = 1 OR total <= ? ORDER BY place LIMIT ${PEEK}`;
    return this.#db.list(sql, run, host, now, size);
  }

  /** When a host's next message is due; undefined if it has none. */
  dueAt(run: string, host: string): number | undefined {
    const known = this.#hosts.get(`${run} ${host}`);
    if (known !== "table") return known && (known.notBefore ?? 0);
    const sql = "SELECT json_quote(min(due)) AS value FROM queue WHERE run = ? AND host = ?";
    const due = this.#db.json<number>(sql, run, host);
    if (due === undefined) this.#set(`${run} ${host}`, undefined);
    return due;
  }

  remove({ run, host }: Batch, batch: string): void {
    const known = this.#hosts.get(`${run} ${host}`);
    if (known === "table") this.#db.run("DELETE FROM queue WHERE run = ? AND batch = ?", run, batch);
    else if (known?.batch === batch) this.#set(`${run} ${host}`, undefined);
  }

  #set(key: string, next: Batch | "table" | undefined): void {
    const known = this.#hosts.get(key);
    this.#held += (typeof next === "object" ? sizeOf(next) : 0) - (typeof known === "object" ? sizeOf(known) : 0);
    if (next) this.#hosts.set(key, next);
    else this.#hosts.delete(key);
  }
}
