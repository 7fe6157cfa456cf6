// One page, read only as far as it is asked. All that wants something of its markup joins one scan as a collector, so
// that no two readers can disagree on what the page holds. `tree/dom.ts` builds a tree from the same `text`.
import { decodeHTML, decodeHTMLAttribute } from "entities/decode";
import { memoize } from "../memoize.ts";
import { charsetOf, decodeBytes, isXhtml } from "../web/charset.ts";
import type { Tags } from "../web/tags.ts";
import type { Document } from "../web/types.ts";
import { isAsBuilt } from "./syntax/built.ts";
import { allBut, eachElement, type Place } from "./syntax/elements.ts";
import { baseUrl } from "./syntax/references.ts";

/**
 * In these a byte below 0x80 need not be ASCII. In every other charset the bytes of markup mean themselves, even after
 * the first byte of a pair, so a page is scanned as latin1 and only what is kept gets decoded.
 */
const DECODE_FIRST = new Set(["utf-16le", "utf-16be", "iso-2022-jp", "replacement"]);
const NOT_PLAIN = /[\0\x80-\xff]/;
const NEEDS_DECODING = /[&\0\x80-\xff]/;
/** In XHTML and SVG a `style` is no raw text, but ends at the next tag all the same. */
const LOOSE_TEXT = /^(?:<!\[CDATA\[[\s\S]*?(?:\]\]>|$)|[^<]+)*/;

const unwantedBy = memoize(allBut);
const isListening = (collector: Collector): boolean => collector.listening === true;

export interface Collector<Found = unknown> {
  /** The elements that it must see, as in `a [style] [id*=app|root]`. It may be shown others too. */
  wants: string;
  /** While this is set it is shown every element, and the end tags and text between them, which slows the scan. */
  listening?: boolean;
  open(element: Element): void;
  close?(name: string): void;
  /** As written, for `Page.textOf`. That of a script or a title comes this way too. */
  text?(raw: string): void;
  /** Call it after the scan. */
  found(): Found;
}

/** A start tag, whose attributes are read when they are first asked for. */
export class Element {
  // Only declared, since a page has thousands of these, and class fields are slow to set up.
  declare readonly name: string;
  declare readonly place: Place;
  /** In the page's `markup`: where its attributes begin, and where its start tag ends. */
  declare readonly start: number;
  declare readonly end: number;
  declare private readonly page: Page;
  declare private readonly tags: Tags;
  declare private known?: Map<string, string>;
  /** Null until `link` is asked for. */
  declare private target: string | undefined | null;

  constructor(page: Page, tags: Tags, place: Place) {
    this.name = tags.name;
    this.place = place;
    this.start = tags.attributesAt;
    this.end = tags.at - (place.text?.length ?? 0);
    this.page = page;
    this.tags = tags;
    this.known = undefined;
    this.target = null;
  }

  /** Its attributes as they are written. */
  get written(): Map<string, string> {
    this.known ??= this.tags.attributes(this.start);
    return this.known;
  }

  get(attribute: string): string | undefined {
    const tidy = this.known ? null : this.tags.tidyValue(attribute, this.start);
    const raw = tidy === null ? this.written.get(attribute) : tidy;
    return raw !== undefined && NEEDS_DECODING.test(raw) ? decodeHTMLAttribute(this.page.decode(raw)) : raw;
  }

  /** Whether its attributes, as written, match a pattern. That spares most tags the reading of them. */
  mentions(pattern: RegExp): boolean {
    return pattern.test(this.page.markup.slice(this.start, this.end));
  }

  /** Where it leads, if it is a link that a reader can click. */
  get link(): string | undefined {
    if (this.target === null) this.target = this.readLink();
    return this.target;
  }

  private readLink(): string | undefined {
    const { name, place } = this;
    if (place.namespace === "html") return name === "a" || name === "area" ? this.get("href") : undefined;
    return place.namespace === "svg" && name === "a" ? (this.get("href") ?? this.get("xlink:href")) : undefined;
  }

  /** The content of a `script` element in HTML, which begins at `end`. */
  get code(): string | undefined {
    return this.name === "script" && this.place.text ? this.page.decode(this.place.text) : undefined;
  }

  /** The content of a `style` element, which begins at `end`. */
  get css(): string | undefined {
    return this.name === "style" && !this.place.empty ? this.page.decode(this.content) : undefined;
  }

  /** The piece of `markup` that `code` or `css` is read from. */
  get content(): string {
    return this.place.text ?? LOOSE_TEXT.exec(this.page.markup.slice(this.end))?.[0] ?? "";
  }
}

export class Page {
  readonly document: Document;
  readonly charset: string;
  /** It is XHTML, in which a tag such as `<script/>` closes itself. */
  readonly xml: boolean;
  readonly #decoded: boolean;
  #text?: string;
  #markup?: string;
  #base?: string;

  /** With `decoded`, the scan reads `text`. That suits a caller who needs the text anyway, or places in it. */
  constructor(document: Document, encoding?: string, { decoded = false } = {}) {
    this.document = document;
    this.charset = charsetOf(document, encoding);
    this.xml = isXhtml(document);
    this.#decoded = decoded || DECODE_FIRST.has(this.charset);
  }

  get text(): string {
    this.#text ??= decodeBytes(this.document.body, this.charset);
    return this.#text;
  }

  get asBuilt(): boolean {
    return isAsBuilt(this.text);
  }

  /** What is scanned. */
  get markup(): string {
    this.#markup ??= this.#decoded ? this.text : this.document.body.toString("latin1");
    return this.#markup;
  }

  /** What its relative URLs are resolved against. Any scan finds that out. */
  get base(): string {
    if (this.#base === undefined && /<base[\s/]/i.test(this.markup)) this.scan();
    this.#base ??= this.document.url;
    return this.#base;
  }

  /** A piece of `markup` as text, with its character references as written. */
  decode(raw: string): string {
    if (!NOT_PLAIN.test(raw)) return raw;
    // The space keeps a value's first bytes from being taken for a BOM.
    const text = this.#decoded ? raw : decodeBytes(Buffer.from(` ${raw}`, "latin1"), this.charset).slice(1);
    return text.replaceAll("\0", "\ufffd");
  }

  /** A piece of `markup` between tags, as a reader sees it. */
  textOf(raw: string): string {
    const text = this.decode(raw);
    return text.includes("&") ? decodeHTML(text) : text;
  }

  /** Shows the collectors the page's elements, as a browser with scripts off finds them. */
  scan(...joining: (Collector | undefined)[]): void {
    const collectors = joining.filter((collector) => collector !== undefined);
    let base: string | undefined;
    eachElement(this.markup, this.xml, unwantedBy(["base", ...collectors.map(({ wants }) => wants)].join(" ")), {
      isListening: () => collectors.some(isListening),
      open: (tags, place) => {
        const element = new Element(this, tags, place);
        if (element.name === "base" && place.namespace === "html" && !place.shadow) base ??= element.get("href");
        // `for…of` is slow until V8 has optimised it, which is most of a short crawl.
        for (let at = 0; at < collectors.length; at++) collectors[at]?.open(element);
      },
      close(name) {
        for (let at = 0; at < collectors.length; at++) if (collectors[at]?.listening) collectors[at]?.close?.(name);
      },
      text(raw) {
        for (let at = 0; at < collectors.length; at++) if (collectors[at]?.listening) collectors[at]?.text?.(raw);
      },
    });
    this.#base = baseUrl(this.document.url, base, this.charset);
  }

  /** A scan with one collector. */
  read<Found>(collectorOf: (page: Page) => Collector<Found>): Found {
    const collector = collectorOf(this);
    this.scan(collector);
    return collector.found();
  }
}
