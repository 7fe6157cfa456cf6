// What the engine needs of a home. Any call may fail, before or after it took effect, so each can be repeated.
// A home reports its own faults as StoreError.
import type { HookRunner } from "../../threads/hooks.ts";
import type { Fetcher } from "../../web/types.ts";
import type { Message } from "./message.ts";
import type {
  BatchRef,
  BatchState,
  Claim,
  Counter,
  Crawl,
  Limit,
  LogLine,
  Notes,
  Offer,
  PackRef,
  Reach,
  Recorded,
  Row,
  State,
  Totals,
} from "./model.ts";

export interface Catalog {
  /** Creates the crawl item and its counter together, unless the id is taken. Returns the crawl that has the id. */
  create(crawl: Crawl, counter: Counter): Promise<Crawl>;
  get(id: string): Promise<Crawl | undefined>;
  /** Newest first, by `createdAt` and then `run`. Fewer than `limit` means that there are no more. */
  list(limit: number, after?: Pick<Crawl, "createdAt" | "run">): Promise<Crawl[]>;
  /** Removes the crawl item, if the id still belongs to this run. */
  remove(crawl: Crawl): Promise<void>;
}

export interface Settlement {
  plan: string;
  add: Totals;
  /** If `add.admitted` is above 0, `admitted` must stay within this. */
  cap: number;
  limitedBy: Limit[];
  log: Omit<LogLine, "key">;
}

/**
 * The items of one run. Every read is strong, except where it says otherwise.
 * A call on many rows is atomic for each row, not as a whole, and answers in the order asked.
 */
export interface Store {
  /** Undefined once the crawl is deleted. No call creates it again. */
  counter(): Promise<Counter | undefined>;
  /** Ends the crawl if it is running in this pass and, for `finished`, nothing is pending. Sets `limitedBy` if given. */
  end(state: Exclude<State, "running">, pass: number, at: number, limitedBy?: Limit[]): Promise<void>;
  /** Replaces those that are given, if the crawl is still in this pass. */
  note(pass: number, notes: Notes): Promise<void>;
  /** If the crawl is finished or failed in `pass` with nothing pending, sets it running in the next one: 1 pending, started `at`, not announced, no notes. */
  restart(pass: number, at: number): Promise<void>;
  /** Only if the crawl is still in this pass. */
  markAnnounced(pass: number): Promise<void>;

  batches(ids: string[]): Promise<(BatchState | undefined)[]>;
  /** Creates the item if need be. Unless it is absorbed, adds the attempt and pins `absorbs` if this is the first. */
  begin(batch: string, attempt: string, absorbs: BatchRef[]): Promise<BatchState>;
  /** Takes back an attempt that ended without a death. */
  release(batch: string, attempt: string): Promise<void>;
  /** Creates each batch's item as absorbed, unless it exists. Tells for each whether it is now absorbed by `by`. */
  absorb(ids: string[], by: string): Promise<boolean[]>;
  /**
   * Pins the pack on a begun batch unless one is pinned, or in the place of `damaged` while there is no plan.
   * Returns the pinned one; undefined if the batch is gone.
   */
  pinPack(batch: string, pack: PackRef, damaged?: PackRef): Promise<PackRef | undefined>;
  /**
   * In one transaction, if the batch has no plan: pins the plan, adds to the counter (and 1 to `settles`), and
   * writes the log item. Returns the pinned plan, whoever pinned it; that comes before `over-cap`.
   */
  settle(batch: string, settlement: Settlement): Promise<{ plan: string } | "over-cap" | "gone">;
  markSent(batch: string): Promise<void>;

  rows(keys: string[], read: "strong" | "stale"): Promise<(Row | undefined)[]>;
  /** Only in a home where it costs far less than `rows`. It may be stale. */
  claims?(keys: string[]): Promise<(Claim | undefined)[]>;
  /** The rows of one URL: its own, and those of requests to it. */
  rowsOf(url: string): Promise<Row[]>;
  /** Puts each absent row, in round 0. Returns each row as it then stands. */
  claim(offers: Offer[], by: string): Promise<Row[]>;
  /** Replaces each row's reach where its rank is lower. Returns each row as it then stands. */
  raise(offers: Offer[], by: string): Promise<(Row | undefined)[]>;
  /**
   * Writes each record where the row is in that round, and pins `recordedAt` to the row's reach if it is unset.
   * Returns each `recordedAt`, or undefined where the row is gone or in another round.
   */
  record(results: { key: string; round: number; record: Recorded }[]): Promise<(Reach | undefined)[]>;
  /**
   * Moves each row that is in that round to the next, without record or `recordedAt`.
   * Tells for each whether it is now in the next round and `reopenedBy` this batch.
   */
  reopen(rows: { key: string; round: number }[], by: string): Promise<boolean[]>;

  /** A host's state, as `stash.ts` encodes it. */
  host(host: string): Promise<string | undefined>;
  /** The states of the names that start with `prefix`, in any order. */
  hosts(prefix: string): Promise<string[]>;
  /** Dropped if a state with a later `at` is stored. */
  putHost(host: string, state: string, at: number): Promise<void>;

  /** In key order. Fewer than `limit` means that there are no more. */
  log(limit: number, after?: string): Promise<LogLine[]>;
  /** The last lines, in reverse. */
  latestLog(limit: number): Promise<LogLine[]>;
  /** Removes the counter first, then every other item of the run. It may leave some once `isLate` says so. */
  purge(isLate?: () => boolean): Promise<void>;
}

/** Objects by key; `keys.ts` has the layout. An object appears whole or not at all. */
export interface Blobs {
  put(key: string, data: Buffer, contentType: string): Promise<void>;
  /** Undefined if there is no such object. */
  get(key: string, range?: { offset: number; length: number }): Promise<Buffer | undefined>;
  /** The keys under a prefix that ends in a slash. */
  list(prefix: string): AsyncIterable<string>;
  remove(keys: string[]): Promise<void>;
  /** A short-lived address from which a browser downloads the object as an attachment. */
  presign?(key: string): Promise<string>;
  /** Only where several processes may change one object. `put` is false, and writes nothing, if the version has changed. */
  versions?: {
    get(key: string): Promise<{ data: Buffer; version: string } | undefined>;
    put(key: string, data: Buffer, version: string | undefined): Promise<boolean>;
  };
}

export interface Queue {
  /** Delivers each at least once, in order within a run and host. None is above 200 KB as JSON. */
  send(messages: Message[]): Promise<void>;
}

export interface Clock {
  now(): number;
  /** Resolves early, without an error, when the signal aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

export interface Ports {
  catalog: Catalog;
  store(run: string): Store;
  blobs: Blobs;
  queue: Queue;
  clock: Clock;
  /** From 0 up to 1. Ids are drawn from it. */
  random(): number;
  /** Compresses an answer's record, where the home has a better place for that than this thread. */
  gzip?(parts: Buffer[]): Buffer | Promise<Buffer>;
  /** Set where steps run in the caller's process. Whether no process is running the crawl just now. */
  isIdle?(crawl: Crawl): boolean;
  /** Resolves once no step of this run that began before its end can still write. */
  quiesce?(crawl: Crawl): Promise<void>;
}

export interface DriveOptions {
  signal?: AbortSignal;
  fetcher?: Fetcher;
  /** Those that a program gave as an object. */
  hooks?: HookRunner;
  /** Set by `serve`, whose mark on the crawl any other caller takes off. */
  served?: boolean;
  /** Set by the command line. No other program's code runs in this process. */
  ownsProcess?: boolean;
  /** Hears of what the user would otherwise wait for in silence. */
  onNotice?(text: string): void;
  /** Hears that the webhook is left for a later drive, and how long its receiver asked for. */
  onUnsent?(waitMs: number): void;
}

/** A place where crawls live, as the command line, the API and the library see it. */
export interface Home extends Ports {
  kind: "local" | "aws";
  /** How many lanes a broad crawl gets here. */
  lanes?: number;
  /** After which a new crawl is removed. */
  retentionDays?: number;
  /** The names of the hooks that are deployed there. */
  hooks?: string[];
  /** Throws a `UsageError`, which says what to do, if this home cannot render. */
  checkBrowser?(): Promise<void>;
  /** Sees to it that this pass is swept, watched and finished. Harmless to repeat. */
  watch(crawl: Crawl, pass: number): Promise<void>;
  /**
   * Set where steps run in the caller's process. Runs them until the crawl has ended and is announced, or the
   * signal aborts. While another process runs the same crawl, it waits and takes over if that one stops.
   */
  drive?(crawl: Crawl, options: DriveOptions): Promise<void>;
  /** Set where `drive` is. Throws as that would for a crawl whose fetcher or hooks are missing, and changes nothing. */
  checkRunnable?(crawl: Crawl, options: DriveOptions): Promise<void>;
  /** Set where `drive` is. Runs `work` once no other process runs the crawl or a job on it. */
  whileAlone?(crawl: Crawl, work: () => Promise<void>, signal?: AbortSignal): Promise<void>;
  /** Set where `drive` is not. Sees to it that this job runs on a crawl that has ended. Harmless to repeat. */
  startJob?(crawl: Crawl, pass: number, job: string): Promise<void>;
  quiesce(crawl: Crawl): Promise<void>;
  /** Takes over a delete that failed for lack of room. Throws any other `error` again. */
  deleteWhenFull?(crawl: Crawl, error: unknown): Promise<void>;
  /** Where the results are, in words. */
  locate(crawl: Crawl): string;
  close(): Promise<void>;
}
