// Every command with its flags. The help and the reference page are both made from this.
import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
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

export const program = new Command("orbweaver")
  .description("A web crawler that always ends, loses nothing in a crash and counts exactly, on AWS or on a laptop.")
  .version(manifest.version)
  .configureOutput({ outputError: (text) => say(text.trimEnd()) })
  .addHelpText("after", NOTES)
  .exitOverride();
for (const command of commands) command.register(program);
examples(program, "crawl example.com --depth 2", "export pages --format csv --to pages.csv", "help crawl");
