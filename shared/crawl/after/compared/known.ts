// A crawl as a baseline: what it saw and, where it saw nothing, what was last seen before it.
// Each crawl holds a copy of that, so it is still there once the older crawls are deleted.
import type { Results, StoredItem, StoredPage } from "../../read/results.ts";
import type { Crawl } from "../../stored/model.ts";
import type { Ports } from "../../stored/ports.ts";
import { DamageError } from "../../stored/stash.ts";
import { type List, openCompared } from "./stored.ts";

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

export interface Known extends Results {
  knownItems(): AsyncGenerator<KnownItem>;
}

/** What is damaged is left out, and added to `damage`. Those pages and items are then `unknown`. */
async function* parsed<T>(ports: Ports, crawl: Crawl, list: List, damage: DamageError[] = []): AsyncGenerator<T> {
  try {
    for await (const line of (await openCompared(ports, crawl))?.lines(list) ?? []) yield JSON.parse(line);
  } catch (error) {
    if (!(error instanceof DamageError)) throw error;
    damage.push(error);
  }
}

/** By key. */
export async function unseenPages(ports: Ports, crawl: Crawl): Promise<Map<string, KnownPage>> {
  const pages = new Map<string, KnownPage>();
  for await (const page of parsed<KnownPage>(ports, crawl, "unseen-pages")) pages.set(page.key, page);
  return pages;
}

/** The items that the crawl could have missed, as they were last seen. */
export const unseenItems = (ports: Ports, crawl: Crawl, damage?: DamageError[]): AsyncGenerator<KnownItem> =>
  parsed(ports, crawl, "unseen-items", damage);

export async function withUnseen(results: Results): Promise<Known> {
  const { ports, crawl, damage } = results;
  const unseen = await unseenPages(ports, crawl);
  return {
    ...results,
    async *pages({ where = () => true } = {}) {
      for await (const page of results.pages({ where })) if (!unseen.has(page.key)) yield page;
      for (const page of unseen.values()) if (where(page.record)) yield { ...page, cursor: "" };
    },
    async *links() {
      for await (const links of results.links()) if (!unseen.has(links.from.key)) yield links;
      for await (const [key, links] of parsed<[string, string[]]>(ports, crawl, "unseen-links", damage)) {
        const from = unseen.get(key);
        if (from) yield { from, links, images: [], assets: [], fragments: [], invalid: [], cursor: "" };
      }
    },
    lookup: async (keys) => (await results.lookup(keys)).map((page, at) => unseen.get(keys[at] as string) ?? page),
    itemsHash: async (page: KnownPage) => page.unseen?.itemsHash ?? results.itemsHash(page),
    async *knownItems() {
      for await (const item of results.items()) if (!unseen.has(item.page)) yield item;
      yield* unseenItems(ports, crawl, damage);
    },
  };
}
