// Fetches a batch's entries under their host's limits, until the step's budget is spent.
import { setMaxListeners } from "node:events";
import { robotsAllow } from "../../web/robots.ts";
import { hostOf, MAX_URL_LENGTH, originOf } from "../../web/url.ts";
import { chooseProbes, noteProbed, passesOf } from "../rules/outage.ts";
import { backoffMs } from "../rules/retries.ts";
import type { Run } from "../run.ts";
import { rowKey } from "../stored/keys.ts";
import type { FetchEntry, Recorded } from "../stored/model.ts";
import type { PackWriter } from "../stored/pack.ts";
import { type Host, holdHost } from "./host.ts";
import { type Refusal, refused, type Visited } from "./record.ts";
import { robotsOf, type Signals } from "./robots.ts";
import { markChange, type Visit, visit } from "./visit.ts";

/** A request under way. Where steps overlap, a later step may take it over. */
export interface Flight {
  visit: Promise<Visit>;
  abort(): void;
  /** Lets go of its host, once a step has taken it over. */
  letGo?(): void;
}

export interface FetchOptions {
  /** Stops the fetching. What has been fetched is committed, and the rest goes on in a child batch. */
  signal?: AbortSignal;
  /** Called once the step will start no more requests. */
  onStarted?(): void;
}

const CANCEL_POLL_MS = 1500;
/** How long answers wait for slower ones, while their host has nothing else to do. */
const LINGER_MS = 100;
/** Most links of a step are repeats, so it may gather this many for each that it may offer. */
const LINKS_PER_OFFER = 4;

const keyOf = (entry: FetchEntry): string => `${entry.round ?? 0} ${rowKey(entry.url, entry.request)}`;

export class Fetching {
  /** Whether anything came of the entries, so that the step is worth a commit. */
  progressed = false;
  readonly visited: Visited[] = [];
  readonly signals: Signals;
  readonly #run: Run;
  readonly #host: Host;
  readonly #writer: PackWriter;
  readonly #stop = new AbortController();
  readonly #abort = new AbortController();
  readonly #ended = new AbortController();
  readonly #flights = new Map<FetchEntry, Flight>();
  readonly #earlier = new Map<FetchEntry, Recorded | undefined>();
  readonly #retries: FetchEntry[] = [];
  #retryAt = 0;
  #timeIsUp = false;
  #failure: { error: unknown } | undefined;
  #onChange = (): void => {};

  constructor(run: Run, host: Host, writer: PackWriter, signal?: AbortSignal) {
    this.#run = run;
    this.#host = host;
    this.#writer = writer;
    this.signals = { stop: this.#stop.signal, abort: this.#abort.signal };
    setMaxListeners(0, this.#abort.signal);
    if (signal?.aborted) this.#halt();
    signal?.addEventListener("abort", this.#halt);
    this.#ended.signal.addEventListener("abort", () => signal?.removeEventListener("abort", this.#halt));
    if (!run.budget.overlap) void this.#watchTime();
    void this.#watchState();
  }

  async fetch(entries: FetchEntry[], onStarted?: () => void): Promise<void> {
    const run = this.#run;
    const { clock } = run.ports;
    const { health } = this.#host.state;
    await this.#readEarlier(entries);
    let waiting = await this.#admit(entries.filter((entry) => !this.#takeOver(entry)));

    const probes = chooseProbes(waiting.allowed, health, run.spec.concurrency, clock.now());
    if (probes.length) {
      const startedAt = clock.now();
      const unstarted = await this.#start(probes, true);
      await this.#until(() => this.#flights.size === 0);
      noteProbed(health, startedAt, clock.now());
      const allowed = waiting.allowed.filter((entry) => !probes.includes(entry) || unstarted.includes(entry));
      waiting = { ...waiting, allowed };
    }
    const unstarted = await this.#start(waiting.allowed, false);
    onStarted?.();
    await this.#waitForAnswers();
    if (this.#failure) throw this.#failure.error;

    if (health.outage && !this.#abort.signal.aborted) for (const entry of unstarted.splice(0)) this.#passOver(entry);
    const size = this.#host.batchSize;
    this.#writer.pack.sequel.leftovers.push(
      { entries: this.#handOver(), alone: true, first: true },
      { entries: [...unstarted, ...waiting.unknown], size, first: true },
      { entries: this.#retries, size, ...(this.#retryAt > 0 && { notBefore: this.#retryAt }) },
    );
  }

  /** Stops the timers, and any request that no later step has been left. */
  end(): void {
    this.#ended.abort();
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

  async #watchState(): Promise<void> {
    const { ports, store } = this.#run;
    for (;;) {
      await ports.clock.sleep(CANCEL_POLL_MS, this.#ended.signal);
      if (this.#ended.signal.aborted) return;
      // A fault of the store will show at the commit.
      const counter = await store.counter().catch(() => ({ state: "running" }));
      if (counter?.state !== "running") return this.#halt();
    }
  }

  #checkBudget(): void {
    const { packBytes, offers } = this.#run.budget;
    const full = this.#writer.bytes >= packBytes || this.#writer.links >= offers * LINKS_PER_OFFER;
    if (full || this.#timeIsUp) this.#stop.abort();
    this.#onChange();
  }

  async #readEarlier(entries: FetchEntry[]): Promise<void> {
    const { sinceRun, ports } = this.#run;
    if (!sinceRun || !entries.length) return;
    const keys = entries.map(({ url, request }) => rowKey(url, request));
    const rows = await ports.store(sinceRun).rows(keys, "stale");
    for (const [index, entry] of entries.entries()) this.#earlier.set(entry, rows[index]?.record);
  }

  /** Records the entries that may not be asked for. Those whose robots.txt is not known yet must wait. */
  async #admit(entries: FetchEntry[]): Promise<{ allowed: FetchEntry[]; unknown: FetchEntry[] }> {
    const run = this.#run;
    const verdicts = new Map<string, Awaited<ReturnType<typeof robotsOf>>>();
    const sorted = { allowed: [] as FetchEntry[], unknown: [] as FetchEntry[] };
    for (const entry of entries) {
      if (entry.url.length > MAX_URL_LENGTH) {
        this.#refuse(entry, {
          outcome: "skipped",
          reason: "url-too-long",
          detail: `over ${MAX_URL_LENGTH} characters`,
        });
        continue;
      }
      const origin = originOf(entry.url);
      if (run.spec.robots && !verdicts.has(origin)) {
        verdicts.set(origin, await robotsOf(run, this.#host, origin, this.signals));
      }
      const verdict = verdicts.get(origin);
      if (!run.spec.robots) sorted.allowed.push(entry);
      else if (!verdict) sorted.unknown.push(entry);
      else if ("refusal" in verdict) this.#refuse(entry, verdict.refusal);
      else if (robotsAllow(verdict.robots, entry.url)) sorted.allowed.push(entry);
      else this.#refuse(entry, { outcome: "skipped", reason: "robots", detail: "robots.txt disallows it" });
    }
    return sorted;
  }

  /** Starts requests as the gate allows. Returns the entries that it did not start. */
  async #start(entries: FetchEntry[], probing: boolean): Promise<FetchEntry[]> {
    const run = this.#run;
    const host = this.#host;
    const { gate, state } = host;
    if (!entries.length) return [];
    const requester = await run.requester();
    const isDown = (): boolean => !probing && state.health.outage !== undefined;
    for (const [index, entry] of entries.entries()) {
      if (isDown() || !(await gate.enter(run.budget.waitMs, this.#stop.signal))) return entries.slice(index);
      if (isDown()) {
        gate.leave();
        return entries.slice(index);
      }
      // The place is held until the answer is dealt with, so that bodies cannot pile up behind a slow store.
      const options = { requester, signal: this.#abort.signal, earlier: this.#earlier.get(entry) };
      const visited = visit(run, host, entry, options).finally(() => gate.leave());
      this.#await(entry, { visit: visited, abort: () => this.#abort.abort() });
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

  #take(outcome: Visit): void {
    // Where steps overlap, the time limits only how long an answer waits for its commit.
    if (this.#run.budget.overlap && !this.progressed) void this.#watchTime();
    this.progressed = true;
    if ("again" in outcome) {
      this.#retries.push(outcome.again);
      this.#retryAt = Math.max(this.#retryAt, outcome.notBefore ?? 0);
    } else {
      this.#writer.add(outcome);
      this.visited.push({
        result: outcome.result,
        found: outcome.found,
        calls: outcome.calls,
        following: outcome.following,
      });
    }
    this.#checkBudget();
  }

  #refuse(entry: FetchEntry, refusal: Refusal): void {
    this.#take(markChange(this.#run, refused(entry, refusal), this.#earlier.get(entry)));
  }

  /** In an outage, being passed over counts like a failed try. */
  #passOver(entry: FetchEntry): void {
    const { spec, ports } = this.#run;
    const { health } = this.#host.state;
    const passes = passesOf(entry, health) + 1;
    if (passes > Math.max(1, spec.retries)) {
      const detail = `the host answered none of its last ${health.failures} requests`;
      this.#refuse(entry, { outcome: "failed", reason: "host-down", detail, retryable: true });
    } else {
      const again = { ...entry, outage: { since: health.outage?.since ?? 0, passes } };
      this.#take({ again, notBefore: ports.clock.now() + backoffMs(passes + 2, ports.random) });
    }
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
    const { budget, ports } = this.#run;
    const landed = (): boolean => this.#flights.size === 0;
    const mayLeave = (): boolean => budget.overlap && this.progressed && !this.#abort.signal.aborted;
    await this.#until(() => landed() || mayLeave());
    while (!landed() && mayLeave() && !this.#stop.signal.aborted) {
      let lingered = false;
      const timer = new AbortController();
      void ports.clock.sleep(LINGER_MS, timer.signal).then(() => {
        lingered = true;
        if (!timer.signal.aborted) this.#onChange();
      });
      await this.#until(() => landed() || lingered || this.#stop.signal.aborted);
      timer.abort();
      if (this.#host.gate.hungry) break;
    }
    if (!mayLeave()) await this.#until(landed);
  }

  #handOver(): FetchEntry[] {
    const run = this.#run;
    const entries = [...this.#flights.keys()];
    for (const [entry, flight] of this.#flights) {
      // Its gate must outlive this step.
      const { letGo } = holdHost(run, hostOf(entry.url), this.#host.state.pass);
      run.flights.set(keyOf(entry), { ...flight, letGo });
    }
    this.#flights.clear();
    return entries;
  }

  #takeOver(entry: FetchEntry): boolean {
    const { flights } = this.#run;
    const flight = flights.size ? flights.get(keyOf(entry)) : undefined;
    if (!flight) return false;
    flights.delete(keyOf(entry));
    flight.letGo?.();
    this.#await(entry, flight);
    if (this.#abort.signal.aborted) flight.abort();
    return true;
  }
}
