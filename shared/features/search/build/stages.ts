import { crc32, gzipSync } from "node:zlib";
import type { Work } from "../../../crawl/after/job.ts";
import { readAhead } from "../../../crawl/stored/log.ts";
import { rowOf, textsOf } from "../../../export/markdown/markdown.ts";
import {
  basesOf,
  type Indexed,
  joined,
  MANIFEST,
  type Manifest,
  PART_GROUPS,
  type Part,
  type PartSize,
  packJson,
  partsOf,
  readJson,
  type Shard,
} from "../format/layout.ts";
import { mergeShard, planShards } from "./merge.ts";
import { SegmentBuilder } from "./segment.ts";

const READS_AHEAD = 16;
/** Of a part of Athena's table. */
const PART_CHARACTERS = 8 * 2 ** 20;

const namesOf = (kind: string, from: number, to: number): string[] =>
  Array.from({ length: to - from }, (_, at) => `${kind}-${from + at}`);
const groupsIn = ({ groups }: Work, part: number): string[] =>
  namesOf("group", part * PART_GROUPS, Math.min(groups, (part + 1) * PART_GROUPS));

/** Athena's table `markdown`, which is written here since the pages are being converted anyway. */
function tableParts({ put }: Work, group: number): { add(row: object): Promise<void>; end(): Promise<void> } {
  let [text, parts] = ["", 0];
  async function write(): Promise<void> {
    await put(`markdown/${group}-${parts++}.jsonl.gz`, gzipSync(text), "application/gzip");
    text = "";
  }
  return {
    async add(row) {
      if (text.length > PART_CHARACTERS) await write();
      text += `${JSON.stringify(row)}\n`;
    },
    end: write,
  };
}

export async function indexGroup(work: Work, group: number): Promise<void> {
  const indexed: Indexed = { segments: [], unread: 0, damaged: [] };
  let builder = new SegmentBuilder();
  async function writeSegment(): Promise<void> {
    const { pages, terms, counts } = builder.finish();
    builder = new SegmentBuilder();
    // Named by its content: two runs of a share differ if a document runs out of time in one of them.
    const name = `${group}-${indexed.segments.length}-${crc32(pages).toString(36)}`;
    await Promise.all([work.put(`pages-${name}`, pages), work.put(`terms-${name}`, terms)]);
    indexed.segments.push({ name, ...counts, bytes: terms.length });
  }
  const table = work.athena ? tableParts(work, group) : undefined;
  const results = await work.group(group);
  for await (const found of textsOf(results, { placed: true, onUnread: () => indexed.unread++ })) {
    builder.add(found.page.record.url, found.text);
    await table?.add(rowOf(found));
    if (builder.isFull) await writeSegment();
  }
  if (!builder.isEmpty) await writeSegment();
  await table?.end();
  indexed.damaged = results.damage.map(({ key }) => key);
  await work.put(`group-${group}`, packJson(indexed));
}

async function readEach<T>(work: Work, names: string[], record = 0): Promise<T[]> {
  const all: T[] = [];
  const read = (name: string): Promise<T> => readJson(work.ports.blobs, work.key(name), record);
  for await (const one of readAhead(names, READS_AHEAD, read)) all.push(one);
  return all;
}

const readPart = (work: Work, part: number): Promise<Part> => readJson(work.ports.blobs, work.key(`part-${part}`));

export async function writePart(work: Work, part: number): Promise<void> {
  const all = joined(await readEach(work, groupsIn(work, part)));
  const shards = planShards(all.segments);
  const size: PartSize = { pages: basesOf(all.segments).at(-1) as number, shards: shards.length };
  await work.put(`part-${part}`, packJson({ ...all, shards } satisfies Part, size));
}

/** Gives the number of shards. */
export async function writeManifest(work: Work): Promise<number> {
  const parts = await readEach<PartSize>(work, namesOf("part", 0, partsOf(work.groups)), 1);
  await work.put(MANIFEST, packJson({ ...(await readPart(work, 0)), parts } satisfies Manifest));
  return parts.reduce((sum, { shards }) => sum + shards, 0);
}

export async function writeShard(work: Work, number: number): Promise<void> {
  const { parts = [] } = await readJson<Manifest>(work.ports.blobs, work.key(MANIFEST));
  let [part, firstPage, firstShard] = [0, 0, 0];
  for (const { pages, shards } of parts) {
    if (number < firstShard + shards) break;
    [part, firstPage, firstShard] = [part + 1, firstPage + pages, firstShard + shards];
  }
  const { segments, shards } = await readPart(work, part);
  await work.put(`shard-${number}`, await mergeShard(work, segments, shards[number - firstShard] as Shard, firstPage));
}

export async function removeLeftovers(work: Work, part: number): Promise<void> {
  const { segments } = await readPart(work, part);
  await work.ports.blobs.remove(
    [...groupsIn(work, part), ...segments.map(({ name }) => `terms-${name}`)].map(work.key),
  );
}
