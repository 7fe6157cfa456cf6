import * as cancel from "./commands/cancel.ts";
import * as cat from "./commands/cat.ts";
import * as crawl from "./commands/crawl.ts";
import * as remove from "./commands/delete.ts";
import * as diff from "./commands/diff.ts";
import * as exporting from "./commands/export.ts";
import * as list from "./commands/list.ts";
import * as report from "./commands/report.ts";
import * as resume from "./commands/resume.ts";
import * as retry from "./commands/retry.ts";
import * as serve from "./commands/serve.ts";
import * as status from "./commands/status.ts";
import * as trying from "./commands/try.ts";
import { runProgram } from "./program.ts";

await runProgram([crawl, trying, status, list, resume, retry, cancel, remove, cat, exporting, diff, report, serve]);
