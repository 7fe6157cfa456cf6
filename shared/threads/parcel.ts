// A spec can be megabytes, and every job needs it. In shared memory it travels with each job and is never copied.

import { LRUCache } from "lru-cache";
import { kept } from "../memoize.ts";

export interface Parcel<T> {
  id: number;
  json: SharedArrayBuffer;
  /** Never set: it carries the type. */
  value?: T;
}

const opened = new LRUCache<number, object>({ max: 16 });
let parcels = 0;

/** The value must be plain JSON, and must not change afterwards. */
export const wrap: <T extends object>(value: T) => Parcel<T> = kept((value) => {
  const text = JSON.stringify(value);
  const parcel = { id: parcels++, json: new SharedArrayBuffer(Buffer.byteLength(text)) };
  Buffer.from(parcel.json).write(text);
  return parcel;
});

export function unwrap<T>({ id, json }: Parcel<T>): T {
  if (!opened.has(id)) opened.set(id, JSON.parse(Buffer.from(json).toString()));
  return opened.get(id) as T;
}
