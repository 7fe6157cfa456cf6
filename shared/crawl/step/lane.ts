// The fetch stage of a lane: its hosts side by side, each under its own limits, within one budget.
import { setMaxListeners } from "node:events";
import { type Host, loadHost } from "../fetch/host.ts";
import { Overlap } from "../fetch/overlap.ts";
import type { LaneBudget } from "../rules/budget.ts";
import { hostOfEntry, laneOf } from "../rules/lanes.ts";
import type { Entry } from "../stored/model.ts";
import type { Leftover } from "../stored/pack.ts";
import { type Fetched, fetchBatch, untilEnded } from "./batch.ts";
import { Load } from "./load.ts";
import type { OpenRun } from "./worker.ts";

/** One host's share of the step. */
interface Part {
  entries: Entry[];
  /** The most requests that it has in flight. */
  width: number;
  /** When each request in flight began, in the lane's calm time. */
  flying: Set<{ since: number }>;
  host?: Host;
  ended?: Promise<unknown>;
}

/** What a late host gets beyond the spec's `timeout`, to commit, before another worker may have it. */
const HOLD_MS = 30_000;
/** So often within its patience does the lane look at its hosts. */
const LOOKS = 6;

export class Lane {
  /** The hosts that it did not wait for. The caller must see their requests, in `overlap`, to their end. */
  readonly late: Host[] = [];
  readonly overlap = new Overlap();
  readonly #fetched: Fetched & { apart: string[] } = {
    visits: [],
    sitemaps: [],
    leftovers: [],
    apart: [],
    progressed: false,
  };
  readonly #retries: Leftover = { entries: [] };
  readonly #working = new Set<Part>();
  readonly #stop = new AbortController();
  readonly #abort = new AbortController();
  readonly #open: OpenRun;
  readonly #budget: LaneBudget;
  readonly #pass: number;
  readonly #load: Load;
  readonly #ended = new AbortController();
  #leave = (): void => {};
  readonly #left = new Promise<void>((resolve) => {
    this.#leave = resolve;
  });
  #finished = 0;
  /** Time in which the process had nothing else to do. An answer that waits for the processor is not late. */
  #calmMs = 0;
  #failure: { error: unknown } | undefined;
  #onChange = (): void => {};

  constructor(open: OpenRun, budget: LaneBudget, pass: number) {
    this.#open = open;
    this.#budget = budget;
    this.#pass = pass;
    this.#load = new Load(budget);
    setMaxListeners(0, this.#stop.signal, this.#abort.signal);
  }

  async fetch(name: string, entries: Entry[], signal?: AbortSignal): Promise<Fetched> {
    const waiting = new Map<string, Entry[]>();
    for (const entry of entries.filter(({ kind }) => kind === "fetch" || kind === "sitemaps")) {
      if (!waiting.get(hostOfEntry(entry))?.push(entry)) waiting.set(hostOfEntry(entry), [entry]);
    }
    for (const [host, passing] of waiting) {
      if (laneOf(host, this.#open.run.lanes as number) === name) continue;
      waiting.delete(host);
      this.#fetched.leftovers.push({ entries: passing });
      this.#fetched.progressed = true;
    }
    const ended = this.#ended;
    if (signal?.aborted) this.#halt();
    signal?.addEventListener("abort", this.#halt, { signal: ended.signal });
    void untilEnded(this.#open.run, ended.signal).then(() => ended.signal.aborted || this.#halt());
    const left = new AbortController();
    void this.#keepTime(left.signal);
    try {
      await this.#workThrough(waiting);
    } finally {
      left.abort();
    }
    if (this.#failure) throw this.#failure.error;
    this.#fetched.leftovers.push({ entries: [...waiting.values()].flat(), first: true }, this.#retries);
    return this.#fetched;
  }

  /** Once its late hosts are done too. */
  end(): void {
    this.#ended.abort();
  }

  readonly #halt = (): void => {
    this.#stop.abort();
    this.#abort.abort();
  };

  async #keepTime(signal: AbortSignal): Promise<void> {
    const { clock } = this.#open.run.ports;
    const ms = Math.ceil(this.#budget.patienceMs / LOOKS);
    while (!signal.aborted) {
      const before = clock.now();
      await clock.sleep(ms, signal);
      if (clock.now() - before <= 1.5 * ms) this.#calmMs += ms;
      this.#onChange();
    }
  }

  /** Starts hosts while there is room, until only late ones are at work. */
  async #workThrough(waiting: Map<string, Entry[]>): Promise<void> {
    const { clock } = this.#open.run.ports;
    const { fetchMs, patienceMs, requests } = this.#budget;
    const startedAt = clock.now();
    const alone = waiting.size === 1;
    const isLate = ({ flying }: Part): boolean => [...flying].some(({ since }) => this.#calmMs - since >= patienceMs);
    for (;;) {
      const age = clock.now() - startedAt;
      const prompt = [...this.#working].filter((part) => !isLate(part));
      // Once most hosts are done, their links should not wait for the few that have more to do.
      const mostlyDone = !waiting.size && age >= patienceMs && prompt.length <= this.#finished;
      if (this.#load.full || age >= fetchMs || mostlyDone) this.#stop.abort();
      let room = requests - prompt.reduce((sum, { width }) => sum + width, 0);
      for (const [name, entries] of waiting) {
        if (room <= 0 || this.#stop.signal.aborted) break;
        waiting.delete(name);
        const part = this.#start(name, entries, alone);
        prompt.push(part);
        room -= part.width;
      }
      if (this.#abort.signal.aborted ? !this.#working.size : !prompt.length) return this.#leaveLateHosts();
      await new Promise<void>((resolve) => {
        this.#onChange = resolve;
      });
    }
  }

  #start(name: string, entries: Entry[], alone: boolean): Part {
    const { spec } = this.#open.run;
    const part: Part = {
      entries,
      width: spec.delay ? 1 : Math.min(entries.length, spec.concurrency),
      flying: new Set(),
    };
    this.#working.add(part);
    part.ended = this.#fetchHost(name, part, alone)
      .then((fetched) => this.#take(part.host as Host, fetched))
      .catch((error: unknown) => {
        this.#failure ??= { error };
        this.#halt();
      })
      .then(() => {
        this.#working.delete(part);
        this.#onChange();
      });
    return part;
  }

  async #fetchHost(name: string, part: Part, alone: boolean): Promise<Fetched> {
    const { run, visitor } = this.#open;
    const { entries, flying } = part;
    const host = await loadHost(visitor, name, this.#pass);
    part.host = host;
    // Such a backlog fills steps of its own.
    if (entries.length > (alone ? host.batchSize : run.budget.batchSize)) await setApart(host);
    if (host.state.apart) return { visits: [], sitemaps: [], leftovers: [{ entries, first: true }], progressed: true };
    host.onRequest = () => {
      const flight = { since: this.#calmMs };
      flying.add(flight);
      return () => flying.delete(flight);
    };
    const shared = { load: this.#load, stop: this.#stop.signal, left: this.#left };
    return fetchBatch({ run, visitor, overlap: this.overlap }, host, entries, { signal: this.#abort.signal, shared });
  }

  /** A lane is never deferred, so a host that has to wait goes apart with what it has left. */
  async #take(host: Host, { visits, sitemaps, leftovers, progressed }: Fetched): Promise<void> {
    const all = this.#fetched;
    const left = leftovers.filter(({ entries }) => entries.length);
    const dueAt = Math.max(host.gate.nextAt, ...left.map(({ notBefore = 0 }) => notBefore));
    if (left.length && dueAt - this.#open.run.ports.clock.now() > this.#budget.waitMs) await setApart(host);
    if (host.state.apart) all.apart.push(host.name);
    else if (!left.some(({ notBefore }) => !notBefore)) this.#finished++;
    for (const leftover of left) {
      if (host.state.apart || !leftover.notBefore) all.leftovers.push(leftover);
      else {
        this.#retries.entries.push(...leftover.entries);
        this.#retries.notBefore = Math.max(this.#retries.notBefore ?? 0, leftover.notBefore);
      }
    }
    all.visits.push(...visits);
    all.sitemaps.push(...sitemaps);
    all.progressed ||= progressed || host.state.apart === true;
  }

  /** A late host's requests go into a child batch, so a death loses nothing but them. */
  async #leaveLateHosts(): Promise<void> {
    const { spec, ports } = this.#open.run;
    const parts = [...this.#working] as Required<Part>[];
    this.#stop.abort();
    for (const { host } of parts) {
      this.late.push(host);
      // Each stores this as it ends, before any batch of the host's own exists.
      Object.assign(host.state, { apart: true, heldUntil: ports.clock.now() + spec.timeout * 1000 + HOLD_MS });
    }
    this.#leave();
    await Promise.all(parts.map(({ ended }) => ended));
  }
}

/** Stored before any batch of the host's own exists, so that it never has two workers. */
async function setApart(host: Host): Promise<void> {
  if (host.state.apart) return;
  host.state.apart = true;
  await host.write();
}
