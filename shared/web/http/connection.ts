import type { Headers } from "../types.ts";
import type { FetchError } from "./request/failure.ts";
import type { RequestHead } from "./request/request-head.ts";

export const IDLE_MS = 10_000;

export interface Receiver {
  /** `resume` undoes a `false` from `onData`. */
  onHead(status: number, headers: Headers, resume: () => void): void;
  onData(chunk: Buffer): boolean;
  onEnd(): void;
  onError(error: FetchError): void;
}

/** HTTP on one socket, a request at a time. It never connects again: that is for the pool to do. */
export interface Connection {
  /** The route that it serves. */
  readonly key: string;
  readonly closed: boolean;
  /** Whether a failure now may only mean that the server had given the connection up. */
  readonly mayBeStale: boolean;
  send(method: string, head: RequestHead, body: string | undefined, receiver: Receiver): void;
  destroy(): void;
}
