// What a crawl was started with and cannot store: a program's fetcher and hooks. It must not go on without them.
import { readDefinition } from "../../crawl/stored/definition.ts";
import { getFetchSettings } from "../../crawl/stored/fetch-settings.ts";
import type { Crawl } from "../../crawl/stored/model.ts";
import type { DriveOptions, Ports } from "../../crawl/stored/ports.ts";
import { ConflictError } from "../../errors.ts";
import type { HookRunner } from "../../threads/hooks.ts";
import { OBJECT_HOOKS } from "../../user-code/names.ts";

const needsOption = (id: string, option: "fetcher" | "hooks"): string =>
  `a program gave the crawl "${id}" its ${option}, so only openCrawl with the option "${option}" can go on with it`;

/** Why the network must not be asked for this crawl, if it must not. */
export async function needOfFetcher(ports: Ports, crawl: Crawl): Promise<string | undefined> {
  const { id, run, v } = crawl;
  if ((await readDefinition(ports.blobs, run)).ownFetcher) return needsOption(id, "fetcher");
  if (v >= 3 || (await (await import("../../crawl/read/earlier.ts")).cameOverNetwork(ports, crawl))) return undefined;
  return `an earlier release began the crawl "${id}", and none of its answers is known to have come over the network: if a program gave it a fetcher, go on through openCrawl with the option "fetcher", and otherwise start a new crawl`;
}

/** Throws unless the caller has what the crawl's pages need. Returns the hooks to run. */
export async function checkRunnable(ports: Ports, crawl: Crawl, given: DriveOptions): Promise<HookRunner | undefined> {
  const [{ blobs }, { id, run }] = [ports, crawl];
  const need = given.fetcher ? undefined : await needOfFetcher(ports, crawl);
  if (need) throw new ConflictError(need);
  const { spec } = await readDefinition(blobs, run);
  if (spec.hooks === OBJECT_HOOKS) {
    if (given.hooks) return given.hooks;
    throw new ConflictError(needsOption(id, "hooks"));
  }
  if (given.hooks) throw new ConflictError(`the crawl "${id}" was not started with the option "hooks"`);
  if (spec.hooks === undefined) return undefined;
  const { hooksFile = spec.hooks } = await getFetchSettings(blobs, run);
  return (await import("../../threads/file-hooks.ts")).fileHooks(hooksFile);
}
