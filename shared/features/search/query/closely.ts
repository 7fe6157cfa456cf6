// Reads a passage itself, for what its postings do not tell: whether the words stand close together, and where.
import { eachToken, folded, isIdeographic, termsOf } from "../text/words.ts";
import type { Query } from "./query.ts";

const SNIPPET = 300;
const SENTENCE_END = /[.!?؟।;](?=\s)|[。！？\n]/g;
const GRAM = 4;
/** A word with less than this share of a term's runs of letters does not stand for it. */
const LEAST_SHARE = 0.3;
const NEAR = { characters: 150, tokens: 40, inOtherSentence: 0.3 };
/** What terms add for standing near each other, in the passage at all, and side by side as in the query. */
const WEIGHT = { near: 0.4, anywhere: 0.2, adjacent: 0.35 };

export interface Reading {
  score: number;
  snippet: string;
}

/** A term of the query, by its number, and how well a token stands for it. */
type Match = [term: number, likeness: number];

function gramsOf(word: string): string[] {
  const padded = ` ${folded(word)} `;
  const grams: string[] = [];
  for (let at = 0; at + GRAM <= padded.length; at++) grams.push(padded.slice(at, at + GRAM));
  return grams;
}

function matcher({ terms }: Query): (token: string) => Match[] {
  const byForm = new Map<string, Match[]>();
  const byGram = new Map<string, Match[]>();
  const add = (map: typeof byForm, key: string, match: Match): unknown =>
    map.set(key, [...(map.get(key) ?? []), match]);
  for (const [number, { term, forms }] of terms.entries()) {
    for (const form of forms) add(byForm, form.term, [number, form.likeness]);
    const grams = new Set(/^[\p{L}\p{M}]{4,}$/u.test(term) && !isIdeographic(term) ? gramsOf(term) : []);
    for (const gram of grams) add(byGram, gram, [number, 1 / grams.size]);
  }
  const known = new Map<string, Match[]>();
  return (token) => {
    let matches = known.get(token);
    if (matches) return matches;
    const { words, wholes, parts } = termsOf(token);
    matches = [];
    for (const term of words.concat(wholes, parts)) matches.push(...(byForm.get(term) ?? []));
    // Shared runs of letters find a word in a compound, behind a prefix, or in another spelling.
    const shared = gramsOf(words.join(" ")).filter((gram) => byGram.has(gram));
    if (shared.length > 0) {
      const shares = new Map<number, number>();
      for (const gram of new Set(shared))
        for (const [term, share] of byGram.get(gram) ?? []) shares.set(term, (shares.get(term) ?? 0) + share);
      for (const [term, share] of shares) if (share >= LEAST_SHARE) matches.push([term, 0.9 * share]);
    }
    known.set(token, matches);
    return matches;
  };
}

/** The text from a little before `at`, cut between words. */
function snippetAt(text: string, sentence: number, at: number): string {
  if (text.length <= SNIPPET) return text.replace(/\s+/g, " ").trim();
  const isCut = at - sentence > SNIPPET / 3;
  let snippet = text.slice(isCut ? at - SNIPPET / 6 : sentence);
  if (isCut) snippet = `…${snippet.replace(/^\S{0,20}\s/, "")}`;
  if (snippet.length > SNIPPET) snippet = `${snippet.slice(0, SNIPPET).replace(/\s\S{0,20}$/, "")}…`;
  return snippet
    .replace(/\s+/g, " ")
    .replace(/\p{Cs}/gu, "")
    .trim();
}

export function closeReader(query: Query): (text: string) => Reading {
  const matchesOf = matcher(query);
  const worths = query.terms.map(({ worth }) => worth);
  const numbers = new Map(query.terms.map(({ term }, number) => [term, number]));
  /** Terms that follow each other in the query. */
  const pairs = new Set<number>();
  let previous = -1;
  eachToken(query.text, (token) => {
    const number = numbers.get(termsOf(token).words[0] ?? "") ?? -1;
    if (previous >= 0 && number >= 0) pairs.add(previous * worths.length + number);
    previous = number;
  });
  const covered = (matches: Match[]): number => {
    const best = new Float32Array(worths.length);
    for (const [term, likeness] of matches) best[term] = Math.max(best[term] as number, likeness);
    return best.reduce((sum, likeness, term) => sum + likeness * (worths[term] as number), 0);
  };

  return (text) => {
    const starts = [0, ...[...text.matchAll(SENTENCE_END)].map(({ index }) => index + 1)];
    const found: { start: number; sentence: number; matches: Match[] }[] = [];
    const together = new Map<number, number>();
    let [sentence, before]: [number, Match[]] = [0, []];
    eachToken(text, (token, start) => {
      const matches = matchesOf(token);
      while ((starts[sentence + 1] ?? Infinity) <= start) sentence++;
      if (matches.length > 0) found.push({ start, sentence, matches });
      for (const [first, a] of before) {
        for (const [second, b] of matches) {
          const pair = first * worths.length + second;
          const worth = Math.min(worths[first] as number, worths[second] as number) * a * b;
          if (pairs.has(pair)) together.set(pair, Math.max(together.get(pair) ?? 0, worth));
        }
      }
      before = matches;
    });
    // The stretch that has most of the query.
    let best = { score: 0, start: 0, sentence: 0 };
    for (const [at, { start, sentence }] of found.entries()) {
      const near: Match[] = [];
      for (
        let next = at, one = found[at];
        one && one.start < start + NEAR.characters && next < at + NEAR.tokens;
        one = found[++next]
      )
        for (const [term, likeness] of one.matches)
          near.push([term, one.sentence === sentence ? likeness : NEAR.inOtherSentence * likeness]);
      const score = covered(near);
      if (score > best.score) best = { score, start, sentence };
    }
    const all = covered(found.flatMap(({ matches }) => matches));
    const adjacent = [...together.values()].reduce((sum, worth) => sum + worth, 0);
    return {
      score: WEIGHT.near * best.score + WEIGHT.anywhere * all + WEIGHT.adjacent * adjacent,
      snippet: snippetAt(text, starts[best.sentence] as number, best.start),
    };
  };
}
