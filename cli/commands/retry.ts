import type { Command } from "commander";
import { registerRestart } from "./resume.ts";

export function register(program: Command): void {
  registerRestart(program, "retry", "ask again for what failed in a finished crawl, and follow its links");
}
