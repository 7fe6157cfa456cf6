import { Command, Option } from "commander";
import { DEFAULT_DATA, type HomeOptions, openHome } from "../../shared/homes/open.ts";
import type { Crawls } from "../../shared/service/crawls.ts";
import { quoted } from "../../shared/words.ts";

export const EXIT = { failed: 1, usage: 2, interrupted: 130 } as const;

export type { HomeOptions };

/** A crawl is named by its id or by the label of a series. */
export type CrawlFlags = HomeOptions & { crawl?: string; label?: string };

/** Commander's, with what several commands have in common. */
export class CliCommand extends Command {
  homeOptions(): this {
    return this.addOption(
      new Option("--data <dir>", `the local data folder (default: ./${DEFAULT_DATA})`).conflicts("stack"),
    ).option("--stack <name>", "use this deployed AWS stack (default: $ORBWEAVER_STACK)");
  }

  labelOption(): this {
    return this.option("--label <name>", "the latest good crawl of this series");
  }

  examples(...lines: string[]): this {
    return this.addHelpText("after", `\nExamples:\n${lines.map((line) => `  orbweaver ${line}`).join("\n")}`);
  }
}

/** Gathers the values of a flag that may be repeated. */
export const append = (value: string, earlier: string[] = []): string[] => [...earlier, value];

let opened: Crawls | undefined;

/** A flag beats the environment, so `--data` is local whatever ORBWEAVER_STACK says. */
export async function openCrawls({ data, stack }: HomeOptions): Promise<Crawls> {
  const { Crawls } = await import("../../shared/service/crawls.ts");
  const where = data === undefined ? { stack: stack ?? (process.env.ORBWEAVER_STACK || undefined) } : { data };
  opened = new Crawls(await openHome(where));
  return opened;
}

export const closeCrawls = async (): Promise<void> => opened?.home.close();

/** A command for the user to type next, in the same home. */
export function commandLine({ data, stack }: HomeOptions, ...words: string[]): string {
  const home = data === undefined ? (stack === undefined ? [] : ["--stack", stack]) : ["--data", data];
  const program = process.env.npm_command ? "npx orbweaver" : "orbweaver";
  return [program, ...[...words, ...home].map(quoted)].join(" ");
}

/** A terminal's Ctrl-C comes twice through npm, which passes it on. */
const ECHO_MS = 300;

/** Aborts on Ctrl-C or SIGTERM. A second one ends the process at once. */
export function interrupt(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  const onSignal = (): void => {
    firstAt ??= Date.now();
    if (Date.now() - firstAt > ECHO_MS) process.exit(EXIT.interrupted);
    controller.abort();
  };
  process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
  return controller.signal;
}
