// A crawl's results as typed rows. Each walk can stop at any row, and go on from its cursor in another call.
import { lookup } from "mime-types";
import { findBaseline } from "../crawl/read/changes.ts";
import { mustFind, type Results, type StoredPage, type Which } from "../crawl/read/results.ts";
import type { PageRecord } from "../crawl/stored/model.ts";
import { asKey, UsageError } from "../errors.ts";
import { checkCompared, isChanged } from "../export/common/bodies.ts";
import type { MarkdownOptions, MarkdownRow } from "../export/markdown/markdown.ts";
import { openGuard } from "../export/tables/guard.ts";
import type { ItemsOptions } from "../export/tables/items.ts";
import { type Difference, loadDiff, type Older, type Paging } from "../features/index.ts";
import { isUntyped } from "../web/file-types.ts";
import { legible, unescaped } from "../web/legible.ts";
import { whyChanged } from "./why-changed.ts";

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

export interface PageFilter extends Partial<Pick<PageRecord, "outcome" | "status" | "change" | "hops">> {
  /** Only this page. */
  url?: string;
  /** The start of the content type. For a file that was served as bytes, its name or its use decides. */
  type?: string;
  /** Whether it was read as HTML, whatever its content type. */
  html?: boolean;
  /** Text in the URL or title, in any case. */
  q?: string;
}

/** The same results, with this page alone. */
const only = (results: Results, page?: StoredPage): Results => ({
  ...results,
  async *pages({ cursor } = {}) {
    if (page && !cursor) yield { ...page, cursor: "end" };
  },
});

function typesOf({ role, record: { contentType = "", sha256, saveAs, url } }: StoredPage): string[] {
  if (!sha256 || !isUntyped(contentType)) return [contentType.toLowerCase()];
  return [contentType.toLowerCase(), role === "image" ? "image/" : lookup(saveAs ?? new URL(url).pathname) || ""];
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
    // Only HTML has a charset.
    (query.html === undefined || query.html === (page.charset !== undefined)) &&
    (!type || page.contentType?.toLowerCase().startsWith(type) || isUntyped(page.contentType)) &&
    (!q || [...spellings(page.url), page.title ?? ""].some((text) => text.toLowerCase().includes(q)));
  const source = query.url === undefined ? results : only(results, await results.find(query.url));
  for await (const page of source.pages({ cursor: query.cursor, where: (page) => query.late?.() || matches(page) })) {
    const { record, cursor } = page;
    const fits =
      (query.hops ?? record.hops) === record.hops && (!type || typesOf(page).some((one) => one.startsWith(type)));
    yield { row: matches(record) && fits ? record : undefined, cursor };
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

/** Each call makes them from the first page on. */
const MAX_EXTRACTED = 2000;

/** The items that other rules make of the stored pages. */
export async function* extractedRows(
  results: Results,
  { cursor, ...rules }: Pick<ItemsOptions, "name" | "extract" | "requests" | "notice"> & From,
): Walk<string> {
  if (!/^\d*$/.test(cursor ?? "")) throw new UsageError("the cursor is of the crawl's own items");
  const { itemsTable } = await import("../export/tables/items.ts");
  const unguarded = { fail: rules.notice, check: async () => {}, onUnread() {} };
  const { rows } = await itemsTable(results, { ...rules, ...unguarded, wanted: () => true, named: asKey });
  // A cursor is the number of rows that were taken.
  let count = 0;
  for await (const { json } of rows) {
    if (++count <= Number(cursor ?? 0)) continue;
    if (count > MAX_EXTRACTED)
      return rules.notice(`The list ends after ${MAX_EXTRACTED} items. A download has them all.`);
    yield { row: json, cursor: String(count) };
  }
}

export { linkRows } from "../export/links/links.ts";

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
  yield* markdown.markdownWalk(page ? only(results, page) : results, {
    ...query,
    unique: query.unique && !page,
    errorRows: true,
    wanted: ({ record }) => !changed || isChanged(record),
  });
}

export async function* differenceRows(
  older: Older,
  newer: Results,
  { explain, ...options }: { patch?: boolean; explain?: boolean; notice?(text: string): void } & Paging,
): Walk<Difference & { why?: string }> {
  const rows = (await loadDiff()).pageDifferences(older, newer, options);
  if (!explain) return yield* rows;
  const baseline = await findBaseline(newer.ports, newer.crawl);
  const earlier = typeof older === "function" ? baseline && (await older(baseline)) : older;
  for await (const { row, cursor } of rows) {
    if (!row) {
      yield { cursor };
      continue;
    }
    const { url, method = "GET", requestBody = "" } = row;
    const [before, after] = await Promise.all([earlier, newer].map((one) => one?.find(url, { method, requestBody })));
    const why = earlier
      ? whyChanged(row, before?.record, after?.record)
      : "The earlier crawl has been deleted, and its version with it.";
    yield { row: { ...row, why }, cursor };
  }
}

/** Each is the JSON text of an `ItemDifference`. */
export async function* itemDifferenceRows(older: Older, newer: Results, paging?: Paging): Walk<string> {
  yield* (await loadDiff()).itemDifferences(older, newer, paging);
}
