// Asks earlier crawls why a crawl has no record of a page. They know what led to it, and a target does not.
import { isDeepStrictEqual } from "node:util";
import { absentPages } from "../../crawl/read/missed.ts";
import { openResults, type Results, type StoredPage } from "../../crawl/read/results.ts";
import { eachCrawl } from "../../crawl/read/status.ts";
import { type Crawl, FORMAT } from "../../crawl/stored/model.ts";
import { isMissed } from "../../crawl/warnings/losses.ts";

/** A page that none of these crawls has is judged by the new crawl alone. */
const MAX_LISTED = 1000;
const MAX_OPENED = 100;
const MAX_READ = 30;

export interface Verdict {
  url: string;
  /** `outside` is none of this crawl's business. */
  fate: "gone" | "missed" | "outside";
  /** The URL whose failure is why it was missed, which may be its own. */
  behind?: string;
}

export interface Inquiry {
  idsOf(page: StoredPage): string[];
  isInside(url: string): boolean;
  /** The ids that are yet to be judged. */
  open: Set<string>;
  verdicts: Map<string, Verdict>;
  /** The failed pages, by key, of which no crawl has shown where they lead. */
  blind: Map<string, StoredPage>;
}

/** Those of its series and those with its seeds come first. Within each kind, the newest does. */
async function otherCrawls(results: Results): Promise<{ other: Results; isAkin: boolean }[]> {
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
const unlessDeleted = <T>({ ports, crawl }: Pick<Results, "ports" | "crawl">, read: () => Promise<T>) =>
  read().catch(async (error) => {
    if (await ports.store(crawl.run).counter()) throw error;
  });

async function ask(other: Results, isAkin: boolean, results: Results, inquiry: Inquiry): Promise<void> {
  const { idsOf, isInside, open, verdicts, blind } = inquiry;
  const openIds = (page: StoredPage): string[] =>
    page.role === "check" ? [] : idsOf(page).filter((id) => open.has(id));
  const [read, failed]: [string[], Set<string>] = [[], new Set()];
  let knows = false;
  for await (const page of other.pages()) {
    knows ||= openIds(page).length > 0;
    if (isMissed(page.record)) failed.add(page.record.parent ?? "");
    else if (page.record.outcome !== "skipped" && blind.has(page.key)) read.push(page.key);
  }
  const found = new Map<string, Verdict>();
  for await (const { page, isSure, behind } of knows ? absentPages(other, results, await results.status()) : []) {
    const { url } = page.record;
    // Only pages keep to the scope. Images and requests may be anywhere.
    const isOutside = (page.role === "page" && !isInside(url)) || (!isAkin && !isSure && !behind);
    const fate = isOutside ? "outside" : isSure ? "gone" : "missed";
    for (const id of openIds(page))
      if ((found.get(id)?.fate ?? "gone") === "gone") found.set(id, { url, fate, behind });
  }
  // Part of its links are missing, so it would call a page gone that lay behind a failure.
  if (other.damage.length) return;
  for (const [id, verdict] of found) if (open.delete(id)) verdicts.set(id, verdict);
  const { state, limitedBy } = await other.status();
  if (!isAkin || state !== "finished" || limitedBy.length) return;
  for (const key of read) if (!failed.has(blind.get(key)?.record.url ?? "")) blind.delete(key);
}

/** Has each open id judged by the latest crawl that has its page. */
export async function askEarlier(results: Results, inquiry: Inquiry): Promise<void> {
  for (const { other, isAkin } of inquiry.open.size ? await otherCrawls(results) : []) {
    if (inquiry.open.size) await unlessDeleted(other, () => ask(other, isAkin, results, inquiry));
  }
}
