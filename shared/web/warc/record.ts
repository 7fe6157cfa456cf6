import { constants, crc32, deflateRawSync, gunzipSync } from "node:zlib";
import { STATUS_TEXTS } from "../status-texts.ts";
import type { Answer, Headers } from "../types.ts";

const BLANK_LINE = Buffer.from("\r\n\r\n");
/** The stored body is decoded, and a session cookie is a secret. */
const UNSTORED_HEADERS = new Set(["content-encoding", "content-length", "transfer-encoding", "set-cookie"]);

const GZIP_START = Buffer.from("1f8b0800000000000003", "hex");
const MAX_PLAIN_BLOCK = 0xffff;
const BLOCK_START_BYTES = 5;
/** The last block, which holds the record's blank line, and room for gzip's checksum and length. */
const GZIP_END = Buffer.concat([Buffer.from("010400fbff", "hex"), BLANK_LINE, Buffer.alloc(8)]);

/** Level 1 takes half the time of the default, for a fifth more bytes. A flush leaves the stream open for `GZIP_END`. */
export const DEFLATE = { level: 1, finishFlush: constants.Z_SYNC_FLUSH };

/** By a body that was read from a record: its compressed bytes there. */
export const deflatedBodies = new WeakMap<Buffer, Buffer>();

const lengthOf = (parts: Buffer[]): number => parts.reduce((sum, part) => sum + part.length, 0);

/** The last part before a record's blank line. */
export const bodyIn = (parts: Buffer[]): Buffer => parts.at(-2) as Buffer;

/**
 * One gzip member, in which only the body is compressed, and the heads before it lie in plain blocks. So a body that
 * has not changed can go into a new record, under new heads, without being compressed again.
 */
export function gzipRecord(parts: Buffer[], deflated = deflatedBodies.get(bodyIn(parts))): Buffer {
  const heads = Buffer.concat(parts.slice(0, -2));
  const pieces: Buffer[] = [GZIP_START];
  for (let at = 0; at < heads.length; at += MAX_PLAIN_BLOCK) {
    const block = heads.subarray(at, at + MAX_PLAIN_BLOCK);
    const { length } = block;
    pieces.push(Buffer.from([0, length, length >> 8, ~length, ~length >> 8]), block);
  }
  const body = bodyIn(parts);
  pieces.push(deflated ?? deflateRawSync(body, { chunkSize: 1024 + (body.length >> 2), ...DEFLATE }), GZIP_END);
  const record = Buffer.concat(pieces);
  // Given no bytes, zlib would start the checksum anew.
  const checksum = parts.reduce((sum, part) => (part.length ? crc32(part, sum) : sum), 0);
  record.writeUInt32LE(checksum, record.length - 8);
  record.writeUInt32LE(lengthOf(parts), record.length - 4);
  return record;
}

/** A WARC 1.1 record, whose block may come in parts. */
export function recordParts(fields: Record<string, string>, ...block: Buffer[]): Buffer[] {
  let head = "WARC/1.1\r\n";
  for (const name in fields) head += `${name}: ${fields[name]}\r\n`;
  return [Buffer.from(`${head}Content-Length: ${lengthOf(block)}\r\n\r\n`), ...block, BLANK_LINE];
}

/** Gzipped alone, so that it can be read by its offset. */
export const warcRecord = (fields: Record<string, string>, ...block: Buffer[]): Buffer =>
  gzipRecord(recordParts(fields, ...block));

/** Gzip ends with the length, which saves joining chunks. Damage could make it any number. */
const plainLength = (record: Buffer): number => record.readUInt32LE(record.length - 4);
const MAX_CHUNK_BYTES = 2 ** 22;

export function warcBlock(record: Buffer): Buffer {
  const plain = gunzipSync(record, { chunkSize: 64 + Math.min(plainLength(record), MAX_CHUNK_BYTES) });
  return plain.subarray(plain.indexOf(BLANK_LINE) + BLANK_LINE.length, -BLANK_LINE.length);
}

export function warcResponse(record: Buffer): ReturnType<typeof parseHttp> {
  const response = parseHttp(warcBlock(record));
  const heads = plainLength(record) - response.body.length - BLANK_LINE.length;
  const at = GZIP_START.length;
  // Earlier releases compressed a record whole.
  if (record[at] === 0 && record.readUInt16LE(at + 1) === heads)
    deflatedBodies.set(response.body, record.subarray(at + BLOCK_START_BYTES + heads, -GZIP_END.length));
  return response;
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
