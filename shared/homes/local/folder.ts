// The data folder holds members' pages and secrets, so all that Orbweaver writes there is for its owner alone.
// The folder may be one that the user has other things in. Those are never changed or removed.
import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { blobKeys } from "../../crawl/stored/keys.ts";

export const PRIVATE_FILE = { mode: 0o600 };
export const PRIVATE_FOLDERS = { recursive: true, mode: 0o700 } as const;
/** Where an object is written before it gets its name. */
export const PARTS = "parts";

const OTHERS = 0o077;

/** The names in a folder that are Orbweaver's by their form. */
export function namesIn(folder: string, form: "run" | "part"): string[] {
  const pattern = form === "run" ? /^[\da-z]{14}$/ : /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;
  return existsSync(folder) ? readdirSync(folder).filter((name) => pattern.test(name)) : [];
}

/** A new folder also keeps git out. */
export function makeDataFolder(dir: string): void {
  if (!mkdirSync(dir, { recursive: true })) return;
  chmodSync(dir, PRIVATE_FOLDERS.mode);
  writeFileSync(path.join(dir, ".gitignore"), "*\n", PRIVATE_FILE);
}

const isOpen = (file: string): boolean => ((statSync(file, { throwIfNoEntry: false })?.mode ?? 0) & OTHERS) !== 0;

function makePrivate(file: string): void {
  if (isOpen(file)) chmodSync(file, statSync(file).mode & ~OTHERS);
}

/** Closes what an earlier release, or a copy, left open to other accounts. */
export function closeToOthers(dir: string): void {
  const at = (name: string): string => path.join(dir, name);
  try {
    for (const name of ["crawls.db", "crawls.db-wal", "crawls.db-shm"]) makePrivate(at(name));
    if (!isOpen(at("crawls"))) return;
    const runs = namesIn(at("crawls"), "run").filter((run) => existsSync(at(blobKeys.spec(run))));
    const { crawl, fetchSecrets, laterFetchSecrets, session, webhookSecret } = blobKeys;
    for (const run of runs) {
      for (const keyOf of [crawl, fetchSecrets, laterFetchSecrets, session, webhookSecret]) makePrivate(at(keyOf(run)));
    }
    for (const name of namesIn(at(PARTS), "part")) makePrivate(path.join(dir, PARTS, name));
    // Last, since it says that all this is done.
    if (runs.length > 0 && runs.length === readdirSync(at("crawls")).length) makePrivate(at("crawls"));
  } catch (error) {
    // A read-only disk, or another account's folder, can still be read.
    if (!/^(EROFS|EPERM|EACCES|ENOTSUP|ENOENT)$/.test((error as { code?: string }).code ?? "")) throw error;
  }
}
