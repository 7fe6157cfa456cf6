// Separate workers behind a FIFO queue, and a watcher that does what the state machine does.

import type { Delivery, Invocation, Silence } from "../../../shared/crawl/receive/invocation.ts";
import type { Worker } from "../../../shared/crawl/step/worker.ts";
import { decodeMessage, encodeMessage, type Message } from "../../../shared/crawl/stored/message.ts";
import type { Crawl } from "../../../shared/crawl/stored/model.ts";
import type { Queue } from "../../../shared/crawl/stored/ports.ts";
import { copy } from "./memory.ts";
import { Process } from "./process.ts";
import type { Runner, World } from "./world.ts";

const VISIBILITY_MS = 15_000;

interface Group {
  deliveries: Delivery[];
  /** Some of its messages are in flight or deferred. */
  held: boolean;
}

/** A group's share of a receive. */
interface Share extends Array<Delivery> {
  /** Puts back what is not done, hidden for so long. Only the first call counts. */
  end(left: Delivery[], ms: number): void;
}

interface Instance {
  process: Process;
  worker: Worker;
  silence: Silence;
}

export class Cloud implements Runner {
  readonly #world: World;
  readonly #groups = new Map<string, Group>();
  readonly #warm: Instance[] = [];
  /** The groups that a receive may give. */
  readonly #ready: Group[] = [];
  #invocations = 0;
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
    const group = this.#groups.get(name) ?? { deliveries: [], held: false };
    this.#groups.set(name, group);
    const { length } = group.deliveries;
    const at = length && world.strikes("reorder") ? world.dice.int(0, length) : length;
    group.deliveries.splice(at, 0, { message: decodeMessage(encodeMessage(message)), receives: 0 });
    if (!group.held) this.#hold(group, world.dice.pick([1, 10, 10, 300]));
  }

  #hold(group: Group, ms: number): void {
    group.held = true;
    this.#world.clock.after(ms, () => {
      group.held = group.deliveries.length > 0;
      if (group.held) this.#ready.push(group);
      this.#poll();
    });
  }

  #poll(): void {
    while (this.#ready.length && this.#invocations < (this.#world.scenario.invocations as number)) {
      this.#invocations++;
      void this.#invoke(this.#receive()).then(() => {
        this.#invocations--;
        this.#poll();
      });
    }
  }

  /** It may give fewer than are waiting. */
  #receive(): Share[] {
    const world = this.#world;
    const { dice, clock } = world;
    return this.#ready.splice(0, dice.pick([1, 1, 3])).map((group) => {
      const received = group.deliveries.splice(0, dice.pick([1, 3, 10, 30]));
      for (const delivery of received) delivery.receives++;
      const rivalled = received.slice(dice.int(0, received.length - 1));
      const batches = rivalled.map(({ message }) => message.batch);
      if (world.strikes("rival", batches))
        clock.after(
          dice.pick([0, 10, 40, 150]),
          () => void this.#invoke([Object.assign(copy(rivalled), { end() {} })]),
        );
      let ended = false;
      const end = (left: Delivery[], ms: number): void => {
        if (ended) return;
        ended = true;
        const { rates, weakSpot } = world.scenario;
        const deadLettered = left === received && rates.loss > 0 && world.strikes("loss", [], weakSpot);
        group.deliveries.unshift(...left.slice(Number(deadLettered)));
        this.#hold(group, ms);
      };
      return Object.assign(received, { end });
    });
  }

  #instance(): Instance {
    const world = this.#world;
    const [warm] = this.#warm.splice(world.dice.int(0, this.#warm.length), 1);
    if (warm?.process.alive) return warm;
    const process = new Process(world, "worker", this.queue);
    const silence = new world.engine.Silence(process.ports.clock, world.scenario.budget.lanes?.patienceMs as number);
    return { process, silence, worker: world.worker(process, silence.watch(process.fetcher)) };
  }

  /** As the fetch function does it, less its leases and its calls to SQS. A death leaves all its messages. */
  #invoke(first: Share[]): Promise<void> {
    const world = this.#world;
    const { engine, dice, clock } = world;
    const instance = this.#instance();
    const { process, silence } = instance;
    const stop = new AbortController();
    if (world.strikes("interrupt")) clock.after(dice.int(0, 300), () => stop.abort());
    const invocation = new engine.Invocation(clock.now() + dice.pick([500, 180_000, 180_000]), stop.signal);
    const inHand: Share[] = [];
    const handle = async (shares: Share[]): Promise<void> => {
      inHand.push(...shares);
      for (const delivery of shares.flat()) invocation.working.add(delivery);
      const toRun = await engine
        .groupsToRun(process.ports, shares, invocation, shares === first)
        .catch((error) => world.excuse(error) ?? shares);
      if (shares !== first) world.note("an invocation that took more");
      if (toRun.length < shares.length) world.note("a suspect that ran alone");
      await Promise.all(shares.map((share) => this.#run(instance, invocation, share, toRun.includes(share))));
    };
    return new Promise((resolve) => {
      process.onDeath = () => {
        for (const share of inHand) share.end(share, dice.pick([10, VISIBILITY_MS]));
        resolve();
      };
      const receive = (): Promise<Share[]> => Promise.resolve(this.#receive());
      void engine.takeMore(invocation, handle(first), { silence, hasMemory: () => true, receive, handle }).then(() => {
        if (this.#warm.length < 4) this.#warm.push(instance);
        resolve();
      });
    });
  }

  async #run({ process: by, worker }: Instance, invocation: Invocation, share: Share, isOurs: boolean): Promise<void> {
    const world = this.#world;
    const left = isOurs ? share.map(({ message }) => copy(message)) : [];
    const all = [...left];
    const late: Promise<unknown>[] = [];
    const during = <T>(work: Promise<T>): Promise<T | undefined> => {
      const step = { by };
      this.#steps.add(step);
      return work.catch((error) => void world.excuse(error)).finally(() => this.#steps.delete(step));
    };
    world.trace?.(`steps ${JSON.stringify(left)}`);
    const until = await during(
      world.engine.drain(worker, left, invocation, {
        onLate(records) {
          world.note("a late host");
          late.push(during(records));
        },
        onStep({ rollCall, host, batch }, result) {
          // A deferred one may be a late host's, which another step of this process is still at.
          if ("done" in result) by.attempts.delete(batch);
          if (rollCall) world.note("a roll call");
          if (host.startsWith("#")) world.note("a lane's step");
          if ("deferUntil" in result) world.note("deferral");
        },
      }),
    );
    if (until === undefined) by.attempts.delete(left[0]?.batch ?? "");
    for (const delivery of share) invocation.working.delete(delivery);
    const ms = until === undefined || !isOurs ? 1000 : until ? Math.max(100, until - world.clock.now()) : 1;
    // The group goes on while this worker sees its late hosts to their end.
    share.end(
      share.filter((_, at) => !isOurs || left.includes(all[at] as Message)),
      ms,
    );
    await Promise.all(late);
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
