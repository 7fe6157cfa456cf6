// `:nth-child` and its kin. The selector library counts an element's siblings anew for each element, which takes
// quadratic time on a long table.
import { type Element, isTag } from "domhandler";
import nthCheck from "nth-check";

type Position = (element: Element) => number;

function position(fromEnd: boolean, ofType: boolean): Position {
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

/** The test for a pseudo-class that counts siblings. Undefined for any other. */
export function positionTest(name: string, formula: string | null): ((element: Element) => boolean) | undefined {
  const [, fromEnd, kind] = /^nth-(last-)?(child|of-type)$/.exec(name) ?? [];
  if (kind) {
    if (formula === null) throw new Error(`:${name} needs an argument`);
    const [check, of] = [nthCheck(formula), position(fromEnd !== undefined, kind === "of-type")];
    return (element) => check(of(element));
  }
  const [, end] = /^(first|last|only)-of-type$/.exec(name) ?? [];
  if (!end || formula !== null) return undefined;
  const [before, after] = [position(false, true), position(true, true)];
  return (element) => (end === "last" || before(element) === 0) && (end === "first" || after(element) === 0);
}
