// CSS queries over a page, in cheerio's dialect.
import { type Element, isTag, type ParentNode, Document as Root } from "domhandler";
import { textContent } from "domutils";
import { Unreadable } from "../spec/unreadable.ts";
import { decodeText, isXhtml } from "../web/charset.ts";
import type { Document } from "../web/types.ts";
import { parseDom } from "./dom.ts";
import { memoize, type Queryable, splitCssField } from "./fields.ts";
import { baseUrl, withEncodedQuery } from "./references.ts";
import { select } from "./selectors/select.ts";
import { parseXml } from "./xml.ts";

/** In characters. The parser builds text a character at a time, which takes many times its size in memory. */
const MAX_MARKUP_LENGTH = 16 * 2 ** 20;

const split = memoize(splitCssField);

/** Throws if the selector cannot be compiled. */
export function checkSelector(selector: string): void {
  if (!selector) throw new Error("it is empty");
  if (/(?<!\\)[>+~]$/.test(selector)) throw new Error("it ends in a combinator");
  select(selector, new Root([]));
}

/** A feed's <link> and CDATA mean something else to an HTML parser. XHTML is read as HTML, as most of it is. */
function isXml(document: Document, text: string): boolean {
  const head = text.slice(0, 1024);
  const declared = /^[^;]*[/+]xml\s*(;|$)/i.test(document.contentType ?? "") || /^\s*<\?xml\s/.test(head);
  return declared && !/html/i.test(document.contentType ?? "") && !/<html|<!doctype html/i.test(head);
}

export function openMarkup(document: Document, encoding?: string): Queryable<ParentNode> {
  const { text, charset } = decodeText(document, encoding);
  if (text.length > MAX_MARKUP_LENGTH) throw new Unreadable("too-complex", `has over ${MAX_MARKUP_LENGTH} characters`);
  const xmlMode = isXml(document, text);
  const { root, warning } = xmlMode
    ? { root: parseXml(text), warning: undefined }
    : parseDom(text, { xml: isXhtml(document) });
  // Items from part of a page would pass for all of them.
  if (warning) throw new Unreadable("too-complex", `could not be parsed whole: ${warning}`);
  const find = (node: ParentNode, selector: string, limit = Infinity): Element[] =>
    select(selector, node, { xml: xmlMode, limit });

  const declaredBase = /<base\s/i.test(text) ? find(root, "base[href]", 1)[0]?.attribs.href : undefined;
  const base = baseUrl(document.url, declaredBase, charset);

  function attributeOf({ attribs }: Element, written: string): string | undefined {
    // HTML's attributes are in lower case, but SVG's, such as viewBox, are not.
    const name = Object.hasOwn(attribs, written) || xmlMode ? written : written.toLowerCase();
    const value = Object.hasOwn(attribs, name) ? attribs[name] : undefined;
    if (value === undefined || (name !== "href" && name !== "src")) return value;
    // An empty src is an image yet to be loaded, not the page itself.
    return name === "src" && !value.trim()
      ? undefined
      : (URL.parse(withEncodedQuery(value, charset), base)?.href ?? value);
  }

  function* values(node: ParentNode, field: string, all: boolean): Generator<string> {
    const { selector, attribute } = split(field);
    if (attribute === undefined) {
      for (const element of find(node, selector, all ? Infinity : 1)) yield textContent(element).trim();
      return;
    }
    for (const element of selector ? find(node, selector) : (node === root ? root.children : [node]).filter(isTag)) {
      const value = attributeOf(element, attribute);
      if (value !== undefined) yield value;
    }
  }

  return { root, base, nodes: (each) => find(root, each.trim()), values };
}
