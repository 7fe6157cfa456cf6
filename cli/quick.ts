// The entry of the bundle that runs a local crawl. See `bin/quick.js`.
import * as crawl from "./commands/crawl.ts";
import { runProgram } from "./program.ts";

export const run = (): Promise<void> => runProgram([crawl]);
