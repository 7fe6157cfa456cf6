// Names the files of a folder, and writes them. It replaces only what an export wrote, and nobody has changed since.
import { hash } from "node:crypto";
import { lstatSync, type Stats, writeFileSync } from "node:fs";
import { lstat, mkdir } from "node:fs/promises";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { sha256, shortHash, urlOfKey } from "../../crawl/stored/keys.ts";
import { counted } from "../../words.ts";
import { folded, otherName, safePath } from "../common/names.ts";
import { hashOfFile, type Listed, type Manifest, openManifest } from "./manifest.ts";
import { ifAbsent, replaceWith, writeFault } from "./output.ts";
import { type Pruning, prune } from "./prune.ts";

export interface NamedFile {
  /** The folders and the name that it would like. Any text will do. */
  parts: string[];
  /** Tells it from another file that wants the same name. */
  key: string;
  data: string | Buffer;
  /** That of its page, by which a later export tells a maintenance page. Empty for none. */
  title?: string;
  /** Whether a file that the manifest lacks is this one, as a release that kept no manifest wrote it. */
  isEarlier?(place: string, found: Stats): boolean | Promise<boolean>;
}

export interface FolderOptions {
  /** The keys of all the crawl's pages. Their files keep their names, even if this export does not write them. */
  keys?(): AsyncIterable<string>;
  notice?(text: string): void;
  /** The export's name. */
  by?: string;
  /** Set for a sync. */
  pruning?: Pruning;
}

export interface Place extends Pick<Listed, "page" | "before" | "url" | "title"> {
  path: string;
}

export interface Folder {
  /** Gives a file its path, and makes its folder. A name that something else has gets a suffix. */
  place(file: Omit<NamedFile, "data"> & Partial<NamedFile>): Promise<Place>;
  write(place: Place, data: string | Buffer): Promise<void>;
}

const digest = (place: string): string => hash("sha256", folded(place), "buffer").toString("latin1", 0, 12);

async function hashesOf(keys: AsyncIterable<string> | string[] = []): Promise<Set<string>> {
  const hashes = new Set<string>();
  for await (const key of keys) hashes.add(shortHash(key));
  return hashes;
}

/** Names that differ only in case are one file on some disks, and two on others. */
async function isSameFile(place: string, other: string | undefined): Promise<boolean> {
  if (other === undefined || other === place) return other === place;
  const [one, two] = await Promise.all([place, other].map((name) => lstat(name, { bigint: true }).catch(ifAbsent)));
  return one !== undefined && one.ino === two?.ino;
}

function folderOf(
  root: string,
  manifest: Manifest,
  { keys, by, pruning }: FolderOptions,
  onKept: (at: string) => void,
): Folder & { placed: Map<string, string> } {
  // Digests, so that a file costs the same few bytes however long its path is.
  const taken = new Set<string>();
  const folders = new Map<string, string>();
  /** For a sync, by digest. */
  const placed = new Map<string, string>();
  let pages: Set<string> | undefined;

  async function claim(
    parent: string,
    wanted: string,
    owner: string,
    fits: (place: string, found: Stats) => boolean | Promise<boolean>,
  ): Promise<string> {
    for (let attempt = 0; ; attempt++) {
      const place = path.join(parent, attempt ? otherName(wanted, owner, attempt) : wanted);
      const id = digest(place);
      if (taken.has(id)) continue;
      const found = lstatSync(place, { throwIfNoEntry: false });
      if (found && !(await fits(place, found))) continue;
      taken.add(id);
      if (pruning) placed.set(id, place);
      return place;
    }
  }

  async function enter(parent: string, wanted: string): Promise<string> {
    const id = digest(path.join(parent, wanted));
    const known = folders.get(id);
    if (known) return path.join(parent, known);
    const folder = await claim(parent, wanted, wanted, (_, found) => found.isDirectory());
    await mkdir(folder, { recursive: true });
    folders.set(id, path.basename(folder));
    return folder;
  }

  return {
    placed,
    async place({ parts, key, data, title, isEarlier }) {
      const page = shortHash(key);
      let before: string | undefined;
      async function mayReplace(place: string, found: Stats): Promise<boolean> {
        if (!found.isFile()) return false;
        const listed = manifest.get(place);
        if (listed && listed.page !== page && !pruning?.isGone(listed.page)) {
          pages ??= await hashesOf(keys?.());
          if (pruning || pages.has(listed.page)) return false;
        }
        const present = hashOfFile(place);
        const isOurs = listed ? [listed.sha256, listed.before].includes(present) : await isEarlier?.(place, found);
        if (!isOurs && (data === undefined || sha256(data) !== present)) {
          onKept(place);
          return false;
        }
        if (!listed) await manifest.add(place, { sha256: present, page });
        before = present;
        return true;
      }
      const wanted = safePath(parts);
      let parent = root;
      for (const folder of wanted.folders) parent = await enter(parent, folder);
      return { path: await claim(parent, wanted.name, key, mayReplace), page, before, url: urlOfKey(key), title };
    },
    async write({ path: place, before, ...listed }, data) {
      const now = sha256(data);
      await manifest.add(place, { sha256: now, before: before === now ? undefined : before, by, ...listed });
      // A call costs less than handing it to another thread does. The pause lets signals and timers through.
      await replaceWith(place, async (scratch) => writeFileSync(scratch, data, { flag: "wx" }));
      await setImmediate();
    },
  };
}

export async function withFolder<T>(
  root: string,
  options: FolderOptions,
  use: (folder: Folder) => Promise<T>,
): Promise<T> {
  let manifest: Manifest | undefined;
  let [kept, example] = [0, ""];
  try {
    manifest = await openManifest(root);
    const folder = folderOf(root, manifest, options, (place) => {
      [kept, example] = [kept + 1, example || place];
    });
    const result = await use(folder);
    const { by, pruning, notice } = options;
    const unwritten = async ({ by: writer = by, file }: Listed): Promise<boolean> => {
      const place = path.join(root, file);
      return writer === by && !(await isSameFile(place, folder.placed.get(digest(place))));
    };
    await manifest.compact(pruning && (await prune(root, [...manifest.earlier()], unwritten, pruning, notice)));
    const what = `${counted(kept, "file")} that no export wrote, or that changed since, such as ${example}`;
    if (kept) notice?.(`Kept ${what}. The export's own version lies beside each, with a suffix to its name.`);
    return result;
  } catch (error) {
    throw writeFault(root, error);
  } finally {
    await manifest?.close();
  }
}

/** Writes each file under `root`, and returns how many there were. */
export function writeFolder(
  root: string,
  files: AsyncIterable<NamedFile>,
  options: FolderOptions = {},
): Promise<number> {
  return withFolder(root, options, async (folder) => {
    await mkdir(root, { recursive: true });
    let count = 0;
    for await (const file of files) {
      await folder.write(await folder.place(file), file.data);
      count++;
    }
    return count;
  });
}
