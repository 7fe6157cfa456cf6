// The tools that start crawls and tell how they stand.
import { lookup } from "node:dns/promises";
import * as z from "zod";
import { motionLines } from "../../shared/crawl/read/motion-words.ts";
import { newestOf } from "../../shared/crawl/read/series.ts";
import type { Crawl, Status } from "../../shared/crawl/stored/model.ts";
import { UsageError } from "../../shared/errors.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { isPrivateAddress, unbracket } from "../../shared/web/address.ts";
import { statusLines } from "../terminal/summary.ts";
import { formatSeconds } from "../terminal/terminal.ts";
import type { Answer } from "./answer.ts";
import { checkOwn } from "./own-crawls.ts";
import { address, crawlName, PRIVATE_REFUSAL, part, READS, type Toolbox } from "./tool.ts";

/** A small site is done by then, and the agent need not ask again. */
const START_MS = 2500;
const LOOKUP_MS = 1000;

/** Only so that no empty crawl is stored. What keeps a crawl from such addresses is `publicOnly`, at each connection. */
async function isPrivate({ crawls }: Toolbox, url: string): Promise<boolean> {
  const found = lookup(unbracket(new URL(url).hostname), { all: true }).catch(() => []);
  const addresses = (await Promise.race([found, crawls.home.clock.sleep(LOOKUP_MS)])) ?? [];
  return addresses.length > 0 && addresses.every((one) => isPrivateAddress(one.address));
}

export function addCrawlTools(toolbox: Toolbox): void {
  const { crawls, runner, allowPrivate, addTool, crawlNamed, statusWithin, runningWords } = toolbox;

  async function told(crawl: Crawl, status: Status): Promise<Answer> {
    const [first = "", ...lines] = statusLines(status, await crawls.spec(crawl));
    return {
      words: status.state === "running" ? runningWords(crawl, status) : first,
      // Warnings quote a site's URLs and answers.
      crawled: [...lines, ...motionLines(status, formatSeconds)].join("\n"),
    };
  }

  async function* listed(): AsyncGenerator<string> {
    for await (const { crawl, status } of crawls.list()) {
      if (!status) continue;
      const { id, label, state, startedAt, counts, items } = status;
      const url = (await crawls.spec(crawl)).seeds.find((seed) => typeof seed === "string");
      yield `${JSON.stringify({ id, label, url, state, startedAt, pages: counts.ok, items })}\n`;
    }
  }

  addTool(
    "crawl",
    {
      description:
        "Starts to crawl a site from a URL, and indexes it for search. It answers within seconds, while the crawl goes on. " +
        "Look with status first: the site may have been crawled already.",
      input: {
        url: address.describe("Where to start"),
        id: z.string().optional().describe("A name for this crawl. The same id and input resume it"),
        label: z
          .string()
          .optional()
          .describe("The name of a series. Each crawl of it is compared with the last good one"),
        maxPages: z.int().min(1).optional().describe("The most URLs to take on"),
        scope: z
          .enum(["prefix", "host", "domain", "any"])
          .optional()
          .describe(
            "Which links to follow. prefix stays in the URL's folder, which suits a manual. The default is host",
          ),
        render: z
          .union([z.boolean(), z.literal("auto")])
          .optional()
          .describe("Runs each page's scripts in a browser; with auto, only for pages that are empty without"),
      },
      annotations: { readOnlyHint: false, destructiveHint: false, openWorldHint: true },
    },
    async ({ url, ...choices }) => {
      const spec = await parseSpec({
        ...choices,
        seeds: [url],
        index: true,
        ...(choices.label && { since: "last" }),
      });
      if (!allowPrivate && (await isPrivate(toolbox, String(spec.seeds[0])))) throw new UsageError(PRIVATE_REFUSAL);
      const byAgent = await checkOwn(crawls.home, spec);
      const { crawl } = await crawls.start(spec, { allowPrivate, publicOnly: !allowPrivate, byAgent });
      await runner.take(crawl);
      return told(crawl, await statusWithin(crawl, START_MS));
    },
  );
  addTool(
    "status",
    {
      description: "Tells how a crawl stands. With no crawl, it lists them all, newest first.",
      input: { crawl: crawlName.optional(), part },
      annotations: READS,
    },
    async ({ crawl: name, part }) => {
      if (name === undefined) {
        const [any] = await crawls.home.catalog.list(1);
        return any
          ? { words: "The crawls, newest first.", crawled: listed(), part }
          : { words: "There is no crawl yet." };
      }
      const crawl = await crawlNamed(name, () => newestOf(crawls.home, name));
      return { ...(await told(crawl, await crawls.status(crawl))), part };
    },
  );
}
