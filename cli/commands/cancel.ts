import type { Command } from "commander";
import type { HomeOptions } from "../../shared/homes/open.ts";
import { examples, homeOptions, withHome } from "../terminal/context.ts";
import { say } from "../terminal/terminal.ts";

const SETTLE_MS = 5000;

async function cancel(id: string | undefined, options: HomeOptions): Promise<void> {
  const { cancelCrawl } = await import("../../shared/crawl/control/commands.ts");
  const { findCrawl, statusOf } = await import("../../shared/crawl/read/status.ts");
  await withHome(options, async (home) => {
    const crawl = await findCrawl(home, id);
    await cancelCrawl(home, crawl);
    const { state } = await statusOf(home, crawl);
    // If its process was killed, nobody else will count the steps that it had begun.
    await home.drive?.(crawl, { signal: AbortSignal.timeout(SETTLE_MS) });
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
