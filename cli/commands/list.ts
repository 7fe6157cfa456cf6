import type { Status } from "../../shared/crawl/stored/model.ts";
import { formatCount } from "../../shared/words.ts";
import { CliCommand, type CrawlFlags, openCrawls } from "../terminal/context.ts";
import { printable, say } from "../terminal/terminal.ts";

function table(statuses: Status[]): string[] {
  const head = ["ID", "STATE", "STARTED (UTC)", "URLS", "OK", "PENDING", "ITEMS", "LABEL"];
  const rows = statuses.map(({ id, state, startedAt, counts, items, label = "" }) => [
    id,
    state,
    startedAt.slice(0, 16).replace("T", " "),
    ...[counts.total, counts.ok, counts.pending, items].map(formatCount),
    printable(label),
  ]);
  const widths = head.map((name, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), name.length),
  );
  return [head, ...rows].map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

async function list(options: CrawlFlags & { json?: boolean }): Promise<void> {
  const crawls = await openCrawls(options);
  const statuses: Status[] = [];
  for await (const { crawl, status } of crawls.list()) {
    if (options.label !== undefined && crawl.label !== options.label) continue;
    if (status) statuses.push(status);
    else say(`Crawl ${crawl.id} is half deleted; \`delete\` finishes that.`);
  }
  if (!statuses.length) return say(`There is no crawl ${options.label === undefined ? "yet" : "with that label"}.`);
  const lines = options.json ? statuses.map((status) => JSON.stringify(status)) : table(statuses);
  process.stdout.write(`${lines.join("\n")}\n`);
}

export const command = new CliCommand("list")
  .description("list the crawls, newest first")
  .option("--label <name>", "only those of this series")
  .option("--json", "as JSON lines")
  .homeOptions()
  .examples("list", "list --stack Orbweaver --json")
  .action(list);
