// What one invocation has in hand. The mapping allows only a few at once, so a handful of hosts that never answer would
// stop the whole stack. An invocation that has nothing to do but wait for such hosts therefore takes more messages.
import type { Fetcher } from "../../web/types.ts";
import { hostOf } from "../../web/url.ts";
import type { Message } from "../stored/message.ts";
import type { Clock } from "../stored/ports.ts";

/** So often within its patience does an invocation look whether it only waits. */
const LOOKS = 10;
/** How many messages and late hosts, together, an invocation may wait for. */
const MOST_WAITING = 100;

export interface Delivery {
  message: Message;
  /** How often the queue has given it out, this time included. */
  receives: number;
}

/** Knows which hosts have been asked, and have not answered for a while. */
export class Silence {
  readonly clock: Clock;
  readonly patienceMs: number;
  readonly #hosts = new Map<string, { open: number; since: number }>();

  constructor(clock: Clock, patienceMs: number) {
    this.clock = clock;
    this.patienceMs = patienceMs;
  }

  watch(fetcher: Fetcher): Fetcher {
    return async (request) => {
      const name = hostOf(request.url);
      const host = this.#hosts.get(name) ?? { open: 0, since: this.clock.now() };
      this.#hosts.set(name, host);
      host.open++;
      try {
        return await fetcher(request);
      } finally {
        host.since = this.clock.now();
        if (--host.open === 0) this.#hosts.delete(name);
      }
    };
  }

  has(host: string): boolean {
    return this.clock.now() - (this.#hosts.get(host)?.since ?? Infinity) >= this.patienceMs;
  }
}

export class Invocation {
  /** No further step starts after this. */
  readonly lastStart: number;
  readonly signal: AbortSignal;
  /** Messages whose groups are still at work. */
  readonly working = new Set<Delivery>();
  /** How many hosts it still waits for, whose lane's step has ended without their answers. */
  late = 0;
  /** It has asked the queue for messages itself. */
  tookMore = false;
  /** It must not ask the queue for messages. */
  takesNoMore = false;

  constructor(lastStart: number, signal: AbortSignal) {
    this.lastStart = lastStart;
    this.signal = signal;
  }
}

interface Taking<Received> {
  silence: Silence;
  hasMemory(): boolean;
  receive(): Promise<Received[]>;
  handle(received: Received[]): Promise<unknown>;
}

/** Resolves when `first` and all that was taken meanwhile are done. */
export async function takeMore<Received>(
  invocation: Invocation,
  first: Promise<unknown>,
  { silence, hasMemory, receive, handle }: Taking<Received>,
): Promise<void> {
  const { clock, patienceMs } = silence;
  const open = new Set<Promise<unknown>>();
  const done = new AbortController();
  const add = (work: Promise<unknown>): void => {
    const ended: Promise<unknown> = Promise.allSettled([work]).then(() => open.delete(ended));
    open.add(ended);
  };
  const onlyWaits = ({ working, late }: Invocation): boolean =>
    working.size + late > 0 &&
    working.size + late < MOST_WAITING &&
    [...working].every(({ message }) => silence.has(message.host)) &&
    hasMemory();
  add(first);
  while (open.size) {
    await Promise.race([...open, clock.sleep(Math.ceil(patienceMs / LOOKS), done.signal)]);
    if (invocation.takesNoMore || clock.now() >= invocation.lastStart || !onlyWaits(invocation)) continue;
    invocation.tookMore = true;
    const received = await receive();
    if (received.length) add(handle(received));
  }
  done.abort("ended");
}
