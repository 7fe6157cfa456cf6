// Whether the one page that a crawl got stands in for the pages that its target holds.
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { hostOf } from "../../web/url.ts";
import { otherCrawls } from "./earlier.ts";
import type { Holder } from "./fates.ts";
import { type OnlyPage, onlyPage, saysDown } from "./only-page.ts";

interface Only extends OnlyPage {
  /** The ids of its pages and redirects. */
  asked: Set<string>;
  hosts: Set<string>;
}

function withIds(only: OnlyPage, { idsOf }: Holder): Only {
  const all = [...only.pages, ...only.redirects];
  return { ...only, asked: new Set(all.flatMap(idsOf)), hosts: new Set(all.map(({ record }) => hostOf(record.url))) };
}

async function byTitles({ title, asked, hosts }: Only, { held }: Holder): Promise<boolean> {
  const before = new Set<string>();
  let retitled = 0;
  for await (const one of held()) {
    if (one.title === undefined || one.failed || !one.url || !hosts.has(hostOf(one.url))) continue;
    // A CSV cell may have gained a quote.
    const old = one.title.replace(/^'/, "");
    if (before.size < 2) before.add(old);
    if (asked.has(one.id)) retitled += old === title.replace(/^'/, "") ? -1 : 1;
  }
  return retitled > 0 && (before.size > 1 || (saysDown(title) && !saysDown([...before].join())));
}

/** Most of the target's pages are lost or have become one body, and the page is not what it was. */
async function byEarlier(results: Results, { title, pages, asked, hosts }: Only, { held }: Holder): Promise<boolean> {
  const isOneBody = new Set(pages.map(({ record }) => record.sha256)).size === 1;
  if (!isOneBody && !saysDown(title)) return false;
  const [kept, lost] = [new Set<string>(), new Set<string>()];
  for await (const { id, url } of held()) if (url && hosts.has(hostOf(url))) (asked.has(id) ? kept : lost).add(id);
  if (lost.size <= kept.size && !(isOneBody && kept.size > 1)) return false;
  // A limit of the user's own is reason enough for the loss.
  if (kept.size < 2 && (await results.status()).limitedBy.length) return false;
  if (saysDown(title)) return true;
  for (const { other, isAkin } of await otherCrawls(results)) {
    const [before] = isAkin ? await other.lookup([(pages[0] as StoredPage).key]) : [];
    if (isAkin && (before?.record.title ?? "") !== title && (await other.status()).counts.ok > 1) return true;
  }
  return false;
}

/** In words, if the crawl got one page only, under whatever URLs, and the target has other pages for those. */
export async function standIn(results: Results, holder: Holder): Promise<string | undefined> {
  const found = await onlyPage(results);
  const only = found && withIds(found, holder);
  if (!only) return undefined;
  const isRetitled = await (holder.lacksTitles ? byEarlier(results, only, holder) : byTitles(only, holder));
  if (!isRetitled) return undefined;
  const page = `${JSON.stringify(only.title)} at ${only.pages[0]?.record.url}`;
  return `In place of its pages the crawl got only ${page}, as from a site under maintenance.`;
}
