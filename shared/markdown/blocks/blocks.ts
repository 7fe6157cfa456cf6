// From elements to a Markdown tree. mdast-util-to-markdown then writes it, and knows what must be escaped where.
import { type AnyNode, type Element, isTag, isText, Text } from "domhandler";
import type { BlockContent, Heading, PhrasingContent } from "mdast";
import { MAX_LINK_CHARACTERS } from "../../html/scan/links.ts";
import { names } from "../../html/syntax/elements.ts";
import { IMAGE_ATTRIBUTES, SRCSET_ATTRIBUTES, srcsetUrls, withEncodedQuery } from "../../html/syntax/references.ts";
import { codeOf } from "./code.ts";
import { iconText } from "./icons.ts";
import { copyOf, Line, type Marks, NO_MARKS } from "./line.ts";
import { listsOf } from "./list.ts";
import { type Formula, formulaOf, splitFormulas } from "./math.ts";
import {
  BLOCKS,
  CAPTION,
  descendants,
  isHeading,
  isSilent,
  OWN_LINE,
  oneLine,
  parentOf,
  printable,
  rawText,
  textOf,
} from "./nodes.ts";
import { tableBlocks } from "./table.ts";
import { keepsLines } from "./white-space.ts";

/** Lists, quotes and tables nested deeper than this are written flat, since each level is written on every line. */
export const MAX_NESTING = 16;

const MARKS = new Map<string, "strong" | "emphasis" | "deleted" | "code">([
  ["b", "strong"],
  ["strong", "strong"],
  ["i", "emphasis"],
  ["em", "emphasis"],
  ["var", "emphasis"],
  ["del", "deleted"],
  ["s", "deleted"],
  ["strike", "deleted"],
  ["code", "code"],
  ["kbd", "code"],
  ["samp", "code"],
  ["tt", "code"],
]);
const LISTS = names("dir menu ol ul");
const PLAIN = names("b em font i small span strong var");
const ORDINAL_OR_SIGN = /^(?:st|nd|rd|th|e|er|re|ère|ème|nde?|[oaºª°®™©*†‡]+|TM|SM|\[.*\]|\(.*\))$/s;

/** Where the page came from. With `typesets`, a script of the page draws the TeX in its text. */
export interface Source {
  base: string;
  charset: string;
  typesets?: boolean;
}

class Addresses {
  readonly page: Source;
  #characters = 0;

  constructor(page: Source) {
    this.page = page;
  }

  /** Counts a URL against what one page may have. */
  readonly admit = (url: string): boolean => {
    this.#characters += url.length;
    return this.#characters <= MAX_LINK_CHARACTERS;
  };

  /** Absolute, with its fragment. A scheme that could run code or embed a file is left out. */
  resolve(href: string | undefined): string | undefined {
    if (href === undefined || !this.admit(this.page.base)) return undefined;
    const url = URL.parse(withEncodedQuery(href, this.page.charset), this.page.base)?.href;
    return url && /^(?:https?|ftp|mailto|tel):/.test(url) ? url : undefined;
  }

  isInPage(url: string): boolean {
    return url.startsWith(`${this.page.base.split("#")[0]}#`);
  }

  /** Where a script would swap a placeholder for the real picture, the real one. */
  image({ attribs }: Element): string | undefined {
    const fromSets = SRCSET_ATTRIBUTES.map((name) => srcsetUrls(attribs[name] ?? "").next().value);
    for (const source of [...IMAGE_ATTRIBUTES.map((name) => attribs[name]).reverse(), ...fromSets]) {
      const url = source?.trim() && this.resolve(source);
      if (url) return url;
    }
    return undefined;
  }
}

function isNoteMark(link: Element): boolean {
  const isRaised =
    parentOf(link)?.name === "sup" || link.children.some((child) => isTag(child) && child.name === "sup");
  return (isRaised || link.attribs.role === "doc-noteref") && /^\s*\d{1,4}\s*$/.test(rawText(link));
}

/** A browser draws the marks of a `q`. A page that writes its own turns those off. */
const needsQuotes = (element: Element): boolean =>
  element.name === "q" &&
  /^\s*[^\s\p{Quotation_Mark}]/u.test(rawText(element)) &&
  !(element.prev && isText(element.prev) && /\p{Quotation_Mark}/u.test(element.prev.data.slice(-1)));

/** In a table for layout, a few words side by side are one line. */
function isShortRow(row: Element): boolean {
  const cells = row.children.filter(isTag);
  const holdsBlock = (cell: Element): boolean =>
    descendants(cell, ({ name }) => !BLOCKS.has(name)).some(({ name }) => BLOCKS.has(name) || name === "br");
  return !cells.some((cell) => isSilent(cell) || holdsBlock(cell)) && rawText(row).length < 300;
}

/** The blocks of one container: the page, a list item, a quote or a cell. */
class Flow {
  readonly #blocks: BlockContent[] = [];
  readonly #line = new Line();
  readonly #addresses: Addresses;
  readonly #nesting: number;

  constructor(addresses: Addresses, nesting: number) {
    this.#addresses = addresses;
    this.#nesting = nesting;
  }

  read(nodes: AnyNode[], marks: Marks): BlockContent[] {
    for (const node of nodes) this.#visit(node, marks);
    this.#endLine();
    return this.#blocks;
  }

  #inner(nodes: AnyNode[], marks: Marks): BlockContent[] {
    return new Flow(this.#addresses, this.#nesting + 1).read(nodes, marks);
  }

  #endLine(): void {
    const children = this.#line.take(this.#addresses.admit);
    if (children.length > 0) this.#blocks.push({ type: "paragraph", children });
  }

  #text(text: string, marks: Marks): void {
    if (marks.code || !this.#addresses.page.typesets) this.#words(text, marks);
    else {
      for (const part of splitFormulas(text)) {
        if (typeof part === "string") this.#words(part, marks);
        else this.#formula(part, marks);
      }
    }
  }

  #words(text: string, marks: Marks): void {
    if (marks.lines && !marks.code) this.#lines(printable(text), marks);
    else this.#line.text(printable(text), marks);
  }

  #lines(text: string, marks: Marks): void {
    for (const [at, line] of text.split("\n").entries()) {
      if (at > 0 && this.#line.break()) this.#endLine();
      this.#line.text(line, marks);
    }
  }

  /** As GitHub and GitLab write formulas. Any other reader sees code, so TeX never turns into markup. */
  #formula({ tex, display }: Formula, marks: Marks): void {
    const value = printable(tex).trim();
    if (!value) return;
    if (display) {
      this.#endLine();
      this.#blocks.push({ type: "code", lang: "math", value });
      return;
    }
    const plain = { ...marks, code: undefined };
    this.#line.add("$", plain);
    this.#line.text(value, { ...marks, code: {} });
    this.#line.add("$", plain);
  }

  /** Returns whether the element is silent, or is a formula, an icon or a block of code and has been written. */
  #special(element: Element, marks: Marks): boolean {
    const formula = formulaOf(element);
    if (formula) this.#formula(formula, marks);
    const icon = formula ? undefined : iconText(element);
    if (icon) this.#line.text(` ${icon} `, marks);
    if (formula || icon || isSilent(element)) return true;
    const code = codeOf(element);
    if (code) this.#endLine();
    if (code?.value) this.#blocks.push(code);
    return code !== undefined;
  }

  #visit(node: AnyNode, outer: Marks): void {
    if (isText(node)) this.#text(node.data, outer);
    if (!isTag(node) || this.#special(node, outer)) return;
    const lines = keepsLines(node);
    const marks = lines === undefined ? outer : { ...outer, lines };
    const isBlock = BLOCKS.has(node.name);
    const isLine = OWN_LINE in node.attribs;
    if (isBlock) this.#endLine();
    else if (isLine) this.#part(marks);
    const blocks = isBlock ? this.#block(node, marks) : undefined;
    if (blocks) for (const block of blocks) this.#blocks.push(block);
    else if (!this.#leaf(node, marks)) {
      const inner = this.#marked(node, marks);
      const isQuoted = needsQuotes(node);
      if (isQuoted) this.#line.add("“", marks);
      for (const child of node.children) this.#visit(child, inner);
      if (isQuoted) this.#line.add("”", marks);
    }
    if (isBlock) this.#endLine();
    else if (isLine) this.#part(marks);
  }

  /** A link's label stays on one line, or it would be several links. */
  #part(marks: Marks): void {
    if (marks.link) this.#line.text(" ", marks);
    else this.#line.newLine();
  }

  #marked({ name, attribs }: Element, marks: Marks): Marks {
    const url = name === "a" ? this.#addresses.resolve(attribs.href) : undefined;
    const mark = MARKS.get(name);
    // A code span can hold no other mark.
    if (!url && (!mark || marks.code)) return marks;
    const inner = copyOf(marks);
    if (url) inner.link = { url };
    else if (mark === "code") inner.code = {};
    else if (mark === "deleted") inner.deleted = true;
    else inner.style ??= mark;
    return inner;
  }

  /** Returns whether it dealt with all of the element. */
  #leaf(element: Element, marks: Marks): boolean {
    const { name, attribs, children } = element;
    if (name === "br" && this.#line.break()) this.#endLine();
    if (name === "img") {
      const url = this.#addresses.image(element);
      const title = element.attribs[CAPTION];
      if (url) this.#line.add({ type: "image", url, alt: oneLine(attribs.alt ?? ""), ...(title && { title }) }, marks);
    }
    if ((name === "sup" || name === "sub") && this.#script(element, marks)) return true;
    if (name === "a" && attribs.href?.includes("#") && isNoteMark(element)) {
      // Without its brackets, the number of a note would join the number before it.
      this.#line.text(`[${rawText(element).trim()}]`, this.#marked(element, marks));
      return true;
    }
    if (name !== "a" || children.length !== 1 || !attribs.href?.startsWith("#")) return false;
    return children.every((only) => isText(only) && /^(?:[¶#§🔗◆]|↩\ufe0e?)$/u.test(only.data.trim()));
  }

  /** Unmarked, 2³¹ would read as 231, and 101₂ as 1012. Returns whether it wrote the text. */
  #script(element: Element, marks: Marks): boolean {
    const { name, prev, next } = element;
    const isPlain = descendants(element, ({ name }) => name !== element.name).every(({ name }) => PLAIN.has(name));
    const text = isPlain ? textOf(element).trim() : "";
    const followsDigit = prev !== null && /\d/.test(rawText(prev).slice(-1));
    const following = next ? rawText(next) : "";
    const isOverSub = following === "/" && next?.next && isTag(next.next) && next.next.name === "sub";
    if (name === "sup" && (following.startsWith("⁄") || isOverSub)) {
      // The top of a fraction, which must not join the whole number before it.
      if (followsDigit) this.#line.text(" ", marks);
      return false;
    }
    if (!text || text.length > 20 || ORDINAL_OR_SIGN.test(text)) return false;
    const joinsDigit = /\d$/.test(textOf(element)) && next !== null && isText(next) && /^\d/.test(following);
    const isWhole = /^[-−+]?[\p{L}\p{N}.,]+$/u.test(text) && !joinsDigit;
    // H₂O reads well unmarked, but xₙ₊₁ and log₂8 do not.
    const isIndex = (joinsDigit || /.[-−+]./.test(text)) && prev !== null && /\p{L}/u.test(rawText(prev).slice(-1));
    if (name === "sub" && !followsDigit && !isIndex) return false;
    this.#line.add(name === "sup" ? "^" : "_", marks);
    if (!isWhole) this.#line.text(`(${printable(text)})`, marks);
    return !isWhole;
  }

  /** Undefined for an element that only holds other blocks. */
  #block(element: Element, marks: Marks): BlockContent[] | undefined {
    const { name } = element;
    if (name === "hr") return [{ type: "thematicBreak" }];
    if (this.#nesting >= MAX_NESTING) return undefined;
    if (isHeading(element)) return this.#heading(element, marks);
    if (LISTS.has(name)) return listsOf(element, (nodes) => this.#inner(nodes, marks));
    if (name === "table") return tableBlocks(element, (cell) => this.#inner(cell.children, marks));
    if (name === "tr" && isShortRow(element)) {
      return this.#inner(
        element.children.filter(isTag).flatMap((cell) => [...cell.children, new Text(" ")]),
        marks,
      );
    }
    if (name !== "blockquote") return undefined;
    const children = this.#inner(element.children, marks);
    return children.length > 0 ? [{ type: "blockquote", children }] : [];
  }

  /** A heading that was never closed holds the rest of its section, so only its first paragraph is the heading. */
  #heading(element: Element, marks: Marks): BlockContent[] {
    const blocks = this.#inner(element.children, marks);
    if (blocks[0]?.type !== "paragraph") return blocks;
    const children = blocks[0].children.flatMap((node): PhrasingContent[] => {
      if (node.type === "break") return [{ type: "text", value: " " }];
      // Some themes make the heading's own words its permalink.
      return node.type === "link" && this.#addresses.isInPage(node.url) ? node.children : [node];
    });
    return blocks.with(0, { type: "heading", depth: Number(element.name[1]) as Heading["depth"], children });
  }
}

export function blocksOf(elements: Element[], page: Source): BlockContent[] {
  const addresses = new Addresses(page);
  return elements.flatMap((element) => new Flow(addresses, 0).read([element], NO_MARKS));
}
