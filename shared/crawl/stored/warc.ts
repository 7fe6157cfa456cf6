import { gunzipSync, gzipSync } from "node:zlib";
import { STATUS_TEXTS } from "../../web/status-texts.ts";
import type { Answer, Headers } from "../../web/types.ts";

const BLANK_LINE = Buffer.from("\r\n\r\n");
/** The stored body is decoded, and a session cookie is a secret. */
const UNSTORED_HEADERS = new Set(["content-encoding", "content-length", "transfer-encoding", "set-cookie"]);

/** Level 1 takes half the time of the default, for a fifth more bytes. */
export const GZIP = { level: 1 };

/** Each new buffer brings the next full collection nearer, so a record's parts are joined in one that stays. */
const joined = Buffer.allocUnsafeSlow(2 ** 20);

export const lengthOf = (parts: Buffer[]): number => parts.reduce((sum, part) => sum + part.length, 0);

export function gzipRecord(parts: Buffer[]): Buffer {
  if (lengthOf(parts) > joined.length) return gzipSync(Buffer.concat(parts), GZIP);
  let end = 0;
  for (const part of parts) {
    joined.set(part, end);
    end += part.length;
  }
  // A small result keeps the whole of its chunk alive.
  return gzipSync(joined.subarray(0, end), { ...GZIP, chunkSize: Math.min(16_384, 1024 + (end >> 1)) });
}

/** A WARC 1.1 record, whose block may come in parts. */
function recordParts(fields: Record<string, string>, ...block: Buffer[]): Buffer[] {
  let head = "WARC/1.1\r\n";
  for (const name in fields) head += `${name}: ${fields[name]}\r\n`;
  return [Buffer.from(`${head}Content-Length: ${lengthOf(block)}\r\n\r\n`), ...block, BLANK_LINE];
}

/** Gzipped alone, so that it can be read by its offset. */
export const warcRecord = (fields: Record<string, string>, ...block: Buffer[]): Buffer =>
  gzipRecord(recordParts(fields, ...block));

export function warcBlock(record: Buffer): Buffer {
  const plain = gunzipSync(record);
  return plain.subarray(plain.indexOf(BLANK_LINE) + BLANK_LINE.length, -BLANK_LINE.length);
}

function warcId(random: () => number): string {
  const hex = (digits: number): string =>
    Math.floor(random() * 16 ** digits)
      .toString(16)
      .padStart(digits, "0");
  return `<urn:uuid:${hex(8)}-${hex(4)}-4${hex(3)}-8${hex(3)}-${hex(6)}${hex(6)}>`;
}

/** The fields that every record of a pack starts with. `at` is in epoch milliseconds, or an ISO time. */
export const warcFields = (
  type: string,
  uri: string,
  at: number | string,
  random: () => number,
): Record<string, string> => ({
  "WARC-Type": type,
  "WARC-Record-ID": warcId(random),
  "WARC-Date": typeof at === "string" ? at : new Date(at).toISOString(),
  "WARC-Target-URI": uri,
});

/** The record of an answer. With `file`, the body is an object of its own under that key. */
export function responseParts(
  fields: Record<string, string>,
  { status, headers, body }: Answer,
  file?: string,
): Buffer[] {
  const kept: Headers = headers.filter(([name]) => !UNSTORED_HEADERS.has(name));
  kept.push(["content-length", String(body.length)]);
  const apart = file && { "WARC-Truncated": "unspecified", "Orbweaver-File": file };
  const all = { ...fields, ...apart, "Content-Type": "application/http; msgtype=response" };
  return recordParts(all, httpHead(status, kept), ...(file ? [] : [body]));
}

export function httpHead(status: number, headers: Headers): Buffer {
  let head = `HTTP/1.1 ${status} ${STATUS_TEXTS[status] ?? ""}\r\n`;
  for (const [name, value] of headers) head += `${name}: ${value.replace(/[\r\n]/g, " ")}\r\n`;
  return Buffer.from(`${head}\r\n`, "latin1");
}

export function parseHttp(block: Buffer): { status: number; headers: Headers; body: Buffer } {
  const end = block.indexOf(BLANK_LINE);
  const [statusLine = "", ...lines] = block.toString("latin1", 0, end).split("\r\n");
  const headers = lines.map((line): [string, string] => {
    const colon = line.indexOf(": ");
    return [line.slice(0, colon), line.slice(colon + 2)];
  });
  return { status: Number(statusLine.split(" ")[1]), headers, body: block.subarray(end + BLANK_LINE.length) };
}
