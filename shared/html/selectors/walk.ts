// Ways from an element to others. Those that may be long remember what they saw, so that none is walked twice.
import type { AnyNode, Element, ParentNode } from "domhandler";
import { nextElementSibling } from "domutils";
import { Inert } from "../tree/nodes.ts";

type Step = (element: Element) => Element | null;
export type Test = (element: Element) => boolean;

/** Whether a node is `top`, or lies below it. */
export const isWithin = (node: AnyNode | null | undefined, top: Element): boolean =>
  node != null && (node === top || isWithin(node.parent, top));

/** The nearest element that passes the test, by one step or more. */
export function nearest(step: Step, test: Test): Step {
  const answers = new WeakMap<Element, Element | null>();
  return (start) => {
    const passed: Element[] = [];
    let found = step(start);
    for (; found && !answers.has(found); found = step(found)) {
      passed.push(found);
      if (test(found)) break;
    }
    if (found && answers.has(found)) found = answers.get(found) ?? null;
    for (const element of passed) answers.set(element, found);
    return found;
  };
}

/** The first `limit` elements that pass the test, at and below `start` and so many of the siblings after it. */
export function collect(start: ParentNode, siblings: number, test: Test, limit: number): Element[] {
  const found: Element[] = [];
  let top = start;
  let node: AnyNode = start;
  for (let left = siblings; ; ) {
    // Of the nodes with children, only roots and CDATA are no elements. This is quicker than `isTag`.
    const { children, type } = node as Partial<ParentNode>;
    if (children && type !== "root" && type !== "cdata" && test(node as Element)) found.push(node as Element);
    if (found.length >= limit) return found;
    let next: AnyNode | null | undefined = children?.[0];
    if (next instanceof Inert && node !== start) next = null;
    if (!next) {
      while (node !== top && !node.next) node = node.parent as ParentNode;
      if (node !== top) next = node.next;
      else if (left-- > 0) next = top = nextElementSibling(top) as Element;
    }
    if (!next) return found;
    node = next;
  }
}
