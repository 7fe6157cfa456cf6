// One invocation of the fetch function: it reads its messages, and runs their groups side by side.
import type { SQSBatchResponse, SQSRecord } from "aws-lambda";
import { LRUCache } from "lru-cache";
import { Invocation, Silence, takeMore } from "../../../crawl/receive/invocation.ts";
import { groupsToRun } from "../../../crawl/receive/suspects.ts";
import { shortHash } from "../../../crawl/stored/keys.ts";
import { decodeMessage, type Message } from "../../../crawl/stored/message.ts";
import { messageOf } from "../../../errors.ts";
import { sqsRequests } from "../calls/meter.ts";
import { groupBy } from "../calls/parallel.ts";
import { deadLetter, groupOf } from "../queue.ts";
import { crawlIdOf } from "../table/counter.ts";
import { withLease } from "../table/lease.ts";
import { COMMIT_MS, PATIENCE_MS, WHOLE_STEP_MS } from "./budget.ts";
import { type CrawlIds, createGroupRunner, type Group, type GroupOptions } from "./group.ts";
import { HELD_SECONDS, Receipts, receiveFrom } from "./receipts.ts";

/** How long a suspect (see `suspects.ts`) stays hidden once it is handed back. Otherwise it would be received again at once. */
const SUSPECT_SECONDS = 2;
/** A step that waits for its last answer holds its pack meanwhile. This is the share of memory that buffers may fill. */
const MOST_HELD = 0.25;

export interface WorkOptions extends GroupOptions {
  workQueueUrl: string;
  deadLetterQueueUrl: string;
}

export function createWork(
  options: WorkOptions,
): (records: SQSRecord[], remainingMs: number) => Promise<SQSBatchResponse> {
  const { ports, observer, workQueueUrl } = options;
  const { meter, table, sqs } = ports;
  const silence = new Silence(ports.clock, PATIENCE_MS);
  const ids: CrawlIds = new LRUCache({
    max: 100,
    ignoreFetchAbort: true,
    fetchMethod: async (run) => ({ crawl: await crawlIdOf(table, run) }),
  });
  const runGroup = createGroupRunner(options, silence, ids);
  /** For a call that serves a whole receive, which may hold several crawls' messages. */
  const warnOf =
    (deliveries: Iterable<{ message: Message }>) =>
    (error: unknown): void => {
      for (const run of new Set([...deliveries].map(({ message }) => message.run)))
        observer.log("warn", "a side call failed", { crawl: ids.get(run)?.crawl, run, error: messageOf(error) });
    };

  async function refuse(record: SQSRecord, reason: string, failed: SQSRecord[]): Promise<void> {
    observer.log("error", "dead-lettered", { messageId: record.messageId, reason });
    await deadLetter(sqs, options.deadLetterQueueUrl, record, reason).catch(() => failed.push(record));
  }

  /** `isEvent` is false for messages that the invocation has taken itself. */
  async function handle(records: SQSRecord[], invocation: Invocation, isEvent: boolean): Promise<SQSBatchResponse> {
    observer.count("Messages", records.length);
    const deliveries: Group = [];
    const warn = warnOf(deliveries);
    const receipts = new Receipts(sqs, workQueueUrl, records, warn);
    let renewed = receipts.renew();
    const heartbeat = setInterval(
      () => {
        renewed = receipts.renew();
      },
      (HELD_SECONDS * 1000) / 3,
    );

    const failed: SQSRecord[] = [];
    const refusals: Promise<void>[] = [];
    for (const record of records) {
      const message = decodeMessage(record.body);
      if (typeof message === "string") refusals.push(refuse(record, message, failed));
      else deliveries.push({ record, message, receives: Number(record.attributes.ApproximateReceiveCount) });
    }
    for (const delivery of deliveries) invocation.working.add(delivery);
    const groups = [...groupBy(deliveries, ({ message }) => groupOf(message)).values()];
    const toRun = groupsToRun(ports, groups, invocation, isEvent).catch(warn);

    /**
     * Whether this invocation runs the group. Only the lease's holder may hand one back: to a duplicate invocation, the
     * holder's live attempt looks like one that died.
     */
    async function isOurs(group: Group, isFirst: Promise<boolean>): Promise<boolean> {
      if (!(await isFirst)) return false;
      if (((await toRun) ?? groups).includes(group)) return true;
      const own = group.map(({ record }) => record);
      await receipts.handBack(own, isEvent ? 0 : SUSPECT_SECONDS);
      return false;
    }

    // The receive, the delete and the first renewal.
    const sqsCalls = 2 + sqsRequests(records.reduce((bytes, { body }) => bytes + body.length, 0));
    const receive = { invocation, receipts, failed };
    const name = shortHash(`${records.map(({ receiptHandle }) => receiptHandle)}`);
    const runAll = ([run, all]: [string, Group]): Promise<void> =>
      meter.bill(run, async () => {
        meter.charge("sqsFifoRequest", (sqsCalls * all.length) / records.length);
        if (isEvent) meter.charge("lambdaRequest", all.length / records.length);
        const own = groups.filter(([first]) => first?.message.run === run);
        const hasTwin = await withLease(table, { run, name }, warn, (isFirst) =>
          Promise.all(own.map((group) => runGroup(group, isOurs(group, isFirst), receive))),
        );
        // Lambda may act on the duplicate's reply, which reports every message as failed, and then deletes none.
        if (hasTwin) await receipts.deleteRest(all.map(({ record }) => record));
      });
    await Promise.all([...groupBy(deliveries, ({ message }) => message.run)].map(runAll));
    await Promise.all(refusals);
    if (!isEvent) await receipts.deleteRest(records.filter((record) => !failed.includes(record)));
    clearInterval(heartbeat);
    await renewed;
    return { batchItemFailures: failed.map(({ messageId }) => ({ itemIdentifier: messageId })) };
  }

  return async (records, remainingMs) => {
    const signal = AbortSignal.timeout(Math.floor(Math.max(remainingMs - COMMIT_MS, remainingMs / 2)));
    const invocation = new Invocation(Date.now() + remainingMs - WHOLE_STEP_MS, signal);
    const worked = handle(records, invocation, true);
    await takeMore(invocation, worked, {
      silence,
      hasMemory: () => process.memoryUsage().arrayBuffers < options.memoryMb * 2 ** 20 * MOST_HELD,
      handle: (more: SQSRecord[]) => handle(more, invocation, false),
      receive: () =>
        receiveFrom(sqs, workQueueUrl).catch((error: unknown) => {
          warnOf(invocation.working)(error);
          invocation.takesNoMore = true;
          return [];
        }),
    });
    return worked;
  };
}
