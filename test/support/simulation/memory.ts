// The storage ports in memory. Every call takes effect before it returns, so each is atomic.

import { urlOfKey } from "../../../shared/crawl/stored/keys.ts";
import type { BatchState, Counter, Crawl, LogLine, Row, Totals } from "../../../shared/crawl/stored/model.ts";
import { NOTES } from "../../../shared/crawl/stored/model.ts";
import type { Blobs, Catalog, Store } from "../../../shared/crawl/stored/ports.ts";

/** Values are copied in and out, as over a wire, so that no caller can change what is stored. */
export function copy<T>(value: T): T {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(copy) as T;
  const result = {} as T;
  for (const key in value) if (value[key] !== undefined) result[key] = copy(value[key]);
  return result;
}

export class RunData {
  counter?: Counter;
  batches = new Map<string, BatchState>();
  /** Each row's versions, oldest first, from which stale reads are served. */
  versions = new Map<string, Row[]>();
  hosts = new Map<string, { state: string; at: number }>();
  log: LogLine[] = [];

  row(key: string): Row | undefined {
    return this.versions.get(key)?.at(-1);
  }

  rows(): Row[] {
    return [...this.versions.values()].map((versions) => versions.at(-1) as Row);
  }

  write(row: Row): Row {
    this.versions.set(row.key, [...(this.versions.get(row.key) ?? []), copy(row)]);
    return row;
  }
}

export class Memory {
  crawls = new Map<string, Crawl>();
  runs = new Map<string, RunData>();
  objects = new Map<string, Buffer>();
  /** How many versions a stale read is behind. */
  lag = (): number => 0;
  /** The AWS home has no `claims`, so the engine must be run without it too. */
  hasClaims = true;
  /** What a settle adds to the cost for each page that was fetched. */
  pageCost: number | undefined;

  data(run: string): RunData {
    const data = this.runs.get(run) ?? new RunData();
    this.runs.set(run, data);
    return data;
  }

  store = (run: string): Store => {
    const { claims, ...rest } = memoryStore(this.data(run), () => this.lag(), this.pageCost);
    return this.hasClaims ? { ...rest, claims } : rest;
  };

  catalog: Catalog = {
    create: async (crawl, counter) => {
      if (!this.crawls.has(crawl.id)) {
        this.crawls.set(crawl.id, copy(crawl));
        this.data(crawl.run).counter = copy(counter);
      }
      return copy(this.crawls.get(crawl.id) as Crawl);
    },
    get: async (id) => copy(this.crawls.get(id)),
    list: async (limit, after) => {
      const order = (a: NonNullable<typeof after>, b: NonNullable<typeof after>): number =>
        b.createdAt - a.createdAt || Number(b.run > a.run) - Number(b.run < a.run);
      const older = [...this.crawls.values()].filter((crawl) => !after || order(after, crawl) < 0);
      return copy(older.sort(order).slice(0, limit));
    },
    remove: async ({ id, run }) => {
      if (this.crawls.get(id)?.run === run) this.crawls.delete(id);
    },
  };

  blobs: Blobs = {
    put: async (key, data) => void this.objects.set(key, Buffer.from(data)),
    get: async (key, range) => {
      const data = this.objects.get(key);
      return data && Buffer.from(range ? data.subarray(range.offset, range.offset + range.length) : data);
    },
    list: (prefix) => each(this.keys(prefix)),
    remove: async (keys) => {
      for (const key of keys) this.objects.delete(key);
    },
    // As with an ETag, the content names the version.
    versions: {
      get: async (key) => {
        const data = this.objects.get(key);
        return data && { data: Buffer.from(data), version: data.toString("base64") };
      },
      put: async (key, data, version) => {
        const isCurrent = this.objects.get(key)?.toString("base64") === version;
        if (isCurrent) this.objects.set(key, Buffer.from(data));
        return isCurrent;
      },
    },
  };

  keys(prefix: string): string[] {
    return [...this.objects.keys()].filter((key) => key.startsWith(prefix)).sort();
  }
}

async function* each(keys: string[]): AsyncGenerator<string> {
  yield* keys;
}

function memoryStore(data: RunData, lag: () => number, pageCost?: number): Store {
  const staleRow = (key: string): Row | undefined => data.versions.get(key)?.at(-1 - lag());
  return {
    counter: async () => copy(data.counter),
    async end(state, pass, at, limitedBy) {
      const { counter } = data;
      if (counter?.state !== "running" || counter.pass !== pass) return;
      if (state === "finished" && counter.pending !== 0) return;
      data.counter = { ...counter, state, endedAt: at, limitedBy: copy(limitedBy ?? counter.limitedBy) };
    },
    async restart(pass, at) {
      if (data.counter?.pass !== pass || data.counter.pending || !/finished|failed/.test(data.counter.state)) return;
      const kept = { ...data.counter };
      for (const name of ["endedAt", ...NOTES]) delete kept[name];
      data.counter = { ...kept, state: "running", pass: pass + 1, pending: 1, startedAt: at, announced: false };
    },
    async note(pass, notes) {
      if (data.counter?.pass === pass) data.counter = { ...data.counter, ...copy(notes) };
    },
    async markAnnounced(pass) {
      if (data.counter?.pass === pass) data.counter.announced = true;
    },

    batches: async (ids) => ids.map((id) => copy(data.batches.get(id))),
    async begin(batch, attempt, absorbs) {
      const item = data.batches.get(batch) ?? { attempts: [], absorbs: copy(absorbs) };
      data.batches.set(batch, item);
      if (item.absorbedBy === undefined && !item.attempts.includes(attempt)) item.attempts.push(attempt);
      return copy(item);
    },
    async release(batch, attempt) {
      const item = data.batches.get(batch);
      if (item) item.attempts = item.attempts.filter((other) => other !== attempt);
    },
    absorb: async (ids, by) =>
      ids.map((id) => {
        if (!data.batches.has(id)) data.batches.set(id, { attempts: [], absorbs: [], absorbedBy: by });
        return data.batches.get(id)?.absorbedBy === by;
      }),
    async pinPack(batch, pack, damaged) {
      const item = data.batches.get(batch);
      if (item && (!item.pack || (!item.plan && item.pack.key === damaged?.key))) item.pack = copy(pack);
      return copy(item?.pack);
    },
    async settle(batch, { plan, add, cap, limitedBy, log }) {
      const { counter } = data;
      const item = data.batches.get(batch);
      if (item?.plan !== undefined) return { plan: item.plan };
      if (!item || !counter) return "gone";
      if (add.admitted > 0 && counter.admitted + add.admitted > cap) return "over-cap";
      item.plan = plan;
      for (const name of Object.keys(add) as (keyof Totals)[]) counter[name] += add[name];
      counter.settles++;
      if (pageCost) counter.cost = (counter.cost ?? 0) + pageCost * Math.max(0, log.records - add.skipped);
      counter.limitedBy = [...new Set([...counter.limitedBy, ...limitedBy])];
      data.log.push({ ...copy(log), key: `${String(log.at).padStart(14, "0")}-${batch}` });
      data.log.sort((a, b) => (a.key < b.key ? -1 : 1));
      return { plan };
    },
    async markSent(batch) {
      const item = data.batches.get(batch);
      if (item) item.sent = true;
    },

    rows: async (keys, read) => keys.map((key) => copy(read === "stale" ? staleRow(key) : data.row(key))),
    claims: async (keys) =>
      keys
        .map(staleRow)
        .map((row) => row && copy({ rank: row.reach.rank, claimedBy: row.claimedBy, raisedBy: row.raisedBy })),
    rowsOf: async (url) => copy(data.rows().filter((row) => urlOfKey(row.key) === url)),
    claim: async (offers, by) =>
      offers.map(({ key, reach }) => copy(data.row(key) ?? data.write({ key, reach, claimedBy: by, round: 0 }))),
    raise: async (offers, by) =>
      offers.map(({ key, reach }) => {
        const row = data.row(key);
        return copy(row && row.reach.rank < reach.rank ? data.write({ ...row, reach, raisedBy: by }) : row);
      }),
    record: async (results) =>
      results.map(({ key, round, record }) => {
        const row = data.row(key);
        if (row?.round !== round) return undefined;
        // The port lets a home leave the parent out, so the engine must do without it.
        const recordedAt = row.recordedAt ?? { ...row.reach, parent: undefined };
        return copy(data.write({ ...row, record, recordedAt }).recordedAt);
      }),
    reopen: async (rows, by) =>
      rows.map(({ key, round }) => {
        let row = data.row(key);
        if (row?.round === round) {
          row = data.write({ ...row, round: round + 1, reopenedBy: by, record: undefined, recordedAt: undefined });
        }
        return row?.round === round + 1 && row.reopenedBy === by;
      }),

    host: async (host) => data.hosts.get(host)?.state,
    hosts: async (prefix) => [...data.hosts].flatMap(([name, { state }]) => (name.startsWith(prefix) ? [state] : [])),
    async putHost(host, state, at) {
      if (at >= (data.hosts.get(host)?.at ?? at)) data.hosts.set(host, { state, at });
    },

    log: async (limit, after = "") => copy(data.log.filter(({ key }) => key > after).slice(0, limit)),
    latestLog: async (limit) => copy(data.log.slice(-limit).reverse()),
    purge: async () => void Object.assign(data, new RunData(), { counter: undefined }),
  };
}
