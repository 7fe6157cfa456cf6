// Where a place in a page has other content than before: is it the same thing, changed, or another in its stead?
// Elements do not tell, since one app builds a whole list anew to add a row, and another puts new rows into old elements.
import { names } from "../../html/syntax/elements.ts";
import { contentOf } from "./content.ts";
import type { Intent } from "./intent.ts";
import { isElement, type Part, walk } from "./part.ts";
import { holdsList, isRecord, isWaiting, type Siblings } from "./records.ts";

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
  /** The control is one of several that each show a part of the page. */
  byTab: boolean;
  /** The page was scrolled towards its top. */
  isUpward: boolean;
  intent: Intent;
  /** The ids of the elements whose texts the click may have unmasked, as "Show number" does. */
  masks: Set<number>;
  /** Whether the state has this word just once. */
  isUnique(word: string): boolean;
}

const HOLDERS = names("html body main table tbody ul ol select");
const HEADINGS = names("h1 h2 h3 h4 h5 h6 th caption");
/** The end of a text that is cut short or masked. */
export const STUB = /\s*(?:…|\.\.\.|[*•x]{3}[\s*•x-]*)$/i;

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

/** The outermost rows and headings in a part, each with whether `other` has all its content too. */
function landmarksOf(whole: Part, other: Part): { part: Part; stays: boolean }[] {
  const theirs = new Set(contentOf(other));
  const found: { part: Part; stays: boolean }[] = [];
  walk(whole, (part) => {
    if (part === whole || !part.key || !(part.isRow || HEADINGS.has(part.name))) return true;
    found.push({ part, stays: contentOf(part).every((word) => theirs.has(word)) });
    return false;
  });
  return found;
}

/** Of what is no row. A slide or a tab's panel is replaced as a whole. A box around a list, or with its title, stays. */
function holds(old: Part, next: Part, { byClick }: Cause): boolean {
  if (!next.children.some((child) => isElement(child) && child.key)) return false;
  const landmarks = landmarksOf(next, old);
  const staying = [...landmarks, ...landmarksOf(old, next)].filter(({ stays }) => stays);
  // Slides under their own headings may well share a tag or a feature.
  if (byClick && landmarks.some(({ part, stays }) => !part.isRow && !stays))
    return staying.some(({ part }) => HEADINGS.has(part.name) || part.words.length > 2);
  const [had, content] = [new Set(contentOf(old)), contentOf(next)];
  const inRows = landmarks.reduce((sum, { part }) => sum + (part.isRow ? contentOf(part).length : 0), 0);
  const kept = content.filter((word) => had.has(word)).length;
  return staying.length > 0 || 2 * Math.max(inRows, kept) > content.length;
}

/** Of what a click changed. Around the control, only a field of its own tells a record from a box with one in it. */
export function isNextRecord(old: Part, next: Part, { byClick, byTab, intent, around, masks }: Cause): boolean {
  if (!byClick || masks.has(old.id) || !isElement(next) || HOLDERS.has(next.name)) return false;
  const hasNewField = next.children.some(({ words }) => words.length === 1 && !old.words.includes(words[0] ?? ""));
  return (
    (!around.has(old.id) || (intent !== "unfolds" && hasNewField)) && isRecord(old, next, byTab && around.has(old.id))
  );
}

/** One has all the words of the other. So has a row that was opened or filled, but so has "Lamp XL" after "Lamp". */
function isLookalike(old: Part, next: Part, cause: Cause, siblings: Siblings): boolean {
  const [less, more] = contentOf(old).length <= contentOf(next).length ? [old, next] : [next, old];
  if (!less.key || old.key === next.key || isWaiting(less)) return false;
  const { byClick, intent, around } = cause;
  if (!old.isRow && !next.isRow) return intent === "turns" && isNextRecord(old, next, cause);
  if (holdsList(more)) return false;
  if (around.has(old.id)) return intent === "turns";
  if (siblings.areReplaced) return true;
  const wasCut = less.words.some((word) => STUB.test(word) && !more.words.includes(word));
  return byClick && (intent === "turns" || !(intent === "unfolds" || siblings.areSteady || wasCut));
}

export function judge(old: Part, next: Part, cause: Cause, siblings: Siblings): Verdict {
  const nested = isPartOf(old, next) ? "grown" : isPartOf(next, old) ? "shrunk" : undefined;
  if (nested) return isLookalike(old, next, cause, siblings) ? "another" : nested;
  const isAround = cause.around.has(old.id);
  if (HOLDERS.has(next.name) || (isAround && !cause.byClick)) return "holder";
  if (cause.masks.has(old.id) && old.words.length === 1 && !old.isRow) return "updated";
  if (!cause.byClick && isUpdated(old, next, cause) && !(next.isRow && siblings.areRecycled)) return "updated";
  if (old.isRow || next.isRow) {
    // A row that was clicked in is the same for as long as it begins the same, unless that was its own Next.
    const isTurned = cause.intent === "turns" && isRecord(old, next);
    return isAround && old.words[0] === next.words[0] && !isTurned ? "holder" : "another";
  }
  return !isNextRecord(old, next, cause) && holds(old, next, cause) ? "holder" : "another";
}
