// `npm run cloud -- COMMAND…`
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { Command, InvalidArgumentError, Option } from "commander";
import { DEFAULT_CONCURRENCY, DEFAULT_CONTEXT, startCloud } from "./cloud.ts";
import { FAULTS, type Fault, type FaultRates } from "./faults.ts";
import { DEFAULT_QUOTA } from "./lambda.ts";

/** A terminal sends Ctrl-C to the command too. It gets this long to end before the signal is passed on. */
const INTERRUPT_GRACE_MS = 2000;

function between(least: number, most: number, whole = false): (text: string) => number {
  return (text) => {
    const value = text.trim() ? Number(text) : Number.NaN;
    if (value >= least && value <= most && (!whole || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`Give a ${whole ? "whole " : ""}number from ${least} to ${most}.`);
  };
}

function addContext(text: string, context: Record<string, string> = {}): Record<string, string> {
  const at = text.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("Give KEY=VALUE.");
  return { ...context, [text.slice(0, at)]: text.slice(at + 1) };
}

function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`ORBWEAVER_CLOUD_${option.name().toUpperCase().replaceAll("-", "_")}`);
}

const faultOptions = Object.entries(FAULTS).map(([name, event]) =>
  setting(`--${name} <chance>`, `the chance that ${event}`).argParser(between(0, 1)),
);
const program = new Command("npm run cloud --")
  .description("Brings the stack up on emulators, runs a command against it, and exits with the command's code.")
  .argument("<command...>")
  .passThroughOptions()
  .exitOverride((error) => process.exit(error.exitCode && 2))
  .option("-c, --context <key=value>", "CDK context, as for `cdk deploy -c`; repeat it for each key", addContext)
  .addOption(setting("--verbose", "show all that the handlers log, not only errors"))
  .addOption(setting("--usage", "print the counts of calls, billed units and faults at the end"))
  .addOption(
    setting("--concurrency <n>", "most invocations at once from each queue")
      .argParser(between(1, 100, true))
      .default(DEFAULT_CONCURRENCY),
  )
  .addOption(
    setting("--quota <n>", "the account's most invocations at once")
      .argParser(between(1, 1000, true))
      .default(DEFAULT_QUOTA),
  )
  .addOption(
    setting("--seed <n>", "seeds the faults")
      .argParser(between(0, 2 ** 31, true))
      .default(1),
  );
for (const option of faultOptions) program.addOption(option);
const options = program.parse().opts();
const [command = "", ...args] = program.args;
const faults: FaultRates = {};
for (const option of faultOptions) faults[option.name() as Fault] = options[option.attributeName()];

const signalCode = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];
let interruption: NodeJS.Signals | undefined;
let child: ReturnType<typeof spawn> | undefined;
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(signal, () => {
    interruption = signal;
    setTimeout(() => child?.kill(signal), signal === "SIGINT" ? INTERRUPT_GRACE_MS : 0);
  });
}

const context = { ...DEFAULT_CONTEXT, ...options.context };
const cloud = await startCloud({ ...options, context, faults }).catch((error) => {
  if (!interruption) console.error(`[cloud] the stack did not come up: ${error.message}`);
  process.exit(interruption ? signalCode(interruption) : 1);
});
const code = await new Promise<number>((resolve) => {
  if (interruption) return resolve(signalCode(interruption));
  // npm runs scripts in the project's root, and the command's paths mean the folder where it was typed.
  const cwd = process.env.npm_lifecycle_event === "cloud" ? process.env.INIT_CWD : undefined;
  child = spawn(command, args, { cwd, stdio: "inherit", env: { ...process.env, ...cloud.variables } });
  child.on("exit", (status, signal) => resolve(status ?? signalCode(signal as NodeJS.Signals)));
  child.on("error", (error) => {
    console.error(`[cloud] cannot run ${command}: ${error.message}`);
    resolve(127);
  });
});
await cloud.stop();
if (options.usage) {
  for (const [name, count] of Object.entries(cloud.meter.counts).sort()) console.error(`${name} ${+count.toFixed(2)}`);
}
process.exit(code);
