// Keeps an agent from changing the crawls and series that its user made.
import { crawlToRepeat } from "../../shared/crawl/control/again.ts";
import { type Definition, readDefinition } from "../../shared/crawl/stored/definition.ts";
import { getFetchSettings } from "../../shared/crawl/stored/fetch-settings.ts";
import { FORMAT } from "../../shared/crawl/stored/model.ts";
import type { Home } from "../../shared/crawl/stored/ports.ts";
import { ConflictError, NotFoundError } from "../../shared/errors.ts";
import { fingerprintText } from "../../shared/spec/fingerprint.ts";
import type { Spec } from "../../shared/spec/types.ts";

const whatItGets = (spec: Spec): string => fingerprintText({ ...spec, since: undefined, index: undefined }, FORMAT);

/** Refuses what would change the user's. Gives what the new crawl's definition is to say. */
export async function checkOwn(home: Home, spec: Spec): Promise<Definition["byAgent"]> {
  const { id, label } = spec;
  // A repeated start would replace its settings for private addresses, and use its proxies.
  const same = id === undefined ? undefined : await home.catalog.get(id);
  if (same && !(await readDefinition(home.blobs, same.run)).byAgent)
    throw new ConflictError(`the crawl "${id}" is the user's, and only they can resume it: choose another id`);
  if (same || label === undefined) return "own";
  // The new crawl would take this one's place: `again` would repeat it, and exports by the label would read it.
  const latest = await crawlToRepeat(home, label).catch((error) => {
    if (!(error instanceof NotFoundError)) throw error;
  });
  const earlier = latest && (await readDefinition(home.blobs, latest.run));
  if (!earlier || earlier.byAgent === "own") return "own";
  // These secrets leave no trace in a spec. Only a home that runs its crawls in this process may read them.
  const { proxies = [], urlSecrets } = home.drive ? await getFetchSettings(home.blobs, earlier.crawl.run) : {};
  if (whatItGets(earlier.spec) === whatItGets(spec) && !proxies.length && !urlSecrets) return "joined";
  throw new ConflictError(
    `the series "${label}" is the user's, and has another URL or other settings: choose another label, ` +
      `or have the user run \`orbweaver again --label ${label}\``,
  );
}
