import { Option } from "commander";
import type { ChangeCounts } from "../../shared/crawl/stored/model.ts";
import type { Older } from "../../shared/features/index.ts";
import type { Crawls } from "../../shared/service/crawls.ts";
import { CliCommand, type CrawlFlags, openCrawls } from "../terminal/context.ts";
import { readCrawl, reportDamage } from "../terminal/reading.ts";
import { say } from "../terminal/terminal.ts";

const WRITE_CHARS = 2 ** 16;

type Flags = CrawlFlags & { patch?: boolean; items?: boolean };

async function* lines(crawls: Crawls, ids: string[], { patch, items, label }: Flags): AsyncGenerator<string> {
  const { differenceRows, itemDifferenceRows } = await import("../../shared/service/rows.ts");
  // With a label, one id names the older crawl.
  const [oldId, newId] = ids.length === 2 || label !== undefined ? ids : [undefined, ids[0]];
  const named = oldId === undefined ? undefined : await readCrawl(crawls, oldId);
  const newer = await readCrawl(crawls, newId, label);
  const older: Older = named ?? ((crawl) => crawls.results(crawl, { onDamage: reportDamage }));
  let text = "";
  const counts: ChangeCounts = { new: 0, changed: 0, gone: 0, unknown: 0 };
  for await (const { row } of items
    ? itemDifferenceRows(older, newer)
    : differenceRows(older, newer, { patch, notice: say })) {
    if (!row) continue;
    // An item's row is text that starts with its change.
    counts[typeof row === "string" ? (row.split('"', 4)[3] as keyof ChangeCounts) : row.change]++;
    text += `${typeof row === "string" ? row : JSON.stringify(row)}\n`;
    // A page's row may take a while, and an item's takes less than a write.
    if (items && text.length < WRITE_CHARS) continue;
    yield text;
    text = "";
  }
  yield text;
  say(
    Object.entries(counts)
      .map(([change, count]) => `${count} ${change}`)
      .join(", "),
  );
}

export const command = new CliCommand("diff")
  .homeOptions()
  .description("print a JSON line for each URL or item that is new, changed, gone or unknown")
  .usage("[options] [[old] new]")
  .argument("[old]", "the older crawl (default: the newer one's baseline)")
  .argument("[new]", "the newer crawl (default: the latest)")
  .labelOption()
  .option("--items", "compare the items, and give their old and new values")
  .addOption(new Option("--patch", "add a unified diff of each page's Markdown").conflicts("items"))
  .examples("diff --label shop --items", "diff monday tuesday --patch")
  .action(async (first: string | undefined, second: string | undefined, flags: Flags) => {
    const { writeStream } = await import("../../shared/export/disk/output.ts");
    const ids = [first, second].filter((id) => id !== undefined);
    await writeStream(process.stdout, lines(await openCrawls(flags), ids, flags));
  });
