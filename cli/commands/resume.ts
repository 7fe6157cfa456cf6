import type { Command } from "commander";
import { examples, homeOptions, interrupt, withHome } from "../terminal/context.ts";
import type { FollowOptions } from "../terminal/following.ts";

/** Adds a command that sets a crawl going again, and follows it. */
export function registerRestart(program: Command, name: "resume" | "retry", description: string): void {
  const command = homeOptions(
    program.command(name).description(description).argument("[id]", "default: the latest crawl"),
  )
    .option("-q, --quiet", "print no line for each page")
    .action(async (id: string | undefined, options: FollowOptions & { deadline?: number }) => {
      const { resumeCrawl, retryCrawl } = await import("../../shared/crawl/control/commands.ts");
      const { findCrawl } = await import("../../shared/crawl/read/status.ts");
      const { followToEnd } = await import("../terminal/following.ts");
      await withHome(options, async (home) => {
        const signal = interrupt();
        const crawl = await findCrawl(home, id);
        if (options.deadline !== undefined) {
          await (await import("../../shared/crawl/control/deadline.ts")).extendDeadline(home, crawl, options.deadline);
        }
        if (name === "retry") await home.checkMeans?.(crawl, {});
        await (name === "resume" ? resumeCrawl : retryCrawl)(home, crawl);
        if (!(await followToEnd(home, crawl, options, { signal, isNew: name === "retry" }))) return;
        await (await import("../terminal/broken.ts")).tellBroken(home, crawl);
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
