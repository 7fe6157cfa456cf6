import type { Command } from "commander";
import { motionLines } from "../../shared/crawl/read/motion-words.ts";
import type { HomeOptions } from "../../shared/homes/open.ts";
import { labelOption } from "../input/which-crawl.ts";
import { commandLine, examples, homeOptions, withCrawls } from "../terminal/context.ts";
import { statusLines } from "../terminal/summary.ts";
import { formatSeconds } from "../terminal/terminal.ts";

async function status(
  id: string | undefined,
  options: HomeOptions & { json?: boolean; label?: string },
): Promise<void> {
  await withCrawls(options, async (crawls) => {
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
  });
}

export function register(program: Command): void {
  const command = program
    .command("status")
    .description("show a crawl's progress and totals")
    .argument("[id]", "default: the latest crawl")
    .addOption(labelOption())
    .option("--json", "as one line of JSON");
  examples(homeOptions(command).action(status), "status", "status docs-2026 --json");
}
