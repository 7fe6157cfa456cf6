// Checks that the words of a quoted phrase stand together.
import { eachPage, eachPassage } from "./postings.ts";

export interface Phrase {
  /** Whether the page has all its words. */
  mayBeIn(page: number): boolean;
  /** The passages in which it begins. */
  passagesIn(page: number): Set<number>;
}

/** Takes the postings of each word's spellings. */
export function phraseOf(words: Buffer[][], pages: number): Phrase {
  const starts = new Map<Buffer, Uint32Array>();
  for (const postings of new Set(words.flat())) {
    const byPage = new Uint32Array(pages);
    eachPage(postings, (page, _weight, _best, at) => {
      byPage[page] = at;
    });
    starts.set(postings, byPage);
  }
  const bytesOf = (spellings: Buffer[]): number => spellings.reduce((sum, { length }) => sum + length, 0);
  const rarestFirst = [...words.entries()].sort(([, a], [, b]) => bytesOf(a) - bytesOf(b));
  return {
    mayBeIn: (page) => rarestFirst.every(([, spellings]) => spellings.some((one) => starts.get(one)?.[page])),
    passagesIn(page) {
      /** The passage of each position at which the phrase may still begin. */
      let beginnings: Map<number, number> | undefined;
      for (const [offset, spellings] of rarestFirst) {
        const [earlier, left] = [beginnings, new Map<number, number>()];
        const keep = (position: number, passage: number): void => {
          if (!earlier || earlier.has(position - offset))
            left.set(position - offset, Math.min(passage, earlier?.get(position - offset) ?? passage));
        };
        for (const postings of spellings) {
          const at = starts.get(postings)?.[page];
          if (at) eachPassage(postings, at, () => {}, keep);
        }
        beginnings = left;
        if (left.size === 0) break;
      }
      return new Set(beginnings?.values());
    },
  };
}
