// A crawl's pages, items and links as parts of gzipped JSON Lines in its own store, where a query engine reads them.
import { gzipSync } from "node:zlib";
import type { Job, Work } from "../crawl/after/job.ts";
import type { Results } from "../crawl/read/results.ts";
import { blobKeys } from "../crawl/stored/keys.ts";
import { groupsOf } from "./common/streams.ts";
import { bareLinks, targetsOf } from "./links/bare.ts";

export type TableName = "pages" | "targets" | "items" | "links";

/** Bounds the memory that a part takes. */
const PART_CHARS = 16 * 2 ** 20;

const tablesFolder = (run: string): string => `${blobKeys.crawl(run)}tables/`;
export const tableFolder = (run: string, table: TableName): string => `${tablesFolder(run)}${table}/`;

async function* jsonOf<Row>(
  rows: AsyncIterable<Row> | Row[],
  toJson: (row: Row) => string = JSON.stringify,
): AsyncGenerator<string> {
  for await (const row of rows) yield toJson(row);
}

async function linesOf(results: Results): Promise<Record<TableName, AsyncIterable<string>>> {
  const pages = [];
  for await (const page of results.pages()) pages.push(page);
  return {
    pages: jsonOf(pages.map(({ record }) => record)),
    targets: jsonOf(await targetsOf(results, pages)),
    items: jsonOf(results.items(), ({ json }) => json),
    links: jsonOf(bareLinks(results)),
  };
}

/** A group always gives the same parts, so one that is written twice replaces itself. */
async function writeGroup({ group, put }: Work, index: number): Promise<void> {
  for (const [table, lines] of Object.entries(await linesOf(await group(index)))) {
    let parts = 0;
    const write = (text: string): Promise<void> =>
      put(`${table}/${String(index).padStart(6, "0")}-${parts++}.jsonl.gz`, gzipSync(text), "application/gzip");
    for await (const part of groupsOf(lines, Number.POSITIVE_INFINITY, PART_CHARS, (line) => line.length))
      await write(`${part.join("\n")}\n`);
    // An empty table has a part too, as some readers refuse a folder with no file.
    if (index === 0 && parts === 0) await write("");
  }
}

export const tablesJob: Job = {
  doing: "writing the tables for Athena",
  folder: tablesFolder,
  version: 1,
  // Bodies are most of a pack, and are not read.
  groupSize: { pages: 5000, bytes: Number.POSITIVE_INFINITY },
  stages: [{ run: writeGroup }],
};
