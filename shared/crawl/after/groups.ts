import { eachLogLine, type LogRange } from "../stored/log.ts";
import type { Store } from "../stored/ports.ts";
import type { GroupSize } from "./job.ts";

/** A slow crawl has a pack for each page, and each pack costs a round trip. */
const MAX_PACKS = 1000;
const MAX_ITEMS = 200_000;

/**
 * Cuts the log of a crawl that has ended into ranges. The same log always gives the same ones.
 * The log's last range is open. If it stops at `most` before that, it can go on `after` the last one's end.
 */
export async function groupLog(store: Store, size: GroupSize, after?: string, most = Infinity): Promise<LogRange[]> {
  const groups: LogRange[] = [{ after }];
  let [pages, bytes, packs, items] = [0, 0, 0, 0];
  let previous: string | undefined;
  for await (const line of eachLogLine(store, after)) {
    if (line.records && (pages >= size.pages || bytes >= size.bytes || packs >= MAX_PACKS || items >= MAX_ITEMS)) {
      (groups.at(-1) as LogRange).last = previous;
      if (groups.length === most) break;
      groups.push({ after: previous });
      [pages, bytes, packs, items] = [0, 0, 0, 0];
    }
    previous = line.key;
    if (!line.records) continue;
    pages += line.records;
    bytes += line.pack.sections[3] + (line.fileBytes ?? 0);
    items += line.items;
    packs++;
  }
  return groups;
}
