// The methods that read a crawl's results.
import { abortable, type Results } from "../crawl/read/results.ts";
import type { Crawl as StoredCrawl } from "../crawl/stored/model.ts";
import { ConflictError, UsageError } from "../errors.ts";
import type { ItemDifference, Older } from "../features/index.ts";
import type { Crawls, Reader } from "../service/crawls.ts";
import { differenceRows, itemDifferenceRows, itemRows, linkRows, markdownRows, rowsOf } from "../service/rows.ts";
import { parseJson } from "../spec/json.ts";
import type { Lender } from "./lender.ts";
import type { Crawl, Item } from "./types.ts";

const MARKDOWN_OPTIONS = ["select", "remove", "unique", "chunk", "changed", "onNotice"];
const EXPORT_OPTIONS = ["to", "format", "raw", "table", "key", "name", "sync", "force", ...MARKDOWN_OPTIONS];

export function checkKeys(options: object, known: string[]): void {
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown) throw new UsageError(`unknown option "${unknown}"; the options are ${known.join(", ")}`);
}

async function olderOf(id: string | undefined, crawls: Crawls, { open }: Reader): Promise<Older> {
  if (id === undefined) return open;
  if (typeof id !== "string" || !id)
    throw new UsageError("diff takes the id of an older crawl, or none for the baseline");
  return open(await crawls.find(id));
}

type Readers = Pick<Crawl, "items" | "body" | "links" | "markdown" | "diff" | "diffItems" | "export" | "search">;

export function readers(lender: Lender, crawl: StoredCrawl): Readers {
  /** Gives all that can be read, and only then fails for a damaged pack. */
  const stream = <T>(
    options: object,
    known: string[],
    read: (results: Results, crawls: Crawls, reader: Reader) => AsyncIterable<T>,
  ): AsyncGenerator<T> =>
    lender.stream(async function* (crawls) {
      checkKeys(options, known);
      const reader = crawls.reader();
      yield* read(await reader.open(crawl), crawls, reader);
      if (reader.damage[0]) throw reader.damage[0];
    });

  return {
    items: <Fields>(filter = {}) =>
      stream(filter, ["name"], async function* (results) {
        for await (const json of rowsOf(itemRows(results, filter))) yield parseJson(json, Infinity) as Item<Fields>;
      }),
    links: (filter = {}) => stream(filter, ["broken", "to"], (results) => rowsOf(linkRows(results, filter))),
    markdown: (options = {}) =>
      stream(options, MARKDOWN_OPTIONS, (results, { drive: { signal } }) =>
        rowsOf(markdownRows(signal ? abortable(results, signal) : results, { ...options, notice: options.onNotice })),
      ),
    diff: (id, options = {}) =>
      stream(options, ["patch"], async function* (results, crawls, reader) {
        yield* rowsOf(differenceRows(await olderOf(id, crawls, reader), results, options));
      }),
    diffItems: <Fields>(id?: string) =>
      stream({}, [], async function* (results, crawls, reader) {
        for await (const json of rowsOf(itemDifferenceRows(await olderOf(id, crawls, reader), results)))
          yield parseJson(json, Infinity) as ItemDifference<Item<Fields>>;
      }),
    body: (url, request = {}) =>
      lender.call(async (crawls) => {
        checkKeys(request, ["method", "requestBody"]);
        const results = await crawls.results(crawl);
        const page = await results.find(url, request);
        return page?.record.sha256 ? (await results.response(page))?.body : undefined;
      }),
    search: (query, options = {}) =>
      lender.call(async (crawls) => {
        checkKeys(options, ["limit", "onNotice"]);
        const { searchCrawl } = await import("../service/search.ts");
        return searchCrawl(crawls, crawl, query, { ...options, signal: crawls.drive.signal });
      }),
    export: (what, options) =>
      lender.call(async (crawls) => {
        if (typeof options?.to !== "string")
          throw new UsageError('export needs "to": a file, a folder or a database URL');
        checkKeys(options, EXPORT_OPTIONS);
        const { prepareExport } = await import("../export/export.ts");
        const run = await prepareExport(what, { ...options, signal: crawls.drive.signal });
        // Waiting here would start a crawl again that its user has stopped.
        if (!options.force && (await crawls.status(crawl)).state === "running") {
          throw new ConflictError(
            `the crawl "${crawl.id}" has not ended: call wait() before export(), or pass "force"`,
          );
        }
        const { open, damage } = crawls.reader();
        const summary = await run(await open(crawl));
        if (damage[0]) throw damage[0];
        return summary;
      }),
  };
}
