// Rows that must be seen before the first is written wait in a file, since making them again might give others.
import { mkdir, open, realpath, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { groupsOf, linesOf } from "../common/streams.ts";
import { scratchBeside, writeFault } from "../disk/output.ts";
import type { TableRow } from "./table.ts";

/** Next to the target if that is a plain file, since the temporary folder may be small, or in memory. */
async function scratchFor(target: string | undefined): Promise<string> {
  const found = target === undefined ? undefined : await stat(target).catch(() => undefined);
  if (target === undefined || (found && !found.isFile())) return scratchBeside(path.join(tmpdir(), "rows"));
  await mkdir(path.dirname(target), { recursive: true });
  return scratchBeside(found ? await realpath(target) : target);
}

/** Shows each row to `see`, and then gives them all once more. The file has no name, and goes when they end or at `close`. */
export async function spool(
  rows: AsyncIterable<TableRow>,
  see: (row: TableRow) => void,
  { target, signal }: { target?: string; signal?: AbortSignal } = {},
): Promise<{ rows: AsyncIterable<TableRow>; close(): Promise<void> }> {
  const fail = (error: unknown): Promise<never> => Promise.reject(writeFault(target ?? tmpdir(), error));
  const name = await scratchFor(target).catch(fail);
  const file = await open(name, "wx+", 0o600).catch(fail);
  await rm(name);

  async function* written(): AsyncGenerator<string> {
    for await (const group of groupsOf(rows, 1000, 2 ** 18, (row) => row.json.length)) {
      for (const row of group) see(row);
      yield group.map(({ key, page, json }) => `${JSON.stringify({ key, page })}\t${json}\n`).join("");
    }
  }
  async function* read(): AsyncGenerator<TableRow> {
    const text = createGunzip({ chunkSize: 2 ** 16 }).setEncoding("utf8");
    // A failure reaches the loop below through `text`.
    pipeline(file.createReadStream({ start: 0 }), text).catch(() => {});
    for await (const line of linesOf(text)) {
      signal?.throwIfAborted();
      const tab = line.indexOf("\t");
      const { key, page } = JSON.parse(line.slice(0, tab));
      yield { key, page, json: line.slice(tab + 1) };
    }
  }
  await pipeline(written(), createGzip({ level: 1 }), (packed) => writeFile(file, packed)).catch((error) =>
    file.close().then(() => fail(error)),
  );
  return { rows: read(), close: () => file.close() };
}
