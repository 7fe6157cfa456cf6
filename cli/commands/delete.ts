import { CliCommand, type HomeOptions, openCrawls } from "../terminal/context.ts";
import { say } from "../terminal/terminal.ts";

async function remove(id: string, options: HomeOptions): Promise<void> {
  const crawls = await openCrawls(options);
  await crawls.delete(await crawls.find(id));
  say(`Crawl ${id} is deleted.`);
}

export const command = new CliCommand("delete")
  .description("stop a crawl and remove all that it stored")
  .argument("<id>")
  .homeOptions()
  .examples("delete docs-2026")
  .action(remove);
