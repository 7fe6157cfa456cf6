import { CliCommand, interrupt, openCrawls } from "../terminal/context.ts";
import type { FollowOptions } from "../terminal/following.ts";

/** A command that sets a crawl going again, and follows it. */
export const restartCommand = (name: "resume" | "retry"): CliCommand =>
  new CliCommand(name)
    .argument("[id]", "default: the latest crawl")
    .homeOptions()
    .option("-q, --quiet", "print no line for each page")
    .examples(name, `${name} docs-2026 --stack Orbweaver`)
    .action(async (id: string | undefined, options: FollowOptions & { deadline?: number }) => {
      const { followToEnd } = await import("../terminal/following.ts");
      const crawls = await openCrawls(options);
      const signal = interrupt();
      const crawl = await crawls.find(id);
      await crawls[name](crawl, { deadline: options.deadline });
      await followToEnd(crawls, crawl, options, { signal, isNew: name === "retry" });
    });

export const command = restartCommand("resume")
  .description("go on with an unfinished crawl and follow it to its end, or send its unsent webhook")
  .option("--deadline <seconds>", "on AWS: extend the deadline, counted from the start", Number);
