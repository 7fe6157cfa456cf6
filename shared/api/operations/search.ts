import { DEFAULT_HITS, indexCrawl, MAX_HITS, MAX_QUERY_CHARACTERS, searchCrawl } from "../../service/search.ts";
import { required, whole } from "../parameters.ts";
import * as schemas from "../schemas.ts";
import { type Api, type Route, route } from "./route.ts";

/** A small crawl's index is built within this, so its first search has an answer. */
const patienceMs = 3000;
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
        const data = await searchCrawl(crawls, await crawlOf(c), q, options);
        return c.json({ data, ...(notices.length > 0 && { notices }) });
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
      async (c) => {
        await indexCrawl(crawls, await crawlOf(c), { patienceMs });
        return c.body(null, 204);
      },
    ),
  ];
}
