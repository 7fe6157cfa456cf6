import { motionLines } from "../../shared/crawl/read/motion-words.ts";
import { CliCommand, type CrawlFlags, commandLine, openCrawls } from "../terminal/context.ts";
import { statusLines } from "../terminal/summary.ts";
import { formatSeconds } from "../terminal/terminal.ts";

async function status(id: string | undefined, options: CrawlFlags & { json?: boolean }): Promise<void> {
  const crawls = await openCrawls(options);
  const crawl = await crawls.find(id, options.label);
  const current = await crawls.status(crawl);
  if (options.json) return void process.stdout.write(`${JSON.stringify(current)}\n`);
  const lines = [
    ...statusLines(current, await crawls.spec(crawl)),
    ...motionLines(current, formatSeconds),
    `Results: ${crawls.home.locate(crawl)}`,
  ];
  if (current.state === "running") {
    lines.push(`To follow it, or to go on if it was stopped: ${commandLine(options, "resume", crawl.id)}`);
  }
  process.stdout.write(`${lines.join("\n")}\n`);
}

export const command = new CliCommand("status")
  .description("show a crawl's progress and totals")
  .argument("[id]", "default: the latest crawl")
  .labelOption()
  .option("--json", "as one line of JSON")
  .homeOptions()
  .examples("status", "status docs-2026 --json")
  .action(status);
