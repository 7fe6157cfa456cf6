// Takes out of a synced folder what an export wrote there, and nobody has changed since.
import { lstat, readdir, realpath, rm, rmdir } from "node:fs/promises";
import path from "node:path";
import { counted } from "../../words.ts";
import { hashOfFile, type Listed } from "./manifest.ts";
import { isScratch } from "./output.ts";

/** Its functions take a page's hash, as the manifest has it. */
export interface Pruning {
  /** Whether the site no longer has the page. */
  isGone(page: string): boolean;
  /** Once all is written: tells the pages of which this export has written all that there is, even if that is nothing. */
  covered(): Promise<(page: string) => boolean>;
  onRemoved(count: number): void;
}

const orNothing = (): undefined => undefined;

/** Returns the names that the manifest no longer needs. Until it is rewritten, a sync that is cut short finds them again. */
export async function prune(
  root: string,
  all: Listed[],
  unwritten: (listed: Listed) => Promise<boolean>,
  { isGone, covered, onRemoved }: Pruning,
  notice?: (text: string) => void,
): Promise<Set<string>> {
  const [top, isCovered] = [await realpath(root), await covered()];
  const folders = new Map<string, boolean>();
  /** Neither a link nor a manifest that was edited may lead out of the folder. */
  async function isInside(folder: string): Promise<boolean> {
    const isBelow = (folder + path.sep).startsWith(path.join(top, path.sep));
    if (!folders.has(folder)) folders.set(folder, isBelow && (await realpath(folder).catch(() => folder)) === folder);
    return folders.get(folder) as boolean;
  }
  const [dropped, emptied, edited] = [new Set<string>(), new Set<string>(), [] as string[]];
  for (const listed of all) {
    const place = path.join(top, listed.file);
    if (!(await isInside(path.dirname(place))) || !(await unwritten(listed))) continue;
    // Another kind of export may have written a file that does not say which did.
    if (!isGone(listed.page) && !(listed.by && isCovered(listed.page))) continue;
    const found = await lstat(place).catch(orNothing);
    if (found && !(found.isFile() && [listed.sha256, listed.before].includes(hashOfFile(place)))) {
      if (isGone(listed.page)) edited.push(path.join(root, listed.file));
      continue;
    }
    if (found) await rm(place).then(() => onRemoved(1));
    dropped.add(listed.file);
    emptied.add(path.dirname(place));
  }
  // What an export left when it was killed.
  for (const [folder, inside] of folders) {
    const names = inside ? await readdir(folder).catch(orNothing) : [];
    for (const name of names?.filter(isScratch) ?? []) await rm(path.join(folder, name), { force: true });
  }
  for (let folder of emptied) {
    // A folder that still has something refuses, and so do those above it.
    for (; folder !== top; folder = path.dirname(folder)) await rmdir(folder).catch(orNothing);
  }
  if (edited[0]) notice?.(`Kept ${counted(edited.length, "edited file")} of pages that are gone, such as ${edited[0]}`);
  return dropped;
}
