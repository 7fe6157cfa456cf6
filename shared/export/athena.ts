// A crawl's pages, items and links as parts of gzipped JSON Lines in its own store, where a query engine reads them.
import { gzipSync } from "node:zlib";
import type { Results } from "../crawl/read/results.ts";
import { blobKeys } from "../crawl/stored/keys.ts";
import type { Ports } from "../crawl/stored/ports.ts";
import { removeAll } from "../crawl/stored/stash.ts";
import { linkGroups, linkReader } from "./links/links.ts";

/** Rows that stay together in a part. `read` counts the pages or items behind them. */
type Piece = { lines: string[]; read: number; cursor: string };

const SOURCES = {
  async *pages(results, from) {
    for await (const { record, cursor } of results.pages({ cursor: from })) {
      yield { lines: [JSON.stringify(record)], read: 1, cursor };
    }
  },
  async *items(results, from) {
    for await (const item of results.items({ cursor: from }))
      yield { lines: [item.json], read: 1, cursor: item.cursor };
  },
  async *links(results, from) {
    const linksOf = linkReader(results);
    for await (const group of linkGroups(results.links({ cursor: from }))) {
      const lines: string[] = [];
      for await (const { link } of linksOf(group)) lines.push(JSON.stringify(link));
      yield { lines, read: group.length, cursor: group.at(-1)?.cursor as string };
    }
  },
} satisfies Record<string, (results: Results, cursor?: string) => AsyncGenerator<Piece>>;

export type TableName = keyof typeof SOURCES;
const NAMES = Object.keys(SOURCES) as TableName[];

export const tableFolder = (run: string, table: TableName): string => `${blobKeys.crawl(run)}tables/${table}/`;

/** The next part to write. */
export interface PartPlace {
  table: TableName;
  part: number;
  cursor?: string;
}

/** Characters bound a part's memory. Pages or items bound its time, since a page may have no links at all. */
const PART = { chars: 16 * 2 ** 20, read: 50_000 };

/** The same place always gives the same parts, so one that is written twice replaces itself. */
async function* partsFrom(
  results: Results,
  place: PartPlace,
  limits: typeof PART,
): AsyncGenerator<{ at: PartPlace; text: string; next?: PartPlace }> {
  for (let at: PartPlace | undefined = place; at; ) {
    const table: TableName = at.table;
    let [text, read] = ["", 0];
    for await (const piece of SOURCES[table](results, at.cursor)) {
      for (const line of piece.lines) text += `${line}\n`;
      read += piece.read;
      if (text.length < limits.chars && read < limits.read) continue;
      const next: PartPlace = { table, part: at.part + 1, cursor: piece.cursor };
      yield { at, text, next };
      [at, text, read] = [next, "", 0];
    }
    const following: TableName | undefined = NAMES[NAMES.indexOf(table) + 1];
    const next: PartPlace | undefined = following && { table: following, part: 0 };
    // An empty table has a part too, as some readers refuse a folder with no file.
    if (text || at.part === 0) yield { at, text, next };
    at = next;
  }
}

/**
 * Writes parts for about `ms`, and returns the place to go on from. Without `from`, it first removes the old tables.
 * `overtaken` means that the crawl was retried or deleted meanwhile.
 */
export async function writeParts(
  { blobs, clock, store }: Ports,
  results: Results,
  { pass, from, ms, limits = PART }: { pass: number; from?: PartPlace; ms: number; limits?: typeof PART },
): Promise<PartPlace | "done" | "overtaken"> {
  const { run } = results.crawl;
  const stopAt = clock.now() + ms;
  const isCurrent = async (): Promise<boolean> => (await store(run).counter())?.pass === pass;
  if (!from) {
    const old: string[] = [];
    for await (const key of blobs.list(`${blobKeys.crawl(run)}tables/`)) old.push(key);
    // After the listing, so that none of these can be a later pass's.
    if (!(await isCurrent())) return "overtaken";
    await removeAll(blobs, old);
  }
  try {
    for await (const { at, text, next } of partsFrom(results, from ?? { table: "pages", part: 0 }, limits)) {
      const key = `${tableFolder(run, at.table)}${pass}-${String(at.part).padStart(5, "0")}.jsonl.gz`;
      await blobs.put(key, gzipSync(text), "application/gzip");
      // After the write, since a later pass or a delete may have cleared the folder just before it.
      if (!(await isCurrent())) {
        await blobs.remove([key]);
        return "overtaken";
      }
      if (next && clock.now() >= stopAt) return next;
    }
  } catch (error) {
    if (await isCurrent()) throw error;
    return "overtaken";
  }
  return "done";
}
