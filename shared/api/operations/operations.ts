// Every route, once: the router and the OpenAPI document both read this table.
import { findCrawl } from "../../crawl/read/status.ts";
import type { Home } from "../../crawl/stored/ports.ts";
import { limiter, MAX_LAMBDA_MS } from "../limits.ts";
import { openApi } from "../openapi.ts";
import * as schemas from "../schemas.ts";
import { crawlRoutes } from "./crawls.ts";
import { fileRoutes } from "./files.ts";
import { listRoutes } from "./results.ts";
import { type Api, type ApiOptions, type Route, route } from "./route.ts";

export function routesOf(home: Home, options: ApiOptions): Route[] {
  const inLambda = home.kind === "aws" && !options.streams;
  const limited = limiter(inLambda ? MAX_LAMBDA_MS : undefined);
  const api: Api = { home, options, inLambda, limited, crawlOf: (c) => findCrawl(home, c.req.param("id")) };
  let document: object | undefined;

  const routes: Route[] = [
    ...crawlRoutes(api),
    ...listRoutes(api),
    ...fileRoutes(api),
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
