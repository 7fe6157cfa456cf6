// Tells a page that the site no longer has from one that a crawl could have missed. Diffs and exports both go by it.
import { isDeepStrictEqual } from "node:util";
import { exists } from "../rules/outcomes.ts";
import { readAhead } from "../stored/log.ts";
import type { Status } from "../stored/model.ts";
import { isMissed } from "../warnings/losses.ts";
import { hidesLinks, isCutShort, isHollow, isListPage, listOf, StandIns } from "./missed.ts";
import type { Results, StoredPage } from "./results.ts";

const GROUP_PAGES = 200;
const GROUPS_AHEAD = 4;
const MAX_REDIRECTS = 10;
const TEMPORARY = [302, 303, 307];

/** Stands for a key or a URL, in 53 bits. It is taken of every link, for which SHA-256 is too slow. */
export function numberOf(text: string): number {
  let [low, high] = [0x1b873593, 0x5bd1e995];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    low = Math.imul(low ^ code, 0x9e3779b1);
    high = Math.imul(high ^ code ^ (low >>> 15), 0x85ebca6b);
    low ^= high >>> 13;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** Each page of one crawl, with its row in the other. */
export async function* paired(
  pages: AsyncIterable<StoredPage>,
  other: Results,
): AsyncGenerator<[StoredPage, StoredPage | undefined]> {
  async function* groups(): AsyncGenerator<StoredPage[]> {
    const group: StoredPage[] = [];
    for await (const page of pages) if (group.push(page) === GROUP_PAGES) yield group.splice(0);
    yield group;
  }
  const pair = async (group: StoredPage[]): Promise<[StoredPage, StoredPage | undefined][]> => {
    const found = await other.lookup(group.map((page) => page.key));
    return group.map((page, at) => [page, found[at]]);
  };
  for await (const pairs of readAhead(groups(), GROUPS_AHEAD, pair)) yield* pairs;
}

/** The page at which its redirects end, unless the crawl did not go there. */
async function endOf(results: Results, start: StoredPage): Promise<StoredPage | undefined> {
  let page: StoredPage | undefined = start;
  for (let hops = 0; page?.record.location && hops < MAX_REDIRECTS; hops++)
    [page] = await results.lookup([page.record.location]);
  return page;
}

export const isTemporary = ({ outcome, status = 0 }: StoredPage["record"]): boolean =>
  outcome === "redirect" && TEMPORARY.includes(status);

/**
 * Whether a page that was there now redirects for the time being to a home page, to another page that the site had
 * already, or out of the crawl. Sites do that in an outage, and also for a page that is gone. To a new page, it has moved.
 */
export async function isDiverted(older: Results, newer: Results, now: StoredPage, old: StoredPage): Promise<boolean> {
  if (!isTemporary(now.record) || isMissed(now.record) || old.record.outcome !== "ok") return false;
  const end = await endOf(newer, now);
  if (!end || end.record.outcome === "skipped") return true;
  if (end.record.outcome !== "ok") return false;
  const isHome = ({ record }: StoredPage): boolean => new URL(record.url).pathname === "/";
  return (isHome(end) && !isHome(now)) || (await older.lookup([end.key]))[0]?.record.outcome === "ok";
}

/** Whether a page that was there now redirects to one that failed, as when a site sends everyone to a notice. */
export async function isSentToFailure(results: Results, now: StoredPage, { record }: StoredPage): Promise<boolean> {
  if (now.record.outcome !== "redirect" || !exists(record) || now.record.location === record.location) return false;
  const page = await endOf(results, now);
  return page !== undefined && page.record.outcome !== "redirect" && isMissed(page.record);
}

/** Whether a page may have given way to a stand-in: it is hollow, or redirects for the time being to a small page that is new or hollow. */
export async function mayStandIn(older: Results, newer: Results, now: StoredPage, old: StoredPage): Promise<boolean> {
  const { location } = now.record;
  if (!location || !isTemporary(now.record) || old.record.outcome !== "ok") return isHollow(now, old);
  const [[target], [known]] = await Promise.all([newer.lookup([location]), older.lookup([location])]);
  if (!target || !isHollow(target, old)) return false;
  return !known || !exists(known.record) || isHollow(target, known);
}

/** What is known of the absent pages, as plain data. Keys and URLs are their numbers. */
export interface Trail {
  /** The pages that the other crawl would have found, had they been there: each one's URL by its key. */
  unlinked: Map<number, number>;
  /** What the other crawl cannot see past, with the URL whose failure is the reason, or 0. */
  hidden: Map<number, number>;
  /** Pairs of a URL or a list, and a page that it led to. */
  leads: number[];
}

/** The pages of one crawl that the other has no record of. Each method may be given a part of its crawl. */
export class Absent {
  readonly trail: Trail;
  /** The pages that have come into doubt through this object, each with its reason. */
  readonly doubted: [key: number, behind: number][] = [];

  constructor(trail: Trail = { unlinked: new Map(), hidden: new Map(), leads: [] }) {
    this.trail = trail;
  }

  add({ key, record: { url, parent, location } }: StoredPage, isSought: boolean): void {
    const { unlinked, hidden, leads } = this.trail;
    const [own, from] = [numberOf(key), numberOf(url)];
    if (location) leads.push(from, numberOf(location));
    if (isSought) unlinked.set(own, from);
    else if (!hidden.has(from)) hidden.set(from, 0);
    if (isSought && parent) leads.push(numberOf(parent), own, numberOf(` ${listOf(parent)}`), own);
  }

  /** Must be shown each page of the other crawl that is in both, or has failed. */
  see(page: StoredPage | undefined, inOther: StoredPage): void {
    const { record } = inOther;
    if (isMissed(record) && !(page && isMissed(page.record))) this.#hideList(record);
    if (page && exists(page.record) && hidesLinks(inOther, inOther.role, page)) this.hide(page, isMissed(record));
  }

  /** What any other page of the list has dropped may have moved to this one. */
  #hideList(record: StoredPage["record"]): void {
    if (isListPage(record)) this.trail.hidden.set(numberOf(` ${listOf(record.url)}`), numberOf(record.url));
  }

  /** The other crawl cannot tell where this page leads. */
  hide({ record }: StoredPage, isFailure = true): void {
    const { url, location } = record;
    const from = numberOf(url);
    this.trail.hidden.set(from, isFailure ? from : 0);
    if (isFailure) this.#hideList(record);
    if (location) this.trail.leads.push(from, numberOf(location));
  }

  join({ unlinked, hidden, leads }: Trail): void {
    for (const [key, url] of unlinked) this.trail.unlinked.set(key, url);
    for (const [url, behind] of hidden) this.trail.hidden.set(url, behind);
    for (const one of leads) this.trail.leads.push(one);
  }

  /** Once in doubt, a page hides what it leads to in turn. */
  doubt(key: number, behind = 0): void {
    const { unlinked, hidden } = this.trail;
    const url = unlinked.get(key);
    if (url === undefined) return;
    unlinked.delete(key);
    hidden.set(key, behind).set(url, behind);
    this.doubted.push([key, behind]);
  }

  /** Along the way by which each page was found. A page is recorded after the one that led to it, so one walk settles nearly all. */
  spread(): void {
    const { unlinked, hidden, leads } = this.trail;
    for (let left = -1; left !== unlinked.size; ) {
      left = unlinked.size;
      for (let at = 0; at < leads.length; at += 2) {
        const behind = hidden.get(leads[at] as number);
        if (behind !== undefined) this.doubt(leads[at + 1] as number, behind);
      }
    }
  }

  /** What the other crawl saw a link to, and did not follow. */
  async doubtSeen(other: Results): Promise<void> {
    for await (const { from, links, images, assets } of this.trail.unlinked.size ? other.links() : [])
      for (const url of links.concat(images, assets, from.record.location ?? [])) this.doubt(numberOf(url));
  }

  /** What the hidden pages link to. The graph is walked again and not kept, since it may have millions of edges. */
  async doubtBehind(one: Results): Promise<void> {
    const { unlinked, hidden } = this.trail;
    for await (const { from, links, images, assets } of unlinked.size && hidden.size ? one.links() : []) {
      const behind = hidden.get(numberOf(from.record.url));
      if (behind !== undefined) for (const url of links.concat(images, assets)) this.doubt(numberOf(url), behind);
    }
  }

  /** Whether the other crawl would have found this absent page, had it been there. */
  isSure = ({ key }: StoredPage): boolean => this.trail.unlinked.has(numberOf(key));
}

/** Whether `newer`, whose status this is, looked for a page of `older`. Of any other, such as a former seed, it says nothing. */
export function soughtBy(older: Results, newer: Results, status: Status): (page: StoredPage) => boolean {
  const isWhole = !isCutShort(status);
  const { seeds, images, assets, sitemaps } = newer.spec;
  const sameRequests = isDeepStrictEqual(older.spec.seeds, seeds);
  return ({ key, role, record }) =>
    isWhole &&
    record.parent !== undefined &&
    (key === record.url || sameRequests) &&
    (role !== "image" || images || assets === true) &&
    (role !== "asset" || assets === true) &&
    (role !== "sitemap" || sitemaps);
}

/** A page of one crawl that the other has no record of. */
export interface Absence {
  page: StoredPage;
  isSure: boolean;
  /** The URL whose failure hid it, if that is why it is not sure. */
  behind?: string;
}

/** Whether another crawl found a page with the same title, or the same redirect. */
async function isAlsoIn(other: Results | undefined, { key, record }: StoredPage): Promise<boolean> {
  const [page] = (await other?.lookup([key])) ?? [];
  return (["outcome", "title", "location"] as const).every((name) => page?.record[name] === record[name]);
}

/** Each page of `older` that `newer` has no record of. `previous` is the last crawl like `newer` that came before it. */
export async function* absentPages(older: Results, newer: Results, previous?: Results): AsyncGenerator<Absence> {
  const status = await newer.status();
  const [suspects, standIns] = [[] as [before: StoredPage, after: StoredPage][], new StandIns()];
  const [absent, isSought] = [new Absent(), soughtBy(older, newer, status)];
  const [all, failures] = [new Set<number>(), new Map<number | undefined, string>()];
  const { unlinked, hidden } = absent.trail;
  const blame = ({ record: { url } }: StoredPage): unknown => failures.set(numberOf(url), url);
  for await (const [before, after] of paired(older.pages(), newer)) {
    if (!after) {
      all.add(numberOf(before.key));
      absent.add(before, isSought(before));
    } else if (await isSentToFailure(newer, after, before)) {
      absent.hide(before);
      blame(after);
    } else if (await mayStandIn(older, newer, after, before)) {
      suspects.push([before, after]);
      standIns.add(after);
    } else absent.see(before, after);
  }
  if (!all.size) return;
  for (const [before, after] of suspects) {
    // A single page that looks the same in two crawls has been edited.
    if (status.counts.ok > 1 && !standIns.has(after) && (await isAlsoIn(previous, after))) absent.see(before, after);
    else {
      absent.hide(before);
      blame(after);
    }
  }
  for await (const [after, before] of paired(newer.pages({ where: isMissed }), older)) {
    absent.see(before, after);
    blame(after);
  }
  await absent.doubtSeen(newer);
  absent.spread();
  for (let left = -1; left !== unlinked.size; absent.spread()) {
    left = unlinked.size;
    await absent.doubtBehind(older);
  }
  for await (const page of older.pages()) {
    const key = numberOf(page.key);
    if (all.has(key)) yield { page, isSure: unlinked.has(key), behind: failures.get(hidden.get(key)) };
  }
}
