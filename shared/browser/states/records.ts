// Tells a new record from an old one that has changed, where their words alone do not. In doubt, both are kept.
import { attributeOf, FLAGS, isElement, type Part, textOf, walk } from "./part.ts";

/** What a control says that it does: show more of the same things, or other things in their place. */
export type Intent = "unfolds" | "turns" | undefined;

/** What one step did to a row's list. */
export interface Siblings {
  /** Another row has gone, or this one is not where it was among those that stay. */
  areReplaced: boolean;
  /** Most of them are as they were, or the click was in one of them, or the row around them has only grown. */
  areSteady: boolean;
}

const TURNS = /\b(?:next|prev|previous|older|newer)\b|^[\s<>‹›«»←→]+$/i;
const UNFOLDS = /\b(?:more|less|expand|collapse|details?|show|reveal)\b/i;
/** A part that keeps more words than this is a region of the page. */
const MAX_KEPT_WORDS = 30;

export function intentOf(control: Part | undefined): Intent {
  if (!control) return undefined;
  if (attributeOf(control, "aria-expanded") !== undefined) return "unfolds";
  const label = attributeOf(control, "aria-label") ?? textOf(control);
  // A whole row may be the control, and its text is no label.
  if (label.trim().length >= 30) return undefined;
  return TURNS.test(label) ? "turns" : UNFOLDS.test(label) ? "unfolds" : undefined;
}

/** The outermost parts below `whole` that pass. */
function find(whole: Part, passes: (part: Part) => unknown): Part[] {
  const found: Part[] = [];
  walk(whole, (part) => !(part !== whole && passes(part) && found.push(part)));
  return found;
}

const rowsIn = (whole: Part): Part[] => find(whole, ({ isRow, key }) => isRow && key);

export const isWaiting = (whole: Part): boolean => find(whole, ({ flags }) => flags & FLAGS.placeholder).length > 0;

/** A box of a layout, or a day in a feed, may pass for a row. It is known by the rows that make up most of it. */
export function holdsList(whole: Part): boolean {
  const rows = find(whole, ({ isRow, words }) => isRow && words.length > 1);
  return (
    rows.length > 1 || find(whole, ({ isRow, words }) => isRow && 2 * words.length <= whole.words.length).length > 5
  );
}

/** Words, in order, that are in no row and are not mere counts, as "Page 2" is. */
const namesIn = (whole: Part): string[] =>
  find(whole, ({ isRow, children }) => isRow || !children.some(isElement))
    .flatMap(({ isRow, words }) => (isRow ? [] : words))
    .map((word) => word.replace(/\d+/g, ""));

/** Fields may be built alike, and so pass for rows. Each is a bare text, or keeps a label of its own. */
function areFields(olds: Part[], nexts: Part[]): boolean {
  const labels = nexts.map(({ words }) => words[0]);
  return nexts.every((row, at) => {
    if (row.words.length > 1)
      return olds.length === nexts.length && olds[at]?.words[0] === labels[at] && labels.indexOf(labels[at]) === at;
    const hasMoved = olds[at]?.key !== row.key && olds.some(({ key }) => key === row.key);
    return /^(?:p|span|div)$/.test(row.name) && attributeOf(row, "class") === undefined && !hasMoved;
  });
}

/** Whether a part that a click changed is one record, and not a box around a list or around the page's content. */
export function isRecord(old: Part, next: Part): boolean {
  const had = new Set(old.words);
  if (next.words.filter((word) => had.has(word)).length > MAX_KEPT_WORDS) return false;
  if (find(next, ({ name, words }) => name === "main" || (name === "h1" && had.has(words[0] ?? ""))).length)
    return false;
  const [olds, nexts] = [rowsIn(old), rowsIn(next)];
  const hasGrown = olds.length > 0 && olds.length < nexts.length && olds.every(({ key }, at) => key === nexts[at]?.key);
  if (hasGrown) return false;
  if (areFields(olds, nexts) && areFields(nexts, olds)) return true;
  // A record may have a list of tags, and is then known by a new name beside them.
  const [was, is] = [namesIn(old), namesIn(next)];
  return (
    [...olds, ...nexts].every(({ words }) => words.length < 2) &&
    was.some((word) => !is.includes(word)) &&
    is.some((word) => !was.includes(word))
  );
}
