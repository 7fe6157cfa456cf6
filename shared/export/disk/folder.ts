import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { lstat, mkdir } from "node:fs/promises";
import path from "node:path";
import { folded, otherName, safePath } from "../names.ts";
import { ifAbsent, replaceFile, writeFault } from "./output.ts";

export interface NamedFile {
  /** The folders and the name that it would like. Any text will do. */
  parts: string[];
  /** Tells it from another file that wants the same name. */
  key: string;
  data: string | Buffer;
}

/**
 * Returns a function that gives each file its path under `root`, and makes its folder. A file from before is replaced.
 * A name that this export has used, or that a link or the other of file and folder holds, gets a suffix.
 */
export function folderPlaces(root: string): (file: Omit<NamedFile, "data">) => Promise<string> {
  // Digests, so that a file costs the same few bytes however long its path is.
  const taken = new Set<string>();
  const folders = new Map<string, string>();

  async function claim(
    parent: string,
    wanted: string,
    owner: string,
    fits: (found: Stats) => boolean,
  ): Promise<string> {
    for (let attempt = 0; ; attempt++) {
      const place = path.join(parent, attempt ? otherName(wanted, owner, attempt) : wanted);
      const id = digest(place);
      if (taken.has(id)) continue;
      const found = await lstat(place).catch(ifAbsent);
      if (found && !fits(found)) continue;
      taken.add(id);
      return place;
    }
  }

  async function enter(parent: string, wanted: string): Promise<string> {
    const id = digest(path.join(parent, wanted));
    const known = folders.get(id);
    if (known) return path.join(parent, known);
    const folder = await claim(parent, wanted, wanted, (found) => found.isDirectory());
    await mkdir(folder, { recursive: true });
    folders.set(id, path.basename(folder));
    return folder;
  }

  return async (file) => {
    const wanted = safePath(file.parts);
    let parent = root;
    for (const folder of wanted.folders) parent = await enter(parent, folder);
    return claim(parent, wanted.name, file.key, (found) => found.isFile());
  };
}

/** Writes each file under `root`, and returns how many there were. */
export async function writeFolder(root: string, files: AsyncIterable<NamedFile>): Promise<number> {
  const place = folderPlaces(root);
  let count = 0;
  try {
    await mkdir(root, { recursive: true });
    for await (const file of files) {
      await replaceFile(await place(file), [file.data]);
      count++;
    }
  } catch (error) {
    throw writeFault(root, error);
  }
  return count;
}

const digest = (place: string): string => createHash("sha256").update(folded(place)).digest().toString("latin1", 0, 12);
