// Reads the rows of a file that an export wrote. A file of any other kind has none.
import { createReadStream } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { linesOf } from "../common/streams.ts";
import type { Format } from "./formats.ts";
import type { HeldRow } from "./table.ts";

/** A failure reaches the reader through the last stream. */
function textOf(file: string): Readable {
  const bytes = createReadStream(file);
  return (/\.gz$/i.test(file) ? pipeline(bytes, createGunzip(), () => {}) : bytes).setEncoding("utf8");
}

/** JSON, JSON Lines and a WARC's index all have one object on each line. */
async function* objectsIn(file: string): AsyncGenerator<HeldRow> {
  for await (const line of linesOf(textOf(file))) {
    if (line.includes("{")) yield JSON.parse(line.slice(line.search(/(?:^| )\{"/), line.lastIndexOf("}") + 1));
  }
}

async function* parquetRows(name: string, fields: string[]): AsyncGenerator<HeldRow> {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects, parquetSchema } = await import("hyparquet");
  const file = await asyncBufferFromFile(name);
  const metadata = await parquetMetadataAsync(file);
  const known = parquetSchema(metadata).children.map(({ element }) => element.name);
  const columns = fields.filter((field) => known.includes(field));
  let rowEnd = 0;
  for (const group of metadata.row_groups) {
    const rowStart = rowEnd;
    rowEnd += Number(group.num_rows);
    yield* await parquetReadObjects({ file, metadata, columns, rowStart, rowEnd });
  }
}

async function* csvRows(file: string, fields: string[]): AsyncGenerator<HeldRow> {
  const [{ parse }, { cellOf }] = await Promise.all([import("csv-parse"), import("./csv.ts")]);
  // A heading such as `@id` has gained a quote.
  const columns = (headings: string[]): string[] =>
    headings.map((heading) => fields.find((field) => cellOf(field) === heading) ?? heading);
  yield* pipeline(textOf(file), parse({ bom: true, columns }), () => {});
}

/** Each row has at least `fields`, as far as the file does. */
export async function* readBack(file: string, format: Format, fields: string[]): AsyncGenerator<HeldRow> {
  try {
    if (format === "parquet") yield* parquetRows(file, fields);
    else if (format !== "csv") yield* objectsIn(file);
    else yield* csvRows(file, fields);
  } catch {
    // What cannot be read is no export's result, and the user has named the file to be replaced.
  }
}
