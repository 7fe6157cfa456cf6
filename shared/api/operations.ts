// Every route, once: the router and the OpenAPI document both read this table.
import type { Context } from "hono";
import type * as z from "zod";
import { cancelCrawl } from "../crawl/control/commands.ts";
import { startCrawl } from "../crawl/control/start.ts";
import { findCrawl, statusOf } from "../crawl/read/status.ts";
import type { Crawl } from "../crawl/stored/model.ts";
import type { Home } from "../crawl/stored/ports.ts";
import { MAX_SPEC_BYTES, parseSpecText } from "../spec/parse/parse.ts";
import { bodyReply } from "./body.ts";
import { countPages, listCrawls, listItems, listPages } from "./lists.ts";
import { type Operation, openApi } from "./openapi.ts";
import { MAX_LAMBDA_ELEMENT_BYTES } from "./paging.ts";
import { readQuery, readText } from "./request.ts";
import * as schemas from "./schemas.ts";

export interface ApiOptions {
  allowPrivate?: boolean;
  /** Hears of each crawl that a call started, or asked for again. */
  onStart?(crawl: Crawl): void;
  /** Hears of each fault that was not the caller's. */
  onError?(error: unknown): void;
}

export interface Route extends Operation {
  handle(c: Context): Promise<Response>;
}

function route<Query extends z.ZodObject>(
  operation: Operation & { query: Query },
  handle: (c: Context, query: z.infer<Query>) => Promise<Response>,
): Route {
  return { ...operation, handle: (c) => handle(c, readQuery<Query>(operation.query, c.req.url)) };
}

export function routesOf(home: Home, options: ApiOptions): Route[] {
  const crawlOf = (c: Context): Promise<Crawl> => findCrawl(home, c.req.param("id"));
  const maxItemBytes = home.kind === "aws" ? MAX_LAMBDA_ELEMENT_BYTES : undefined;
  let document: object | undefined;

  const routes: Route[] = [
    route(
      {
        name: "startCrawl",
        method: "post",
        path: "/crawls",
        summary: "Start a crawl. The same id with the same spec gives the same crawl.",
        query: schemas.noQuery,
        takesSpec: true,
        replies: { 202: schemas.status },
      },
      async (c) => {
        const spec = await parseSpecText(await readText(c.req.raw, MAX_SPEC_BYTES));
        const crawl = await startCrawl(home, spec, { allowPrivate: options.allowPrivate });
        options.onStart?.(crawl);
        return c.json(await statusOf(home, crawl), 202, { location: `/crawls/${encodeURIComponent(crawl.id)}` });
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
      (_, query) => listCrawls(home, query),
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
      async (c) => c.json(await statusOf(home, await crawlOf(c))),
    ),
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
      async (c, query) => listItems(home, await crawlOf(c), query, maxItemBytes),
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
        name: "getBody",
        method: "get",
        path: "/crawls/{id}/body",
        summary: "Download a stored body.",
        query: schemas.bodyQuery,
        replies: {
          200: { description: "The body, byte for byte, as an attachment", content: { "*/*": {} } },
          303: {
            description: "On AWS, a large body is at a presigned address",
            headers: { Location: { schema: { type: "string" } } },
          },
        },
      },
      async (c, query) => bodyReply(home, await crawlOf(c), query.url),
    ),
    route(
      {
        name: "cancelCrawl",
        method: "post",
        path: "/crawls/{id}/cancel",
        summary: "Stop the fetching and keep the results.",
        query: schemas.noQuery,
        replies: { 200: schemas.status },
      },
      async (c) => {
        const crawl = await crawlOf(c);
        await cancelCrawl(home, crawl);
        return c.json(await statusOf(home, crawl));
      },
    ),
    route(
      {
        name: "getOpenApi",
        method: "get",
        path: "/openapi.json",
        summary: "Read this document.",
        query: schemas.noQuery,
        replies: { 200: { description: "OpenAPI 3.1", content: { "application/json": {} } } },
      },
      async (c) => {
        document ??= openApi(routes);
        return c.json(document);
      },
    ),
  ];
  return routes;
}
