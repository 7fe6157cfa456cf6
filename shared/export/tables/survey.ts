// A first pass over a table, for targets that must know each column's type before they write.
import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, realpath, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { groupsOf } from "../common/streams.ts";
import { scratchBeside, writeFault } from "../disk/output.ts";
import { kindOf, type Shape, shapeOf, widen } from "./shapes.ts";
import { type Table, type TableRow, textOf, valuesOf } from "./table.ts";

export interface SurveyOptions {
  signal?: AbortSignal;
  notice(text: string): void;
}

export interface Surveyed extends Table {
  shapes: Shape[];
  /** Whether each column has any value. */
  filled: boolean[];
}

async function* rowsIn(file: string, signal?: AbortSignal): AsyncGenerator<TableRow> {
  const text = createGunzip({ chunkSize: 2 ** 16 }).setEncoding("utf8");
  // A failure reaches the loop below through `text`.
  pipeline(createReadStream(file), text).catch(() => {});
  let rest = "";
  for await (const chunk of text) {
    signal?.throwIfAborted();
    const lines = chunk.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop();
    for (const line of lines) {
      const tab = line.indexOf("\t");
      yield { key: JSON.parse(line.slice(0, tab)), json: line.slice(tab + 1) };
    }
  }
}

/** Next to the target if that is a plain file, since the temporary folder may be small, or in memory. */
async function scratchFor(target: string | undefined): Promise<string> {
  const found = target === undefined ? undefined : await stat(target).catch(() => undefined);
  if (target === undefined || (found && !found.isFile())) return scratchBeside(path.join(tmpdir(), "rows"));
  await mkdir(path.dirname(target), { recursive: true }).catch((error) => Promise.reject(writeFault(target, error)));
  return scratchBeside(found ? await realpath(target) : target);
}

/** The rows wait in a file, since reading them again might give others. */
export async function withSurvey<T>(
  table: Table,
  target: string | undefined,
  { signal, notice }: SurveyOptions,
  use: (table: Surveyed) => Promise<T>,
): Promise<T> {
  const { columns, types } = table;
  const shapes = columns.map((column) => shapeOf(types?.get(column)));
  const filled = columns.map(() => false);

  function line(row: TableRow): string {
    for (const [at, value] of valuesOf(row, columns).entries()) {
      if (value === undefined || value === null) continue;
      const before = shapes[at] as Shape;
      shapes[at] = widen(before, value);
      filled[at] = true;
      if (shapes[at] === "text" && kindOf(before) !== "text") {
        const shown = JSON.stringify(textOf(value).slice(0, 40));
        notice(`The column "${columns[at]}" is text, since ${shown} does not fit the type of its other values.`);
      }
    }
    return `${JSON.stringify(row.key)}\t${row.json}\n`;
  }
  async function* lines(): AsyncGenerator<string> {
    for await (const rows of groupsOf(table.rows, 1000, 2 ** 18, (row) => row.json.length))
      yield rows.map(line).join("");
  }

  const file = await scratchFor(target);
  try {
    await pipeline(lines(), createGzip({ level: 1 }), createWriteStream(file, { flags: "wx", mode: 0o600 })).catch(
      (error) => Promise.reject(writeFault(target ?? file, error)),
    );
    return await use({ ...table, rows: rowsIn(file, signal), shapes, filled });
  } finally {
    await rm(file, { force: true });
  }
}
