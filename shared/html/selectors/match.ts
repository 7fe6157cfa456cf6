// Whether an element matches a selector, as css-select judges it. Left alone, the library asks the same table or the
// same siblings again for each row, which takes quadratic time. Its `rootFunc` and `pseudos` let answers be remembered.
import { compile, type Options } from "css-select";
import { isTraversal, type Selector, SelectorType } from "css-what";
import { type AnyNode, type Element, isTag, type ParentNode } from "domhandler";
import { prevElementSibling } from "domutils";
import nthCheck from "nth-check";
import { kept, memoize } from "../../memoize.ts";
import { isWithin, nearest, type Test } from "./walk.ts";

export type Dialect = Pick<Options<AnyNode, Element>, "xmlMode" | "pseudos">;

/** `scope` is what `:scope` matches. With `start`, a match must start at an element that passes it. */
type Matcher = (scope: ParentNode, start?: Test) => Test;

export const SCOPE: Selector = { type: SelectorType.Pseudo, name: "scope", data: null };
const ANY: Selector = { type: SelectorType.Universal, namespace: null };

/** With those in `:not(…)` and the like. */
export const allTokens = (selector: Selector[]): Selector[] =>
  selector.flatMap((token) =>
    token.type === "pseudo" && Array.isArray(token.data) ? [token, ...allTokens(token.data.flat())] : token,
  );

export const isScope = (token: Selector): boolean => token.type === "pseudo" && token.name === "scope";

/** A combinator at the start leads from the scope. */
export const anchored = (selector: Selector[]): Selector[] =>
  selector[0] && isTraversal(selector[0]) ? [SCOPE, ...selector] : selector;

const both = (first: Test, second?: Test): Test => (second ? (element) => first(element) && second(element) : first);

/** An element's index among its siblings, which are all counted at once. */
function position(fromEnd: boolean, ofType: boolean): (element: Element) => number {
  const positions = new WeakMap<Element, number>();
  return (element) => {
    if (!positions.has(element)) {
      const siblings = (element.parent?.children ?? [element]).filter(isTag);
      const counts = new Map<string, number>();
      for (const sibling of fromEnd ? siblings.reverse() : siblings) {
        const kind = ofType ? sibling.name : "";
        const count = counts.get(kind) ?? 0;
        positions.set(sibling, count);
        counts.set(kind, count + 1);
      }
    }
    return positions.get(element) ?? 0;
  };
}

export const formulaOf = memoize(nthCheck);

function nth(fromEnd: boolean, ofType: boolean): (element: Element, formula?: string | null) => boolean {
  const indexOf = position(fromEnd, ofType);
  return (element, formula) => formulaOf(formula as string)(indexOf(element));
}

export const NTH_PSEUDOS = {
  "nth-child": nth(false, false),
  "nth-last-child": nth(true, false),
  "nth-of-type": nth(false, true),
  "nth-last-of-type": nth(true, true),
};

/** A tree does not change while it is searched, so an answer holds for as long as its element lives. */
const remembered: (test: Test) => Test = kept;

/** For a token that depends on the scope: `:scope` itself, or a whole selector in `:is(…)` or `:not(…)`. */
function scopedMatcher(token: Selector, dialect: Dialect): Matcher | undefined {
  if (isScope(token)) return (scope) => (element) => element === scope;
  if (token.type !== "pseudo" || !/^(?:is|matches|where|not)$/.test(token.name)) return undefined;
  if (!Array.isArray(token.data) || !allTokens([token]).some((one) => isTraversal(one) || isScope(one)))
    return undefined;
  const matchers = token.data.map((selector) => matcherOf(anchored(selector), dialect));
  return (scope) => {
    const tests = matchers.map((matcher) => matcher(scope));
    return (element) => tests.some((test) => test(element)) !== (token.name === "not");
  };
}

/** Whether the element that a combinator leads from passes the test. */
function leftOf(combinator: Selector, test: Test): Test {
  if (combinator.type !== "sibling") return compile([[ANY, combinator]], { rootFunc: remembered(test) as never });
  const before = nearest(prevElementSibling, test);
  return (element) => before(element) !== null;
}

function chainMatcher(selector: Selector[], dialect: Dialect): Matcher {
  const cut = selector.findLastIndex(isTraversal);
  const earlier = cut >= 0 && chainMatcher(selector.slice(0, cut), dialect);
  const tokens = selector.slice(cut + 1);
  const scoped = tokens.map((token) => scopedMatcher(token, dialect));
  // The library changes the tokens that it compiles.
  const fixed: Test = compile([structuredClone(tokens.filter((_, index) => !scoped[index]))], { ...dialect });
  return (scope, start) => {
    const left = earlier ? leftOf(selector[cut] as Selector, earlier(scope, start)) : start;
    return [...scoped.map((matcher) => matcher?.(scope)), left].reduce(both, fixed);
  };
}

/** Unless it names `:scope` or is given its `start`, a match of several elements starts within the scope. */
export function matcherOf(selector: Selector[], dialect: Dialect): Matcher {
  const matcher = chainMatcher(selector, dialect);
  if (!selector.some(isTraversal) || allTokens(selector).some(isScope)) return matcher;
  return (scope, start) => matcher(scope, start ?? (isTag(scope) ? (one) => isWithin(one, scope) : undefined));
}
