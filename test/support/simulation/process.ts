// One process's view of the world: ports whose calls take time and go wrong. Nothing answers a dead process.
import type { Blobs, Catalog, Ports, Queue, Store } from "../../../shared/crawl/stored/ports.ts";
import type { Fetcher } from "../../../shared/web/types.ts";
import type { World } from "./world.ts";

/** A write may land this long after its caller has given up or died. */
export const LATE_MS = 20_000;

/** Calls that are atomic only for each element of their first argument. */
const PIECEWISE = new Set([
  "batches",
  "absorb",
  "rows",
  "claims",
  "claim",
  "raise",
  "record",
  "reopen",
  "remove",
  "send",
]);
/** If one of these goes wrong, an attempt may stay on its batch like that of a dead worker. */
const TALLYING = new Set(["begin", "release"]);

type Call = (...args: unknown[]) => Promise<unknown>;

export const never = <T>(): Promise<T> => new Promise(() => {});

export class Process {
  readonly ports: Ports;
  readonly fetcher: Fetcher;
  /** The batches that it has begun and neither committed nor released. */
  readonly attempts = new Set<string>();
  /** When each of its deaths and failed calls came. */
  readonly mishaps: number[] = [];
  diedAt: number | undefined;
  /** When the last of its calls will have taken effect. */
  quietAt = 0;
  onDeath = (): void => {};
  readonly #world: World;
  readonly #name: string;
  /** It dies in a call that is under way, and makes no other. */
  #doomed = false;

  constructor(world: World, role: string, queue: Queue) {
    this.#world = world;
    this.#name = `${role}${world.processes++}`;
    const { memory, clock, dice } = world;
    const { list, versions, ...blobs } = memory.blobs;
    const stores = new Map<string, Store>();
    const keysUnder = (prefix: string): Promise<string[]> => this.call("list", async () => memory.keys(prefix));
    this.ports = {
      catalog: this.#wrap<Catalog>(memory.catalog),
      store: (run) => stores.get(run) ?? (stores.set(run, this.#wrap(memory.store(run))).get(run) as Store),
      blobs: {
        ...this.#wrap<Omit<Blobs, "list">>(blobs),
        versions: versions && this.#wrap(versions),
        async *list(prefix) {
          yield* await keysUnder(prefix);
        },
      },
      queue: this.#wrap(queue),
      clock: { now: clock.now, sleep: this.sleep },
      random: dice.next,
    };
    this.fetcher = (request) => (this.alive ? world.web.fetch(this, request) : never());
  }

  get alive(): boolean {
    return this.diedAt === undefined;
  }

  sleep = (ms: number, signal?: AbortSignal): Promise<void> =>
    this.#world.clock.sleep(ms, signal).then(() => (this.alive ? undefined : never()));

  exit(): void {
    this.diedAt ??= this.#world.clock.now();
  }

  die<T>(): Promise<T> {
    if (!this.alive) return never();
    this.exit();
    this.mishaps.push(this.#world.clock.now());
    this.#world.note("death", () => this.#name);
    this.onDeath();
    return never();
  }

  #wrap<Port extends object>(port: Port): Port {
    const wrapped: Record<string, Call> = {};
    for (const [name, call] of Object.entries(port)) wrapped[name] = (...args) => this.call(name, call, args);
    return wrapped as Port;
  }

  /** Lets a call take effect after some time: whole, in part, twice, late or not at all. */
  call<T>(name: string, effect: (...args: never[]) => Promise<T>, args: unknown[] = []): Promise<T> {
    if (!this.alive || this.#doomed) return never();
    const world = this.#world;
    const { dice, clock } = world;
    if (name === "begin") this.attempts.add(args[0] as string);
    const dies = world.strikes("death", [...this.attempts], name);
    this.#doomed = dies;
    const fails = !dies && world.strikes("error", TALLYING.has(name) ? [args[0] as string] : []);
    const fate = dies || fails ? dice.pick(["before", "amid", "after", "late"] as const) : undefined;
    const ms = world.strikes("slow", [], name) ? dice.int(100, LATE_MS / 2) : dice.int(1, 12);
    const repeats = !fate && world.strikes("repeat");
    const [first, ...rest] = args;
    const split = PIECEWISE.has(name) && Array.isArray(first) && first.length > 1 && (fate || dice.chance(0.2));
    const parts = split ? first.map((element) => [[element], ...rest]) : [args];
    const answers: unknown[] = [];
    if (fate) world.note(`${dies ? "death" : "error"} ${fate} a call`, () => `${this.#name} ${name}`);

    return new Promise((resolve, reject) => {
      const reply = (): void => {
        if (!this.alive) return;
        if (dies) void this.die();
        else if (fails) {
          this.mishaps.push(clock.now());
          reject(new world.engine.StoreError(INJECTED));
        } else resolve((split ? answers.flat() : answers[0]) as T);
      };
      for (const [index, part] of parts.entries()) {
        if (fate === "before" || (fate === "amid" && dice.chance(0.5))) continue;
        const land = async (): Promise<void> => {
          answers[index] = await (effect as Call)(...part);
          // Until a slow call has landed, a death in another one still leaves the attempt behind.
          if (!fate && (name === "pinPack" || name === "release")) this.attempts.delete(first as string);
          world.trace?.(`${this.#name} ${name} ${brief(part)} -> ${brief(answers[index])}`);
        };
        if (repeats) clock.after(0, land);
        const delay = fate === "late" ? dice.int(ms, LATE_MS) : dice.int(0, ms);
        this.quietAt = Math.max(this.quietAt, clock.now() + delay);
        clock.after(delay, land);
      }
      clock.after(ms + dice.int(0, 3), reply);
    });
  }
}

export const INJECTED = "the simulation failed this call";

function brief(value: unknown): string {
  const short = (_: string, part: { type?: string; data?: [] } | null): unknown =>
    part?.type === "Buffer" ? `${part.data?.length} bytes` : part;
  return JSON.stringify(value, short)?.replaceAll('"', "") ?? "nothing";
}
