// The methods that read a crawl's results. Each loads its export only when it is called.
import { openResults, type Results } from "../crawl/read/results.ts";
import { counterOf, findCrawl, statusOf } from "../crawl/read/status.ts";
import type { Crawl as StoredCrawl } from "../crawl/stored/model.ts";
import type { Home } from "../crawl/stored/ports.ts";
import { ConflictError, UsageError } from "../errors.ts";
import { parseJson } from "../spec/json.ts";
import type { Lender } from "./lender.ts";
import type { Crawl, Item } from "./types.ts";

const MARKDOWN_OPTIONS = ["select", "remove", "unique", "chunk", "changed", "onNotice"];
const EXPORT_OPTIONS = ["to", "format", "raw", "table", "key", "name", "force", ...MARKDOWN_OPTIONS];

export function checkKeys(options: object, known: string[]): void {
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown) throw new UsageError(`unknown option "${unknown}"; the options are ${known.join(", ")}`);
}

type Readers = Pick<Crawl, "items" | "body" | "links" | "markdown" | "diff" | "export">;

export function readers(lender: Lender, crawl: StoredCrawl, signal?: AbortSignal): Readers {
  /** Gives all that can be read, and only then fails for a damaged pack. */
  const stream = <T>(
    read: (results: Results, home: Home, onDamage: (error: Error) => void) => AsyncIterable<T>,
  ): AsyncGenerator<T> =>
    lender.stream(async function* (home) {
      // So that a deleted crawl is told as such, and not as a missing object.
      await counterOf(home, crawl);
      const damage: Error[] = [];
      const onDamage = (error: Error): number => damage.push(error);
      yield* read(await openResults(home, crawl, onDamage), home, onDamage);
      if (damage[0]) throw damage[0];
    });

  async function once<T>(read: (results: Results) => Promise<T>): Promise<T> {
    let value: T | undefined;
    for await (value of stream(async function* (results) {
      yield await read(results);
    }));
    return value as T;
  }

  return {
    items: () =>
      stream(async function* (results) {
        for await (const { json } of results.items()) yield parseJson(json, Infinity) as Item;
      }),
    body: (url, request = {}) =>
      once(async (results) => {
        checkKeys(request, ["method", "requestBody"]);
        const page = await results.find(url, request);
        return page?.record.sha256 ? (await results.response(page))?.body : undefined;
      }),
    links: (filter = {}) =>
      stream(async function* (results) {
        checkKeys(filter, ["broken", "to"]);
        const { linksTable } = await import("../export/links/links.ts");
        for await (const { json } of linksTable(results, () => true, filter).rows) yield JSON.parse(json);
      }),
    markdown: (options = {}) =>
      stream(async function* (results) {
        checkKeys(options, MARKDOWN_OPTIONS);
        const { printedRows } = await import("../export/printed.ts");
        for await (const json of printedRows(results, "markdown", { ...options, signal })) yield JSON.parse(json);
      }),
    diff: (id, options = {}) =>
      stream(async function* (results, home, onDamage) {
        if (typeof id !== "string" || !id) throw new UsageError("diff needs the id of an older crawl");
        checkKeys(options, ["patch"]);
        const { diffCrawls } = await import("../features/compare/diff.ts");
        const older = await openResults(home, await findCrawl(home, id), onDamage);
        yield* diffCrawls(older, results, await statusOf(home, crawl), options);
      }),
    async export(what, options) {
      if (typeof options?.to !== "string")
        throw new UsageError('export needs "to": a file, a folder or a database URL');
      checkKeys(options, EXPORT_OPTIONS);
      const run = await (await import("../export/export.ts")).prepareExport(what, { ...options, signal });
      return once(async (results) => {
        // Waiting here would start a crawl again that its user has stopped.
        if (!options.force && (await counterOf(results.ports, crawl)).state === "running") {
          throw new ConflictError(
            `the crawl "${crawl.id}" has not ended: call wait() before export(), or pass "force"`,
          );
        }
        return run(results);
      });
    },
  };
}
