import type { Command } from "commander";
import type { HomeOptions } from "../../shared/homes/open.ts";
import { examples, homeOptions, withCrawls } from "../terminal/context.ts";
import { say } from "../terminal/terminal.ts";

function cancel(id: string | undefined, options: HomeOptions): Promise<void> {
  return withCrawls(options, async (crawls) => {
    const crawl = await crawls.find(id);
    await crawls.cancel(crawl);
    const { state } = await crawls.status(crawl);
    say(
      state === "cancelled"
        ? `Crawl ${crawl.id} is cancelled. Its results are kept.`
        : `Crawl ${crawl.id} had ${state} already.`,
    );
  });
}

export function register(program: Command): void {
  const command = program
    .command("cancel")
    .description("stop a crawl for good, and keep its results")
    .argument("[id]", "default: the latest crawl");
  examples(homeOptions(command).action(cancel), "cancel", "cancel docs-2026 --stack Orbweaver");
}
