// The objects of an index. A search reads a few small ranges of them, so nothing is downloaded or kept running.
//
//   pages-G-N   a record for each page of a segment: its passages, deflated
//   terms-G-N   the segment's postings, in a record for each slice of the terms; only the merge reads them
//   group-G     what a group of packs came to, until its part has it
//   part-N      the segments and shards of many groups, and their number, so that no share reads those of the whole crawl
//   shard-N     some slices of some segments, merged: a record for each bucket of the dictionary, then the postings
//   manifest    the first part, and how many pages and shards each part has
//
// A term's postings are runs, one for each segment. A run is 0 and the segment's first page number, and then for each page:
//   the step to its number, its weight, its best passage's weight, the length of the rest, and for each passage:
//     the step to its number, its weight, how often the term is a word in it, and the step to each of those positions.
import { crc32 } from "node:zlib";
import type { Blobs } from "../../../crawl/stored/ports.ts";
import { DamageError } from "../../../crawl/stored/stash.ts";

/** Raise it with any change to these objects, or to how text becomes terms and weights. */
export const VERSION = 1;
export const MANIFEST = "manifest";
export const PART_GROUPS = 500;
export const partsOf = (groups: number): number => Math.ceil(groups / PART_GROUPS);
export const SLICES = 256;
/** A stored weight is a whole number, of which this many make 1. */
export const UNIT = 60;

export interface Segment {
  name: string;
  pages: number;
  passages: number;
  /** Of its postings. */
  bytes: number;
}

/** Holds the slices `from` up to `to`, of the segments `first` up to `last`. */
export interface Shard {
  from: number;
  to: number;
  first: number;
  last: number;
}

export interface Indexed {
  segments: Segment[];
  /** How many pages could not be converted. */
  unread: number;
  /** The keys of the crawl's objects that could not be read. */
  damaged: string[];
}

export const joined = (all: Indexed[]): Indexed => ({
  segments: all.flatMap(({ segments }) => segments),
  unread: all.reduce((sum, { unread }) => sum + unread, 0),
  damaged: all.flatMap(({ damaged }) => damaged),
});

/** Its shards count its own segments. Pages and shards are numbered through all parts. */
export interface Part extends Indexed {
  shards: Shard[];
}

/** The second record of a part. */
export interface PartSize {
  pages: number;
  shards: number;
}

export interface Manifest extends Part {
  /** Unset in an index that has all its segments in the manifest. */
  parts?: PartSize[];
}

export type Span = [offset: number, length: number, checksum: number];
/** A bucket of the dictionary, as JSON: the terms of each family that falls into it. */
export type Bucket = [family: string, terms: [term: string, passages: number, ...postings: Span][]][];
/** A page's record is lines of JSON: its head, and then each passage. */
export type PageHead = [url: string, title: string | null];
export type StoredPassage = [text: string, headings: string[], anchor: string | null];

export const hashOf = (family: string): number => crc32(family);
export const sliceOf = (hash: number): number => hash % SLICES;
export const bucketsPerSlice = ({ from, to }: Shard): number => Math.ceil(2048 / (to - from));
export const bucketOf = (hash: number, shard: Shard): number =>
  (sliceOf(hash) - shard.from) * bucketsPerSlice(shard) + (Math.floor(hash / SLICES) % bucketsPerSlice(shard));

/** The number of each segment's first page, and then the number of all pages. */
export function basesOf(segments: Segment[], first = 0): number[] {
  const bases = [first];
  for (const { pages } of segments) bases.push((bases.at(-1) as number) + pages);
  return bases;
}

const SPAN_BYTES = 12;
/** Not 0 for no bytes, so that a head of zeros does not pass. */
const checksumOf = (data: Buffer): number => ~crc32(data) >>> 0;

/** Builds an object that starts with the spans of its numbered records. */
export class Records {
  readonly #head: Buffer;
  readonly #parts: Buffer[] = [];
  #length: number;

  constructor(count: number) {
    this.#head = Buffer.alloc(count * SPAN_BYTES);
    this.#length = this.#head.length;
  }

  /** Without a number, it can only be found by the span. */
  add(data: Buffer, number?: number): Span {
    const span: Span = [this.#length, data.length, checksumOf(data)];
    if (number !== undefined)
      span.forEach((value, at) => void this.#head.writeUInt32LE(value, number * SPAN_BYTES + 4 * at));
    this.#parts.push(data);
    this.#length += data.length;
    return span;
  }

  bytes(): Buffer {
    return Buffer.concat([this.#head, ...this.#parts]);
  }
}

export function packRecords(all: Buffer[]): Buffer {
  const records = new Records(all.length);
  for (const [number, data] of all.entries()) records.add(data, number);
  return records.bytes();
}

const damage = (key: string): DamageError =>
  new DamageError(key, `the index is damaged: ${key} is missing or has changed`);

/** No object of an index is this large, so a longer span is a damaged one. */
const MAX_READ = 2 ** 29;

async function readRange(blobs: Blobs, key: string, offset: number, length: number): Promise<Buffer> {
  const data = length >= 0 && length < MAX_READ ? await blobs.get(key, { offset, length }) : undefined;
  if (data?.length !== length) throw damage(key);
  return data;
}

/** In one read, so the spans must follow each other. */
export async function readSpans(blobs: Blobs, key: string, spans: Span[]): Promise<Buffer[]> {
  const [[start], [last, lastLength]] = [spans[0], spans.at(-1)] as [Span, Span];
  const data = await readRange(blobs, key, start, last + lastLength - start);
  return spans.map(([offset, length, checksum]) => {
    const part = data.subarray(offset - start, offset - start + length);
    if (checksumOf(part) !== checksum) throw damage(key);
    return part;
  });
}

export async function readRecords(blobs: Blobs, key: string, from: number, to = from + 1): Promise<Buffer[]> {
  const head = await readRange(blobs, key, from * SPAN_BYTES, (to - from) * SPAN_BYTES);
  const spanAt = (number: number): Span => [0, 4, 8].map((at) => head.readUInt32LE(number * SPAN_BYTES + at)) as Span;
  return readSpans(
    blobs,
    key,
    Array.from({ length: to - from }, (_, number) => spanAt(number)),
  );
}

export const packJson = (...values: unknown[]): Buffer =>
  packRecords(values.map((value) => Buffer.from(JSON.stringify(value))));

export const readJson = async <T>(blobs: Blobs, key: string, number = 0): Promise<T> =>
  JSON.parse(String((await readRecords(blobs, key, number))[0]));
