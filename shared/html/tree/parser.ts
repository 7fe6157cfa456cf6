// parse5's tree builder, with limits: alone it takes quadratic time on deep markup.
// This folder uses methods that parse5 does not promise to keep, so package.json pins its exact version.
import type { AnyNode } from "domhandler";
import { html, Parser, Token, Tokenizer, TokenizerMode } from "parse5";
import { adapter, type Htmlparser2TreeAdapterMap as Tree } from "parse5-htmlparser2-tree-adapter";
import { MAX_ATTRIBUTES, type Tags } from "../../web/tags.ts";
import { MAX_DEPTH } from "../syntax/elements.ts";
import { appendChild, appendText, attributesAt, LazyElement, PlainText } from "./nodes.ts";

/** The tree ends here. A large page has a tenth as many. */
export const MAX_ELEMENTS = 500_000;

/** Tangled markup makes each tag look through hundreds of open elements or attributes. Each look is a step. */
const MAX_STEPS = 100_000_000;
/** Copying or comparing an attribute costs about this many. */
const STEPS_PER_ATTRIBUTE = 20;

export const impliedBodies = new WeakSet<AnyNode>();

/** Thrown to stop parsing, and to keep the tree so far. */
export class Full extends Error {}

/** What has been made and done so far. */
export class Budget {
  #elements = 0;
  #steps = 0;

  add(element: LazyElement): LazyElement {
    if (this.#elements++ === MAX_ELEMENTS) throw new Full(`only the first ${MAX_ELEMENTS} elements were read`);
    return element;
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS) throw new Full("the markup is too tangled to be read to its end");
  }
}

/** A token whose attributes are read when the parser first asks for them. */
export class LazyTag implements Token.TagToken {
  type: Token.TagToken["type"] = Token.TokenType.START_TAG;
  selfClosing = false;
  ackSelfClosing = false;
  location = null;
  tagName: string;
  tagID: html.TAG_ID;
  readonly tags: Tags;
  readonly start: number;
  readonly end: number;
  /** Once they are read the parser may change them, as it does in SVG. */
  read?: Token.Attribute[];

  constructor(name: string, id: html.TAG_ID, tags: Tags, start: number, end: number) {
    this.tagName = name;
    this.tagID = id;
    this.tags = tags;
    this.start = start;
    this.end = end;
  }

  get attrs(): Token.Attribute[] {
    this.read ??= Object.entries(attributesAt(this.tags, this.start)).map(([name, value]) => ({ name, value }));
    return this.read;
  }
}

class BoundedTokenizer extends Tokenizer {
  /** Each name is compared with all before it. */
  protected override _leaveAttrName(): void {
    if ((this.currentToken as Token.TagToken).attrs.length < MAX_ATTRIBUTES) super._leaveAttrName();
  }
}

export class BoundedParser extends Parser<Tree> {
  override tokenizer = new BoundedTokenizer(this.options, this);
  declare currentNotInHTML: boolean;
  readonly budget: Budget;
  /** A tag such as `<script/>` closes itself. */
  readonly xml: boolean;

  constructor(xml: boolean) {
    const budget = new Budget();
    super({ treeAdapter: new BoundedAdapter(budget) as unknown as typeof adapter, scriptingEnabled: false });
    this.budget = budget;
    this.xml = xml;
  }

  override onStartTag(token: Token.TagToken): void {
    this.#spendOn(token);
    // The deepest element is closed, so that what it would have held follows it instead.
    if (this.openElements.stackTop >= MAX_DEPTH) this.#closeCurrent(token);
    super.onStartTag(token);
    if (this.xml && token.selfClosing && !token.ackSelfClosing) {
      this.tokenizer.state = TokenizerMode.DATA;
      this.onEndTag({ ...token, type: Token.TokenType.END_TAG, attrs: [] });
    }
  }

  override onEndTag(token: Token.TagToken): void {
    this.#spendOn(token);
    super.onEndTag(token);
  }

  override _appendElement(token: Token.TagToken, namespace: html.NS): void {
    this._attachElementToTree(this.#elementOf(token, namespace), null);
  }

  override _insertElement(token: Token.TagToken, namespace: html.NS): void {
    const element = this.#elementOf(token, namespace);
    this._attachElementToTree(element, null);
    this.openElements.push(element, token.tagID);
  }

  override _insertFakeElement(name: string, id: html.TAG_ID): void {
    super._insertFakeElement(name, id);
    if (id === html.TAG_ID.TBODY) impliedBodies.add(this.openElements.current as AnyNode);
  }

  /** parse5 takes them off the front one by one, which moves all the others each time. */
  override _adoptNodes(donor: Tree["parentNode"], recipient: Tree["parentNode"]): void {
    for (const child of donor.children.splice(0)) appendChild(recipient, child);
  }

  /** An earlier tag is one that is opened again. Its attributes are copied, and count as steps. */
  #elementOf(token: Token.TagToken, namespace: html.NS): Tree["element"] {
    return token instanceof LazyTag && !token.read && token === this.currentToken
      ? this.budget.add(new LazyElement(token.tagName, namespace, token.tags, token.start, token.end))
      : this.treeAdapter.createElement(token.tagName, namespace, token.attrs);
  }

  #spendOn(token: Token.TagToken): void {
    this.budget.spend(this.openElements.stackTop + (token instanceof LazyTag ? 0 : token.attrs.length ** 2 / 2));
  }

  #closeCurrent(token: Token.TagToken): void {
    const tagName = (this.openElements.current as Tree["element"]).name.toLowerCase();
    this.onEndTag({ ...token, type: Token.TokenType.END_TAG, tagName, tagID: html.getTagID(tagName), attrs: [] });
  }
}

/** A class, so that the parser calls the same functions for every page. The rest is inherited from `adapter`. */
class BoundedAdapter {
  readonly #budget: Budget;
  readonly appendChild = appendChild;
  readonly insertText = appendText;

  constructor(budget: Budget) {
    this.#budget = budget;
  }

  createElement(name: string, namespace: html.NS, attributes: Token.Attribute[]): Tree["element"] {
    const element = this.#budget.add(new LazyElement(name, namespace));
    this.#budget.spend(attributes.length * STEPS_PER_ATTRIBUTE);
    this.adoptAttributes(element, attributes);
    return element;
  }

  adoptAttributes(element: Tree["element"], attributes: Token.Attribute[]): void {
    for (const { name, value, namespace, prefix } of attributes) {
      // Both `href` and `xlink:href` are named `href` in SVG, and there the later one counts.
      if (name in element.attribs && element.namespace === html.NS.HTML) continue;
      element.attribs[name] = value;
      if (namespace === undefined && !element["x-attribsNamespace"]) continue;
      element["x-attribsNamespace"] ??= Object.create(null);
      element["x-attribsPrefix"] ??= Object.create(null);
      Object.assign(element["x-attribsNamespace"] as object, { [name]: namespace });
      Object.assign(element["x-attribsPrefix"] as object, { [name]: prefix });
    }
  }

  getAttrList(element: Tree["element"]): Token.Attribute[] {
    const attributes = adapter.getAttrList(element);
    this.#budget.spend(attributes.length * STEPS_PER_ATTRIBUTE);
    return attributes;
  }

  /** Content that strays into a table goes before it. The table is near the end of its siblings, so look from there. */
  insertBefore(parent: Tree["parentNode"], node: Tree["childNode"], next: Tree["childNode"]): void {
    parent.children.splice(parent.children.lastIndexOf(next), 0, node);
    Object.assign(node, { parent, prev: next.prev, next });
    if (next.prev) next.prev.next = node;
    next.prev = node;
  }

  insertTextBefore(parent: Tree["parentNode"], text: string, next: Tree["childNode"]): void {
    if (next.prev && adapter.isTextNode(next.prev)) next.prev.data += text;
    else this.insertBefore(parent, new PlainText(text), next);
  }
}

Object.setPrototypeOf(BoundedAdapter.prototype, { ...adapter });
