// A site that is down may answer 200 all the same, with one page in the place of all its others.
import type { Results } from "../../crawl/read/results.ts";
import { hostOf } from "../../web/url.ts";
import { isContent } from "../common/bodies.ts";
import type { Holder } from "./fates.ts";

/** Needed only where the target's pages all had one title too, as a single page has. */
const IS_DOWN =
  /maint(?:enance|enimiento)|manuten|wartung|onderhoud|unavailable|under construction|(?:back|coming) (?:soon|shortly)|be (?:right )?back|offline|维护|メンテナンス|техническ/i;

/** In words, if the crawl got one page only, under whatever URLs, and the target has other pages for those. */
export async function standIn(results: Results, { held, idsOf }: Holder): Promise<string | undefined> {
  const [asked, hosts, looks] = [new Set<string>(), new Set<string>(), new Set<string | undefined>()];
  let [title, example] = ["", ""];
  for await (const page of results.pages()) {
    const { url, outcome, charset, sha256 } = page.record;
    if (isContent(page)) {
      [title, example] = [page.record.title ?? "", url];
      // Only HTML has a charset, and a title.
      if (looks.add(charset ? title : sha256).size > 1) return undefined;
    } else if (outcome !== "redirect") continue;
    for (const id of idsOf(page)) asked.add(id);
    hosts.add(hostOf(url));
  }
  const before = new Set<string>();
  let retitled = 0;
  for await (const one of held()) {
    if (one.title === undefined || one.failed || !one.url || !hosts.has(hostOf(one.url))) continue;
    // A CSV cell may have gained a quote.
    const old = one.title.replace(/^'/, "");
    if (before.size < 2) before.add(old);
    if (asked.has(one.id)) retitled += old === title.replace(/^'/, "") ? -1 : 1;
  }
  const isNews = before.size > 1 || (IS_DOWN.test(title) && !IS_DOWN.test([...before].join()));
  if (!example || retitled <= 0 || !isNews) return undefined;
  return `In place of its pages the crawl got only ${JSON.stringify(title)} at ${example}, as from a site under maintenance.`;
}
