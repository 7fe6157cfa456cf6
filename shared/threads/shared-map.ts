// A map of texts in shared memory. However large it is, all threads look things up in one copy of it.
import { crc32 } from "node:zlib";

export interface SharedMap {
  /** Each entry is its key, a line feed and its value, in UTF-8. */
  entries: Uint8Array;
  /** A hash table of where entries start and end, of which half stays empty. */
  slots: Uint32Array;
}

/** The place of the key's slot, or of the empty one that it would get. */
function slotOf({ slots }: SharedMap, key: string, holdsKey: (at: number) => boolean): number {
  let at = (crc32(key) % (slots.length / 2)) * 2;
  while (slots[at + 1] && !holdsKey(at)) at = (at + 2) % slots.length;
  return at;
}

/** No key may have a line feed. */
export function shareMap<Value>(map: Map<string, Value>, textOf: (value: Value) => string): SharedMap {
  let bytes = 0;
  for (const [key, value] of map) bytes += Buffer.byteLength(`${key}\n${textOf(value)}`);
  const entries = Buffer.from(new SharedArrayBuffer(bytes));
  const shared = { entries, slots: new Uint32Array(new SharedArrayBuffer(16 * (map.size + 1))) };
  let end = 0;
  for (const [key, value] of map) {
    const start = end;
    end += entries.write(`${key}\n${textOf(value)}`, start);
    const at = slotOf(shared, key, () => false);
    shared.slots.set([start, end], at);
  }
  return shared;
}

export function readerOf(map: SharedMap): (key: string) => string | undefined {
  const { slots } = map;
  const entries = Buffer.from(map.entries.buffer);
  return (key) => {
    let entry = "";
    const at = slotOf(map, key, (at) => {
      entry = entries.toString("utf8", slots[at], slots[at + 1]);
      return entry[key.length] === "\n" && entry.startsWith(key);
    });
    return slots[at + 1] ? entry.slice(key.length + 1) : undefined;
  };
}
