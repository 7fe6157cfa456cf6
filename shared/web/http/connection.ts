import type { Socket } from "node:net";
import type { Dispatcher } from "undici";
import Client from "undici/lib/dispatcher/client.js";
import type { Headers } from "../types.ts";
import { asFetchError, codeOf, FetchError } from "./failure.ts";
import type { RequestHead } from "./request-head.ts";
import { MAX_HEADER_BYTES, prepareHead } from "./response-head.ts";

const NOTHING = Buffer.alloc(0);
const IDLE_MS = 10_000;
/** The socket is open already, and encrypted if need be, so the client needs no true origin. */
const ANY_ORIGIN = new URL("http://connected.invalid");

export interface Receiver {
  /** `resume` undoes a `false` from `onData`. */
  onHead(status: number, headers: Headers, resume: () => void): void;
  onData(chunk: Buffer): boolean;
  onEnd(): void;
  onError(error: FetchError): void;
}

function explain(error: Error, inBody: boolean): FetchError {
  const code = codeOf(error);
  if (code === "UND_ERR_HEADERS_OVERFLOW") {
    return new FetchError("bad-response", `the headers are over ${MAX_HEADER_BYTES} bytes`);
  }
  // undici's message names the header and never its value.
  if (code === "UND_ERR_INVALID_ARG") return new FetchError("network", `cannot send the request: ${error.message}`);
  // undici reports any fault that follows a Content-Length header as this one.
  if (code === "UND_ERR_RES_CONTENT_LENGTH_MISMATCH" && !inBody) {
    return new FetchError(
      "bad-response",
      "the answer is not valid HTTP: its lengths disagree or its headers are malformed",
    );
  }
  if (error.name === "HTTPParserError") {
    if (/EOF/.test(error.message)) return new FetchError("network", "the body was cut short", true);
    return new FetchError("bad-response", `the answer is not valid HTTP: ${/\((.*)\)/.exec(error.message)?.[1]}`);
  }
  if (/^bad (response|upgrade)/.test(error.message)) {
    return new FetchError("bad-response", "the server sent an answer that was not asked for");
  }
  return asFetchError(error);
}

function pairs(raw: Buffer[]): Headers {
  const headers: Headers = [];
  for (let i = 0; i < raw.length; i += 2) {
    const value = (raw[i + 1] as Buffer).toString("latin1");
    // Not `trimEnd`, which would also take the byte A0 off the end of a UTF-8 character.
    let end = value.length;
    while (value[end - 1] === " " || value[end - 1] === "\t") end--;
    headers.push([(raw[i] as Buffer).toString("latin1").toLowerCase(), value.slice(0, end)]);
  }
  return headers;
}

/** HTTP/1.1 on one socket, a request at a time. It never connects again: that is for the pool to do. */
export class Connection {
  readonly key: string;
  readonly #socket: Socket;
  readonly #client: Client;
  #receiver: Receiver | undefined;
  #requests = 0;
  #answered = false;
  #inBody = false;
  /** What has come of a head that undici has not seen yet. */
  #head: Buffer | undefined;

  constructor(socket: Socket, key: string, onClose: (connection: Connection) => void) {
    this.key = key;
    this.#socket = socket;
    // These come before undici's listeners. It would take a reset for the proper end of a body with no length.
    socket.on("error", (error) => this.#fail(error));
    socket.on("readable", () => this.#readHead());
    if (socket.destroyed) queueMicrotask(() => onClose(this));
    else socket.once("close", () => onClose(this));

    let unused = true;
    this.#client = new Client(ANY_ORIGIN, {
      connect: (_, connected) => {
        const usable = unused && !socket.destroyed;
        unused = false;
        const closed = (): Error => Object.assign(new Error("closed"), { code: "EPIPE" });
        queueMicrotask(() => (usable ? connected(null, socket) : connected(closed(), null)));
      },
      maxHeaderSize: MAX_HEADER_BYTES,
      headersTimeout: 0,
      bodyTimeout: 0,
      keepAliveTimeout: IDLE_MS,
      keepAliveMaxTimeout: IDLE_MS,
      keepAliveTimeoutThreshold: 500,
    });
  }

  get closed(): boolean {
    return this.#socket.destroyed;
  }

  /** Whether a failure now may only mean that the server had closed the idle connection. */
  get mayBeStale(): boolean {
    return this.#requests > 1 && !this.#answered;
  }

  send(method: string, { path, headers }: RequestHead, body: string | undefined, receiver: Receiver): void {
    this.#receiver = receiver;
    this.#requests++;
    this.#answered = false;
    this.#inBody = false;
    this.#head = NOTHING;
    const handler: Dispatcher.DispatchHandler = {
      onConnect: () => {},
      onHeaders: (status, raw, resume) => {
        this.#inBody = status >= 200;
        if (this.#inBody) this.#receiver?.onHead(status, pairs(raw), resume);
        return true;
      },
      onData: (chunk) => this.#receiver?.onData(chunk) ?? true,
      onComplete: () => {
        const current = this.#receiver;
        this.#receiver = undefined;
        current?.onEnd();
      },
      onError: (error) => this.#fail(error),
    };
    this.#client.dispatch({ method, path, headers, body }, handler);
  }

  destroy(): void {
    this.#receiver = undefined;
    this.#socket.destroy();
  }

  #fail(error: Error): void {
    const receiver = this.#receiver;
    this.destroy();
    receiver?.onError(explain(error, this.#inBody));
  }

  #readHead(): void {
    while (this.#head) {
      const chunk: Buffer | null = this.#socket.read();
      if (!chunk) return;
      this.#answered = true;
      const { ready, bytes } = prepareHead(this.#head.length > 0 ? Buffer.concat([this.#head, chunk]) : chunk);
      this.#head = ready ? undefined : bytes;
      if (ready) this.#socket.unshift(bytes);
    }
  }
}
