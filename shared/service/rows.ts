// A crawl's results as typed rows. Each walk can stop at any row, and go on from its cursor in another call.
import { mustFind, type Results, type Which } from "../crawl/read/results.ts";
import type { PageRecord } from "../crawl/stored/model.ts";
import { asKey } from "../errors.ts";
import { checkCompared, isChanged } from "../export/common/bodies.ts";
import { type Link, type LinkFilter, linkGroups, linkReader } from "../export/links/links.ts";
import type { MarkdownOptions, MarkdownRow } from "../export/markdown/markdown.ts";
import { openGuard } from "../export/tables/guard.ts";
import { type Difference, loadDiff, type Older } from "../features/index.ts";
import { legible, unescaped } from "../web/legible.ts";

/** `cursor` resumes after it. With no row it only marks progress, so that a filter that matches little can be left. */
export interface Placed<Row> {
  row?: Row;
  cursor: string;
}

type Walk<Row> = AsyncGenerator<Placed<Row>>;
type From = { cursor?: string };

export async function* rowsOf<Row>(walk: AsyncIterable<Placed<Row>>): AsyncGenerator<Row> {
  for await (const { row } of walk) if (row !== undefined) yield row;
}

/** For rows that can only be made again from their beginning: a cursor is the number of rows that were taken. */
export async function* numbered<Row>(rows: AsyncIterable<Row> | Iterable<Row>, cursor = "0"): Walk<Row> {
  let count = 0;
  for await (const row of rows) if (++count > Number(cursor)) yield { row, cursor: String(count) };
}

export interface PageFilter extends Partial<Pick<PageRecord, "outcome" | "status" | "change" | "hops">> {
  /** The start of the content type. */
  type?: string;
  /** Text in the URL or title, in any case. */
  q?: string;
}

/** Once `late` says so, pages that do not match mark progress too, which costs a read of their rows. */
export async function* pageRows(results: Results, query: PageFilter & From & { late?(): boolean }): Walk<PageRecord> {
  const [type, q] = [query.type?.toLowerCase(), query.q?.toLowerCase()];
  // A search for `图片` finds `%E5%9B%BE%E7%89%87`, and so does one for a URL as the dashboard shows it.
  const spellings = (url: string): string[] => (url.includes("%") ? [url, unescaped(url), legible(url)] : [url]);
  const matches = (page: Omit<PageRecord, "hops" | "parent">): boolean =>
    (!query.outcome || page.outcome === query.outcome) &&
    (!query.status || page.status === query.status) &&
    (!query.change || page.change === query.change) &&
    (!type || (page.contentType ?? "").toLowerCase().startsWith(type)) &&
    (!q || [...spellings(page.url), page.title ?? ""].some((text) => text.toLowerCase().includes(q)));
  const pages = results.pages({ cursor: query.cursor, where: (page) => query.late?.() || matches(page) });
  for await (const { record, cursor } of pages) {
    yield { row: matches(record) && (query.hops ?? record.hops) === record.hops ? record : undefined, cursor };
  }
}

/** Each is JSON text, which keeps big integers exact. */
export async function* itemRows(results: Results, { name, cursor }: { name?: string } & From): Walk<string> {
  for await (const item of results.items({ cursor })) {
    yield {
      row: name === undefined || JSON.parse(item.json)._name === name ? item.json : undefined,
      cursor: item.cursor,
    };
  }
}

/** A cursor names a group of pages, and how many of its links were taken. */
export async function* linkRows(results: Results, query: LinkFilter & From): Walk<Link> {
  const linksOf = linkReader(results, query);
  let [group = "", taken] = query.cursor?.split(" ") ?? [];
  for await (const pages of linkGroups(results.links({ cursor: group || undefined }))) {
    for await (const { row, cursor } of numbered(linksOf(pages), taken))
      yield { row: row?.link, cursor: `${group} ${cursor}` };
    [group, taken] = [pages.at(-1)?.cursor ?? "", "0"];
    yield { cursor: `${group} 0` };
  }
}

/** Of the page at `url`, if that is given. A document that cannot be converted has a row with `error`. */
export async function* markdownRows(
  results: Results,
  { url, changed, ...query }: MarkdownOptions & Which & { url?: string },
): Walk<MarkdownRow> {
  const markdown = await import("../export/markdown/markdown.ts");
  await markdown.checkMarkdownOptions(query);
  if (changed) checkCompared(results, asKey);
  // It tells of a crawl that is not good.
  if (query.notice) await openGuard(results, { notice: query.notice });
  const page = url === undefined ? undefined : await mustFind(results, url, query);
  async function* alone({ cursor }: From = {}): ReturnType<Results["pages"]> {
    if (page && !cursor) yield { ...page, cursor: "end" };
  }
  yield* markdown.markdownRows(page ? { ...results, pages: alone } : results, {
    ...query,
    errorRows: true,
    wanted: ({ record }) => !changed || isChanged(record),
  });
}

export async function* differenceRows(
  older: Older,
  newer: Results,
  { cursor, ...options }: { patch?: boolean; notice?(text: string): void } & From,
): Walk<Difference> {
  yield* numbered((await loadDiff()).pageDifferences(older, newer, options), cursor);
}

/** Each is the JSON text of an `ItemDifference`. */
export async function* itemDifferenceRows(older: Older, newer: Results, { cursor }: From = {}): Walk<string> {
  yield* numbered((await loadDiff()).itemDifferences(older, newer), cursor);
}
