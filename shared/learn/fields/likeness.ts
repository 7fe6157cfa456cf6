// Where no example tells the right value, a value is judged by how like the examples it is, and how like their places.

import type { AnyNode, Element } from "domhandler";
import { gridOf } from "../../extract/auto/grid.ts";
import { kept } from "../../memoize.ts";
import { isBlank, tidy } from "../page/example.ts";
import { isStruck, kindOf, lineOf } from "../page/names.ts";
import { type Scope, textBeside, textIn } from "../page/sample.ts";
import { singular } from "./labels.ts";
import type { Read } from "./read.ts";
import { hasRowspan } from "./steps.ts";

export interface Seen extends Read {
  scope: Scope;
}

/** No value is better than one that looks wrong, and worse than one that is only a little odd. */
const NO_VALUE = 0.45;
/** Pages differ so much by nature. */
const NATURAL = 0.12;
const WEIGHTS = { label: 0.45, kind: 0.2, around: 0.25, shape: 0.45 };
const LEVELS = 6;

/** The last words before a value. */
function labelOf({ scope, node, value }: Seen): string {
  if (!node) return "";
  const text = textIn(scope.page, node);
  const at = typeof value === "string" ? text.indexOf(tidy(value)) : 0;
  const inside = text.slice(0, Math.max(0, at));
  const before = /\p{L}/u.test(inside) ? inside : (textBeside(node, "prev")?.data ?? "");
  return singular(tidy(before.slice(-200)).split(" ").slice(-2).join(" "));
}

function shapeOf(value: unknown): number[] {
  const text = typeof value === "string" ? tidy(value) : "";
  const share = (pattern: RegExp): number => (text.match(pattern)?.length ?? 0) / (text.length || 1);
  return [
    share(/\p{N}/gu),
    share(/\p{L}/gu),
    /\p{Sc}/u.test(text) ? 0.5 : 0,
    /:$/.test(text) ? 0.7 : 0,
    Math.log(text.length + 8) / 3,
  ];
}

const kindsAround = ({ node }: Seen): string[] =>
  lineOf(node ?? null)
    .slice(0, LEVELS)
    .map(kindOf);
const scopeText = kept(({ page, found }: Scope) => (found.node ? textIn(page, found.node) : ""));

const columnsIn = kept(
  (table: Element) => new Map(gridOf(table).flatMap(({ own, cells }) => own.map((one) => [one, cells.indexOf(one)]))),
);

/** The column of a value whose item is a row, where cells that span rows may have shifted it. */
function columnOf({ scope, node }: Seen): number | undefined {
  const line = lineOf(node ?? null);
  const cell = line.find(({ parent }) => parent === scope.found.node);
  const table = cell?.name === "td" ? line.slice(line.indexOf(cell)).find(({ name }) => name === "table") : undefined;
  return cell && table && hasRowspan(table) ? columnsIn(table).get(cell) : undefined;
}

const isUnseen = (node: AnyNode): boolean =>
  lineOf(node).some(({ attribs }) => /screen-reader|sr-only|visually-?hidden/.test(attribs.class ?? ""));

/** Whether a value is another than the examples': it is struck out, only for screen readers, or in another column. */
export function wrongnessBeside(examples: Seen[]): (seen: Seen) => boolean {
  const signs = [isStruck, isUnseen].filter((holds) => !examples.some(({ node }) => node && holds(node)));
  const columns = examples.map(columnOf);
  return (seen) => {
    const { node, value } = seen;
    if (isBlank(value) || !node) return false;
    const column = columns.includes(undefined) ? undefined : columnOf(seen);
    return signs.some((holds) => holds(node)) || (column !== undefined && !columns.includes(column));
  };
}

/** Gives from 0, for a value just like the examples, to 1. `others` tell a label from text that only one item has. */
export function oddnessBeside(examples: Seen[], others: Scope[]): (seen: Seen) => number {
  const [label = "", ...labels] = examples.map(labelOf);
  const isShared = (): boolean =>
    2 * others.filter((scope) => scopeText(scope).includes(label)).length >= others.length;
  const hasLabel = label !== "" && labels.every((one) => one === label) && isShared();
  const [shapes, places] = [examples.map(({ value }) => shapeOf(value)), examples.map(kindsAround)];
  return (seen) => {
    if (isBlank(seen.value)) return NO_VALUE;
    const [shape, kinds] = [shapeOf(seen.value), kindsAround(seen)];
    const ofShape = Math.min(
      1,
      ...shapes.map((one) => one.reduce((sum, part, at) => sum + Math.abs(part - (shape[at] as number)), 0)),
    );
    const ofPlace = places.map(
      (place) =>
        (place[0] === kinds[0] ? 0 : WEIGHTS.kind) +
        (WEIGHTS.around * place.slice(1).filter((kind) => !kinds.includes(kind)).length) /
          Math.max(1, place.length - 1),
    );
    const ofLabel = hasLabel && labelOf(seen) !== label ? WEIGHTS.label : 0;
    const ofValue = WEIGHTS.shape * Math.max(0, 2 * ofShape - 1);
    return Math.max(0, ofValue + Math.min(...ofPlace) + ofLabel - NATURAL);
  };
}
