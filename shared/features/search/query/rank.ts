// Ranks pages by their postings alone. A page scores for its title and its whole text, and for its best passage.
import { UNIT } from "../format/layout.ts";
import { SURE } from "../text/forms.ts";
import { keepHolders, phraseFinder } from "./phrases.ts";
import { eachPage, eachPassage } from "./postings.ts";
import type { Query, Wanted } from "./query.ts";

/** So many pages have their passages scored. */
const SHORTLIST = 400;
const BANDS = 1000;

export interface Candidate {
  page: number;
  /** Without the passage's. */
  score: number;
  /** Best first. */
  passages: [number: number, score: number][];
}

/** For each page, its own score, and the most that it can have with a passage. That is 0 if it is not found at all. */
function scorePages(terms: Wanted[], pages: number): { own: Float32Array; most: Float32Array } {
  const own = new Float32Array(pages);
  const most = new Float32Array(pages);
  const isFound = new Uint8Array(pages);
  // A page counts only its best form of a word.
  const weights = new Float32Array(pages);
  const bests = new Float32Array(pages);
  for (const { worth, isWeak, forms } of terms) {
    for (const { likeness, postings } of forms) {
      const factor = (worth * likeness) / UNIT;
      const finds = !isWeak && likeness >= SURE;
      eachPage(postings, (page, weight, best) => {
        const more = Math.max(0, factor * weight - (weights[page] as number));
        const better = Math.max(0, factor * best - (bests[page] as number));
        weights[page] = (weights[page] as number) + more;
        bests[page] = (bests[page] as number) + better;
        own[page] = (own[page] as number) + more;
        most[page] = (most[page] as number) + more + better;
        if (finds) isFound[page] = 1;
      });
    }
    weights.fill(0);
    bests.fill(0);
  }
  for (let page = 0; page < pages; page++) if (!isFound[page]) most[page] = 0;
  return { own, most };
}

/** The pages with a score, best first. They are dealt into bands, of which only those that are taken are sorted. */
function* bestFirst(scores: Float32Array): Generator<number> {
  const { heads, next } = inBands(scores);
  for (const head of heads) {
    const pages: number[] = [];
    for (let page = head; page >= 0; page = next[page] as number) pages.push(page);
    yield* pages.sort((a, b) => (scores[b] as number) - (scores[a] as number) || a - b);
  }
}

/** Each band is a chain of pages that ends in -1. The highest comes first. */
function inBands(scores: Float32Array): { heads: Int32Array; next: Int32Array } {
  let top = 0;
  for (let page = 0; page < scores.length; page++) top = Math.max(top, scores[page] as number);
  const heads = new Int32Array(BANDS + 1).fill(-1);
  const next = new Int32Array(scores.length);
  for (let page = 0; page < scores.length; page++) {
    if (!scores[page]) continue;
    const band = Math.floor(BANDS * (1 - (scores[page] as number) / top));
    next[page] = heads[band] as number;
    heads[band] = page;
  }
  return { heads, next };
}

export function rank({ terms, phrases }: Query, pages: number): Candidate[] {
  const { own, most } = scorePages(terms, pages);
  if (phrases.length > 0) keepHolders(most, phrases.flat());
  const passagesWith = phrases.length > 0 ? phraseFinder(most) : () => new Set<number>();

  const listed = new Map<number, { scores: number[]; allowed?: Set<number> }>();
  for (const page of bestFirst(most)) {
    const found = phrases.map((words) => passagesWith(words, page));
    if (found.every(({ size }) => size > 0)) listed.set(page, { scores: [], allowed: found[0] });
    if (listed.size === SHORTLIST) break;
  }

  const isListed = new Uint8Array(pages);
  for (const page of listed.keys()) isListed[page] = 1;
  for (const { worth, forms } of terms) {
    const counted = new Map<number, number[]>();
    for (const { likeness, postings } of forms) {
      eachPage(postings, (page, _weight, _best, at) => {
        if (!isListed[page]) return;
        const [scores, before] = [listed.get(page)?.scores ?? [], counted.get(page) ?? []];
        counted.set(page, before);
        eachPassage(postings, at, (passage, weight) => {
          const more = Math.max(0, (worth * likeness * weight) / UNIT - (before[passage] ?? 0));
          before[passage] = (before[passage] ?? 0) + more;
          scores[passage] = (scores[passage] ?? 0) + more;
        });
      });
    }
  }

  const candidates = [...listed].map(([page, { scores, allowed }]): Candidate => {
    const passages = [...(allowed ?? Object.keys(scores).map(Number))].map((one): [number, number] => [
      one,
      scores[one] ?? 0,
    ]);
    return { page, score: own[page] as number, passages: passages.sort((a, b) => b[1] - a[1]) };
  });
  const total = ({ score, passages }: Candidate): number => score + (passages[0]?.[1] ?? 0);
  return candidates.sort((a, b) => total(b) - total(a));
}
