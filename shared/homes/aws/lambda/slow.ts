// A step of a slow host mostly waits, and Lambda bills waiting by memory. So it runs on a small copy of the function.
// Its messages stay in flight meanwhile, which keeps the host to one worker, and brings them back if that copy dies.
import { randomUUID } from "node:crypto";
import { InvokeCommand, LambdaClient } from "@aws-sdk/client-lambda";
import type { SQSRecord } from "aws-lambda";
import { loadHost } from "../../../crawl/fetch/host.ts";
import { isLane } from "../../../crawl/rules/lanes.ts";
import type { Worker } from "../../../crawl/step/worker.ts";
import { clientConfig, orStoreError } from "../calls/client.ts";
import { FETCH_TIMEOUT_SECONDS } from "../deployment.ts";
import { keys } from "../table/layout.ts";
import { ABSENT, type Table } from "../table/table.ts";
import { WAIT_MS } from "./budget.ts";
import { HELD_SECONDS } from "./receipts.ts";
import type { Delivery } from "./suspects.ts";

/** At a faster pace, the slow function's share of a processor would not keep up. */
const LEAST_GAP_MS = 400;
/** Less waiting saves less than the second invocation costs. */
const LEAST_WAITING_MS = 5000;
const SEATS_TRIED = 3;

export interface SlowFunction {
  name: string;
  /** The most invocations of it at once. No mapping bounds them, so each holds an item in the table. */
  seats: number;
}

export interface HandOff {
  Records: SQSRecord[];
  seat: { index: number; holder: string };
  /** The spec's. Knowing it, the slow function has time for all ten messages, and hands none back to the fetch function. */
  timeout: number;
  /** Past this time, the messages may be back on the queue. */
  staleAt: number;
}

/** Only at a first delivery, so that what the slow function failed at comes back to the fetch function. */
export async function isSlow(worker: Worker, [head, ...rest]: Delivery[]): Promise<boolean> {
  if (head?.record.attributes.ApproximateReceiveCount !== "1") return false;
  const { run: id, host: name, alone, notBefore = 0 } = head.message;
  if (!name || isLane(name) || alone || notBefore - Date.now() > WAIT_MS) return false;
  const entries = [head, ...rest].flatMap(({ message }) => message.entries ?? []);
  const urls = entries.filter(({ kind }) => kind === "fetch").length;
  if (urls * WAIT_MS < LEAST_WAITING_MS) return false;
  if ((await worker.ports.store(id).counter())?.state !== "running") return false;
  const { gapMs, gate } = await loadHost((await worker.open(id)).visitor, name, 0);
  const waits = Math.max(gapMs, gate.nextAt - Date.now()) <= WAIT_MS;
  return waits && gapMs >= LEAST_GAP_MS && gapMs * urls >= LEAST_WAITING_MS;
}

/**
 * A seat is an item in the table that allows one invocation of the slow function. One that is still held for this group
 * counts as free: the queue has just given the group to the caller, so the holder is done, or dead.
 */
export async function takeSeat(
  table: Table,
  { seats }: SlowFunction,
  group: string,
): Promise<HandOff["seat"] | undefined> {
  const [now, holder, first] = [Date.now(), randomUUID(), Math.floor(Math.random() * seats)];
  for (let tries = 0; tries < Math.min(seats, SEATS_TRIED); tries++) {
    const index = (first + tries) % seats;
    const item = { ...keys.seat(index), holder, group, until: now + FETCH_TIMEOUT_SECONDS * 1000 };
    const taken = await table.put({
      item,
      when: `${ABSENT} OR #until < :now OR #group = :group`,
      values: { now, group },
    });
    if (taken.item?.holder === holder) return { index, holder };
  }
  return undefined;
}

export const leaveSeat = (table: Table, { index, holder }: HandOff["seat"]): Promise<unknown> =>
  table.delete(keys.seat(index), { when: "holder = :holder", values: { holder } });

/** The messages must just have been hidden anew. */
export async function handOff({ name }: SlowFunction, work: Omit<HandOff, "staleAt">): Promise<void> {
  // One try, since a second could start a second worker.
  const client = new LambdaClient({ ...clientConfig({}), maxAttempts: 1 });
  const Payload = JSON.stringify({ ...work, staleAt: Date.now() + (HELD_SECONDS * 1000) / 2 } satisfies HandOff);
  const command = new InvokeCommand({ FunctionName: name, InvocationType: "Event", Payload });
  await orStoreError("invoking the slow function", client.send(command)).finally(() => client.destroy());
}

/** The slow function's side of a hand-off. */
export async function inSeat(
  table: Table,
  { seat, staleAt }: HandOff,
  work: () => Promise<{ isDuplicate: boolean }>,
): Promise<void> {
  let isDuplicate = false;
  try {
    if (Date.now() < staleAt) ({ isDuplicate } = await work());
  } finally {
    // Lambda may give the event to two invocations, and the seat is the first one's.
    if (!isDuplicate) await leaveSeat(table, seat);
  }
}
