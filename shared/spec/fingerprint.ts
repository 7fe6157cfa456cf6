// What makes two specs the same. Stored crawls hold the result, so it must never change for a spec that was valid.
import { maxPagesOf } from "./extent.ts";
import type { Spec } from "./types.ts";

/** The keys of the first release, in its order. Its fingerprints hold their defaults, which must therefore stay. */
const FIRST_KEYS = (
  "seeds depth maxPages scope external images sitemaps robots concurrency delay timeout retries maxBodyBytes " +
  "deadline label since maxCost include exclude ignoreParams headers encoding webhook extract"
).split(" ");

/** The text to hash, of a spec without its secrets, for a crawl of this stored format. */
export function fingerprintText({ id: _, ...spec }: Spec, format: number): string {
  // Before format 3, a spec without a depth had one of 5.
  const depth = spec.depth ?? (format < 3 ? 5 : undefined);
  const values: Record<string, unknown> = { ...spec, depth, maxPages: maxPagesOf(spec) };
  // A later key has no default, so that it counts only where it is set.
  const later = Object.keys(values).filter((key) => !FIRST_KEYS.includes(key));
  return JSON.stringify(Object.fromEntries([...FIRST_KEYS, ...later.sort()].map((key) => [key, values[key]])));
}
