// What a crawl was started with and cannot store: a program's fetcher and hooks. It must not go on without them.
import { readDefinition } from "../../crawl/stored/definition.ts";
import { getFetchSettings } from "../../crawl/stored/fetch-settings.ts";
import type { Crawl } from "../../crawl/stored/model.ts";
import type { Blobs, DriveOptions } from "../../crawl/stored/ports.ts";
import { ConflictError } from "../../errors.ts";
import type { HookRunner } from "../../threads/hooks.ts";
import { OBJECT_HOOKS } from "../../user-code/names.ts";

export const needsOption = (id: string, option: "fetcher" | "hooks"): string =>
  `a program gave the crawl "${id}" its ${option}, so only openCrawl with the option "${option}" can go on with it`;

/** Throws unless the caller has what the crawl's pages need. Returns the hooks to run. */
export async function checkRunnable(
  blobs: Blobs,
  { id, run }: Crawl,
  given: DriveOptions,
): Promise<HookRunner | undefined> {
  const { spec, ownFetcher } = await readDefinition(blobs, run);
  if (ownFetcher && !given.fetcher) throw new ConflictError(needsOption(id, "fetcher"));
  if (spec.hooks === OBJECT_HOOKS) {
    if (given.hooks) return given.hooks;
    throw new ConflictError(needsOption(id, "hooks"));
  }
  if (given.hooks) throw new ConflictError(`the crawl "${id}" was not started with the option "hooks"`);
  if (spec.hooks === undefined) return undefined;
  const { hooksFile = spec.hooks } = await getFetchSettings(blobs, run);
  return (await import("../../threads/file-hooks.ts")).fileHooks(hooksFile);
}
