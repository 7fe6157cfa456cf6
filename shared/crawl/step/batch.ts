// Fetches a host's entries under its limits, until the step's budget is spent.

import { setMaxListeners } from "node:events";
import { admitter } from "../fetch/admit.ts";
import type { Host } from "../fetch/host.ts";
import type { Flight, Overlap } from "../fetch/overlap.ts";
import type { Again, Visit } from "../fetch/record.ts";
import { type Signals, sitemapsOf } from "../fetch/robots.ts";
import { refuse, visit } from "../fetch/visit.ts";
import type { Visitor } from "../fetch/visitor.ts";
import { chooseProbes, noteProbed, postpone } from "../rules/outage.ts";
import type { Run } from "../run.ts";
import type { Entry, FetchEntry, Recorded, Refusal } from "../stored/model.ts";
import type { Leftover } from "../stored/pack.ts";
import { Load } from "./load.ts";
import { findFirsts } from "./twins.ts";
import type { OpenRun } from "./worker.ts";

export interface FetchOptions {
  /** Stops the fetching. What has been fetched is committed, and the rest goes on in a child batch. */
  signal?: AbortSignal;
  /** Called once the step will start no more requests. */
  onStarted?(): void;
  /** From a lane, which keeps the budget of all its hosts and looks out for a cancel. It says when to hand requests on. */
  shared?: { load: Load; stop: AbortSignal; left?: Promise<void> };
}

/** What the fetch stage gives the rest of the step. */
export interface Fetched {
  visits: Visit[];
  /** Those that the hosts name. */
  sitemaps: { urls: string[]; entry: Extract<Entry, { kind: "sitemaps" }> }[];
  leftovers: Leftover[];
  /** Whether anything came of the entries, so that the step is worth a commit. */
  progressed: boolean;
  /** Those of a lane's hosts that have left it. */
  apart?: string[];
  /** Entries that were given up, for the next pass to take up. */
  abandoned?: Entry[];
}

const CANCEL_POLL_MS = 1500;
/** How long answers wait for slower ones, while their host has nothing else to do. */
const LINGER_MS = { few: 100, many: 10 };
const MANY_ANSWERS = 32;

export async function fetchBatch(
  fetchers: Omit<OpenRun, "seen">,
  host: Host,
  entries: Entry[],
  options: FetchOptions,
): Promise<Fetched> {
  const fetching = new Fetching(fetchers, host, options);
  try {
    for (const entry of entries) if (entry.kind === "sitemaps") await fetching.findSitemaps(entry);
    await fetching.fetch(
      entries.filter((entry) => entry.kind === "fetch"),
      options.onStarted,
    );
  } finally {
    fetching.end();
  }
  await host.save();
  for (const { afterFetch } of fetchers.visitor.stages) await afterFetch?.();
  return fetching.fetched;
}

/** Resolves once the crawl no longer runs, or the signal aborts. */
export async function untilEnded({ ports, store }: Run, signal: AbortSignal): Promise<void> {
  for (;;) {
    await ports.clock.sleep(CANCEL_POLL_MS, signal);
    if (signal.aborted) return;
    // A fault of the store will show at the commit.
    const counter = await store.counter().catch(() => ({ state: "running" }));
    if (counter?.state !== "running") return;
  }
}

class Fetching {
  readonly fetched: Fetched = { visits: [], sitemaps: [], leftovers: [], progressed: false };
  readonly #run: Run;
  readonly #visitor: Visitor;
  readonly #overlap: Overlap | undefined;
  readonly #host: Host;
  readonly #load: Load;
  readonly #stop = new AbortController();
  readonly #abort = new AbortController();
  readonly #ended = new AbortController();
  readonly #signals: Signals = { stop: this.#stop.signal, abort: this.#abort.signal };
  readonly #flights = new Map<FetchEntry, Flight>();
  readonly #retries: FetchEntry[] = [];
  readonly #firsts = new Map<FetchEntry, Recorded>();
  #retryAt = 0;
  #taken = 0;
  #timeIsUp = false;
  /** Whether it may end before all its answers have come. Unset where that is for itself to decide. */
  #mayLeave: boolean | undefined;
  #failure: { error: unknown } | undefined;
  #onChange = (): void => {};

  constructor({ run, visitor, overlap }: Omit<OpenRun, "seen">, host: Host, { signal, shared }: FetchOptions) {
    this.#run = run;
    this.#visitor = visitor;
    this.#overlap = overlap;
    this.#host = host;
    this.#load = shared?.load ?? new Load(run.budget);
    setMaxListeners(0, this.#abort.signal);
    if (signal?.aborted) this.#halt();
    signal?.addEventListener("abort", this.#halt);
    this.#ended.signal.addEventListener("abort", () => signal?.removeEventListener("abort", this.#halt));
    if (shared?.stop.aborted) this.#stop.abort();
    shared?.stop.addEventListener("abort", () => this.#stop.abort());
    if (shared) {
      this.#mayLeave = false;
      this.#signals.left = shared.left?.then(() => {
        this.#mayLeave = true;
        this.#onChange();
      });
      return;
    }
    if (!overlap) void this.#watchTime();
    void untilEnded(run, this.#ended.signal).then(() => this.#ended.signal.aborted || this.#halt());
  }

  async findSitemaps(entry: Extract<Entry, { kind: "sitemaps" }>): Promise<void> {
    const urls = await sitemapsOf(this.#visitor, this.#host, entry.origin, this.#signals);
    if (urls) this.fetched.sitemaps.push({ urls, entry });
    else this.fetched.leftovers.push({ entries: [entry] });
    this.fetched.progressed ||= urls !== undefined;
  }

  async fetch(entries: FetchEntry[], onStarted?: () => void): Promise<void> {
    const { health } = this.#host.state;
    for (const { prepare } of this.#visitor.stages) await prepare?.(this.#run, entries);
    const fresh = await this.#pairTwins(entries.filter((entry) => !this.#takeOver(entry)));
    const { admitted, later } = await this.#admit(fresh);
    const unstarted = await this.#start(await this.#probe(admitted), false);
    onStarted?.();
    await this.#waitForAnswers();
    if (this.#failure) throw this.#failure.error;

    if (health.outage && !this.#abort.signal.aborted)
      for (const entry of unstarted.splice(0)) await this.#postpone(entry);
    const size = this.#host.batchSize;
    this.fetched.leftovers.push(
      { entries: this.#handOver(), alone: true, first: true, inFlight: true },
      { entries: [...unstarted, ...later], size, first: true },
      { entries: this.#retries, size, ...(this.#retryAt > 0 && { notBefore: this.#retryAt }) },
    );
  }

  /** Stops the timers, and any request that no later step has been left. */
  end(): void {
    // With no reason given, each abort makes an error and its stack.
    this.#ended.abort("ended");
    if (this.#flights.size) this.#halt();
  }

  readonly #halt = (): void => {
    this.#stop.abort();
    this.#abort.abort();
    for (const flight of this.#flights.values()) flight.abort();
  };

  async #watchTime(): Promise<void> {
    await this.#run.ports.clock.sleep(this.#run.budget.fetchMs, this.#ended.signal);
    this.#timeIsUp = true;
    this.#checkBudget();
  }

  #checkBudget(): void {
    if (this.#load.full || this.#timeIsUp) this.#stop.abort();
    this.#onChange();
  }

  /** Returns the entries that need not wait for another's answer. */
  async #pairTwins(entries: FetchEntry[]): Promise<FetchEntry[]> {
    const firsts = await findFirsts(this.#run, entries);
    for (const [entry, first] of firsts) {
      if ("again" in first) this.#take(first);
      else this.#firsts.set(entry, first);
    }
    return entries.filter((entry) => !firsts.has(entry) || this.#firsts.has(entry));
  }

  /** Records the entries that may not be asked for. */
  async #admit(entries: FetchEntry[]): Promise<Record<"admitted" | "later", FetchEntry[]>> {
    const admit = admitter(this.#visitor, this.#host, this.#signals);
    const sorted = { admitted: [] as FetchEntry[], later: [] as FetchEntry[] };
    for (const entry of entries) {
      const admission = await admit(entry);
      if (typeof admission === "string") sorted[admission].push(entry);
      else await this.#refuse(entry, admission);
    }
    return sorted;
  }

  /** In an outage, asks for a few entries to see whether it is over. Returns the rest. */
  async #probe(entries: FetchEntry[]): Promise<FetchEntry[]> {
    const { spec, ports } = this.#run;
    const { health } = this.#host.state;
    const startedAt = ports.clock.now();
    const probes = chooseProbes(entries, health, spec.concurrency, startedAt);
    if (!probes.length) return entries;
    const unstarted = await this.#start(probes, true);
    await this.#until(() => this.#flights.size === 0 || this.#mayLeave === true);
    noteProbed(health, startedAt, ports.clock.now());
    return entries.filter((entry) => !probes.includes(entry) || unstarted.includes(entry));
  }

  /** Starts requests as the gate allows. Returns the entries that it did not start. */
  async #start(entries: FetchEntry[], probing: boolean): Promise<FetchEntry[]> {
    const host = this.#host;
    const { gate, state } = host;
    if (!entries.length) return [];
    // Had before the first slot is taken, so that no wait comes between a slot and its request.
    const requester = await this.#visitor.requester();
    const isDown = (): boolean => !probing && state.health.outage !== undefined;
    for (const [index, entry] of entries.entries()) {
      if (isDown() || !(await gate.enter(this.#run.budget.waitMs, this.#stop.signal))) return entries.slice(index);
      if (isDown()) {
        gate.leave();
        return entries.slice(index);
      }
      // A page that was read since its admission may have shown that it acts.
      const harm = this.#visitor.guard.refusalOf(entry);
      if (harm) {
        gate.leave();
        await this.#refuse(entry, harm);
        continue;
      }
      // The slot is held until the answer is dealt with, so that bodies cannot pile up behind a slow store.
      const options = { requester, signal: this.#abort.signal, first: this.#firsts.get(entry) };
      const visiting = visit(this.#visitor, host, entry, options).finally(() => gate.leave());
      this.#await(entry, { visit: visiting, abort: () => this.#abort.abort() });
    }
    return [];
  }

  #await(entry: FetchEntry, flight: Flight): void {
    this.#flights.set(entry, flight);
    flight.visit.then(
      (outcome) => {
        if (this.#flights.delete(entry)) this.#take(outcome);
      },
      (error: unknown) => {
        if (!this.#flights.delete(entry)) return;
        this.#failure ??= { error };
        this.#halt();
        this.#onChange();
      },
    );
  }

  #take(outcome: Visit | Again): void {
    // Where steps overlap, the time limits only how long an answer waits for its commit.
    if (this.#taken++ === 0 && this.#overlap && this.#mayLeave === undefined) void this.#watchTime();
    this.fetched.progressed = true;
    if ("again" in outcome) {
      this.#retries.push(outcome.again);
      this.#retryAt = Math.max(this.#retryAt, outcome.notBefore ?? 0);
    } else {
      this.#load.add(outcome);
      const slowed = this.#host.takeSlowed();
      this.fetched.visits.push(slowed ? { ...outcome, tallies: { ...outcome.tallies, ...slowed } } : outcome);
    }
    this.#checkBudget();
  }

  async #refuse(entry: FetchEntry, refusal: Refusal): Promise<void> {
    this.#take(await refuse(this.#visitor, entry, refusal));
  }

  async #postpone(entry: FetchEntry): Promise<void> {
    const { spec, ports } = this.#run;
    const outcome = postpone(entry, this.#host.state.health, spec.retries, ports.random);
    if ("refusal" in outcome) await this.#refuse(entry, outcome.refusal);
    else this.#take({ again: outcome.again, notBefore: ports.clock.now() + outcome.waitMs });
  }

  async #until(condition: () => boolean): Promise<void> {
    while (!condition()) {
      await new Promise<void>((resolve) => {
        this.#onChange = resolve;
      });
    }
  }

  /** Where steps overlap, a slow request keeps neither the others from being committed nor their links from the queue. */
  async #waitForAnswers(): Promise<void> {
    const landed = (): boolean => this.#flights.size === 0;
    const mayLeave = (): boolean =>
      (this.#mayLeave ?? (this.#overlap !== undefined && this.#taken > 0)) && !this.#abort.signal.aborted;
    await this.#until(() => landed() || mayLeave());
    while (!landed() && mayLeave() && !this.#stop.signal.aborted) {
      let lingered = false;
      const timer = new AbortController();
      void this.#run.ports.clock
        .sleep(LINGER_MS[this.#taken < MANY_ANSWERS ? "few" : "many"], timer.signal)
        .then(() => {
          lingered = true;
          if (!timer.signal.aborted) this.#onChange();
        });
      await this.#until(() => landed() || lingered || this.#stop.signal.aborted);
      timer.abort("ended");
      if (this.#host.gate.hungry) break;
    }
    if (!mayLeave()) await this.#until(landed);
  }

  #handOver(): FetchEntry[] {
    const entries = [...this.#flights.keys()];
    for (const [entry, flight] of this.#flights) this.#overlap?.handOver(this.#run.id, this.#host, entry, flight);
    this.#flights.clear();
    return entries;
  }

  #takeOver(entry: FetchEntry): boolean {
    const flight = this.#overlap?.takeOver(this.#run.id, entry);
    if (!flight) return false;
    this.#await(entry, flight);
    if (this.#abort.signal.aborted) flight.abort();
    return true;
  }
}
