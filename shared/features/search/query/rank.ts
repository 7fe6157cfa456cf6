// Ranks pages by their postings alone. A page scores for its title and its whole text, and for its best passage.
import { UNIT } from "../layout.ts";
import { SURE } from "../text/forms.ts";
import { keepHolders, phraseFinder } from "./phrases.ts";
import { eachPage, eachPassage } from "./postings.ts";
import type { Query, Wanted } from "./query.ts";

/** So many pages have their passages scored. */
const SHORTLIST = 400;

export interface Candidate {
  page: number;
  /** Without the passage's. */
  score: number;
  /** Best first. */
  passages: [number: number, score: number][];
}

/** For each page, its own score, and the most that it can have with a passage. That is 0 if it is not found at all. */
function scorePages(terms: Wanted[], pages: number): { own: Float32Array; most: Float32Array } {
  const [own, most, isFound] = [new Float32Array(pages), new Float32Array(pages), new Uint8Array(pages)];
  // A page counts only its best form of a word.
  const [weights, bests] = [new Float32Array(pages), new Float32Array(pages)];
  for (const { worth, isWeak, forms } of terms) {
    for (const { likeness, postings } of forms) {
      const [factor, finds] = [(worth * likeness) / UNIT, !isWeak && likeness >= SURE];
      eachPage(postings, (page, weight, best) => {
        const [more, better] = [factor * weight - (weights[page] as number), factor * best - (bests[page] as number)];
        if (more > 0) {
          weights[page] = factor * weight;
          own[page] = (own[page] as number) + more;
        }
        if (better > 0) bests[page] = factor * best;
        most[page] = (most[page] as number) + Math.max(0, more) + Math.max(0, better);
        if (finds) isFound[page] = 1;
      });
    }
    weights.fill(0);
    bests.fill(0);
  }
  for (let page = 0; page < pages; page++) if (!isFound[page]) most[page] = 0;
  return { own, most };
}

/** The pages with a score, best first. Only as many are sorted as are taken. */
function* bestFirst(scores: Float32Array): Generator<number> {
  const ascending = scores.filter((score) => score > 0).sort();
  for (let count = SHORTLIST, ceiling = Infinity; ceiling > (ascending[0] ?? Infinity); count *= 4) {
    const floor = ascending[Math.max(0, ascending.length - count)] as number;
    const pages: number[] = [];
    scores.forEach((score, page) => void (score >= floor && score < ceiling && pages.push(page)));
    yield* pages.sort((a, b) => (scores[b] as number) - (scores[a] as number));
    ceiling = floor;
  }
}

export function rank({ terms, phrases }: Query, pages: number): Candidate[] {
  const { own, most } = scorePages(terms, pages);
  if (phrases.length > 0) keepHolders(most, phrases.flat());
  const passagesWith = phraseFinder(most);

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
