// The list of the files that exports wrote to a folder. It tells them from the user's own, and from those edited since.

import { createHash } from "node:crypto";
import { appendFileSync, closeSync, constants, existsSync, openSync, readSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import path from "node:path";
import { tryJson } from "../../spec/json.ts";
import { ifAbsent, replaceFile } from "./output.ts";

export const MANIFEST = ".orbweaver-manifest.jsonl";

/** One line of the manifest. A later line for the same file beats an earlier one. */
export interface Listed {
  /** From the folder, with forward slashes. */
  file: string;
  sha256: string;
  /** Of the file that it replaces. A line is written first, so an export that is cut short leaves one of the two. */
  before?: string;
  /** A hash of the key of the page that it was made from. */
  page: string;
  /** These three are unset in the manifest of an earlier release. `by` is the export's name. */
  by?: string;
  url?: string;
  title?: string;
}

const CHUNK = Buffer.allocUnsafeSlow(2 ** 16);

export function hashOfFile(file: string): string {
  const [hash, descriptor] = [createHash("sha256"), openSync(file, "r")];
  try {
    for (let length = readSync(descriptor, CHUNK); length > 0; length = readSync(descriptor, CHUNK))
      hash.update(CHUNK.subarray(0, length));
  } finally {
    closeSync(descriptor);
  }
  return hash.digest("hex");
}

export const hasManifest = (root: string): boolean => existsSync(path.join(root, MANIFEST));

async function readListed(file: string): Promise<Map<string, Listed>> {
  const all = new Map<string, Listed>();
  const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW).catch(ifAbsent);
  for await (const line of handle?.readLines() ?? []) {
    // A full disk may have cut the line off.
    const listed = line ? tryJson<Listed>(line) : undefined;
    if (listed?.file) all.set(listed.file, listed);
  }
  return all;
}

function* linesOf(entries: Iterable<Listed>): Generator<string> {
  for (const listed of entries) yield `\n${JSON.stringify(listed)}`;
}

/** The files that this kind of export may have written. */
export async function listedBy(root: string, by: string): Promise<Listed[]> {
  return [...(await readListed(path.join(root, MANIFEST))).values()].filter((listed) => (listed.by ?? by) === by);
}

/** Gives the `file` of a path that was joined to the root. It needs none of the resolving that makes `path.relative` slow. */
export function namesBelow(root: string): (place: string) => string {
  const start = path.join(root, "_").length - 1;
  return (place) => place.slice(start).replaceAll(path.sep, "/");
}

export type Manifest = Awaited<ReturnType<typeof openManifest>>;

export async function openManifest(root: string) {
  const file = path.join(root, MANIFEST);
  const nameOf = namesBelow(root);
  const earlier = await readListed(file);
  let journal: FileHandle | undefined;
  return {
    /** As earlier exports left it. */
    get: (place: string): Listed | undefined => earlier.get(nameOf(place)),
    earlier: (): Iterable<Listed> => earlier.values(),
    async add(place: string, listed: Omit<Listed, "file">): Promise<void> {
      const { O_WRONLY, O_APPEND, O_CREAT, O_NOFOLLOW } = constants;
      journal ??= await open(file, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW);
      appendFileSync(journal.fd, `\n${JSON.stringify({ file: nameOf(place), ...listed })}`);
    },
    /** Leaves one line for each file but the `dropped` ones, so that the manifest does not grow with every export. */
    async compact(dropped = new Set<string>()): Promise<void> {
      if (earlier.size === 0 || (!journal && dropped.size === 0)) return;
      earlier.clear();
      const all = await readListed(file);
      for (const name of dropped) all.delete(name);
      await replaceFile(file, linesOf(all.values()));
    },
    close: async (): Promise<void> => journal?.close(),
  };
}
