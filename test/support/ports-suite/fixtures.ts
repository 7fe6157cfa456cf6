import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import {
  type Counter,
  type Crawl,
  FORMAT,
  type PackRef,
  type Reach,
  type Recorded,
  type Totals,
} from "../../../shared/crawl/stored/model.ts";
import type { Ports, Settlement, Store } from "../../../shared/crawl/stored/ports.ts";

export type Storage = Pick<Ports, "catalog" | "store" | "blobs">;
export type Open = (t: TestContext) => Promise<Storage>;

export const T0 = 1_700_000_000_000;
export const ODD_TEXT = "Ünï 日本語 🕸 \u0000 \u2028 'a' \"b\" \\ %_* #|\n";

const ZERO: Totals = {
  ok: 0,
  redirect: 0,
  httpError: 0,
  failed: 0,
  skipped: 0,
  pending: 0,
  admitted: 0,
  items: 0,
  bytes: 0,
  skippedRequests: 0,
};

export const FIRST_COUNTER: Counter = {
  ...ZERO,
  pending: 1,
  state: "running",
  pass: 0,
  startedAt: T0,
  settles: 0,
  limitedBy: [],
  announced: false,
};

let serial = 0;
export const unique = (): string => (serial++).toString(36).padStart(12, "0");

export function newCrawl(fields: Partial<Crawl> = {}): Crawl {
  return { v: FORMAT, id: `c-${unique()}`, run: unique(), fingerprint: "f".repeat(24), createdAt: T0, ...fields };
}

export async function begun(storage: Storage, fields?: Partial<Crawl>): Promise<Storage & { crawl: Crawl; it: Store }> {
  const crawl = await storage.catalog.create(newCrawl(fields), FIRST_COUNTER);
  const { catalog, blobs } = storage;
  return { catalog, blobs, store: (run) => storage.store(run), crawl, it: storage.store(crawl.run) };
}

export const pack = (name: string): PackRef => ({ key: `crawls/x/packs/${name}.warc.gz`, sections: [0, 20, 30, 40] });

export function reach(rank: number, fields: Partial<Reach> = {}): Reach {
  return { rank, role: "page", depth: 3, hops: 1, ...fields };
}

export function recorded(batch: string, url: string): Recorded {
  return { batch, page: { url, outcome: "ok", status: 200 } };
}

export function settlement(batch: string, add: Partial<Totals> = {}, fields: Partial<Settlement> = {}): Settlement {
  const log = { batch, pass: 0, at: T0, pack: pack(batch), records: 3, items: 2, retryable: 1, edge: 4 };
  return { plan: `plan of ${batch}`, add: { ...ZERO, ...add }, cap: 1000, limitedBy: [], log, ...fields };
}

/** Takes a batch through the calls that the engine makes up to its settle. */
export async function settle(store: Store, wanted: Settlement): ReturnType<Store["settle"]> {
  const { batch } = wanted.log;
  await store.begin(batch, "a", []);
  await store.pinPack(batch, wanted.log.pack);
  return store.settle(batch, wanted);
}

/** A home may add its `cost`, and may keep `limitedBy` as a set. */
export async function counterOf(store: Store): Promise<Counter> {
  const counter = await store.counter();
  assert.ok(counter, "the counter is gone");
  const { cost: _, ...rest } = counter;
  return { ...rest, limitedBy: [...rest.limitedBy].sort() };
}

/** Equality as JSON, where a field that is undefined equals one that is absent. */
export function same(actual: unknown, expected: unknown): void {
  const plain = (value: unknown): unknown => JSON.parse(JSON.stringify([value]));
  assert.deepEqual(plain(actual), plain(expected));
}

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));
