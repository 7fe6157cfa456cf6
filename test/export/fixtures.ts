import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { PassThrough } from "node:stream";
import { text as textOf } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { blobKeys } from "../../shared/crawl/stored/keys.ts";
import { asFlag } from "../../shared/errors.ts";
import { MANIFEST } from "../../shared/export/disk/manifest.ts";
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

/** The same table with declared types: a type's name, a list of one, or a mapping of them. */
export function typed(declared, rows) {
  const typeOf = (type) => {
    if (typeof type === "string") return { kind: "scalar", type };
    if (Array.isArray(type)) return { kind: "list", of: typeOf(type[0]) };
    return { kind: "nested", fields: Object.entries(type).map(([name, inner]) => [name, typeOf(inner)]) };
  };
  return { ...tableOf(Object.keys(declared), rows), types: new Map(typeOf(declared).fields) };
}

/** A column of each kind: a row with values, and one with none. */
export const everyKind = () =>
  typed(
    {
      id: "any",
      price: "number",
      sold: "boolean",
      day: "date",
      local: "datetime",
      instant: "datetime",
      zip: "text",
      tags: ["text"],
      sizes: [{ size: "text", left: "integer" }],
      extra: "any",
      none: "integer",
    },
    [
      `{"id":7234567890123456789,"price":12,"sold":true,"day":"2024-03-03","local":"2024-03-03T10:00:00.25",
        "instant":"2024-03-03T10:00:00+02:00","zip":"01230","tags":["绿",null],"sizes":[{"size":"S","left":1},{"size":"M"}],
        "extra":{"ids":[7234567890123456789]}}`.replaceAll("\n", ""),
      {},
    ],
  );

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
    return entry.isDirectory() ? pathsIn(file) : entry.isFile() && entry.name !== MANIFEST ? [file] : [];
  });

/** The text of each regular file but a manifest, by its relative path. */
export const filesIn = (dir) =>
  Object.fromEntries(pathsIn(dir).map((file) => [path.relative(dir, file), readFileSync(file, "utf8")]));

/** Runs an export in this process. `text` and `rows` are what it printed. */
export async function exported(results, what, options = {}) {
  const [stdout, notices] = [new PassThrough(), []];
  const printed = textOf(stdout);
  const run = await prepareExport(what, {
    stdout,
    named: asFlag,
    onNotice: (notice) => notices.push(notice),
    ...options,
  });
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
