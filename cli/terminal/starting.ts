// What `crawl` and `again` share: their flags, and all that follows the start.
import { type Command, InvalidArgumentError, Option } from "commander";
import { asFlag, UsageError } from "../../shared/errors.ts";
import type { ExportChoices } from "../../shared/export/common/options.ts";
import type { Crawls, Started } from "../../shared/service/crawls.ts";
import type { Spec } from "../../shared/spec/types.ts";
import { commandLine, interrupt } from "./context.ts";
import type { FollowOptions } from "./following.ts";
import { reportDamage } from "./reading.ts";
import { warningLine } from "./summary.ts";
import { say } from "./terminal.ts";

export interface StartFlags extends FollowOptions, ExportChoices {
  detach?: boolean;
}

const FAIL_ON = ["broken", "warning", "change"];

function addFailOn(value: string, earlier: string[] = []): string[] {
  const named = value.split(",");
  if (named.every((what) => FAIL_ON.includes(what))) return [...earlier, ...named];
  throw new InvalidArgumentError(`Allowed choices are ${FAIL_ON.join(", ")}.`);
}

export function startOptions<C extends Command>(command: C): C {
  return command
    .optionsGroup("Output and exit code:")
    .option("-q, --quiet", "print no line for each page")
    .addOption(new Option("--detach", "on AWS: print the crawl's id and return").conflicts(["to", "failOn"]))
    .option(
      "--fail-on <what>",
      `exit with 1 on a broken link, a warning or a change: ${FAIL_ON.join(", ")} (repeatable)`,
      addFailOn,
    )
    .optionsGroup("Exporting items at the end:")
    .option("--to <target>", "export the items at the end: to a file, or a mongodb://, mysql:// or postgres:// URL")
    .option("--format <format>", "with --to: jsonl, json, csv, parquet or sqlite (default: by the file's extension)")
    .option("--raw", "with --to: CSV with no ' before formulas and long numbers")
    .option("--table <name>", "with --to: the table or collection")
    .option("--key <field>", "with --to: the field to upsert on")
    .option("--name <name>", "with --to: only the items of this name")
    .option("--sync", "with --to and a database: also remove the items that the site no longer has")
    .optionsGroup("Options:");
}

/** Whatever is wrong with the flags is told before `start` is called. */
export async function startAndFollow(
  crawls: Crawls,
  spec: Spec,
  options: StartFlags,
  start: () => Promise<Started>,
): Promise<void> {
  const { to, format, raw, table, key, name, sync, detach } = options;
  if (to === undefined && (format ?? raw ?? table ?? key ?? name ?? sync) !== undefined) {
    throw new UsageError(
      "--raw, --format, --table, --key, --name and --sync say how --to exports the items, and need it",
    );
  }
  const target = { to, format, raw, table, key, name, sync, upcoming: spec, onNotice: say, named: asFlag };
  const exportItems = to && (await (await import("../../shared/export/export.ts")).prepareExport("items", target));
  const { followToEnd } = await import("./following.ts");
  const isLocal = crawls.home.drive !== undefined;
  if (detach && isLocal) throw new UsageError("--detach needs --stack: a local crawl runs in this process");
  if (spec.maxCost !== undefined && isLocal) say("A local crawl costs nothing, so maxCost will not cut it.");

  const signal = interrupt();
  const { crawl, status, isNew } = await start();
  if (isNew) {
    for (const warning of status.warnings) say(warningLine(warning, spec));
  } else if (status.state !== "running") {
    const again = commandLine(options, "again", crawl.id);
    say(`Crawl ${crawl.id} exists already and has ended, so nothing was fetched. To crawl the site anew: ${again}`);
  } else say(`Crawl ${crawl.id} exists already, so nothing that it has is fetched again.`);
  if (detach) {
    process.stdout.write(`${crawl.id}\n`);
    return say(`To follow it: ${commandLine(options, "resume", crawl.id)}`);
  }
  if (isNew) say(`Crawl ${crawl.id} has started.`);
  const hasEnded = await followToEnd(crawls, crawl, options, { signal, isNew });
  if (hasEnded && exportItems) say(await exportItems(await crawls.results(crawl, { onDamage: reportDamage })));
}
