import type { Extractor } from "../extract/types.ts";
import type { Fetcher } from "../web/types.ts";
import { paramDropper } from "../web/url.ts";
import { Cache, cached } from "./cache.ts";
import type { Flight } from "./fetch/batch.ts";
import type { Host } from "./fetch/host.ts";
import type { Rules } from "./rules/offers.ts";
import { createRequester, type PrivateAddresses, type Requester } from "./rules/request.ts";
import { createScope } from "./rules/scope.ts";
import { type Definition, type FetchSettings, getJson, readDefinition } from "./stored/definition.ts";
import { blobKeys } from "./stored/keys.ts";
import type { Claim } from "./stored/model.ts";
import type { Ports, Store } from "./stored/ports.ts";

/** How much one step takes on. */
export interface Budget {
  /** URLs a batch. */
  batchSize: number;
  /** No request starts later in a step. */
  fetchMs: number;
  /** A longer wait for a host is deferred. */
  waitMs: number;
  packBytes: number;
  /** Distinct URLs offered a step. Every worker of a run must use the same number, or replays would differ. */
  offers: number;
  /** A larger plan goes to an object. */
  inlineBytes: number;
  /** All steps of a host run in this process, so they may overlap and hand slow requests on. */
  overlap: boolean;
}

export interface WorkerOptions {
  ports: Ports;
  fetcher: Fetcher;
  extractor?: Extractor;
  privateAddresses: PrivateAddresses;
  budget: Budget;
  /** A ceiling on the cap of every spec. */
  maxPages?: number;
}

/** A URL that had no row when the crawl was full will never be taken on. */
export type Seen = Claim | "turned-away";

/** A run as one worker knows it. */
export interface Run extends Definition, Rules, WorkerOptions {
  id: string;
  extractor: Extractor;
  store: Store;
  dropParams(url: string): string;
  requester(): Promise<Requester>;
  /** It may be behind the rows, which costs a read. It is never ahead of them, which would lose a link. */
  seen: Cache<Seen>;
  /** Only where steps overlap. */
  hosts: Map<string, { host: Promise<Host>; users: number }>;
  flights: Map<string, Flight>;
  /** Decoded robots.txt rules and the like, by their stashed form. */
  unstashed: Cache<Promise<unknown>>;
}

export interface Worker {
  ports: Ports;
  run(id: string): Promise<Run>;
}

const WARM_RUNS = 2;
/** Where steps overlap the store is in this process, so a read is cheaper than the memory that would save it. */
const SEEN_URLS = { overlapping: 20_000, apart: 100_000 };
/** A crawl started again with a fresh token uses it within this time. */
const SETTINGS_MS = 60_000;

const extractInProcess: Extractor = async (...args) => (await import("../extract/items.ts")).extractItems(...args);

async function loadRun(options: WorkerOptions, id: string): Promise<Run> {
  const { ports } = options;
  const definition = await readDefinition(ports.blobs, id);
  const spec = { ...definition.spec, maxPages: Math.min(definition.spec.maxPages, options.maxPages ?? Infinity) };
  const requesters = new Cache<Promise<Requester>>(2);
  const loadRequester = async (): Promise<Requester> => {
    const settings = await getJson<FetchSettings>(ports.blobs, blobKeys.fetchSecrets(id));
    return createRequester(spec, settings, options.privateAddresses, ports.random);
  };
  return {
    ...options,
    ...definition,
    spec,
    extractor: options.extractor ?? extractInProcess,
    id,
    store: ports.store(id),
    scope: await createScope(spec),
    dropParams: spec.ignoreParams?.length ? paramDropper(spec.ignoreParams) : (url) => url,
    requester: () => cached(requesters, String(Math.floor(ports.clock.now() / SETTINGS_MS)), loadRequester),
    seen: new Cache(options.budget.overlap ? SEEN_URLS.overlapping : SEEN_URLS.apart),
    hosts: new Map(),
    flights: new Map(),
    unstashed: new Cache(100),
  };
}

export function createWorker(options: WorkerOptions): Worker {
  // Overlapping steps share a run's gates, so there a run is never forgotten.
  const runs = new Cache<Promise<Run>>(options.budget.overlap ? Number.POSITIVE_INFINITY : WARM_RUNS);
  return { ports: options.ports, run: (id) => cached(runs, id, () => loadRun(options, id)) };
}
