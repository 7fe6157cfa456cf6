// One message group's share of a receive: its steps in order, and what then becomes of each message.
import type { SQSRecord } from "aws-lambda";
import { LRUCache } from "lru-cache";
import { isLane } from "../../../crawl/rules/lanes.ts";
import { isOver } from "../../../crawl/rules/over.ts";
import { queuedStep } from "../../../crawl/step/queued.ts";
import { createWorker, type WorkerOptions } from "../../../crawl/step/worker.ts";
import type { Message } from "../../../crawl/stored/model.ts";
import { messageOf } from "../../../errors.ts";
import type { AwsPorts } from "../ports.ts";
import { groupOf } from "../queue.ts";
import { crawlIdOf } from "../table/counter.ts";
import { wake } from "../wake.ts";
import { createBudget } from "./budget.ts";
import type { Invocation, Silence } from "./invocation.ts";
import type { Observer } from "./observer.ts";
import { FEW_LANES, park, readParked, unpark } from "./parked.ts";
import { HELD_SECONDS, type Receipts } from "./receipts.ts";
import { handOff, isSlow, leaveSeat, type SlowFunction, takeSeat } from "./slow.ts";
import type { Delivery } from "./suspects.ts";

/** SQS allows 12 hours. A message that comes back early is deferred again. */
const MAX_DEFER_SECONDS = 3600;
const MAX_FAULT_SECONDS = 60;

export interface GroupOptions extends Omit<WorkerOptions, "ports" | "budget"> {
  ports: AwsPorts;
  observer: Observer;
  memoryMb: number;
  /** Takes the steps of slow hosts. */
  slowFunction?: SlowFunction;
  /** This is the slow function. No poller invokes it, so it deletes its messages itself. */
  isSlowFunction?: boolean;
}

/** What the groups of one receive share. */
export interface Receive {
  invocation: Invocation;
  receipts: Receipts;
  /** It gave as many messages as a receive can, so more may be waiting. */
  full: boolean;
  /** Messages that stay on the queue. */
  failed: SQSRecord[];
}

/** `isOurs` resolves to false for a group that is left to another invocation. */
type RunGroup = (group: Delivery[], isOurs: Promise<boolean>, receive: Receive) => Promise<void>;

export function createGroupRunner(options: GroupOptions, silence: Silence, warn: (error: unknown) => void): RunGroup {
  const { ports, observer, slowFunction, isSlowFunction = false } = options;
  const { meter, table } = ports;
  const ids = new LRUCache<string, { crawl?: string }>({
    max: 100,
    ignoreFetchAbort: true,
    fetchMethod: async (run) => ({ crawl: await crawlIdOf(table, run) }),
  });
  const running = new Set<Message>();
  const busy = (): number => [...running].filter(({ host }) => !silence.has(host)).length;
  const budget = createBudget(options.memoryMb, busy, isSlowFunction);
  const worker = createWorker({ ...options, fetcher: silence.watch(options.fetcher), budget });

  /** Before the step's message is deleted, so that a death in between repeats it. */
  async function wakeIfOver(run: string): Promise<void> {
    if (isOver(await ports.store(run).counter())) await wake(table, run);
  }

  /** Takes what is done off the front of `left`. Returns the seconds after which the rest should come again. */
  async function drain(left: Message[], late: Promise<unknown>[], { invocation }: Receive): Promise<number> {
    const { lastStart, signal } = invocation;
    for (let first = true; left[0] && (first || Date.now() < lastStart); first = false) {
      const [message, ...waiting] = left;
      const { run, host, batch } = message;
      const began = Date.now();
      const onLate = (records: Promise<number>): void =>
        void late.push(records.then((count) => observer.count("Records", count), warn));
      const result = await queuedStep(worker, message, waiting, { signal, onLate, lowMemory: isSlowFunction });
      if ("deferUntil" in result) {
        observer.count("Deferrals");
        return Math.min(MAX_DEFER_SECONDS, Math.max(0, Math.ceil((result.deferUntil - Date.now()) / 1000)));
      }
      const done = new Set(result.done);
      left.splice(0, left.length, ...waiting.filter((other) => !done.has(other.batch)));
      observer.count("Steps");
      observer.count("Records", result.records);
      const crawl = ids.get(run)?.crawl;
      observer.log("info", "step", { crawl, run, host, batch, records: result.records, ms: Date.now() - began });
    }
    return 0;
  }

  /** True if the slow function has the group now. */
  async function passOn(group: Delivery[], { receipts }: Receive): Promise<boolean> {
    if (!slowFunction || !(await isSlow(worker, group))) return false;
    const [{ message }] = group as [Delivery];
    const { timeout } = (await worker.open(message.run)).run.spec;
    const seat = await takeSeat(table, slowFunction, groupOf(message));
    if (!seat) return false;
    const records = group.map(({ record }) => record);
    meter.charge("sqsFifoRequest");
    // They stay hidden until the slow function renews them.
    await receipts.handBack(records, HELD_SECONDS);
    // It may have been invoked all the same, so the messages are left to come back by themselves.
    await handOff(slowFunction, { Records: records, seat, timeout }).catch(async (error) => {
      warn(error);
      await leaveSeat(table, seat).catch(warn);
    });
    return true;
  }

  /** As `drain`, with the messages that the lane has parked. It may park these instead, all but the last. */
  async function drainLane(left: Message[], late: Promise<unknown>[], receive: Receive): Promise<number> {
    const [head] = left as [Message];
    const counter = await ports.store(head.run).counter();
    // The crawl's own number, since the stack's may have changed while messages were parked.
    const { lanes = 0 } = counter ? (await worker.open(head.run)).run : {};
    if (lanes <= FEW_LANES) return drain(left, late, receive);
    const parked = await readParked(table, head);
    if (receive.full && !isOver(counter) && (await park(table, parked, left.slice(0, -1)))) {
      left.splice(0, left.length - 1);
      return 0;
    }
    const all = [...parked.messages, ...left];
    const seconds = await drain(all, late, receive);
    await unpark(
      ports,
      parked,
      all.filter((message) => !left.includes(message)),
    );
    left.splice(0, left.length, ...left.filter((message) => all.includes(message)));
    return seconds;
  }

  return async (group, isOurs, receive) => {
    const { invocation, receipts, failed } = receive;
    const [{ message: head, record }] = group as [Delivery];
    const { run, host } = head;
    const records = group.map((each) => each.record);
    const left = group.map(({ message }) => message);
    const late: Promise<unknown>[] = [];
    let crawl: string | undefined;
    let seconds: number;
    running.add(head);
    try {
      [{ crawl }] = await Promise.all([ids.forceFetch(run), isOurs]);
      if (!(await isOurs) || (await passOn(group, receive))) {
        receipts.leave(records);
        return void failed.push(...records);
      }
      seconds = await (isLane(host) ? drainLane : drain)(left, late, receive);
      await wakeIfOver(run).catch(warn);
    } catch (error) {
      observer.count("Faults");
      observer.log("error", "step failed", { crawl, run, host, batch: left[0]?.batch, error: messageOf(error) });
      seconds = Math.min(MAX_FAULT_SECONDS, Number(record.attributes.ApproximateReceiveCount) || 1);
    } finally {
      running.delete(head);
      for (const delivery of group) invocation.working.delete(delivery);
    }
    const recordsOf = (stay: boolean): SQSRecord[] =>
      group.filter(({ message }) => left.includes(message) === stay).map((each) => each.record);
    const back = recordsOf(true);
    failed.push(...back);
    invocation.late += late.length;
    // Lambda deletes only when the whole invocation ends, and until then the group's next messages are held up.
    const goesOn = invocation.working.size || invocation.late || invocation.tookMore;
    const done = goesOn || isSlowFunction ? recordsOf(false) : [];
    meter.charge("sqsFifoRequest", Math.sign(done.length) + Math.sign(back.length));
    const ended = late.map((step) => step.finally(() => invocation.late--));
    await Promise.all([receipts.delete(done), receipts.handBack(back, seconds), ...ended]);
    if (late.length) await wakeIfOver(run).catch(warn);
  };
}
