// Undoes Content-Encoding. The label says whether to look for a coding, and the bytes say which one it is.
import { isUtf8 } from "node:buffer";
import zlib from "node:zlib";
import { ByteSource, gunzip, inflate, startsGzip } from "../gunzip.ts";
import type { Headers } from "../types.ts";
import { codeOf, FetchError } from "./request/failure.ts";

const MAX_CODINGS = 4;
const SNIFF_BYTES = 512;
const chunkSize = 65_536;

interface Coding {
  whole(input: Buffer, options: { maxOutputLength: number; finishFlush?: number; info?: boolean }): Buffer;
  stream(source: ByteSource): AsyncIterable<Buffer>;
}

const GZIP: Coding = { whole: zlib.gunzipSync, stream: (source) => gunzip(source, chunkSize) };
const ZLIB: Coding = {
  whole: zlib.inflateSync,
  stream: (source) => inflate(source, zlib.createInflate({ chunkSize })),
};
const RAW: Coding = {
  whole: zlib.inflateRawSync,
  stream: (source) => inflate(source, zlib.createInflateRaw({ chunkSize })),
};
const BROTLI: Coding = {
  whole: zlib.brotliDecompressSync,
  stream: (source) => inflate(source, zlib.createBrotliDecompress({ chunkSize })),
};

const LABELS = new Set(["gzip", "x-gzip", "deflate", "br", "zstd"]);
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what text does not hold
const BINARY = /[\x00-\x08\x0b\x0e-\x1f]/;
const FILE_SIGNATURE = /^(\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF|%PDF-|wOF[F2]|....ftyp|\xff\xfe<|\xfe\xff.<)/s;

/** The codings to undo, outermost first. Labels such as `none` and `utf-8` name none. */
export function codingsOf(headers: Headers): string[] {
  const labels: string[] = [];
  for (const [name, value] of headers) {
    if (name !== "content-encoding" && name !== "transfer-encoding") continue;
    const named = value.toLowerCase().split(/[\s,]+/);
    labels.push(...named.filter((label) => LABELS.has(label)).slice(0, MAX_CODINGS + 1));
  }
  if (labels.length > MAX_CODINGS) throw new FetchError("bad-response", `over ${MAX_CODINGS} content codings`);
  return labels.reverse();
}

function looksPlain(head: Buffer): boolean {
  const text = head.toString("latin1");
  // A few compressed bytes can lack control characters by chance, so a short body must be UTF-8 as well.
  return FILE_SIGNATURE.test(text) || (!BINARY.test(text) && (head.length >= 64 || isUtf8(head)));
}

/** Whether the decoder takes every byte of a body's head, and makes something of it. */
function decodes(coding: Coding, head: Buffer): boolean {
  const { Z_SYNC_FLUSH, BROTLI_OPERATION_FLUSH } = zlib.constants;
  const goesOn = coding === BROTLI ? BROTLI_OPERATION_FLUSH : Z_SYNC_FLUSH;
  const options = { maxOutputLength: 4096, info: true, finishFlush: head.length < SNIFF_BYTES ? undefined : goesOn };
  try {
    const { buffer, engine } = coding.whole(head, options) as unknown as { buffer: Buffer; engine: zlib.Zlib };
    return engine.bytesWritten === head.length && (buffer.length > 0 || head.length < 3);
  } catch (error) {
    return codeOf(error) === "ERR_BUFFER_TOO_LARGE";
  }
}

/** `start` is the whole body, or at least SNIFF_BYTES of it. */
function sniff(label: string, start: Buffer): Coding | undefined {
  const head = start.subarray(0, SNIFF_BYTES);
  const [first, second] = head;
  if (first === undefined) return undefined;
  if (startsGzip(head)) return GZIP;
  if (head.toString("latin1", 0, 4) === "(\xb5/\xfd") {
    throw new FetchError("bad-response", "the body is in zstd, which was not asked for");
  }
  const labelled = label === "br" ? BROTLI : label === "deflate" ? RAW : undefined;
  if (looksPlain(head)) return labelled && head.length < 64 && decodes(labelled, head) ? labelled : undefined;
  const hasZlibHeader = (first & 0x8f) === 8 && (first * 256 + (second ?? 0)) % 31 === 0;
  if (hasZlibHeader && (label !== "br" || decodes(ZLIB, head))) return ZLIB;
  return labelled ?? [RAW, BROTLI].find((coding) => decodes(coding, head));
}

function explain(error: unknown): FetchError {
  if (error instanceof FetchError) return error;
  if (codeOf(error) === "Z_BUF_ERROR") return new FetchError("network", "the compressed body was cut short", true);
  return new FetchError("bad-response", "the compressed body is corrupt");
}

/** Decodes a small body in one go, which costs far less. Undefined if it is too large or faulty: use streams then. */
export function decodeWhole(labels: string[], body: Buffer, maxBytes: number): Buffer | undefined {
  try {
    const options = { maxOutputLength: Math.max(1, maxBytes) };
    const decoded = labels.reduce((bytes, label) => sniff(label, bytes)?.whole(bytes, options) ?? bytes, body);
    return decoded.length > maxBytes ? undefined : decoded;
  } catch {
    return undefined;
  }
}

/** Undoes one coding, no faster than the result is read. */
export async function* decodeStream(label: string, chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const source = new ByteSource(chunks);
  try {
    yield* sniff(label, await source.peek(SNIFF_BYTES))?.stream(source) ?? source;
  } catch (error) {
    throw explain(error);
  }
}
