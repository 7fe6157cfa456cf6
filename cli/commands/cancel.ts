import { CliCommand, type HomeOptions, openCrawls } from "../terminal/context.ts";
import { say } from "../terminal/terminal.ts";

async function cancel(id: string | undefined, options: HomeOptions): Promise<void> {
  const crawls = await openCrawls(options);
  const crawl = await crawls.find(id);
  await crawls.cancel(crawl);
  const { state } = await crawls.status(crawl);
  say(
    state === "cancelled"
      ? `Crawl ${crawl.id} is cancelled. Its results are kept.`
      : `Crawl ${crawl.id} had ${state} already.`,
  );
}

export const command = new CliCommand("cancel")
  .description("stop a crawl for good, and keep its results")
  .argument("[id]", "default: the latest crawl")
  .homeOptions()
  .examples("cancel", "cancel docs-2026 --stack Orbweaver")
  .action(cancel);
