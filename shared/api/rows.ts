// The lists whose rows an export or a comparison makes.
import type { Results, StoredPage } from "../crawl/read/results.ts";
import { linkSummary } from "../crawl/read/unchecked.ts";
import type { Crawl, Status } from "../crawl/stored/model.ts";
import type { Clock } from "../crawl/stored/ports.ts";
import { finalUrlOf, type LinkCheck, linkGroups, linkReader } from "../export/links/links.ts";
import { openCursor, pageOf, timeLimit } from "./paging.ts";
import type { BrokenUrl, DiffQuery, LinksQuery, MarkdownQuery, PagingQuery } from "./schemas.ts";

/** How many of the pages that hold a broken link are listed with it. */
export const HOLDERS_LISTED = 5;
/** For one PDF or docx, so that a list still ends in time. */
const DOCUMENT_SECONDS = 10;

/** Rows that can only be made again from their beginning. */
interface Stretch {
  rows: AsyncIterable<string> | Iterable<string>;
  /** The cursor, in the crawl's log, of the stretch that follows. */
  next?: string;
}

interface Listing {
  /** Names the list and whatever decides which rows it has, so that a cursor is good for no other. */
  list: string;
  query: PagingQuery;
  clock: Clock;
  maxElementBytes?: number;
  more?: object;
  stretches(from: string | undefined): AsyncIterable<Stretch> | Iterable<Stretch>;
}

export type Limits = Pick<Listing, "clock" | "maxElementBytes">;

/** A cursor names a stretch, and how many of its rows have been given. */
function listRows({ list, query, clock, stretches, ...paging }: Listing): Promise<Response> {
  const [start, given] = openCursor(list, query.cursor)?.split(" ") ?? [];
  let late = timeLimit(clock);
  async function* placed(): AsyncGenerator<{ json?: string; cursor: string }> {
    let [from, skip] = [start ?? "", Number(given ?? 0)];
    for await (const { rows, next } of stretches(start || undefined)) {
      let count = 0;
      for await (const json of rows) {
        // The way back to the cursor is not counted, or a far one would leave time for one row a call.
        if (++count <= skip) late = timeLimit(clock);
        else yield { json, cursor: `${from} ${count}` };
      }
      if (next === undefined) return;
      [from, skip] = [next, 0];
      yield { cursor: `${from} 0` };
    }
  }
  return pageOf(placed(), { ...paging, list, late: () => late(), limit: query.limit, json: ({ json }) => json });
}

async function* mapped<T>(source: AsyncIterable<T>, pick: (element: T) => object): AsyncGenerator<string> {
  for await (const element of source) yield JSON.stringify(pick(element));
}

function nameOf(list: string, crawl: Crawl, { cursor, limit, ...filters }: PagingQuery): string {
  return `${list} ${crawl.run} ${JSON.stringify(filters)}`;
}

export function listLinks(results: Results, query: LinksQuery, limits: Limits): Promise<Response> {
  const linksOf = linkReader(results, query);
  async function* stretches(cursor: string | undefined): AsyncGenerator<Stretch> {
    for await (const pages of linkGroups(results.links({ cursor }))) {
      yield { rows: mapped(linksOf(pages), ({ link }) => link), next: pages.at(-1)?.cursor };
    }
  }
  return listRows({ ...limits, list: nameOf("links", results.crawl, query), query, stretches });
}

export function listBroken(
  crawl: Crawl,
  { broken, unchecked }: LinkCheck,
  query: PagingQuery,
  limits: Limits,
): Promise<Response> {
  function* rows(): Generator<string> {
    for (const link of broken) {
      const { url, fault: reason, holders, from } = link;
      yield JSON.stringify({ url, reason, finalUrl: finalUrlOf(link), holders, from } satisfies BrokenUrl);
    }
  }
  const list = nameOf("broken", crawl, query);
  const more = { count: broken.length, unchecked, summary: linkSummary(broken.length, unchecked) };
  return listRows({ ...limits, list, query, more, stretches: () => [{ rows: rows() }] });
}

/** Of one page, if it is given. */
export async function listMarkdown(
  results: Results,
  page: StoredPage | undefined,
  query: MarkdownQuery,
  { clock, maxElementBytes }: Limits,
): Promise<Response> {
  const { checkMarkdownOptions, markdownRows } = await import("../export/markdown/markdown.ts");
  const list = nameOf("markdown", results.crawl, query);
  const options = {
    ...query,
    cursor: openCursor(list, query.cursor),
    documentSeconds: DOCUMENT_SECONDS,
    errorRows: true,
  };
  await checkMarkdownOptions(options);
  async function* alone({ cursor }: { cursor?: string } = {}): ReturnType<Results["pages"]> {
    if (page && !cursor) yield { ...page, cursor: "end" };
  }
  const rows = markdownRows(page ? { ...results, pages: alone } : results, options);
  // With `unique` the whole crawl is read before the first row, which must not use up the time for the rows.
  let late: (() => boolean) | undefined;
  const json = ({ row }: { row: object; cursor: string }): string => {
    late ??= timeLimit(clock);
    return JSON.stringify(row);
  };
  return pageOf(rows, { list, maxElementBytes, json, late: () => late?.() === true, limit: query.limit });
}

export async function listDiff(
  older: Results,
  newer: Results,
  status: Status,
  query: DiffQuery,
  limits: Limits,
): Promise<Response> {
  const { diffCrawls } = await import("../features/compare/diff.ts");
  const rows = mapped(diffCrawls(older, newer, status, { patch: query.patch }), (difference) => difference);
  return listRows({ ...limits, list: nameOf("diff", newer.crawl, query), query, stretches: () => [{ rows }] });
}
