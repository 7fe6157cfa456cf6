// Finds the matches of a selector in cheerio's dialect: CSS, and jQuery's filters by position, such as `:eq(2)`.
// Cheerio's own search lists all the later siblings of each item for `+ dd`, which a long list cannot afford.
import { isTraversal, type PseudoSelector, parse, type Selector, stringify } from "css-what";
import { type Element, isTag, type ParentNode, Document as Root } from "domhandler";
import { nextElementSibling, prevElementSibling } from "domutils";
import { memoize } from "../../memoize.ts";
import type { LazyElement } from "../tree/nodes.ts";
import { allTokens, anchored, type Dialect, formulaOf, isScope, matcherOf, NTH_PSEUDOS, SCOPE } from "./match.ts";
import { collect, nearest, type Test } from "./walk.ts";

/** The first `limit` matches within a node, in the page's order. With `starts`, those that start at one of them. */
type Finder = (node: ParentNode, limit: number, starts?: Element[]) => Element[];

/** Stands for `:has(+ a)` and `:has(~ a)`, for which the library would search all later siblings of each element. */
const HAS_SIBLING = "has sibling";

const at = (elements: Element[], n: number): Element[] =>
  Number.isNaN(n) ? [] : elements.slice(n, n + 1 || undefined);
const POSITIONS = new Map<string, (elements: Element[], n: number) => Element[]>([
  ["first", (elements) => elements.slice(0, 1)],
  ["last", (elements) => elements.slice(-1)],
  ["even", (elements) => elements.filter((_, index) => index % 2 === 0)],
  ["odd", (elements) => elements.filter((_, index) => index % 2 === 1)],
  ["eq", at],
  ["nth", at],
  ["lt", (elements, n) => elements.slice(0, n)],
  ["gt", (elements, n) => (Number.isNaN(n) || n === -1 ? [] : elements.slice(n + 1))],
]);

function isPosition(token: Selector): boolean {
  if (token.type !== "pseudo") return false;
  const { name, data } = token;
  return POSITIONS.has(name) || (name === "not" && Array.isArray(data) && data.flat().some(isPosition));
}

const goesSideways = ([first]: Selector[]): boolean => first?.type === "adjacent" || first?.type === "sibling";

/** How many siblings after the node a match can lie in. */
function siblingsReached(selector: Selector[]): number {
  if (!selector.some(isScope)) return 0;
  const combinators = selector.filter(isTraversal).map(({ type }) => type);
  const end = combinators.findIndex((type) => type !== "adjacent");
  return end < 0 ? combinators.length : combinators[end] === "sibling" ? Infinity : end;
}

/** The name, and the `.class` or `#id`, that a match must have rule out most elements before their attributes are read. */
function candidateTest(selector: Selector[], { xmlMode }: Dialect): Test {
  const last = xmlMode ? [] : selector.slice(selector.findLastIndex(isTraversal) + 1);
  const name = last.find((token) => token.type === "tag")?.name.toLowerCase();
  const word = last.filter((token) => token.type === "attribute").find((token) => token.ignoreCase === "quirks")?.value;
  return (element: Partial<LazyElement>) =>
    (!name || element.name === name) && (!word || element.mayHold?.(word) !== false);
}

/** For a selector, or a part of one, that has no position. */
function plainFinder(selector: Selector[], dialect: Dialect, siblings: number): Finder {
  if (!selector.length) return (node, _, starts) => starts ?? node.children.filter(isTag);
  const matcher = matcherOf(selector, dialect);
  const isCandidate = candidateTest(selector, dialect);
  const [travels, mayBeNode] = [selector.some(isTraversal), selector.some(isScope)];
  return (node, limit, starts) => {
    const firsts = travels && starts && new Set(starts);
    const matches = matcher(node, firsts ? (element) => firsts.has(element) : undefined);
    if (starts && !travels) return starts.filter(matches);
    return collect(node, siblings, (one) => isCandidate(one) && (mayBeNode || one !== node) && matches(one), limit);
  };
}

/** `~ dd` starts at the first sibling that can begin a match. Items that come before it share that search. */
function laterFinder(rest: Selector[], dialect: Dialect, find: Finder): Finder {
  const fromItself = finderOf([SCOPE, ...rest], dialect);
  const first = nearest(nextElementSibling, (element) => fromItself(element, 1).length > 0);
  return (node, limit) => {
    const start = isTag(node) && first(node);
    return start ? find(prevElementSibling(start) as Element, limit) : [];
  };
}

/** Takes away from some elements those that the selectors of a `:not(…)` with a position match. */
function exclusion(selectors: Selector[][], dialect: Dialect): (elements: Element[], node: ParentNode) => Element[] {
  const finders = selectors.map((selector) => ({
    find: finderOf(selector, dialect),
    anew: selector.some(isTraversal),
  }));
  return (elements, node) => {
    const excluded = new Set(finders.flatMap(({ find, anew }) => find(node, Infinity, anew ? undefined : elements)));
    return elements.filter((element) => !excluded.has(element));
  };
}

/** What comes before the last position is found, the position picks from it, and the rest goes on from there. */
function finderOf(written: Selector[], dialect: Dialect): Finder {
  const selector = anchored(written);
  const cut = selector.findLastIndex(isPosition);
  const onward = plainFinder(selector.slice(cut + 1), dialect, siblingsReached(selector));
  if (cut < 0) {
    const [first, second, ...rest] = selector;
    const isLater = first && isScope(first) && second?.type === "sibling" && !allTokens(rest).some(isScope);
    return isLater ? laterFinder(rest, dialect, onward) : onward;
  }
  const find = finderOf(selector.slice(0, cut), dialect);
  const { name, data } = selector[cut] as PseudoSelector;
  const n = name === "first" ? 0 : Number.parseInt(String(data), 10);
  const needed = ["first", "eq", "nth"].includes(name) && n >= 0 ? n + 1 : Infinity;
  const pick = Array.isArray(data) && name === "not" ? exclusion(data, dialect) : undefined;
  return (node, limit, starts) => {
    const found = find(node, needed, starts);
    return onward(node, limit, pick?.(found, node) ?? POSITIONS.get(name)?.(found, n)).slice(0, limit);
  };
}

function compileFinder(text: string, xml: boolean): Finder {
  const selectors = parse(text);
  for (const token of allTokens(selectors.flat()).filter((token) => token.type === "pseudo")) {
    const { name, data } = token;
    if (/^i?contains$/.test(name) && data === null) throw new Error(`:${name} needs an argument`);
    if (Object.hasOwn(NTH_PSEUDOS, name) && typeof data === "string") formulaOf(data);
    if (name !== "has" || !Array.isArray(data) || !data.every(goesSideways)) continue;
    Object.assign(token, { name: HAS_SIBLING, data: stringify(data) });
    checkSelector(token.data as string);
  }
  const hasSibling = (element: Element, selector?: string | null): boolean =>
    select(selector as string, element, { xml, limit: 1 }).length > 0;
  const dialect = { xmlMode: xml, pseudos: { ...NTH_PSEUDOS, [HAS_SIBLING]: hasSibling } };
  const finders = selectors.map((selector) => finderOf(selector, dialect));
  if (finders.length === 1) return finders[0] as Finder;
  return (node, limit) => {
    const found = new Set(finders.flatMap((find) => find(node, limit)));
    // Another walk puts them in the page's order.
    return found.size ? collect(node, Infinity, (element) => found.has(element), Math.min(limit, found.size)) : [];
  };
}

const htmlFinder = memoize((text) => compileFinder(text, false));
const xmlFinder = memoize((text) => compileFinder(text, true));

/**
 * The first matches within a node, whose tree must not change between calls. `:scope` is the node itself, and `+` or
 * `~` at the start leads to its siblings. Throws if the selector cannot be compiled.
 */
export const select = (selector: string, node: ParentNode, { xml = false, limit = Infinity } = {}): Element[] =>
  (xml ? xmlFinder : htmlFinder)(selector)(node, limit);

/** Throws if the selector cannot be compiled. */
export function checkSelector(selector: string): void {
  if (!selector) throw new Error("it is empty");
  if (/(?<!\\)[>+~]$/.test(selector)) throw new Error("it ends in a combinator");
  select(selector, new Root([]));
}
