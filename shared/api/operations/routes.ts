import { Hono } from "hono";
import type { Home } from "../../crawl/stored/ports.ts";
import { Crawls } from "../../service/crawls.ts";
import { IndexPending } from "../../service/search.ts";
import { limiter, MAX_LAMBDA_MS } from "../limits.ts";
import { openApi } from "../openapi.ts";
import { problem, problemOf } from "../problem.ts";
import { crawlRoutes } from "./crawls.ts";
import { fileRoutes } from "./files.ts";
import { learnRoute } from "./learn.ts";
import { listRoutes } from "./results.ts";
import { type Api, type ApiOptions, type Route, route } from "./route.ts";
import { searchRoutes } from "./search.ts";

/** Any answer may hold a site's text, so none may run, be framed or be read by another origin's page. */
export const INERT_HEADERS = {
  "content-security-policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};

/** Every route, once: the router and the OpenAPI document both read this table. */
function routesOf(home: Home, options: ApiOptions): Route[] {
  const crawls = new Crawls(home, { served: true });
  const inLambda = home.kind === "aws" && !options.streams;
  const limited = limiter(inLambda ? MAX_LAMBDA_MS : undefined);
  const api: Api = { crawls, options, inLambda, limited, crawlOf: (c) => crawls.find(c.req.param("id")) };
  let document: object | undefined;
  const replies = { 200: { description: "OpenAPI 3.1", content: { "application/json": {} } } };
  const routes: Route[] = [
    ...crawlRoutes(api),
    ...listRoutes(api),
    ...fileRoutes(api),
    ...searchRoutes(api),
    learnRoute(api),
    route({ name: "getOpenApi", path: "/openapi.json", summary: "Read this document.", replies }, async (c) => {
      document ??= openApi(routes);
      return c.json(document);
    }),
  ];
  return routes;
}

/**
 * The HTTP API, without authorisation: on AWS that is IAM's job, and `serve` has its own guard.
 * Bodies are bytes in any charset, so a Lambda adapter must send every reply as base64.
 */
export function createApi(home: Home, options: ApiOptions = {}): Hono {
  const { onError = (error) => console.error(error) } = options;
  const app = new Hono();
  app.use(async (c, next) => {
    await next();
    for (const [name, value] of Object.entries(INERT_HEADERS)) c.header(name, value);
    // Hono drops the body unread, which would leave its export waiting.
    if (c.req.method === "HEAD") await c.res.body?.cancel();
  });

  const allowed = new Map<string, string[]>();
  for (const route of routesOf(home, options)) {
    const path = route.path.replace("{id}", ":id");
    app.on(route.method, path, route.handle);
    allowed.set(path, [...(allowed.get(path) ?? []), route.method.toUpperCase()]);
  }
  for (const [path, methods] of allowed) {
    app.all(path, (c) => {
      const reply = problem(405, `this route takes ${methods.join(" or ")}, not ${c.req.method}`);
      reply.headers.set("allow", methods.join(", "));
      return reply;
    });
  }

  app.notFound((c) => problem(404, `there is no route ${c.req.path.slice(0, 200)}; /openapi.json lists them`));
  app.onError((error, c) => {
    if (error instanceof IndexPending) return c.json({ detail: error.message }, 202, { "retry-after": "2" });
    const reply = problemOf(error);
    if (reply.status >= 500) onError(error, c.req.param("id"));
    return reply;
  });
  return app;
}
