// XML as a tree for selectors, within the limits that HTML has.
import { type ChildNode, type Document, DomHandler } from "domhandler";
import { Parser } from "htmlparser2";
import { Unreadable } from "../../spec/unreadable.ts";
import { MAX_DEPTH } from "../syntax/elements.ts";
import { MAX_ELEMENTS } from "./dom.ts";

class BoundedHandler extends DomHandler {
  #elements = 0;

  protected override addNode(node: ChildNode): void {
    if (this.tagStack.length > MAX_DEPTH + 1)
      throw new Unreadable("too-deep", `is nested over ${MAX_DEPTH} levels deep`);
    if (node.type !== "text" && ++this.#elements > MAX_ELEMENTS) {
      throw new Unreadable("too-complex", `has more than ${MAX_ELEMENTS} elements`);
    }
    super.addNode(node);
  }
}

export function parseXml(text: string, { lowerCase = false } = {}): Document {
  const handler = new BoundedHandler(undefined, { xmlMode: true });
  new Parser(handler, { xmlMode: true, lowerCaseTags: lowerCase, lowerCaseAttributeNames: lowerCase }).end(text);
  return handler.root;
}
