import type { Command } from "commander";
import type { HomeOptions } from "../../shared/homes/open.ts";
import { commandLine, examples, homeOptions, withHome } from "../terminal/context.ts";
import { statusLines } from "../terminal/summary.ts";

async function status(id: string | undefined, options: HomeOptions & { json?: boolean }): Promise<void> {
  const { findCrawl, statusOf } = await import("../../shared/crawl/read/status.ts");
  const { readDefinition } = await import("../../shared/crawl/stored/definition.ts");
  await withHome(options, async (home) => {
    const crawl = await findCrawl(home, id);
    const current = await statusOf(home, crawl);
    const lines = options.json
      ? [JSON.stringify(current)]
      : [...statusLines(current, (await readDefinition(home.blobs, crawl.run)).spec), `Results: ${home.locate(crawl)}`];
    if (!options.json && current.state === "running") {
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
    .option("--json", "as one line of JSON");
  examples(homeOptions(command).action(status), "status", "status docs-2026 --json");
}
