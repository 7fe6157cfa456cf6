// Deleting a crawl from a full disk. Removing rows takes room, since SQLite writes each change to its log first.
import { mkdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import type { Crawl } from "../../crawl/stored/model.ts";
import { removeObjects } from "../../crawl/stored/remove.ts";
import { localBlobs } from "./blobs.ts";
import type { Database } from "./database.ts";
import { isFull, isReadOnly, storeFault } from "./faults.ts";
import { namesIn, PRIVATE_FILE, PRIVATE_FOLDERS } from "./folder.ts";
import { removeLock, tryLock } from "./lock.ts";
import { localStore } from "./store.ts";

/** Room for the log's index and a few pages, which a small crawl's own files would not free. */
const RESERVE_BYTES = 256 * 1024;

const reserveOf = (dir: string): string => path.join(dir, "reserve");
/** Holds an empty file for each run whose rows are still to go. */
const deletedOf = (dir: string): string => path.join(dir, "deleted");

/** The reserve's size, which a full disk may have cut. Undefined if a file of the user's has its name. */
async function reserved(dir: string): Promise<number | undefined> {
  const found = await stat(reserveOf(dir)).catch(() => undefined);
  if (!found) return 0;
  if (!found.isFile() || found.size > RESERVE_BYTES) return undefined;
  return (await readFile(reserveOf(dir))).equals(Buffer.alloc(found.size)) ? found.size : undefined;
}

/** The files go first, then the crawl's name, and its rows if there is room by then. */
export async function deleteWhenFull(dir: string, db: Database, { run }: Crawl, error: unknown): Promise<void> {
  if (!isFull(error)) throw error;
  if ((await reserved(dir)) !== undefined) await rm(reserveOf(dir), { force: true });
  const unlock = tryLock(dir, run);
  if (!unlock) throw error;
  try {
    await removeObjects(localBlobs(dir), run);
    await mkdir(deletedOf(dir), PRIVATE_FOLDERS);
    await writeFile(path.join(deletedOf(dir), run), "", PRIVATE_FILE);
    db.run("DELETE FROM crawls WHERE run = ?", run);
  } catch (failure) {
    throw storeFault(dir, failure);
  } finally {
    unlock();
  }
  removeLock(dir, run);
  await finishDeletes(dir, db);
}

/** Puts the reserve back and removes the rows that are still to go, as far as the disk allows. */
export async function finishDeletes(dir: string, db: Database): Promise<void> {
  try {
    const size = (await reserved(dir)) ?? RESERVE_BYTES;
    if (size < RESERVE_BYTES) await writeFile(reserveOf(dir), Buffer.alloc(RESERVE_BYTES), PRIVATE_FILE);
    for (const run of namesIn(deletedOf(dir), "run")) {
      if ((await stat(path.join(deletedOf(dir), run)).catch(() => undefined))?.size !== 0) continue;
      db.checkpoint();
      db.run("DELETE FROM crawls WHERE run = ?", run);
      await localStore(db, run).purge();
      await rm(path.join(deletedOf(dir), run), { force: true });
    }
  } catch (error) {
    if (!isFull(error) && !isReadOnly(error)) throw storeFault(dir, error);
  }
}
