// Brings together the lines that have the same name, among more lines than memory holds.
import { type FileHandle, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { crc32, deflateRawSync, inflateRawSync } from "node:zlib";
import { scratchBeside, writeFault } from "../../export/disk/output.ts";

const LINES_A_BUCKET = 2000;
const MAX_BUCKETS = 512;
/** Of all buckets together. */
const HELD_CHARS = 8 * 2 ** 20;

interface Bucket {
  held: string[];
  /** Where the rest lies in the file. */
  chunks: [position: number, length: number][];
}

export class Buckets {
  readonly #buckets: Bucket[];
  #held = 0;
  #file?: FileHandle;
  #end = 0;

  /** `lines` is about how many will come. */
  constructor(lines: number) {
    const length = Math.min(MAX_BUCKETS, Math.floor(lines / LINES_A_BUCKET) + 1);
    this.#buckets = Array.from({ length }, () => ({ held: [], chunks: [] }));
  }

  /** Neither has a line break, and the name has no tab. If it gives a promise, the next line must wait for it. */
  add(name: string, line: string): Promise<void> | undefined {
    (this.#buckets[crc32(name) % this.#buckets.length] as Bucket).held.push(`${name}\t${line}`);
    this.#held += name.length + line.length;
    return this.#held < HELD_CHARS
      ? undefined
      : this.#spill().catch((error) => Promise.reject(writeFault(tmpdir(), error)));
  }

  async #spill(): Promise<void> {
    if (!this.#file) {
      // A file without a name goes with the process, however that ends.
      const name = await scratchBeside(path.join(tmpdir(), "items"));
      this.#file = await open(name, "ax+", 0o600);
      await rm(name);
    }
    const packed = this.#buckets
      .filter(({ held }) => held.length)
      .map(({ held, chunks }) => {
        const chunk = deflateRawSync(held.splice(0).join("\n"), { level: 1 });
        chunks.push([this.#end, chunk.length]);
        this.#end += chunk.length;
        return chunk;
      });
    this.#held = 0;
    await this.#file.appendFile(Buffer.concat(packed));
  }

  /** For each bucket, its lines by name, in the order in which they came. */
  async *grouped(): AsyncGenerator<Map<string, string[]>> {
    for (const { held, chunks } of this.#buckets) {
      const packed = await Promise.all(
        chunks.map(([position, length]) =>
          (this.#file as FileHandle).read(Buffer.allocUnsafe(length), 0, length, position),
        ),
      );
      const groups = new Map<string, string[]>();
      for (const lines of [
        ...packed.map(({ buffer }) => inflateRawSync(buffer).toString().split("\n")),
        held.splice(0),
      ]) {
        for (const whole of lines) {
          const tab = whole.indexOf("\t");
          const [name, line] = [whole.slice(0, tab), whole.slice(tab + 1)];
          if (!groups.get(name)?.push(line)) groups.set(name, [line]);
        }
      }
      yield groups;
    }
  }

  async close(): Promise<void> {
    await this.#file?.close();
  }
}
