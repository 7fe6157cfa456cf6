import { type Element, isTag, Text } from "domhandler";
import { lineOf } from "../page/names.ts";
import { textBeside } from "../page/sample.ts";
import { type Label, labelOf } from "./labels.ts";
import { type Aim, type Costed, landmarks, lineBelow, POSITION_COST, stepsOf } from "./steps.ts";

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
