// Gives its own tag to what a page says only with a role or a style, so that the later steps need to know only tags.
import { type ChildNode, Element, isTag, Text } from "domhandler";
import { retagButton } from "./buttons.ts";
import {
  classes,
  closest,
  descendants,
  hasClass,
  isHeading,
  OWN_LINE,
  parentOf,
  rawText,
  replaceAll,
  setChildren,
  textOf,
} from "./nodes.ts";
import { applyLineStyles } from "./white-space.ts";

const TABLE_ROLE = /^(?:table|grid|treegrid)$/;
/** Of Tailwind and Bootstrap. */
const BLOCK_CLASS = classes("block d-block");
const COLUMN_CLASS = classes("flex-col flex-column");
const CELL_TAGS = new Map([
  ["cell", "td"],
  ["gridcell", "td"],
  ["columnheader", "th"],
  ["rowheader", "th"],
]);

const isGeneric = ({ name }: Element): boolean => name === "div" || name === "span" || name.includes("-");
const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

/** The outermost elements below that pass the test, outside any inner table. */
const partsOf = (parent: Element, test: (element: Element) => boolean): Element[] =>
  descendants(parent, (element) => !test(element) && !TABLE_ROLE.test(element.attribs.role ?? "")).filter(test);

function retagTable(table: Element): void {
  const rows = partsOf(table, ({ attribs }) => attribs.role === "row");
  const cells = rows.map((row) => partsOf(row, ({ attribs }) => CELL_TAGS.has(attribs.role ?? "")));
  const letters = (elements: Element[]): number => elements.map(rawText).join("").replace(/\s/g, "").length;
  // Text outside the cells would have no place in a table.
  if (rows.length === 0 || letters(cells.flat()) < letters([table])) return;
  rows.forEach((row, at) => {
    row.name = "tr";
    for (const cell of cells[at] ?? []) cell.name = CELL_TAGS.get(cell.attribs.role ?? "") ?? "td";
    setChildren(row, cells[at] ?? []);
  });
  const body = new Element("tbody", {});
  setChildren(body, rows);
  table.name = "table";
  setChildren(table, [body]);
}

function retagStyled(element: Element, style: string): void {
  if (element.name === "span" && /text-decoration[\w-]*:[^;]*line-through/i.test(style)) element.name = "del";
  else if (element.name === "span" && /display:\s*(?:block|flex|grid)/i.test(style)) {
    if (!closest(element, isCodeTag)) element.attribs[OWN_LINE] = "";
  } else if (element.name === "code" && /white-space:\s*pre/i.test(style) && textOf(element).trim().includes("\n")) {
    if (!closest(parentOf(element), isCodeTag)) element.name = "pre";
  }
}

/** Each child of a flex column has a line of its own. */
function isColumn(element: Element): boolean {
  const { style } = element.attribs;
  return hasClass(element, COLUMN_CLASS) || (style !== undefined && /flex-(?:direction|flow):\s*column/i.test(style));
}

const isCodeTag = ({ name }: Element): boolean => name === "pre" || name === "code";

/** Some themes wrap a heading's own words in the link that others add beside them. */
function keepLinkedWords(heading: Element): void {
  const link = heading.children.filter(isTag).find((child) => child.name === "a" && hasClass(child, /anchor|link/));
  if (link && hasWords(textOf(link)) && !hasWords(textOf(heading))) link.attribs.class = "";
}

export function retag(elements: Element[]): void {
  const marked = new Map<ChildNode, ChildNode[]>();
  for (const element of elements) {
    const { name, attribs } = element;
    if (attribs.style) retagStyled(element, attribs.style);
    if (name === "span" && hasClass(element, BLOCK_CLASS)) retagStyled(element, "display: block");
    if (isColumn(element)) {
      for (const child of element.children.filter(isTag)) retagStyled(child, "display: block");
    }
    if (attribs.role && isGeneric(element)) {
      if (attribs.role === "heading" && !closest(element, isHeading)) {
        element.name = `h${/^[1-6]$/.exec(attribs["aria-level"] ?? "")?.[0] ?? 2}`;
      } else if (TABLE_ROLE.test(attribs.role)) retagTable(element);
    }
    if (isHeading(element)) keepLinkedWords(element);
    else if (name === "button") retagButton(element);
    else if (name === "rt") marked.set(element, [new Text("("), element, new Text(")")]);
  }
  replaceAll(marked);
  applyLineStyles(elements);
}
