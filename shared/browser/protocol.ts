// The DevTools protocol over a pair of pipes: JSON messages, each ended by a NUL.
import { EventEmitter } from "node:events";
import type { Readable, Writable } from "node:stream";
import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";

export type Events = ProtocolMapping.Events;
export type Method = keyof ProtocolMapping.Commands;
export type ParamsOf<M extends Method> = ProtocolMapping.Commands[M]["paramsType"][0];
export type ResultOf<M extends Method> = ProtocolMapping.Commands[M]["returnType"];

/** Above the largest DOM or screenshot, however it is escaped. */
const MAX_MESSAGE_BYTES = 128 * 2 ** 20;

export const CRASHED = "the browser crashed, or ran out of memory";

/** What went wrong in the browser. It costs the page in hand, and nothing else. */
export class BrowserFault extends Error {}

interface Incoming {
  id?: number;
  result?: unknown;
  error?: { message: string };
  method?: keyof Events;
  params: never;
}

/** Emits each event under its method's name. */
export class Protocol extends EventEmitter<Events> {
  readonly #output: Writable;
  readonly #calls = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  readonly #ended = new AbortController();
  /** Aborts, with a `BrowserFault`, once no more can be sent. */
  readonly ended: AbortSignal = this.#ended.signal;
  #lastId = 0;
  #parts: Buffer[] = [];
  #length = 0;

  constructor(output: Writable, input: Readable) {
    super();
    this.#output = output;
    const crashed = (): void => this.end(CRASHED);
    output.on("error", crashed);
    input.on("error", crashed).on("close", crashed);
    input.on("data", (chunk: Buffer) => this.#read(chunk));
  }

  /** Without a session, the call is to the browser itself. */
  send<M extends Method>(method: M, params: ParamsOf<M> = {}, sessionId?: string): Promise<ResultOf<M>> {
    if (this.ended.aborted) return Promise.reject(this.ended.reason);
    const id = ++this.#lastId;
    this.#output.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    return new Promise((resolve, reject) => this.#calls.set(id, { resolve, reject }));
  }

  /** Fails every call, now and later. The first cause stands. */
  end(cause: string): void {
    this.#ended.abort(new BrowserFault(cause));
    for (const { reject } of this.#calls.values()) reject(this.ended.reason);
    this.#calls.clear();
  }

  #read(chunk: Buffer): void {
    let rest = chunk;
    for (let end = rest.indexOf(0); end >= 0 && !this.ended.aborted; end = rest.indexOf(0)) {
      const text = Buffer.concat([...this.#parts, rest.subarray(0, end)]).toString();
      [this.#parts, this.#length, rest] = [[], 0, rest.subarray(end + 1)];
      this.#dispatch(JSON.parse(text));
    }
    if (this.ended.aborted) return;
    this.#parts.push(rest);
    this.#length += rest.length;
    if (this.#length > MAX_MESSAGE_BYTES) this.end(`the page sent over ${MAX_MESSAGE_BYTES / 2 ** 20} MB at once`);
  }

  #dispatch({ id = 0, result, error, method, params }: Incoming): void {
    if (method) this.emit(method, params);
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (error) call?.reject(new BrowserFault(error.message));
    else call?.resolve(result);
  }
}
