import type { Command } from "commander";
import type { HomeOptions } from "../../shared/homes/open.ts";
import { examples, homeOptions, withHome } from "../terminal/context.ts";
import { say } from "../terminal/terminal.ts";

async function remove(id: string, options: HomeOptions): Promise<void> {
  const { deleteCrawl } = await import("../../shared/crawl/control/commands.ts");
  const { findCrawl } = await import("../../shared/crawl/read/status.ts");
  await withHome(options, async (home) => {
    await deleteCrawl(home, await findCrawl(home, id));
    say(`Crawl ${id} is deleted.`);
  });
}

export function register(program: Command): void {
  const command = program.command("delete").description("stop a crawl and remove all that it stored").argument("<id>");
  examples(homeOptions(command).action(remove), "delete docs-2026");
}
