// A spec can be megabytes, and every job needs it. In shared memory it travels with each job and is never copied.
import { LRUCache } from "lru-cache";

export interface Parcel<T> {
  id: number;
  json: SharedArrayBuffer;
  /** Never set: it carries the type. */
  value?: T;
}

const wrapped = new WeakMap<object, Parcel<unknown>>();
const opened = new LRUCache<number, object>({ max: 16 });
let parcels = 0;

/** The value must be plain JSON, and must not change afterwards. */
export function wrap<T extends object>(value: T): Parcel<T> {
  let parcel = wrapped.get(value);
  if (!parcel) {
    const text = JSON.stringify(value);
    parcel = { id: parcels++, json: new SharedArrayBuffer(Buffer.byteLength(text)) };
    Buffer.from(parcel.json).write(text);
    wrapped.set(value, parcel);
  }
  return parcel as Parcel<T>;
}

export function unwrap<T>({ id, json }: Parcel<T>): T {
  if (!opened.has(id)) opened.set(id, JSON.parse(Buffer.from(json).toString()));
  return opened.get(id) as T;
}
