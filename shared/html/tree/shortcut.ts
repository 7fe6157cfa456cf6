// Most of a page is tags that the standard does nothing special about: each opens an element in the current one, and
// its own end tag closes it. These go straight into the tree. The parser hears only of those that are still open when
// anything else comes, and is then in the state that it would have reached by itself.
import type { Element, ParentNode } from "domhandler";
import { html } from "parse5";
import type { Tags } from "../../web/tags.ts";
import { MAX_DEPTH } from "../syntax/elements.ts";
import { appendChild, LazyElement } from "./nodes.ts";
import { type BoundedParser, LazyTag } from "./parser.ts";

/** Two of parse5's insertion modes, which it does not export. */
const [IN_BODY, IN_CELL] = [6, 14];
/** With this many formatting elements open, one more may push an earlier one off the parser's list. */
const MAX_FORMATTING = 3;

const NAMES = {
  formatting: "a b big code em font i s small strike strong tt u",
  block:
    "address article aside blockquote center details dialog dir div dl fieldset figcaption figure footer header " +
    "hgroup main menu nav ol p search section summary ul",
  heading: "h1 h2 h3 h4 h5 h6",
  item: "dd dt li",
  void: "br img wbr",
  /** Also every name that parse5 does not know. */
  inline: "label span sub sup var",
};

export interface Name {
  name: string;
  id: html.TAG_ID;
  /** Unset for one that is always left to the parser. */
  kind: keyof typeof NAMES | undefined;
}

const kindOf = (name: string): Name["kind"] =>
  (Object.keys(NAMES) as (keyof typeof NAMES)[]).find((kind) => NAMES[kind].split(" ").includes(name));

/** With one string for each name, names compare by their address. */
const KNOWN = new Map<string, Name>(
  Object.values(html.TAG_NAMES).map((name) => [name, { name, id: html.getTagID(name), kind: kindOf(name) }]),
);

export const nameOf = (name: string): Name => KNOWN.get(name) ?? { name, id: html.TAG_ID.UNKNOWN, kind: "inline" };

const isList = (name: string): boolean => name === "ul" || name === "ol" || name === "dl";

export class Shortcut {
  /** Where text and elements go. Unset while the parser is in a state that has rules of its own for them. */
  current: Element | undefined;
  /** The open elements that the parser has not heard of. */
  readonly #open: Name[] = [];
  readonly #parser: BoundedParser;
  readonly #tags: Tags;
  /** These count the parser's open elements too. Whether it has a `p` in scope is found out when it matters. */
  #room = 0;
  #formatting = 0;
  #inLink = false;
  #inParagraph: boolean | undefined;

  constructor(parser: BoundedParser, tags: Tags) {
    this.#parser = parser;
    this.#tags = tags;
  }

  /** Call it after the parser has had a token. */
  resume(): void {
    const { insertionMode, currentNotInHTML, skipNextNewLine, openElements, activeFormattingElements } = this.#parser;
    const mode: number = insertionMode;
    if ((mode !== IN_BODY && mode !== IN_CELL) || currentNotInHTML || skipNextNewLine || openElements.tmplCount) return;
    this.#formatting = 0;
    this.#inLink = false;
    for (const entry of activeFormattingElements.entries) {
      if (!("element" in entry)) break;
      // One that was closed out of turn is opened again by what comes next.
      if (this.#formatting === MAX_FORMATTING || !openElements.contains(entry.element)) return;
      this.#formatting++;
      this.#inLink ||= entry.element.name === "a";
    }
    this.#inParagraph = undefined;
    this.#room = MAX_DEPTH - openElements.stackTop;
    this.current = openElements.current as Element;
  }

  /** Call it before the parser gets a token. */
  handOver(): void {
    if (this.#open.length > 0) this.#tell(this.current as LazyElement);
    this.current = undefined;
  }

  #tell(element: LazyElement): void {
    const { name, id, kind } = this.#open.pop() as Name;
    if (this.#open.length > 0) this.#tell(element.parent as LazyElement);
    this.#parser.openElements.push(element, id);
    if (kind !== "formatting") return;
    const token = new LazyTag(name, id, this.#tags, element.tagStart, element.tagEnd);
    this.#parser.activeFormattingElements.pushElement(element, token);
  }

  /** Takes the start tag that lies between two places, unless it could do more than open an element. */
  open(tag: Name, start: number, end: number): boolean {
    const { current } = this;
    const { name, kind } = tag;
    if (current === undefined || kind === undefined || this.#open.length >= this.#room) return false;
    if (kind === "formatting") {
      if (this.#formatting === MAX_FORMATTING || (name === "a" && this.#inLink)) return false;
      this.#formatting++;
      if (name === "a") this.#inLink = true;
    } else if (kind !== "inline" && kind !== "void") {
      this.#inParagraph ??= this.#parser.openElements.hasInButtonScope(html.TAG_ID.P);
      if (this.#inParagraph || (kind === "item" && !isList(current.name))) return false;
      if (kind === "heading" && nameOf(current.name).kind === "heading") return false;
      if (name === "p") this.#inParagraph = true;
    }
    const element = this.#parser.budget.add(new LazyElement(name, html.NS.HTML, this.#tags, start, end));
    appendChild(current, element);
    if (kind === "void") return true;
    this.#open.push(tag);
    this.current = element;
    return true;
  }

  /** Takes the end tag at a place if it is plainly that of the current element. Returns the place after it, or 0. */
  close(text: string, start: number): number {
    const open = this.#open;
    if (open.length === 0) return 0;
    const { name, kind } = open[open.length - 1] as Name;
    let at = start + 2;
    for (let index = 0; index < name.length; index++) if (text.charCodeAt(at++) !== name.charCodeAt(index)) return 0;
    if (text.charCodeAt(at) !== 0x3e) return 0;
    if (kind === "formatting") this.#formatting--;
    if (name === "a") this.#inLink = false;
    else if (name === "p") this.#inParagraph = false;
    open.pop();
    this.current = (this.current as Element).parent as ParentNode as Element;
    return at + 1;
  }
}
