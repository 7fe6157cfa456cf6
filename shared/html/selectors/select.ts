// Finds the matches of a selector in cheerio's dialect, which adds jQuery's filters by position, such as `:eq(2)`.
import { isTraversal, parse, type Selector } from "css-what";
import { type Element, isTag, type ParentNode, Document as Root } from "domhandler";
import { memoize } from "../../memoize.ts";
import { listedMatches } from "./listed.ts";
import { chainMatcher, compoundsOf, isScope, namesScope, type Scope, selectorMatcher, startTest } from "./match.ts";
import { collect, inPageOrder, nearest, nextOf, parentOf, previousOf, type Test } from "./walk.ts";

/** The first `limit` matches within a node, in the page's order. */
type Finder = (node: ParentNode, limit: number) => Element[];
type Filter = (elements: Element[], scope: Scope) => Element[];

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

function at(elements: Element[], n: number): Element[] {
  const element = Number.isNaN(n) ? undefined : elements.at(n);
  return element ? [element] : [];
}

function isPosition(token: Selector): boolean {
  if (token.type !== "pseudo") return false;
  const { name, data } = token;
  return POSITIONS.has(name) || (name === "not" && Array.isArray(data) && data.flat().some(isPosition));
}

const scopeOf = (node: ParentNode): Scope => ({ node, within: isTag(node) && parentOf(node) ? node : undefined });

/** How many siblings after its first element a match can lie in. */
function siblingsReached(selector: Selector[]): number {
  const combinators = selector.filter(isTraversal).map(({ type }) => type);
  const end = combinators.findIndex((type) => type !== "adjacent");
  return end < 0 ? combinators.length : combinators[end] === "sibling" ? Infinity : end;
}

/** The matches in an element and in so many siblings after it. */
function collectFrom(start: Element, siblings: number, test: Test, limit: number): Element[] {
  const found: Element[] = [];
  let top: Element | null = start;
  for (let left = siblings; top && left >= 0 && found.length < limit; left--, top = nextOf(top)) {
    collect(top, test, found, limit);
  }
  return found;
}

/** `~ dd` starts at the first sibling that can begin a match. Items that come before it share that search. */
function laterFinder(selector: Selector[], xml: boolean, find: Finder): Finder {
  const first = nearest(nextOf, startTest(compoundsOf(selector).slice(1), xml));
  return (node, limit) => {
    const start = isTag(node) && first(node);
    return start ? find(previousOf(start) as Element, limit) : [];
  };
}

function plainFinder(selector: Selector[], xml: boolean): Finder {
  const matcher = selectorMatcher(selector, xml, true);
  const [first, second] = selector;
  const reachesOut = selector.some(isScope) || first?.type === "adjacent" || first?.type === "sibling";
  const siblings = siblingsReached(selector);
  const listed = listedMatches(compoundsOf(selector).at(-1)?.tokens ?? []);
  const find: Finder = (node, limit) => {
    const test = matcher(scopeOf(node));
    if (!isTag(node)) {
      const known = xml ? undefined : listed(node, test, limit);
      if (known) return known;
      const found: Element[] = [];
      collect(node, test, found, limit);
      return found;
    }
    if (reachesOut) return collectFrom(node, siblings, test, limit);
    return collectFrom(node, 0, (element) => element !== node && test(element), limit);
  };
  const rest = first && isScope(first) && second?.type === "sibling" ? selector.slice(1) : selector;
  return rest[0]?.type === "sibling" && !rest.some(namesScope) ? laterFinder(rest, xml, find) : find;
}

/** Those of the elements that a selector in `:not(…)` matches. */
function exclusionFilter(selector: Selector[], xml: boolean): Filter {
  if (!selector.some(isTraversal)) return restFilter(selector, xml);
  const find = finderOf(selector, xml);
  return (_, { node }) => (node ? find(node, Infinity) : []);
}

function positionFilter(token: Selector, xml: boolean): Filter {
  const { name, data } = token as Selector & { type: "pseudo" };
  const pick = POSITIONS.get(name);
  if (pick) return (elements) => pick(elements, Number.parseInt(String(data), 10));
  const exclusions = (data as Selector[][]).map((selector) => exclusionFilter(selector, xml));
  return (elements, scope) => {
    const excluded = new Set(exclusions.flatMap((filter) => filter(elements, scope)));
    return elements.filter((element) => !excluded.has(element));
  };
}

/** From some elements to the matches that start at them. */
function onwardFilter(selector: Selector[], xml: boolean): Filter {
  const chain = chainMatcher(selector, xml);
  if (!selector.some(isTraversal)) return (elements, scope) => elements.filter(chain(scope));
  const sideways = siblingsReached(selector) > 0;
  return (elements, scope) => {
    const starts = new Set(elements);
    const test = chain(scope, (element) => starts.has(element));
    const found: Element[] = [];
    const tops = new Set(elements.map((element) => (sideways ? (element.parent ?? element) : element)));
    for (const top of tops) collect(top, test, found, Infinity);
    return inPageOrder(found);
  };
}

/** A selector's parts from a position on, each applied to what the one before it gave. */
function restFilter(selector: Selector[], xml: boolean): Filter {
  const filters: Filter[] = [];
  for (let start = 0; start < selector.length; ) {
    const found = selector.findIndex((token, index) => index >= start && isPosition(token));
    const end = found < 0 ? selector.length : found;
    if (end > start) filters.push(onwardFilter(selector.slice(start, end), xml));
    if (found >= 0) filters.push(positionFilter(selector[found] as Selector, xml));
    start = end + 1;
  }
  return (elements, scope) => filters.reduce((kept, filter) => filter(kept, scope), elements);
}

function finderOf(selector: Selector[], xml: boolean): Finder {
  const cut = selector.findIndex(isPosition);
  if (cut < 0) return plainFinder(selector, xml);
  const find: Finder = cut ? plainFinder(selector.slice(0, cut), xml) : (node) => node.children.filter(isTag);
  const filter = restFilter(selector.slice(cut), xml);
  const { name, data } = selector[cut] as Selector & { type: "pseudo" };
  const last = name === "first" ? 0 : name === "eq" || name === "nth" ? Number(data) : -1;
  return (node, limit) => filter(find(node, last >= 0 ? last + 1 : Infinity), scopeOf(node)).slice(0, limit);
}

function compileFinder(text: string, xml: boolean): Finder {
  const finders = parse(text).map((selector) => finderOf(selector, xml));
  if (finders.length === 1) return finders[0] as Finder;
  return (node, limit) => inPageOrder(finders.flatMap((find) => find(node, limit))).slice(0, limit);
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
