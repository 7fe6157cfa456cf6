// What changed from one crawl to another.
import { Absent, absentPages, isCutShort, paired } from "../../crawl/read/missed.ts";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { exists, hasFailed, isGone } from "../../crawl/rules/outcomes.ts";
import type { PageRecord, Status } from "../../crawl/stored/model.ts";
import { mapAhead } from "../../export/common/streams.ts";
import { type Change, changeByRecords } from "./change.ts";
import { type ChangeOptions, Changes, type Pair } from "./versions.ts";

const PAGES_AHEAD = 4;

export interface Difference extends Pick<PageRecord, "url" | "method" | "requestBody"> {
  change: Exclude<Change, "unchanged">;
  /** Null where neither version has Markdown or JSON, and for `unknown`. */
  patch?: string | null;
}

const difference = ({ url, method, requestBody }: PageRecord, change: Difference["change"]): Difference =>
  method ? { url, method, requestBody, change } : { url, change };

/** `status` is that of the newer crawl. */
export async function* diffCrawls(
  older: Results,
  newer: Results,
  status: Status,
  options: ChangeOptions = {},
): AsyncGenerator<Difference> {
  const changes = new Changes(older, newer, options);
  const describe = async (pair: Pair): Promise<Difference | undefined> => {
    const { change, ...more } = await changes.of(pair);
    const { record } = (pair.after ?? pair.before) as StoredPage;
    return change === "unchanged" ? undefined : { ...difference(record, change), ...more };
  };
  for await (const row of mapAhead(byRecords(older, newer, status), describe, PAGES_AHEAD)) if (row) yield row;
  changes.tell();
}

/** What may differ, by the records alone. */
async function* byRecords(older: Results, newer: Results, status: Status): AsyncGenerator<Pair> {
  const come = new Absent();
  const olderIsWhole = !isCutShort(await older.status());
  const failed = new Set<string>();
  for await (const [after, before] of paired(newer, older)) {
    const { url, parent = "" } = after.record;
    if (!before) {
      if (exists(after.record)) come.add(after, olderIsWhole);
      // The older crawl lost sight of it with the page that leads to it.
      else if (isGone(after.record) && failed.has(parent)) yield { after, change: "gone" };
      continue;
    }
    come.see(after, before);
    if (hasFailed(before.record)) failed.add(url);
    const change = changeByRecords(before, after);
    // With the same bytes, only a page's items can differ.
    const matters =
      change === "unchanged" ? status.items > 0 : change === "gone" || exists(before.record) || exists(after.record);
    if (matters) yield { before, after, change };
  }
  for await (const { page: after, isSure } of come.judged(newer, older))
    yield { after, change: isSure ? "new" : "unknown" };
  for await (const { page: before, isSure } of absentPages(older, newer, status)) {
    if (exists(before.record) || (isSure && hasFailed(before.record)))
      yield { before, change: isSure ? "gone" : "unknown" };
  }
}
