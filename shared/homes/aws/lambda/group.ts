// One message group's share of a receive: what becomes of each of its messages on the queue.
import type { SQSRecord } from "aws-lambda";
import type { LRUCache } from "lru-cache";
import { drain } from "../../../crawl/receive/drain.ts";
import type { Delivery, Invocation, Silence } from "../../../crawl/receive/invocation.ts";
import { isOver } from "../../../crawl/rules/over.ts";
import { createWorker, type WorkerOptions } from "../../../crawl/step/worker.ts";
import type { Message } from "../../../crawl/stored/message.ts";
import { messageOf } from "../../../errors.ts";
import type { AwsPorts } from "../ports.ts";
import { wake } from "../wake.ts";
import { createBudget } from "./budget.ts";
import type { Observer } from "./observer.ts";
import type { Receipts } from "./receipts.ts";

/** SQS allows 12 hours. A message that comes back early is deferred again. */
const MAX_DEFER_SECONDS = 3600;
const MAX_FAULT_SECONDS = 60;

export type Group = (Delivery & { record: SQSRecord })[];

/** By run, for the log. */
export type CrawlIds = LRUCache<string, { crawl: string | undefined }>;

export interface GroupOptions extends Omit<WorkerOptions, "ports" | "budget"> {
  ports: AwsPorts;
  observer: Observer;
  memoryMb: number;
}

/** What the groups of one receive share. */
export interface Receive {
  invocation: Invocation;
  receipts: Receipts;
  /** Messages that stay on the queue. */
  failed: SQSRecord[];
}

/** `isOurs` resolves to false for a group that is left to another invocation. */
type RunGroup = (group: Group, isOurs: Promise<boolean>, receive: Receive) => Promise<void>;

export function createGroupRunner(options: GroupOptions, silence: Silence, ids: CrawlIds): RunGroup {
  const { ports, observer } = options;
  const { meter, table } = ports;
  const running = new Set<Message>();
  const busy = (): number => [...running].filter(({ host }) => !silence.has(host)).length;
  const budget = createBudget(options.memoryMb, busy);
  const worker = createWorker({ ...options, fetcher: silence.watch(options.fetcher), budget });

  return async (group, isOurs, { invocation, receipts, failed }) => {
    const [{ message: head, receives }] = group as [Group[number]];
    const { run, host } = head;
    const left = group.map(({ message }) => message);
    const recordsOf = (stay: boolean): SQSRecord[] =>
      group.filter(({ message }) => left.includes(message) === stay).map((each) => each.record);
    const late: Promise<unknown>[] = [];
    let crawl: string | undefined;
    let seconds: number;
    const warn = (error: unknown): void =>
      observer.log("warn", "a side call failed", { crawl, run, host, error: messageOf(error) });
    /** Before the step's message is deleted, so that a death in between repeats it. */
    const wakeIfOver = async (): Promise<unknown> => isOver(await ports.store(run).counter()) && wake(table, run);
    running.add(head);
    try {
      [{ crawl }] = await Promise.all([ids.forceFetch(run), isOurs]);
      if (!(await isOurs)) {
        receipts.leave(recordsOf(true));
        return void failed.push(...recordsOf(true));
      }
      const until = await drain(worker, left, invocation, {
        onLate: (records) => void late.push(records.then((count) => observer.count("Records", count), warn)),
        onStep({ batch }, result, ms) {
          if ("deferUntil" in result) return observer.count("Deferrals");
          observer.count("Steps");
          observer.count("Records", result.records);
          observer.log("info", "step", { crawl, run, host, batch, records: result.records, ms });
        },
      });
      seconds = Math.min(MAX_DEFER_SECONDS, Math.max(0, Math.ceil((until - Date.now()) / 1000)));
      await wakeIfOver().catch(warn);
    } catch (error) {
      observer.count("Faults");
      observer.log("error", "step failed", { crawl, run, host, batch: left[0]?.batch, error: messageOf(error) });
      seconds = Math.min(MAX_FAULT_SECONDS, receives);
    } finally {
      running.delete(head);
      for (const delivery of group) invocation.working.delete(delivery);
    }
    const back = recordsOf(true);
    failed.push(...back);
    // Lambda deletes only when the whole invocation ends, and until then the group's next messages are held up.
    const done = invocation.working.size || invocation.late || invocation.tookMore ? recordsOf(false) : [];
    meter.charge("sqsFifoRequest", Math.sign(done.length) + Math.sign(back.length));
    await Promise.all([receipts.delete(done), receipts.handBack(back, seconds), ...late]);
    if (late.length) await wakeIfOver().catch(warn);
  };
}
