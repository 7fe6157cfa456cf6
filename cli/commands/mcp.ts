import type { Command } from "commander";
import { examples, homeOptions, interrupt, withCrawls } from "../terminal/context.ts";

export function register(program: Command): void {
  const command = homeOptions(program.command("mcp"))
    .description("let an agent crawl, search and read, over the Model Context Protocol on stdio")
    .option("--allow-private", "let its tools reach private addresses")
    .action(async (options) => {
      const { serveMcp } = await import("../mcp/server.ts");
      await withCrawls(options, ({ home }) => serveMcp(home, options.allowPrivate === true, interrupt()));
    });
  examples(command, "mcp --data ~/crawls", "mcp --stack Orbweaver");
}
