// The selectors that a person might write for an element, each with a cost: the higher, the sooner it will break.
import { type AnyNode, type Element, isTag, Text } from "domhandler";
import { getElementsByTagName, prevElementSibling } from "domutils";
import { classesOf, GENERATED_COST, isAbout, lineOf, nameCost, stemOf } from "../page/names.ts";
import { kept, textBeside } from "../page/sample.ts";

export interface Costed {
  text: string;
  cost: number;
}

/** One element's part of a selector. */
interface Step extends Costed {
  xpath?: string;
}

interface Label extends Costed {
  node: Text;
  /** It is marked as a label, or names the field. */
  isSure: boolean;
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
const POSITION_COST = 3;
const TELLING =
  /^(?:itemprop|property|name|rel|headers|data-(?:test-?id|test|qa|cy|field|label|title|th|col(?:name|umn)?|name|role|hook))$/;
const OF_LOOKS = /^(?:align|valign|color|size|width|colspan|target|style|role)$/;
const MAX_ANCESTORS = 4;
const MAX_LABEL_LENGTH = 40;

const byCost = (a: Costed, b: Costed): number => a.cost - b.cost;
const tagOf = ({ name }: Element): string => name.replace(/[^\w-]/g, "\\$&");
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

const hasRowspan = kept((table: Element) =>
  getElementsByTagName((name) => name === "td" || name === "th", table).some(
    ({ attribs }) => Number(attribs.rowspan) > 1,
  ),
);

function positionOf(element: Element): Costed {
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
function lineBelow(node: AnyNode, top: AnyNode): Element[] {
  const line = lineOf(node);
  const end = line.indexOf(top as Element);
  return end < 0 ? line : line.slice(0, end);
}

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

function* byLabel(element: Element, { top, field }: Aim, own: Step[]): Generator<Costed> {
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

/** The nearest elements around one that have a name of their own. */
function landmarks(line: Element[], field: string): { step: Step; level: number }[] {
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

const literal = (label: Label): string =>
  label.node.data.trim() === label.text && !label.node.data.includes("\u00a0")
    ? `normalize-space()="${label.text}"`
    : `contains(., "${label.text}")`;

/** XPath reaches what CSS cannot: one text node among several, and a label that must be just so. */
export function xpathsFor(node: Element | Text, { top, field }: Aim): Costed[] {
  const found: Costed[] = [];
  const from = isTag(top) ? ".//" : "//";
  const filled = "text()[normalize-space()]";
  const line = lineBelow(node, top);
  const label = labelOf(textBeside(node, "prev"), field);
  const holder =
    label && lineOf(label.node).find((one) => [node, ...line].some((at) => at.parent === one.parent && at !== one));
  if (label && holder && !line.includes(holder)) {
    const way = [...(isTag(node) ? [] : [node]), ...line];
    const down = way.slice(0, way.findIndex((one) => one.parent === holder.parent) + 1).reverse();
    const [first, ...rest] = down.map((one) => (isTag(one) ? one.name : filled));
    const test = holder === label.node.parent ? `text()[${literal(label)}]` : literal(label);
    found.push({
      text: `${from}${holder.name}[${test}]/${[`following-sibling::${first}[1]`, ...rest].join("/")}`,
      cost: label.cost + 1.5,
    });
  } else if (label && label.node.parent === node.parent) {
    found.push({
      text: `${from}text()[${literal(label)}]/following-sibling::${isTag(node) ? node.name : filled}[1]`,
      cost: label.cost + 2,
    });
  }
  if (isTag(node)) return found;

  const texts = (node.parent?.children ?? []).filter((child) => child.type === "text" && /[^ \t\r\n]/.test(child.data));
  const places = [{ text: `${filled}[${texts.indexOf(node) + 1}]`, cost: node === texts[0] ? 1.5 : POSITION_COST }];
  if (node === texts.at(-1)) places.push({ text: `${filled}[last()]`, cost: 2.5 });
  const inner = labelOf(new Text(/^[^:]*:/.exec(node.data)?.[0] ?? ""), field);
  if (inner) places.push({ text: `text()[contains(., "${inner.text}")]`, cost: inner.cost });
  const parents: Costed[] = line[0]
    ? stepsOf(line[0], field)
        .slice(0, 3)
        .map(({ xpath, cost }) => ({ text: `${from}${xpath}`, cost }))
    : [{ text: ".", cost: 0 }];
  for (const { step, level } of landmarks(line, field).slice(0, 3)) {
    const down = line.slice(0, level).reverse();
    const placed = down.map(
      (one) =>
        `${one.name}[${(one.parent?.children ?? []).filter((at) => isTag(at) && at.name === one.name).indexOf(one) + 1}]`,
    );
    parents.push({
      text: `${from}${step.xpath}/${down.map(({ name }) => name).join("/")}`,
      cost: step.cost + 1 + level / 2,
    });
    parents.push({ text: `${from}${step.xpath}/${placed.join("/")}`, cost: step.cost + POSITION_COST + level });
  }
  for (const parent of parents)
    for (const place of places)
      found.push({ text: `${parent.text}/${place.text}`, cost: parent.cost + place.cost + 0.5 });
  return found;
}
