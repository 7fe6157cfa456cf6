// A whole tree, as a browser with scripts off builds it. parse5 alone takes quadratic time on deep markup.
// The limits override methods that parse5 does not promise to keep, so package.json pins its exact version.
import type { AnyNode, Document as Root } from "domhandler";
import { html, Parser, Token, Tokenizer, TokenizerMode } from "parse5";
import { adapter, type Htmlparser2TreeAdapterMap as Tree } from "parse5-htmlparser2-tree-adapter";
import { MAX_ATTRIBUTES } from "../web/tags.ts";
import { MAX_DEPTH } from "./elements.ts";

/** The tree ends here. A large page has a tenth as many. */
export const MAX_ELEMENTS = 500_000;

/** Tangled markup makes each tag look through hundreds of open elements or attributes. Each look is a step. */
const MAX_STEPS = 100_000_000;
/** Copying or comparing an attribute costs about this many. */
const STEPS_PER_ATTRIBUTE = 20;

const impliedBodies = new WeakSet<AnyNode>();

/** Whether this is a `tbody` that the parser added. */
export const isImplied = (node: AnyNode): boolean => impliedBodies.has(node);

/** Thrown to stop parsing, and to keep the tree so far. */
class Full extends Error {}

class Budget {
  #elements = 0;
  #steps = 0;

  addElement(): void {
    if (++this.#elements > MAX_ELEMENTS) throw new Full(`only the first ${MAX_ELEMENTS} elements were read`);
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS) throw new Full("the markup is too tangled to be read to its end");
  }
}

class BoundedTokenizer extends Tokenizer {
  /** Each name is compared with all before it. */
  protected override _leaveAttrName(): void {
    if ((this.currentToken as Token.TagToken).attrs.length < MAX_ATTRIBUTES) super._leaveAttrName();
  }
}

class BoundedParser extends Parser<Tree> {
  override tokenizer = new BoundedTokenizer(this.options, this);
  readonly #budget: Budget;
  readonly #xml: boolean;

  constructor(budget: Budget, xml: boolean) {
    super({ treeAdapter: boundedAdapter(budget), scriptingEnabled: false });
    this.#budget = budget;
    this.#xml = xml;
  }

  override onStartTag(token: Token.TagToken): void {
    this.#budget.spend(this.openElements.stackTop + token.attrs.length ** 2 / 2);
    // The deepest element is closed, so that what it would have held follows it instead.
    if (this.openElements.stackTop >= MAX_DEPTH) this.#closeCurrent(token);
    super.onStartTag(token);
    if (this.#xml && token.selfClosing && !token.ackSelfClosing) {
      this.tokenizer.state = TokenizerMode.DATA;
      this.onEndTag({ ...token, type: Token.TokenType.END_TAG, attrs: [] });
    }
  }

  override onEndTag(token: Token.TagToken): void {
    this.#budget.spend(this.openElements.stackTop + token.attrs.length ** 2 / 2);
    super.onEndTag(token);
  }

  override _insertFakeElement(name: string, id: html.TAG_ID): void {
    super._insertFakeElement(name, id);
    if (id === html.TAG_ID.TBODY) impliedBodies.add(this.openElements.current as AnyNode);
  }

  /** parse5 takes them off the front one by one, which moves all the others each time. */
  override _adoptNodes(donor: Tree["parentNode"], recipient: Tree["parentNode"]): void {
    for (const child of donor.children.splice(0)) adapter.appendChild(recipient, child);
  }

  #closeCurrent(token: Token.TagToken): void {
    const tagName = (this.openElements.current as Tree["element"]).name.toLowerCase();
    this.onEndTag({ ...token, type: Token.TokenType.END_TAG, tagName, tagID: html.getTagID(tagName), attrs: [] });
  }
}

function boundedAdapter(budget: Budget): typeof adapter {
  // Content that strays into a table goes before it. The table is near the end of its siblings, so look from there.
  const insertBefore: typeof adapter.insertBefore = (parent, node, next) => {
    parent.children.splice(parent.children.lastIndexOf(next), 0, node);
    Object.assign(node, { parent, prev: next.prev, next });
    if (next.prev) next.prev.next = node;
    next.prev = node;
  };
  return {
    ...adapter,
    insertBefore,
    insertTextBefore(parent, text, next) {
      if (next.prev && adapter.isTextNode(next.prev)) next.prev.data += text;
      else insertBefore(parent, adapter.createTextNode(text), next);
    },
    createElement(name, namespace, attributes) {
      budget.addElement();
      budget.spend(attributes.length * STEPS_PER_ATTRIBUTE);
      return adapter.createElement(name, namespace, attributes);
    },
    getAttrList(element) {
      const attributes = adapter.getAttrList(element);
      budget.spend(attributes.length * STEPS_PER_ATTRIBUTE);
      return attributes;
    },
  };
}

/** The tree is what cheerio's `load` takes. With `xml`, a tag such as `<script/>` closes itself. */
export function parseDom(text: string, { xml = false } = {}): { root: Root; warning?: string } {
  const parser = new BoundedParser(new Budget(), xml);
  try {
    parser.tokenizer.write(text, true);
    return { root: parser.document };
  } catch (error) {
    if (!(error instanceof Full)) throw error;
    return { root: parser.document, warning: error.message };
  }
}
