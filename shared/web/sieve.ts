// Picks from many patterns the few that can match a text, by three letters in a row that each of them needs.

const WIDTH = 3;
const BUCKETS = 2 ** 14;
/** Fewer are quicker to try one by one. */
const WORTH_INDEX = 8;

export interface Sieved {
  /** Each occurs in every text that it matches. */
  needs: string[];
  matches(text: string): boolean;
}

const bucketAt = (text: string, at: number): number =>
  (text.charCodeAt(at) * 1693 + text.charCodeAt(at + 1) * 41 + text.charCodeAt(at + 2)) % BUCKETS;

const bucketsOf = ({ needs }: Sieved): number[] =>
  needs.flatMap((part) => Array.from({ length: Math.max(0, part.length - WIDTH + 1) }, (_, at) => bucketAt(part, at)));

const fits = ({ needs, matches }: Sieved, text: string): boolean =>
  needs.every((part) => text.includes(part)) && matches(text);

/** Whether any of the patterns matches. */
export function sieve(patterns: Sieved[]): (text: string) => boolean {
  if (patterns.length < WORTH_INDEX) return (text) => patterns.some((pattern) => fits(pattern, text));
  const uses = new Uint32Array(BUCKETS);
  for (const bucket of patterns.flatMap(bucketsOf)) uses[bucket] = (uses[bucket] as number) + 1;
  const index = new Array<Sieved[] | undefined>(BUCKETS).fill(undefined);
  const always: Sieved[] = [];
  for (const pattern of patterns) {
    const [rarest] = bucketsOf(pattern).sort((a, b) => (uses[a] as number) - (uses[b] as number));
    if (rarest === undefined) always.push(pattern);
    else index[rarest] = [...(index[rarest] ?? []), pattern];
  }
  return (text) => {
    // A text that repeats itself must not have a pattern tried again and again.
    let tried: Set<Sieved[]> | undefined;
    for (let at = 0; at + WIDTH <= text.length; at++) {
      const candidates = index[bucketAt(text, at)];
      if (!candidates || tried?.has(candidates)) continue;
      if (candidates.some((pattern) => fits(pattern, text))) return true;
      tried = (tried ?? new Set()).add(candidates);
    }
    return always.some((pattern) => fits(pattern, text));
  };
}
