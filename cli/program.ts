import manifest from "../package.json" with { type: "json" };
import { CliCommand, EXIT } from "./terminal/context.ts";
import { say } from "./terminal/terminal.ts";

const COMMANDS = {
  crawl: () => import("./commands/crawl.ts"),
  again: () => import("./commands/again.ts"),
  try: () => import("./commands/try.ts"),
  learn: () => import("./commands/learn.ts"),
  status: () => import("./commands/status.ts"),
  list: () => import("./commands/list.ts"),
  resume: () => import("./commands/resume.ts"),
  retry: () => import("./commands/retry.ts"),
  cancel: () => import("./commands/cancel.ts"),
  delete: () => import("./commands/delete.ts"),
  cat: () => import("./commands/cat.ts"),
  search: () => import("./commands/search.ts"),
  export: () => import("./commands/export.ts"),
  diff: () => import("./commands/diff.ts"),
  report: () => import("./commands/report.ts"),
  serve: () => import("./commands/serve.ts"),
  mcp: () => import("./commands/mcp.ts"),
};

const NOTES = `
Exit codes:
  0                    the crawl finished, with or without broken links
  ${EXIT.failed}                    no page was ok; the crawl failed, was cancelled or was cut
                       by the default maxPages; stored data is out of reach or
                       damaged; an export was of a crawl that is not good; or
                       --fail-on found what it names
  ${EXIT.usage}                    a wrong call or spec, no such crawl or URL, or a crawl
                       whose state does not allow the command
  ${EXIT.interrupted}                  interrupted; resume goes on

Environment:
  ORBWEAVER_STACK      stands in for --stack, unless --data is given
  ORBWEAVER_TOKEN      the token that serve asks for
  ORBWEAVER_BROWSER    the browser that renders pages
  NODE_EXTRA_CA_CERTS  a PEM file with further certificate authorities`;

export const program = new CliCommand("orbweaver")
  .description("A web crawler that always ends, loses nothing in a crash and counts exactly, on AWS or on a laptop.")
  .version(manifest.version)
  .configureOutput({ outputError: (text) => say(text.trimEnd()) })
  .addHelpText("after", NOTES)
  .examples("crawl example.com --depth 2", "export pages --format csv --to pages.csv", "help crawl")
  .exitOverride();
// A command that is named loads alone, since the others would take a fifth of a search's time.
const all = Object.entries(COMMANDS);
const named = all.filter(([name]) => name === process.argv[2]);
for (const { command } of await Promise.all((named.length ? named : all).map(([, load]) => load())))
  program.addCommand(command.copyInheritedSettings(program));
