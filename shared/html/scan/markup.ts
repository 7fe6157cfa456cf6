// A page decoded whole. The jobs of this folder are asked for by name, so they leave the link scanner's short cuts to it.
import { decodeHTMLAttribute } from "entities/decode";
import { decodeText, isXhtml } from "../../web/charset.ts";
import type { Tags } from "../../web/tags.ts";
import type { Document } from "../../web/types.ts";
import { allBut, eachElement, type Place } from "../syntax/elements.ts";
import { baseUrl } from "../syntax/references.ts";

const ALL_BUT_BASE = allBut("base");

export interface Element extends Omit<Place, "text"> {
  name: string;
  /** With its character references decoded. */
  get(attribute: string): string | undefined;
  /** Where its attributes begin, and where its start tag ends. */
  span: [number, number];
  /** The CSS of a `style` element, which begins where its start tag ends. */
  style?: string;
}

export interface Markup {
  text: string;
  charset: string;
  /** What its relative URLs are resolved against. */
  base: string;
  /** `unwanted` comes from `allBut`. */
  each(unwanted: RegExp, visit: (element: Element) => void): void;
}

function elementOf(text: string, tags: Tags, place: Place): Element {
  const attributes = tags.attributes();
  const [start, after] = tags.span();
  const end = after - (place.text?.length ?? 0);
  const get = (name: string): string | undefined => {
    const raw = attributes.get(name);
    return raw?.includes("&") ? decodeHTMLAttribute(raw) : raw;
  };
  // In XHTML and SVG it is no raw text, but ends at the next tag all the same.
  const loose = (): string => /^(?:<!\[CDATA\[[\s\S]*?(?:\]\]>|$)|[^<]+)*/.exec(text.slice(end))?.[0] ?? "";
  const style = tags.name === "style" && !tags.selfClosing ? (place.text ?? loose()) : undefined;
  return { namespace: place.namespace, shadow: place.shadow, name: tags.name, get, span: [start, end], style };
}

export function openMarkup(document: Document, encoding?: string): Markup {
  const { text, charset } = decodeText(document, encoding);
  const each = (unwanted: RegExp, visit: (element: Element) => void): void =>
    eachElement(text, isXhtml(document), unwanted, (tags, place) => visit(elementOf(text, tags, place)));
  let base: string | undefined;
  if (/<base\s/i.test(text)) {
    each(ALL_BUT_BASE, ({ name, namespace, shadow, get }) => {
      if (name === "base" && namespace === "html" && !shadow) base ??= get("href");
    });
  }
  return { text, charset, base: baseUrl(document.url, base, charset), each };
}
