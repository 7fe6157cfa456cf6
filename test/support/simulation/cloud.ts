// Separate workers behind a FIFO queue, and a watcher that does what the state machine does.

import type { StepResult } from "../../../shared/crawl/step/step.ts";
import type { Worker } from "../../../shared/crawl/step/worker.ts";
import type { Crawl, Message } from "../../../shared/crawl/stored/model.ts";
import type { Queue } from "../../../shared/crawl/stored/ports.ts";
import { copy } from "./memory.ts";
import { Process } from "./process.ts";
import type { Runner, World } from "./world.ts";

const VISIBILITY_MS = 15_000;

interface Group {
  messages: Message[];
  /** Some of its messages are in flight or deferred. */
  held: boolean;
}

export class Cloud implements Runner {
  readonly #world: World;
  readonly #groups = new Map<string, Group>();
  readonly #warm: { process: Process; worker: Worker }[] = [];
  readonly #steps = new Set<{ by: Process }>();
  readonly #sent = new Set<string>();
  readonly #executions = new Set<string>();

  constructor(world: World) {
    this.#world = world;
  }

  readonly queue: Queue = {
    send: async (messages) => {
      const world = this.#world;
      for (const message of messages) {
        this.#sent.add(message.batch);
        if (world.strikes("loss")) continue;
        this.#enqueue(message);
        if (world.strikes("duplicate"))
          world.clock.after(world.dice.pick([0, 100, 60_000]), () => this.#enqueue(message));
      }
    },
  };

  /** A sweep makes up for lost messages. It must not be what hides a batch that no step sent. */
  readonly #sweeps: Queue = {
    send: (messages) => {
      const unsent = messages.find(({ batch, parent }) => parent && !this.#sent.has(batch));
      if (unsent) this.#world.fault ??= new Error(`no step sent batch ${unsent.batch}`);
      return this.queue.send(messages);
    },
  };

  #enqueue(message: Message): void {
    const world = this.#world;
    const name = `${message.run} ${message.host}`;
    const group = this.#groups.get(name) ?? { messages: [], held: false };
    this.#groups.set(name, group);
    const { length } = group.messages;
    group.messages.splice(length && world.strikes("reorder") ? world.dice.int(0, length) : length, 0, copy(message));
    if (!group.held) this.#hold(group, world.dice.pick([1, 10, 10, 300]));
  }

  #hold(group: Group, ms: number): void {
    group.held = true;
    this.#world.clock.after(ms, () => void this.#deliver(group));
  }

  async #deliver(group: Group): Promise<void> {
    const world = this.#world;
    const { dice, clock } = world;
    const received = group.messages.splice(0, dice.pick([1, 3, 10, 30]));
    group.held = received.length > 0;
    if (!received[0]) return;
    const rivalled = received.slice(dice.int(0, received.length - 1));
    if (
      world.strikes(
        "rival",
        rivalled.map(({ batch }) => batch),
      )
    ) {
      clock.after(dice.pick([0, 10, 40, 150]), () => void this.#invoke(rivalled));
    }
    const { left, ms } = await this.#invoke(received);
    const deadLettered =
      left === received && world.scenario.rates.loss > 0 && world.strikes("loss", [], world.scenario.weakSpot);
    group.messages.unshift(...left.slice(Number(deadLettered)));
    this.#hold(group, ms);
  }

  /** Returns the messages that are not done, and how long they stay hidden. A death leaves them all. */
  #invoke(received: Message[]): Promise<{ left: Message[]; ms: number }> {
    const world = this.#world;
    const [warm] = this.#warm.splice(world.dice.int(0, this.#warm.length), 1);
    const process = warm?.process.alive ? warm.process : new Process(world, "worker", this.queue);
    const worker = warm?.process === process ? warm.worker : world.worker(process);
    const late: Promise<unknown>[] = [];
    const work = async (): Promise<{ left: Message[]; ms: number }> => {
      let left = received;
      while (left[0]) {
        const result = await this.#step(process, worker, copy(left), late);
        if (!result) return { left, ms: 1000 };
        if ("deferUntil" in result) return { left, ms: Math.max(100, result.deferUntil - world.clock.now()) };
        left = left.filter(({ batch }) => !result.done.includes(batch));
      }
      return { left, ms: 1 };
    };
    return new Promise((resolve) => {
      process.onDeath = () => resolve({ left: received, ms: world.dice.pick([10, VISIBILITY_MS]) });
      void work().then(async (outcome) => {
        // The group goes on while this worker sees its late hosts to their end.
        resolve(outcome);
        await Promise.all(late);
        if (this.#warm.length < 4) this.#warm.push({ process, worker });
      });
    });
  }

  /** Undefined if the step rejected. */
  async #step(
    by: Process,
    worker: Worker,
    [message, ...waiting]: Message[],
    late: Promise<unknown>[],
  ): Promise<StepResult | undefined> {
    const world = this.#world;
    const step = { by };
    const stop = new AbortController();
    if (world.strikes("interrupt")) world.clock.after(world.dice.int(0, 300), () => stop.abort());
    world.trace?.(`step ${JSON.stringify(message)}`);
    this.#steps.add(step);
    const onLate = (records: Promise<number>): void => {
      const lateStep = { by };
      world.note("a late host");
      this.#steps.add(lateStep);
      late.push(records.catch((error) => world.excuse(error)).finally(() => this.#steps.delete(lateStep)));
    };
    if (message?.rollCall) world.note("a roll call");
    if (message?.host.startsWith("#")) world.note("a lane's step");
    try {
      const lowMemory = world.dice.chance(0.1);
      const result = await world.engine.queuedStep(worker, message as Message, waiting, {
        signal: stop.signal,
        onLate,
        lowMemory,
      });
      if ("deferUntil" in result) world.note("deferral");
      return result;
    } catch (error) {
      return void world.excuse(error);
    } finally {
      this.#steps.delete(step);
      by.attempts.delete(message?.batch ?? "");
    }
  }

  busy(): () => boolean {
    const running = [...this.#steps];
    return () => running.some((step) => this.#steps.has(step) && step.by.alive);
  }

  watch({ run }: Crawl, pass: number): void {
    if (this.#executions.has(`${run} ${pass}`)) return;
    this.#executions.add(`${run} ${pass}`);
    void this.#execute(run, pass);
  }

  async #execute(run: string, pass: number): Promise<void> {
    const world = this.#world;
    const { engine, clock, memory } = world;
    const goesOn = (): boolean => {
      const { counter } = memory.data(run);
      return counter?.state === "running" && counter.pass === pass && counter.pending > 0;
    };
    let watch = await world.persist("review", this.#sweeps, ({ ports }) => engine.review(ports, { run, pass }));
    while (goesOn()) {
      for (let reads = 0; reads < 5 && !watch.sweeping && goesOn(); reads++)
        await clock.sleep(watch.waitSeconds * 2000);
      watch = await world.persist("review", this.#sweeps, ({ ports }) => engine.review(ports, copy(watch)));
      if (watch.stalled) world.note("stall");
    }
    await world.persist("finish", this.queue, ({ ports }) => engine.finish(ports, run, pass));
  }
}
