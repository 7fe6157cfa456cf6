// For hosts that refuse HTTP/1.1. Streams are not multiplexed, so that the pool's bounds mean the same for both.
import { type ClientHttp2Session, connect, constants, type IncomingHttpHeaders } from "node:http2";
import type { Socket } from "node:net";
import type { Headers } from "../types.ts";
import { type Connection, IDLE_MS, type Receiver } from "./connection.ts";
import { codeOf, FetchError, OtherVersion } from "./request/failure.ts";
import type { RequestHead } from "./request/request-head.ts";
import { headersTooLong, MAX_HEADER_BYTES } from "./response-head.ts";

/** How much a server may send ahead of our reading. */
const WINDOW_BYTES = 2 ** 20;

function fieldsOf(method: string, { path, headers }: RequestHead, body: string | undefined): Record<string, string> {
  const fields: Record<string, string> = { ":method": method, ":scheme": "https", ":path": path };
  for (let i = 0; i < headers.length; i += 2) {
    const [name, value] = [(headers[i] as string).toLowerCase(), headers[i + 1] as string];
    if (/[^\t -~\x80-\xff]/.test(value))
      throw new FetchError("network", `cannot send the request: invalid ${name} header`);
    if (name !== "proxy-connection" && name !== "http2-settings") fields[name === "host" ? ":authority" : name] = value;
  }
  if (body !== undefined) fields["content-length"] = String(Buffer.byteLength(body));
  return fields;
}

const pairs = (fields: IncomingHttpHeaders): Headers =>
  Object.entries(fields).flatMap(([name, values = []]): Headers => {
    return name[0] === ":" ? [] : [values].flat().map((value) => [name, value]);
  });

function explain(code: number | undefined, answered: boolean): FetchError {
  if (code === constants.NGHTTP2_HTTP_1_1_REQUIRED)
    return new OtherVersion("bad-response", "the server wants HTTP/1.1");
  // Node closes a stream with this code itself, when its headers pass the limit.
  if (code === constants.NGHTTP2_ENHANCE_YOUR_CALM && !answered) {
    return new FetchError(
      "network",
      `the HTTP/2 stream was refused: too many requests, or ${headersTooLong().message}`,
      true,
    );
  }
  return new FetchError("network", "the HTTP/2 stream closed before the answer was whole", true);
}

export class Http2Connection implements Connection {
  readonly key: string;
  readonly #socket: Socket;
  readonly #session: ClientHttp2Session;
  #receiver: Receiver | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #requests = 0;
  #answered = false;
  /** The server has said that it did not begin on the request. */
  #refused = false;

  constructor(socket: Socket, key: string) {
    this.key = key;
    this.#socket = socket;
    this.#session = connect("https://connected.invalid", {
      createConnection: () => socket,
      maxHeaderListPairs: MAX_HEADER_BYTES / 32,
      settings: { enablePush: false, initialWindowSize: WINDOW_BYTES, maxHeaderListSize: MAX_HEADER_BYTES },
    });
    this.#session.once("connect", () => this.#session.destroyed || this.#session.setLocalWindowSize(WINDOW_BYTES));
    // The open stream, if there is one, hears of it too.
    this.#session.on("error", () => this.#receiver || this.destroy());
    this.#session.on("goaway", () => this.#receiver || this.destroy());
  }

  get closed(): boolean {
    return this.#socket.destroyed || this.#session.closed || this.#session.destroyed;
  }

  get mayBeStale(): boolean {
    return !this.#answered && (this.#requests > 1 || this.#refused);
  }

  send(method: string, head: RequestHead, body: string | undefined, receiver: Receiver): void {
    clearTimeout(this.#idleTimer);
    this.#receiver = receiver;
    this.#requests++;
    this.#answered = false;
    try {
      this.#open(fieldsOf(method, head, body), body, receiver);
    } catch (error) {
      this.#refused = this.closed;
      const unsendable = new FetchError("network", `cannot send the request (${codeOf(error)})`, this.#refused);
      this.#fail(error instanceof FetchError ? error : unsendable);
    }
  }

  destroy(): void {
    clearTimeout(this.#idleTimer);
    this.#receiver = undefined;
    this.#session.destroy();
    this.#socket.destroy();
  }

  #open(fields: Record<string, string>, body: string | undefined, receiver: Receiver): void {
    const stream = this.#session.request(fields, { endStream: body === undefined });
    this.#session.ref();
    const isCurrent = (): boolean => this.#receiver === receiver;
    let owed = 0;
    stream.on("response", (received) => {
      this.#answered = true;
      owed = Number(received["content-length"]);
      if (isCurrent()) receiver.onHead(Number(received[":status"]), pairs(received), () => stream.resume());
    });
    stream.on("data", (chunk: Buffer) => {
      owed -= chunk.length;
      if (isCurrent() && !receiver.onData(chunk)) stream.pause();
    });
    stream.on("end", () => {
      // Node also ends a stream that was reset, or whose connection was lost.
      if (!isCurrent() || !this.#answered || stream.rstCode || stream.destroyed || owed > 0) return;
      this.#receiver = undefined;
      this.#session.unref();
      this.#idleTimer = setTimeout(() => this.destroy(), IDLE_MS).unref();
      receiver.onEnd();
    });
    stream.on("error", () => {});
    stream.on("close", () => {
      if (!isCurrent()) return;
      this.#refused = stream.rstCode === constants.NGHTTP2_REFUSED_STREAM;
      this.#fail(explain(stream.rstCode, this.#answered));
    });
    if (body !== undefined) stream.end(body);
  }

  #fail(error: FetchError): void {
    const receiver = this.#receiver;
    this.destroy();
    receiver?.onError(error);
  }
}
