// One invocation of the fetch function: it reads its messages, and runs their groups side by side.
import type { SQSBatchResponse, SQSRecord } from "aws-lambda";
import { shortHash } from "../../../crawl/stored/keys.ts";
import { FORMAT, type Message } from "../../../crawl/stored/model.ts";
import { messageOf } from "../../../errors.ts";
import { sqsRequests } from "../calls/meter.ts";
import { groupBy } from "../calls/parallel.ts";
import { deadLetter, groupOf } from "../queue.ts";
import { type Duplicate, withLease } from "../table/lease.ts";
import { COMMIT_MS, wholeStepMs } from "./budget.ts";
import { createGroupRunner, type GroupOptions } from "./group.ts";
import { type Invocation, Silence, takeMore } from "./invocation.ts";
import { HELD_SECONDS, MESSAGES_A_RECEIVE, Receipts, receiveFrom } from "./receipts.ts";
import { type Delivery, findSuspects } from "./suspects.ts";

/** How long a suspect (see `suspects.ts`) stays hidden once it is handed back. Otherwise it would be received again at once. */
const SUSPECT_SECONDS = 2;

export interface WorkOptions extends GroupOptions {
  workQueueUrl: string;
  deadLetterQueueUrl: string;
}

export interface Worked extends SQSBatchResponse {
  /** Another invocation got the same messages first. */
  isDuplicate: boolean;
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
  // Lower versions are read, since an update leaves the earlier release's messages in the queue.
  if (message.v > FORMAT) return `the message's version is above ${FORMAT}, the latest that this function reads`;
  const named =
    typeof message.host === "string" && [message.run, message.batch].every((id) => id && typeof id === "string");
  return named ? (message as Message) : "the message names no run, host and batch";
}

export function createWork(
  options: WorkOptions,
): (records: SQSRecord[], remainingMs: number, timeout?: number) => Promise<Worked> {
  const { ports, observer, workQueueUrl, isSlowFunction = false } = options;
  const { meter, table, sqs } = ports;
  const warn = (error: unknown): void => observer.log("warn", "a side call failed", { error: messageOf(error) });
  const silence = new Silence();
  const runGroup = createGroupRunner(options, silence, warn);

  async function refuse(record: SQSRecord, reason: string, failed: SQSRecord[]): Promise<void> {
    observer.log("error", "dead-lettered", { messageId: record.messageId, reason });
    await deadLetter(sqs, options.deadLetterQueueUrl, record, reason).catch(() => failed.push(record));
  }

  /** `isEvent` is false for messages that the invocation has taken itself. */
  async function handle(records: SQSRecord[], invocation: Invocation, isEvent: boolean): Promise<Worked> {
    if (!isSlowFunction) observer.count("Messages", records.length);
    const receipts = new Receipts(sqs, workQueueUrl, records, warn);
    let renewed = receipts.renew();
    const heartbeat = setInterval(
      () => {
        renewed = receipts.renew();
      },
      (HELD_SECONDS * 1000) / 3,
    );

    const failed: SQSRecord[] = [];
    const deliveries: Delivery[] = [];
    const refusals: Promise<void>[] = [];
    for (const record of records) {
      const message = readMessage(record.body);
      if (typeof message === "string") refusals.push(refuse(record, message, failed));
      else deliveries.push({ record, message });
    }
    for (const delivery of deliveries) invocation.working.add(delivery);
    const suspects = findSuspects(ports, deliveries).catch(warn);

    /**
     * Whether this invocation runs the group. Only the lease's holder may hand one back: to a duplicate invocation, the
     * holder's live attempt looks like one that died.
     */
    async function isOurs(group: Delivery[], isFirst: Promise<boolean>): Promise<boolean> {
      if (!(await isFirst)) return false;
      const found = (await suspects) ?? [];
      const [{ message }] = group as [Delivery];
      if (isEvent && found.length) invocation.takesNoMore = true;
      // If the event has suspects, only the first of them runs here. Of messages received later, all but suspects run.
      if (isEvent ? !found.length || found[0] === groupOf(message) : !found.includes(groupOf(message))) return true;
      const own = group.map(({ record }) => record);
      await receipts.handBack(own, isEvent ? 0 : SUSPECT_SECONDS);
      return false;
    }

    // The receive, the delete and the first renewal.
    const sqsCalls = 2 + sqsRequests(records.reduce((bytes, { body }) => bytes + body.length, 0));
    const receive = { invocation, receipts, full: records.length === MESSAGES_A_RECEIVE, failed };
    // The slow function gets its receipts from the fetch function, which may still hold its lease.
    const name = shortHash(`${isSlowFunction} ${records.map(({ receiptHandle }) => receiptHandle)}`);
    const runAll = ([run, all]: [string, Delivery[]]): Promise<Duplicate> =>
      meter.bill(run, async () => {
        meter.charge("sqsFifoRequest", (sqsCalls * all.length) / records.length);
        if (isEvent) meter.charge("lambdaRequest", all.length / records.length);
        const groups = [...groupBy(all, ({ message }) => message.host).values()];
        const duplicate = await withLease(table, { run, name }, warn, (isFirst) =>
          Promise.all(groups.map((group) => runGroup(group, isOurs(group, isFirst), receive))),
        );
        // Lambda may act on the duplicate's reply, which reports every message as failed, and then deletes none.
        if (duplicate === "later") await receipts.deleteRest(all.map(({ record }) => record));
        return duplicate;
      });
    const duplicates = await Promise.all([...groupBy(deliveries, ({ message }) => message.run)].map(runAll));
    await Promise.all(refusals);
    if (!isEvent) await receipts.deleteRest(records.filter((record) => !failed.includes(record)));
    clearInterval(heartbeat);
    await renewed;
    const batchItemFailures = failed.map(({ messageId }) => ({ itemIdentifier: messageId }));
    return { batchItemFailures, isDuplicate: duplicates.includes("earlier") };
  }

  return async (records, remainingMs, timeout) => {
    const invocation: Invocation = {
      lastStart: Date.now() + remainingMs - wholeStepMs(timeout),
      signal: AbortSignal.timeout(Math.floor(Math.max(remainingMs - COMMIT_MS, remainingMs / 2))),
      working: new Set(),
      late: 0,
      tookMore: false,
      takesNoMore: isSlowFunction,
    };
    const worked = handle(records, invocation, true);
    await takeMore(invocation, worked, {
      silence,
      memoryMb: options.memoryMb,
      handle: (more) => handle(more, invocation, false),
      receive: () =>
        receiveFrom(sqs, workQueueUrl).catch((error: unknown) => {
          warn(error);
          invocation.takesNoMore = true;
          return [];
        }),
    });
    return worked;
  };
}
