import { crc32, gzipSync } from "node:zlib";
import type { Work } from "../../../crawl/after/job.ts";
import { readAhead } from "../../../crawl/stored/log.ts";
import { rowOf, textsOf } from "../../../export/markdown/markdown.ts";
import { type Indexed, MANIFEST, type Manifest, packJson, readJson, type Shard } from "../format/layout.ts";
import { mergeShard, planShards } from "./merge.ts";
import { SegmentBuilder } from "./segment.ts";

const READS_AHEAD = 16;
/** Of a part of Athena's table. */
const PART_CHARACTERS = 8 * 2 ** 20;

const groupNames = ({ groups }: Work): string[] => Array.from({ length: groups }, (_, group) => `group-${group}`);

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
  const results = work.group(group);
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

export async function writeManifest(work: Work): Promise<void> {
  const all: Indexed = { segments: [], unread: 0, damaged: [] };
  const read = (name: string): Promise<Indexed> => readJson(work.ports.blobs, work.key(name));
  for await (const { segments, unread, damaged } of readAhead(groupNames(work), READS_AHEAD, read)) {
    all.segments.push(...segments);
    all.damaged.push(...damaged);
    all.unread += unread;
  }
  await work.put(MANIFEST, packJson({ ...all, shards: planShards(all.segments) } satisfies Manifest));
}

export async function writeShard(work: Work, manifest: Manifest, number: number): Promise<void> {
  await work.put(`shard-${number}`, await mergeShard(work, manifest, manifest.shards[number] as Shard));
}

export async function removeLeftovers(work: Work, { segments }: Manifest): Promise<void> {
  await work.ports.blobs.remove([...groupNames(work), ...segments.map(({ name }) => `terms-${name}`)].map(work.key));
}
