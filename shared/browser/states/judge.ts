// Where a place in a page has other content than before: is it the same thing, changed, or another in its stead?
// Elements do not tell, since one app builds a whole list anew to add a row, and another puts new rows into old elements.
import { names } from "../../html/syntax/elements.ts";
import { contentOf } from "./content.ts";
import { isElement, type Part, walk } from "./part.ts";

/**
 * `grown` and `shrunk`: it is the same, with more or less in it. `updated`: it is the same, and the old content is
 * out of date. `holder`: it stays, and some of what it holds is replaced. `another`: both are kept, side by side.
 */
export type Verdict = "grown" | "shrunk" | "updated" | "holder" | "another";

/** What led to a state. */
export interface Cause {
  /** The ids of the element that was scrolled or clicked, and of those above it. */
  around: Set<number>;
  byClick: boolean;
  /** Whether the state has this word just once. */
  isUnique(word: string): boolean;
}

const HOLDERS = names("html body main table tbody ul ol select");
const HEADINGS = names("h1 h2 h3 h4 h5 h6 th caption");
/** The end of a text that is cut short or masked. */
const STUB = /\s*(?:…|\.\.\.|[*•x]{3}[\s*•x-]*)$/i;

const stands = (word: string, full: string): boolean =>
  word === full || (word.length < 2000 && STUB.test(word) && full.startsWith(word.replace(STUB, "")));

function isWithin(some: string[], all: string[]): boolean {
  let at = 0;
  for (const word of all) if (at < some.length && stands(some[at] as string, word)) at++;
  return at === some.length;
}

export const isPartOf = (one: Part, other: Part): boolean =>
  one.words.length ? isWithin(one.words, other.words) : isWithin(one.pictures, other.pictures);

/** Scrolling replaces whole rows. One that keeps its name and has a new value or two was filled in or is live. */
function isUpdated(old: Part, next: Part, { isUnique }: Cause): boolean {
  const [was, is] = [contentOf(old), contentOf(next)];
  if (old.id !== next.id || was.length !== is.length) return false;
  if (!next.isRow) return next.name === "img";
  const changed = is.filter((word, at) => word !== was[at]).length;
  const name = is.findIndex(isUnique);
  return changed <= Math.min(2, is.length / 2) && name >= 0 && is[name] === was[name];
}

/** Of what is no row. A slide or a tab's panel is replaced as a whole. A box around a list, or with its title, stays. */
function holds(old: Part, next: Part): boolean {
  if (!next.children.some((child) => isElement(child) && child.key)) return false;
  const had = new Set(contentOf(old));
  const stays = (part: Part): boolean => contentOf(part).every((word) => had.has(word));
  let [inRows, hasNewHeading, hasOldPart] = [0, false, false];
  walk(next, (part) => {
    const isHeading = HEADINGS.has(part.name);
    if (part === next || !part.key || !(part.isRow || isHeading)) return true;
    if (stays(part)) hasOldPart = true;
    else if (isHeading && !part.isRow) hasNewHeading = true;
    if (part.isRow) inRows += contentOf(part).length;
    return false;
  });
  const content = contentOf(next);
  const isList = 2 * inRows > content.length && !hasNewHeading;
  return hasOldPart || isList || 2 * content.filter((word) => had.has(word)).length > content.length;
}

export function judge(old: Part, next: Part, cause: Cause): Verdict {
  if (isPartOf(old, next)) return "grown";
  if (isPartOf(next, old)) return "shrunk";
  const isAround = cause.around.has(old.id);
  if (HOLDERS.has(next.name) || (isAround && !cause.byClick)) return "holder";
  if (!cause.byClick && isUpdated(old, next, cause)) return "updated";
  if ((old.isRow || next.isRow) && !isAround) return "another";
  return holds(old, next) ? "holder" : "another";
}
