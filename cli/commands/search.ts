import { asFlag } from "../../shared/errors.ts";
import { CliCommand, type CrawlFlags, openCrawls } from "../terminal/context.ts";
import { hitLines } from "../terminal/hits.ts";
import { isLive } from "../terminal/live.ts";
import { say } from "../terminal/terminal.ts";
import { collectSooner } from "../terminal/tuning.ts";
import { setDoing } from "../terminal/waiting.ts";

type Flags = CrawlFlags & { limit?: number; json?: boolean };

async function search(words: string[], flags: Flags): Promise<void> {
  const { checkSearch, searchCrawl } = await import("../../shared/service/search.ts");
  const { progressTeller } = await import("../../shared/crawl/after/progress.ts");
  const query = words.join(" ");
  const options = { limit: flags.limit, named: asFlag, onNotice: say };
  checkSearch(query, options);
  const crawls = await openCrawls(flags);
  const crawl = await crawls.find(flags.crawl, flags.label);
  const tell = progressTeller("building the index", crawls.home.clock, isLive ? setDoing : say);
  const onProgress: typeof tell = (progress) => {
    // Not before: once a flag is set, Node compiles each of its own modules anew.
    collectSooner();
    tell(progress);
  };
  const hits = await searchCrawl(crawls, crawl, query, { ...options, onProgress });
  process.stdout.write(flags.json ? hits.map((hit) => `${JSON.stringify(hit)}\n`).join("") : hitLines(hits));
  if (hits.length === 0 && !flags.json) say(`Nothing in the crawl ${crawl.id} matches.`);
}

export const command = new CliCommand("search")
  .description("find the pages and sections of a crawl that answer a query")
  .argument("<query...>", "any text; words in double quotes must stand together")
  .option("--crawl <id>", "default: the latest crawl")
  .labelOption()
  .option("--limit <count>", "the most hits (default: 10)", Number)
  .option("--json", "a line of JSON for each hit")
  .homeOptions()
  .examples(
    'search "when should the impeller be drained?" --label docs',
    `search '"connection refused" proxy' --json`,
    "search -- --max-old-space-size",
  )
  .action(search);
