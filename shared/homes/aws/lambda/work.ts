// One invocation of the fetch function: its message groups side by side, and each group's steps in order.
import type { SQSBatchResponse, SQSRecord } from "aws-lambda";
import QuickLRU from "quick-lru";
import { cached } from "../../../cached.ts";
import { isLane } from "../../../crawl/rules/lanes.ts";
import { isOver } from "../../../crawl/rules/over.ts";
import { queuedStep } from "../../../crawl/step/queued.ts";
import { createWorker, type WorkerOptions } from "../../../crawl/step/worker.ts";
import { shortHash } from "../../../crawl/stored/keys.ts";
import { FORMAT, type Message } from "../../../crawl/stored/model.ts";
import { messageOf } from "../../../errors.ts";
import { sqsRequests } from "../meter.ts";
import { groupBy } from "../parallel.ts";
import type { AwsPorts } from "../ports.ts";
import { deadLetter, groupOf } from "../queue.ts";
import { crawlIdOf } from "../table/counter.ts";
import { withLease } from "../table/lease.ts";
import { wake } from "../wake.ts";
import { COMMIT_MS, createBudget, wholeStepMs } from "./budget.ts";
import type { Observer } from "./observer.ts";
import { FEW_LANES, park, readParked, unpark } from "./parked.ts";
import { HELD_SECONDS, Receipts } from "./receipts.ts";
import { handOff, isSlow, leaveSeat, type SlowFunction, takeSeat } from "./slow.ts";
import { bystanders, type Delivery } from "./suspects.ts";

/** SQS allows 12 hours. A message that comes back early is deferred again. */
const MAX_DEFER_SECONDS = 3600;
const MAX_FAULT_SECONDS = 60;
const MESSAGES_A_RECEIVE = 10;

export interface WorkOptions extends Omit<WorkerOptions, "ports" | "budget"> {
  ports: AwsPorts;
  observer: Observer;
  workQueueUrl: string;
  deadLetterQueueUrl: string;
  memoryMb: number;
  /** Takes the steps of slow hosts. */
  slowFunction?: SlowFunction;
  /** This is that function, so no poller deletes its messages. */
  isSlowFunction?: boolean;
}

/** What the groups of one invocation share. */
interface Invocation {
  receipts: Receipts;
  /** No further step starts after this. */
  lastStart: number;
  signal: AbortSignal;
  /** The receive gave all that it can, so more may be waiting. */
  full: boolean;
  /** Messages whose groups are still at work. */
  unfinished: number;
  /** Messages that stay on the queue. */
  failed: SQSRecord[];
}

/** The message, or why this code cannot take it. */
function readMessage(body: string): Message | string {
  let message: Partial<Message> | null;
  try {
    message = JSON.parse(body);
  } catch {
    return "the message is not JSON";
  }
  if (typeof message?.v !== "number") return "the message has no version";
  // An update leaves the earlier release's messages in the queue.
  if (message.v > FORMAT) return `the message's version is above ${FORMAT}, the latest that this function reads`;
  const named =
    typeof message.host === "string" && [message.run, message.batch].every((id) => id && typeof id === "string");
  return named ? (message as Message) : "the message names no run, host and batch";
}

export function createWork(
  options: WorkOptions,
): (records: SQSRecord[], remainingMs: number, timeout?: number) => Promise<SQSBatchResponse> {
  const { ports, observer } = options;
  const { meter, table } = ports;
  const ids = new QuickLRU<string, Promise<string | undefined>>({ maxSize: 100 });
  let running = 0;
  const warn = (error: unknown): void => observer.log("warn", "a side call failed", { error: messageOf(error) });
  const { slowFunction, isSlowFunction = false } = options;
  const budget = createBudget(options.memoryMb, () => running, isSlowFunction);
  const worker = createWorker({ ...options, budget });

  /** Before the step's message is deleted, so that a death in between repeats it. */
  async function wakeIfOver(run: string): Promise<void> {
    if (isOver(await ports.store(run).counter())) await wake(table, run);
  }

  /** Takes what is done off the front of `left`. Returns the seconds after which the rest should come again. */
  async function drain(left: Message[], late: Promise<unknown>[], { lastStart, signal }: Invocation): Promise<number> {
    for (let first = true; left[0] && (first || Date.now() < lastStart); first = false) {
      const [message, ...waiting] = left;
      const { run, host, batch } = message;
      const began = Date.now();
      const onLate = (records: Promise<number>): void =>
        void late.push(records.then((count) => observer.count("Records", count), warn));
      const result = await queuedStep(worker, message, waiting, { signal, onLate, frail: isSlowFunction });
      if ("deferUntil" in result) {
        observer.count("Deferrals");
        return Math.min(MAX_DEFER_SECONDS, Math.max(0, Math.ceil((result.deferUntil - Date.now()) / 1000)));
      }
      const done = new Set(result.done);
      left.splice(0, left.length, ...waiting.filter((other) => !done.has(other.batch)));
      observer.count("Steps");
      observer.count("Records", result.records);
      const crawl = await ids.get(run);
      observer.log("info", "step", { crawl, run, host, batch, records: result.records, ms: Date.now() - began });
    }
    return 0;
  }

  /** True if the small function has the group now. */
  async function passOn(group: Delivery[], { receipts }: Invocation): Promise<boolean> {
    if (!slowFunction || !(await isSlow(worker, group))) return false;
    const [{ message }] = group as [Delivery];
    const { timeout } = (await worker.open(message.run)).run.spec;
    const seat = await takeSeat(table, slowFunction, groupOf(message));
    if (!seat) return false;
    const records = group.map(({ record }) => record);
    meter.charge("sqsFifoRequest");
    await receipts.passOn(records);
    // It may have been invoked all the same, so the messages are left to come back by themselves.
    await handOff(slowFunction, { Records: records, seat, timeout }).catch(async (error) => {
      warn(error);
      await leaveSeat(table, seat).catch(warn);
    });
    return true;
  }

  /** As `drain`, with the messages that the lane has parked. It may park these instead, all but the last. */
  async function drainLane(left: Message[], late: Promise<unknown>[], invocation: Invocation): Promise<number> {
    const [head] = left as [Message];
    const counter = await ports.store(head.run).counter();
    // The crawl's own number, since the stack's may have changed while messages were parked.
    const { lanes = 0 } = counter ? (await worker.open(head.run)).run : {};
    if (lanes <= FEW_LANES) return drain(left, late, invocation);
    const parked = await readParked(table, head);
    if (invocation.full && !isOver(counter) && (await park(table, parked, left.slice(0, -1)))) {
      left.splice(0, left.length - 1);
      return 0;
    }
    const all = [...parked.messages, ...left];
    const seconds = await drain(all, late, invocation);
    await unpark(
      ports,
      parked,
      all.filter((message) => !left.includes(message)),
    );
    left.splice(0, left.length, ...left.filter((message) => all.includes(message)));
    return seconds;
  }

  async function runGroup(group: Delivery[], isFirst: Promise<boolean>, invocation: Invocation): Promise<void> {
    const { receipts, failed } = invocation;
    const [
      {
        message: { run, host },
        record,
      },
    ] = group as [Delivery];
    const records = group.map((each) => each.record);
    const left = group.map(({ message }) => message);
    const late: Promise<unknown>[] = [];
    let crawl: string | undefined;
    let seconds: number;
    running++;
    try {
      [crawl] = await Promise.all([cached(ids, run, () => crawlIdOf(table, run)), isFirst]);
      if (!(await isFirst) || (await passOn(group, invocation))) {
        receipts.leave(records);
        return void failed.push(...records);
      }
      seconds = await (isLane(host) ? drainLane : drain)(left, late, invocation);
      await wakeIfOver(run).catch(warn);
    } catch (error) {
      observer.count("Faults");
      observer.log("error", "step failed", { crawl, run, host, batch: left[0]?.batch, error: messageOf(error) });
      seconds = Math.min(MAX_FAULT_SECONDS, Number(record.attributes.ApproximateReceiveCount) || 1);
    } finally {
      running--;
      invocation.unfinished -= group.length;
    }
    const recordsOf = (stay: boolean): SQSRecord[] =>
      group.filter(({ message }) => left.includes(message) === stay).map((each) => each.record);
    const back = recordsOf(true);
    failed.push(...back);
    // Lambda deletes only when the whole invocation ends, and until then the group's next messages are held up.
    const done = invocation.unfinished || late.length || isSlowFunction ? recordsOf(false) : [];
    meter.charge("sqsFifoRequest", Math.sign(done.length) + Math.sign(back.length));
    await Promise.all([receipts.delete(done), receipts.handBack(back, seconds), ...late]);
    if (late.length) await wakeIfOver(run).catch(warn);
  }

  return async (records, remainingMs, timeout) => {
    const lastStart = Date.now() + remainingMs - wholeStepMs(timeout);
    const signal = AbortSignal.timeout(Math.floor(Math.max(remainingMs - COMMIT_MS, remainingMs / 2)));
    if (!isSlowFunction) observer.count("Messages", records.length);
    const receipts = new Receipts(ports.sqs, options.workQueueUrl, records, warn);
    let renewed = receipts.renew();
    const heartbeat = setInterval(
      () => {
        renewed = receipts.renew();
      },
      (HELD_SECONDS * 1000) / 3,
    );

    const failed: SQSRecord[] = [];
    const readable: Delivery[] = [];
    for (const record of records) {
      const message = readMessage(record.body);
      if (typeof message === "string") {
        observer.log("error", "dead-lettered", { messageId: record.messageId, reason: message });
        await deadLetter(ports.sqs, options.deadLetterQueueUrl, record, message).catch(() => failed.push(record));
      } else readable.push({ record, message });
    }
    const leaving = (await bystanders(ports, readable).catch(warn))?.map(({ record }) => record) ?? [];
    if (leaving.length) await receipts.handBack(leaving, 0);
    failed.push(...leaving);
    const deliveries = readable.filter(({ record }) => !leaving.includes(record));

    // Lambda's own receive and delete, and the first renewal.
    const sqsCalls = 2 + sqsRequests(records.reduce((bytes, { body }) => bytes + body.length, 0));
    const full = records.length === MESSAGES_A_RECEIVE;
    const invocation = { receipts, lastStart, signal, full, unfinished: deliveries.length, failed };
    // The small function gets its receipts from the large one, which may still hold its lease.
    const name = shortHash(`${isSlowFunction} ${records.map(({ receiptHandle }) => receiptHandle)}`);
    const runAll = ([run, all]: [string, Delivery[]]): Promise<void> =>
      meter.bill(run, async () => {
        meter.charge("sqsFifoRequest", (sqsCalls * all.length) / records.length);
        meter.charge("lambdaRequest", all.length / records.length);
        const groups = [...groupBy(all, ({ message }) => message.host).values()];
        const hadTwin = await withLease(table, { run, name }, warn, (isFirst) =>
          Promise.all(groups.map((group) => runGroup(group, isFirst, invocation))),
        );
        // Lambda may heed the twin's reply, which keeps every message.
        if (hadTwin) await receipts.deleteRest(all.map(({ record }) => record));
      });
    await Promise.all([...groupBy(deliveries, ({ message }) => message.run)].map(runAll));
    clearInterval(heartbeat);
    await renewed;
    return { batchItemFailures: failed.map(({ messageId }) => ({ itemIdentifier: messageId })) };
  };
}
