import { CliCommand, interrupt, openCrawls } from "../terminal/context.ts";

export const command = new CliCommand("mcp")
  .description("let an agent crawl, search and read, over the Model Context Protocol on stdio")
  .homeOptions()
  .option("--allow-private", "let its tools reach private addresses")
  .examples("mcp --data ~/crawls", "mcp --stack Orbweaver")
  .action(async (options) => {
    const { serveMcp } = await import("../mcp/server.ts");
    await serveMcp((await openCrawls(options)).home, options.allowPrivate === true, interrupt());
  });
