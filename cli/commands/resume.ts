import type { Command } from "commander";
import { examples, homeOptions, interrupt, withCrawls } from "../terminal/context.ts";
import type { FollowOptions } from "../terminal/following.ts";

/** Adds a command that sets a crawl going again, and follows it. */
export function registerRestart(program: Command, name: "resume" | "retry", description: string): void {
  const command = homeOptions(
    program.command(name).description(description).argument("[id]", "default: the latest crawl"),
  )
    .option("-q, --quiet", "print no line for each page")
    .action(async (id: string | undefined, options: FollowOptions & { deadline?: number }) => {
      const { followToEnd } = await import("../terminal/following.ts");
      await withCrawls(options, async (crawls) => {
        const signal = interrupt();
        const crawl = await crawls.find(id);
        await crawls[name](crawl, { deadline: options.deadline });
        await followToEnd(crawls, crawl, options, { signal, isNew: name === "retry" });
      });
    });
  if (name === "resume")
    command.option("--deadline <seconds>", "on AWS: extend the deadline, counted from the start", Number);
  examples(command, name, `${name} docs-2026 --stack Orbweaver`);
}

export function register(program: Command): void {
  registerRestart(
    program,
    "resume",
    "go on with an unfinished crawl and follow it to its end, or send its unsent webhook",
  );
}
