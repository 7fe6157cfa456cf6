// A site that changes from night to night, crawled in this process.
import { adaptFetcher } from "../../../shared/library/fetcher.ts";
import { crawlSite, scratchHome } from "../../support/local.ts";
import { html } from "../../support/site.ts";

export const ORIGIN = "https://shop.test";
export const TITLES = { fields: { title: "title" } };
export const DOWN = "<title>Back soon</title><p>We are working on the site.";

export const numbered = (count, prefix = "/p") => Array.from({ length: count }, (_, n) => `${prefix}${n}`);

/** A page is a list of its links, a status, or an answer. Any other path is a page with no links. */
export async function nights(t, common = {}) {
  const home = await scratchHome(t);
  async function night(pages, spec = {}, origin = ORIGIN) {
    const fetcher = adaptFetcher(({ url }) => {
      const path = url.replace(/^https:\/\/[^/]+/, "");
      const page = pages[path] ?? pages["*"] ?? [];
      if (typeof page === "number") return { status: page };
      return Array.isArray(page) ? `${html(path, ...page)}<p>The text of ${path}` : page;
    });
    const all = { retries: 0, robots: false, extract: [TITLES], ...common, ...spec };
    return (await crawlSite(t, { origin }, all, { fetcher, home })).results;
  }
  return { home, night };
}
