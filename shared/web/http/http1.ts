import type { Socket } from "node:net";
import { Client, type Dispatcher } from "undici";
import { type Connection, IDLE_MS, type Receiver } from "./connection.ts";
import { asFetchError, codeOf, FetchError } from "./request/failure.ts";
import type { RequestHead } from "./request/request-head.ts";
import { MAX_HEADER_BYTES, notHttp } from "./response-head.ts";
import { Wire } from "./wire.ts";

/** The socket is open already, and encrypted if need be, so the client needs no true origin. */
const ANY_ORIGIN = new URL("http://connected.invalid");

function explain(error: Error): FetchError {
  // undici's message names the header and never its value.
  if (codeOf(error) === "UND_ERR_INVALID_ARG") {
    return new FetchError("network", `cannot send the request: ${error.message}`);
  }
  if (error.name === "HTTPParserError") {
    if (/EOF/.test(error.message)) return new FetchError("network", "the body was cut short", true);
    return notHttp(/\((.*)\)/.exec(error.message)?.[1] ?? error.message);
  }
  if (/^bad response/.test(error.message)) {
    return new FetchError("bad-response", "the server sent an answer that was not asked for");
  }
  return asFetchError(error);
}

export class Http1Connection implements Connection {
  readonly key: string;
  readonly #socket: Socket;
  readonly #wire: Wire;
  readonly #client: Client;
  #receiver: Receiver | undefined;
  #requests = 0;

  readonly #handler: Dispatcher.DispatchHandler = {
    onRequestStart: () => {},
    onResponseStart: (controller, status) => {
      this.#receiver?.onHead(status, this.#wire.headers, () => controller.resume());
    },
    onResponseData: (controller, chunk) => {
      if (this.#receiver?.onData(chunk) === false) controller.pause();
    },
    onResponseEnd: () => {
      const current = this.#receiver;
      this.#receiver = undefined;
      current?.onEnd();
    },
    onResponseError: (_, error) => this.#fail(error),
  };

  constructor(socket: Socket, key: string) {
    this.key = key;
    this.#socket = socket;
    // undici is not told of it, as it would take a reset for the proper end of a body with no length.
    socket.on("error", (error) => this.#fail(error));
    this.#wire = new Wire(socket).on("error", (error) => error instanceof FetchError && this.#fail(error));

    let unused = true;
    this.#client = new Client(ANY_ORIGIN, {
      connect: (_, connected) => {
        const usable = unused && !socket.destroyed;
        unused = false;
        const closed = (): Error => Object.assign(new Error("closed"), { code: "EPIPE" });
        queueMicrotask(() => (usable ? connected(null, this.#wire as unknown as Socket) : connected(closed(), null)));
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
    return this.#socket.destroyed || this.#socket.readableEnded;
  }

  get mayBeStale(): boolean {
    return this.#requests > 1 && !this.#wire.answered;
  }

  send(method: string, { path, headers }: RequestHead, body: string | undefined, receiver: Receiver): void {
    this.#receiver = receiver;
    this.#requests++;
    this.#wire.expectAnswer();
    this.#client.dispatch({ method, path, headers, body }, this.#handler);
  }

  destroy(): void {
    this.#receiver = undefined;
    this.#wire.destroy();
  }

  #fail(error: Error): void {
    const receiver = this.#receiver;
    this.destroy();
    receiver?.onError(explain(error));
  }
}
