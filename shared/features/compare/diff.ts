// Which pages changed from one crawl to another.

import { type Known, withUnseen } from "../../crawl/after/compared/known.ts";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import type { PageRecord, Status } from "../../crawl/stored/model.ts";
import { mapAhead } from "../../export/common/streams.ts";
import type { Change } from "./change.ts";
import { Doubts, type Pair, pairsOf } from "./pairs.ts";
import { type ChangeOptions, Changes } from "./versions.ts";

const PAGES_AHEAD = 4;

export interface Difference extends Pick<PageRecord, "url" | "method" | "requestBody"> {
  change: Exclude<Change, "unchanged">;
  /** Null where neither version has Markdown or JSON, and for `unknown`. */
  patch?: string | null;
}

const difference = ({ url, method, requestBody }: PageRecord, change: Difference["change"]): Difference =>
  method ? { url, method, requestBody, change } : { url, change };

export async function* diffPages(
  older: Known,
  newer: Results,
  pairs: AsyncIterable<Pair>,
  options: ChangeOptions,
): AsyncGenerator<Difference> {
  const changes = new Changes(older, newer, options);
  const describe = async (pair: Pair): Promise<Difference | undefined> => {
    const { change, ...more } = await changes.of(pair);
    const { record } = (pair.after ?? pair.before) as StoredPage;
    return change === "unchanged" ? undefined : { ...difference(record, change), ...more };
  };
  for await (const row of mapAhead(pairs, describe, PAGES_AHEAD)) if (row) yield row;
  changes.tell();
}

/** `status` is that of the newer crawl. */
export async function* diffCrawls(
  older: Results,
  newer: Results,
  status: Status,
  options: ChangeOptions = {},
): AsyncGenerator<Difference> {
  const known = await withUnseen(older);
  yield* diffPages(known, newer, pairsOf(known, newer, status, new Doubts()), options);
}
