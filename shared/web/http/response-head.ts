// undici's parser is strict, and refuses heads that every browser reads. So it is shown only a head's framing, mended.
import type { Headers } from "../types.ts";
import { FetchError, OtherVersion } from "./request/failure.ts";

export const MAX_HEADER_BYTES = 262_144;

const STATUS_LINE = /^HTTP\/(\d(?:\.\d)?)[ \t]+(\d{3})(?!\d)/i;
const FIELD = /\n([\w!#$%&'*+.^`|~-]+)[ \t]*:[ \t]*([^\r\n]*)/g;
/** What stands for a space: a folded line's break, and any control character that ends no line. */
const SPACE = /\r?\n[ \t]+|\r(?!\n)|[^\t\r\n -~\x80-\xff]/g;
const { indexOf } = Uint8Array.prototype;

export interface Head {
  headers: Headers;
  /** The same head for the parser: the status, and what says where the body and the connection end. */
  framing: string;
  chunked: boolean;
}

export const notHttp = (cause: string): FetchError =>
  new FetchError("bad-response", `the answer is not valid HTTP: ${cause}`);

export const headersTooLong = (): FetchError =>
  new FetchError("bad-response", `the headers are over ${MAX_HEADER_BYTES} bytes`);

/** Not `trimEnd`, which would also take the byte A0 off the end of a UTF-8 character. */
function withoutLastSpaces(value: string): string {
  let end = value.length;
  while (value[end - 1] === " " || value[end - 1] === "\t") end--;
  return end < value.length ? value.slice(0, end) : value;
}

function parseHead(text: string, version: string, status: string): Head {
  const headers: Headers = [];
  let framing = `HTTP/${version < "1.1" ? "1.0" : "1.1"} ${status} \r\n`;
  const implied = version < "1.1" ? "close" : "keep-alive";
  let chunked = false;
  const lengths = new Set<string>();
  const lines = text.replace(SPACE, " ");
  for (let field = FIELD.exec(lines); field; field = FIELD.exec(lines)) {
    const name = (field[1] as string).toLowerCase();
    const value = withoutLastSpaces(field[2] as string);
    if (name === "content-length") {
      for (const part of value.split(",")) {
        const length = /^0*(\d{1,20})$/.exec(part.trim())?.[1];
        if (length === undefined) continue;
        if (lengths.size === 0) headers.push([name, length]);
        lengths.add(length);
      }
      continue;
    }
    if (name === "transfer-encoding") chunked ||= /chunked/i.test(value);
    else if (name === "keep-alive" || (name === "connection" && value !== implied)) framing += `${name}: ${value}\r\n`;
    headers.push([name, value]);
  }
  if (chunked) {
    const kept = lengths.size > 0 ? headers.filter(([name]) => name !== "content-length") : headers;
    return { headers: kept, framing: `${framing}transfer-encoding: chunked\r\n\r\n`, chunked };
  }
  if (lengths.size > 1) throw notHttp("its lengths disagree");
  for (const length of lengths) framing += `content-length: ${length}\r\n`;
  return { headers, framing: `${framing}\r\n`, chunked };
}

/** A SETTINGS or GOAWAY frame, which a server that has only HTTP/2 sends whatever it is asked. */
const startsHttp2 = (bytes: Buffer): boolean => bytes[0] === 0 && bytes[1] === 0 && (bytes[3] === 4 || bytes[3] === 7);

/** Where the first head ends, or 0 if it goes on. */
function endOfHead(bytes: Buffer): number {
  // A buffer's own `indexOf` takes several times as long to call.
  for (let at = indexOf.call(bytes, 10); at >= 0; at = indexOf.call(bytes, 10, at + 1)) {
    if (bytes[at + 1] === 10) return at + 2;
    if (bytes[at + 1] === 13 && bytes[at + 2] === 10) return at + 3;
  }
  return 0;
}

/**
 * Takes the first bytes of a response, and throws if they are no HTTP. With the final `head`, `rest` is what follows
 * it. Without, `rest` is to be given again with more. Interim answers (1xx) are dropped.
 */
export function readHead(received: Buffer): { head?: Head; rest: Buffer } {
  if (startsHttp2(received)) throw new OtherVersion("bad-response", "the answer is in HTTP/2");
  let rest = received;
  for (;;) {
    const start = rest.findIndex((byte) => byte > 32);
    if (start !== 0) rest = rest.subarray(start < 0 ? rest.length : start);
    if (!"HTTP/".startsWith(rest.toString("latin1", 0, 5).toUpperCase())) throw notHttp("it has no status line");
    const end = endOfHead(rest);
    if ((end || rest.length) > MAX_HEADER_BYTES) throw headersTooLong();
    if (end === 0) return { rest };
    const text = rest.toString("latin1", 0, end);
    const [, version, status] = STATUS_LINE.exec(text) ?? [];
    if (!version || !status || status < "100") throw notHttp("its status is no number from 100 to 999");
    if (status === "101") throw new FetchError("bad-response", "the server sent an answer that was not asked for");
    rest = rest.subarray(end);
    if (status[0] !== "1") return { head: parseHead(text, version, status), rest };
  }
}
