import type { Command } from "commander";
import { labelOption } from "../input/which-crawl.ts";
import { examples, homeOptions, withCrawls } from "../terminal/context.ts";
import { type StartFlags, startAndFollow, startOptions } from "../terminal/starting.ts";

async function again(
  earlierId: string | undefined,
  options: StartFlags & { label?: string; id?: string },
): Promise<void> {
  await withCrawls(options, async (crawls) => {
    const earlier = await crawls.toRepeat(earlierId, options.label);
    await startAndFollow(crawls, await crawls.spec(earlier), options, () => crawls.again(earlier, options.id));
  });
}

export function register(program: Command): void {
  const command = program
    .command("again")
    .description("repeat a crawl, with its secrets, as a new one, and tell what has changed")
    .argument("[id]", "the crawl to repeat (default: the latest)")
    .addOption(labelOption())
    .option("--id <name>", "the new crawl's name");
  examples(
    startOptions(homeOptions(command)).action(again),
    "again --label shop --fail-on change",
    "again docs-2026 --to items.csv",
  );
}
