// The routes that list what a crawl found.
import type { Context } from "hono";
import QuickLRU from "quick-lru";
import { cached } from "../../cached.ts";
import { mustFind, type Results } from "../../crawl/read/results.ts";
import { counterOf, findCrawl, statusOf } from "../../crawl/read/status.ts";
import type { DamageError } from "../../crawl/stored/stash.ts";
import { abortable } from "../../export/export.ts";
import { checkLinks, type LinkCheck } from "../../export/links/links.ts";
import { type Reader, tolerantReader, withDamage } from "../damage.ts";
import { exportCommand, reportCommand } from "../downloads.ts";
import { countPages, listItems, listPages } from "../lists.ts";
import { MAX_LAMBDA_ELEMENT_BYTES } from "../paging.ts";
import { HOLDERS_LISTED, listBroken, listDiff, listLinks, listMarkdown } from "../rows.ts";
import * as schemas from "../schemas.ts";
import { type Api, type Route, route } from "./route.ts";

export function listRoutes(api: Api): Route[] {
  const { home, inLambda, limited, crawlOf } = api;
  const limits = { clock: home.clock, maxElementBytes: inLambda ? MAX_LAMBDA_ELEMENT_BYTES : undefined };
  // The count and each page of the list come from one walk, for as long as the crawl records nothing.
  const broken = new QuickLRU<string, Promise<{ check: LinkCheck; damage: DamageError[] }>>({ maxSize: 2 });

  async function list(c: Context, reply: (results: Results, reader: Reader) => Promise<Response>): Promise<Response> {
    const reader = tolerantReader(home);
    return withDamage(await reply(await reader.open(await crawlOf(c)), reader), reader.damage);
  }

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
      (c, query) => list(c, (results) => listPages(results, home.clock, query)),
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
      (c, query) => list(c, (results) => listItems(results, home.clock, query, limits.maxElementBytes)),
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
      (c, query) => list(c, async (results) => c.json(await countPages(results, home.clock, query.cursor))),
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
      (c, query) => list(c, (results) => listLinks(results, query, limits)),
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
        const { settles, state } = await counterOf(home, crawl);
        const { check, damage } = await cached(broken, `${crawl.run} ${settles} ${state}`, () =>
          limited(reportCommand(crawl.id), async (signal) => {
            const { open, damage } = tolerantReader(home);
            return { check: await checkLinks(abortable(await open(crawl), signal), HOLDERS_LISTED), damage };
          }),
        );
        return withDamage(await listBroken(crawl, check, query, limits), damage);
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
      (c, query) =>
        list(c, (results) =>
          limited(exportCommand("markdown", results.crawl.id, "jsonl"), async (signal) => {
            const page = query.url === undefined ? undefined : await mustFind(results, query.url, query);
            return listMarkdown(abortable(results, signal), page, query, limits);
          }),
        ),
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
      (c, query) =>
        list(c, async (newer, { open }) => {
          const older = await open(await findCrawl(home, query.since));
          const status = await statusOf(home, newer.crawl);
          return limited(`diff ${older.crawl.id} ${status.id}`, (signal) =>
            listDiff(abortable(older, signal), abortable(newer, signal), status, query, limits),
          );
        }),
    ),
  ];
}
