// What the common style sheets show only on some screens, or only to a screen reader.
import type { Element } from "domhandler";
import { nextElementSibling, prevElementSibling } from "domutils";
import { classes, hasClass } from "../blocks/nodes.ts";
import { shapeOf } from "./names.ts";
import { hasPrice } from "./values.ts";
import { sizeOf, type Weigh } from "./weigh.ts";

/** The classes of what only a screen reader is given. */
export const UNSEEN = /sr-?only|visually-?hidden|screen-?reader|show-(?:for-sr|on-focus)|assistive|element-invisible/i;
/** Those of Tailwind and Bootstrap for what a wide screen hides, and for what it shows. */
const NARROW_ONLY = classes("(?:sm|md|lg):hidden d-(?:sm|md|lg)-none");
const SHOWN = /:(?:block|flex|grid|inline|table|contents)|\bd-\w\w-(?!none)/;
const HIDDEN = classes("hidden hide d-none is-hidden");

export const isNeverShown = (element: Element): boolean => hasClass(element, HIDDEN) && !hasClass(element, SHOWN);

export const neighboursOf = (element: Element): Element[] =>
  [prevElementSibling(element), nextElementSibling(element)].filter((other) => other !== null);

/** Those of its neighbours that are marked up as it is. */
export const peersOf = (element: Element): Element[] =>
  neighboursOf(element).filter((other) => shapeOf(other) === shapeOf(element));

/** A menu for a narrow screen, or a block whose neighbour says as much on a wide one. */
export function isNarrowCopy(element: Element, weigh: Weigh): boolean {
  if (!hasClass(element, NARROW_ONLY) || hasClass(element, SHOWN)) return false;
  const { links, running, headings, heads } = weigh(element);
  const isWide = (other: Element): boolean =>
    hasClass(other, HIDDEN) && hasClass(other, SHOWN) && sizeOf(other, weigh) > sizeOf(element, weigh) * 0.8;
  return (
    heads === 0 && ((links > 2 && running + headings === 0 && !hasPrice(element)) || neighboursOf(element).some(isWide))
  );
}
