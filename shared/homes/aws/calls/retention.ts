// A crawl keeps the term that it was started with, whatever becomes of the stack's `retention`.
// A lifecycle rule applies to objects that exist already, so the bucket's rules go by tags, which each object gets once.
import { LRUCache } from "lru-cache";

const DAY_SECONDS = 86_400;
/** `days` has a rule for the stack's present retention alone. `within` has one for each value, so it outlives a change. */
const WITHIN_DAYS = Array.from({ length: 16 }, (_, i) => 2 ** (i + 1));

/** Objects go a day later than items, so that no crawl is listed whose objects are gone. */
export function expiryRules(retentionDays: number): [tag: string, days: number][] {
  return [["days", retentionDays + 1], ...WITHIN_DAYS.map((days): [string, number] => ["within", days])];
}

export class Retention {
  readonly #days: number;
  readonly #counterOf: (run: string) => Promise<{ expiresAt?: unknown } | undefined>;
  readonly #terms = new LRUCache<string, { expiresAt?: number }>({ max: 100 });

  constructor(days: number, counterOf: (run: string) => Promise<{ expiresAt?: unknown } | undefined>) {
    this.#days = days;
    this.#counterOf = counterOf;
  }

  /** In epoch seconds: when the run's counter expires or, if there is none yet, when a new one would. */
  async expiresAt(run?: string): Promise<number | undefined> {
    const counter = run === undefined ? undefined : (this.#terms.get(run) ?? (await this.#counterOf(run)));
    if (run === undefined || !counter) return Math.ceil(Date.now() / 1000) + this.#days * DAY_SECONDS;
    const expiresAt = counter.expiresAt as number | undefined;
    this.#terms.set(run, { expiresAt });
    return expiresAt;
  }

  /** An object's tags, as S3's `Tagging` takes them. */
  async tagsOf(key: string): Promise<string | undefined> {
    const expiresAt = await this.expiresAt(/^(?:crawls|secrets\/[^/]+)\/([^/.]+)/.exec(key)?.[1]);
    if (expiresAt === undefined) return undefined;
    // The day to spare covers the rounding, and clocks that differ.
    const left = Math.round((expiresAt - Date.now() / 1000) / DAY_SECONDS);
    const within = `within=${WITHIN_DAYS.find((days) => days > left)}`;
    return left <= this.#days ? `days=${this.#days + 1}&${within}` : within;
  }
}
