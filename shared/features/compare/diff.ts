// What changed from one crawl to another.
import { isDeepStrictEqual } from "node:util";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { urlOfKey } from "../../crawl/stored/keys.ts";
import type { PageRecord, Status } from "../../crawl/stored/model.ts";
import { groupsOf, mapAhead } from "../../export/common/streams.ts";
import { type Change, changeByRecords, exists, hasFailed, hidesLinks, isCutShort, isGone } from "./change.ts";
import { type ChangeOptions, Changes, type Pair } from "./versions.ts";

const GROUP_PAGES = 200;
const GROUPS_AHEAD = 4;
const PAGES_AHEAD = 4;

export interface Difference extends Pick<PageRecord, "url" | "method" | "requestBody"> {
  change: Exclude<Change, "unchanged">;
  /** Null where neither version has Markdown or JSON, and for `unknown`. */
  patch?: string | null;
}

const difference = ({ url, method, requestBody }: PageRecord, change: Difference["change"]): Difference =>
  method ? { url, method, requestBody, change } : { url, change };

/** Each page of one crawl, with its row in the other. */
async function* paired(one: Results, other: Results): AsyncGenerator<[StoredPage, StoredPage | undefined]> {
  const pair = async (pages: StoredPage[]): Promise<[StoredPage, StoredPage | undefined][]> => {
    const found = await other.lookup(pages.map((page) => page.key));
    return pages.map((page, at) => [page, found[at]]);
  };
  for await (const pairs of mapAhead(groupsOf(one.pages(), GROUP_PAGES), pair, GROUPS_AHEAD)) yield* pairs;
}

/**
 * Takes out of `unlinked` each page of `one` that `other` may have missed: it saw a link to it and did not follow it,
 * or `one` reached it from a URL in `hidden`. Each is then hidden in turn.
 */
async function spreadDoubt(one: Results, other: Results, { unlinked, hidden }: Absent): Promise<void> {
  const doubt = (key: string): void => {
    if (unlinked.delete(key)) hidden.add(urlOfKey(key));
  };
  const doubtLinks = async (results: Results, of: (url: string) => boolean): Promise<void> => {
    for await (const { from, links, images, assets } of results.links()) {
      if (of(from.record.url)) for (const url of links.concat(images, assets)) doubt(url);
    }
  };
  await doubtLinks(other, () => true);
  for await (const { record } of other.pages()) if (record.location) doubt(record.location);

  // The graph is walked again and not kept, since it may have millions of edges. A page is recorded after the one
  // that first led to it, so one walk settles nearly all.
  for (let left = -1; unlinked.size && hidden.size && left !== unlinked.size; ) {
    left = unlinked.size;
    for await (const { key, record } of one.pages()) {
      if (record.parent && hidden.has(record.parent)) doubt(key);
      if (record.location && hidden.has(record.url)) doubt(record.location);
    }
    await doubtLinks(one, (url) => hidden.has(url));
  }
}

/** The pages of one crawl that the other has no record of. */
class Absent {
  readonly all = new Set<string>();
  /** Those that the other crawl would have found, had they been there. */
  readonly unlinked = new Set<string>();
  /** URLs of which the other crawl cannot tell where they lead. */
  readonly hidden = new Set<string>();

  add({ key, record }: StoredPage, sought: boolean): void {
    this.all.add(key);
    if (sought) this.unlinked.add(key);
    else this.hidden.add(record.url);
  }

  /** Each of them, and whether it is surely not on the site as `other` saw it. */
  async *judged(one: Results, other: Results): AsyncGenerator<[StoredPage, boolean]> {
    if (this.all.size === 0) return;
    if (this.unlinked.size) await spreadDoubt(one, other, this);
    for await (const page of one.pages()) if (this.all.has(page.key)) yield [page, this.unlinked.has(page.key)];
  }
}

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
  const [come, left] = [new Absent(), new Absent()];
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
    if (exists(before.record) && hidesLinks(after, after.role, before)) left.hidden.add(url);
    if (exists(after.record) && hidesLinks(before, before.role, after)) come.hidden.add(url);
    if (hasFailed(before.record)) failed.add(url);
    const change = changeByRecords(before, after);
    // With the same bytes, only a page's items can differ.
    const matters =
      change === "unchanged" ? status.items > 0 : change === "gone" || exists(before.record) || exists(after.record);
    if (matters) yield { before, after, change };
  }
  for await (const [after, isSure] of come.judged(newer, older)) yield { after, change: isSure ? "new" : "unknown" };

  // Of anything else that is absent, such as a former seed, the newer crawl says nothing.
  const newerIsWhole = !isCutShort(status);
  const sameRequests = isDeepStrictEqual(older.spec.seeds, newer.spec.seeds);
  const sought = ({ key, role, record }: StoredPage): boolean =>
    newerIsWhole &&
    record.parent !== undefined &&
    (key === record.url || sameRequests) &&
    (role !== "image" || newer.spec.images || newer.spec.assets === true) &&
    (role !== "asset" || newer.spec.assets === true) &&
    (role !== "sitemap" || newer.spec.sitemaps);
  for await (const [before, after] of paired(older, newer)) {
    if (!after && (exists(before.record) || hasFailed(before.record))) left.add(before, sought(before));
  }
  for await (const [before, isSure] of left.judged(older, newer)) {
    if (isSure || exists(before.record)) yield { before, change: isSure ? "gone" : "unknown" };
  }
}
