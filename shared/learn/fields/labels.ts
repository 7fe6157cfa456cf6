// Selectors that find a value by the label beside it.
import type { AnyNode, Element, Text } from "domhandler";
import { prevElementSibling } from "domutils";
import { isAbout, lineOf } from "../page/names.ts";
import { textBeside } from "../page/sample.ts";
import { type Aim, type Costed, lineBelow, type Step, stepsOf, tagOf } from "./steps.ts";

export interface Label extends Costed {
  node: Text;
  /** It is marked as a label, or names the field. */
  isSure: boolean;
}

const MAX_LABEL_LENGTH = 40;

/** "Authors:" on one page is "Author:" on the next. */
export const singular = (label: string): string => label.replace(/(?<=\p{L}{3})s?\s*[:：]$/u, "");

/** A text that may be the label of what stands beside it. */
export function labelOf(node: Text | undefined, field: string): Label | undefined {
  const whole = node?.data.trim() ?? "";
  const text = whole
    .split(/(?<![\p{L}\d-])\d+|["\\()@\u00a0\p{Cc}]|\s\s/u)
    .reduce((a, b) => (b.length > a.length ? b : a))
    .trim();
  if (!node || whole.length > 2 * MAX_LABEL_LENGTH || text.length > MAX_LABEL_LENGTH || !/\p{L}/u.test(text))
    return undefined;
  const isMarked =
    /[:：]$/.test(whole) ||
    lineOf(node)
      .slice(0, 2)
      .some(({ name }) => /^(?:th|dt|label)$/.test(name));
  const cost = (isAbout(text, field) ? 0.4 : isMarked ? 0.9 : 4.5) + Math.max(0, text.split(" ").length - 3);
  return { node, text, cost, isSure: cost < 1 };
}

export function* byLabel(element: Element, { top, field }: Aim, own: Step[]): Generator<Costed> {
  const line = lineBelow(element, top).slice(0, 4);
  const before = textBeside(element, "prev");
  const first = element.children[0] && textBeside({ next: element.children[0] } as AnyNode, "next");
  // An element's only text is its value, and no label.
  const inner =
    first && (/[:：]/.test(first.data) || (first.parent !== element && element.children.length > 1))
      ? first
      : undefined;
  const nearby = [before, before && textBeside(before, "prev"), inner, textBeside(element, "next")];
  const labels = nearby.flatMap((node, rank) => {
    const label = labelOf(node, field);
    const looser = label &&
      singular(label.text) !== label.text && { ...label, text: singular(label.text), cost: label.cost + 1 };
    return [label, looser].map((one) => [rank, one] as const);
  });
  for (const [rank, label] of labels) {
    if (!label) continue;
    const around = lineOf(label.node);
    const contains = `:contains("${label.text}")`;
    const base = label.cost + ([0, 2.5, 0, 3][rank] as number);
    for (const [level, holder] of line.entries()) {
      const tails = level ? own.slice(0, 3).concat({ text: tagOf(element), cost: 1 }) : [{ text: "", cost: 0 }];
      const heads: Costed[] = [];
      const named = (one: Element): Costed[] => [
        { text: tagOf(one) + contains, cost: 0.3 },
        { text: `${tagOf(one)}${contains}:not(:has(${tagOf(one)}))`, cost: 1.2 },
        ...stepsOf(one, field)
          .filter(({ text }) => text !== tagOf(one))
          .slice(0, 1)
          .map(({ text, cost }) => ({ text: text + contains, cost: cost / 2 })),
      ];
      const previous = prevElementSibling(holder);
      const sibling = around.find((one) => one.parent === holder.parent);
      if (around.includes(holder)) {
        heads.push(...named(holder).map(({ text, cost }) => ({ text, cost: cost + 0.4 })));
        const child = around[around.indexOf(holder) - 1];
        if (child) heads.push({ text: `${tagOf(holder)}:has(> ${tagOf(child)}${contains})`, cost: 0.9 });
      } else if (sibling && rank < 2) {
        const [sign, extra] = sibling === previous ? ["+", 0] : ["~", 1];
        heads.push(
          ...named(sibling).map(({ text, cost }) => ({ text: `${text} ${sign} ${tagOf(holder)}`, cost: cost + extra })),
        );
      }
      for (const head of heads)
        for (const tail of tails)
          yield { text: `${head.text} ${tail.text}`.trim(), cost: base + head.cost + tail.cost / 3 };
      if (around.includes(holder)) break;
    }
  }
}
