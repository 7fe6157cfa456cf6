// A token that works only once can serve one page at a time. So pages take turns while they renew their tokens.
import pLimit from "p-limit";

/** So many pages in a row must leave the tokens as they were before pages run side by side again. */
const CALM_PAGES = 3;

export interface Turned {
  /** The page left a new token in the place of one that it had sent. */
  renewed: boolean;
  /** The site refused its token, which another page may have used up. */
  refused: boolean;
}

export class Turns {
  readonly #line = pLimit(1);
  readonly #running = new Set<Promise<unknown>>();
  /** The first page shows what kind of app it is. */
  #alone = 1;

  async run<Result extends Turned>(page: () => Promise<Result>): Promise<Result> {
    while (this.#alone > 0) {
      const result = await this.#line(() => (this.#alone > 0 ? this.#runAlone(page) : undefined));
      if (result) return result;
    }
    const running = page().then((result) => this.#note(result));
    this.#running.add(running);
    const result = await running.finally(() => this.#running.delete(running));
    if (!result.refused) return result;
    await Promise.allSettled(this.#running);
    return this.#alone > 0 ? this.#line(() => this.#runAlone(page)) : result;
  }

  async #runAlone<Result extends Turned>(page: () => Promise<Result>): Promise<Result> {
    await Promise.allSettled(this.#running);
    const result = await page();
    this.#alone--;
    return this.#note(result);
  }

  #note<Result extends Turned>(result: Result): Result {
    if (result.renewed) this.#alone = CALM_PAGES;
    return result;
  }
}
