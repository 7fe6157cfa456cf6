import type { Command } from "commander";
import type { HomeOptions } from "../../shared/homes/open.ts";
import { homeOptions, withCrawls } from "../terminal/context.ts";
import { readCrawl } from "../terminal/reading.ts";
import { say } from "../terminal/terminal.ts";

export function register(program: Command): void {
  homeOptions(program.command("diff"))
    .description("print a JSON line for each URL that is new, changed, gone or unknown in the newer crawl")
    .argument("<old>", "the id of the older crawl")
    .argument("<new>", "the id of the newer crawl")
    .option("--patch", "add a unified diff of each page's Markdown")
    .action((oldId: string, newId: string, flags: HomeOptions & { patch?: boolean }) =>
      withCrawls(flags, async (crawls) => {
        const { differenceRows, rowsOf } = await import("../../shared/service/rows.ts");
        const { writeStream } = await import("../../shared/export/disk/output.ts");
        const older = await readCrawl(crawls, oldId);
        const newer = await readCrawl(crawls, newId);
        async function* lines(): AsyncGenerator<string> {
          const counts = { new: 0, changed: 0, gone: 0, unknown: 0 };
          const options = { patch: flags.patch, notice: say };
          for await (const difference of rowsOf(differenceRows(older, newer, options))) {
            counts[difference.change]++;
            yield `${JSON.stringify(difference)}\n`;
          }
          const parts = Object.entries(counts).map(([change, count]) => `${count} ${change}`);
          say(parts.join(", "));
        }
        await writeStream(process.stdout, lines());
      }),
    );
}
