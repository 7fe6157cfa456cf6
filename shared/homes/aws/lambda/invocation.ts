// What one invocation has in hand. The mapping allows only a few at once, so a handful of hosts that never answer would
// stop the whole stack. An invocation that has nothing to do but wait for such hosts therefore takes more messages.
import { setTimeout as sleep } from "node:timers/promises";
import type { SQSRecord } from "aws-lambda";
import type { Fetcher } from "../../../web/types.ts";
import { hostOf } from "../../../web/url.ts";
import { PATIENCE_MS } from "./budget.ts";
import type { Delivery } from "./suspects.ts";

const LOOK_MS = 100;
/** How many messages and late hosts, together, an invocation may wait for. */
const MOST_WAITING = 100;
/** A step that waits for its last answer holds its pack meanwhile. This is the share of memory that buffers may fill. */
const MOST_HELD = 0.25;

/** Knows which hosts have been asked, and have not answered for a while. */
export class Silence {
  readonly #hosts = new Map<string, { open: number; since: number }>();

  watch(fetcher: Fetcher): Fetcher {
    return async (request) => {
      const name = hostOf(request.url);
      const host = this.#hosts.get(name) ?? { open: 0, since: Date.now() };
      this.#hosts.set(name, host);
      host.open++;
      try {
        return await fetcher(request);
      } finally {
        host.since = Date.now();
        if (--host.open === 0) this.#hosts.delete(name);
      }
    };
  }

  has(host: string): boolean {
    return Date.now() - (this.#hosts.get(host)?.since ?? Infinity) >= PATIENCE_MS;
  }
}

export interface Invocation {
  /** No further step starts after this. */
  lastStart: number;
  signal: AbortSignal;
  /** Messages whose groups are still at work. */
  working: Set<Delivery>;
  /** How many hosts it still waits for, whose lane's step has ended without their answers. */
  late: number;
  /** It has asked the queue for messages itself. */
  tookMore: boolean;
  /** It must not ask the queue for messages. */
  takesNoMore: boolean;
}

interface Taking {
  silence: Silence;
  memoryMb: number;
  receive(): Promise<SQSRecord[]>;
  handle(records: SQSRecord[]): Promise<unknown>;
}

/** Resolves when `first` and all that was taken meanwhile are done. */
export async function takeMore(invocation: Invocation, first: Promise<unknown>, taking: Taking): Promise<void> {
  const open = new Set<Promise<unknown>>();
  const add = (work: Promise<unknown>): void => {
    const ended: Promise<unknown> = Promise.allSettled([work]).then(() => open.delete(ended));
    open.add(ended);
  };
  const onlyWaits = ({ working, late }: Invocation): boolean =>
    working.size + late > 0 &&
    working.size + late < MOST_WAITING &&
    [...working].every(({ message }) => taking.silence.has(message.host)) &&
    process.memoryUsage().arrayBuffers < taking.memoryMb * 2 ** 20 * MOST_HELD;
  add(first);
  while (open.size) {
    await Promise.race([...open, sleep(LOOK_MS, undefined, { ref: false })]);
    if (invocation.takesNoMore || Date.now() >= invocation.lastStart || !onlyWaits(invocation)) continue;
    invocation.tookMore = true;
    const records = await taking.receive();
    if (records.length) add(taking.handle(records));
  }
}
