// Reads an index's dictionary, postings and pages.
import { inflateSync } from "node:zlib";
import type { Blobs } from "../../../crawl/stored/ports.ts";
import {
  type Bucket,
  basesOf,
  bucketOf,
  hashOf,
  type Indexed,
  joined,
  MANIFEST,
  type Manifest,
  type PageHead,
  type Part,
  readJson,
  readRecords,
  readSpans,
  type Span,
  type StoredPassage,
  sliceOf,
} from "../format/layout.ts";

export interface Entry {
  term: string;
  /** How many have it. */
  passages: number;
  /** One for each volume that has it. */
  places: [key: string, span: Span][];
}

export interface IndexedPage {
  head: PageHead;
  passage(number: number): StoredPassage;
}

export interface Index extends Omit<Indexed, "segments"> {
  pages: number;
  passages: number;
  family(name: string): Promise<Entry[]>;
  postings(entry: Entry): Promise<Buffer>;
  page(number: number): Promise<IndexedPage>;
}

export async function openIndex(blobs: Blobs, keyOf: (name: string) => string): Promise<Index> {
  const manifest = await readJson<Manifest>(blobs, keyOf(MANIFEST));
  const others = manifest.parts?.slice(1).map((_, at) => readJson<Part>(blobs, keyOf(`part-${at + 1}`))) ?? [];
  const parts = [manifest, ...(await Promise.all(others))];
  const [{ segments, ...lacking }, shards] = [joined(parts), parts.flatMap((part) => part.shards)];
  const bases = basesOf(segments);
  return {
    ...lacking,
    pages: bases.at(-1) as number,
    passages: segments.reduce((sum, { passages }) => sum + passages, 0),

    async family(name) {
      const hash = hashOf(name);
      const holding = [...shards.entries()].filter(([, { from, to }]) => from <= sliceOf(hash) && sliceOf(hash) < to);
      const buckets = await Promise.all(
        holding.map(async ([number, shard]) => {
          const key = keyOf(`shard-${number}`);
          return { key, bucket: await readJson<Bucket>(blobs, key, bucketOf(hash, shard)) };
        }),
      );
      const entries = new Map<string, Entry>();
      for (const { key, bucket } of buckets) {
        for (const [term, passages, ...span] of bucket.find(([family]) => family === name)?.[1] ?? []) {
          const entry = entries.get(term) ?? { term, passages: 0, places: [] };
          entry.passages += passages;
          entry.places.push([key, span]);
          entries.set(term, entry);
        }
      }
      return [...entries.values()];
    },

    async postings({ places }) {
      const parts = (await Promise.all(places.map(([key, span]) => readSpans(blobs, key, [span])))).flat();
      return parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts);
    },

    async page(number) {
      const at = bases.findLastIndex((base) => base <= number);
      const [record] = await readRecords(blobs, keyOf(`pages-${segments[at]?.name}`), number - (bases[at] as number));
      const data = inflateSync(record as Buffer, { chunkSize: Math.max(1024, 4 * (record as Buffer).length) });
      const line = <T>(skipped: number): T => {
        let start = 0;
        for (let count = 0; count < skipped; count++) start = data.indexOf(10, start) + 1;
        const end = data.indexOf(10, start);
        return JSON.parse(data.toString("utf8", start, end < 0 ? undefined : end));
      };
      return { head: line(0), passage: (passage) => line(passage + 1) };
    },
  };
}
