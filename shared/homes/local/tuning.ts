// V8's defaults suit a program that runs for hours. With these, a short crawl takes a fifth less CPU time.
import { setFlagsFromString } from "node:v8";

/** Each V8 has its own flags, and complains of others. */
const V8 = Number.parseInt(process.versions.v8, 10);
/** How much a function runs before Node 20 optimises it. Later versions have a cheaper compiler in between. */
const BUDGET = { usual: 67_584, crawling: 700_000 };
const setsBudget = V8 === 11 && !process.execArgv.some((flag) => /^--interrupt[-_]budget=/.test(flag));

let crawls = 0;

/**
 * Returns what undoes it. Flags hold for the whole process, so those that cannot be undone are only for a process that
 * is ours. Node's own modules load slower under any of them, so call it once those are loaded.
 */
export function tuneForCrawl(ownsProcess = false): () => void {
  if (ownsProcess && V8 <= 13) setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");
  if (ownsProcess && V8 === 11) setFlagsFromString("--semi-space-growth-factor=8");
  if (setsBudget && crawls++ === 0) setFlagsFromString(`--interrupt-budget=${BUDGET.crawling}`);
  return () => {
    if (setsBudget && --crawls === 0) setFlagsFromString(`--interrupt-budget=${BUDGET.usual}`);
  };
}
