// Whether an element matches a selector, as css-select judges it. Left alone, the library asks the same table or the
// same siblings again for each row, which takes quadratic time. Its `rootFunc` and `pseudos` let answers be remembered.
import { compile, type Options } from "css-select";
import { isTraversal, type Selector, SelectorType } from "css-what";
import { type AnyNode, type Element, isTag, type ParentNode } from "domhandler";
import { prevElementSibling } from "domutils";
import nthCheck from "nth-check";
import { memoize } from "../../memoize.ts";
import { nearest, type Test } from "./walk.ts";

export type Dialect = Pick<Options<AnyNode, Element>, "xmlMode" | "pseudos">;

const ANY: Selector = { type: SelectorType.Universal, namespace: null };

/** With those in `:not(…)` and the like. */
export const allTokens = (selector: Selector[]): Selector[] =>
  selector.flatMap((token) =>
    token.type === "pseudo" && Array.isArray(token.data) ? [token, ...allTokens(token.data.flat())] : token,
  );

export const isScope = (token: Selector): boolean => token.type === "pseudo" && token.name === "scope";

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
function remembered(test: Test): Test {
  const answers = new WeakMap<Element, boolean>();
  return (element) => {
    if (!answers.has(element)) answers.set(element, test(element));
    return answers.get(element) as boolean;
  };
}

/** For the tokens between two combinators. They are compiled once, unless they depend on the scope. */
function compoundMatcher(tokens: Selector[], dialect: Dialect): (scope: ParentNode) => Test {
  const options = { ...dialect, relativeSelector: false };
  // The library changes the tokens of a nested selector to suit its context, so it is given copies.
  const test = compile<AnyNode, Element>([structuredClone(tokens)], options);
  if (!allTokens(tokens).some((token) => isTraversal(token) || isScope(token))) return () => test;
  const isNested = allTokens(tokens).length > tokens.length;
  return (scope) => compile<AnyNode, Element>([isNested ? structuredClone(tokens) : tokens], options, [scope]);
}

/** Whether the element that a combinator leads from passes the test. */
function leftOf(combinator: Selector, test: Test): Test {
  if (combinator.type !== "sibling") return compile([[ANY, combinator]], { rootFunc: remembered(test) as never });
  const before = nearest(prevElementSibling, test);
  return (element) => before(element) !== null;
}

/** `scope` is what `:scope` matches. With `start`, a match must start at an element that passes it. */
export function matcherOf(selector: Selector[], dialect: Dialect): (scope: ParentNode, start?: Test) => Test {
  const cut = selector.findLastIndex(isTraversal);
  const last = compoundMatcher(selector.slice(cut + 1), dialect);
  const earlier = cut >= 0 && matcherOf(selector.slice(0, cut), dialect);
  return (scope, start) => {
    const own = last(scope);
    const left = earlier ? leftOf(selector[cut] as Selector, earlier(scope, start)) : start;
    return left ? (element) => own(element) && left(element) : own;
  };
}
