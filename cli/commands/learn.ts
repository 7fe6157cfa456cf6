import { UsageError } from "../../shared/errors.ts";
import type { Example, Learnt } from "../../shared/learn/page/types.ts";
import type { Written } from "../../shared/service/lesson.ts";
import { MAX_SPEC_BYTES } from "../../shared/spec/limits.ts";
import { quote } from "../../shared/spec/problems.ts";
import { counted, formatCount } from "../../shared/words.ts";
import { filesAmong } from "../input/arguments.ts";
import { LIST_FILE, readSpec, specOptions } from "../input/spec-input.ts";
import { readTextFile } from "../input/text-file.ts";
import { append, CliCommand, type CrawlFlags, EXIT, interrupt, openCrawls } from "../terminal/context.ts";
import { readCrawl } from "../terminal/reading.ts";
import { say } from "../terminal/terminal.ts";

interface LearnOptions extends CrawlFlags {
  example?: string[];
  examples?: string;
  render?: unknown;
  seedsFile?: string[];
  allowPrivate?: boolean;
}

const MAX_ITEM_LENGTH = 500;
/** Without a URL, the pages that the examples name are the seeds. */
const MAX_SEEDS = 10;

/** A name that comes again starts the next example. */
function typedExamples(pairs: string[]): Example[] {
  const rows: Map<string, string>[] = [];
  for (const pair of pairs) {
    const [, name, value] = /^\s*([^=]*[^=\s])\s*=(.*)$/s.exec(pair) ?? [];
    if (!name || !value?.trim()) throw new UsageError(`--example: expected NAME=VALUE, but got ${quote(pair)}`);
    if (rows.at(-1)?.has(name) !== false) rows.push(new Map());
    rows.at(-1)?.set(name, value);
  }
  return rows.map((row) => Object.fromEntries(row));
}

async function readWritten(args: string[], options: LearnOptions): Promise<Written> {
  const [file] = (await filesAmong(args)).filter((name) => !LIST_FILE.test(name));
  if (file === "-") throw new UsageError("learn reads a spec from a file, and not from stdin");
  const spec = await readSpec(args, options);
  return { spec, written: file === undefined ? undefined : await readTextFile(file, MAX_SPEC_BYTES) };
}

function print({ yaml, items, examples, agreeing, notes }: Learnt): void {
  process.stdout.write(yaml);
  say("The first items:");
  for (const item of items) say(`  ${item.length > MAX_ITEM_LENGTH ? `${item.slice(0, MAX_ITEM_LENGTH)}…` : item}`);
  for (const note of notes) say(note);
  if (examples)
    say(`${formatCount(agreeing)} of ${counted(examples, "example")} ${agreeing === 1 ? "agrees" : "agree"}.`);
}

async function run(args: string[], options: LearnOptions): Promise<void> {
  const { checkExamples, urlsOf } = await import("../../shared/service/lesson.ts");
  const inFile =
    options.examples === undefined
      ? []
      : await (await import("../input/examples-file.ts")).readExamplesFile(options.examples);
  const rows = checkExamples([...typedExamples(options.example ?? []), ...inFile]);
  const signal = interrupt();
  try {
    if (options.crawl === undefined && options.label === undefined) {
      const seeds =
        args.length || options.seedsFile ? args : urlsOf(rows, MAX_SEEDS).filter((url) => !url.includes("${"));
      if (!seeds.length && !options.seedsFile)
        throw new UsageError("nothing to learn from: give a URL, a spec file, --crawl or --label");
      const { learnLive } = await import("../../shared/service/learn-live.ts");
      print(
        await learnLive(await readWritten(seeds, options), {
          examples: rows,
          signal,
          allowPrivate: options.allowPrivate,
        }),
      );
      return;
    }
    const given = args.length ? await readWritten(args, options) : undefined;
    if (given && given.written === undefined)
      throw new UsageError("with --crawl or --label, an example names its page: add --example _url=URL");
    const { learnStored } = await import("../../shared/service/learn-stored.ts");
    const crawls = await openCrawls(options);
    const results = await readCrawl(crawls, options.crawl, options.label);
    print(await learnStored(results, { examples: rows, given, render: Boolean(options.render), signal }));
  } catch (error) {
    if (!signal.aborted) throw error;
    process.exitCode = EXIT.interrupted;
  }
}

export const command = new CliCommand("learn")
  .summary("write or mend a spec from examples, with no selector typed")
  .description(
    "Prints a spec whose items are like the examples. With none, it takes the page's main list, table or product.",
  )
  .argument("[spec...]", "URLs, or a spec file to mend or to add a rule to")
  .option("--example <name=value>", "a value that the page shows (repeatable)", append)
  .option("--examples <file>", "items as JSON, JSON Lines or CSV; - reads stdin")
  .option("--crawl <id>", "learn from this crawl's stored pages, with no network")
  .labelOption()
  .option("--allow-private", "also reach private addresses that the spec does not name")
  .homeOptions()
  .examples(
    'learn shop.example/lamps --example name="Storm lamp" --example price=48.5 > shop.yaml',
    "learn shop.yaml --examples last-night.jsonl > mended.yaml",
  )
  .action(run);
specOptions(command);
