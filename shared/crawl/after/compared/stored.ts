// What the comparison after a crawl's finish leaves in its objects.
import { gunzipSync, gzipSync } from "node:zlib";
import { blobKeys } from "../../stored/keys.ts";
import type { Changes, Crawl } from "../../stored/model.ts";
import type { Ports } from "../../stored/ports.ts";
import { DamageError, mustGet } from "../../stored/stash.ts";
import type { Job, Work } from "../job.ts";
import { keyOf } from "../run.ts";

const PART_CHARS = 4 * 2 ** 20;

export const CHANGES: Omit<Job, "stages"> = {
  doing: "counting the changes",
  folder: (run) => blobKeys.derived(run, "changes"),
  version: 1,
  groupSize: { pages: Number.MAX_SAFE_INTEGER, bytes: Number.MAX_SAFE_INTEGER },
};

/** The rows of the two diffs, and what the crawl could not see, as it was last seen. Each is a list of JSON lines. */
export type List = "pages" | "items" | "unseen-pages" | "unseen-links" | "unseen-items";

/** It is written last, so the lists are whole if it is there. */
export interface Summary {
  changes: Changes;
  /** How many objects each list has. */
  parts: Partial<Record<List, number>>;
  /** The first rows that are not `unknown`. */
  first: Record<"pages" | "items", string[]>;
}

export interface Compared extends Summary {
  lines(list: List): AsyncGenerator<string>;
}

export const SUMMARY = "summary.json.gz";
const partName = (list: List, index: number): string => `${list}-${index}.jsonl.gz`;

export const putText = (work: Work, name: string, text: string): Promise<void> =>
  work.put(name, gzipSync(text, { level: 1 }), "application/gzip");

function textOf(key: string, data: Buffer): string {
  try {
    return gunzipSync(data).toString();
  } catch (cause) {
    throw new DamageError(key, `the stored object ${key} is damaged`, { cause });
  }
}

export class ListWriter {
  readonly parts: Summary["parts"] = {};
  readonly #work: Work;
  readonly #waiting = new Map<List, string>();

  constructor(work: Work) {
    this.#work = work;
  }

  async add(list: List, line: string): Promise<void> {
    const text = `${this.#waiting.get(list) ?? ""}${line}\n`;
    this.#waiting.set(list, text);
    if (text.length >= PART_CHARS) await this.flush();
  }

  async flush(): Promise<void> {
    for (const [list, text] of this.#waiting) {
      const index = this.parts[list] ?? 0;
      this.parts[list] = index + 1;
      this.#waiting.delete(list);
      await putText(this.#work, partName(list, index), text);
    }
  }
}

/** Undefined for a crawl that has not been compared with a baseline. */
export async function openCompared(ports: Ports, crawl: Crawl): Promise<Compared | undefined> {
  const counter = await ports.store(crawl.run).counter();
  if (!counter?.changes) return undefined;
  const run = { ports, crawl, pass: counter.pass, name: "changes", job: { ...CHANGES, stages: [] } };
  const read = async (name: string): Promise<string> =>
    textOf(keyOf(run, name), await mustGet(ports.blobs, keyOf(run, name)));
  const summary: Summary = JSON.parse(await read(SUMMARY));
  return {
    ...summary,
    async *lines(list) {
      for (let index = 0; index < (summary.parts[list] ?? 0); index++)
        yield* (await read(partName(list, index))).split("\n").slice(0, -1);
    },
  };
}
