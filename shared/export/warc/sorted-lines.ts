import { createReadStream } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { linesOf } from "../common/streams.ts";

export interface LineSorter {
  /** ASCII, without a line break. */
  add(line: string): Promise<void>;
  sorted(): AsyncGenerator<string>;
  /** Removes the folder. */
  close(): Promise<void>;
}

/** Sorts more lines than memory holds: each `runChars` of them wait sorted in a file in `folder`. */
export function lineSorter(folder: string, runChars = 8 * 2 ** 20): LineSorter {
  const runs: string[] = [];
  let lines: string[] = [];
  let chars = 0;
  return {
    async add(line) {
      lines.push(line);
      chars += line.length;
      if (chars < runChars) return;
      const run = path.join(folder, String(runs.length));
      await mkdir(folder, { recursive: true });
      await writeFile(run, lines.sort().join("\n"));
      runs.push(run);
      [lines, chars] = [[], 0];
    },
    async *sorted() {
      const sources = [lines.sort().values(), ...runs.map((run) => linesOf(createReadStream(run, "latin1")))];
      const heads: (string | undefined)[] = [];
      for (const source of sources) heads.push((await source.next()).value);
      for (;;) {
        let least: string | undefined;
        for (const head of heads) if (head !== undefined && (least === undefined || head < least)) least = head;
        if (least === undefined) return;
        yield least;
        const at = heads.indexOf(least);
        heads[at] = (await sources[at]?.next())?.value;
      }
    },
    close: () => rm(folder, { recursive: true, force: true }),
  };
}
