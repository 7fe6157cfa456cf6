// A page's repeated structures, and the selector for one.

import { type AnyNode, type Element, isTag, type ParentNode } from "domhandler";
import { kept } from "../../memoize.ts";
import { selectorsFor } from "../fields/selectors.ts";
import { type Costed, stepsOf } from "../fields/steps.ts";
import { classesOf, isFurniture, kindOf, lineOf, nameCost } from "../page/names.ts";
import { type Sample, type Scope, wordingOf } from "../page/sample.ts";

/** An element's build is told from so many of those in it. */
const MAX_PARTS = 80;
const MAX_TRIED = 120;
/** What a selector that finds none of the right elements, or as many wrong ones, weighs beside its cost. */
const WRONG = 30;
/** For the same markup elsewhere in the content, which may well be a part of the list. */
const ALIKE_ELSEWHERE = 0.1;

const pathOf: (element: Element) => string = kept((element: Element) =>
  element.parent && isTag(element.parent) ? `${pathOf(element.parent)}>${element.name}` : element.name,
);

/** A page's elements, by the tags that lead to them. */
export const byPath = kept((page: Sample) => {
  const paths = new Map<string, Element[]>();
  for (const element of wordingOf(page).spans.keys()) {
    const known = paths.get(pathOf(element));
    if (known) known.push(element);
    else paths.set(pathOf(element), [element]);
  }
  return paths;
});

const buildOf = kept((element: Element): Set<string> => {
  const inner = element.children.filter(isTag).slice(0, MAX_PARTS);
  for (const one of inner) if (inner.length < MAX_PARTS) inner.push(...one.children.filter(isTag).slice(0, MAX_PARTS));
  return new Set(inner.map(kindOf));
});

const namesOf = kept((element: Element) => classesOf(element).filter((name) => nameCost(name) < 3));

function isAlike(model: Element, other: Element): boolean {
  if (model.name !== other.name) return false;
  const [mine, theirs] = [buildOf(model), buildOf(other)];
  const shared = [...mine].filter((kind) => theirs.has(kind)).length;
  const [fewer, sameness] = [Math.min(mine.size, theirs.size), (2 * shared) / (mine.size + theirs.size || 1)];
  const isRow = /^(?:tr|li|dt|dd|item|entry)$/.test(model.name);
  const cellsOf = (row: Element): number => row.children.filter(isTag).length;
  if (model.name === "tr" && cellsOf(other) < 2 && cellsOf(model) > 1) return false;
  if (namesOf(model).some((name) => namesOf(other).includes(name))) return shared > 0 || mine.size + theirs.size === 0;
  if (namesOf(model).length || namesOf(other).length) return sameness >= 0.8 && (isRow || fewer > 2);
  return isRow ? shared >= 0.6 * fewer : sameness >= 0.6 || mine.size + theirs.size === 0;
}

/** The elements in a scope that stand where the model does, and are built like it. */
export function membersOf(model: Element, { page, found }: Scope): Element[] {
  const isInside = (element: Element): boolean =>
    found === page.root || lineOf(element.parent).includes(found.node as Element);
  return (byPath(page).get(pathOf(model)) ?? []).filter((element) => isAlike(model, element) && isInside(element));
}

/** Only the outermost of several wrappers has siblings like itself. */
export const isRepeated = (members: Element[]): boolean =>
  new Set(members.map(({ parent }) => parent)).size < members.length;

/** How much a list shows. Many short items count for more than a few long ones. */
export function massOf(page: Sample, members: Element[]): number {
  const { spans } = wordingOf(page);
  const mass = members.reduce((sum, element) => {
    const { start = 0, end = 0 } = spans.get(element) ?? {};
    return sum + Math.sqrt(Math.min(400, end - start));
  }, 0);
  return members[0] && isFurniture(page, members[0]) ? mass / 10 : mass;
}

/** The selector that finds just these elements in their scopes. `model` is one in the first. */
export function selectorOf(model: Element, wanted: { scope: Scope; members: Element[] }[], single = false): string {
  const aim = { top: wanted[0]?.scope.found.node as AnyNode, field: "item" };
  const plain = selectorsFor(model, aim, single).filter(({ text }) => single || !text.includes(":contains"));
  const first = plain.sort((a, b) => a.cost - b.cost).slice(0, 12);
  const marks = model.children
    .filter(isTag)
    .slice(0, 3)
    .flatMap((child) => stepsOf(child, "").slice(0, 1));
  const narrowed = first.flatMap(({ text, cost }) =>
    marks.map((mark) => ({ text: `${text}:has(${mark.text})`, cost: cost + 1 + mark.cost / 2 })),
  );
  let best: Costed = { text: model.name, cost: Infinity };
  for (const { text, cost } of [...plain, ...narrowed].sort((a, b) => a.cost - b.cost).slice(0, MAX_TRIED)) {
    if (cost >= best.cost) break;
    let [wrong, count] = [0, 0];
    for (const { scope, members } of wanted) {
      const left = new Set(members);
      for (const match of scope.page.markup?.find(scope.found.node as ParentNode, text) ?? []) {
        if (left.delete(match)) continue;
        wrong +=
          !single && namesOf(model).length && isAlike(model, match) && !isFurniture(scope.page, match)
            ? ALIKE_ELSEWHERE
            : 1;
      }
      wrong += 2 * left.size;
      count += members.length;
    }
    // Even one wrong row in a long list is worth a longer selector.
    const loss = cost + 4 * Math.min(1, wrong) + (WRONG * wrong) / count;
    if (loss < best.cost) best = { text, cost: loss };
  }
  return best.text;
}
