// What the comparison after a crawl's finish leaves in its objects.
import { gunzipSync, gzipSync } from "node:zlib";
import { blobKeys } from "../../stored/keys.ts";
import type { Changes, Crawl } from "../../stored/model.ts";
import type { Ports } from "../../stored/ports.ts";
import { DamageError, mustGet } from "../../stored/stash.ts";
import type { Job } from "../job.ts";
import { keyOf } from "../run.ts";

/** A page of the API's list unpacks one part. */
const PART_CHARS = 2 ** 19;

export const CHANGES: Omit<Job, "stages"> = {
  doing: "counting the changes",
  folder: (run) => blobKeys.derived(run, "changes"),
  version: 1,
  groupSize: { pages: 2500, bytes: 32 * 2 ** 20 },
};

/** The rows of the two diffs, and what the crawl could not see, as it was last seen. Each is a list of JSON lines. */
export type List = "pages" | "items" | "unseen-pages" | "unseen-links" | "unseen-items";

/** It is written last, so the lists are whole if it is there. */
export interface Summary {
  changes: Changes;
  /** The names of each list's objects. Earlier releases numbered them, and gave their count. */
  parts: Partial<Record<List, string[] | number>>;
  /** The first rows that are news. */
  first: Record<"pages" | "items", string[]>;
  /** The crawl is not good, so all its rows say `unknown`, and the next good crawl tells what they are. */
  held?: boolean;
}

/** A list's lines, in parts. */
export interface Parts {
  count: number;
  read(index: number): Promise<string[]>;
}

export interface Compared extends Summary {
  list(name: List): Parts;
}

export const SUMMARY = "summary.json.gz";
export const partName = (list: List, name: string | number): string => `${list}-${name}.jsonl.gz`;

export const pack = (text: string): Buffer => gzipSync(text, { level: 1 });

export function unpack(data: Buffer, key = ""): string[] {
  try {
    return gunzipSync(data).toString().split("\n").filter(Boolean);
  } catch (cause) {
    throw new DamageError(key, `the stored object ${key} is damaged`, { cause });
  }
}

/** Cuts lines into parts, and hands each on packed. */
export class PartWriter {
  readonly #put: (data: Buffer) => unknown;
  #text = "";

  constructor(put: (data: Buffer) => unknown) {
    this.#put = put;
  }

  async add(line: string): Promise<void> {
    this.#text += `${line}\n`;
    if (this.#text.length >= PART_CHARS) await this.flush();
  }

  async flush(): Promise<void> {
    const text = this.#text;
    this.#text = "";
    if (text) await this.#put(pack(text));
  }
}

/** Undefined for a crawl that has not been compared with a baseline. */
export async function openCompared(ports: Ports, crawl: Crawl): Promise<Compared | undefined> {
  const counter = await ports.store(crawl.run).counter();
  if (!counter?.changes) return undefined;
  const run = { ports, crawl, pass: counter.pass, name: "changes", job: { ...CHANGES, stages: [] } };
  const read = async (name: string): Promise<string[]> =>
    unpack(await mustGet(ports.blobs, keyOf(run, name)), keyOf(run, name));
  const summary: Summary = JSON.parse((await read(SUMMARY)).join(""));
  return {
    ...summary,
    list(list) {
      const parts = summary.parts[list] ?? [];
      const names = typeof parts === "number" ? [...Array(parts).keys()] : parts;
      return { count: names.length, read: (index) => read(partName(list, names[index] as string)) };
    },
  };
}
