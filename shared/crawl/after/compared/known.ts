// A crawl as a baseline: what it saw and, where it saw nothing, what was last seen before it.
// Each crawl holds a copy of that, so it is still there once the older crawls are deleted.
import type { Results, StoredItem, StoredPage } from "../../read/results.ts";
import type { LogRange } from "../../stored/log.ts";
import type { Crawl } from "../../stored/model.ts";
import type { Ports } from "../../stored/ports.ts";
import { type DamageError, unlessDamaged } from "../../stored/stash.ts";
import { openCompared, type Parts } from "./stored.ts";

export interface KnownPage extends StoredPage {
  /** Set for a page as an earlier crawl saw it. Its body lies in that crawl, and may be gone. */
  unseen?: {
    /** For how many crawls in a row. */
    crawls: number;
    itemsHash: string;
    contentHash?: string;
  };
}

export interface KnownItem extends Pick<StoredItem, "json" | "page"> {
  /** For how many crawls in a row it has been `unknown`. */
  unseen?: number;
}

/** A range of the crawl's own log, or one of so many slices of what it remembers. */
export type KnownPart = LogRange | Slice;
type Slice = [index: number, of: number];

export interface Known extends Results {
  /** The crawl by itself, without what it remembers. */
  itself: Results;
  knownItems(): AsyncGenerator<KnownItem>;
  /** Together they have all that it remembers. */
  slices: Slice[];
  /** The same, whose walks cover this part only. */
  part(part: KnownPart): Known;
  /** How many pages it remembers, and about how many items. */
  unseenPages: number;
  unseenItems: number;
}

const PARTS_A_SLICE = 4;
const ITEMS_A_PART = 2000;
const ALL: Slice = [0, 1];

/** What is damaged is left out, and added to `damage`. Those pages and items are then `unknown`. */
async function* parsed<T>(
  parts: Parts | undefined,
  [first, step] = ALL,
  damage: DamageError[] = [],
): AsyncGenerator<T> {
  for (let index = first; parts && index < parts.count; index += step)
    for (const line of (await unlessDamaged(parts.read(index), (error) => damage.push(error))) ?? [])
      yield JSON.parse(line);
}

async function byKey(parts: Parts | undefined): Promise<Map<string, KnownPage>> {
  const pages = new Map<string, KnownPage>();
  for await (const page of parsed<KnownPage>(parts)) pages.set(page.key, page);
  return pages;
}

/** By key. */
export const unseenPages = async (ports: Ports, crawl: Crawl): Promise<Map<string, KnownPage>> =>
  byKey((await unlessDamaged(openCompared(ports, crawl)))?.list("unseen-pages"));

/** The items that the crawl could have missed, as they were last seen. */
export async function* unseenItems(ports: Ports, crawl: Crawl): AsyncGenerator<KnownItem> {
  yield* parsed<KnownItem>((await unlessDamaged(openCompared(ports, crawl)))?.list("unseen-items"));
}

export async function withUnseen(results: Results): Promise<Known> {
  const { ports, crawl, damage } = results;
  const compared = await unlessDamaged(openCompared(ports, crawl), (error) => damage.push(error));
  const [pages, links, items] = (["pages", "links", "items"] as const).map((list) => compared?.list(`unseen-${list}`));
  const unseen = await byKey(pages);
  const slices = Math.ceil(Math.max(...[pages, links, items].map((list) => list?.count ?? 0)) / PARTS_A_SLICE);
  const known = (own: Results | undefined, slice: Slice | undefined): Known => ({
    ...results,
    itself: results,
    slices: Array.from({ length: slices }, (_, index) => [index, slices]),
    part: (part) => (Array.isArray(part) ? known(undefined, part) : known(results.within(part), undefined)),
    unseenPages: unseen.size,
    unseenItems: (items?.count ?? 0) * ITEMS_A_PART,
    async *pages({ where = () => true } = {}) {
      for await (const page of own?.pages({ where }) ?? []) if (!unseen.has(page.key)) yield page;
      for await (const page of parsed<KnownPage>(slice && pages, slice))
        if (where(page.record)) yield { ...page, cursor: "" };
    },
    async *links() {
      for await (const one of own?.links() ?? []) if (!unseen.has(one.from.key)) yield one;
      for await (const [key, urls] of parsed<[string, string[]]>(slice && links, slice, damage)) {
        const from = unseen.get(key);
        if (from) yield { from, links: urls, images: [], assets: [], fragments: [], invalid: [], cursor: "" };
      }
    },
    lookup: async (keys) => (await results.lookup(keys)).map((page, at) => unseen.get(keys[at] as string) ?? page),
    itemsHash: async (page: KnownPage) => page.unseen?.itemsHash ?? results.itemsHash(page),
    async *knownItems() {
      for await (const item of own?.items() ?? []) if (!unseen.has(item.page)) yield item;
      yield* parsed<KnownItem>(slice && items, slice, damage);
    },
  });
  return known(results, ALL);
}
