// The tools that read what a crawl found.
import { LRUCache } from "lru-cache";
import * as z from "zod";
import { changesText, takesItems } from "../../shared/crawl/read/changes.ts";
import { isGood, newestOf } from "../../shared/crawl/read/series.ts";
import type { Crawl } from "../../shared/crawl/stored/model.ts";
import { NotFoundError, UsageError } from "../../shared/errors.ts";
import { offsetOfAnchor } from "../../shared/markdown/anchors.ts";
import { Unconvertible } from "../../shared/markdown/documents/formats.ts";
import { fetchedText, type PageText, storedText } from "../../shared/service/page-text.ts";
import { differenceRows, itemDifferenceRows, itemRows, rowsOf } from "../../shared/service/rows.ts";
import { IndexPending, MAX_QUERY_CHARACTERS, searchCrawl } from "../../shared/service/search.ts";
import { unescaped } from "../../shared/web/legible.ts";
import { counted } from "../../shared/words.ts";
import { hitLines } from "../terminal/hits.ts";
import { pageLine } from "../terminal/progress.ts";
import { address, crawlName, PRIVATE_REFUSAL, part, READS, type Toolbox } from "./tool.ts";

/** For the crawl's end, and again for its index. Clients give up on a call after about a minute. */
const PATIENCE_MS = 10_000;
const KEPT = { max: 4, ttl: 600_000 };

export function addReadTools(toolbox: Toolbox): void {
  const { crawls, allowPrivate, addTool, crawlNamed, statusWithin, runningWords } = toolbox;
  /** So that the parts of a page are of one version of it, and its site is asked once. */
  const kept = new LRUCache<string, PageText>(KEPT);

  async function pageAt(
    url: string,
    crawl: Crawl | undefined,
    isLaterPart: boolean,
    signal: AbortSignal,
  ): Promise<PageText> {
    const key = `${crawl?.run} ${url}`;
    const page =
      (isLaterPart && kept.get(key)) ||
      (crawl
        ? await storedText(await crawls.results(crawl), url)
        : await fetchedText(url, { allowPrivate, publicOnly: !allowPrivate, signal }));
    kept.set(key, page);
    return page;
  }

  /** A label stands for its latest good crawl, which need not be the one that the agent has just started. */
  async function passedOver(crawl: Crawl, name: string): Promise<string> {
    const newest = crawl.id === name ? crawl : await newestOf(crawls.home, name);
    if (newest.run === crawl.run) return "";
    const how = (await crawls.status(newest)).state === "running" ? "has not finished" : "went wrong";
    return ` This is of the crawl ${crawl.id}, since the newer ${newest.id} ${how}.`;
  }

  async function caveats(crawl: Crawl, name: string): Promise<string> {
    const { state } = await crawls.status(crawl);
    if (state !== "finished") return ` Its state is ${state}, so they are not all.`;
    return (await isGood(crawls.home, crawl))
      ? passedOver(crawl, name)
      : " The crawl went wrong, so they are not all. The tool status tells how.";
  }

  addTool(
    "search",
    {
      description:
        "Finds the pages of a crawl that answer a query, best first, each with the URL of its best section and a snippet. " +
        "It matches words, not meanings, so use the site's own terms. Pass a hit's URL to read for the whole text.",
      input: {
        query: z
          .string()
          .max(MAX_QUERY_CHARACTERS)
          .describe("A question, keywords or a name from code. Words in double quotes must stand together"),
        crawl: crawlName,
      },
      annotations: READS,
    },
    async ({ query, crawl: name }) => {
      const crawl = await crawlNamed(name);
      const status = await statusWithin(crawl, PATIENCE_MS);
      if (status.state === "running") return { words: runningWords(crawl, status) };
      const notices: string[] = [];
      try {
        const options = {
          patienceMs: PATIENCE_MS,
          signal: toolbox.signal,
          onNotice: (text: string) => notices.push(text),
        };
        const hits = await searchCrawl(crawls, crawl, query, options);
        const words = [
          `${counted(hits.length, "hit")} in the crawl ${crawl.id}.${await caveats(crawl, name)}`,
          ...notices,
        ];
        return { words: words.join(" "), crawled: hitLines(hits) };
      } catch (error) {
        if (error instanceof IndexPending) return { words: `Not yet: ${error.message}. Ask again in a little while.` };
        throw error;
      }
    },
  );
  addTool(
    "read",
    {
      description:
        "Gives a page or a document as Markdown: as a crawl stored it, or with no crawl, fetched now. " +
        "A long one comes in parts. A URL with an anchor gives the part in which that section begins.",
      input: { url: address, crawl: crawlName.optional(), part },
      annotations: { ...READS, openWorldHint: true },
    },
    async ({ url, crawl: name, part }, signal) => {
      const crawl = name === undefined ? undefined : await crawlNamed(name);
      const page = await pageAt(url, crawl, (part ?? 1) > 1, signal).catch((error) =>
        error instanceof Unconvertible ? error : Promise.reject(error),
      );
      // The cause may quote the document.
      if (page instanceof Unconvertible)
        return { words: `That document cannot be read: ${page.why}.`, crawled: page.message, isError: true };
      const { record, text } = page;
      if (record.reason === "private-address" && !crawl) throw new UsageError(PRIVATE_REFUSAL);
      if (!text) {
        const words = record.sha256 ? "That is a file of a type that has no text." : "That URL gave no page.";
        return { words, crawled: pageLine(record), isError: true };
      }
      const head = `URL: ${record.url}\n${text.title ? `Title: ${text.title}\n` : ""}\n`;
      const fragment = /#(.*)/s.exec(url)?.[1] ?? "";
      const offsetOf = (id: string): number | undefined => offsetOfAnchor(text.markdown, text.places ?? [], id);
      // In a browser's order: some sites write their ids with escapes.
      const section = offsetOf(fragment) ?? offsetOf(unescaped(fragment));
      const words = [
        `Fetched at ${record.fetchedAt}.`,
        text.markdown ? text.warning : "It has no text, which a crawl with render may mend.",
      ];
      return {
        words: words.filter(Boolean).join(" "),
        crawled: head + text.markdown,
        part,
        at: section && head.length + section,
      };
    },
  );
  addTool(
    "items",
    {
      description: "Gives the items that a crawl's rules took from its pages, a line of JSON for each.",
      input: { crawl: crawlName, part },
      annotations: READS,
    },
    async ({ crawl: name, part }) => {
      const crawl = await crawlNamed(name);
      const results = await crawls.results(crawl);
      const words = `The crawl ${crawl.id} has ${counted((await results.status()).items, "item")}.${await caveats(crawl, name)}`;
      return { words, crawled: linesOf(rowsOf(itemRows(results, {}))), part };
    },
  );
  addTool(
    "changes",
    {
      description:
        "Tells what has changed in a crawl since the one before it in its series, a line of JSON for each change: " +
        "items with their old and new values, and then pages with a diff of their text.",
      input: { crawl: crawlName, part },
      annotations: READS,
    },
    async ({ crawl: name, part }, signal) => {
      const crawl = await crawlNamed(name);
      const status = await statusWithin(crawl, PATIENCE_MS);
      if (status.state === "running") return { words: runningWords(crawl, status) };
      if (!status.changes)
        throw new NotFoundError(
          `the crawl "${crawl.id}" was not compared with an earlier one. Crawls that share a label are, from the second on.${await passedOver(crawl, name)}`,
        );
      const open = (one: Crawl): ReturnType<typeof crawls.results> => crawls.results(one, { signal });
      const results = await open(crawl);
      const withItems = takesItems(status, results.spec);
      async function* rows(): AsyncGenerator<string | object> {
        if (withItems) yield* rowsOf(itemDifferenceRows(open, results));
        yield* rowsOf(differenceRows(open, results, { patch: true }));
      }
      const words = changesText(status.changes, withItems) + (await caveats(crawl, name));
      return { words, crawled: linesOf(rows()), part };
    },
  );
}

async function* linesOf(rows: AsyncIterable<string | object>): AsyncGenerator<string> {
  for await (const row of rows) yield `${typeof row === "string" ? row : JSON.stringify(row)}\n`;
}
