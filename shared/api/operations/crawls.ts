// The routes that start, show, steer and delete crawls.

import type { Context } from "hono";
import { LRUCache } from "lru-cache";
import { passesOf } from "../../crawl/read/passes.ts";
import { eachCrawl } from "../../crawl/read/status.ts";
import type { Crawl, Status } from "../../crawl/stored/model.ts";
import { NotFoundError } from "../../errors.ts";
import type { Started } from "../../service/crawls.ts";
import { logInAgain } from "../../service/log-in-again.ts";
import { listReply, openCursor, sealCursor, timeLimit } from "../paging.ts";
import { paging, required, string, whole } from "../parameters.ts";
import { readJson } from "../request.ts";
import * as schemas from "../schemas.ts";
import { readSpec, specText } from "../spec.ts";
import { type Api, type Route, route } from "./route.ts";

/** Within the time that a call has. */
const SWEEP = { sweepMs: 10_000 };
/** Each crawl in a list costs a read of its own. */
const MAX_CRAWLS_LIMIT = 100;
const MAX_SERIES = 60;
const MAX_SITE_LENGTH = 300;

const deadline = whole(1, 10 ** 9)
  .optional()
  .describe("On AWS: a later deadline, in seconds from the start");

const COMMANDS = [
  ["cancel", 200, "Stop the fetching and keep the results."],
  ["resume", 202, "Go on with an unfinished crawl."],
  ["retry", 202, "Ask again for what failed in a finished crawl."],
] as const;

export function crawlRoutes({ crawls, options, inLambda, limited, crawlOf }: Api): Route[] {
  /** By run. A spec never changes, and may be large, while the dashboard asks for the list each second. */
  const sites = new LRUCache<string, string>({ max: 1000 });

  async function siteOf(crawl: Crawl): Promise<string | undefined> {
    if (!sites.has(crawl.run)) {
      // One spec that cannot be read must not cost the whole list.
      const [seed] = (await crawls.spec(crawl).catch(() => undefined))?.seeds ?? [];
      if (seed) sites.set(crawl.run, (typeof seed === "string" ? seed : seed.url).slice(0, MAX_SITE_LENGTH));
    }
    return sites.get(crawl.run);
  }

  async function show(crawl: Crawl, status: Status): Promise<schemas.CrawlStatus> {
    if (status.state !== "running" || options.isRunning?.(crawl) || !crawls.home.isIdle?.(crawl)) return status;
    // Its process may have left just now because the crawl has ended.
    const now = await crawls.status(crawl);
    return now.state === "running" ? { ...now, interrupted: true } : now;
  }

  async function started(c: Context, { crawl, status, isNew }: Started): Promise<Response> {
    await options.onStart?.(crawl);
    if (!isNew) c.header("orbweaver-existed", "true");
    return c.json(status, 202, { location: `/crawls/${encodeURIComponent(crawl.id)}` });
  }

  async function steer(command: string, crawl: Crawl, work: () => Promise<void>): Promise<Status> {
    await limited(`${command} ${crawl.id}`, work);
    await options.onStart?.(crawl);
    return crawls.status(crawl);
  }

  /** Nothing for a crawl that is being deleted. */
  async function listed({ crawl, status }: { crawl: Crawl; status?: Status }): Promise<string[]> {
    try {
      return status ? [JSON.stringify({ ...(await show(crawl, status)), site: await siteOf(crawl) })] : [];
    } catch (error) {
      if (error instanceof NotFoundError) return [];
      throw error;
    }
  }

  return [
    route(
      {
        name: "startCrawl",
        method: "post",
        path: "/crawls",
        summary: "Start a crawl. The same id and spec give the same crawl, and the header Orbweaver-Existed.",
        query: { id: string.describe("For a spec that has no id") },
        takesSpec: true,
        replies: { 202: schemas.status },
      },
      async (c, { id }) => {
        const { allowPrivate, hooks } = options;
        const spec = await readSpec(c.req.raw, id);
        return started(c, await crawls.start(spec, { allowPrivate, hooks, startOnly: inLambda }));
      },
    ),
    route(
      {
        name: "listCrawls",
        path: "/crawls",
        summary: "List crawls, newest first.",
        query: paging(MAX_CRAWLS_LIMIT),
        replies: { 200: schemas.crawlList },
      },
      async (_, { cursor, limit }) => {
        const [time, run] = openCursor("crawls", cursor)?.split(" ") ?? [];
        const found = [];
        for await (const one of crawls.list(limit + 1, run ? { createdAt: Number(time), run } : undefined))
          found.push(one);
        const last = found[limit] && found[limit - 1]?.crawl;
        const elements = await Promise.all(found.slice(0, limit).map(listed));
        return listReply(elements.flat(), last ? sealCursor("crawls", `${last.createdAt} ${last.run}`) : null);
      },
    ),
    route(
      { name: "getCrawl", path: "/crawls/{id}", summary: "Read a crawl's status.", replies: { 200: schemas.status } },
      async (c) => {
        const crawl = await crawlOf(c);
        return c.json(await show(crawl, await crawls.status(crawl)));
      },
    ),
    route(
      {
        name: "getSpec",
        path: "/crawls/{id}/spec",
        summary: "Read a crawl's spec, with its defaults and without its secrets.",
        replies: { 200: { description: "The spec", content: { "application/json": {} } } },
      },
      async (c) => c.body(specText(await crawls.spec(await crawlOf(c))), 200, { "content-type": "application/json" }),
    ),
    route(
      {
        name: "getSeries",
        path: "/series",
        summary: "Read the status of the latest good crawl with a label.",
        query: { label: required.describe("The label of the series") },
        replies: { 200: schemas.status },
      },
      async (c, { label }) => c.json(await crawls.status(await crawls.find(undefined, label))),
    ),
    route(
      {
        name: "listSeries",
        path: "/crawls/{id}/series",
        summary: "List the newest crawls with this one's label or, if it has none, with no label and its first seed.",
        replies: { 200: schemas.crawlList },
      },
      async (c) => {
        const [own, late] = [await crawlOf(c), timeLimit(crawls.home.clock)];
        const found: Promise<string[]>[] = [];
        for await (const crawl of eachCrawl(crawls.home)) {
          if (found.length === MAX_SERIES || late()) break;
          if (crawl.label !== own.label || !(own.label || (await siteOf(crawl)) === (await siteOf(own)))) continue;
          found.push(
            crawls.status(crawl).then(
              (status) => listed({ crawl, status }),
              () => [],
            ),
          );
        }
        return listReply((await Promise.all(found)).flat(), null);
      },
    ),
    route(
      {
        name: "repeatCrawl",
        method: "post",
        path: "/crawls/{id}/again",
        summary:
          "Start a crawl's spec, with its secrets, as a new crawl that is compared with it or with its label's last good one.",
        query: { as: string.describe("The new crawl's id") },
        takes: schemas.fix,
        replies: { 202: schemas.status },
      },
      async (c, { as }) => started(c, await crawls.again(await crawlOf(c), as, await readJson(c.req.raw, schemas.fix))),
    ),
    ...COMMANDS.map(([name, code, summary]) =>
      route(
        {
          name: `${name}Crawl`,
          method: "post",
          path: `/crawls/{id}/${name}`,
          summary,
          query: name === "resume" ? { deadline } : undefined,
          replies: { [code]: schemas.status },
        },
        async (c, query) => {
          const crawl = await crawlOf(c);
          return c.json(await steer(name, crawl, () => crawls[name](crawl, { ...query, ...SWEEP })), code);
        },
      ),
    ),
    route(
      {
        name: "deleteCrawl",
        method: "delete",
        path: "/crawls/{id}",
        summary: "Stop a crawl and remove all that it stored.",
        replies: { 204: { description: "It is deleted" } },
      },
      async (c) => {
        const crawl = await crawlOf(c);
        await limited(`delete ${crawl.id}`, () => crawls.delete(crawl));
        return c.body(null, 204);
      },
    ),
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
        return c.json(await steer("retry", crawl, () => logInAgain(crawls, crawl, given, SWEEP)), 202);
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
}
