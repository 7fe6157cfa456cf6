import type { Context } from "hono";
import type * as z from "zod";
import {
  DEFAULT_HITS,
  IndexPending,
  indexCrawl,
  MAX_HITS,
  MAX_QUERY_CHARACTERS,
  searchCrawl,
} from "../../service/search.ts";
import { required, whole } from "../parameters.ts";
import * as schemas from "../schemas.ts";
import { type Api, type Route, route } from "./route.ts";

/** A small crawl's index is built within this, so its first search has an answer. */
const patienceMs = 3000;
const RETRY_SECONDS = 2;

const orPending = (c: Context, reply: Promise<Response>): Promise<Response> =>
  reply.catch((error) => {
    if (!(error instanceof IndexPending)) throw error;
    return c.json({ detail: error.message } satisfies z.infer<typeof schemas.pending>, 202, {
      "retry-after": String(RETRY_SECONDS),
    });
  });

export function searchRoutes({ crawls, crawlOf, inLambda }: Api): Route[] {
  return [
    route(
      {
        name: "searchCrawl",
        path: "/crawls/{id}/search",
        summary: "Find the pages that answer a query, best first.",
        query: {
          q: required.describe(
            `Any text of up to ${MAX_QUERY_CHARACTERS} characters. Words in double quotes must stand together`,
          ),
          limit: whole(1, MAX_HITS).default(DEFAULT_HITS),
        },
        replies: { 200: schemas.hitList, 202: schemas.pending },
      },
      async (c, { q, limit }) => {
        const notices: string[] = [];
        // IAM gives every reader each GET, and the function cannot tell who may do more.
        const options = { limit, patienceMs, mayOnlyRead: inLambda, onNotice: (text: string) => notices.push(text) };
        const hits = searchCrawl(crawls, await crawlOf(c), q, options);
        return orPending(
          c,
          hits.then((data) => c.json({ data, ...(notices.length > 0 && { notices }) })),
        );
      },
    ),
    route(
      {
        name: "buildIndex",
        method: "post",
        path: "/crawls/{id}/index",
        summary: "Build the crawl's search index anew.",
        replies: { 204: { description: "It is built" }, 202: schemas.pending },
      },
      async (c) =>
        orPending(
          c,
          indexCrawl(crawls, await crawlOf(c), { patienceMs }).then(() => c.body(null, 204)),
        ),
    ),
  ];
}
