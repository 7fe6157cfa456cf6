// Merges the segments' postings by term, so that a search reads each of its words from one place.
import type { Work } from "../../../crawl/after/job.ts";
import { readAhead } from "../../../crawl/stored/log.ts";
import { Reader, Writer } from "../format/bytes.ts";
import {
  type Bucket,
  basesOf,
  bucketOf,
  bucketsPerSlice,
  hashOf,
  Records,
  readRecords,
  type Segment,
  type Shard,
  SLICES,
} from "../format/layout.ts";
import { familyOf } from "../text/forms.ts";

/** Segments are merged in volumes of about this size, so that even the commonest word's shard fits in memory. */
const VOLUME = { bytes: 512 * 2 ** 20, segments: 500 };
const SHARD_BYTES = 16 * 2 ** 20;
const READS_AHEAD = 16;

export function planShards(segments: Segment[], volume = VOLUME, shardBytes = SHARD_BYTES): Shard[] {
  const shards: Shard[] = [];
  for (let first = 0, last = 0; first < segments.length; first = last) {
    let bytes = 0;
    while (last < segments.length && bytes < volume.bytes && last - first < volume.segments)
      bytes += (segments[last++] as Segment).bytes;
    const width = Math.ceil(SLICES / Math.ceil(bytes / shardBytes));
    for (let from = 0; from < SLICES; from += width)
      shards.push({ from, to: Math.min(SLICES, from + width), first, last });
  }
  return shards;
}

/** Takes one slice of each segment. */
function mergeSlice(
  records: Records,
  shard: Shard,
  parts: { base: number; slice: Buffer }[],
): Map<number, Map<string, Bucket[0][1]>> {
  const terms = new Map<string, { passages: number; runs: [base: number, postings: Buffer][] }>();
  for (const { base, slice } of parts) {
    for (const reader = new Reader(slice); reader.hasMore; ) {
      const text = reader.sized().toString();
      const term = terms.get(text) ?? { passages: 0, runs: [] };
      terms.set(text, term);
      term.passages += reader.number();
      term.runs.push([base, reader.sized()]);
    }
  }
  const buckets = new Map<number, Map<string, Bucket[0][1]>>();
  const postings = new Writer();
  for (const [text, { passages, runs }] of terms) {
    for (const [base, run] of runs) {
      postings.number(0);
      postings.number(base);
      postings.copy(run, 0, run.length);
    }
    const family = familyOf(text);
    const number = bucketOf(hashOf(family), shard);
    const bucket = buckets.get(number) ?? new Map<string, Bucket[0][1]>();
    const members = bucket.get(family) ?? [];
    members.push([text, passages, ...records.add(postings.take())]);
    buckets.set(number, bucket.set(family, members));
  }
  return buckets;
}

export async function mergeShard(
  work: Pick<Work, "ports" | "key">,
  segments: Segment[],
  shard: Shard,
  firstPage = 0,
): Promise<Buffer> {
  const bases = basesOf(segments, firstPage).slice(shard.first);
  const read = ({ name }: Segment): Promise<Buffer[]> =>
    readRecords(work.ports.blobs, work.key(`terms-${name}`), shard.from, shard.to);
  const loaded: Buffer[][] = [];
  for await (const slices of readAhead(segments.slice(shard.first, shard.last), READS_AHEAD, read)) loaded.push(slices);
  const each = bucketsPerSlice(shard);
  const records = new Records(each * (shard.to - shard.from));
  for (let at = 0; at < shard.to - shard.from; at++) {
    const parts = loaded.map((slices, index) => ({ base: bases[index] as number, slice: slices[at] as Buffer }));
    const buckets = mergeSlice(records, shard, parts);
    for (let number = at * each; number < (at + 1) * each; number++)
      records.add(Buffer.from(JSON.stringify([...(buckets.get(number) ?? [])])), number);
  }
  return records.bytes();
}
