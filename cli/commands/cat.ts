import { Option } from "commander";
import type { Which } from "../../shared/crawl/read/results.ts";
import { NotFoundError } from "../../shared/errors.ts";
import { CliCommand, type CrawlFlags, openCrawls } from "../terminal/context.ts";
import { pageLine } from "../terminal/progress.ts";

async function cat(
  url: string,
  options: CrawlFlags & { rendered?: boolean; screenshot?: boolean } & Which,
): Promise<void> {
  const { mustFind } = await import("../../shared/crawl/read/results.ts");
  const crawls = await openCrawls(options);
  const crawl = await crawls.find(options.crawl, options.label);
  const results = await crawls.results(crawl);
  const page = await mustFind(results, url, options);
  if (options.rendered || options.screenshot) {
    const data = options.screenshot ? await results.screenshot(page) : (await results.rendered(page))?.body;
    if (data) return void process.stdout.write(data);
    const [what, key] = options.screenshot ? ["screenshot", "render: { screenshot: true }"] : ["DOM", "render: true"];
    throw new NotFoundError(
      `the crawl "${crawl.id}" has no ${what} of this URL, which takes \`${key}\`. ${pageLine(page.record)}`,
    );
  }
  const response = page.record.sha256 && (await results.response(page));
  if (!response) throw new NotFoundError(`the crawl "${crawl.id}" has no body for this URL. ${pageLine(page.record)}`);
  process.stdout.write(response.body);
}

export const command = new CliCommand("cat")
  .description("print a stored body, byte for byte")
  .argument("<url>")
  .option("--request-body <text>", "of several requests to the URL, the one with this requestBody")
  .option("--method <name>", "likewise, the one with this method")
  .option("--rendered", "print the DOM that the browser built")
  .addOption(new Option("--screenshot", "print the page's PNG").conflicts("rendered"))
  .option("--crawl <id>", "default: the latest crawl")
  .labelOption()
  .homeOptions()
  .examples("cat https://example.com/", "cat example.com/logo.png --crawl docs-2026 > logo.png")
  .action(cat);
