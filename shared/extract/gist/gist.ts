// What a page itself says, without the site's menus. It listens only until it has enough, so every page can be asked.
import type { Collector, Element, Page } from "../../html/page.ts";
import { names } from "../../html/syntax/elements.ts";

const ASIDES = names("nav header footer aside dialog");
const UNSHOWN = names("script style noscript title select svg button template");
/** Pages close these, as they may not a `li` or a `p`. */
const BOXES = names("div section ul table span form");
export const INLINE = names("b i u em strong small span font code abbr sup sub time");
const HEADINGS = names("h1 h2 h3");
const ASIDE_NAME =
  /(?:^|\s)(?:class|id|role)\s?=\s?(?:["'][^"']{0,200}?(?<=["' ])|["']?)(?:(?:site|main|top)[-_]?)?(?:nav(?:bar|igation)?|menu|header|masthead|footer|contentinfo|sidebar|breadcrumbs?|modal|(?:cookie|consent)[\w-]{0,30})(?![\w-])/i;
const HIDDEN = /(?:^|\s)(?:hidden(?![\w-])|style\s?=[^>]{0,200}display: ?none)|["' ](?:hidden|d-none)["' ]/i;
const NOT_SPACE = /[^\t\n\r ]/;
const MAX_FRAME_BLOCKS = 30;
const MAX_FRAME_BYTES = 100_000;

export interface Block {
  text: string;
  kind?: "heading" | "link";
}

export interface Gist {
  /** Its runs of text, in order. */
  blocks: Block[];
  /** False if it says more than was asked for. */
  isWhole: boolean;
  /** It has a box for a longer text, as a contact form does. */
  asksForText?: true;
  passwordFields: number;
}

/** Whether it may say little. Listening slows a scan, and a site's frame alone seldom has so many paragraphs or cells. */
export function mayBeBrief({ markup }: Page): boolean {
  if (markup.length > MAX_FRAME_BYTES) return false;
  const ends = /<\/(?:p|td|h[23]|dd|pre)>/g;
  for (let count = 0; count < MAX_FRAME_BLOCKS; count++) if (!ends.test(markup)) return true;
  return false;
}

/** `enough` is in characters. */
export function gistOf(page: Page, enough: number): Collector<Gist> {
  const gist: Gist = { blocks: [], isWhole: true, passwordFields: 0 };
  let [text, length] = ["", 0];
  let kind: Block["kind"];
  /** The element that is being passed over. */
  let skipped: { name: string; depth: number; isAside: boolean } | undefined;
  let isInMain = false;

  function endBlock(): void {
    if (!text) return;
    const line = page.textOf(text).replace(/\s+/g, " ").trim();
    if (line) gist.blocks.push({ text: line, kind });
    text = "";
    length += line.length;
  }

  function skip(element: Element): typeof skipped {
    const { name } = element;
    const isBox = BOXES.has(name) && element.end - element.start > 1;
    if (UNSHOWN.has(name) || (isBox && element.mentions(HIDDEN))) return { name, depth: 1, isAside: false };
    const isAside = (ASIDES.has(name) && !(isInMain && name === "header")) || (isBox && element.mentions(ASIDE_NAME));
    return isAside ? { name, depth: 1, isAside } : undefined;
  }

  return {
    wants: "main",
    listening: true,
    open(element) {
      const { name } = element;
      if (!this.listening) return;
      // A wrapper may be named for the menu that it also holds.
      if (name === "main" && skipped?.isAside) skipped = undefined;
      if (name === skipped?.name) skipped.depth++;
      if (skipped) return;
      isInMain ||= name === "main" || name === "article";
      skipped = skip(element);
      if (INLINE.has(name)) return;
      endBlock();
      if (HEADINGS.has(name)) kind = "heading";
      else if (name === "a") kind = "link";
      else if (name === "textarea") gist.asksForText = true;
      else if (name === "input" && element.get("type")?.toLowerCase() === "password") gist.passwordFields++;
    },
    close(name) {
      if (skipped) {
        if (name === skipped.name && --skipped.depth === 0) skipped = undefined;
      } else if (!INLINE.has(name)) {
        endBlock();
        if (name === "a" || HEADINGS.has(name)) kind = undefined;
        if (length > enough) this.listening = false;
      }
    },
    text(raw) {
      if (!skipped && (text || NOT_SPACE.test(raw))) text += raw;
    },
    found() {
      endBlock();
      gist.isWhole = length <= enough;
      return gist;
    },
  };
}
