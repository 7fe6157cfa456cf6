import { readFile } from "node:fs/promises";
import { cached } from "../shared/cached.ts";
import type { HookRunner } from "../shared/threads/hooks.ts";

const loaded = new Map<string, Promise<HookRunner>>();

/** The construct puts each file of its prop `hooks`, compiled, beside the function's code. */
export function deployedHooks(name: string): Promise<HookRunner> {
  return cached(loaded, name, async () => {
    const json = await readFile(new URL(`./hooks/${encodeURIComponent(name)}.json`, import.meta.url), "utf8").catch(
      () => {
        throw new Error(`the stack no longer has the hooks ${name}: deploy it with them`);
      },
    );
    return (await import("../shared/threads/hooks.ts")).hooksInThreads(JSON.parse(json));
  });
}
