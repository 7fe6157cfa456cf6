// The CSS selectors that a person might write for an element.
import { type Element, isTag } from "domhandler";
import { prevElementSibling } from "domutils";
import { byLabel } from "./labels.ts";
import {
  type Aim,
  byCost,
  type Costed,
  landmarks,
  lineBelow,
  POSITION_COST,
  positionOf,
  stepsOf,
  tagOf,
} from "./steps.ts";

/** With `single` unset, none picks by position among the element's own siblings. */
export function selectorsFor(element: Element, aim: Aim, single = true): Costed[] {
  const { top, field } = aim;
  const line = lineBelow(element, top);
  const steps = stepsOf(element, field);
  const own = steps.filter(({ text }, index) => index < 6 || text === tagOf(element));
  const found: Costed[] = [...own, ...byLabel(element, aim, own)];
  const path = (level: number, placed: boolean): Costed => {
    const parts = line
      .slice(0, level)
      .map((one, at) => (placed && (single || at) ? positionOf(one) : { text: tagOf(one), cost: 0.6 }));
    return {
      text: parts
        .map(({ text }) => text)
        .reverse()
        .join(" > "),
      cost: parts.reduce((sum, { cost }) => sum + cost, 1),
    };
  };
  for (const { step, level } of landmarks(line, field)) {
    const cost = step.cost + 0.15 * level;
    for (const last of own)
      found.push({
        text: `${step.text} ${last.text}`,
        cost: cost * 0.7 + Math.min(last.cost * 0.7, last.cost > 4 ? 5 : 1.3) + 0.5,
      });
    for (const below of [path(level, false), path(level, true)])
      found.push({ text: `${step.text} > ${below.text}`, cost: cost + below.cost - 0.3 });
  }
  for (const level of new Set([1, 2, 3, line.length].filter((one) => one <= line.length))) {
    for (const { text, cost } of [path(level, false), path(level, true)])
      found.push({
        text: level === line.length && isTag(top) && cost < POSITION_COST ? `> ${text}` : text,
        cost: cost + 2,
      });
  }
  if (isTag(top)) found.push({ text: `> ${path(line.length, true).text}`, cost: path(line.length, true).cost + 2.5 });
  if (single && element.name === "td" && element.parent === top) found.push(positionOf(element));
  const previous = prevElementSibling(element);
  for (const step of previous && single ? stepsOf(previous, field).slice(0, 2) : [])
    found.push({ text: `${step.text} + ${tagOf(element)}`, cost: step.cost + 2.5 });
  if (single) {
    // Of a former price and the present one, or of a trail of links, the last is wanted.
    for (const { text, cost } of found.sort(byCost).slice(0, 6)) found.push({ text: `${text}:last`, cost: cost + 2.2 });
  }
  return found;
}
