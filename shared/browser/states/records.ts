// Tells a new record from an old one that has changed, where their words alone do not. In doubt, both are kept.
import { attributeOf, FLAGS, isElement, type Part, walk } from "./part.ts";

/** What one step did to a row's list. */
export interface Siblings {
  /** Another row has gone, or this one is not where it was among those that stay. */
  areReplaced: boolean;
  /** Another row's element holds a new record now, so a name that comes again in its place does so by chance. */
  areRecycled: boolean;
  /** Most of them are as they were, or the click was in one of them, or the row around them has only grown. */
  areSteady: boolean;
}

/** A part that keeps more words than this is a region of the page. */
const MAX_KEPT_WORDS = 30;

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
export function isRecord(old: Part, next: Part, hasTabs = false): boolean {
  if (find(next, ({ name }) => name === "main").length) return false;
  const [olds, nexts] = [rowsIn(old), rowsIn(next)];
  const hasGrown = olds.length > 0 && olds.length < nexts.length && olds.every(({ key }, at) => key === nexts[at]?.key);
  if (hasGrown) return false;
  const [was, is] = [new Set(namesIn(old)), new Set(namesIn(next))];
  const isRenamed = [...was].some((word) => !is.has(word)) && [...is].some((word) => !was.has(word));
  // A new name of its own, or more that changed beside it, makes a record of any size. Rows that move up are a list's.
  const [children, rows] = [new Set(old.children.map(({ key }) => key)), new Set(olds.map(({ key }) => key))];
  const [changed, more] = next.children.filter(({ key }) => key && !children.has(key));
  const hasMoved = nexts.some(({ key }, at) => key !== olds[at]?.key && rows.has(key));
  if (isRenamed && (more || changed?.words.length === 1) && !hasMoved && !hasTabs) return true;
  const had = new Set(old.words);
  if (next.words.filter((word) => had.has(word)).length > MAX_KEPT_WORDS) return false;
  if (find(next, ({ name, words }) => name === "h1" && had.has(words[0] ?? "")).length) return false;
  if (areFields(olds, nexts) && areFields(nexts, olds)) return true;
  // A record may have a list of tags, and is then known by a new name beside them.
  return isRenamed && [...olds, ...nexts].every(({ words }) => words.length < 2);
}
