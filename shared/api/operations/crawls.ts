// The routes that start, show, steer and delete crawls.
import { cancelCrawl, deleteCrawl, resumeCrawl, retryCrawl } from "../../crawl/control/commands.ts";
import { extendDeadline } from "../../crawl/control/deadline.ts";
import { startCrawl } from "../../crawl/control/start.ts";
import { statusOf } from "../../crawl/read/status.ts";
import { readDefinition } from "../../crawl/stored/definition.ts";
import type { Crawl } from "../../crawl/stored/model.ts";
import { listCrawls } from "../lists.ts";
import * as schemas from "../schemas.ts";
import { readSpec, specText } from "../spec.ts";
import { type Api, type Route, route } from "./route.ts";

/** Within the time that a call has. */
const SWEEP_MS = 10_000;

const COMMANDS = [
  ["cancel", cancelCrawl, 200, "Stop the fetching and keep the results."],
  ["resume", resumeCrawl, 202, "Go on with an unfinished crawl."],
  ["retry", retryCrawl, 202, "Ask again for what failed in a finished crawl."],
] as const;

export function crawlRoutes({ home, options, limited, crawlOf }: Api): Route[] {
  async function show(crawl: Crawl): Promise<schemas.CrawlStatus> {
    const status = await statusOf(home, crawl);
    if (status.state !== "running" || options.isRunning?.(crawl) || !home.isIdle?.(crawl)) return status;
    // Its process may have left just now because the crawl has ended.
    const now = await statusOf(home, crawl);
    return now.state === "running" ? { ...now, interrupted: true } : now;
  }

  return [
    route(
      {
        name: "startCrawl",
        method: "post",
        path: "/crawls",
        summary: "Start a crawl. The same id and spec give the same crawl, and the header Orbweaver-Existed.",
        query: schemas.startQuery,
        takesSpec: true,
        replies: { 202: schemas.status },
      },
      async (c, query) => {
        const spec = await readSpec(c.req.raw, query.id);
        const existed = spec.id !== undefined && (await home.catalog.get(spec.id));
        const crawl = await startCrawl(home, spec, { allowPrivate: options.allowPrivate, hooks: options.hooks });
        const status = await statusOf(home, crawl);
        if (existed && status.state === "running") await home.checkMeans?.(crawl, {});
        await options.onStart?.(crawl);
        if (existed) c.header("orbweaver-existed", "true");
        return c.json(status, 202, { location: `/crawls/${encodeURIComponent(crawl.id)}` });
      },
    ),
    route(
      {
        name: "listCrawls",
        method: "get",
        path: "/crawls",
        summary: "List crawls, newest first.",
        query: schemas.crawlsQuery,
        replies: { 200: schemas.crawlList },
      },
      (_, query) => listCrawls(home, query, show),
    ),
    route(
      {
        name: "getCrawl",
        method: "get",
        path: "/crawls/{id}",
        summary: "Read a crawl's status.",
        query: schemas.noQuery,
        replies: { 200: schemas.status },
      },
      async (c) => c.json(await show(await crawlOf(c))),
    ),
    route(
      {
        name: "getSpec",
        method: "get",
        path: "/crawls/{id}/spec",
        summary: "Read a crawl's spec, with its defaults and without its secrets.",
        query: schemas.noQuery,
        replies: { 200: { description: "The spec", content: { "application/json": {} } } },
      },
      async (c) => {
        const { spec } = await readDefinition(home.blobs, (await crawlOf(c)).run);
        return c.body(specText(spec), 200, { "content-type": "application/json" });
      },
    ),
    ...COMMANDS.map(([name, command, code, summary]) =>
      route(
        {
          name: `${name}Crawl`,
          method: "post",
          path: `/crawls/{id}/${name}`,
          summary,
          query: name === "resume" ? schemas.resumeQuery : schemas.noQuery,
          replies: { [code]: schemas.status },
        },
        async (c, { deadline }) => {
          const crawl = await crawlOf(c);
          if (name !== "cancel") await home.checkMeans?.(crawl, {});
          if (deadline) await extendDeadline(home, crawl, deadline);
          await limited(`${name} ${crawl.id}`, () => command(home, crawl, SWEEP_MS));
          await options.onStart?.(crawl);
          return c.json(await statusOf(home, crawl), code);
        },
      ),
    ),
    route(
      {
        name: "deleteCrawl",
        method: "delete",
        path: "/crawls/{id}",
        summary: "Stop a crawl and remove all that it stored.",
        query: schemas.noQuery,
        replies: { 204: { description: "It is deleted" } },
      },
      async (c) => {
        const crawl = await crawlOf(c);
        await limited(`delete ${crawl.id}`, () => deleteCrawl(home, crawl));
        return c.body(null, 204);
      },
    ),
  ];
}
