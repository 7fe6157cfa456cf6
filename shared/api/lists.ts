import QuickLRU from "quick-lru";
import type { Results } from "../crawl/read/results.ts";
import { readDefinition } from "../crawl/stored/definition.ts";
import type { Crawl, PageRecord } from "../crawl/stored/model.ts";
import type { Clock, Ports } from "../crawl/stored/ports.ts";
import { NotFoundError } from "../errors.ts";
import { legible, unescaped } from "../web/legible.ts";
import { listReply, openCursor, pageOf, sealCursor, timeLimit } from "./paging.ts";
import type { CrawlStatus, CrawlsQuery, Histograms, ItemsQuery, PagesQuery } from "./schemas.ts";

/** Pages counted in one call, which bounds its answer too. */
const MAX_COUNTED = 20_000;

const MAX_SITE_LENGTH = 300;

/** By run. A spec never changes, and may be large, while the dashboard asks for the list each second. */
const sites = new QuickLRU<string, string>({ maxSize: 1000 });

async function siteOf({ blobs }: Ports, { run }: Crawl): Promise<string | undefined> {
  if (!sites.has(run)) {
    // One spec that cannot be read must not cost the whole list.
    const [seed] = (await readDefinition(blobs, run).catch(() => undefined))?.spec.seeds ?? [];
    if (seed) sites.set(run, (typeof seed === "string" ? seed : seed.url).slice(0, MAX_SITE_LENGTH));
  }
  return sites.get(run);
}

export async function listCrawls(
  ports: Ports,
  query: CrawlsQuery,
  statusOf: (crawl: Crawl) => Promise<CrawlStatus>,
): Promise<Response> {
  const place = openCursor("crawls", query.cursor)?.split(" ");
  const after = place && { createdAt: Number(place[0]), run: place[1] ?? "" };
  const found = await ports.catalog.list(query.limit + 1, after);
  const crawls = found.slice(0, query.limit);
  const statuses = await Promise.all(
    crawls.map((crawl) =>
      statusOf(crawl).then(
        async (status) => ({ ...status, site: await siteOf(ports, crawl) }),
        (error) => {
          // It is being deleted.
          if (!(error instanceof NotFoundError)) throw error;
        },
      ),
    ),
  );
  const last = found.length > query.limit ? crawls.at(-1) : undefined;
  return listReply(
    statuses.flatMap((status) => (status ? [JSON.stringify(status)] : [])),
    last ? sealCursor("crawls", `${last.createdAt} ${last.run}`) : null,
  );
}

function pageFilter(query: PagesQuery): (page: Omit<PageRecord, "hops" | "parent">) => boolean {
  const type = query.type?.toLowerCase();
  const q = query.q?.toLowerCase();
  // A search for `图片` finds `%E5%9B%BE%E7%89%87`, and so does one for a URL as the dashboard shows it.
  const spellings = (url: string): string[] => (url.includes("%") ? [url, unescaped(url), legible(url)] : [url]);
  return (page) =>
    (!query.outcome || page.outcome === query.outcome) &&
    (!query.status || page.status === query.status) &&
    (!query.change || page.change === query.change) &&
    (!type || (page.contentType ?? "").toLowerCase().startsWith(type)) &&
    (!q || [...spellings(page.url), page.title ?? ""].some((text) => text.toLowerCase().includes(q)));
}

export async function listPages(results: Results, clock: Clock, query: PagesQuery): Promise<Response> {
  const list = `pages ${results.crawl.run}`;
  const cursor = openCursor(list, query.cursor);
  const late = timeLimit(clock);
  const matches = pageFilter(query);
  // Once time is up any page will do, since only a page that is let through has a cursor.
  return pageOf(results.pages({ cursor, where: (page) => matches(page) || late() }), {
    list,
    late,
    limit: query.limit,
    json: ({ record }) =>
      matches(record) && (query.hops ?? record.hops) === record.hops ? JSON.stringify(record) : undefined,
  });
}

export async function listItems(
  results: Results,
  clock: Clock,
  query: ItemsQuery,
  maxElementBytes?: number,
): Promise<Response> {
  const list = `items ${results.crawl.run}`;
  const cursor = openCursor(list, query.cursor);
  const late = timeLimit(clock);
  return pageOf(results.items({ cursor }), {
    list,
    late,
    maxElementBytes,
    limit: query.limit,
    json: ({ json }) => (query.name === undefined || JSON.parse(json)._name === query.name ? json : undefined),
  });
}

export async function countPages(results: Results, clock: Clock, from: string | undefined): Promise<Histograms> {
  const list = `histograms ${results.crawl.run}`;
  let place = openCursor(list, from);
  const late = timeLimit(clock);
  const hops: Record<string, number> = {};
  const seconds: Record<string, number> = {};
  let counted = 0;
  let more = false;
  for await (const { record, cursor } of results.pages({ cursor: place })) {
    hops[record.hops] = (hops[record.hops] ?? 0) + 1;
    if (record.fetchedAt) {
      const second = Math.floor(Date.parse(record.fetchedAt) / 1000);
      seconds[second] = (seconds[second] ?? 0) + 1;
    }
    place = cursor;
    more = ++counted === MAX_COUNTED || late();
    if (more) break;
  }
  return { hops, seconds, cursor: place === undefined ? null : sealCursor(list, place), more };
}
