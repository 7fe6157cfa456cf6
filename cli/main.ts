// Runs the command that the process's arguments name, and sets the exit code.
import { CommanderError } from "commander";
import { LearnError, LoginFailed, messageOf, StoreError, UsageError } from "../shared/errors.ts";
import { program } from "./program.ts";
import { closeCrawls, EXIT } from "./terminal/context.ts";
import { say } from "./terminal/terminal.ts";
import { startWaiting, stopWaiting } from "./terminal/waiting.ts";

program.hook("preAction", (_, command) => {
  // These wait for a client, or perhaps for what the user types.
  if (!["serve", "mcp"].includes(command.name()) && !(process.argv.includes("-") && process.stdin.isTTY))
    startWaiting();
});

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
  await program.parseAsync().finally(closeCrawls).finally(stopWaiting);
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
  else if ([UsageError, StoreError, LearnError, LoginFailed].some((kind) => error instanceof kind)) {
    say(`error: ${messageOf(error)}`);
    process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failed;
  } else throw error;
}
