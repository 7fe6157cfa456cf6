// The routes that read what a crawl found.
import QuickLRU from "quick-lru";
import { cached } from "../../cached.ts";
import { mustFind, openResults, type Results } from "../../crawl/read/results.ts";
import { counterOf, findCrawl, statusOf } from "../../crawl/read/status.ts";
import type { Crawl } from "../../crawl/stored/model.ts";
import { abortable } from "../../export/export.ts";
import { type BrokenLink, findBroken } from "../../export/links.ts";
import { archiveReply, bodyReply, exportCommand, exportReply, reportCommand, reportReply } from "../downloads.ts";
import { tooMuch } from "../limits.ts";
import { countPages, listItems, listPages } from "../lists.ts";
import { MAX_LAMBDA_ELEMENT_BYTES } from "../paging.ts";
import { HOLDERS_LISTED, listBroken, listDiff, listLinks, listMarkdown } from "../rows.ts";
import * as schemas from "../schemas.ts";
import { type Api, type Route, route } from "./route.ts";

const FILE = { 200: { description: "A file, as an attachment", content: { "*/*": {} } } };

/** For a call that walks a whole crawl, which `command` does with no limit. */
function walk<T>(
  { home, limited }: Api,
  crawl: Crawl,
  command: string,
  work: (results: Results, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  return limited(command, async (signal) => work(abortable(await openResults(home, crawl), signal), signal));
}

export function listRoutes(api: Api): Route[] {
  const { home, inLambda, crawlOf } = api;
  const limits = { clock: home.clock, maxElementBytes: inLambda ? MAX_LAMBDA_ELEMENT_BYTES : undefined };
  // The count and each page of the list come from one walk, for as long as the crawl records nothing.
  const broken = new QuickLRU<string, Promise<BrokenLink[]>>({ maxSize: 2 });

  return [
    route(
      {
        name: "listPages",
        method: "get",
        path: "/crawls/{id}/pages",
        summary: "List page records. A short or empty list can still have a next.",
        query: schemas.pagesQuery,
        replies: { 200: schemas.pageList },
      },
      async (c, query) => listPages(home, await crawlOf(c), query),
    ),
    route(
      {
        name: "listItems",
        method: "get",
        path: "/crawls/{id}/items",
        summary: "List items. Integers keep every digit.",
        query: schemas.itemsQuery,
        replies: { 200: schemas.itemList },
      },
      async (c, query) => listItems(home, await crawlOf(c), query, limits.maxElementBytes),
    ),
    route(
      {
        name: "countPages",
        method: "get",
        path: "/crawls/{id}/histograms",
        summary: "Count the pages after a cursor by distance and by time.",
        query: schemas.histogramsQuery,
        replies: { 200: schemas.histograms },
      },
      async (c, query) => c.json(await countPages(home, await crawlOf(c), query.cursor)),
    ),
    route(
      {
        name: "listLinks",
        method: "get",
        path: "/crawls/{id}/links",
        summary: "List each link of each page.",
        query: schemas.linksQuery,
        replies: { 200: schemas.linkList },
      },
      async (c, query) => listLinks(await openResults(home, await crawlOf(c)), query, limits),
    ),
    route(
      {
        name: "listBroken",
        method: "get",
        path: "/crawls/{id}/broken",
        summary: "Count the broken URLs, and list each once, those on the most pages first.",
        query: schemas.pagingQuery,
        replies: { 200: schemas.brokenList },
      },
      async (c, query) => {
        const crawl = await crawlOf(c);
        const { settles } = await counterOf(home, crawl);
        const all = await cached(broken, `${crawl.run} ${settles}`, () =>
          walk(api, crawl, reportCommand(crawl.id), (results) => findBroken(results, HOLDERS_LISTED)),
        );
        return listBroken(crawl, all, query, limits);
      },
    ),
    route(
      {
        name: "listMarkdown",
        method: "get",
        path: "/crawls/{id}/markdown",
        summary: "List the pages as Markdown.",
        query: schemas.markdownQuery,
        replies: { 200: schemas.markdownList },
      },
      async (c, query) => {
        const crawl = await crawlOf(c);
        return walk(api, crawl, exportCommand("markdown", crawl.id, "jsonl"), async (results) => {
          const page = query.url === undefined ? undefined : await mustFind(results, query.url, query);
          return listMarkdown(results, page, query, limits);
        });
      },
    ),
    route(
      {
        name: "listDifferences",
        method: "get",
        path: "/crawls/{id}/diff",
        summary: "List what differs from an older crawl.",
        query: schemas.diffQuery,
        replies: { 200: schemas.differenceList },
      },
      async (c, query) => {
        const [crawl, older] = await Promise.all([crawlOf(c), findCrawl(home, query.since)]);
        return walk(api, crawl, `diff ${older.id} ${crawl.id}`, async (results, signal) => {
          const before = abortable(await openResults(home, older), signal);
          return listDiff(before, results, await statusOf(home, crawl), query, limits);
        });
      },
    ),
  ];
}

export function fileRoutes(api: Api): Route[] {
  const { home, options, inLambda, crawlOf } = api;
  return [
    route(
      {
        name: "getBody",
        method: "get",
        path: "/crawls/{id}/body",
        summary: "Download a stored body, byte for byte.",
        query: schemas.bodyQuery,
        replies: {
          ...FILE,
          303: {
            description: "On AWS, a large body is at a presigned address",
            headers: { Location: { schema: { type: "string" } } },
          },
        },
      },
      async (c, query) => {
        const results = await openResults(home, await crawlOf(c));
        return bodyReply(results, await mustFind(results, query.url, query), options.streams ? undefined : home.blobs);
      },
    ),
    ...["Pages", "Items", "Links", "Markdown"].map((name) => {
      const what = name.toLowerCase();
      return route(
        {
          name: `export${name}`,
          method: "get",
          path: `/crawls/{id}/export/${what}`,
          summary: `Download the ${what} as one file.`,
          query: what === "items" ? schemas.itemsExportQuery : schemas.exportQuery,
          replies: FILE,
        },
        async (c, query) => {
          const crawl = await crawlOf(c);
          return walk(api, crawl, exportCommand(what, crawl.id, query.format), (results, signal) =>
            exportReply(results, what, query, { whole: inLambda, signal }),
          );
        },
      );
    }),
    ...Object.entries({ Mirror: "copy", Files: "files", Warc: "site.warc.gz" }).map(([name, to]) => {
      const what = name.toLowerCase();
      return route(
        {
          name: `export${name}`,
          method: "get",
          path: `/crawls/{id}/export/${what}`,
          summary: `Download the ${what} export as a ZIP file. Only serve can.`,
          query: schemas.noQuery,
          replies: FILE,
        },
        async (c) => {
          const crawl = await crawlOf(c);
          if (inLambda) throw tooMuch(`export ${what} --crawl ${crawl.id} --to ${to}`);
          return archiveReply(await openResults(home, crawl), what, c.req.raw.signal);
        },
      );
    }),
    route(
      {
        name: "getReport",
        method: "get",
        path: "/crawls/{id}/report",
        summary: "Download the report.",
        query: schemas.noQuery,
        replies: FILE,
      },
      async (c) => {
        const crawl = await crawlOf(c);
        const status = await statusOf(home, crawl);
        return walk(api, crawl, reportCommand(crawl.id), (results) => reportReply(results, status, inLambda));
      },
    ),
  ];
}
