// The local home's own runner and queue, in a process that is killed, stopped with Ctrl-C and started again.
import assert from "node:assert/strict";
import type { Crawl } from "../../../shared/crawl/stored/model.ts";
import type { Queue } from "../../../shared/crawl/stored/ports.ts";
import { copy } from "./memory.ts";
import type { Process } from "./process.ts";
import type { Runner, World } from "./world.ts";

export class Laptop implements Runner {
  /** Only the process that holds the crawl's lock has a queue. */
  readonly queue: Queue = { send: async () => {} };
  readonly #world: World;
  readonly #driven = new Set<number>();
  #holder: Process | undefined;
  /** A delete keeps any further process from taking the crawl up. */
  #barred = false;

  constructor(world: World) {
    this.#world = world;
  }

  watch({ run }: Crawl, pass: number): void {
    if (this.#driven.has(pass)) return;
    this.#driven.add(pass);
    void this.#driveToTheEnd(run, pass);
  }

  busy(): () => boolean {
    this.#barred = true;
    return () => this.#locked;
  }

  /** Nothing of a local process can write once its lock is free. */
  get #locked(): boolean {
    return this.#holder !== undefined && (this.#holder.alive || this.#holder.quietAt >= this.#world.clock.now());
  }

  async #driveToTheEnd(run: string, pass: number): Promise<void> {
    const world = this.#world;
    for (let ended = false; !ended; ) {
      ended = await world.persist("laptop", this.queue, async (process) => {
        while (this.#locked) await process.sleep(1000);
        this.#holder = process;
        return this.#barred || this.#drive(process, run, pass);
      });
    }
  }

  /** False if the user pressed Ctrl-C. */
  async #drive(process: Process, run: string, pass: number): Promise<boolean> {
    const world = this.#world;
    const { engine, clock, dice } = world;
    const queue = new engine.LocalQueue(engine.database());
    const send: Queue["send"] = async (messages) => (process.alive ? queue.send(copy(messages)) : undefined);
    process.ports.queue = { send: (messages) => process.call("send", send, [messages]) };
    engine.keepTime(clock.now, (ms, run) => clock.after(ms, () => process.alive && run()));
    const stop = new AbortController();
    if (world.strikes("interrupt")) clock.after(dice.int(0, dice.pick([300, 5000])), () => stop.abort());

    await new engine.Runner(world.worker(process), queue, run, () => {}).run(pass, stop.signal);
    if (await engine.finish(process.ports, run, pass)) return true;
    if (world.memory.data(run).counter?.pass !== pass) return true;
    assert.ok(stop.signal.aborted, "the runner stopped with batches pending");
    return false;
  }
}
