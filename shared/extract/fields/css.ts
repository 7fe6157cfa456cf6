// A page or feed as a tree, with CSS queries in cheerio's dialect.
import render from "dom-serializer";
import { type AnyNode, type Element, isTag, type ParentNode, type Document as Root } from "domhandler";
import { Page } from "../../html/page.ts";
import { select } from "../../html/selectors/select.ts";
import { withEncodedQuery } from "../../html/syntax/references.ts";
import { type Dom, parseDom } from "../../html/tree/dom.ts";
import { parseXml } from "../../html/tree/xml.ts";
import { memoize } from "../../memoize.ts";
import { splitCssField } from "../../spec/fields.ts";
import { Unreadable } from "../../spec/unreadable.ts";
import type { Document } from "../../web/types.ts";
import { fieldText, type TextOptions } from "./text.ts";

/** In characters. A tree takes many times its markup's size in memory. */
const MAX_MARKUP_LENGTH = 16 * 2 ** 20;
const HEAD_LENGTH = 4096;
const PROLOGUE = /^(?:\s|<\?[^>]*>|<!--.*?-->|<!doctype[^>[]*(?:\[[^\]]*\]\s*)?>)*/is;
const FEED_ROOT = /^<(?:rss|feed|rdf:RDF|urlset|sitemapindex)[\s>]/;

const split = memoize(splitCssField);

/**
 * A feed's <link> and CDATA mean something else to an HTML parser. XHTML is read as HTML, as most of it is. A feed
 * that passes for HTML is XML whose names match in any case, as HTML's do.
 */
function syntaxOf(document: Document, head: string): "html" | "xml" | "feed" {
  const type = document.contentType ?? "";
  const declared = /^[^;]*[/+]xml\s*(;|$)/i.test(type) || /^\s*<\?xml\s/.test(head);
  if (declared && !/html/i.test(type) && !/<html|<!doctype html/i.test(head.slice(0, 1024))) return "xml";
  return FEED_ROOT.test(head.replace(PROLOGUE, "")) ? "feed" : "html";
}

export class Markup {
  readonly root: Root;
  /** As it is written. */
  readonly text: string;
  readonly charset: string;
  /** What relative links in the body are resolved against. */
  readonly base: string;
  /** Whether names match in any case. */
  readonly anyCase: boolean;
  readonly xml: boolean;

  constructor(document: Document, encoding?: string, base?: string) {
    const page = new Page(document, encoding, { decoded: true });
    const { text, charset } = page;
    if (text.length > MAX_MARKUP_LENGTH)
      throw new Unreadable("too-complex", `has over ${MAX_MARKUP_LENGTH} characters`);
    const syntax = syntaxOf(document, text.slice(0, HEAD_LENGTH));
    this.text = text;
    this.charset = charset;
    this.anyCase = syntax !== "xml";
    this.xml = syntax !== "html";
    const { root, warning }: Dom = this.xml
      ? { root: parseXml(text, { lowerCase: this.anyCase }) }
      : parseDom(text, page);
    // Items from part of a page would pass for all of them.
    if (warning) throw new Unreadable("too-complex", `could not be parsed whole: ${warning}`);
    this.root = root;
    this.base = base ?? page.base;
  }

  find(node: ParentNode, selector: string, limit = Infinity): Element[] {
    return select(selector, node, { xml: !this.anyCase, limit });
  }

  /** The elements that a field matches within a node, or their values for its `@attribute`. */
  matches(node: ParentNode, field: string, all: boolean): Iterable<Element | string> {
    const { selector, attribute } = split(field);
    if (attribute === undefined) return this.find(node, selector, all ? Infinity : 1);
    const own = node === this.root ? node.children : [node];
    return this.#attributes(selector ? this.find(node, selector) : own.filter(isTag), attribute);
  }

  *#attributes(elements: Element[], name: string): Generator<string> {
    for (const element of elements) {
      const value = this.attributeOf(element, name);
      if (value !== undefined) yield value;
    }
  }

  attributeOf({ attribs }: Element, written: string): string | undefined {
    // HTML's attributes are in lower case, but SVG's, such as viewBox, are not.
    const name = Object.hasOwn(attribs, written) || !this.anyCase ? written : written.toLowerCase();
    const value = Object.hasOwn(attribs, name) ? attribs[name] : undefined;
    if (value === undefined || (name !== "href" && name !== "src")) return value;
    // An empty src is an image yet to be loaded, not the page itself.
    return name === "src" && !value.trim()
      ? undefined
      : (URL.parse(withEncodedQuery(value, this.charset), this.base)?.href ?? value);
  }

  textOf(node: ParentNode, options?: TextOptions): string {
    return fieldText(node, this.xml, options);
  }

  htmlOf(nodes: AnyNode[]): string {
    return render(nodes, { xmlMode: this.xml, encodeEntities: "utf8" });
  }

  /** The element that holds the page's content. */
  top(): Element | undefined {
    const top = this.root.children.find(isTag);
    return this.xml || !top ? top : (this.find(top, "body", 1)[0] ?? top);
  }

  /** The language tags that the page gives itself, the best first. */
  languages(): string[] {
    const { lang, "xml:lang": xmlLang } = this.root.children.find(isTag)?.attribs ?? {};
    const [other] = this.find(this.root, this.xml ? "channel > language" : "meta[http-equiv=content-language]", 1);
    return [lang, xmlLang, other && (other.attribs.content ?? this.textOf(other))].filter((tag) => tag !== undefined);
  }
}
