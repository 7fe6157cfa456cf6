// The routes that give files.
import * as z from "zod";
import { mustFind } from "../../crawl/read/results.ts";
import { archiveReply, bodyReply, exportReply, partReply, reportReply } from "../downloads.ts";
import { exportCommand, reportCommand, tooMuch } from "../limits.ts";
import { request, required, ruleName, rulesText, toggle } from "../parameters.ts";
import { rulesOf } from "../spec.ts";
import { type Api, type Route, route } from "./route.ts";

const FILE = {
  200: {
    description: "A file, as an attachment. The header Orbweaver-Notices has what to look out for, percent-encoded",
    content: { "*/*": {} },
  },
};

const EXPORT_QUERY = {
  format: z.enum(["jsonl", "json", "csv"]).default("jsonl"),
  raw: toggle.describe("CSV with no ' before formulas and long numbers"),
  changed: toggle.describe("Only what comes from new and changed pages"),
};

export function fileRoutes({ crawls, options, inLambda, limited, crawlOf }: Api): Route[] {
  return [
    route(
      {
        name: "getBody",
        path: "/crawls/{id}/body",
        summary: "Download a stored body, byte for byte, or a rendered page's DOM or screenshot.",
        query: {
          url: required.describe("The page's URL"),
          ...request,
          part: z.enum(["rendered", "screenshot"]).optional().describe("Of a rendered page: its DOM, or its PNG"),
        },
        replies: {
          ...FILE,
          303: {
            description: "On AWS, a large body is at a presigned address",
            headers: { Location: { schema: { type: "string" } } },
          },
        },
      },
      async (c, query) => {
        const results = await crawls.results(await crawlOf(c));
        const page = await mustFind(results, query.url, query);
        if (query.part) return partReply(results, page, query.part, inLambda);
        return bodyReply(results, page, options.streams ? undefined : crawls.home.blobs);
      },
    ),
    ...["Pages", "Items", "Links", "Markdown"].map((name) => {
      const what = name.toLowerCase();
      return route(
        {
          name: `export${name}`,
          path: `/crawls/{id}/export/${what}`,
          summary: `Download the ${what} as one file.`,
          query: what === "items" ? { ...EXPORT_QUERY, name: ruleName, spec: rulesText } : EXPORT_QUERY,
          replies: FILE,
        },
        async (c, query) => {
          const crawl = await crawlOf(c);
          const rules = "spec" in query && query.spec ? await rulesOf(String(query.spec)) : {};
          return limited(exportCommand(what, crawl.id, query.format), async (signal) =>
            exportReply(await crawls.results(crawl), what, { ...query, ...rules }, { whole: inLambda, signal }),
          );
        },
      );
    }),
    ...Object.entries({ Mirror: "copy", Files: "files", Warc: "site.warc.gz" }).map(([name, to]) => {
      const what = name.toLowerCase();
      return route(
        {
          name: `export${name}`,
          path: `/crawls/{id}/export/${what}`,
          summary: `Download the ${what} export as a ZIP file. Only serve can.`,
          replies: FILE,
        },
        async (c) => {
          const crawl = await crawlOf(c);
          if (inLambda) throw tooMuch(`export ${what} --crawl ${crawl.id} --to ${to}`);
          return archiveReply(await crawls.results(crawl), what, c.req.raw.signal);
        },
      );
    }),
    route(
      { name: "getReport", path: "/crawls/{id}/report", summary: "Download the report.", replies: FILE },
      async (c) => {
        const crawl = await crawlOf(c);
        return limited(reportCommand(crawl.id), async (signal) =>
          reportReply(await crawls.results(crawl, { signal }), inLambda),
        );
      },
    ),
  ];
}
