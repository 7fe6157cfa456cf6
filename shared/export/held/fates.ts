// What a crawl says of the pages that a target holds and that it did not get.

import { type KnownPage, unseenPages } from "../../crawl/after/compared/known.ts";
import { isCutShort, isListPage, listOf } from "../../crawl/read/missed.ts";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { exists, isGone } from "../../crawl/rules/outcomes.ts";
import { createScope } from "../../crawl/rules/scope.ts";
import { isMissed } from "../../crawl/warnings/losses.ts";
import { endOfRedirects } from "../../crawl/warnings/seeds.ts";
import { type Held, KeySet } from "../common/held.ts";
import { askEarlier, type Inquiry, type Verdict } from "./earlier.ts";

/** A target, as one kind of export fills it. */
export interface Holder {
  held(): AsyncIterable<Held>;
  idsOf(page: StoredPage): string[];
  /** It has every page that was ever read, so a failed page that it lacks has never led anywhere. */
  hasEveryPage?: boolean;
  /** Its rows come from pages and lack their titles, which earlier crawls must then tell. */
  lacksTitles?: boolean;
  /** A URL outside the scope may still be the crawl's, as an image's or one that a hook wrote. */
  strays?: boolean;
}

export interface Fates {
  /** The pages that it holds and that the crawl got. */
  present: KeySet;
  /** Of the others, by id. */
  verdicts: Map<string, Verdict>;
  /** Those among them of which it holds only the record of a failure. */
  neverRead: Set<string>;
  /** How many rows or files it has of the pages that the crawl got, and of each other page that has several. */
  rows: { present: number; several: Map<string, number> };
}

async function surveyCrawl(results: Results, { idsOf }: Holder) {
  const scope = await createScope(results.spec);
  const [got, recorded] = [new KeySet(), new Map<string, Verdict>()];
  const [areas, redirects] = [new Set<string>(), new Map<string, string>()];
  const [blind, others]: [Inquiry["blind"], StoredPage[]] = [new Map(), []];
  for await (const page of results.pages()) {
    const { url, outcome, location } = page.record;
    // A link that was only checked is no page of this crawl.
    if (page.role === "check") continue;
    if (outcome === "ok") for (const id of idsOf(page)) got.add(id);
    else others.push(page);
    if (isMissed(page.record)) blind.set(page.key, page);
    else if (location) redirects.set(url, location);
    // A seed's redirect and a request bring an area of their own.
    if (page.role === "seed" && outcome === "ok") areas.add(scope.areaOf(url));
  }
  const failed = new Set<string | undefined>([undefined, ...[...blind.values()].map(({ record }) => record.url)]);
  for (const page of others) {
    const { url, outcome } = page.record;
    const behind = blind.has(page.key) || (outcome === "redirect" && failed.has(endOfRedirects(redirects, url)));
    const fate = !behind && (isGone(page.record) || outcome === "redirect") ? "gone" : "missed";
    for (const id of idsOf(page))
      if (recorded.get(id)?.fate !== "missed")
        recorded.set(id, { url, fate, ...(behind && { behind: url, inList: isListPage(page.record) }) });
  }
  const isInside = (url: string): boolean =>
    scope.included(url) && !scope.excluded(url) && scope.locate(url, undefined, areas) !== undefined;
  return { got, recorded, blind, isInside };
}

/** With no crawl that has them, pages are gone if nothing links to them and no limit or failure can hide them. */
async function judgeAlone(results: Results, inquiry: Inquiry, neverRead: Set<string>): Promise<void> {
  const { open, verdicts, blind, isInside } = inquiry;
  const wanted = new Set(open.values());
  const linked = new Set<string>();
  for await (const { links, images, assets } of results.links())
    for (const url of links.concat(images, assets)) if (wanted.has(url)) linked.add(url);
  const status = await results.status();
  const isSure = !isCutShort(status) && status.limitedBy.length === 0 && blind.size === 0;
  // A failed page that the target holds is new to failing, and so the likely reason.
  const failed = [...verdicts].flatMap(([id, { url, behind }]) => (url === behind && !neverRead.has(id) ? [url] : []));
  const lists = new Map(failed.map((url) => [listOf(url), url]));
  for (const [id, url = ""] of open) {
    const fate = !url || !isInside(url) ? "outside" : isSure && !linked.has(url) ? "gone" : "missed";
    verdicts.set(id, { url, fate, behind: fate === "missed" ? (lists.get(listOf(url)) ?? failed[0]) : undefined });
  }
}

/** Corrects the verdicts by what the series still has in doubt. `recorded` has those on the crawl's own records. */
function goBySeries(
  unseen: Map<string, KnownPage>,
  { idsOf, verdicts }: Inquiry,
  recorded: Map<string, Verdict>,
): void {
  const doubted = new Map<string, string>();
  for (const page of unseen.values())
    for (const id of exists(page.record) ? idsOf(page) : []) doubted.set(id, page.record.url);
  const failed = new Set([...recorded.values()].map(({ behind }) => behind));
  for (const [id, { url, fate, behind }] of verdicts) {
    if (doubted.has(id)) {
      if (fate === "gone" && !recorded.has(id)) verdicts.set(id, { url: doubted.get(id) as string, fate: "missed" });
    } else if (fate === "missed" && behind && !failed.has(behind)) {
      // Against an old crawl, a page that was cut down looks like a stand-in for ever.
      verdicts.set(id, { url, fate: "gone" });
    }
  }
}

export async function judgeHeld(results: Results, holder: Holder): Promise<Fates> {
  const { got, recorded, blind, isInside } = await surveyCrawl(results, holder);
  const { idsOf, hasEveryPage, strays } = holder;
  const [present, verdicts, neverRead] = [new KeySet(), new Map<string, Verdict>(), new Set<string>()];
  const rows = { present: 0, several: new Map<string, number>() };
  const open: Inquiry["open"] = new Map();
  let last = "";
  for await (const { id, url, failed } of holder.held()) {
    const verdict = recorded.get(id);
    if (verdict?.fate !== "missed" && got.has(id)) {
      if (id !== last) present.add(id);
      [last, rows.present] = [id, rows.present + 1];
      continue;
    }
    if (verdicts.has(id) || open.has(id)) rows.several.set(id, (rows.several.get(id) ?? 1) + 1);
    else if (verdict) verdicts.set(id, verdict);
    else if (strays || url === undefined || isInside(url)) open.set(id, url);
    else continue;
    if (failed) neverRead.add(id);
  }
  // A crawl that was compared with a baseline remembers what its series has seen and it could not.
  const unseen =
    open.size && (await results.status()).changes ? await unseenPages(results.ports, results.crawl) : undefined;
  for (const [key, page] of blind) {
    const isHeld = idsOf(page).some((id) => verdicts.has(id) && !neverRead.has(id));
    const neverLed = !isHeld && (unseen !== undefined || (hasEveryPage && page.role === "page"));
    const last = unseen?.get(key);
    if (page.role === "image" || neverLed || (last && !isMissed(last.record))) blind.delete(key);
  }
  const inquiry = { idsOf, isInside, open, verdicts, blind };
  await askEarlier(results, inquiry);
  if (open.size) await judgeAlone(results, inquiry, neverRead);
  if (unseen) goBySeries(unseen, inquiry, recorded);
  return { present, verdicts, neverRead, rows };
}
