// A page as a reader meets it: one text, in which each place leads back to its element. Patterns then search the whole
// page at once, and only the few elements that they hit have their attributes read.
import type { AnyNode, Element } from "domhandler";
import { names } from "../../html/syntax/elements.ts";
import type { Markup } from "../fields/css.ts";
import { BREAKS } from "../fields/text.ts";

/** Stands where a tag divides a line, as in `12<sup>99</sup>`. It counts as white space. */
export const SEAM = "\f";
const SILENT = names("style noscript template svg select textarea iframe");
const UNEVEN = /[^\S ]| {2}/;
const WORD = /[\p{L}\p{N}]+/gu;

const wordsIn = (text: string): string[] => text.slice(0, 1000).toLowerCase().match(WORD) ?? [];
export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

/** How much of the shorter text's words the other has too, from 0 to 1. */
export function likeness(a: string, b: string): number {
  const [few = [], many] = [wordsIn(a), wordsIn(b)].sort((x, y) => x.length - y.length);
  const known = new Set(many);
  return few.filter((word) => known.has(word)).length / (few.length || 1);
}

export interface Heading {
  element: Element;
  at: number;
  text: string;
}

export class Shown {
  readonly markup: Markup;
  /** Blocks are lines. */
  readonly text: string;
  readonly headings: Heading[] = [];
  readonly scripts: Element[] = [];
  readonly images: Element[] = [];
  readonly buttons: { element: Element; at: number }[] = [];
  /** By `property` or `name`, in lower case. */
  readonly meta = new Map<string, string>();
  title = "";
  readonly #starts: number[] = [];
  readonly #holders: Element[] = [];

  constructor(markup: Markup) {
    this.markup = markup;
    let [text, gap] = ["", ""];
    const add = (data: string, holder: Element): void => {
      const trimmed = data.trim();
      if (gap !== "\n" && data.charCodeAt(0) !== trimmed.charCodeAt(0)) gap = " ";
      if (!trimmed) return;
      this.#starts.push(text.length + gap.length);
      this.#holders.push(holder);
      text += gap + (UNEVEN.test(trimmed) ? trimmed.replace(/\s+/g, " ") : trimmed);
      gap = data.endsWith(trimmed) ? SEAM : " ";
    };
    const visit = (node: AnyNode): void => {
      if (node.type === "text") add(node.data, node.parent as Element);
      if (node.type === "script") this.scripts.push(node);
      if (node.type !== "tag" || SILENT.has(node.name)) return;
      const { name } = node;
      if (name === "button" || name === "input") this.buttons.push({ element: node, at: text.length });
      if (name === "meta") this.#note(node.attribs);
      else if (name === "img") this.images.push(node);
      else if (name === "title") this.title ||= oneLine(markup.textOf(node));
      else if (name === "input") {
        if (/^(submit|button|image)$/i.test(node.attribs.type ?? ""))
          add(` ${node.attribs.alt ?? node.attribs.value ?? ""} `, node);
      } else {
        const breaks = BREAKS.has(name);
        if (breaks) gap = "\n";
        if (name === "h1" || name === "h2" || name === "h3")
          this.headings.push({ element: node, at: text.length, text: oneLine(markup.textOf(node)) });
        for (const child of node.children) visit(child);
        if (breaks) gap = "\n";
      }
    };
    for (const child of markup.root.children) visit(child);
    this.text = `${text}\n`;
  }

  #note({ property, name, content }: Element["attribs"]): void {
    const key = (property ?? name)?.toLowerCase();
    if (key && content?.trim() && !this.meta.has(key)) this.meta.set(key, content.trim());
  }

  /** The element whose own text holds this place. */
  elementAt(at: number): Element {
    let [low, high] = [0, this.#starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.#starts[middle] as number) <= at) low = middle;
      else high = middle - 1;
    }
    return this.#holders[low] as Element;
  }
}
