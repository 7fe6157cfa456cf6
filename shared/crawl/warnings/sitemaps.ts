import { hostOf, originOf } from "../../web/url.ts";
import type { Check } from "./check.ts";

const SITEMAPS_CHECKED = 200;
const SITEMAPS_SHOWN = 3;

/** One URL for each folder, since scope tells no more apart. */
function samples(urls: string[]): string[] {
  const folderOf = (url: string): string => url.slice(0, url.split("?", 1)[0]?.lastIndexOf("/"));
  return [...new Map(urls.map((url) => [folderOf(url), url])).values()];
}

/** Sitemaps that list only pages which the crawl may not follow, as when they name the site's twin with `www`. */
export const sitemapsOutside: Check = (spec) => {
  const sitemaps = new Map<string, string[]>();
  let unchecked = false;
  async function read(key: string, listed: string[] | undefined): Promise<void> {
    if (listed)
      sitemaps.set(
        key,
        spec.scope === "prefix" ? samples(listed) : [...new Map(listed.map((url) => [hostOf(url), url])).values()],
      );
  }
  return {
    see({ key, entry, page }, found) {
      if (!spec.sitemaps || page.outcome !== "ok") return undefined;
      if (entry.role !== "sitemap" && (entry.role !== "seed" || page.charset !== undefined)) return undefined;
      unchecked ||= sitemaps.size >= SITEMAPS_CHECKED;
      return unchecked ? undefined : found().then(({ listed }) => read(key, listed));
    },
    async warnings({ scope, store }) {
      const rows = sitemaps.size ? await store.rows([...sitemaps.keys()], "strong") : [];
      const outside = [...sitemaps].filter(([, urls], index) =>
        urls.every((url) => !scope.locate(url, rows[index]?.reach.moved)),
      );
      // A site's other sitemaps are rightly outside of one folder.
      if (spec.scope === "prefix" && (unchecked || outside.length < sitemaps.size)) return [];
      return outside.slice(0, SITEMAPS_SHOWN).map(([sitemap, [url = ""]]) => ({
        code: "sitemap-out-of-scope",
        message: `Every page of the sitemap ${sitemap} is out of scope, such as ${url}.`,
        remedy: `To crawl them, choose a wider \`scope\`, or add the seed ${originOf(url)}/.`,
        fix: { seeds: [`${originOf(url)}/`] },
      }));
    },
  };
};
