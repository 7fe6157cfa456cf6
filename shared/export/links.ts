// Each link of each page, and the one definition of a broken link.
import type { PageLinks, Results, StoredPage } from "../crawl/read/results.ts";
import type { Outcome } from "../crawl/stored/model.ts";
import type { LinkType } from "../extract/types.ts";
import { lacksAnchor } from "../web/anchors.ts";
import { INVALID_URL } from "../web/url.ts";
import { type Trail, trailFinder } from "./redirects.ts";
import { groupsOf } from "./streams.ts";
import type { Table, TableRow } from "./tables/table.ts";

/** How many links are looked up together. */
const GROUP_LINKS = 5000;
const GROUP_PAGES = 200;

export interface Link {
  from: string;
  to: string;
  /** Of `to`; null where the crawl has no record of it. */
  status: number | null;
  outcome: Outcome | null;
  type: LinkType;
  broken: boolean;
  reason?: string;
  /** Where its redirects end. */
  finalUrl?: string;
}

export interface LinkFilter {
  /** Only the links that are broken, or only those that are not. */
  broken?: boolean;
  /** Only the links to this URL, or to a fragment of it. */
  to?: string;
}

/** A link with what became of it. */
interface Judged extends Trail {
  to: string;
  type: LinkType;
}

type TrailsOf = ReturnType<typeof trailFinder>;

const pageOfFragment = (url: string): string => url.slice(0, url.indexOf("#"));
const sizeOf = ({ links, images, assets, fragments }: PageLinks): number =>
  links.length + images.length + assets.length + fragments.length;

export const linkGroups = (pages: AsyncIterable<PageLinks>): AsyncGenerator<PageLinks[]> =>
  groupsOf(pages, GROUP_PAGES, GROUP_LINKS, sizeOf);

/** The links that `wanted` picks, for each page. A fragment is among them only if its page lacks it. */
async function judge(trailsOf: TrailsOf, pages: PageLinks[], wanted: (to: string) => boolean): Promise<Judged[][]> {
  const urls = pages.flatMap(({ links, images, assets, fragments }) =>
    [...links, ...images, ...assets].filter(wanted).concat(fragments.filter(wanted).map(pageOfFragment)),
  );
  const trails = await trailsOf(urls);
  return pages.map(({ links, images, assets, fragments, invalid }) => {
    const plain = (list: string[], type: LinkType): Judged[] =>
      list.filter(wanted).map((to) => ({ ...(trails.get(to) as Trail), to, type }));
    const missing = fragments.filter(wanted).flatMap((to): Judged[] => {
      const { hops, excuse } = trails.get(pageOfFragment(to)) as Trail;
      // A redirect that names a fragment of its own has a digest too, and so comes first.
      const anchors = excuse ? undefined : hops.find((hop) => hop.anchors)?.anchors;
      const lacks = anchors && lacksAnchor(anchors, to.slice(to.indexOf("#") + 1));
      return lacks ? [{ hops, fault: "missing-anchor", to, type: "link" }] : [];
    });
    const unparsable = invalid.flatMap(([type, to]): Judged[] =>
      wanted(to) ? [{ hops: [{ url: to }], fault: INVALID_URL, to, type }] : [],
    );
    return [...plain(links, "link"), ...plain(images, "image"), ...plain(assets, "asset"), ...missing, ...unparsable];
  });
}

export const finalUrlOf = ({ hops }: Trail): string | undefined => (hops.length > 1 ? hops.at(-1)?.url : undefined);

/** Takes a URL as a user types it, and an unparsable one as it is written. */
function targetMatcher(typed: string | undefined): (to: string) => boolean {
  if (typed === undefined) return () => true;
  const url = URL.parse(typed.includes("://") ? typed : `https://${typed}`)?.href ?? typed;
  return (to) => to === typed || to === url || to.startsWith(`${url}#`);
}

/** Returns a function that gives the links of a group of pages, each with its key. */
export function linkReader(
  results: Results,
  { broken, to: target }: LinkFilter = {},
): (pages: PageLinks[]) => AsyncGenerator<{ link: Link; key: string }> {
  const trailsOf = trailFinder(results);
  const wanted = targetMatcher(target);
  return async function* (pages) {
    for (const [at, links] of (await judge(trailsOf, pages, wanted)).entries()) {
      const { from } = pages[at] as PageLinks;
      for (const judged of links) {
        const { hops, fault, excuse, to, type } = judged;
        if (broken !== undefined && broken !== (fault !== undefined)) continue;
        const link = {
          from: from.record.url,
          to,
          status: hops[0].status ?? null,
          outcome: hops[0].outcome ?? null,
          type,
          broken: fault !== undefined,
          reason: fault ?? excuse ?? hops.at(-1)?.reason,
          finalUrl: finalUrlOf(judged),
        };
        yield { link, key: `${from.key} ${type} ${to}` };
      }
    }
  };
}

export function linksTable(results: Results, wanted: (page: StoredPage) => boolean, filter?: LinkFilter): Table {
  async function* rows(): AsyncGenerator<TableRow> {
    const linksOf = linkReader(results, filter);
    for await (const group of linkGroups(results.links())) {
      for await (const { link, key } of linksOf(group.filter((page) => wanted(page.from)))) {
        yield { json: JSON.stringify(link), key };
      }
    }
  }
  return { columns: ["from", "to", "status", "outcome", "type", "broken", "reason", "finalUrl"], rows: rows() };
}

export interface BrokenLink extends Trail {
  url: string;
  fault: string;
  /** How many pages hold it. With none, it is a seed. */
  holders: number;
  /** The first of them. */
  from: string[];
}

/** The recorded URLs that lead to a fault, each with whether it is a seed. */
async function findFaults(results: Results, trailsOf: TrailsOf): Promise<Map<string, BrokenLink & { seed: boolean }>> {
  const faults = new Map<string, BrokenLink & { seed: boolean }>();
  const suspects = results.pages({ where: ({ outcome }) => outcome !== "ok" && outcome !== "skipped" });
  for await (const group of groupsOf(suspects, GROUP_PAGES)) {
    // A request is no link, and its 404 may be just how an `until: missing` run ends.
    const pages = group.filter((page) => page.key === page.record.url);
    const trails = await trailsOf(pages.map((page) => page.key));
    for (const { key: url, role, record } of pages) {
      const { hops, fault } = trails.get(url) as Trail;
      const seed = role === "seed" && record.parent === undefined;
      if (fault) faults.set(url, { url, hops, fault, holders: 0, from: [], seed });
    }
  }
  return faults;
}

/**
 * Each distinct broken URL that a page holds or the spec names as a seed, those on the most pages first.
 * Their number is the one that the summary, the report, the API and the dashboard give.
 */
export async function findBroken(results: Results, holdersKept = 0): Promise<BrokenLink[]> {
  const trailsOf = trailFinder(results);
  const broken = await findFaults(results, trailsOf);
  // Most links are fine, and are passed over without a look at their rows.
  const isFaulty = (url: string): boolean => broken.has(url);
  for await (const group of linkGroups(results.links())) {
    const doubtful = group.map((page) => ({
      ...page,
      links: page.links.filter(isFaulty),
      images: page.images.filter(isFaulty),
      assets: page.assets.filter(isFaulty),
    }));
    for (const [at, links] of (await judge(trailsOf, doubtful, () => true)).entries()) {
      for (const [url, { hops, fault }] of new Map(links.map((link) => [link.to, link]))) {
        if (!fault) continue;
        const link = broken.get(url) ?? { url, hops, fault, holders: 0, from: [], seed: false };
        broken.set(url, link);
        if (link.holders++ < holdersKept) link.from.push((group[at] as PageLinks).from.record.url);
      }
    }
  }
  return [...broken.values()]
    .filter(({ holders, seed }) => holders > 0 || seed)
    .sort((a, b) => b.holders - a.holders || (a.url < b.url ? -1 : 1));
}
