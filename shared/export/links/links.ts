// Each link of each page, and the one definition of a broken link.
import type { Pausing } from "../../crawl/read/kept.ts";
import type { PageLinks, Results, StoredPage } from "../../crawl/read/results.ts";
import { type Explain, explainer, linkSummary, PARTLY_READ, type Unchecked } from "../../crawl/read/unchecked.ts";
import { shortHash } from "../../crawl/stored/keys.ts";
import type { Outcome, PageRecord } from "../../crawl/stored/model.ts";
import type { LinkType } from "../../extract/types.ts";
import { lacksAnchor } from "../../web/anchors.ts";
import { INVALID_URL } from "../../web/url.ts";
import { groupsOf } from "../common/streams.ts";
import type { Table, TableRow } from "../tables/table.ts";
import { type Inbound, inboundOf } from "./inbound.ts";
import { doubtOf, type KnownHops, keptHops, type Trail, trailFinder } from "./redirects.ts";

/** How many links are looked up together. */
const GROUP_LINKS = 5000;
const GROUP_PAGES = 200;
/** The group in which a call ends is looked up again by the next. */
const GROUPS_A_CALL = 5;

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
  /** Only the links to this URL, to a fragment of it or to a redirect that leads there. */
  to?: string;
}

/** A link with what became of it. */
interface Judged {
  trail: Trail;
  to: string;
  type: LinkType;
}

type TrailsOf = ReturnType<typeof trailFinder>;

const pageOfFragment = (url: string): string => url.slice(0, url.indexOf("#"));
const sizeOf = ({ links, images, assets, fragments }: PageLinks): number =>
  links.length + images.length + assets.length + fragments.length;

export const linkGroups = (pages: AsyncIterable<PageLinks>, links = GROUP_LINKS): AsyncGenerator<PageLinks[]> =>
  groupsOf(pages, GROUP_PAGES, links, sizeOf);

/** The links that `wanted` picks, for each page. A fragment is among them only if its page lacks it. */
async function judge(trailsOf: TrailsOf, pages: PageLinks[], wanted: (to: string) => boolean): Promise<Judged[][]> {
  const urls = pages.flatMap(({ links, images, assets, fragments }) =>
    [...links, ...images, ...assets].filter(wanted).concat(fragments.filter(wanted).map(pageOfFragment)),
  );
  const trails = await trailsOf(urls);
  return pages.map(({ links, images, assets, fragments, invalid }) => {
    const plain = (list: string[], type: LinkType): Judged[] =>
      list.filter(wanted).map((to) => ({ trail: trails.get(to) as Trail, to, type }));
    const missing = fragments.filter(wanted).flatMap((to): Judged[] => {
      const { hops, excuse } = trails.get(pageOfFragment(to)) as Trail;
      // A redirect that names a fragment of its own has a digest too, and so comes first.
      const anchors = excuse ? undefined : hops.find((hop) => hop.anchors)?.anchors;
      const lacks = anchors && lacksAnchor(anchors, to.slice(to.indexOf("#") + 1));
      return lacks ? [{ trail: { hops, fault: "missing-anchor" }, to, type: "link" }] : [];
    });
    const unparsable = invalid.flatMap(([type, to]): Judged[] =>
      wanted(to) ? [{ trail: { hops: [{ url: to }], fault: INVALID_URL }, to, type }] : [],
    );
    return [...plain(links, "link"), ...plain(images, "image"), ...plain(assets, "asset"), ...missing, ...unparsable];
  });
}

export const finalUrlOf = ({ hops }: Trail): string | undefined => (hops.length > 1 ? hops.at(-1)?.url : undefined);

/** Undefined if the crawl has a record of where the link ends. */
function whyUnasked(trail: Trail, explain: Explain, type: LinkType, from?: PageRecord): string | undefined {
  const last = trail.hops.at(-1);
  return last && !last.outcome && !trail.excuse ? explain(last.url, type, from) : undefined;
}

export function verdictOf(
  trail: Trail,
  explain: Explain,
  type: LinkType,
  from?: PageRecord,
): Omit<Link, "from" | "to" | "type"> {
  const { hops, fault, excuse } = trail;
  const { status = null, outcome = null } = hops[0];
  const verdict: ReturnType<typeof verdictOf> = { status, outcome, broken: fault !== undefined };
  const reason = fault ?? excuse ?? hops.at(-1)?.reason ?? whyUnasked(trail, explain, type, from);
  if (reason !== undefined) verdict.reason = reason;
  if (hops.length > 1) verdict.finalUrl = finalUrlOf(trail);
  return verdict;
}

/** Returns a function that gives the links of a group of pages, each with its page's key. */
export function linkReader(
  results: Results,
  wanted: (to: string) => boolean = () => true,
  hops?: KnownHops,
): (pages: PageLinks[]) => Promise<{ link: Link; page: string }[]> {
  const trailsOf = trailFinder(results, hops);
  let known: Explain | undefined;
  return async (pages) => {
    known ??= await explainer(results);
    const explain = known;
    return (await judge(trailsOf, pages, wanted)).flatMap((links, at) => {
      const { record, key } = (pages[at] as PageLinks).from;
      return links.map(({ trail, to, type }) => {
        const link = { from: record.url, to, status: null, outcome: null, type };
        return { link: Object.assign(link, verdictOf(trail, explain, type, record)), page: key };
      });
    });
  };
}

async function* groupsFrom(results: Results, cursor?: string, links?: number): ReturnType<Inbound["groups"]> {
  for await (const pages of linkGroups(results.links({ cursor }), links))
    yield { pages, cursor: pages.at(-1)?.cursor ?? "" };
}

interface LinkQuery extends LinkFilter, Pausing {
  cursor?: string;
  /** About how many rows will be taken, if not all. */
  limit?: number;
  of?(page: StoredPage): boolean;
}

/** A cursor names a page, and how many of the links after it were taken. With no row it only marks progress. */
export async function* linkRows(
  results: Results,
  { broken, to: target, cursor = "", limit, ...options }: LinkQuery,
): AsyncGenerator<{ row?: Link; page?: string; cursor: string }> {
  const inbound = target === undefined ? undefined : await inboundOf(results, target, options);
  if (target !== undefined && !inbound) return yield { cursor };
  const linksOf = linkReader(results, inbound?.wanted, limit ? await keptHops(results) : undefined);
  let [before = "", taken = "0"] = cursor.split(" ");
  for await (const group of inbound?.groups(before) ??
    groupsFrom(results, before || undefined, broken || !limit ? undefined : limit / GROUPS_A_CALL)) {
    const pages = group.pages.filter(({ from }) => options.of?.(from) ?? true);
    let count = 0;
    for (const { link, page } of await linksOf(pages)) {
      if ((broken ?? link.broken) === link.broken && ++count > Number(taken))
        yield { row: link, page, cursor: `${before} ${count}` };
    }
    [before, taken] = [group.cursor, String(Math.max(0, Number(taken) - count))];
    yield { cursor: `${before} ${taken}` };
  }
}

export function linksTable(results: Results, wanted: (page: StoredPage) => boolean): Table {
  async function* rows(): AsyncGenerator<TableRow> {
    for await (const { row, page } of linkRows(results, { of: wanted }))
      if (row) yield { json: JSON.stringify(row), key: `${page} ${row.type} ${row.to}`, page };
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

export interface LinkCheck {
  /** Each distinct broken URL that a page holds or the spec names as a seed, those on the most pages first. */
  broken: BrokenLink[];
  unchecked: Unchecked;
  /** What was found and what was left out, in words. */
  summary: string;
}

interface Sorted {
  /** Most links are to these, and are passed over without a look at their rows. */
  settled: Set<string>;
  faults: Map<string, BrokenLink & { seed: boolean }>;
  /** Those with a record that does not tell whether they are broken. */
  doubts: Map<string, Trail>;
}

/** Sorts the recorded URLs by where they lead. */
async function sortRecords(results: Results, trailsOf: TrailsOf): Promise<Sorted> {
  const sorted: Sorted = { settled: new Set(), faults: new Map(), doubts: new Map() };
  for await (const group of groupsOf(results.pages(), GROUP_PAGES)) {
    // A request is no link, and its 404 may be just how an `until: missing` run ends.
    const pages = group.filter((page) => page.key === page.record.url);
    const suspects = pages.filter(({ record }) => record.outcome !== "ok");
    const trails = await trailsOf(suspects.map((page) => page.key));
    for (const { key: url, role, record } of pages) {
      const trail = trails.get(url);
      const seed = role === "seed" && record.parent === undefined;
      if (trail?.fault)
        sorted.faults.set(url, { url, hops: trail.hops, fault: trail.fault, holders: 0, from: [], seed });
      if (!trail || trail.fault || (trail.hops.at(-1)?.outcome && !doubtOf(trail))) sorted.settled.add(url);
      else sorted.doubts.set(url, trail);
    }
  }
  return sorted;
}

/** What the summary, the report, the API and the dashboard say of a crawl's links. */
export async function checkLinks(results: Results, holdersKept = 0): Promise<LinkCheck> {
  const trailsOf = trailFinder(results);
  const [{ settled, faults, doubts }, explain] = await Promise.all([
    sortRecords(results, trailsOf),
    explainer(results),
  ]);
  const unchecked: Unchecked = {};
  const count = (reason: string | undefined): void => {
    if (reason) unchecked[reason] = (unchecked[reason] ?? 0) + 1;
  };
  // A crawl that was cut may have seen millions of URLs.
  const counted = new Set<string>();
  function note(url: string, type: LinkType, from?: PageRecord): void {
    if (settled.has(url) || counted.size === counted.add(shortHash(url)).size) return;
    const trail = doubts.get(url) ?? { hops: [{ url }] };
    count(doubtOf(trail) ?? whyUnasked(trail, explain, type, from));
  }

  for (const seed of results.spec.seeds) if (typeof seed === "string") note(seed, "link");
  const isFaulty = (url: string): boolean => faults.has(url);
  for await (const group of linkGroups(results.links())) {
    for (const { from, links, images, assets } of group) {
      if (from.record.outcome === "ok" && from.record.warning) count(PARTLY_READ);
      for (const url of links) note(url, "link", from.record);
      for (const url of [...images, ...assets]) note(url, "asset", from.record);
    }
    const doubtful = group.map((page) => ({
      ...page,
      links: page.links.filter(isFaulty),
      images: page.images.filter(isFaulty),
      assets: page.assets.filter(isFaulty),
    }));
    for (const [at, links] of (await judge(trailsOf, doubtful, () => true)).entries()) {
      for (const [url, { hops, fault }] of new Map(links.map(({ to, trail }) => [to, trail]))) {
        if (!fault) continue;
        const link = faults.get(url) ?? { url, hops, fault, holders: 0, from: [], seed: false };
        faults.set(url, link);
        if (link.holders++ < holdersKept) link.from.push((group[at] as PageLinks).from.record.url);
      }
    }
  }
  const broken = [...faults.values()]
    .filter(({ holders, seed }) => holders > 0 || seed)
    .sort((a, b) => b.holders - a.holders || (a.url < b.url ? -1 : 1));
  const { state } = await results.status();
  return { broken, unchecked, summary: linkSummary(broken.length, unchecked, results.spec, state) };
}
