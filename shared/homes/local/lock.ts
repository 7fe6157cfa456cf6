import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import Sqlite from "libsql";
import { isBusy } from "../../sqlite.ts";
import { storeFault } from "./faults.ts";
import { PRIVATE_FILE, PRIVATE_FOLDERS } from "./folder.ts";

const fileOf = (dir: string, run: string): string => path.join(dir, "locks", run);

/**
 * Takes the right to run a crawl, and returns the function that gives it back; undefined if it is taken.
 * It is SQLite's lock on an empty file, which the system frees however the process ends.
 */
export function tryLock(dir: string, run: string): (() => void) | undefined {
  let lock: Sqlite.Database | undefined;
  try {
    mkdirSync(path.join(dir, "locks"), PRIVATE_FOLDERS);
    // Only a new one is opened here, since closing a file drops this process's locks on it.
    if (!existsSync(fileOf(dir, run))) writeFileSync(fileOf(dir, run), "", { flag: "a", ...PRIVATE_FILE });
    lock = new Sqlite(fileOf(dir, run));
    lock.exec("PRAGMA busy_timeout = 0; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return () => {
      lock?.exec("ROLLBACK");
      lock?.close();
    };
  } catch (error) {
    lock?.close();
    if (isBusy(error)) return undefined;
    throw storeFault(dir, error);
  }
}

export const removeLock = (dir: string, run: string): void => rmSync(fileOf(dir, run), { force: true });
