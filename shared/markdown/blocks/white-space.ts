// Text whose line feeds a style shows, as in posts, poems and addresses.
import type { Element } from "domhandler";
import { rawText } from "./nodes.ts";

const WHITE_SPACE = /white-space(?:-collapse)?:\s*([a-z-]+)/i;
const KEEPS = /^(?:pre|break-spaces)/i;
/** Tailwind's names for the same. */
const UTILITY = /(?:^|\s)whitespace-([a-z-]+)/;
const MAX_RULE = 1000;

/** Undefined for an element that does as the one above it. */
export function keepsLines({ attribs }: Element): boolean | undefined {
  const { style, class: names } = attribs;
  const value = (style && WHITE_SPACE.exec(style)?.[1]) || (names && UTILITY.exec(names)?.[1]);
  return value ? KEEPS.test(value) : undefined;
}

/** The classes that a style sheet gives such a style wherever they stand. */
function classesIn(css: string): string[] {
  return [...css.matchAll(/white-space:\s*(?:pre|break-spaces)/g)].flatMap(({ index }) => {
    const before = css.slice(Math.max(0, index - MAX_RULE), index);
    const selectors = before.slice(before.lastIndexOf("}") + 1, Math.max(0, before.lastIndexOf("{")));
    return selectors.split(",").flatMap((selector) => /^[a-z]*\.([\w-]+)$/.exec(selector.trim())?.[1] ?? []);
  });
}

/** Writes on each element what the page's own style sheets say of its lines. */
export function applyLineStyles(elements: Element[]): void {
  const sheets = elements.filter(({ name }) => name === "style");
  const classes = new Set(sheets.flatMap((sheet) => classesIn(rawText(sheet))));
  if (classes.size === 0) return;
  for (const { name, attribs } of elements) {
    if (name === "code" || !attribs.class?.split(/\s+/).some((one) => classes.has(one))) continue;
    attribs.style = `${attribs.style ?? ""};white-space:pre-line`;
  }
}
