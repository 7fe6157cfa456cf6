import type { Command } from "commander";
import type { Which } from "../../shared/crawl/read/results.ts";
import { NotFoundError } from "../../shared/errors.ts";
import type { HomeOptions } from "../../shared/homes/open.ts";
import { examples, homeOptions, withHome } from "../context.ts";
import { pageLine } from "../progress.ts";

async function cat(url: string, options: HomeOptions & { crawl?: string } & Which): Promise<void> {
  const { findCrawl } = await import("../../shared/crawl/read/status.ts");
  const { mustFind, openResults } = await import("../../shared/crawl/read/results.ts");
  await withHome(options, async (home) => {
    const crawl = await findCrawl(home, options.crawl);
    const results = await openResults(home, crawl);
    const page = await mustFind(results, url, options);
    const response = page.record.sha256 && (await results.response(page));
    if (!response)
      throw new NotFoundError(`the crawl "${crawl.id}" has no body for this URL. ${pageLine(page.record)}`);
    process.stdout.write(response.body);
  });
}

export function register(program: Command): void {
  const command = program
    .command("cat")
    .description("print a stored body, byte for byte")
    .argument("<url>")
    .option("--request-body <text>", "of several requests to the URL, the one with this requestBody")
    .option("--method <name>", "likewise, the one with this method")
    .option("--crawl <id>", "default: the latest crawl");
  examples(
    homeOptions(command).action(cat),
    "cat https://example.com/",
    "cat example.com/logo.png --crawl docs-2026 > logo.png",
  );
}
