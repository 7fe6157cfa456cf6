import type { Results, StoredPage } from "../crawl/read/results.ts";
import { type Trail, trailFinder } from "./redirects.ts";
import { groupsOf } from "./streams.ts";
import type { Table, TableRow } from "./tables/table.ts";

/** How many links are looked up together. */
const GROUP_LINKS = 5000;
const GROUP_PAGES = 200;

export function linksTable(results: Results, wanted: (page: StoredPage) => boolean): Table {
  async function* rows(): AsyncGenerator<TableRow> {
    const trailsOf = trailFinder(results);
    const size = (page: { links: string[]; images: string[] }): number => page.links.length + page.images.length;
    for await (const group of groupsOf(results.links(), GROUP_PAGES, GROUP_LINKS, size)) {
      const pages = group.filter((page) => wanted(page.from));
      const trails = await trailsOf(pages.flatMap((page) => page.links.concat(page.images)));
      for (const { from, links, images } of pages) {
        for (const [at, to] of links.concat(images).entries()) {
          const { hops, fault } = trails.get(to) as Trail;
          const type = at < links.length ? "link" : "image";
          const link = {
            from: from.record.url,
            to,
            status: hops[0].status ?? null,
            outcome: hops[0].outcome ?? null,
            type,
            broken: fault !== undefined,
            reason: fault ?? hops.at(-1)?.reason,
            finalUrl: hops.length > 1 ? hops.at(-1)?.url : undefined,
          };
          yield { json: JSON.stringify(link), key: `${from.key} ${type} ${to}` };
        }
      }
    }
  }
  return { columns: ["from", "to", "status", "outcome", "type", "broken", "reason", "finalUrl"], rows: rows() };
}

export interface BrokenLink extends Trail {
  /** How many pages hold it. With none, it is a seed. */
  holders: number;
}

/** Each distinct broken URL that a page holds or the spec names as a seed. */
export async function findBroken(results: Results): Promise<BrokenLink[]> {
  const trailsOf = trailFinder(results);
  const broken = new Map<string, BrokenLink>();
  const seeds = new Set<string>();
  const suspects = results.pages({ where: ({ outcome }) => outcome !== "ok" && outcome !== "skipped" });
  for await (const group of groupsOf(suspects, GROUP_PAGES)) {
    // A request is no link, and its 404 may be just how an `until: missing` run ends.
    const pages = group.filter((page) => page.key === page.record.url);
    const trails = await trailsOf(pages.map((page) => page.key));
    for (const { key, role, record } of pages) {
      const { hops, fault } = trails.get(key) as Trail;
      if (!fault) continue;
      broken.set(key, { hops, fault, holders: 0 });
      if (role === "seed" && record.parent === undefined) seeds.add(key);
    }
  }
  if (broken.size === 0) return [];

  for await (const { links, images } of results.links()) {
    for (const url of new Set(links.concat(images))) {
      const link = broken.get(url);
      if (link) link.holders++;
    }
  }
  return [...broken.values()].filter(({ hops, holders }) => holders > 0 || seeds.has(hops[0].url));
}
