// What either crawl could have missed. Each share notes its own doubts, and they are joined before items are judged.
import type { KnownPage } from "../../crawl/after/compared/known.ts";
import { numberOf } from "../../crawl/read/absent.ts";
import { listName, PATIENCE_CRAWLS } from "../../crawl/read/missed.ts";
import { hasFailed, isGone } from "../../crawl/rules/outcomes.ts";

/** What has been out of sight for more crawls than this is forgotten. */
export const MAX_UNSEEN_CRAWLS = 50;
const MAX_UNSEEN_PAGES = 100_000;

/** A page is the number of its key. Each value says for how many crawls in a row it has been so. */
type Marks = Map<number, number>;

export interface Doubts {
  /** Pages that are kept as they were last seen, for the next crawl to be compared with. */
  unseen: Marks;
  /** Those that are out of sight and will not be remembered. */
  forgotten: Marks;
  /** Pages whose items the newer crawl could have missed. */
  inNewer: Marks;
  /** Pages whose items the older crawl could have missed. */
  inOlder: Marks;
  /** The paged lists of which the newer crawl could not see a page. */
  lists: Marks;
  /** By their places, the rules of which a page is out of sight. An item may have moved there since. */
  gaps: Marks;
  /** Has `OLDER` or `NEWER` if a part of that crawl could not be read. */
  damage: Marks;
}

export const [OLDER, NEWER] = [0, 1];

export const noDoubts = (): Doubts => ({
  unseen: new Map(),
  forgotten: new Map(),
  inNewer: new Map(),
  inOlder: new Map(),
  lists: new Map(),
  gaps: new Map(),
  damage: new Map(),
});

export const mark = (marks: Marks, which: number, crawls = 1): Marks =>
  marks.set(which, Math.max(crawls, marks.get(which) ?? 0));

export const markOf = (marks: Marks, key: string): number => (marks.size && marks.get(numberOf(key))) || 0;

export function joinDoubts(all: Doubts, more: Doubts): void {
  for (const kind of Object.keys(all) as (keyof Doubts)[]) {
    for (const [which, crawls] of more[kind])
      mark(all[kind === "unseen" && all.unseen.size >= MAX_UNSEEN_PAGES ? "forgotten" : kind], which, crawls);
  }
}

export const crawlsUnseen = (page: KnownPage | undefined): number => (page?.unseen?.crawls ?? 0) + 1;

export function missList({ lists }: Doubts, url: string, crawls: number): void {
  if (crawls <= PATIENCE_CRAWLS) mark(lists, numberOf(listName(url)), crawls);
}

export function missPage(doubts: Doubts, page: KnownPage): void {
  mark(doubts.inNewer, numberOf(page.key), crawlsUnseen(page));
  // One that the older crawl read is part of a list only if it had a list's items, which shows when those are read.
  if (hasFailed(page.record) || isGone(page.record) || page.unseen?.itemsHash)
    missList(doubts, page.record.url, crawlsUnseen(page));
}
