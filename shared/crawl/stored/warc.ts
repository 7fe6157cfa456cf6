import { gunzipSync, gzipSync, type ZlibOptions } from "node:zlib";
import { STATUS_TEXTS } from "../../web/status-texts.ts";
import type { Headers } from "../../web/types.ts";

const BLANK_LINE = Buffer.from("\r\n\r\n");

/** Level 1 takes half the time of the default, for a fifth more bytes. Most records come out in one chunk of this size. */
export const gzipOptions = ({ length }: Buffer): ZlibOptions => ({ level: 1, chunkSize: 1024 + (length >> 1) });

export const gzipRecord = (plain: Buffer): Buffer => gzipSync(plain, gzipOptions(plain));

/** A WARC 1.1 record. The block may come in parts. */
export function plainRecord(fields: Record<string, string>, ...block: Buffer[]): Buffer {
  let head = "WARC/1.1\r\n";
  for (const name in fields) head += `${name}: ${fields[name]}\r\n`;
  head += `Content-Length: ${block.reduce((sum, part) => sum + part.length, 0)}\r\n\r\n`;
  return Buffer.concat([Buffer.from(head), ...block, BLANK_LINE]);
}

/** Gzipped alone, so that it can be read by its offset. */
export const warcRecord = (fields: Record<string, string>, ...block: Buffer[]): Buffer =>
  gzipRecord(plainRecord(fields, ...block));

export function warcBlock(record: Buffer): Buffer {
  const plain = gunzipSync(record);
  return plain.subarray(plain.indexOf(BLANK_LINE) + BLANK_LINE.length, -BLANK_LINE.length);
}

export function warcId(random: () => number): string {
  const hex = (digits: number): string =>
    Math.floor(random() * 16 ** digits)
      .toString(16)
      .padStart(digits, "0");
  return `<urn:uuid:${hex(8)}-${hex(4)}-4${hex(3)}-8${hex(3)}-${hex(6)}${hex(6)}>`;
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
