// A receive gives ten messages, and with many lanes a lane is sent far more during one step. So a lane first moves its
// messages to the table, a receive at a time, and takes them all into one step. One always stays behind, to wake it.
import { gunzipSync, gzipSync } from "node:zlib";
import type { Message } from "../../../crawl/stored/model.ts";
import type { AwsPorts } from "../ports.ts";
import { type Item, type Key, writeUnits } from "../table/item.ts";
import { keys, sortableTime } from "../table/layout.ts";
import type { Table } from "../table/table.ts";
import { LANE_URLS } from "./budget.ts";

/** With so few lanes, one receive holds what a lane was sent during a step. */
export const FEW_LANES = 8;
/** A step absorbs 400 at most. */
const MAX_PARKED = 380;
/** An item holds 400 KB. */
const MAX_ITEM_BYTES = 300_000;

export interface Parked {
  items: (Item & Key)[];
  /** Oldest first. */
  messages: Message[];
}

export async function readParked(table: Table, { run, host }: Message): Promise<Parked> {
  const { pk, sk: lane } = keys.parked(run, host, "");
  const items = await table.query({ pk, where: "begins_with(sk, :lane)", values: { lane } });
  const messages = items.flatMap((item) =>
    JSON.parse(String(gunzipSync(Buffer.from(String(item.messages), "base64")))),
  );
  return { items, messages };
}

/** False if it is time for a step. */
export async function park(table: Table, parked: Parked, some: Message[]): Promise<boolean> {
  const [first] = some;
  const all = [...parked.messages, ...some];
  const urls = all.reduce((sum, { entries, alone }) => sum + (entries && !alone ? entries.length : Infinity), 0);
  if (!first || all.length > MAX_PARKED || urls >= LANE_URLS) return false;
  const messages = gzipSync(JSON.stringify(some)).toString("base64");
  if (messages.length > MAX_ITEM_BYTES) return false;
  const key = keys.parked(first.run, first.host, `${sortableTime(Date.now())}#${first.batch}`);
  await table.put({ item: { ...key, messages } });
  return true;
}

/** Those that no step has taken go back on the queue. */
export async function unpark({ table, queue }: AwsPorts, parked: Parked, left: Message[]): Promise<void> {
  if (left.length) await queue.send(left);
  // A delete is billed by the item's size, and the table has charged for one unit.
  for (const { messages } of parked.items) table.meter.charge("writeUnit", writeUnits(String(messages).length) - 1);
  await Promise.all(parked.items.map(({ pk, sk }) => table.delete({ pk, sk })));
}
