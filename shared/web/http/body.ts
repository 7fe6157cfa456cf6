import { constants } from "node:buffer";
import { Readable } from "node:stream";
import { type FetchRequest, type Headers, headerOf } from "../types.ts";
import { codingsOf, decodeStream, decodeWhole } from "./codings.ts";
import type { Share } from "./memory.ts";
import type { Deadline } from "./request/deadline.ts";
import { FetchError } from "./request/failure.ts";

/** A body up to this size takes nothing from the memory budget, and so never waits. */
const FREE_BODY_BYTES = 524_288;
/** Past this, a body of unknown length claims the most that it may need, or many would stall half read. */
const GRADUAL_BYTES = 4_194_304;
/** Compressed bytes that are gathered before decoding begins. */
const GATHER_BYTES = 65_536;

export interface BodyContext {
  request: FetchRequest;
  deadline: Deadline;
  /** The request's share of memory, opened on first use. */
  share(): Share;
  /** Lets the socket flow again after `write` returned false. */
  resume(): void;
  done(body: Buffer): void;
  fail(error: unknown): void;
}

/** Gathers and decodes a body. Most are small and are dealt with at their end; the rest go through streams. */
export class BodyReader {
  readonly #context: BodyContext;
  readonly #codings: string[];
  readonly #maxBytes: number;
  /** The decoded length, where the headers tell it. */
  readonly #length: number | undefined;
  #gathered: Buffer[] = [];
  #size = 0;
  #stream: Readable | undefined;
  #ended = false;
  /** Set if the compressed stream ended before the response did. */
  #decoded: Buffer | undefined;

  /** Throws if the headers alone show that the body cannot be taken. */
  constructor(headers: Headers, context: BodyContext) {
    this.#context = context;
    this.#codings = codingsOf(headers);
    this.#maxBytes = Math.min(context.request.maxBodyBytes, constants.MAX_LENGTH);
    const length = Number(headerOf(headers, "content-length"));
    const plain = this.#codings.length === 0;
    this.#length = plain && length >= 0 ? Math.min(length, this.#maxBytes) : undefined;
    // Compression adds a little to what it cannot shrink.
    const most = plain ? this.#maxBytes : this.#maxBytes * 1.01 + 1024;
    if (length > most && context.request.read === "whole") throw this.#tooLarge();
  }

  write(chunk: Buffer): boolean {
    if (chunk.length === 0) return true;
    if (this.#stream) return this.#decoded !== undefined || this.#stream.destroyed || this.#stream.push(chunk);
    this.#gathered.push(chunk);
    this.#size += chunk.length;
    const most = this.#codings.length > 0 ? GATHER_BYTES : FREE_BODY_BYTES;
    if (this.#size > Math.min(most, this.#maxBytes)) this.#startStream();
    return true;
  }

  end(): void {
    this.#ended = true;
    if (!this.#stream) {
      const raw = this.#gathered.length === 1 ? (this.#gathered[0] as Buffer) : Buffer.concat(this.#gathered);
      const most = Math.min(FREE_BODY_BYTES, this.#maxBytes);
      this.#decoded = this.#codings.length > 0 ? decodeWhole(this.#codings, raw, most) : raw;
    }
    if (this.#decoded) this.#context.done(this.#decoded);
    else (this.#stream ?? this.#startStream()).push(null);
  }

  destroy(): void {
    this.#stream?.destroy();
  }

  #tooLarge(): FetchError {
    return new FetchError("too-large", `the body is over maxBodyBytes (${this.#maxBytes})`);
  }

  #startStream(): Readable {
    // undici's parser cannot be resumed from inside one of its own callbacks.
    const resume = (): void => queueMicrotask(this.#context.resume);
    const stream = new Readable({ highWaterMark: GATHER_BYTES, read: resume }).on("close", resume);
    this.#stream = stream;
    stream.push(Buffer.concat(this.#gathered));
    this.#gathered = [];
    let chunks: AsyncIterable<Buffer> = stream;
    for (const label of this.#codings) chunks = this.#whileWanted(decodeStream(label, chunks));
    this.#collect(chunks).catch(this.#context.fail);
    return stream;
  }

  /** An outer coding can feed an inner one for hours with nothing coming out, so each looks at the deadline. */
  async *#whileWanted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      if (this.#context.deadline.error) return;
      yield chunk;
    }
  }

  async #collect(chunks: AsyncIterable<Buffer>): Promise<void> {
    const { request, deadline, share, done, resume } = this.#context;
    const parts: Buffer[] = [];
    let whole: Buffer | undefined;
    let size = 0;
    let cut = false;
    for await (const chunk of chunks) {
      cut = size + chunk.length > this.#maxBytes;
      if (cut && request.read === "whole") throw this.#tooLarge();
      const part = chunk.subarray(0, this.#maxBytes - size);
      const needed = this.#length ?? (size > GRADUAL_BYTES ? this.#maxBytes : size + part.length);
      const wait = needed > FREE_BODY_BYTES ? share().grow(needed) : undefined;
      if (wait) await deadline.excuse(wait);
      if (this.#length === undefined) parts.push(part);
      else {
        whole ??= Buffer.allocUnsafe(this.#length);
        part.copy(whole, size);
      }
      size += part.length;
      if (cut) break;
    }
    this.#decoded = whole?.subarray(0, size) ?? Buffer.concat(parts, size);
    if (cut || this.#ended) done(this.#decoded);
    else resume();
  }
}
