// Plays the part of SQS and Lambda for one run: hands each host's messages to the step, in order.
import { setMaxListeners } from "node:events";
import { sweepAll } from "../../crawl/control/sweep.ts";
import type { Budget } from "../../crawl/rules/budget.ts";
import { DEATHS_TO_SPLIT } from "../../crawl/step/guards.ts";
import { step } from "../../crawl/step/step.ts";
import type { Worker } from "../../crawl/step/worker.ts";
import type { Batch } from "../../crawl/stored/message.ts";
import type { LocalQueue } from "./queue.ts";

/** A step commits within a second of its first answer, so that a kill costs little. */
export const LOCAL_BUDGET: Budget = {
  batchSize: 256,
  fetchMs: 1000,
  waitMs: 1000,
  packBytes: 16 * 2 ** 20,
  offers: 20_000,
  inlineBytes: 64_000,
};

const MAX_HOSTS = 2000;
/** Beyond these, a new host waits to be let in. */
const FEW_HOSTS = 8;
/** If none of its first hosts has given a record by then, all are slow, and the rest need not wait. */
const ALL_SLOW_MS = 500;
const MAX_STEPS_A_HOST = 8;
const STATE_POLL_MS = 1000;
const NOTICE_MS = 10_000;
const ALONE_WAIT_MS = 60_000;

/** A host that has messages or steps. One step at a time starts requests, while earlier ones wait for answers. */
interface HostWork {
  host: string;
  steps: number;
  feeding: boolean;
  /** It has been let in, and may begin steps without waiting in line. */
  isIn?: boolean;
  pausedUntil: number;
  timer?: NodeJS.Timeout;
}

export class Runner {
  readonly #worker: Worker;
  readonly #queue: LocalQueue;
  readonly #run: string;
  readonly #onNotice: (text: string) => void;
  readonly #stop = new AbortController();
  readonly #hosts = new Map<string, HostWork>();
  /** Those that wait to be let in. */
  readonly #waiting = new Set<HostWork>();
  readonly #running = new Set<string>();
  #admitting: NodeJS.Immediate | undefined;
  /** From when all hosts may be let in at once. Never, after the first record. */
  #allInAt: number | undefined;
  #busyHosts = 0;
  #steps = 0;
  #swept = false;
  /** The crawl has ended, so no message need wait: each is dropped, or settled if it was begun. */
  #ended = false;
  #failure: { error: unknown } | undefined;
  #onIdle = (): void => {};

  constructor(worker: Worker, queue: LocalQueue, run: string, onNotice: (text: string) => void) {
    this.#worker = worker;
    this.#queue = queue;
    this.#run = run;
    this.#onNotice = onNotice;
    setMaxListeners(0, this.#stop.signal);
  }

  get #open(): boolean {
    return this.#swept && !this.#stop.signal.aborted;
  }

  /** Runs the pass until no message is left or the signal aborts. Rejects on the first fault of the store. */
  async run(pass: number, signal?: AbortSignal): Promise<void> {
    const stop = (): void => {
      this.#stop.abort();
      this.#onIdle();
    };
    if (signal?.aborted) return;
    const unlisten = this.#queue.listen(this.#run, (message) => this.#receive(message));
    const poll = setInterval(() => this.#checkState().catch((error: unknown) => this.#fail(error)), STATE_POLL_MS);
    signal?.addEventListener("abort", stop);
    await this.#sweep(pass).catch((error: unknown) => this.#fail(error));
    while (this.#steps > 0 || (this.#hosts.size > 0 && !this.#stop.signal.aborted)) {
      await new Promise<void>((resolve) => {
        this.#onIdle = resolve;
      });
    }
    clearInterval(poll);
    for (const { timer } of this.#hosts.values()) clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
    unlisten();
    if (this.#failure) throw this.#failure.error;
    void this.#worker.overlap?.abort();
  }

  /**
   * Here a page that kills its worker takes every batch in progress with it. So a batch that has died twice
   * runs with nothing beside it, and only a death of its own can get it blamed.
   */
  async #sweep(pass: number): Promise<void> {
    const { ports } = this.#worker;
    const suspects: Batch[] = [];
    const send = async (messages: Batch[]): Promise<void> => {
      const items = await ports.store(this.#run).batches(messages.map(({ batch }) => batch));
      for (const [index, message] of messages.entries()) {
        const item = items[index];
        if (item && !item.pack && item.attempts.length >= DEATHS_TO_SPLIT) suspects.push(message);
        else this.#receive(message);
      }
    };
    await sweepAll({ ...ports, queue: { send } }, this.#run, pass);
    for (const message of suspects) await this.#runAlone(message);
    this.#swept = true;
    for (const work of this.#hosts.values()) this.#schedule(work, 0);
  }

  /** The dead process left its host reserved for a moment, which is waited out. A long pause is not. */
  async #runAlone(message: Batch): Promise<void> {
    const work = this.#workOf(message.host);
    for (let wait = 0; ; ) {
      await this.#worker.ports.clock.sleep(wait, this.#stop.signal);
      if (this.#stop.signal.aborted) return;
      this.#queue.remove(message, message.batch);
      await this.#step(work, message, [], false);
      wait = work.pausedUntil - Date.now();
      if (wait <= 0 || wait > ALONE_WAIT_MS) return;
    }
  }

  #workOf(host: string): HostWork {
    const work = this.#hosts.get(host) ?? { host, steps: 0, feeding: false, pausedUntil: 0 };
    this.#hosts.set(host, work);
    return work;
  }

  #fail(error: unknown): void {
    this.#failure ??= { error };
    this.#stop.abort();
    this.#onIdle();
  }

  async #checkState(): Promise<void> {
    if ((await this.#worker.ports.store(this.#run).counter())?.state === "running") return;
    this.#ended = true;
    for (const work of this.#hosts.values()) this.#schedule(work, 0);
  }

  #receive(message: Batch): void {
    const work = this.#workOf(message.host);
    // Its requests are in flight already, and their answers should not wait behind the queue.
    if (message.kind === "in-flight" && this.#open) void this.#step(work, message, [], false);
    else this.#queue.add(message);
    this.#schedule(work, 0);
  }

  #schedule(work: HostWork, ms: number): void {
    clearTimeout(work.timer);
    if (this.#open) work.timer = setTimeout(() => this.#advanceOrFail(work), ms);
  }

  #advanceOrFail(work: HostWork): void {
    try {
      this.#advance(work);
    } catch (error) {
      this.#fail(error);
    }
    this.#admitWaiting();
  }

  /**
   * One host in each turn of the event loop. Turns are short while the process has time to spare. When it has none,
   * more hosts would only make each answer wait, its connection expire and its step be cut into smaller ones.
   */
  #admitWaiting(): void {
    if (this.#admitting || !this.#waiting.size || !this.#open) return;
    this.#admitting = setImmediate(() => {
      this.#admitting = undefined;
      this.#allInAt ??= Date.now() + ALL_SLOW_MS;
      for (const next of this.#waiting) {
        if (this.#busyHosts >= MAX_HOSTS) return;
        this.#waiting.delete(next);
        next.isIn = true;
        this.#advanceOrFail(next);
        if (Date.now() < this.#allInAt) return;
      }
    });
  }

  /** Begins the host's next step, if it may. */
  #advance(work: HostWork): void {
    if (!this.#open || work.feeding || work.steps >= MAX_STEPS_A_HOST) return;
    if (work.steps === 0 && this.#busyHosts >= (work.isIn ? MAX_HOSTS : FEW_HOSTS)) {
      this.#waiting.add(work);
      return;
    }
    this.#waiting.delete(work);
    const now = this.#ended ? Number.MAX_SAFE_INTEGER : Date.now();
    const [message, ...waiting] =
      work.pausedUntil > now ? [] : this.#queue.peek(this.#run, work.host, now, LOCAL_BUDGET.batchSize);
    if (message) {
      this.#queue.remove(message, message.batch);
      void this.#step(work, message, waiting, true);
      return;
    }
    const dueAt = this.#queue.dueAt(this.#run, work.host);
    if (dueAt !== undefined) this.#schedule(work, Math.max(dueAt, work.pausedUntil) - now);
    else if (work.steps === 0 && this.#hosts.delete(work.host)) this.#onIdle();
  }

  async #step(work: HostWork, message: Batch, waiting: Batch[], feeds: boolean): Promise<void> {
    // A second copy beside the first would double its requests, and count as a death.
    if (this.#running.has(message.batch)) return;
    this.#running.add(message.batch);
    let feeding = feeds;
    const onStarted = (): void => {
      if (feeding) work.feeding = false;
      feeding = false;
      this.#schedule(work, 0);
    };
    work.feeding ||= feeds;
    if (work.steps++ === 0) this.#busyHosts++;
    this.#steps++;
    try {
      const result = await step(this.#worker, message, waiting, { signal: this.#stop.signal, onStarted });
      if ("done" in result && result.records > 0) this.#allInAt = Infinity;
      if ("done" in result) for (const batch of result.done.slice(1)) this.#queue.remove(message, batch);
      else this.#defer(work, message, result.deferUntil);
    } catch (error) {
      this.#fail(error);
    }
    this.#running.delete(message.batch);
    if (--work.steps === 0) this.#busyHosts--;
    onStarted();
    if (--this.#steps === 0) this.#onIdle();
  }

  #defer(work: HostWork, message: Batch, until: number): void {
    const ms = until - Date.now();
    if (ms > NOTICE_MS && until > work.pausedUntil + NOTICE_MS)
      this.#onNotice(`${work.host} may be asked again in ${Math.ceil(ms / 1000)} s`);
    work.pausedUntil = until;
    this.#queue.add(message.kind === "new" ? { ...message, kind: "rest" } : message);
  }
}
