import { mustFind, openResults, type Results } from "../../crawl/read/results.ts";
import { statusOf } from "../../crawl/read/status.ts";
import type { Crawl } from "../../crawl/stored/model.ts";
import { abortable } from "../../export/export.ts";
import {
  archiveReply,
  bodyReply,
  exportCommand,
  exportReply,
  partReply,
  reportCommand,
  reportReply,
} from "../downloads.ts";
import { tooMuch } from "../limits.ts";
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

export function fileRoutes(api: Api): Route[] {
  const { home, options, inLambda, crawlOf } = api;
  return [
    route(
      {
        name: "getBody",
        method: "get",
        path: "/crawls/{id}/body",
        summary: "Download a stored body, byte for byte, or a rendered page's DOM or screenshot.",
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
        const page = await mustFind(results, query.url, query);
        if (query.part) return partReply(results, page, query.part, inLambda);
        return bodyReply(results, page, options.streams ? undefined : home.blobs);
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
