import { CliCommand, openCrawls } from "../terminal/context.ts";
import { type StartFlags, startAndFollow, startOptions } from "../terminal/starting.ts";

async function again(id: string | undefined, options: StartFlags & { label?: string; id?: string }): Promise<void> {
  const crawls = await openCrawls(options);
  const earlier = await crawls.toRepeat(id, options.label);
  await startAndFollow(crawls, await crawls.spec(earlier), options, () => crawls.again(earlier, options.id));
}

export const command = new CliCommand("again")
  .description("repeat a crawl, with its secrets, as a new one, and tell what has changed")
  .argument("[id]", "the crawl to repeat (default: the latest)")
  .labelOption()
  .option("--id <name>", "the new crawl's name")
  .homeOptions()
  .examples("again --label shop --fail-on change", "again docs-2026 --to items.csv")
  .action(again);
startOptions(command);
