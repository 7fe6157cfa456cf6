// Prices and dates, which are content however short they are.
import type { Element } from "domhandler";
import { oneLine, textOf } from "../blocks/nodes.ts";

export const PRICE = /\p{Sc} ?\d|\d ?(?:\p{Sc}|USD|EUR|GBP|CHF|kr|zł|元)/u;

export const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const MONTH = `(?:${MONTHS.join("|")})`;
/** With its year, in any language. Without, in English. */
export const DATE = new RegExp(
  String.raw`\b\d\d?\b.{0,16}\b(?:19|20)\d\d\b|\b(?:19|20)\d\d[-./年년] ?\d|\b\d\d?(?:st|nd|rd|th)? ${MONTH}|\b${MONTH}[a-z.]* \d\d?(?!\d)`,
);

export const hasPrice = (element: Element): boolean => PRICE.test(oneLine(textOf(element)));
