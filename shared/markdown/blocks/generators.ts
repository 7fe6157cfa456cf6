// Mends the markup of documentation generators that say with a style sheet what others say with a tag.
import { type Element, isTag, Text } from "domhandler";
import { classes, hasClass, parentOf, removeAll, setChildren } from "./nodes.ts";

const LAYOUT_LIST = classes("blockList blockListLast details-list member-list summary-list");
const CONTROL = classes("arrow icona levels summary");
const NAVBARS: unknown[] = ["navbar.top", "navbar-top"];

function mendDoxygen(elements: Element[]): void {
  const title = elements.find((one) => one.attribs.class === "title" && parentOf(one)?.attribs.class === "headertitle");
  if (!title) return;
  title.name = "h1";
  // Only a margin parts a label such as `abstract` from the name before it.
  for (const label of elements.filter((element) => hasClass(element, /^mlabel\b/))) {
    setChildren(label, [new Text(" "), ...label.children]);
  }
  const isControl = (element: Element): boolean =>
    /^(?:div|span)$/.test(element.name) &&
    hasClass(element, CONTROL) &&
    /^(?:header|entry|directory)$/.test(parentOf(element)?.attribs.class ?? "");
  removeAll(elements.filter(isControl));
}

/** Javadoc lays out a whole page as lists in lists, and has the buttons that filter a table in its caption. */
function mendJavadoc(elements: Element[]): void {
  if (!elements.some(({ attribs }) => NAVBARS.includes(attribs.id ?? attribs.name))) return;
  for (const list of elements.filter((element) => element.name === "ul" && hasClass(element, LAYOUT_LIST))) {
    for (const element of [list, ...list.children.filter(isTag)])
      if (/^(?:ul|li)$/.test(element.name)) element.name = "div";
  }
  removeAll(elements.filter((element) => hasClass(element, /^(?:tableTab|activeTableTab)$/)));
}

export function mendGenerated(elements: Element[]): void {
  mendDoxygen(elements);
  mendJavadoc(elements);
}
