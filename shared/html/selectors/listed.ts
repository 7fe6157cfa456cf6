// A search of a whole page goes down the parser's list of its elements, which is several times quicker than a walk.
import type { Selector } from "css-what";
import type { Element, ParentNode } from "domhandler";
import type { LazyElement } from "../tree/nodes.ts";
import type { Test } from "./walk.ts";

/** On the root itself: a WeakMap would keep each tree alive until the next full garbage collection. */
const ELEMENTS = Symbol("elements");

type Listed = ParentNode & { [ELEMENTS]?: LazyElement[] };

/** The tree must not change afterwards. */
export function listElements(root: Listed, elements: LazyElement[]): void {
  root[ELEMENTS] = elements;
}

/**
 * A search of an HTML page for a selector that ends in these tokens. Its name, and its `.class` or `#id`, rule out most
 * elements before their attributes are read. It gives undefined for a tree with no list.
 */
export function listedMatches(last: Selector[]): (root: Listed, test: Test, limit: number) => Element[] | undefined {
  const name = last.find((token) => token.type === "tag")?.name.toLowerCase();
  const [word] = last.flatMap((token) =>
    token.type === "attribute" && token.ignoreCase === "quirks" ? token.value : [],
  );
  return (root, test, limit) => {
    const elements = root[ELEMENTS];
    if (!elements) return undefined;
    const found: Element[] = [];
    for (let index = 0; index < elements.length && found.length < limit; index++) {
      const element = elements[index] as LazyElement;
      if (name !== undefined && element.name !== name) continue;
      if ((word === undefined || element.mayHold(word)) && test(element)) found.push(element);
    }
    return found;
  };
}
