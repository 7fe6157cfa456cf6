import { startCrawl } from "../../shared/crawl/control/start.ts";
import { openResults } from "../../shared/crawl/read/results.ts";
import { statusOf } from "../../shared/crawl/read/status.ts";
import { openLocalHome } from "../../shared/homes/local/home.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { scratchFolder } from "./cli.ts";

export async function scratchHome(t) {
  // Registered first, so that it runs before the folder is removed.
  t.after(() => home.close());
  const home = await openLocalHome(scratchFolder(t));
  return home;
}

/** Reads a crawl back. `pages` has the records by URL, without `origin` where it begins with that. */
export async function readBack(home, crawl, origin = "") {
  const results = await openResults(home, crawl);
  const records = [];
  for await (const { record } of results.pages()) records.push(record);
  const pages = Object.fromEntries(records.map((page) => [page.url.replace(`${origin}/`, "/"), page]));
  return { home, crawl, results, records, pages, status: await statusOf(home, crawl) };
}

/** Crawls a site from its root, or as the spec says, in this process: much quicker than through the command line. */
export async function crawlSite(t, { origin }, spec = {}, { home, ...options } = {}) {
  home ??= await scratchHome(t);
  const crawl = await startCrawl(home, await parseSpec({ seeds: [`${origin}/`], ...spec }), options);
  await home.drive(crawl, options);
  return readBack(home, crawl, origin);
}
