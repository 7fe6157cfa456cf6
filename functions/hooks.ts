import { readFile } from "node:fs/promises";
import { cachedLoader } from "../shared/memoize.ts";
import type { HookRunner } from "../shared/threads/hooks.ts";

/** The construct puts each file of its prop `hooks`, compiled, beside the function's code. */
async function load(name: string): Promise<HookRunner> {
  const json = await readFile(new URL(`./hooks/${encodeURIComponent(name)}.json`, import.meta.url), "utf8").catch(
    () => {
      throw new Error(`the stack no longer has the hooks ${name}: deploy it with them`);
    },
  );
  return (await import("../shared/threads/hooks.ts")).hooksInThreads(JSON.parse(json));
}

export const deployedHooks = cachedLoader(100, load);
