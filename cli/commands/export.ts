import { asFlag } from "../../shared/errors.ts";
import type { ExportOptions } from "../../shared/export/export.ts";
import { readRules } from "../input/spec-input.ts";
import { append, CliCommand, type CrawlFlags, EXIT, interrupt, openCrawls } from "../terminal/context.ts";
import { readCrawl } from "../terminal/reading.ts";
import { say } from "../terminal/terminal.ts";

type Flags = CrawlFlags & ExportOptions & { spec?: string };

async function run(what: string, flags: Flags): Promise<void> {
  const { prepareExport } = await import("../../shared/export/export.ts");
  const rules = flags.spec === undefined ? {} : await readRules(flags.spec);
  // Only a path can be left half written; elsewhere Ctrl-C may end the process at once.
  const signal = flags.to && !flags.to.includes("://") ? interrupt() : undefined;
  const write = await prepareExport(what, { ...flags, ...rules, signal, onNotice: say, named: asFlag });
  try {
    const summary = await write(await readCrawl(await openCrawls(flags), flags.crawl, flags.label));
    if (flags.to !== undefined && flags.to !== "-") say(summary);
  } catch (error) {
    if (!signal?.aborted) throw error;
    say("Interrupted. No file was left half written.");
    process.exitCode = EXIT.interrupted;
  }
}

export const command = new CliCommand("export")
  .homeOptions()
  .description("write a crawl's results to stdout, a file, a folder or a database")
  .argument("<what>", "pages, items, links, markdown, llms, files, mirror or warc")
  .option("--crawl <id>", "the crawl (default: the latest)")
  .labelOption()
  .option("--to <target>", "a file, a folder, or a mongodb://, mysql:// or postgres:// URL (default: stdout)")
  .option("--format <format>", "jsonl, json, csv, parquet or sqlite (default: by the file's extension, else jsonl)")
  .option("--raw", "CSV: put no ' before formulas and long numbers, for a program to read")
  .option("--table <name>", "the database table or collection (default: named after the export)")
  .option("--key <field>", "items in a database: keep one row for each value of this field")
  .option("--name <name>", "items: only those of the rule with this name")
  .option("--spec <file>", "items: run this spec's rules and hooks over the stored bodies")
  .option("--select <css>", "markdown: the part of each page to keep")
  .option("--remove <css>", "markdown: parts of each page to take away", append)
  .option("--unique", "markdown: one row for pages with the same text, and for near copies with one canonical URL")
  .option("--chunk <characters>", "markdown: rows of at most this size, cut at headings and between blocks", Number)
  .option("--changed", "only what comes from new and changed pages")
  .option("--sync", "in a database or a folder, also remove the pages and items that the site no longer has")
  .option("--force", "replace the target even with the results of a crawl that went wrong")
  .examples(
    "export pages --to pages.csv",
    "export items --to mongodb://localhost/shop --table products --key sku",
    "export items --to items.parquet",
    "export items --spec better-rules.yaml",
    "export markdown --to notes/ --changed",
    "export markdown --label docs --to index.sqlite --sync",
    "export mirror --to copy/",
    "export warc --to site.warc.gz",
  )
  .action(run);
