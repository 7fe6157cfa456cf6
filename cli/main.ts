// Runs the command that the process's arguments name, and sets the exit code.
import { CommanderError } from "commander";
import { StoreError, UsageError } from "../shared/errors.ts";
import { program } from "./program.ts";
import { EXIT } from "./terminal/context.ts";
import { say } from "./terminal/terminal.ts";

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
