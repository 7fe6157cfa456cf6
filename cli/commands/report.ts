import { CliCommand, type CrawlFlags, openCrawls } from "../terminal/context.ts";
import { readCrawl } from "../terminal/reading.ts";
import { say } from "../terminal/terminal.ts";

export const command = new CliCommand("report")
  .homeOptions()
  .description("write one HTML page with a crawl's totals, broken links, redirects, and largest and slowest pages")
  .argument("[id]", "the crawl (default: the latest)")
  .labelOption()
  .requiredOption("--to <file>", "the file to write, or - for stdout")
  .action(async (id: string | undefined, flags: CrawlFlags & { to: string }) => {
    const { checkPath, writeFile, writeStream } = await import("../../shared/export/disk/output.ts");
    const { surveyCrawl } = await import("../../shared/export/report/survey.ts");
    const { reportPage } = await import("../../shared/export/report/page.ts");
    if (flags.to !== "-") await checkPath(flags.to, "file");
    const crawls = await openCrawls(flags);
    const results = await readCrawl(crawls, id, flags.label);
    const page = reportPage(await results.status(), await surveyCrawl(results));
    if (flags.to === "-") return writeStream(process.stdout, [page]);
    await writeFile(flags.to, [page]);
    say(`Wrote the report of ${results.crawl.id} to ${flags.to}.`);
  });
