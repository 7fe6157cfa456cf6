// Runs the command that the process's arguments name, and sets the exit code.
import { Command, CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { StoreError, UsageError } from "../shared/errors.ts";
import * as again from "./commands/again.ts";
import * as cancel from "./commands/cancel.ts";
import * as cat from "./commands/cat.ts";
import * as crawl from "./commands/crawl.ts";
import * as remove from "./commands/delete.ts";
import * as diff from "./commands/diff.ts";
import * as exporting from "./commands/export.ts";
import * as learn from "./commands/learn.ts";
import * as list from "./commands/list.ts";
import * as mcp from "./commands/mcp.ts";
import * as report from "./commands/report.ts";
import * as resume from "./commands/resume.ts";
import * as retry from "./commands/retry.ts";
import * as search from "./commands/search.ts";
import * as serve from "./commands/serve.ts";
import * as status from "./commands/status.ts";
import * as trying from "./commands/try.ts";
import { EXIT, examples } from "./terminal/context.ts";
import { say } from "./terminal/terminal.ts";

const commands = [
  crawl,
  again,
  trying,
  learn,
  status,
  list,
  resume,
  retry,
  cancel,
  remove,
  cat,
  search,
  exporting,
  diff,
  report,
  serve,
  mcp,
];
const program = new Command("orbweaver")
  .description("A web crawler that always ends, loses nothing in a crash and counts exactly, on AWS or on a laptop.")
  .version(manifest.version)
  .configureOutput({ outputError: (text) => say(text.trimEnd()) })
  .exitOverride();
for (const command of commands) command.register(program);
examples(program, "crawl example.com --depth 2", "export pages --format csv --to pages.csv", "help crawl");

// A reader that has had enough, such as `head`, is no reason to stop a crawl.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
process.stdout.once("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return;
  // Said last, and only if the command has not reported it.
  process.once("beforeExit", () => {
    if (process.exitCode) return;
    say(`error: the output could not be written (${error.message})`);
    process.exitCode = EXIT.failed;
  });
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
  else if (error instanceof UsageError || error instanceof StoreError) {
    say(`error: ${error.message}`);
    process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failed;
  } else throw error;
}
