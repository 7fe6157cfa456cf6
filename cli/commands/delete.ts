import type { Command } from "commander";
import type { HomeOptions } from "../../shared/homes/open.ts";
import { examples, homeOptions, withCrawls } from "../terminal/context.ts";
import { say } from "../terminal/terminal.ts";

async function remove(id: string, options: HomeOptions): Promise<void> {
  await withCrawls(options, async (crawls) => {
    await crawls.delete(await crawls.find(id));
    say(`Crawl ${id} is deleted.`);
  });
}

export function register(program: Command): void {
  const command = program.command("delete").description("stop a crawl and remove all that it stored").argument("<id>");
  examples(homeOptions(command).action(remove), "delete docs-2026");
}
