// A page's tree with as much of the W3C DOM as the XPath library reads.
import type { AnyNode, Element, ParentNode } from "domhandler";
import { isImplied } from "../../html/tree/dom.ts";

export const [ELEMENT, ATTRIBUTE, TEXT, COMMENT, DOCUMENT] = [1, 2, 3, 8, 9];
const [PRECEDING, FOLLOWING] = [2, 4];
/** An element's attributes lie between it and its first child in the page's order. */
const ATTRIBUTE_SPACING = 2 ** -20;

export class XNode {
  readonly nodeType: number;
  readonly nodeName: string;
  readonly localName: string;
  /** A prefix stands for itself, so `dc:creator` finds what is written so, and no name needs a namespace declared. */
  readonly namespaceURI: string | null = null;
  readonly order: number;
  readonly source: AnyNode;
  nodeValue: string | null = null;
  ownerElement?: XNode;
  parentNode: XNode | null = null;
  firstChild: XNode | null = null;
  previousSibling: XNode | null = null;
  nextSibling: XNode | null = null;
  #attributes?: XNode[] & { item(index: number): XNode | undefined };

  constructor(type: number, name: string, order: number, source: AnyNode) {
    const colon = name.indexOf(":");
    this.nodeType = type;
    this.nodeName = name;
    this.localName = name.slice(colon + 1);
    if (colon > 0) this.namespaceURI = name.slice(0, colon);
    this.order = order;
    this.source = source;
  }

  get ownerDocument(): XNode {
    return (this.parentNode ?? this.ownerElement)?.ownerDocument ?? this;
  }

  get attributes(): XNode[] | undefined {
    if (this.nodeType !== ELEMENT || this.#attributes) return this.#attributes;
    const list = Object.entries((this.source as Element).attribs).map(([name, nodeValue], index) => {
      const order = this.order + (index + 1) * ATTRIBUTE_SPACING;
      return Object.assign(new XNode(ATTRIBUTE, name, order, this.source), { nodeValue, ownerElement: this });
    });
    this.#attributes = Object.assign(list, { item: (index: number) => list[index] });
    return this.#attributes;
  }

  getAttributeNodeNS(_: string, name: string): { value: string } | null {
    const value = this.attributes?.find(({ localName }) => localName === name)?.nodeValue;
    return value ? { value } : null;
  }

  getAttribute(name: string): string | undefined {
    return (this.source as Element).attribs[name];
  }

  getAttributeNS(_: string | null, name: string): string | undefined {
    return this.getAttribute(name);
  }

  compareDocumentPosition(other: XNode): number {
    return other.order < this.order ? PRECEDING : FOLLOWING;
  }
}

/** The node for each element, and for the root. Without `impliedBodies`, a `tbody` that the page lacks is left out. */
export function mirror(root: ParentNode, impliedBodies: boolean): Map<AnyNode, XNode> {
  const nodes = new Map<AnyNode, XNode>();
  let order = 0;

  /** Adds a source's children after `previous`, and returns the last. */
  function addChildren(source: ParentNode, parent: XNode, previous: XNode | null): XNode | null {
    let last = previous;
    for (const child of source.children) {
      if (child.type === "directive") continue;
      if (child.type === "cdata" || child.type === "root" || (!impliedBodies && isImplied(child))) {
        last = addChildren(child as ParentNode, parent, last);
      } else if (child.type === "text" && last?.nodeType === TEXT) {
        last.nodeValue += child.data;
      } else {
        const node = nodeOf(child);
        node.parentNode = parent;
        node.previousSibling = last;
        if (last) last.nextSibling = node;
        else parent.firstChild = node;
        last = node;
      }
    }
    return last;
  }

  function nodeOf(source: AnyNode): XNode {
    if (source.type === "text" || source.type === "comment") {
      const node = new XNode(source.type === "text" ? TEXT : COMMENT, `#${source.type}`, order++, source);
      node.nodeValue = source.data;
      return node;
    }
    const name = source === root ? "#document" : (source as Element).name;
    const node = new XNode(source === root ? DOCUMENT : ELEMENT, name, order++, source);
    nodes.set(source, node);
    addChildren(source as ParentNode, node, null);
    return node;
  }

  nodeOf(root);
  return nodes;
}
