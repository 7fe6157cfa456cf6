// The links table in two halves, which a query joins. Each half comes from one group of packs, with few looks beyond it.
import type { PageLinks, Results, StoredPage } from "../../crawl/read/results.ts";
import { explainer } from "../../crawl/read/unchecked.ts";
import { type Link, linkGroups, linkReader, verdictOf } from "./links.ts";
import { trailFinder } from "./redirects.ts";

/** What becomes of any link to a URL that the crawl has a record of. */
export type Target = Omit<Link, "from" | "type">;

/** Each link as it would be if its target had no record. A missing anchor is the link's own fault, and is judged here. */
export async function* bareLinks(results: Results): AsyncGenerator<Link> {
  const plainOf = linkReader({ ...results, lookup: async (keys) => keys.map(() => undefined) });
  const missingOf = linkReader(results);
  const fragmentsOnly = (page: PageLinks): PageLinks => ({ ...page, links: [], images: [], assets: [], invalid: [] });
  for await (const pages of linkGroups(results.links())) {
    for (const { link } of await plainOf(pages)) yield link;
    for (const { link } of await missingOf(pages.map(fragmentsOnly))) yield link;
  }
}

export async function targetsOf(results: Results, pages: StoredPage[]): Promise<Target[]> {
  // A request is no link's target.
  const inHand = new Map(pages.filter(({ key, record }) => key === record.url).map((page) => [page.key, page]));
  const lookup: Results["lookup"] = async (keys) => {
    const others = (await results.lookup(keys.filter((key) => !inHand.has(key)))).values();
    return keys.map((key) => inHand.get(key) ?? others.next().value);
  };
  const [trails, explain] = await Promise.all([
    trailFinder({ ...results, lookup })([...inHand.keys()]),
    explainer(results),
  ]);
  return [...trails].map(([to, trail]) => {
    const { role, record } = inHand.get(to) as StoredPage;
    // Why a redirect was not followed depends on the link to it. The one that found it stands for all.
    const from = record.parent === undefined ? undefined : { ...record, url: record.parent, hops: record.hops - 1 };
    return { to, ...verdictOf(trail, explain, role === "image" || role === "asset" ? role : "link", from) };
  });
}
