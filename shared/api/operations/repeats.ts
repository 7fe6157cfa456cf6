// The routes for going on from a crawl that has ended.
import { passesOf } from "../../crawl/read/passes.ts";
import { logInAgain } from "../../service/log-in-again.ts";
import { readJson } from "../request.ts";
import * as schemas from "../schemas.ts";
import { type Api, type Route, route } from "./route.ts";

/** Within the time that a call has. */
const SWEEP_MS = 10_000;

export const repeatRoutes = ({ crawls, options, limited, crawlOf }: Api): Route[] => [
  route(
    {
      name: "getPasses",
      path: "/crawls/{id}/passes",
      summary: "Tell how often a crawl was retried, and how much another retry would ask for.",
      replies: { 200: schemas.passes },
    },
    async (c) => {
      const crawl = await crawlOf(c);
      return c.json(await limited(`status ${crawl.id}`, () => passesOf(crawls.home, crawl)));
    },
  ),
  route(
    {
      name: "logInAgain",
      method: "post",
      path: "/crawls/{id}/login",
      summary: "Give a crawl whose login has failed other values, and go on with it.",
      takes: schemas.credentials,
      replies: { 202: schemas.status },
    },
    async (c) => {
      const [crawl, given] = [await crawlOf(c), await readJson(c.req.raw, schemas.credentials)];
      await limited(`retry ${crawl.id}`, () => logInAgain(crawls, crawl, given, { sweepMs: SWEEP_MS }));
      await options.onStart?.(crawl);
      return c.json(await crawls.status(crawl), 202);
    },
  ),
  route(
    {
      name: "getSpecText",
      path: "/crawls/{id}/spec.yaml",
      summary:
        "Read a crawl's spec as YAML for a new crawl: without its id and defaults, and with names for its secrets.",
      replies: { 200: { description: "The spec", content: { "application/yaml": {} } } },
    },
    async (c) => {
      const { reusableText } = await import("../../service/spec-text.ts");
      const text = await reusableText(await crawls.spec(await crawlOf(c)));
      return c.body(text, 200, { "content-type": "application/yaml; charset=utf-8" });
    },
  ),
];
