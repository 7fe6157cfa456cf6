import { type Command, InvalidArgumentError, Option } from "commander";
import { asFlag, UsageError } from "../../shared/errors.ts";
import type { ExportChoices } from "../../shared/export/common/options.ts";
import { readSpec, specOptions } from "../input/spec-input.ts";
import { commandLine, examples, homeOptions, interrupt, withCrawls } from "../terminal/context.ts";
import type { FollowOptions } from "../terminal/following.ts";
import { reportDamage } from "../terminal/reading.ts";
import { warningLine } from "../terminal/summary.ts";
import { say } from "../terminal/terminal.ts";

interface Options extends FollowOptions, ExportChoices {
  detach?: boolean;
  allowPrivate?: boolean;
}

function addFailOn(value: string, earlier: string[] = []): string[] {
  const named = value.split(",");
  if (named.every((what) => what === "broken" || what === "warning")) return [...earlier, ...named];
  throw new InvalidArgumentError("Allowed choices are broken, warning.");
}

async function crawl(args: string[], options: Options): Promise<void> {
  const { to, format, raw, table, key, name, detach, allowPrivate } = options;
  const spec = await readSpec(args, options);
  if (to === undefined && (format ?? raw ?? table ?? key ?? name) !== undefined) {
    throw new UsageError("--raw, --format, --table, --key and --name say how --to exports the items, and need it");
  }
  const target = { to, format, raw, table, key, name, upcoming: spec, onNotice: say, named: asFlag };
  const exportItems = to && (await (await import("../../shared/export/export.ts")).prepareExport("items", target));
  const { followToEnd } = await import("../terminal/following.ts");

  await withCrawls(options, async (crawls) => {
    const { home } = crawls;
    if (detach && home.drive) throw new UsageError("--detach needs --stack: a local crawl runs in this process");
    if (allowPrivate && !home.drive) {
      throw new UsageError("--allow-private is for local crawls: a stack must be deployed to allow private networks");
    }
    if (spec.maxCost !== undefined && home.drive) say("A local crawl costs nothing, so maxCost will not cut it.");
    const hooks = spec.hooks === undefined ? [] : [spec.hooks];
    if (home.drive)
      for (const file of hooks) await (await import("../../shared/threads/file-hooks.ts")).fileHooks(file);
    const signal = interrupt();
    const { crawl: started, status, isNew } = await crawls.start(spec, { allowPrivate, hooks });
    if (isNew) for (const warning of status.warnings) say(warningLine(warning));
    if (detach) {
      process.stdout.write(`${started.id}\n`);
      return say(`To follow it: ${commandLine(options, "resume", started.id)}`);
    }
    say(`Crawl ${started.id} ${isNew ? "has started" : "exists already, so nothing that it has is fetched again"}.`);
    const hasEnded = await followToEnd(crawls, started, options, { signal, isNew });
    if (hasEnded && exportItems) say(await exportItems(await crawls.results(started, { onDamage: reportDamage })));
  });
}

export function register(program: Command): void {
  const command = program
    .command("crawl")
    .description("start a crawl and follow it to its end")
    .argument("[url-or-spec...]", "seed URLs, or one spec file in YAML or JSON");
  homeOptions(specOptions(command))
    .option("-q, --quiet", "print no line for each page")
    .addOption(new Option("--detach", "on AWS: print the crawl's id and return").conflicts(["to", "failOn"]))
    .option("--allow-private", "locally: also reach private addresses that the spec does not name")
    .addOption(
      new Option(
        "--fail-on <what>",
        "exit with 1 on a broken link or a warning: broken, warning (repeatable)",
      ).argParser(addFailOn),
    )
    .option("--to <target>", "export the items at the end: to a file, or a mongodb://, mysql:// or postgres:// URL")
    .option("--format <format>", "with --to: jsonl, json, csv, parquet or sqlite (default: by the file's extension)")
    .option("--raw", "with --to: CSV with no ' before formulas and long numbers")
    .option("--table <name>", "with --to: the table or collection")
    .option("--key <field>", "with --to: the field to upsert on")
    .option("--name <name>", "with --to: only the items of this name")
    .action(crawl);
  examples(
    command,
    "crawl example.com --depth 2",
    "crawl https://example.com/docs/ --scope prefix --images",
    "crawl example.com --external check --fail-on broken",
    "crawl shop.yaml --to products.csv",
    "crawl --seeds-file urls.csv --depth 1 --stack Orbweaver --detach",
  );
}
