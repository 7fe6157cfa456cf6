// Checks that the words of a quoted phrase stand together.
import { eachPage, eachPassage } from "./postings.ts";

/** Sets the score of each page to 0 that lacks one of the words. A word is the postings of its spellings. */
export function keepHolders(scores: Float32Array, words: Buffer[][]): void {
  const counts = new Uint16Array(scores.length);
  for (const [before, spellings] of words.entries()) {
    for (const postings of spellings) {
      eachPage(postings, (page) => {
        if (counts[page] === before) counts[page] = before + 1;
      });
    }
  }
  for (let page = 0; page < scores.length; page++) if (counts[page] !== words.length) scores[page] = 0;
}

/** For a page with a score, it gives the passages in which the phrase begins. */
export function phraseFinder(scores: Float32Array): (words: Buffer[][], page: number) => Set<number> {
  const slots = new Uint32Array(scores.length);
  let count = 0;
  for (let page = 0; page < scores.length; page++) if (scores[page]) slots[page] = ++count;
  const starts = new Map<Buffer, Uint32Array>();
  function startOf(postings: Buffer, wanted: number): number | undefined {
    const bySlot = starts.get(postings) ?? new Uint32Array(count + 1);
    if (!starts.has(postings)) {
      eachPage(postings, (page, _weight, _best, at) => {
        bySlot[slots[page] as number] = at;
      });
      starts.set(postings, bySlot);
    }
    return bySlot[slots[wanted] as number];
  }

  return (words, page) => {
    /** The passage of each position at which the phrase may still begin. */
    let beginnings = new Map<number, number>();
    for (const [offset, spellings] of words.entries()) {
      const left = new Map<number, number>();
      const keep = (position: number, passage: number): void => {
        const first = offset === 0 ? passage : beginnings.get(position - offset);
        if (first !== undefined) left.set(position - offset, first);
      };
      for (const postings of spellings) {
        const at = startOf(postings, page);
        if (at) eachPassage(postings, at, () => {}, keep);
      }
      beginnings = left;
      if (left.size === 0) break;
    }
    return new Set(beginnings.values());
  };
}
