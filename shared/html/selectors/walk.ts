// Ways from an element to others. Those that may be long remember what they saw, so that none is walked twice.
import { type AnyNode, type Element, isTag, type ParentNode } from "domhandler";

export type Step = (element: Element) => Element | null;
export type Test = (element: Element) => boolean;

export const parentOf: Step = ({ parent }) => (parent && isTag(parent) ? parent : null);

export const previousOf: Step = (element) => {
  let node = element.prev;
  while (node && !isTag(node)) node = node.prev;
  return node;
};

export const nextOf: Step = (element) => {
  let node = element.next;
  while (node && !isTag(node)) node = node.next;
  return node;
};

/** A tree does not change while it is searched, so an answer holds for as long as its element lives. */
export function remembered(test: Test): Test {
  let answers: WeakMap<Element, boolean> | undefined;
  return (element) => {
    answers ??= new WeakMap();
    let answer = answers.get(element);
    if (answer === undefined) {
      answer = test(element);
      answers.set(element, answer);
    }
    return answer;
  };
}

/** The nearest element that passes the test, by one step or more. */
export function nearest(step: Step, test: Test): Step {
  let answers: WeakMap<Element, Element | null> | undefined;
  return (start) => {
    answers ??= new WeakMap();
    const passed: Element[] = [];
    let found = step(start);
    for (; found; found = step(found)) {
      const known = answers.get(found);
      if (known !== undefined) {
        found = known;
        break;
      }
      passed.push(found);
      if (test(found)) break;
    }
    for (const element of passed) answers.set(element, found);
    return found;
  };
}

/** Adds the matches at and below `top` to `found`, in the page's order, until it holds `limit`. */
export function collect(top: AnyNode, test: Test, found: Element[], limit: number): void {
  let node = top;
  for (;;) {
    if (node.type !== "text") {
      if (isTag(node) && test(node) && found.push(node) >= limit) return;
      const first = (node as Partial<ParentNode>).children?.[0];
      if (first) {
        node = first;
        continue;
      }
    }
    while (node !== top && !node.next) node = node.parent as ParentNode;
    if (node === top) return;
    node = node.next as AnyNode;
  }
}

const places = new WeakMap<Element, number>();

/** Distinct elements of one page, in its order. */
export function inPageOrder(elements: Element[]): Element[] {
  let root: ParentNode | undefined = elements[0];
  if (elements.length > 1 && root && !places.has(root)) {
    while (root.parent) root = root.parent;
    const all: Element[] = [];
    collect(root, () => true, all, Infinity);
    for (const [place, element] of all.entries()) places.set(element, place);
  }
  return [...new Set(elements)].sort((a, b) => (places.get(a) ?? 0) - (places.get(b) ?? 0));
}
