// Pairs the pages of two crawls by their records alone, and notes what either crawl could have missed.

import { isDeepStrictEqual } from "node:util";
import type { KnownPage } from "../../crawl/after/compared/known.ts";
import { Absent, absentPages, hidesLinks, isCutShort, isHollow, listName, paired } from "../../crawl/read/missed.ts";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { exists, hasFailed, isGone } from "../../crawl/rules/outcomes.ts";
import type { Status } from "../../crawl/stored/model.ts";
import { type Change, changeByRecords } from "./change.ts";

/** What has been out of sight for more crawls than this is forgotten. */
export const MAX_UNSEEN_CRAWLS = 50;
/** A doubt that holds back other news lasts for so many crawls. */
export const PATIENCE_CRAWLS = 7;
const MAX_UNSEEN_PAGES = 100_000;
const MAX_REDIRECTS = 10;

/** A page's rows in the two crawls. */
export interface Pair {
  before?: KnownPage;
  after?: StoredPage;
  change: Change;
}

export const crawlsUnseen = (page: KnownPage | undefined): number => (page?.unseen?.crawls ?? 0) + 1;

/** Filled by `pairsOf`. All is by row key, and each number says for how many crawls in a row it has been so. */
export class Doubts {
  /** Pages as they were last seen, for the next crawl to be compared with. */
  readonly unseen = new Map<string, KnownPage>();
  /** Those that are out of sight and will not be remembered. */
  readonly forgotten = new Set<string>();
  /** Pages whose items the newer crawl could have missed. */
  readonly inNewer = new Map<string, number>();
  /** Pages whose items the older crawl could have missed. */
  readonly inOlder = new Set<string>();
  /** By `listName`: the paged lists of which the newer crawl could not see a page. */
  readonly lists = new Set<string>();

  miss(page: KnownPage): void {
    this.inNewer.set(page.key, crawlsUnseen(page));
    // One that the older crawl read is part of a list only if it had a list's items, which `diffItems` finds out.
    if (hasFailed(page.record) || isGone(page.record) || page.unseen?.itemsHash)
      this.lists.add(listName(page.record.url));
  }

  remember(page: KnownPage, most = MAX_UNSEEN_CRAWLS): void {
    if (crawlsUnseen(page) <= most && this.unseen.size < MAX_UNSEEN_PAGES) this.unseen.set(page.key, page);
    else this.forgotten.add(page.key);
  }
}

/** Stands for a page that was surely not there, so that it is `new` once it answers. */
const notThere = ({ key, batch, role, record: { url, method, requestBody, hops, parent } }: StoredPage): KnownPage => ({
  key,
  batch,
  role,
  record: { url, method, requestBody, hops, parent, outcome: "http-error", status: 404 },
});

const tells = ({ record }: StoredPage): boolean => exists(record) || isGone(record);

/** As when a part of the site sends everyone to a maintenance page. */
async function leadsToFailure(results: Results, page: StoredPage | undefined): Promise<boolean> {
  for (let hops = 0; page?.record.location && hops < MAX_REDIRECTS; hops++)
    [page] = await results.lookup([page.record.location]);
  return page !== undefined && hasFailed(page.record);
}

/** Of a page that both crawls have. */
async function judge(before: KnownPage, after: StoredPage, newer: Results, doubts: Doubts): Promise<Change> {
  const hasMoved = before.record.outcome === "ok" && after.record.outcome === "redirect";
  const isLost = hasMoved && (await leadsToFailure(newer, after));
  const change = isLost ? "unknown" : changeByRecords(before, after);
  if (isLost || hidesLinks(after, after.role, before) || isHollow(after, before)) {
    doubts.miss(before);
    if (tells(before) && !tells(after)) doubts.remember(before);
    // It does answer, and may do so in this way from now on.
    else if (tells(before) && change === "unknown") doubts.remember(before, PATIENCE_CRAWLS);
  }
  const hasSameWarning = after.record.warning !== undefined && after.record.warning === before.record.warning;
  if (hidesLinks(before, before.role, after) && !hasSameWarning) doubts.inOlder.add(after.key);
  return change;
}

/** The pairs that may differ. `status` is that of the newer crawl. */
export async function* pairsOf(older: Results, newer: Results, status: Status, doubts: Doubts): AsyncGenerator<Pair> {
  const come = new Absent();
  const olderIsWhole = !isCutShort(await older.status());
  const failed = new Set<string>();
  for await (const [after, before] of paired(newer, older)) {
    const { url, parent = "" } = after.record;
    if (!before) {
      if (hasFailed(after.record)) doubts.lists.add(listName(url));
      if (!isGone(after.record)) come.add(after, olderIsWhole);
      // Outside a series, nothing remembers what lay behind a page that failed.
      else if (failed.has(parent) && newer.spec.since === undefined) yield { after, change: "gone" };
      continue;
    }
    come.see(after, before);
    if (hasFailed(before.record)) failed.add(url);
    const change = await judge(before, after, newer, doubts);
    // With the same bytes, only a page's items can differ.
    const matters =
      change === "unchanged" ? status.items > 0 : change === "gone" || exists(before.record) || exists(after.record);
    if (matters) yield { before, after, change };
  }
  for await (const { page: after, isSure } of come.judged(newer, older)) {
    if (!isSure) doubts.inOlder.add(after.key);
    if (exists(after.record)) yield { after, change: isSure ? "new" : "unknown" };
    else if (isSure && hasFailed(after.record)) doubts.remember(notThere(after));
  }
  const hasSameSeeds = isDeepStrictEqual(older.spec.seeds, newer.spec.seeds);
  for await (const { page: before, isSure } of absentPages(older, newer, status)) {
    if (!isSure) {
      doubts.miss(before);
      // The next crawl would take a request of an earlier spec for one of its own that is gone.
      if (before.key === before.record.url || hasSameSeeds) doubts.remember(before);
      else doubts.forgotten.add(before.key);
    }
    if (exists(before.record) || (isSure && hasFailed(before.record)))
      yield { before, change: isSure ? "gone" : "unknown" };
  }
}
