// A table as JSON Lines, JSON or CSV, in a file or on a stream.
import { fstatSync } from "node:fs";
import type { Writable } from "node:stream";
import { promisify } from "node:util";
import { gzip, gzipSync } from "node:zlib";
import { groupsOf, mapAhead } from "../common/streams.ts";
import { checkPath, writeFile, writeStream } from "../disk/output.ts";
import { chooseFormat, type Format } from "./formats.ts";
import type { Table, TableTarget } from "./table.ts";

const CHUNK_ROWS = 1000;
const CHUNK_CHARS = 2 ** 16;
/** They are compressed on Node's own threads, of which there are four. */
const GZIPS_AHEAD = 4;

async function* tableText(table: Table, format: Format, inFile: boolean, raw?: boolean): AsyncGenerator<string> {
  const groups = groupsOf(table.rows, CHUNK_ROWS, CHUNK_CHARS, (row) => row.json.length);
  if (format === "csv") {
    yield* (await import("./csv.ts")).csvText(table.columns, groups, inFile, raw);
  } else if (format === "jsonl") {
    for await (const rows of groups) yield rows.map((row) => `${row.json}\n`).join("");
  } else {
    let before = "[\n";
    for await (const rows of groups) {
      yield before + rows.map((row) => row.json).join(",\n");
      before = ",\n";
    }
    yield before === ",\n" ? "\n]\n" : "[]\n";
  }
}

/** One gzip member for each chunk, which every reader joins. The first makes even an empty file valid. */
async function* gzipped(texts: AsyncIterable<string>): AsyncGenerator<Buffer> {
  yield gzipSync("");
  yield* mapAhead(texts, (text) => promisify(gzip)(text), GZIPS_AHEAD);
}

export async function fileTarget(file: string, asked?: string, raw?: boolean): Promise<TableTarget> {
  const format = chooseFormat(file, asked);
  await checkPath(file, "file");
  return async (table) => {
    const text = tableText(table, format, true, raw);
    await writeFile(file, /\.gz$/i.test(file) ? gzipped(text) : text);
    return file;
  };
}

/** As after `> items.csv`. */
function startsFile(stream: Writable & { fd?: number }): boolean {
  const found = typeof stream.fd === "number" ? fstatSync(stream.fd) : undefined;
  return found?.isFile() === true && found.size === 0;
}

// JSON escapes the first 32 control characters already; CSV escapes none.
async function* harmless(texts: AsyncIterable<string>): AsyncGenerator<string> {
  const escaped = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  for await (const text of texts) yield text.replace(/(?![\t\n]|\r\n)\p{Cc}/gu, escaped);
}

export function streamTarget(stream: Writable & { isTTY?: boolean }, asked?: string, raw?: boolean): TableTarget {
  const format = chooseFormat(undefined, asked);
  return async (table) => {
    const text = tableText(table, format, startsFile(stream), raw);
    await writeStream(stream, stream.isTTY ? harmless(text) : text);
    return undefined;
  };
}
