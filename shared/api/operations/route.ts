import type { Context } from "hono";
import * as z from "zod";
import type { Crawl } from "../../crawl/stored/model.ts";
import type { Crawls } from "../../service/crawls.ts";
import type { Limiter } from "../limits.ts";
import type { Operation } from "../openapi.ts";
import { readQuery } from "../request.ts";

export interface ApiOptions {
  allowPrivate?: boolean;
  /** The files among which a spec's `hooks` may pick. */
  hooks?: string[];
  /** The answers go straight to the caller, so Lambda's limits do not apply even where the home is AWS. */
  streams?: boolean;
  /** Hears of each crawl that a call left work for: one started, asked for again or cancelled. */
  onStart?(crawl: Crawl): Promise<void>;
  /** Whether this server runs the crawl, or is about to. */
  isRunning?(crawl: Crawl): boolean;
  /** Hears of each fault that was not the caller's. */
  onError?(error: unknown, crawl?: string): void;
}

/** What the routes share. */
export interface Api {
  crawls: Crawls;
  options: ApiOptions;
  inLambda: boolean;
  limited: Limiter;
  crawlOf(c: Context): Promise<Crawl>;
}

export interface Route extends Operation {
  handle(c: Context): Promise<Response>;
}

export type Query<Shape extends z.ZodRawShape> = z.infer<z.ZodObject<Shape>>;

/** A GET with no parameters, unless it says otherwise. */
export function route<Shape extends z.ZodRawShape>(
  operation: Omit<Operation, "method" | "query"> & { method?: Operation["method"]; query?: Shape },
  handle: (c: Context, query: Query<Shape>) => Promise<Response>,
): Route {
  const query = z.object(operation.query);
  return { method: "get", ...operation, query, handle: (c) => handle(c, readQuery(query, c.req.url) as Query<Shape>) };
}
