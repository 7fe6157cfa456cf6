// What changed from one crawl to another.
import { isDeepStrictEqual } from "node:util";
import type { Results, StoredPage } from "../crawl/read/results.ts";
import { urlOfKey } from "../crawl/stored/keys.ts";
import type { PageRecord, Status } from "../crawl/stored/model.ts";
import { type ChangeOptions, Changes } from "./markdown/changes.ts";
import { groupsOf, mapAhead } from "./streams.ts";

const GROUP_PAGES = 200;
const GROUPS_AHEAD = 4;
const PAGES_AHEAD = 4;

export interface Difference extends Pick<PageRecord, "url" | "method" | "requestBody"> {
  change: "new" | "changed" | "gone" | "unknown";
  /** Null where neither version has Markdown or JSON, and for `unknown`. */
  patch?: string | null;
}

interface Found {
  before?: StoredPage;
  after?: StoredPage;
  change: Difference["change"];
}

const exists = ({ outcome }: PageRecord): boolean => outcome === "ok" || outcome === "redirect";
const isGone = ({ outcome, status }: PageRecord): boolean =>
  outcome === "http-error" && (status === 404 || status === 410);

function changeOf(older: StoredPage | undefined, newer: StoredPage): Difference["change"] | undefined {
  const [before, after] = [older?.record, newer.record];
  if (!before || !exists(before)) return exists(after) ? "new" : undefined;
  if (!exists(after)) return isGone(after) ? "gone" : "unknown";
  if (before.outcome !== after.outcome || before.location !== after.location) return "changed";
  // A link that was only checked has no body to compare.
  const comparable = after.outcome === "ok" && before.sha256 && after.sha256;
  const differs = (older?.rendering?.sha256 ?? before.sha256) !== (newer.rendering?.sha256 ?? after.sha256);
  return comparable && differs ? "changed" : undefined;
}

/** Whether the crawl cannot tell what this page leads to. */
const hidesLinks = ({ role, record }: StoredPage): boolean =>
  exists(record) ? role === "check" || record.warning !== undefined : !isGone(record);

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
 * Takes out of `unlinked` each key that may still be linked: the newer crawl saw a link to it and did not follow it,
 * or the older crawl reached it from a URL in `hidden`. Each is then hidden in turn.
 */
async function spreadDoubt(older: Results, newer: Results, unlinked: Set<string>, hidden: Set<string>): Promise<void> {
  const doubt = (key: string): void => {
    if (unlinked.delete(key)) hidden.add(urlOfKey(key));
  };
  const doubtLinks = async (results: Results, of: (url: string) => boolean): Promise<void> => {
    for await (const { from, links, images, assets } of results.links()) {
      if (of(from.record.url)) for (const url of links.concat(images, assets)) doubt(url);
    }
  };
  await doubtLinks(newer, () => true);
  for await (const { record } of newer.pages()) if (record.location) doubt(record.location);

  // The graph is walked again and not kept, since it may have millions of edges. A page is recorded after the one
  // that first led to it, so one walk settles nearly all.
  for (let left = -1; unlinked.size && hidden.size && left !== unlinked.size; ) {
    left = unlinked.size;
    for await (const { key, record } of older.pages()) {
      if (record.parent && hidden.has(record.parent)) doubt(key);
      if (record.location && hidden.has(record.url)) doubt(record.location);
    }
    await doubtLinks(older, (url) => hidden.has(url));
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
  const describe = async ({ before, after, change }: Found): Promise<Difference | undefined> => {
    const more = await (change === "unknown" ? changes.of(undefined, undefined) : changes.of(before, after));
    return more && { ...difference(((after ?? before) as StoredPage).record, change), ...more };
  };
  for await (const row of mapAhead(byRecords(older, newer, status), describe, PAGES_AHEAD)) if (row) yield row;
  changes.tell();
}

/** What differs by the records alone. */
async function* byRecords(older: Results, newer: Results, status: Status): AsyncGenerator<Found> {
  const hidden = new Set<string>();
  for await (const [after, before] of paired(newer, older)) {
    const change = changeOf(before, after);
    if (change) yield { before, after, change };
    if (before && exists(before.record) && hidesLinks(after)) hidden.add(after.record.url);
  }

  // Which pages such a crawl reached is a matter of timing.
  const cutShort = status.state !== "finished" || status.limitedBy.some((limit) => limit !== "depth");
  // Of anything else that is absent, such as a former seed, the newer crawl says nothing.
  const sameRequests = isDeepStrictEqual(older.spec.seeds, newer.spec.seeds);
  const sought = ({ key, role, record }: StoredPage): boolean =>
    !cutShort &&
    record.parent !== undefined &&
    (key === record.url || sameRequests) &&
    (role !== "image" || newer.spec.images || newer.spec.assets === true) &&
    (role !== "asset" || newer.spec.assets === true) &&
    (role !== "sitemap" || newer.spec.sitemaps);
  const absent = new Set<string>();
  const unlinked = new Set<string>();
  for await (const [before, after] of paired(older, newer)) {
    if (after || !exists(before.record)) continue;
    absent.add(before.key);
    if (sought(before)) unlinked.add(before.key);
    else hidden.add(before.record.url);
  }
  if (absent.size === 0) return;

  if (unlinked.size) await spreadDoubt(older, newer, unlinked, hidden);
  for await (const before of older.pages()) {
    if (absent.has(before.key)) yield { before, change: unlinked.has(before.key) ? "gone" : "unknown" };
  }
}
