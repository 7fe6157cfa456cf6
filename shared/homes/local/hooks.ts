import { readDefinition } from "../../crawl/stored/definition.ts";
import { getFetchSettings } from "../../crawl/stored/fetch-settings.ts";
import type { Crawl } from "../../crawl/stored/model.ts";
import type { Blobs } from "../../crawl/stored/ports.ts";
import { UsageError } from "../../errors.ts";
import { OBJECT_HOOKS } from "../../hooks/names.ts";
import type { HookRunner } from "../../threads/hooks.ts";

/** The hooks that a crawl was started with. It must not go on without them, or with others. */
export async function hooksOf(blobs: Blobs, { id, run }: Crawl, given?: HookRunner): Promise<HookRunner | undefined> {
  const { hooks } = (await readDefinition(blobs, run)).spec;
  if (hooks === OBJECT_HOOKS) {
    if (given) return given;
    throw new UsageError(
      `a program gave the crawl "${id}" its hooks, so only openCrawl with the option "hooks" can go on with it`,
    );
  }
  if (given) throw new UsageError(`the crawl "${id}" was not started with the option "hooks"`);
  if (hooks === undefined) return undefined;
  const { hooksFile = hooks } = await getFetchSettings(blobs, run);
  return (await import("../../threads/file-hooks.ts")).fileHooks(hooksFile);
}
