import type { Socket } from "node:net";
import { Readable } from "node:stream";
import type { Headers } from "../types.ts";
import { ChunkMender } from "./chunks.ts";
import { readHead } from "./response-head.ts";

const NOTHING = Buffer.alloc(0);
const WAITING_PARTS = 3;

/** undici writes these itself, in lower case, and some servers know a header only as browsers spell it. */
function inUsualCase(head: string): string {
  const start = head.replace("\nhost:", "\nHost:").replace("\nconnection:", "\nConnection:");
  return head.startsWith("GET ") ? start : start.replace("\ncontent-length:", "\nContent-Length:");
}

/** What undici has for a socket. It sees strict HTTP, and the server sees a browser's. */
export class Wire extends Readable {
  /** Whether any byte has come since `expectAnswer`. */
  answered = false;
  /** Of the latest answer. */
  headers: Headers = [];
  readonly #socket: Socket;
  #partOfHead: Buffer | undefined;
  #chunks: ChunkMender | undefined;
  #broken = false;

  constructor(socket: Socket) {
    // As objects, the parts reach undici one by one, and are not copied to be joined.
    super({ objectMode: true, highWaterMark: WAITING_PARTS });
    this.#socket = socket;
    socket.on("data", (bytes: Buffer) => {
      if (this.#broken) return;
      try {
        this.#receive(bytes);
      } catch (error) {
        this.#broken = true;
        // By then undici has read what was pushed.
        setImmediate(() => this.destroy(error as Error));
      }
    });
    socket.on("end", () => {
      if (this.#broken) return;
      const rest = this.#chunks?.end();
      if (rest) this.push(rest);
      this.push(null);
    });
    // After an orderly end, what is buffered here is still to be read.
    socket.on("close", () => socket.readableEnded || this.destroy());
  }

  expectAnswer(): void {
    this.answered = false;
    this.#partOfHead = NOTHING;
    this.#chunks = undefined;
  }

  ref(): void {
    this.#socket.ref();
  }

  unref(): void {
    this.#socket.unref();
  }

  override _read(): void {
    if (this.#socket.isPaused()) this.#socket.resume();
  }

  /** undici gives a head as text and a body as bytes. The socket has a buffer, so they need none here. */
  write(part: string | Buffer): boolean {
    return this.#socket.write(typeof part === "string" ? inUsualCase(part) : part, "latin1");
  }

  cork(): void {
    this.#socket.cork();
  }

  uncork(): void {
    this.#socket.uncork();
  }

  override _destroy(error: Error | null, destroyed: (error: Error | null) => void): void {
    this.#socket.destroy();
    destroyed(error);
  }

  #receive(bytes: Buffer): void {
    let body = bytes;
    if (this.#partOfHead) {
      this.answered = true;
      const { head, rest } = readHead(this.#partOfHead.length > 0 ? Buffer.concat([this.#partOfHead, bytes]) : bytes);
      this.#partOfHead = head ? undefined : rest;
      if (!head) return;
      this.headers = head.headers;
      if (head.chunked) this.#chunks = new ChunkMender();
      this.push(Buffer.from(head.framing, "latin1"));
      body = rest;
    }
    for (const part of this.#chunks?.mend(body) ?? [body])
      if (part.length > 0 && !this.push(part)) this.#socket.pause();
  }
}
