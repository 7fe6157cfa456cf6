// The names by which a section is asked for. They tell the page about a thing from the pages that mention it.
import { wordsOf } from "./words.ts";

const MAX_WORDS = 12;
/** "9.4.", "Chapter 9." or "F.12.", before a heading's own words. */
const NUMBERING = /^(?:\p{L}+\s)?[\dA-Z]{1,3}(?:\.\d+)*\.\s+|^\d+(?:\.\d+)+\s+/u;
/** Between a page's own name and its site's, or a name and what is said of it. */
const SEPARATOR = /\s[-–—|·»:]\s|:\s/;

/** No word starts with this sign. Undefined for a text that is too long to be a name. */
export function nameTerm(text: string): string | undefined {
  const words = wordsOf(text.slice(0, 200));
  return words.length > 0 && words.length <= MAX_WORDS ? `=${words.join(" ")}` : undefined;
}

/** Each with how surely it names what follows, from 0 to 1. */
export function namesIn(label: string): [name: string, sureness: number][] {
  const bare = label.replace(NUMBERING, "");
  const [first = "", ...later] = bare.split(SEPARATOR);
  // A signature names what stands before its parameters: `static int open(path)`.
  const signatures = [first, ...later].flatMap((part) => /([^\s(]+) ?\(/.exec(part.slice(0, 200))?.[1] ?? []);
  const names: [string, number][] = [
    [bare, 1],
    [first, 1],
    ...signatures.map((name): [string, number] => [name, 0.9]),
    ...later.map((name): [string, number] => [name, 0.5]),
  ];
  return names.flatMap(([name, sureness]) => {
    // `json.dumps` is also asked for as `dumps`.
    const tails = /\s/.test(name) ? [] : [...name.matchAll(/\.|::/g)].map(({ index }) => name.slice(index + 1));
    return [[name, sureness], ...tails.slice(-2).map((tail): [string, number] => [tail, sureness / 2])];
  });
}
