// The tree of a stored DOM. A script can nest elements as no markup can, such as a `div` in a `p` or a row outside a
// table, and the standard's parser would pull them apart.
import { Comment, type Element, type ParentNode } from "domhandler";
import { decodeHTML } from "entities/decode";
import { foreignContent, html } from "parse5";
import { isTagAt, nextMarkup, Tags } from "../../web/tags.ts";
import { MAX_DEPTH, VOID } from "../syntax/elements.ts";
import { appendChild, appendText, Inert, LazyElement } from "./nodes.ts";
import { type BoundedParser, impliedBodies, LazyTag } from "./parser.ts";

const { HTML, SVG, MATHML } = html.NS;
const HOLDS_HTML = /^(?:foreignObject|desc|title|mi|mo|mn|ms|mtext|annotation-xml)$/;

function namespaceIn(parent: ParentNode, name: string): html.NS {
  const { namespace = HTML, name: above = "" } = parent as Partial<Element>;
  if (namespace !== HTML && !HOLDS_HTML.test(above)) return namespace as html.NS;
  return name === "svg" ? SVG : name === "math" ? MATHML : HTML;
}

/** Builds the parser's document, within its budget. */
export function buildExactly(text: string, { document, budget, treeAdapter }: BoundedParser): void {
  const [tags, later] = [new Tags(text), new Tags(text)];
  const open: ParentNode[] = [document];

  function elementAt(start: number, end: number, namespace: html.NS): Element {
    if (namespace === HTML) return budget.add(new LazyElement(tags.name, namespace, later, start, end));
    const tag = new LazyTag(tags.name, html.getTagID(tags.name), later, start, end);
    foreignContent.adjustTokenSVGTagName(tag);
    foreignContent.adjustTokenSVGAttrs(tag);
    foreignContent.adjustTokenXMLAttrs(tag);
    return treeAdapter.createElement(tag.tagName, namespace, tag.attrs);
  }

  /** Selectors are written with a `tbody`, since no served table lacks one. */
  function bodyOf(table: ParentNode): ParentNode {
    const last = table.children.findLast(({ type }) => type === "tag");
    if (last && impliedBodies.has(last)) return last as Element;
    const body = budget.add(new LazyElement("tbody", HTML));
    impliedBodies.add(body);
    appendChild(table, body);
    return body;
  }

  for (let from = 0; from < text.length; ) {
    const [at, parent] = [nextMarkup(text, from), open.at(-1) as ParentNode];
    if (at > from) appendText(parent, decodeHTML(text.slice(from, at)));
    if (at === text.length) return;
    if (!isTagAt(text, at)) {
      from = tags.afterComment(at + 1);
      if (parent !== document) appendChild(parent, new Comment(text.slice(at + 4, from - 3)));
      continue;
    }
    from = tags.moveTo(at);
    const { name } = tags;
    if (tags.closing) {
      if (open.length > 1) open.pop();
      continue;
    }
    const namespace = namespaceIn(parent, name);
    const element = elementAt(at, from, namespace);
    appendChild(name === "tr" && (parent as Element).name === "table" ? bodyOf(parent) : parent, element);
    if (namespace === HTML && VOID.has(name)) continue;
    const content = namespace === HTML && name === "template" ? new Inert([]) : element;
    if (content !== element) appendChild(element, content);
    open.push(open.length > MAX_DEPTH ? parent : content);
    const raw = namespace === HTML ? tags.rawText() : undefined;
    if (raw) appendText(element, name === "title" || name === "textarea" ? decodeHTML(raw) : raw);
    from = tags.at;
  }
}
