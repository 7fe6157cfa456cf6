// The names by which a section is asked for. They tell the page about a thing from the pages that mention it.
import { wordsOf } from "./words.ts";

const MAX_WORDS = 12;
const MAX_LABEL = 200;
/** "9.4.", "Chapter 9." or "F.12.", before a heading's own words. */
const NUMBERING = /^(?:\p{L}+\s)?[\dA-Z]{1,3}(?:\.\d+)*\.\s+|^\d+(?:\.\d+)+\s+/u;
/** Between a page's own name and its site's, or a name and what is said of it. */
const SEPARATOR = /\s[-–—|·»:]\s|:\s/;

/** No word starts with this sign. Undefined for a text that is too long to be a name. */
export function nameTerm(text: string): string | undefined {
  const words = wordsOf(text.slice(0, MAX_LABEL));
  return words.length > 0 && words.length <= MAX_WORDS ? `=${words.join(" ")}` : undefined;
}

/** Each with how surely it names what follows, from 0 to 1. */
export function namesIn(label: string): Map<string, number> {
  const names = new Map<string, number>();
  function add(name: string, sureness: number): void {
    if ((names.get(name) ?? 0) >= sureness) return;
    names.set(name, sureness);
    // `json.dumps` is also asked for as `dumps`.
    const pieces = name.includes(" ") ? [] : name.split(/\.|::/);
    for (let at = Math.max(1, pieces.length - 2); at < pieces.length; at++) {
      const tail = pieces.slice(at).join(".");
      if (!names.has(tail)) names.set(tail, sureness / 2);
    }
  }
  const bare = label.slice(0, MAX_LABEL).replace(NUMBERING, "");
  add(bare, 1);
  for (const [at, part] of bare.split(SEPARATOR).entries()) {
    add(part, at === 0 ? 1 : 0.5);
    // A signature names what stands before its parameters: `static int open(path)`.
    const open = part.indexOf("(");
    if (open > 0) add(part.slice(0, open).trimEnd().split(" ").at(-1) as string, 0.9);
  }
  return names;
}
