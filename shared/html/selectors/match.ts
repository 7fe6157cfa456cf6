// Whether an element matches a selector. css-select judges the element itself. What looks beyond it is here: the
// library asks the same table or sibling again for each row, so `table:contains(x) tr` would take quadratic time.
import { aliases, compile } from "css-select";
import { isTraversal, parse, type Selector } from "css-what";
import { type AnyNode, type Element, isTag, type ParentNode } from "domhandler";
import { getText } from "domutils";
import { positionTest } from "./positions.ts";
import { nearest, nextOf, parentOf, previousOf, remembered, type Step, type Test } from "./walk.ts";

/** What a selector is asked within. */
export interface Scope {
  /** What `:scope` matches. */
  node?: ParentNode;
  /** The selector's first element must be this one, or lie in it. */
  within?: Element;
}

/** A compiled selector. What it learns about one scope is kept in the test that it gives for it. */
export type Matcher = (scope: Scope) => Test;

/** Tests on one element, and the combinator that leads to it. */
export interface Compound {
  combinator?: Selector["type"];
  tokens: Selector[];
}

export function compoundsOf(selector: Selector[]): Compound[] {
  const compounds: Compound[] = [{ tokens: [] }];
  for (const token of selector) {
    if (token.type === "column-combinator") throw new Error("the column combinator is not supported");
    if (isTraversal(token)) compounds.push({ combinator: token.type, tokens: [] });
    else compounds.at(-1)?.tokens.push(token);
  }
  return compounds;
}

export const isScope = (token: Selector): boolean => token.type === "pseudo" && token.name === "scope";

export const namesScope = (token: Selector): boolean =>
  isScope(token) || (token.type === "pseudo" && Array.isArray(token.data) && token.data.flat().some(namesScope));

const both =
  (first: Test, second: Test): Test =>
  (element) =>
    first(element) && second(element);

const either =
  (first: Test, second: Test): Test =>
  (element) =>
    first(element) || second(element);

const oneStep =
  (step: Step, test: Test): Test =>
  (element) => {
    const other = step(element);
    return other !== null && test(other);
  };

const someChild =
  (test: Test): Test =>
  ({ children }) =>
    children.some((child) => isTag(child) && test(child));

const anySteps = (step: Step, test: Test): Test => oneStep(nearest(step, test), () => true);

/** Whether the element to the left of a combinator passes the test. */
function leftOf(combinator: Compound["combinator"], test: Test): Test {
  if (combinator === "descendant") return anySteps(parentOf, test);
  if (combinator === "sibling") return anySteps(previousOf, test);
  if (combinator === "parent") return someChild(test);
  return oneStep(combinator === "child" ? parentOf : previousOf, test);
}

function someDescendant(test: Test, inTemplates = false): Test {
  const holds = (node: AnyNode): boolean =>
    isTag(node) ? test(node) || below(node) : inTemplates && node.type === "root" && node.children.some(holds);
  const below = remembered(({ children }) => children.some(holds));
  return below;
}

/** Whether an element to the right of a combinator passes the test. */
function rightOf(combinator: Compound["combinator"], test: Test): Test {
  if (combinator === "descendant") return someDescendant(test);
  if (combinator === "sibling") return anySteps(nextOf, test);
  if (combinator === "child") return someChild(test);
  return oneStep(combinator === "parent" ? parentOf : nextOf, test);
}

/** Whether a selector has a match that starts at an element. */
export function startTest(compounds: Compound[], xml: boolean): Test {
  const [first, second] = compounds;
  const own = compoundMatcher(first?.tokens ?? [], xml)({});
  return second ? both(own, rightOf(second.combinator, startTest(compounds.slice(1), xml))) : own;
}

function hasTest(selector: Selector[], xml: boolean): Test {
  const [first = { tokens: [] }, ...rest] = compoundsOf(selector);
  const starts = startTest([{ tokens: first.tokens.filter((token) => !isScope(token)) }, ...rest], xml);
  if (!first.tokens.length || first.tokens.some(isScope)) return starts;
  const below = someDescendant(starts, !rest.length);
  // As in cheerio, the element itself may be the `div` of `:has(div p)`.
  return ["descendant", "child"].includes(rest[0]?.combinator ?? "") ? either(starts, below) : below;
}

function containsTest(name: string, text: string | null): Test {
  if (text === null) throw new Error(`:${name} needs an argument`);
  const lower = text.toLowerCase();
  return remembered((element) =>
    name === "contains" ? getText(element).includes(text) : getText(element).toLowerCase().includes(lower),
  );
}

const always =
  (test: Test): Matcher =>
  () =>
    test;

/** Undefined for what the library does well. */
function pseudoMatcher(token: Selector, xml: boolean): Matcher | undefined {
  if (token.type !== "pseudo") return undefined;
  const { name, data } = token;
  if (name === "scope")
    return ({ node }) =>
      (element) =>
        element === node;
  if (!Array.isArray(data)) {
    if (name === "contains" || name === "icontains") return always(containsTest(name, data));
    if (data === null && Object.hasOwn(aliases, name)) return anyMatcher(parse(aliases[name] as string), xml);
    const position = positionTest(name, data);
    return position && always(position);
  }
  if (name === "has") return always(remembered(data.map((selector) => hasTest(selector, xml)).reduce(either)));
  if (!["is", "matches", "where", "not"].includes(name)) return undefined;
  const matcher = anyMatcher(data, xml);
  if (name !== "not") return matcher;
  return (scope) => {
    const test = matcher(scope);
    return (element) => !test(element);
  };
}

function compoundMatcher(tokens: Selector[], xml: boolean): Matcher {
  const ours = tokens.map((token) => pseudoMatcher(token, xml));
  const plain = tokens.filter((_, index) => !ours[index]);
  const own: Test = compile<AnyNode, Element>([plain], { xmlMode: xml });
  const others = ours.filter((matcher) => matcher !== undefined);
  return (scope) => others.reduce((test, matcher) => both(test, matcher(scope)), own);
}

/** `first` narrows the elements at which a match may start. */
export function chainMatcher(selector: Selector[], xml: boolean): (scope: Scope, first?: Test) => Test {
  const parts = compoundsOf(selector).map(({ combinator, tokens }) => ({
    combinator,
    matcher: compoundMatcher(tokens, xml),
  }));
  return (scope, first) => {
    let test = first;
    for (const { combinator, matcher } of parts) {
      const left = test && (combinator ? leftOf(combinator, test) : test);
      test = left ? both(matcher(scope), left) : matcher(scope);
    }
    return test as Test;
  };
}

function isWithin(element: Element, top: Element): boolean {
  let node: Element | null = element;
  while (node && node !== top) node = parentOf(node);
  return node === top;
}

/** `bound` holds the match to the scope even if it is of one element. */
export function selectorMatcher(selector: Selector[], xml: boolean, bound = selector.some(isTraversal)): Matcher {
  const chain = chainMatcher(selector, xml);
  if (selector[0] && isTraversal(selector[0])) return (scope) => chain(scope, (element) => element === scope.node);
  if (!bound || selector.some(namesScope)) return (scope) => chain(scope);
  return (scope) => {
    const { within } = scope;
    return chain(scope, within && ((element) => isWithin(element, within)));
  };
}

export function anyMatcher(selectors: Selector[][], xml: boolean, bound?: boolean): Matcher {
  const matchers = selectors.map((selector) => selectorMatcher(selector, xml, bound));
  return (scope) => matchers.map((matcher) => matcher(scope)).reduce(either);
}
