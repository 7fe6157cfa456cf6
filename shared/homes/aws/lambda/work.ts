// One invocation of the fetch function: its message groups side by side, and each group's steps in order.
import type { SQSBatchResponse, SQSRecord } from "aws-lambda";
import QuickLRU from "quick-lru";
import { cached } from "../../../cached.ts";
import type { Budget } from "../../../crawl/rules/budget.ts";
import { isOver } from "../../../crawl/rules/over.ts";
import { step } from "../../../crawl/step/step.ts";
import { createWorker, type WorkerOptions } from "../../../crawl/step/worker.ts";
import { FORMAT, type Message } from "../../../crawl/stored/model.ts";
import { messageOf } from "../../../errors.ts";
import { sqsRequests } from "../meter.ts";
import { groupBy } from "../parallel.ts";
import type { AwsPorts } from "../ports.ts";
import { deadLetter } from "../queue.ts";
import { crawlIdOf } from "../table/counter.ts";
import { withLease } from "../table/lease.ts";
import { wake } from "../wake.ts";
import type { Observer } from "./observer.ts";
import { HELD_SECONDS, Receipts } from "./receipts.ts";
import { bystanders, type Delivery } from "./suspects.ts";

const FETCH_MS = 20_000;
const COMMIT_MS = 60_000;
/** A request that starts at the end of the fetch budget may take the longest `timeout` that a spec can have. */
export const WHOLE_STEP_MS = FETCH_MS + 600_000 + COMMIT_MS;
const MAX_PACK_BYTES = 32 * 2 ** 20;
/** SQS allows 12 hours. A message that comes back early is deferred again. */
const MAX_DEFER_SECONDS = 3600;
const MAX_FAULT_SECONDS = 60;

export interface WorkOptions extends Omit<WorkerOptions, "ports" | "budget"> {
  ports: AwsPorts;
  observer: Observer;
  workQueueUrl: string;
  deadLetterQueueUrl: string;
  memoryMb: number;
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
): (records: SQSRecord[], remainingMs: number) => Promise<SQSBatchResponse> {
  const { ports, observer } = options;
  const { meter, table } = ports;
  const ids = new QuickLRU<string, Promise<string | undefined>>({ maxSize: 100 });
  let running = 0;
  const budget: Budget = {
    batchSize: 256,
    fetchMs: FETCH_MS,
    waitMs: 2000,
    // Bodies are held plain, packed and joined, and the groups share the function's memory.
    get packBytes() {
      return Math.min(MAX_PACK_BYTES, Math.floor((options.memoryMb * 2 ** 20) / 8 / Math.max(1, running)));
    },
    offers: 8000,
    inlineBytes: 3000,
  };
  const worker = createWorker({ ...options, budget });

  /** Before the step's message is deleted, so that a death in between repeats it. */
  async function wakeIfOver(run: string): Promise<void> {
    if (isOver(await ports.store(run).counter())) await wake(table, run);
  }

  /** Takes what is done off the front of `left`. Returns the seconds after which the rest should come again. */
  async function drain(
    left: Delivery[],
    lease: Promise<unknown>,
    lastStart: number,
    signal: AbortSignal,
  ): Promise<number> {
    for (let first = true; left[0] && (first || Date.now() < lastStart); first = false) {
      const { message, record } = left[0];
      const { run, host, batch } = message;
      const began = Date.now();
      let crawl: string | undefined;
      try {
        [crawl] = await Promise.all([cached(ids, run, () => crawlIdOf(table, run)), lease]);
        const waiting = left.slice(1).map((delivery) => delivery.message);
        const result = await step(worker, message, waiting, { signal });
        if ("deferUntil" in result) {
          observer.count("Deferrals");
          return Math.min(MAX_DEFER_SECONDS, Math.max(0, Math.ceil((result.deferUntil - Date.now()) / 1000)));
        }
        const rest = left.slice(1).filter((delivery) => !result.done.includes(delivery.message.batch));
        left.splice(0, left.length, ...rest);
        observer.count("Steps");
        observer.count("Records", result.records);
        observer.log("info", "step", { crawl, run, host, batch, records: result.records, ms: Date.now() - began });
      } catch (error) {
        observer.count("Faults");
        observer.log("error", "step failed", { crawl, run, host, batch, error: messageOf(error) });
        return Math.min(MAX_FAULT_SECONDS, Number(record.attributes.ApproximateReceiveCount) || 1);
      }
    }
    return 0;
  }

  return async (records, remainingMs) => {
    const lastStart = Date.now() + remainingMs - WHOLE_STEP_MS;
    const signal = AbortSignal.timeout(Math.floor(Math.max(remainingMs - COMMIT_MS, remainingMs / 2)));
    const warn = (error: unknown): void => observer.log("warn", "a side call failed", { error: messageOf(error) });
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
    let unfinished = deliveries.length;

    async function runGroup(group: Delivery[], lease: Promise<unknown>): Promise<void> {
      meter.charge("sqsFifoRequest", (sqsCalls * group.length) / records.length);
      meter.charge("lambdaRequest", group.length / records.length);
      const left = [...group];
      running++;
      const seconds = await drain(left, lease, lastStart, signal);
      running--;
      await wakeIfOver(group[0]?.message.run ?? "").catch(warn);
      unfinished -= group.length;
      const back = left.map(({ record }) => record);
      failed.push(...back);
      // Lambda deletes only when the whole invocation ends, and until then the host's next messages are held up.
      const done = unfinished ? group.map(({ record }) => record).filter((record) => !back.includes(record)) : [];
      meter.charge("sqsFifoRequest", Math.sign(done.length) + Math.sign(back.length));
      await Promise.all([receipts.delete(done), receipts.handBack(back, seconds)]);
    }

    const runAll = ([run, all]: [string, Delivery[]]): Promise<void> =>
      meter.bill(run, () =>
        withLease(table, run, warn, (lease) => {
          const groups = [...groupBy(all, ({ message }) => message.host).values()];
          return Promise.all(groups.map((group) => runGroup(group, lease)));
        }),
      );
    await Promise.all([...groupBy(deliveries, ({ message }) => message.run)].map(runAll));
    clearInterval(heartbeat);
    await renewed;
    return { batchItemFailures: failed.map(({ messageId }) => ({ itemIdentifier: messageId })) };
  };
}
