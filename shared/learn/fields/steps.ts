// The ways to name one element in a selector, each with a cost: the higher, the sooner it will break.

import { type AnyNode, type Element, isTag } from "domhandler";
import { getElementsByTagName } from "domutils";
import { kept } from "../../memoize.ts";
import { classesOf, GENERATED_COST, isAbout, lineOf, nameCost, stemOf } from "../page/names.ts";

export interface Costed {
  text: string;
  cost: number;
}

/** One element's part of a selector. */
export interface Step extends Costed {
  xpath?: string;
}

/** Where selectors start, and what they are for. */
export interface Aim {
  top: AnyNode;
  field: string;
}

const TAG_COSTS: Record<string, number> = {
  h1: 0.6,
  h2: 1.5,
  h3: 1.5,
  h4: 2,
  time: 1.5,
  address: 1.5,
  article: 1.5,
  main: 1.5,
  title: 3,
  img: 2,
  a: 2.5,
  tbody: 2,
  ins: 2,
  div: 4,
  span: 4,
};
const TAG_COST = 3;
export const POSITION_COST = 3;
const TELLING =
  /^(?:itemprop|property|name|rel|headers|data-(?:test-?id|test|qa|cy|field|label|title|th|col(?:name|umn)?|name|role|hook))$/;
const OF_LOOKS = /^(?:align|valign|color|size|width|colspan|target|style|role)$/;
const MAX_ANCESTORS = 4;

export const byCost = (a: Costed, b: Costed): number => a.cost - b.cost;
export const tagOf = ({ name }: Element): string => name.replace(/[^\w-]/g, "\\$&");
const isQuotable = (text: string): boolean => /^[^"\\@\p{Cc}]{1,60}$/u.test(text);

/** The ways to name an element by itself, the best first. */
export function stepsOf(element: Element, field: string): Step[] {
  const tag = tagOf(element);
  const steps: Step[] = [
    { text: tag, xpath: element.name, cost: TAG_COSTS[tag] ?? (isAbout(tag, field) ? 0.5 : TAG_COST) },
  ];
  const add = (text: string, test: string, name: string, cost: number): void => {
    if (cost < Infinity)
      steps.push({ text, xpath: `${element.name}[${test}]`, cost: cost - (isAbout(name, field) ? 0.6 : 0) });
  };
  for (const [index, name] of classesOf(element).slice(0, 12).entries()) {
    const [cost, stem, test] = [nameCost(name) + index * 0.05, stemOf(name), `has-class("${name}")`];
    add(`.${name}`, test, name, cost);
    add(`${tag}.${name}`, test, name, cost + 0.3);
    if (stem) add(`[class*="${stem}"]`, `contains(@class, "${stem}")`, stem, 2);
  }
  for (const [name, value] of Object.entries(element.attribs)) {
    if (!isQuotable(value)) continue;
    const [written, test] = [`[${name}=${/^[a-z][\w-]*$/i.test(value) ? value : `"${value}"`}]`, `@${name}="${value}"`];
    if (name === "id") add(`#${value}`, test, value, nameCost(value) - 0.2);
    else if (name === "itemprop") add(written, test, value, 0.5);
    else if (TELLING.test(name))
      add(`${name.startsWith("data-") ? "" : tag}${written}`, test, value, /\d/.test(value) ? 4 : 1.2);
    else if (OF_LOOKS.test(name)) add(tag + written, test, "", 4.5);
  }
  // A link's kind often shows in the start of its address.
  const folder = /^(?:https?:\/\/[^/]+)?(\/[a-z_-]{3,}\/)(?=.)|^((?:mailto|tel):)/i.exec(element.attribs.href ?? "");
  const start = folder?.[1] ?? folder?.[2];
  if (start) add(`${tag}[href*="${start}"]`, `contains(@href, "${start}")`, start, 2.4);
  return steps.sort(byCost);
}

export const hasRowspan = kept((table: Element) =>
  getElementsByTagName((name) => name === "td" || name === "th", table).some(
    ({ attribs }) => Number(attribs.rowspan) > 1,
  ),
);

export function positionOf(element: Element): Costed {
  const tag = tagOf(element);
  const siblings = element.parent?.children.filter(isTag) ?? [];
  const alike = siblings.filter(({ name }) => name === element.name);
  if (alike.length < 2) return { text: tag, cost: 0.4 };
  if (tag !== "td") return { text: `${tag}:nth-of-type(${alike.indexOf(element) + 1})`, cost: POSITION_COST };
  // Cells that span rows mostly stand on the left, and are missing from the rows below.
  const table = lineOf(element).find(({ name }) => name === "table");
  const index = siblings.indexOf(element);
  const place = table && hasRowspan(table) ? `last-child(${siblings.length - index})` : `child(${index + 1})`;
  return { text: `td:nth-${place}`, cost: POSITION_COST };
}

/** The elements from this one up to the top, without that. */
export function lineBelow(node: AnyNode, top: AnyNode): Element[] {
  const line = lineOf(node);
  const end = line.indexOf(top as Element);
  return end < 0 ? line : line.slice(0, end);
}

/** The nearest elements around one that have a name of their own. */
export function landmarks(line: Element[], field: string): { step: Step; level: number }[] {
  const named = line.flatMap((element, level) => {
    const steps = stepsOf(element, field).filter(
      ({ text, cost }) => cost < (text === element.name ? 2.6 : GENERATED_COST - 1),
    );
    return level
      ? steps
          .filter(({ text }) => !text.startsWith(`${element.name}.`))
          .slice(0, 2)
          .map((step) => ({ step, level }))
      : [];
  });
  const levels = [...new Set(named.map(({ level }) => level))].slice(0, MAX_ANCESTORS);
  return named.filter(({ level, step }) => levels.includes(level) || step.text.startsWith("#"));
}
