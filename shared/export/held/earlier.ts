// Asks earlier crawls why a crawl has no record of a page. They know what led to it, and a target does not.
import { isDeepStrictEqual } from "node:util";
import { absentPages } from "../../crawl/read/absent.ts";
import { isCutShort } from "../../crawl/read/missed.ts";
import { openResults, type Results, type StoredPage } from "../../crawl/read/results.ts";
import { eachCrawl } from "../../crawl/read/status.ts";
import { type Crawl, FORMAT } from "../../crawl/stored/model.ts";
import { isMissed } from "../../crawl/warnings/losses.ts";

/** A page that none of these crawls has is judged by the new crawl alone. */
const MAX_LISTED = 1000;
const MAX_OPENED = 100;
const MAX_READ = 30;
const LOOKUP_KEYS = 200;

export interface Verdict {
  url: string;
  /** `outside` is none of this crawl's business. */
  fate: "gone" | "missed" | "outside";
  /** The URL whose failure is why it was missed, which may be its own. */
  behind?: string;
  /** It failed, and is a further page of a list. */
  inList?: boolean;
}

export interface Inquiry {
  idsOf(page: StoredPage): string[];
  isInside(url: string): boolean;
  /** The ids that are yet to be judged, with their URLs as far as the target tells. */
  open: Map<string, string | undefined>;
  verdicts: Map<string, Verdict>;
  /** The failed pages, by key, of which no crawl has shown where they lead. */
  blind: Map<string, StoredPage>;
}

interface Other {
  other: Results;
  isAkin: boolean;
}

/** The crawls like this one that came before it, the last one first. */
export const previousAmong = (others: Other[], { crawl }: Results): Results[] =>
  others.flatMap(({ other, isAkin }) => (isAkin && other.crawl.createdAt < crawl.createdAt ? [other] : []));

/** Those of its series and those with its seeds come first. Within each kind, the newest does. */
export async function otherCrawls(results: Results): Promise<Other[]> {
  const { ports, crawl: own, spec } = results;
  const listed: Crawl[] = [];
  for await (const crawl of eachCrawl(ports)) {
    if (crawl.run !== own.run && crawl.v <= FORMAT && listed.push(crawl) === MAX_LISTED) break;
  }
  listed.sort((a, b) => Number(b.label === own.label) - Number(a.label === own.label));
  const found = [];
  for (const crawl of listed.slice(0, MAX_OPENED)) {
    const state = (await ports.store(crawl.run).counter())?.state;
    if (state === undefined || state === "running") continue;
    const other = await unlessDeleted({ ports, crawl }, () => openResults(ports, crawl, () => {}));
    const isOfSeries = own.label !== undefined && crawl.label === own.label;
    if (other) found.push({ other, isAkin: isOfSeries || isDeepStrictEqual(other.spec.seeds, spec.seeds) });
  }
  return found.sort((a, b) => Number(b.isAkin) - Number(a.isAkin)).slice(0, MAX_READ);
}

/** `keepLast` may take a crawl away at any time. */
export const unlessDeleted = <T>({ ports, crawl }: Pick<Results, "ports" | "crawl">, read: () => Promise<T>) =>
  read().catch(async (error) => {
    if (await ports.store(crawl.run).counter()) throw error;
  });

/** The keys of the blind pages of which this crawl shows where they lead. */
async function seenThrough(other: Results, { blind }: Inquiry): Promise<string[]> {
  const keys: string[] = [];
  for (const left = [...blind.keys()]; left.length; ) {
    for (const page of await other.lookup(left.splice(-LOOKUP_KEYS)))
      if (page && !isMissed(page.record) && page.record.outcome !== "skipped") keys.push(page.key);
  }
  return keys;
}

async function hasAny(other: Results, { idsOf, open }: Inquiry): Promise<boolean> {
  for await (const page of open.size ? other.pages() : []) if (idsOf(page).some((id) => open.has(id))) return true;
  return false;
}

/** `unlinked` has the ids that were judged gone, as long as an older crawl may show them behind a blind page. */
async function ask(
  { other, isAkin }: Other,
  results: Results,
  inquiry: Inquiry,
  unlinked: Set<string>,
  previous?: Results,
) {
  const { idsOf, isInside, open, verdicts, blind } = inquiry;
  const seen = isAkin ? await seenThrough(other, inquiry) : [];
  if (!seen.length && !(await hasAny(other, inquiry))) return;
  const [found, failed] = [new Map<string, Verdict>(), [] as StoredPage[]];
  for await (const { page, isSure, behind } of absentPages(other, results, previous)) {
    const { url } = page.record;
    if (page.role === "check") continue;
    if (behind && isMissed(page.record)) failed.push(page);
    // Only pages keep to the scope. Images and requests may be anywhere.
    const isOutside = (page.role === "page" && !isInside(url)) || (!isAkin && !isSure && !behind);
    const fate = isOutside ? "outside" : isSure ? "gone" : "missed";
    for (const id of idsOf(page)) {
      const isAsked = open.has(id) || (behind && seen.length && unlinked.has(id));
      if (isAsked && (found.get(id)?.fate ?? "gone") === "gone") found.set(id, { url, fate, behind });
    }
  }
  // Part of its links are missing, so it would call a page gone that lay behind a failure.
  if (other.damage.length) return;
  for (const [id, verdict] of found) {
    open.delete(id);
    found.delete(id);
    verdicts.set(id, verdict);
    if (verdict.fate === "gone") unlinked.add(id);
    else unlinked.delete(id);
  }
  if (isCutShort(await other.status())) return;
  for (const key of seen) blind.delete(key);
  for (const page of isAkin ? failed : []) blind.set(page.key, page);
}

/** Has each open id judged by the latest crawl that has its page, and by the latest that read each failed page. */
export async function askEarlier(results: Results, inquiry: Inquiry): Promise<void> {
  const { open, blind } = inquiry;
  const unlinked = new Set<string>();
  const others = open.size ? await otherCrawls(results) : [];
  const [previous] = previousAmong(others, results);
  for (const one of others) {
    if (open.size || (unlinked.size && blind.size))
      await unlessDeleted(one.other, () => ask(one, results, inquiry, unlinked, previous));
  }
}
