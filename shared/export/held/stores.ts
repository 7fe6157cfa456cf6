// Joins an export to the review of its target, and tells a database or a folder what to remove.

import { isBlank, listName } from "../../crawl/read/missed.ts";
import type { StoredPage } from "../../crawl/read/results.ts";
import { shortHash } from "../../crawl/stored/keys.ts";
import { isMissed } from "../../crawl/warnings/losses.ts";
import { isList } from "../../extract/compare/item-key.ts";
import { emittingRules } from "../../spec/rules.ts";
import { isContent } from "../common/bodies.ts";
import { type Held, idOf, idsInFolder, idsInTable, KeySet } from "../common/held.ts";
import type { FolderOptions } from "../disk/folder.ts";
import type { ItemsOptions } from "../tables/items.ts";
import { type HeldRow, PAGE_COLUMN, type Table, type TableRow } from "../tables/table.ts";
import { emptiedField } from "./emptied.ts";
import type { Holder } from "./fates.ts";
import { type Removal, type Review, refuse, reviewFile, reviewStore } from "./review.ts";

/** An export while it reads one crawl. */
export interface Writing
  extends Review,
    Pick<ItemsOptions, "name" | "changed" | "key" | "extract" | "requests" | "hooks" | "wanted"> {
  what: string;
  /** The URLs of the pages that this export could make nothing of, by their keys. */
  unread: Map<string, string>;
  onRemoved(count: number): void;
}

type Rows = (fields: string[]) => AsyncIterable<HeldRow>;

/** The column with the URL of a row's page, where that is not `url`. */
const URL_COLUMNS: Partial<Record<string, string>> = { items: "_url", links: "from" };
const HAS_EVERY_PAGE = ["markdown", "llms", "links", "mirror"];
const HAS_TITLES = ["markdown", "llms", "pages"];

const urlIn = (value: unknown): string | undefined =>
  typeof value === "string" && /^https?:\/\/[^/]+\//.test(value) ? value : undefined;

const isHooked = ({ what, results, extract, hooks }: Writing): boolean =>
  what === "items" && Boolean(extract ? hooks : results.spec.hooks);

/** Whether the export has all that there is of this page. One that failed keeps what the target has. */
function covers({ wanted, unread, extract }: Writing, page: StoredPage, gave: boolean): boolean {
  const { outcome, sha256 } = page.record;
  // A rendered page whose own request failed is `ok`, and may be empty for that reason alone. So is a blank one.
  if ((page.rendering?.missed || isBlank(page.record)) && !gave) return false;
  const isRead = outcome === "ok" || (extract !== undefined && isContent(page));
  return isRead && sha256 !== undefined && wanted(page) && !unread.has(page.key);
}

function holderOfRows(job: Writing, rowsOf: Rows): Holder {
  const { what, name } = job;
  const [column, hooked, titled] = [URL_COLUMNS[what] ?? "url", isHooked(job), HAS_TITLES.includes(what)];
  async function* held(): AsyncGenerator<Held> {
    let last: Held | undefined;
    for await (const row of rowsOf([column, PAGE_COLUMN, "_name", ...(titled ? ["title", "outcome"] : [])])) {
      const [url, page] = [urlIn(row[column]), row[PAGE_COLUMN] as string | null | undefined];
      if ((name !== undefined && row._name !== name) || (!page && !url)) continue;
      const id = page ?? (last && url === last.url ? last.id : shortHash(url as string));
      last = {
        id,
        // A hook may have written any URL there.
        url: !hooked || page === shortHash(url ?? "") ? url : undefined,
        title: titled ? String(row.title ?? "") : undefined,
        failed: what === "pages" ? row.outcome !== "ok" : what === "warc" && !/^2/.test(String(row.status)),
      };
      yield last;
    }
  }
  return { held, idsOf: idsInTable, hasEveryPage: HAS_EVERY_PAGE.includes(what), lacksTitles: what in URL_COLUMNS };
}

/** Whoever makes the items anew has the rules in view. */
async function reviewFields(job: Writing, rowsOf: Rows): Promise<void> {
  if (job.what === "items" && job.protects && !job.extract)
    await refuse(job, await emptiedField(job.results, job.name, rowsOf));
}

/** Rejects if the file must stay as it is. With `changed` it is meant to have only a few of the pages. */
export async function beforeFile(job: Writing, rowsOf: Rows): Promise<void> {
  if (job.changed) return;
  await reviewFile(job, holderOfRows(job, rowsOf));
  await reviewFields(job, rowsOf);
}

/**
 * The `_name`s of the keyed items that may have moved to a page which the crawl missed. A crawl that was compared with
 * its baseline knows the very items: see `Table.leftOut`. For any other, the table shows which rules have such a page.
 */
async function namesInDoubt(job: Writing, rowsOf: Rows, removal: Removal): Promise<Set<unknown>> {
  const { what, results, extract, requests = [], key, notice } = job;
  const names = new Set<unknown>();
  if (what !== "items" || (!extract && (await results.status()).changes)) return names;
  const rules = emittingRules(extract ? { seeds: requests, extract } : results.spec);
  const mayMove = (name: unknown): boolean => {
    const named = rules.filter((rule) => (rule.name ?? null) === name);
    return named.length ? named.some((rule) => isList(rule) && (key ?? rule.key) !== undefined) : key !== undefined;
  };
  if (key === undefined && !rules.some((rule) => rule.key)) return names;
  const broken = new Set<string>();
  for await (const { record } of results.pages({ where: isMissed })) broken.add(listName(record.url));
  for await (const row of rowsOf(["_url", PAGE_COLUMN, "_name"])) {
    const [url, name] = [String(row._url), row._name ?? null];
    if (names.has(name) || !mayMove(name)) continue;
    if (removal.isMissed(String(row[PAGE_COLUMN] ?? shortHash(url))) || (broken.size && broken.has(listName(url))))
      names.add(name);
  }
  if (names.size)
    notice("Kept the items that have left their pages, since the crawl missed a page to which they may have moved.");
  return names;
}

/** Has the table's rows replace those of the same pages. Rejects, now or at the rows' end, if the database must stay. */
export async function beforeDatabase(job: Writing, rowsOf: Rows, table: Table): Promise<Table> {
  const { what, results, name, onRemoved } = job;
  const removal = await reviewStore(job, holderOfRows(job, rowsOf));
  await reviewFields(job, rowsOf);
  // A page has one record, which takes the place of its old one.
  if (what === "pages" && !removal) return table;
  const withRows = new Set<string | undefined>();
  const isCovered = (page: StoredPage): boolean => covers(job, page, withRows.has(page.key));
  async function* rows(): AsyncGenerator<TableRow> {
    for await (const row of table.rows) {
      withRows.add(row.page);
      yield row;
    }
    const emptied: string[] = [];
    for await (const page of removal ? results.pages() : [])
      if (!withRows.has(page.key) && isCovered(page) && removal?.holds(idOf(page))) emptied.push(page.record.url);
    await removal?.check(emptied);
  }
  const how = { urlColumn: URL_COLUMNS[what] ?? "url", hooked: isHooked(job), isGone: removal?.isGone };
  const keptNames = removal && (await namesInDoubt(job, rowsOf, removal));
  return {
    ...table,
    rows: removal || results.spec.render ? rows() : table.rows,
    replacing: { ...how, results, name, keptNames, covers: isCovered, onRemoved },
  };
}

/** Rejects if the folder must stay as it is. */
export async function beforeFolder(job: Writing, root: string): Promise<FolderOptions> {
  const { what, results, notice, onRemoved } = job;
  async function* held(): AsyncGenerator<Held> {
    for (const { page, url, title } of await (await import("../disk/manifest.ts")).listedBy(root, what)) {
      // A mirror's entrance is of no page.
      if (url === undefined || urlIn(url)) yield { id: page, url, title };
    }
  }
  async function* keys(): AsyncGenerator<string> {
    for await (const { key } of results.pages()) yield key;
  }
  async function covered(): Promise<(page: string) => boolean> {
    const ids = new KeySet();
    for await (const page of results.pages()) if (covers(job, page, false)) ids.add(shortHash(page.key));
    return (id) => job.isSound() && ids.has(id);
  }
  const holder = { held, idsOf: idsInFolder, hasEveryPage: HAS_EVERY_PAGE.includes(what), strays: what !== "markdown" };
  const removal = await reviewStore(job, holder);
  return { by: what, keys, notice, pruning: removal && { isGone: removal.isGone, covered, onRemoved } };
}
