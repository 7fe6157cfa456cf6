// The list of the files that exports wrote to a folder. It tells them from the user's own, and from those edited since.
import { createHash } from "node:crypto";
import { constants, createReadStream, existsSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import path from "node:path";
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
}

export async function hashOfFile(file: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest("hex");
}

function parsed(line: string): Listed | undefined {
  try {
    return JSON.parse(line);
  } catch {
    // The line that a full disk cut off.
    return undefined;
  }
}

export const hasManifest = (root: string): boolean => existsSync(path.join(root, MANIFEST));

export class Manifest {
  readonly #root: string;
  readonly #file: string;
  #earlier = new Map<string, Listed>();
  #journal?: FileHandle;

  private constructor(root: string) {
    this.#root = root;
    this.#file = path.join(root, MANIFEST);
  }

  static async read(root: string): Promise<Manifest> {
    const manifest = new Manifest(root);
    await manifest.#load();
    return manifest;
  }

  async #load(): Promise<void> {
    this.#earlier = new Map();
    const handle = await open(this.#file, constants.O_RDONLY | constants.O_NOFOLLOW).catch(ifAbsent);
    for await (const line of handle?.readLines() ?? []) {
      const listed = line ? parsed(line) : undefined;
      if (listed?.file) this.#earlier.set(listed.file, listed);
    }
  }

  #nameOf(place: string): string {
    return path.relative(this.#root, place).split(path.sep).join("/");
  }

  /** As earlier exports left it. */
  get(place: string): Listed | undefined {
    return this.#earlier.get(this.#nameOf(place));
  }

  async add(place: string, listed: Omit<Listed, "file">): Promise<void> {
    const { O_WRONLY, O_APPEND, O_CREAT, O_NOFOLLOW } = constants;
    this.#journal ??= await open(this.#file, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW);
    await this.#journal.appendFile(`\n${JSON.stringify({ file: this.#nameOf(place), ...listed })}`);
  }

  /** Leaves one line for each file, so that the manifest does not grow with every export. */
  async compact(): Promise<void> {
    if (!this.#journal || this.#earlier.size === 0) return;
    await this.#load();
    await replaceFile(this.#file, linesOf(this.#earlier.values()));
  }

  async close(): Promise<void> {
    await this.#journal?.close();
  }
}

function* linesOf(entries: Iterable<Listed>): Generator<string> {
  for (const listed of entries) yield `\n${JSON.stringify(listed)}`;
}
