import { hash } from "node:crypto";
import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { deserialize, serialize } from "node:v8";
import { keeper, type Pausing } from "../../crawl/read/kept.ts";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { asKey, type NameOption, UsageError } from "../../errors.ts";
import { mayHaveMarkdown, mediaTypeOf } from "../../markdown/documents/formats.ts";
import { counted } from "../../words.ts";
import { isContent, responsesOf, type StoredResponse, sideBySide } from "../common/bodies.ts";
import { partsOfUrl } from "../common/names.ts";
import type { MarkdownChoices } from "../common/options.ts";
import type { NamedFile } from "../disk/folder.ts";
import { FileShelf } from "../disk/shelf.ts";
import type { Table, TableRow } from "../tables/table.ts";
import { MARKDOWN_COLUMNS } from "./columns.ts";
import { convert, type Text } from "./convert.ts";
import { LeftOut } from "./left-out.ts";
import { templatesOf } from "./templates.ts";
import { Groups } from "./unique.ts";

const MIN_CHUNK = 20;

export interface MarkdownOptions extends MarkdownChoices, Pausing {
  /** That of the last row that was taken. */
  cursor?: string;
  /** About how many rows will be taken, if not all. */
  limit?: number;
  /** What one page or document may take. */
  documentSeconds?: number;
  /** Asks for each page's `places`, as `chunk` does. */
  placed?: boolean;
  /** A document that cannot be converted gives a row with `error`. For a reader who hears no notices. */
  errorRows?: boolean;
  /** Hears of each such document. */
  onUnread?(page: StoredPage): void;
  /** Hears that `select` found nothing on any page, as after a redesign, before any page is given. */
  onNoMatch?(): Promise<void>;
  wanted?(page: StoredPage): boolean;
  notice?(text: string): void;
  named?: NameOption;
}

export interface MarkdownRow {
  url: string;
  title: string | null;
  markdown: string;
  description: string | null;
  language: string | null;
  canonical: string | null;
  published: string | null;
  contentType: string;
  sha256: string;
  /** These three only with `chunk`. */
  chunk?: number;
  headings?: string[];
  anchor?: string | null;
  /** Why a document could not be converted. Its `markdown` is then empty. */
  error?: string;
}

export interface PageText {
  page: StoredPage & { cursor: string };
  text: Text;
  error?: string;
}

const removed = ({ remove = [] }: MarkdownOptions): string[] => [remove].flat();

/** Rejects a bad selector or size before any page is read. */
export async function checkMarkdownOptions(options: MarkdownOptions): Promise<void> {
  const { select, chunk, named = asKey } = options;
  if (chunk !== undefined && !(Number.isSafeInteger(chunk) && chunk >= MIN_CHUNK)) {
    throw new UsageError(`${named("chunk")} must be a whole number of characters, ${MIN_CHUNK} or more`);
  }
  if (removed(options).some((selector) => !selector.trim()))
    throw new UsageError(`${named("remove")} needs a CSS selector`);
  if (select === undefined && removed(options).length === 0) return;
  const { toMarkdown } = await import("../../markdown/markdown.ts");
  const page = { url: "http://localhost/", contentType: "text/html", body: Buffer.from("<p>text") };
  await toMarkdown(page, { select, remove: removed(options) });
}

type Conversion = StoredResponse & { text?: Text; failure?: { error: unknown } };

function conversionsOf(
  results: Results,
  options: MarkdownOptions,
  wanted: (page: StoredPage) => boolean,
  known?: FileShelf,
): AsyncGenerator<Conversion> {
  const { select, cursor, documentSeconds, limit } = options;
  const placed = options.placed || options.chunk !== undefined;
  const how = { select, remove: removed(options), encoding: results.spec.encoding, documentSeconds, placed };
  const templateFor = select ? undefined : templatesOf(results);
  async function converted(response: StoredResponse, signal: AbortSignal): Promise<Conversion> {
    const shelved = known?.get(response.page.key);
    if (shelved) return { ...response, text: deserialize(shelved) };
    return convert(response, { ...how, signal, template: await templateFor?.(response.document) }).then(
      (text) => ({ ...response, text }),
      (error) => ({ ...response, failure: { error } }),
    );
  }
  return sideBySide(responsesOf({ ...results, pages: () => results.pages({ cursor }) }, wanted), converted, limit);
}

export async function* textsOf(
  results: Results,
  options: MarkdownOptions,
  known?: FileShelf,
): AsyncGenerator<PageText> {
  const { select, wanted = () => true, notice = () => {} } = options;
  const leftOut = new LeftOut(notice);
  const isWanted = (page: StoredPage): boolean => {
    if (!isContent(page) || !wanted(page)) return false;
    if (!mayHaveMarkdown(page.record)) leftOut.otherType(page.record);
    return mayHaveMarkdown(page.record);
  };
  let empty = 0;
  // The pages that come before the first match wait for it.
  let waiting: PageText[] | undefined = select && options.onNoMatch ? [] : undefined;
  for await (const { page, document, text, failure } of conversionsOf(results, options, isWanted, known)) {
    if (failure) {
      const why = leftOut.failed(document, failure.error);
      options.onUnread?.(page);
      const nothing = { markdown: "", contentType: mediaTypeOf(document.contentType) };
      if (options.errorRows) yield { page: page as PageText["page"], text: nothing, error: why };
    } else if (!text) leftOut.otherType(document);
    if (!text) continue;
    if (text.markdown === "") empty++;
    if (text.warning) notice(`${document.url}: ${text.warning}`);
    const found = { page: page as PageText["page"], text };
    if (waiting && text.contentType.includes("html")) {
      waiting.push(found);
      if (!text.markdown) continue;
      yield* waiting;
      waiting = undefined;
    } else yield found;
  }
  if (waiting?.length) await options.onNoMatch?.();
  yield* waiting ?? [];
  if (empty) notice(`${counted(empty, "page")} had no text${select ? ` in "${select}"` : ""}.`);
  leftOut.tell();
}

const keptGroups = keeper(() => new Groups());

/** Sorts the pages from a place on into groups. A page is a repeat of any page of the crawl, wanted or not. */
async function* group(
  results: Results,
  options: MarkdownOptions,
  groups: Groups,
  cursor?: string,
  shelf?: FileShelf,
): AsyncGenerator<string> {
  const { select, remove, documentSeconds, placed, chunk } = options;
  for await (const { page, text } of textsOf(results, {
    select,
    remove,
    documentSeconds,
    cursor,
    ...(shelf && { placed, chunk }),
  })) {
    groups.add(page, text);
    shelf?.put(page.key, serialize(text));
    yield page.cursor;
  }
}

async function* withoutRepeats(
  results: Results,
  options: MarkdownOptions,
  groups: Groups,
  shelf?: FileShelf,
): AsyncGenerator<PageText> {
  const { wanted = () => true, notice, named = asKey } = options;
  const keys = groups.repeats();
  yield* textsOf(results, { ...options, wanted: (page) => !keys.has(page.key) && wanted(page) }, shelf);
  if (keys.size) notice?.(`${named("unique")} left out ${counted(keys.size, "page")}.`);
}

async function* uniqueTextsOf(results: Results, options: MarkdownOptions): AsyncGenerator<PageText> {
  // Every page is converted before one is given. The texts wait on the shelf, and are not made twice.
  const [groups, shelf] = [new Groups(), new FileShelf()];
  try {
    for await (const _ of group(results, options, groups, undefined, shelf));
    yield* withoutRepeats(results, options, groups, shelf);
  } finally {
    shelf.close();
  }
}

export function rowOf({ page, text, error }: PageText, markdown = text.markdown): MarkdownRow {
  const { title = null, description = null, language = null, canonical = null, published = null, contentType } = text;
  const sha256 = hash("sha256", markdown);
  const { url } = page.record;
  const row = { url, title, markdown, description, language, canonical, published, contentType, sha256 };
  return error ? { ...row, error } : row;
}

/** Each `cursor` resumes after its row, and each `key` is the same in every export. */
export async function* markdownRows(
  results: Results,
  options: MarkdownOptions = {},
  texts: (results: Results, options: MarkdownOptions) => AsyncIterable<PageText> = options.unique
    ? uniqueTextsOf
    : textsOf,
): AsyncGenerator<{ row: MarkdownRow; page: StoredPage; key: string; cursor: string }> {
  // Within a page, a cursor is that of the page before and the number of chunks taken.
  let [, before = "", taken = "0"] = /^(.*?)(?:\.(\d{1,9}))?$/s.exec(options.cursor ?? "") ?? [];
  const source = texts(results, { ...options, cursor: before || undefined });
  for await (const found of source) {
    const { page } = found;
    if (options.chunk === undefined || found.error) {
      yield { row: rowOf(found), page, key: page.key, cursor: page.cursor };
      [before, taken] = [page.cursor, "0"];
      continue;
    }
    const { chunksOf } = await import("../../markdown/chunks.ts");
    const chunks = chunksOf(found.text.markdown, options.chunk, found.text.places);
    for (const [chunk, { markdown, ...place }] of chunks.entries()) {
      if (chunk < Number(taken)) continue;
      const cursor = chunk === chunks.length - 1 ? page.cursor : `${before}.${chunk + 1}`;
      yield { row: { ...rowOf(found, markdown), chunk, ...place }, page, key: `${chunk} ${page.key}`, cursor };
    }
    [before, taken] = [page.cursor, "0"];
  }
}

/** For a reader who may take the rows in many calls. With no row it only marks a pause. */
export async function* markdownWalk(
  results: Results,
  options: MarkdownOptions,
): AsyncGenerator<{ row?: MarkdownRow; cursor: string }> {
  if (!options.unique || options.limit === undefined) return yield* markdownRows(results, options);
  const name = JSON.stringify([options.select, removed(options)]);
  const groups = await keptGroups(
    results,
    name,
    (found, range, place) => group(results.within(range), options, found, place),
    options,
  );
  if (groups) yield* markdownRows(results, options, (...given) => withoutRepeats(...given, groups));
  else yield { cursor: options.cursor ?? "" };
}

export function markdownTable(results: Results, options: MarkdownOptions): Table {
  async function* rows(): AsyncGenerator<TableRow> {
    for await (const { row, key, page } of markdownRows(results, options)) {
      yield { json: JSON.stringify(row), key, page: page.key };
    }
  }
  const chunks = options.chunk === undefined ? [] : ["chunk", "headings", "anchor"];
  return { columns: [...MARKDOWN_COLUMNS, ...chunks, ...(options.errorRows ? ["error"] : [])], rows: rows() };
}

/** A JSON string is a YAML one, but for a few characters that YAML forbids or takes for line breaks. */
const yamlText = (text: string | null): string =>
  JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029\ufffe\uffff]/g, " ");

/** Whether the file starts with the front matter that an export gives this page. */
async function hasFrontMatter(file: string, url: string): Promise<boolean> {
  const [rule, first, title, time] = String(await buffer(createReadStream(file, { end: 2 ** 16 }))).split("\n", 4);
  return rule === "---" && first === `url: ${yamlText(url)}` && /^title: .*\nfetchedAt: "/.test(`${title}\n${time}`);
}

export async function* markdownFiles(results: Results, options: MarkdownOptions): AsyncGenerator<NamedFile> {
  for await (const { row, page } of markdownRows(results, options)) {
    const { url, title, markdown, description, language, canonical, published } = row;
    const stated = Object.entries({ description, language, canonical, published }).filter(([, text]) => text);
    const fields = [...Object.entries({ url, title, fetchedAt: page.record.fetchedAt ?? null }), ...stated];
    yield {
      parts: partsOfUrl(url, (own) => (/^\.(?:x?html?|md)$/i.test(own) ? ".md" : `${own}.md`)),
      key: page.key,
      title: title ?? "",
      isEarlier: (file) => hasFrontMatter(file, url),
      data: `---\n${fields.map(([name, text]) => `${name}: ${yamlText(text)}\n`).join("")}---\n\n${markdown.trimEnd()}\n`,
    };
  }
}
