import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { PassThrough } from "node:stream";
import { text as textOf } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { blobKeys } from "../../shared/crawl/stored/keys.ts";
import { prepareExport } from "../../shared/export/export.ts";
import { parseLines } from "../support/cli.ts";

export async function* streamOf(elements) {
  yield* elements;
}

export async function collect(source) {
  const all = [];
  for await (const element of source) all.push(element);
  return all;
}

/** A row is an object, or JSON text where its numbers must be exact. Its key is its place. */
export const tableOf = (columns, rows) => ({
  columns,
  rows: streamOf(rows.map((row, at) => ({ json: typeof row === "string" ? row : JSON.stringify(row), key: `${at}` }))),
});

/** The same table, which fails after `count` rows. */
export function cutAfter(count, { columns, rows }) {
  async function* cut() {
    let left = count;
    for await (const row of rows) {
      if (left-- === 0) throw new Error("cut");
      yield row;
    }
  }
  return { columns, rows: cut() };
}

// Walked by hand, since a recursive listing follows symbolic links on some versions of Node.
const pathsIn = (dir) =>
  readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(dir, entry.name);
    return entry.isDirectory() ? pathsIn(file) : entry.isFile() ? [file] : [];
  });

/** The text of each regular file, by its relative path. */
export const filesIn = (dir) =>
  Object.fromEntries(pathsIn(dir).map((file) => [path.relative(dir, file), readFileSync(file, "utf8")]));

/** Runs an export in this process. `text` and `rows` are what it printed. */
export async function exported(results, what, options = {}) {
  const [stdout, notices] = [new PassThrough(), []];
  const printed = textOf(stdout);
  const run = await prepareExport(what, { stdout, onNotice: (notice) => notices.push(notice), ...options });
  const summary = await run(results).finally(() => stdout.end());
  const text = await printed;
  return { text, rows: options.format ? undefined : parseLines(text), summary, notices };
}

/** Every record as warcio reads it. */
export async function warcRecords(bytes) {
  const { WARCParser } = await import("warcio");
  const records = [];
  for await (const record of new WARCParser([bytes])) {
    records.push({ record, body: Buffer.from(await record.readFully(true)) });
  }
  return records;
}

/** The response records of a crawl's packs. Fails unless warcio finds every record that a pack has. */
export async function packedResponses({ blobs }, { run }) {
  const responses = [];
  for await (const key of blobs.list(blobKeys.packs(run))) {
    const pack = await blobs.get(key);
    const records = await warcRecords(pack);
    assert.equal(records.length, String(gunzipSync(pack)).match(/^WARC\/1\.1\r$/gm).length);
    responses.push(...records.filter(({ record }) => record.warcType === "response"));
  }
  return responses;
}
