// Finds a page's places again in its Markdown.

/** A heading, or a term of a definition list. */
export interface Place {
  text: string;
  id?: string;
  isTerm: boolean;
}

const KEY_LENGTH = 50;

/** What a text keeps on its way through Markdown. */
const keyOf = (text: string): string =>
  text
    .slice(0, 6 * KEY_LENGTH)
    .replace(/[^\p{L}\p{N}]+/gu, "")
    .slice(0, KEY_LENGTH);

/** Ask it for each heading or paragraph in the page's order, since the same words may stand in several places. */
export function placeFinder(places: Place[]): (text: string, isTerm?: boolean) => Place | undefined {
  const keys = places.map(({ text, isTerm }) => `${isTerm} ${keyOf(text)}`);
  /** The numbers of the places that have not been passed, last first. */
  const waiting = new Map<string, number[]>();
  for (const [at, key] of [...keys.entries()].reverse()) if (!waiting.get(key)?.push(at)) waiting.set(key, [at]);
  let last = -1;
  return (text, isTerm = false) => {
    const key = keyOf(text);
    const same = waiting.get(`${isTerm} ${key}`) ?? [];
    while (same.length > 1 && (same.at(-1) as number) < last) same.pop();
    let at = same.pop();
    if (at === undefined && !isTerm) {
      // A picture's or a formula's words are in the Markdown, and not in the page's text.
      const next = places[last + 1];
      if (next && !next.isTerm && keyOf(next.text) && key.includes(keyOf(next.text))) at = last + 1;
    }
    if (at === undefined) return undefined;
    last = at;
    return places[at];
  };
}

/** Where the line starts that has the place with this id. */
export function offsetOfAnchor(markdown: string, places: Place[], id: string): number | undefined {
  if (!places.some((place) => place.id === id)) return undefined;
  const placeOf = placeFinder(places);
  for (const { 0: line, 1: fence, index } of markdown.matchAll(/^(`{3,}).*\n[\s\S]*?^\1$|^.+/gm)) {
    const words = line.slice(0, 2000).replace(/\]\((?:\\.|[^\s()\\])+\)/g, "");
    if (!fence && placeOf(words, !/^#{1,6} /.test(line))?.id === id) return index;
  }
  return undefined;
}
