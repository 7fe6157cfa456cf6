// Where the shares of a comparison leave things for each other.

import { deserialize, serialize } from "node:v8";
import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";
import { readAhead } from "../../crawl/stored/log.ts";
import { FileShelf } from "../../export/disk/shelf.ts";

const HELD_BYTES = 2 ** 16;
const CHUNK_CHARS = 4 * 2 ** 20;
const READS_AHEAD = 16;

export interface Shelf {
  put(name: string, data: Buffer): Promise<void>;
  get(name: string, range?: { offset: number; length: number }): Promise<Buffer | undefined>;
  /** Set where the shares run in turn, and each only once. It holds the value that they took last. */
  readonly common?: Map<string, unknown>;
}

async function mustGet(shelf: Shelf, ...which: Parameters<Shelf["get"]>): Promise<Buffer> {
  const data = await shelf.get(...which);
  if (!data) throw new Error(`the comparison's object ${which[0]} is missing`);
  return data;
}

export const leave = (shelf: Shelf, name: string, value: unknown): Promise<void> => shelf.put(name, serialize(value));
export const take = async <T>(shelf: Shelf, name: string): Promise<T> => deserialize(await mustGet(shelf, name));

/**
 * For a value that every share takes, and that grows with the crawls. Where the shares run in turn it is read once, and
 * each sees what the earlier ones did to it.
 */
export async function takeInCommon<T>(shelf: Shelf, name: string): Promise<T> {
  if (shelf.common?.has(name)) return shelf.common.get(name) as T;
  shelf.common?.clear();
  const value = await take<T>(shelf, name);
  shelf.common?.set(name, value);
  return value;
}

export async function takeIfLeft<T>(shelf: Shelf, name: string): Promise<T | undefined> {
  const data = await shelf.get(name);
  return data && deserialize(data);
}

/** What each of so many shares has left under this name, in their order. */
export const takeEach = <T>(shelf: Shelf, name: string, shares: number): AsyncGenerator<T | undefined> =>
  readAhead(Array(shares).keys(), READS_AHEAD, (share) => takeIfLeft<T>(shelf, `${name}-${share}`));

/** For a comparison that one process makes from start to end. */
export function passingShelf(): Shelf & { close(): void } {
  const [small, large] = [new Map<string, Buffer>(), new FileShelf()];
  const common = new Map<string, unknown>();
  return {
    common,
    async put(name, data) {
      common.delete(name);
      small.delete(name);
      if (data.length > HELD_BYTES) large.put(name, data);
      else small.set(name, data);
    },
    get: async (name, range) =>
      small.get(name)?.subarray(range?.offset, range && range.offset + range.length) ?? large.get(name, range),
    close: () => large.close(),
  };
}

/**
 * Sorts lines into slots by their names, so that a later share finds together all that have one name.
 * A chunk has where each of its slots starts and the last ends, and then the slots.
 */
export class Scatter {
  readonly chunks: string[] = [];
  chars = 0;
  readonly #shelf: Shelf;
  readonly #name: string;
  readonly #slots: string[][];
  #written = 0;

  constructor(shelf: Shelf, name: string, slots: number) {
    this.#shelf = shelf;
    this.#name = name;
    this.#slots = Array.from({ length: slots }, () => []);
  }

  /** Neither has a line break, and the name has no tab. If it gives a promise, the next line must wait for it. */
  add(name: string, line: string): Promise<void> | undefined {
    this.#slots[crc32(name) % this.#slots.length]?.push(`${name}\t${line}`);
    this.chars += name.length + line.length;
    return this.chars - this.#written < CHUNK_CHARS ? undefined : this.flush();
  }

  async flush(): Promise<void> {
    if (this.chars === this.#written) return;
    this.#written = this.chars;
    const head = Buffer.alloc(4 * (this.#slots.length + 1));
    let end = head.length;
    head.writeUInt32LE(end);
    const packed = this.#slots.map((lines, slot) => {
      const data = lines.length ? deflateRawSync(lines.splice(0).join("\n"), { level: 1 }) : Buffer.alloc(0);
      end += data.length;
      head.writeUInt32LE(end, 4 * (slot + 1));
      // A small result is a view of zlib's large buffer, which it would keep alive.
      return Buffer.from(data);
    });
    const name = `${this.#name}-${this.chunks.length}`;
    this.chunks.push(name);
    await this.#shelf.put(name, Buffer.concat([head, ...packed]));
  }
}

/** For each of the slots `from` up to `to`: its lines by name, in the order of the chunks. */
export async function* gather(
  shelf: Shelf,
  chunks: string[],
  from: number,
  to: number,
): AsyncGenerator<Map<string, string[]>> {
  async function read(chunk: string): Promise<(slot: number) => Buffer> {
    const head = await mustGet(shelf, chunk, { offset: 4 * from, length: 4 * (to - from + 1) });
    const startOf = (slot: number): number => head.readUInt32LE(4 * (slot - from)) - head.readUInt32LE();
    const range = { offset: head.readUInt32LE(), length: startOf(to) };
    const data = range.length ? await mustGet(shelf, chunk, range) : Buffer.alloc(0);
    return (slot) => data.subarray(startOf(slot), startOf(slot + 1));
  }
  const pieces = [];
  for await (const piece of readAhead(chunks, READS_AHEAD, read)) pieces.push(piece);
  for (let slot = from; slot < to; slot++) {
    const groups = new Map<string, string[]>();
    for (const packed of pieces.map((piece) => piece(slot))) {
      for (const whole of packed.length ? inflateRawSync(packed).toString().split("\n") : []) {
        const tab = whole.indexOf("\t");
        const [name, line] = [whole.slice(0, tab), whole.slice(tab + 1)];
        if (!groups.get(name)?.push(line)) groups.set(name, [line]);
      }
    }
    yield groups;
  }
}
