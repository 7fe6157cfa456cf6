// An element's text, for a field.
import type { AnyNode, Element, ParentNode } from "domhandler";
import { names } from "../../html/syntax/elements.ts";

/** What a browser shows on a line, or in a cell, of its own. */
export const BREAKS = names(
  "address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset figcaption " +
    "figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr legend li listing main menu nav ol optgroup option p " +
    "pre search section summary table tbody td tfoot th thead tr ul",
);
const XHTML = "http://www.w3.org/1999/xhtml";
const SPACE = /\s/;
const DIGIT = /\p{Nd}/u;

export const isHidden = ({ attribs }: Element): boolean =>
  attribs.hidden !== undefined || /display\s*:\s*none/i.test(attribs.style ?? "");

export interface TextOptions {
  /** Without any child element's text. */
  own?: boolean;
  /** With a `|` between digits that a tag divides, so that `12<sup>99</sup>` is not taken for 1299. */
  digitsApart?: boolean;
  /** Tells the elements below it to leave out. */
  without?(element: Element): boolean;
}

/** In XML, `style` and `p` mean what they do in HTML only where a feed says that it holds XHTML. */
function isInXhtml(node: ParentNode | null): boolean {
  return node !== null && ((node as Element).attribs?.xmlns === XHTML || isInXhtml(node.parent));
}

/**
 * Trimmed, without the scripts and styles below it, and with a line feed between blocks and at `br` unless there is
 * white space already.
 */
export function fieldText(top: ParentNode, xml: boolean, { own, digitsApart, without }: TextOptions = {}): string {
  let text = "";
  let last = " ";
  let broken = false;
  let tagged = false;

  function visit(node: AnyNode, isHtml: boolean): void {
    if (node.type === "text") {
      const { data } = node;
      if (!data) return;
      if (broken && !SPACE.test(last.slice(-1)) && !SPACE.test(data.charAt(0))) text += "\n";
      else if (digitsApart && tagged && DIGIT.test(last.slice(-1)) && DIGIT.test(data.charAt(0))) text += "|";
      text += data;
      last = data;
      broken = false;
      tagged = false;
    } else if (node.type === "cdata" || node.type === "root") {
      for (const child of node.children) visit(child, isHtml);
    } else if (node.type !== "comment" && node.type !== "directive") {
      if (isHtml && (node.name === "script" || node.name === "style")) return;
      if (without?.(node)) return;
      const breaks = isHtml && BREAKS.has(node.name);
      broken ||= breaks;
      tagged = true;
      if (!own) for (const child of node.children) visit(child, isHtml || node.attribs.xmlns === XHTML);
      broken ||= breaks;
      tagged = true;
    }
  }

  const isHtml = !xml || isInXhtml(top);
  for (const child of top.children) visit(child, isHtml);
  return text.trim();
}
