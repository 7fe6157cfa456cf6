// A page whose data did not come for a reason that may pass is asked for again, as one that failed itself would be.
import { LRUCache } from "lru-cache";
import type { PageRequest } from "../../browser/types.ts";
import type { Findings } from "../../crawl/fetch/record.ts";
import { DATA_MISSED, type FetchEntry } from "../../crawl/stored/model.ts";
import { siteOf } from "../../web/cookies.ts";
import { missedKeys } from "./dom.ts";

/** A request that has failed every try on so many pages is broken, and only `retry` asks again. */
const MAX_HOPELESS = 3;

export class MissedData {
  readonly #retries: number;
  readonly #failures = new LRUCache<string, number>({ max: 1000 });

  constructor(retries: number) {
    this.#retries = retries;
  }

  /** Another site's scripts, and what is posted to it, are mostly for tracking. They count if the page stayed empty. */
  amend(entry: FetchEntry, passing: PageRequest[], isEmpty: boolean, findings: Findings): Findings {
    const isNeeded = ({ url, method, kind }: PageRequest): boolean =>
      isEmpty || siteOf(url) === siteOf(entry.url) || (kind === "data" && method === "GET");
    const keys = missedKeys(
      passing.filter(isNeeded).map(({ url }) => url),
      entry.url,
    );
    if (keys.length === 0) return findings;
    const failures = (key: string): number => this.#failures.get(key) ?? 0;
    const tryAgain = (entry.tries ?? 0) < this.#retries && keys.some((key) => failures(key) < MAX_HOPELESS);
    if (!tryAgain) for (const key of keys) this.#failures.set(key, failures(key) + 1);
    return {
      ...findings,
      tryAgain,
      retryable: true,
      tallies: { ...findings.tallies, [DATA_MISSED]: 1 },
      examples: { ...findings.examples, [DATA_MISSED]: `${entry.url.slice(0, 200)}: ${findings.page?.warning}` },
    };
  }
}
