import { randomUUID } from "node:crypto";
import {
  closeSync,
  fdatasync,
  fstatSync,
  fsync,
  openSync,
  read,
  readFile,
  readSync,
  writeFile,
  writeFileSync,
} from "node:fs";
import { mkdir, readdir, rm, rmdir, stat } from "node:fs/promises";
import path from "node:path";
import { promisify } from "node:util";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { Blobs } from "../../crawl/stored/ports.ts";
import { renamePatiently } from "../../rename.ts";
import { storeFault } from "./faults.ts";
import { makeDataFolder, namesIn, PARTS, PRIVATE_FILE, PRIVATE_FOLDERS } from "./folder.ts";

/** Files open at once. The other descriptors are for sockets. */
const MAX_OPEN = 12;
/** Up to here, a call costs less than handing it to another thread does. Only a wait for the disk is always handed on. */
const SMALL_BYTES = 256 * 1024;
const STALE_PART_MS = 3_600_000;

const isMissing = (error: unknown): boolean => (error as { code?: string }).code === "ENOENT";

function orElse<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (isMissing(error)) return fallback;
    throw error;
  };
}

/** Removes what killed processes were writing. */
export async function removeStaleParts(dir: string): Promise<void> {
  for (const name of namesIn(path.join(dir, PARTS), "part")) {
    const file = path.join(dir, PARTS, name);
    const age = Date.now() - ((await stat(file).catch(() => undefined))?.mtimeMs ?? Date.now());
    if (age > STALE_PART_MS) await rm(file, { force: true });
  }
}

async function readBytes(file: string, range?: { offset: number; length: number }): Promise<Buffer> {
  return withDescriptor(openSync(file, "r"), async (descriptor) => {
    const { offset, length } = range ?? { offset: 0, length: fstatSync(descriptor).size };
    if (!range && length > SMALL_BYTES) return promisify(readFile)(descriptor);
    const buffer = Buffer.allocUnsafe(length);
    if (length <= SMALL_BYTES) return buffer.subarray(0, readSync(descriptor, buffer, 0, length, offset));
    return buffer.subarray(0, (await promisify(read)(descriptor, buffer, 0, length, offset)).bytesRead);
  });
}

async function withDescriptor<T>(descriptor: number, work: (descriptor: number) => Promise<T>): Promise<T> {
  try {
    return await work(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Windows and some network file systems cannot sync a folder. A folder that is gone was deleted meanwhile. */
async function syncFolder(folder: string): Promise<void> {
  try {
    await withDescriptor(openSync(folder, "r"), promisify(fsync));
  } catch (error) {
    if (!/^(EISDIR|EPERM|EINVAL|ENOTSUP|ENOENT)$/.test((error as { code?: string }).code ?? "")) throw error;
  }
}

async function* filesUnder(dir: string, prefix: string): AsyncGenerator<string> {
  for (const entry of await readdir(path.join(dir, prefix), { withFileTypes: true }).catch(orElse([]))) {
    if (entry.isDirectory()) yield* filesUnder(dir, `${prefix}${entry.name}/`);
    else yield prefix + entry.name;
  }
}

export function localBlobs(dir: string): Blobs {
  const limit = pLimit(MAX_OPEN);
  const withFile = <T>(work: () => Promise<T>): Promise<T> =>
    limit(work).catch((error) => {
      throw storeFault(dir, error);
    });

  /** Folders whose own names are known to be on the disk. */
  const rooted = new LRUCache<string, true>({ max: 100 });
  async function syncName(file: string): Promise<void> {
    const folder = path.dirname(file);
    await syncFolder(folder);
    if (folder.length <= path.resolve(dir).length || rooted.has(folder)) return;
    await syncName(folder);
    rooted.set(folder, true);
  }

  async function inFolderOf<T>(file: string, work: () => T | Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!isMissing(error)) throw error;
      makeDataFolder(dir);
      await mkdir(path.dirname(file), PRIVATE_FOLDERS);
      rooted.clear();
      return work();
    }
  }

  return {
    put: (key, data) =>
      withFile(async () => {
        const [part, file] = [path.join(dir, PARTS, randomUUID()), path.resolve(path.join(dir, key))];
        const opened = await inFolderOf(part, () => openSync(part, "wx", PRIVATE_FILE.mode));
        try {
          // Its bytes and its name are on the disk before a row points to it.
          await withDescriptor(opened, async (descriptor) => {
            await (data.length <= SMALL_BYTES ? writeFileSync : promisify(writeFile))(descriptor, data);
            await promisify(fdatasync)(descriptor);
          });
          await inFolderOf(file, () => renamePatiently(part, file));
          await syncName(file);
        } catch (error) {
          await rm(part, { force: true });
          throw error;
        }
      }),
    get: (key, range) => withFile(() => readBytes(path.join(dir, key), range).catch(orElse(undefined))),
    list: (prefix) => filesUnder(dir, prefix),
    remove: (keys) =>
      withFile(async () => {
        for (const key of keys) await rm(path.join(dir, key), { force: true });
        // A run's folders go with their last file. Those that all runs share stay.
        const folders = keys.map((key) => path.posix.dirname(key));
        const all = new Set([...folders, ...folders.map((folder) => path.posix.dirname(folder))]);
        for (const folder of [...all]
          .filter((one) => one.startsWith("crawls/"))
          .sort()
          .reverse()) {
          await rmdir(path.join(dir, folder)).catch(() => {});
        }
      }),
  };
}
