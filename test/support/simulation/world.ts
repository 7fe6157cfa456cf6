// All that the parts of one simulated run share.

import type { Worker } from "../../../shared/crawl/step/worker.ts";
import type { Crawl } from "../../../shared/crawl/stored/model.ts";
import type { Queue } from "../../../shared/crawl/stored/ports.ts";
import { EPOCH, VirtualClock } from "./clock.ts";
import { Dice } from "./dice.ts";
import type { Engine } from "./engine.ts";
import { HookLog, simulatedHooks } from "./hooks.ts";
import { Memory } from "./memory.ts";
import { INJECTED, Process } from "./process.ts";
import { drawScenario, type Rates, type Scenario } from "./scenario.ts";
import { Web } from "./web.ts";

/** A crawl can only be asked to end once the faults stop. */
const MAX_FAULTS = 150;
const MILD_STRIKES = 2;
const WEAK_SPOT_RATE = 0.3;

/** What runs a crawl's steps. */
export interface Runner {
  queue: Queue;
  watch(crawl: Crawl, pass: number): void;
  /** Tells, each time that it is asked, whether a step that is running now still is. */
  busy(): () => boolean;
}

export interface Options {
  trace?(line: string): void;
  /** Changes the scenario that the seed drew. */
  stage?(scenario: Scenario): void;
  /** Breaks the ports. */
  tamper?(world: World): void;
}

export class World {
  readonly engine: Engine;
  readonly dice: Dice;
  readonly scenario: Scenario;
  readonly clock = new VirtualClock();
  readonly memory = new Memory();
  readonly web: Web;
  readonly hookLog = new HookLog();
  /** How often each kind of thing happened. */
  readonly seen: Record<string, number> = {};
  readonly trace: ((line: string) => void) | undefined;
  processes = 0;
  deleting = false;
  /** The first broken promise. */
  fault: unknown;
  #faults = 0;
  readonly #strikes = new Map<string, number>();

  constructor(engine: Engine, seed: number, { trace, stage }: Options) {
    this.engine = engine;
    this.dice = new Dice(seed);
    this.scenario = drawScenario(this.dice);
    stage?.(this.scenario);
    this.web = new Web(this);
    this.trace = trace && ((line) => trace(`${this.clock.now() - EPOCH} ${line}`));
    this.memory.hasClaims = this.scenario.home !== "cloud";
    this.memory.pageCost = this.scenario.pageCost;
    this.memory.lag = () => (this.dice.chance(this.scenario.rates.stale) ? this.dice.int(1, 3) : 0);
  }

  note(event: string, detail?: () => string): void {
    this.seen[event] = (this.seen[event] ?? 0) + 1;
    this.trace?.(`! ${event} ${detail?.() ?? ""}`);
  }

  /** Whether this fault happens now. It may leave an attempt behind on each of `batches`. */
  strikes(kind: keyof Rates, batches: string[] = [], call?: string): boolean {
    const { rates, weather, weakSpot } = this.scenario;
    const rate = call && call === weakSpot ? WEAK_SPOT_RATE : rates[kind];
    if (this.#faults >= MAX_FAULTS || !this.dice.chance(rate)) return false;
    if (weather === "mild" && batches.some((batch) => (this.#strikes.get(batch) ?? 0) >= MILD_STRIKES)) return false;
    this.mark(batches);
    this.#faults++;
    if (kind !== "death") this.note(kind);
    return true;
  }

  /** Counts a fault against the batches that it hit. */
  mark(batches: Iterable<string>): void {
    for (const batch of batches) this.#strikes.set(batch, (this.#strikes.get(batch) ?? 0) + 1);
  }

  /** The engine may pass on the errors that it was given, and miss what is being deleted. Any other is a fault. */
  excuse(error: unknown): void {
    const { StoreError, NotFoundError } = this.engine;
    const missed = this.deleting && (error instanceof StoreError || error instanceof NotFoundError);
    if (!missed && (error as Error).message !== INJECTED) this.fault ??= error;
  }

  /** Does a job in a new process, again and again until one sees it through. */
  async persist<T>(role: string, queue: Queue, job: (process: Process) => Promise<T>): Promise<T> {
    for (;;) {
      const process = new Process(this, role, queue);
      const outcome = await new Promise<{ value: T } | undefined>((resolve) => {
        process.onDeath = () => resolve(undefined);
        job(process).then(
          (value) => resolve({ value }),
          (error) => resolve(void this.excuse(error)),
        );
      });
      process.exit();
      if (outcome) return outcome.value;
      await this.clock.sleep(this.dice.int(50, 2000));
    }
  }

  worker(process: Process, fetcher = process.fetcher): Worker {
    const { ports } = process;
    const hooks = simulatedHooks(this, process);
    const { home, budget } = this.scenario;
    const overlap = home === "laptop" ? new this.engine.Overlap() : undefined;
    return this.engine.createWorker({
      ports,
      fetcher,
      hooks: async () => hooks,
      privateAddresses: "all",
      budget,
      overlap,
    });
  }
}
