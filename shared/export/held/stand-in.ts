// A site that is down may answer 200 all the same, with one page in the place of all its others.
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { hostOf } from "../../web/url.ts";
import { isContent } from "../common/bodies.ts";
import { otherCrawls } from "./earlier.ts";
import type { Holder } from "./fates.ts";

/** Needed only where nothing else tells, as for a target with a single page. */
const IS_DOWN =
  /maint(?:enance|enimiento)|manuten|wartung|onderhoud|unavailable|under construction|(?:back|coming) (?:soon|shortly)|be (?:right )?back|offline|维护|メンテナンス|техническ/i;

/** The one page that a crawl got. */
interface Only {
  title: string;
  /** Under each of its URLs. */
  pages: StoredPage[];
  /** The ids of those, and of the redirects. */
  asked: Set<string>;
  hosts: Set<string>;
}

async function onlyPage(results: Results, { idsOf }: Holder): Promise<Only | undefined> {
  const only: Only = { title: "", pages: [], asked: new Set(), hosts: new Set() };
  const looks = new Set<string | undefined>();
  for await (const page of results.pages()) {
    const { url, outcome, charset, sha256, title = "" } = page.record;
    if (isContent(page)) {
      // Only HTML has a charset, and a title.
      if (looks.add(charset ? title : sha256).size > 1) return undefined;
      only.title = title;
      only.pages.push(page);
    } else if (outcome !== "redirect") continue;
    for (const id of idsOf(page)) only.asked.add(id);
    only.hosts.add(hostOf(url));
  }
  return only.pages.length ? only : undefined;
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
  return retitled > 0 && (before.size > 1 || (IS_DOWN.test(title) && !IS_DOWN.test([...before].join())));
}

/** Most of the target's pages are lost or have become one body, and the page is not what it was. */
async function byEarlier(results: Results, { title, pages, asked, hosts }: Only, { held }: Holder): Promise<boolean> {
  const isOneBody = new Set(pages.map(({ record }) => record.sha256)).size === 1;
  if (!isOneBody && !IS_DOWN.test(title)) return false;
  const [kept, lost] = [new Set<string>(), new Set<string>()];
  for await (const { id, url } of held()) if (url && hosts.has(hostOf(url))) (asked.has(id) ? kept : lost).add(id);
  if (lost.size <= kept.size && !(isOneBody && kept.size > 1)) return false;
  // A limit of the user's own is reason enough for the loss.
  if (kept.size < 2 && (await results.status()).limitedBy.length) return false;
  if (IS_DOWN.test(title)) return true;
  for (const { other, isAkin } of await otherCrawls(results)) {
    const [before] = isAkin ? await other.lookup([(pages[0] as StoredPage).key]) : [];
    if (isAkin && (before?.record.title ?? "") !== title && (await other.status()).counts.ok > 1) return true;
  }
  return false;
}

/** In words, if the crawl got one page only, under whatever URLs, and the target has other pages for those. */
export async function standIn(results: Results, holder: Holder): Promise<string | undefined> {
  const only = await onlyPage(results, holder);
  if (!only || !(await (holder.lacksTitles ? byEarlier(results, only, holder) : byTitles(only, holder))))
    return undefined;
  const page = `${JSON.stringify(only.title)} at ${only.pages[0]?.record.url}`;
  return `In place of its pages the crawl got only ${page}, as from a site under maintenance.`;
}
