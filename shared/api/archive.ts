// An export that needs a disk, as one ZIP file. It is written to a temporary folder, which goes with the download.
import { openAsBlob } from "node:fs";
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { Readable } from "node:stream";
import { makeZip } from "client-zip";
import type { Results } from "../crawl/read/results.ts";
import { MANIFEST } from "../export/disk/manifest.ts";
import { type ExportOptions, prepareExport } from "../export/export.ts";

async function* filesIn(folder: string): AsyncGenerator<{ name: string; input: Blob }> {
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile() || entry.name === MANIFEST) continue;
    const file = path.join(entry.parentPath, entry.name);
    yield { name: path.relative(folder, file).split(path.sep).join("/"), input: await openAsBlob(file) };
  }
}

/** `signal` tells that the caller has gone. */
export async function zippedExport(
  results: Results,
  what: string,
  options: Pick<ExportOptions, "signal" | "onNotice">,
): Promise<Readable> {
  const folder = await mkdtemp(path.join(tmpdir(), "orbweaver-export-"));
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true }).catch(() => {});
  try {
    const to = what === "warc" ? path.join(folder, `${results.crawl.id}.warc.gz`) : folder;
    await (await prepareExport(what, { ...options, to, force: true }))(results);
  } catch (error) {
    await remove();
    throw error;
  }
  return Readable.fromWeb(makeZip(filesIn(folder)), { signal: options.signal }).once("close", remove);
}
