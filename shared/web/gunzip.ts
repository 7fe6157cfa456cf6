// Node's own gunzip fails on bytes after the last member, such as the blank line that a PHP script adds.
// Browsers ignore them. So the framing of RFC 1952 is read here, and zlib only inflates.
import type { Transform } from "node:stream";
import { crc32, createInflateRaw, type Zlib } from "node:zlib";

const TRAILER_BYTES = 8;
/** Room for the largest extra field, and a name and a comment. */
const MAX_HEADER_BYTES = 70_000;

/** Chunks that can be looked at and put back. */
export class ByteSource {
  readonly #chunks: AsyncIterator<Buffer>;
  #held: Buffer | undefined;

  constructor(source: AsyncIterable<Buffer>) {
    this.#chunks = source[Symbol.asyncIterator]();
  }

  /** At least `size` bytes, or all that are left. */
  async read(size = 1): Promise<Buffer> {
    let bytes = this.#held ?? Buffer.alloc(0);
    while (bytes.length < size) {
      const next = await this.#chunks.next();
      if (next.done) break;
      bytes = bytes.length > 0 ? Buffer.concat([bytes, next.value]) : next.value;
      // Should the next chunk fail, `read(0)` still gives these.
      this.#held = bytes;
    }
    this.#held = undefined;
    return bytes;
  }

  unread(bytes: Buffer): void {
    this.#held = bytes;
  }

  async peek(size: number): Promise<Buffer> {
    this.#held = await this.read(size);
    return this.#held;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    for (let chunk = await this.read(); chunk.length > 0; chunk = await this.read()) yield chunk;
  }
}

/** Runs a zlib decoder to the end of its stream, and leaves what follows that in the source. */
export async function* inflate(source: ByteSource, decoder: Transform & Zlib): AsyncGenerator<Buffer> {
  async function feed(): Promise<void> {
    let fed = 0;
    for await (const chunk of source) {
      fed += chunk.length;
      await new Promise((written) => decoder.write(chunk, written));
      const unused = fed - decoder.bytesWritten;
      if (unused > 0) return source.unread(chunk.subarray(chunk.length - unused));
    }
    decoder.end();
  }
  const feeding = feed().catch((error) => decoder.destroy(error));
  yield* decoder;
  await feeding;
}

const cutShort = (): Error => Object.assign(new Error("unexpected end of file"), { code: "Z_BUF_ERROR" });

/** Infinity if the header goes on beyond these bytes. */
function headerLength(bytes: Buffer): number {
  const flags = bytes[3] ?? 0;
  let length = 10;
  if (flags & 4) length += 2 + (bytes[10] ?? 0) + 256 * (bytes[11] ?? 0);
  for (const nameOrComment of [8, 16]) if (flags & nameOrComment) length = bytes.indexOf(0, length) + 1 || Infinity;
  if (flags & 2) length += 2;
  return length <= bytes.length ? length : Infinity;
}

async function skipHeader(source: ByteSource): Promise<void> {
  let bytes = await source.peek(64);
  if (headerLength(bytes) === Infinity) bytes = await source.peek(MAX_HEADER_BYTES);
  if (headerLength(bytes) === Infinity) throw cutShort();
  source.unread(bytes.subarray(headerLength(bytes)));
}

export const startsGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && (bytes[1] ?? 0x8b) === 0x8b;

export async function* gunzip(source: ByteSource, chunkSize: number): AsyncGenerator<Buffer> {
  while (startsGzip(await source.peek(2))) {
    await skipHeader(source);
    let checksum = 0;
    for await (const chunk of inflate(source, createInflateRaw({ chunkSize }))) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
    const trailer = await source.read(TRAILER_BYTES);
    if (trailer.length < TRAILER_BYTES) throw cutShort();
    if (trailer.readUInt32LE() !== checksum) throw new Error("wrong checksum");
    source.unread(trailer.subarray(TRAILER_BYTES));
    // A stream of empty members yields nothing else, and the reader must get to look at its deadline.
    yield Buffer.alloc(0);
  }
}
