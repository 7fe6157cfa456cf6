// What makes two specs the same. Stored crawls hold the result, so it must never change for a spec that was valid.
import { maxPagesOf } from "./extent.ts";
import type { Spec } from "./types.ts";

/** The keys of the first release, in its order. Its fingerprints hold their defaults, which must therefore stay. */
const FIRST_KEYS = (
  "seeds depth maxPages scope external images sitemaps robots concurrency delay timeout retries maxBodyBytes " +
  "deadline label since maxCost include exclude ignoreParams headers encoding webhook extract"
).split(" ");

/** A later key that has a default must have it here too, so that it counts only when it is changed. */
export const LATER_DEFAULTS: Partial<Spec> = {};

/** The text to hash, of a spec without its secrets, for a crawl of this stored format. */
export function fingerprintText({ id: _, ...spec }: Spec, format: number, defaults: object = LATER_DEFAULTS): string {
  // Before format 3, a spec without a depth had one of 5.
  const depth = spec.depth ?? (format < 3 ? 5 : undefined);
  const values: Record<string, unknown> = { ...spec, depth, maxPages: maxPagesOf(spec) };
  const isChanged = (key: string): boolean =>
    JSON.stringify(values[key]) !== JSON.stringify(Reflect.get(defaults, key));
  const later = Object.keys(values).filter((key) => !FIRST_KEYS.includes(key) && isChanged(key));
  return JSON.stringify(Object.fromEntries([...FIRST_KEYS, ...later.sort()].map((key) => [key, values[key]])));
}
