// How a target names the pages that it holds.
import type { StoredPage } from "../../crawl/read/results.ts";
import { shortHash } from "../../crawl/stored/keys.ts";

/** A row or a file that an earlier export wrote. */
export interface Held {
  /** One of the ids of its page. */
  id: string;
  url?: string;
  /** Unset where the target keeps none, and empty for a page that had none. */
  title?: string;
  /** It is the record of a page that was not there. */
  failed?: boolean;
}

/** Unlike the page's key, it stays the same when the spec's rules change places. */
export const idOf = ({ record: { url, method, requestBody } }: StoredPage): string =>
  shortHash(method ? JSON.stringify([url, method, requestBody]) : url);

/** A row that has only a URL belongs to every request to it. */
export const idsInTable = (page: StoredPage): string[] =>
  page.record.method ? [idOf(page), shortHash(page.record.url)] : [idOf(page)];

export const idsInFolder = ({ key }: StoredPage): string[] => [shortHash(key)];

/** Hashes by their first 52 bits, at 8 bytes each. It answers only once all have been added. */
export class KeySet {
  readonly #added: number[] = [];
  #sorted?: Float64Array;

  add(key: string): void {
    this.#added.push(Number.parseInt(key.slice(0, 13), 16));
  }

  get #all(): Float64Array {
    this.#sorted ??= Float64Array.from(this.#added).sort();
    return this.#sorted;
  }

  get size(): number {
    return this.#all.reduce((count, key, at, all) => count + Number(key !== all[at - 1]), 0);
  }

  has(key: string): boolean {
    const [all, wanted] = [this.#all, Number.parseInt(key.slice(0, 13), 16)];
    let [low, high] = [0, all.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((all[middle] as number) < wanted) low = middle + 1;
      else high = middle;
    }
    return all[low] === wanted;
  }
}
