// A page as it is learnt from, and the parts of it in which fields are read.

import type { AnyNode, Element, ParentNode, Text } from "domhandler";
import { Answer } from "../../extract/fields/answer.ts";
import type { Found, Source } from "../../extract/fields/found.ts";
import { kept } from "../../memoize.ts";
import type { Spec } from "../../spec/types.ts";
import { Unreadable } from "../../spec/unreadable.ts";
import { isHtml } from "../../web/charset.ts";
import type { Document } from "../../web/types.ts";
import { fold, tidy } from "./example.ts";

export type Sample = Source;

/** A whole page, or one item of it. */
export interface Scope {
  page: Sample;
  found: Found;
  /** The element and any siblings after it that belong to the item, or the JSON value. */
  parts: unknown[];
}

/** All that a page shows, folded into one text, in which a value is found whatever tags divide it. */
export interface Wording {
  text: string;
  /** Where a word or a text node begins. */
  gaps: Set<number>;
  nodes: { node: Text; start: number; end: number }[];
  spans: Map<Element, { start: number; end: number }>;
}

/** Undefined for an answer that is neither markup nor JSON. */
export async function sampleOf(spec: Spec, document: Document): Promise<Sample | undefined> {
  const answer = new Answer(spec, document);
  const start = document.body.toString("latin1", 0, 64);
  const isMarkup = isHtml(document) || /[/+]xml\s*(?:;|$)/i.test(document.contentType ?? "");
  for (const kind of isMarkup && !/^\s*[[{]/.test(start) ? (["markup"] as const) : (["json", "markup"] as const)) {
    try {
      if (kind === "json" || isMarkup) return await answer.source(kind, "$[*]");
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
    }
  }
  return undefined;
}

export const wholeOf = (page: Sample): Scope => ({
  page,
  found: page.root,
  parts: [page.root.node ?? page.root.value],
});

export const isWhole = ({ page, found }: Scope): boolean => found === page.root;

export const isCode = (node: AnyNode): boolean => node.type === "script" || node.type === "style";

export const textIn = ({ markup }: Sample, node: AnyNode): string =>
  tidy(node.type === "text" ? node.data : (markup?.textOf(node as ParentNode) ?? ""));

export const wordingOf = kept((page: Sample): Wording => {
  const wording: Wording = { text: "", gaps: new Set(), nodes: [], spans: new Map() };
  function visit(node: AnyNode): void {
    const start = wording.text.length;
    if (node.type === "text") {
      for (const word of node.data.match(/\S+/g) ?? []) {
        wording.gaps.add(wording.text.length);
        wording.text += fold(word);
      }
      if (wording.text.length > start) wording.nodes.push({ node, start, end: wording.text.length });
    } else if ("children" in node && !isCode(node)) {
      const span = { start, end: start };
      if (node.type === "tag") wording.spans.set(node, span);
      for (const child of node.children) visit(child);
      span.end = wording.text.length;
    }
  }
  if (page.root.node) visit(page.root.node);
  return wording;
});

/** The nearest text before a node, or after it, in the page's order. */
export function textBeside(start: AnyNode, side: "prev" | "next"): Text | undefined {
  for (let node: AnyNode | null = start; node; ) {
    while (node && !node[side]) node = node.parent;
    node = node?.[side] ?? null;
    while (node && "children" in node && !isCode(node) && node.children.length)
      node = node.children.at(side === "prev" ? -1 : 0) as AnyNode;
    if (node?.type === "text" && /[\p{L}\p{N}]/u.test(node.data)) return node;
  }
  return undefined;
}
