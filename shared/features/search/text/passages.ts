// Cuts a page's Markdown into passages of plain text, which are what a search ranks.
import markdownIt from "markdown-it";
import { type Place, placeFinder } from "../../../markdown/anchors.ts";

export const MAX_INDEXED_CHARACTERS = 4_000_000;
/** A longer section is cut between its blocks, and a longer block after a sentence. */
const PASSAGE = 1500;
const MAX_HEADING = 300;
/** Code at the start of a block, which no sentence follows. */
const ENTRY = /^\**`([^`]{1,200})`(?!\**[ ,]+[a-z`])/;

export interface Passage {
  /** A line for each block. */
  text: string;
  /** Outermost first. */
  headings: string[];
  anchor?: string;
  /** The heading or defined term that it begins with. */
  label?: { text: string; id?: string; depth?: number };
  /** The code with which its blocks begin, as the rows of a reference table do. */
  entries: string[];
  /** How many of its characters are in links. */
  linked: number;
}

const blockReader = markdownIt({ html: true }).disable(["inline", "text_join"]);
const inlineReader = markdownIt({ html: true });
// Addresses are dropped, and encoding them would be most of the work.
inlineReader.normalizeLink = (url) => url;

function plain(inline: string): { text: string; linked: number } {
  if (!/[[*_`\\&<~\n]/.test(inline)) return { text: inline, linked: 0 };
  let [text, linked] = ["", 0];
  for (const { type, content } of inlineReader.parseInline(inline, {})[0]?.children ?? []) {
    if (type === "link_open") linked -= text.length;
    else if (type === "link_close") linked += text.length;
    else text += type === "html_inline" || type.endsWith("break") ? " " : content;
  }
  return { text, linked };
}

function* partsOf(text: string): Generator<string> {
  let at = 0;
  while (text.length - at > 2 * PASSAGE) {
    const rest = text.slice(at + PASSAGE, at + 2 * PASSAGE);
    const end =
      at +
      PASSAGE +
      1 +
      (/[.!?](?=\s)|[。！？\n]/.exec(rest) ?? /\s|[\udc00-\udfff]|$/.exec(rest) ?? { index: 0 }).index;
    yield text.slice(at, end);
    at = end;
  }
  yield text.slice(at);
}

export function passagesOf(markdown: string, places: Place[] = []): Passage[] {
  const placeOf = placeFinder(places);
  const hasTerms = places.some(({ isTerm }) => isTerm);
  const passages: Passage[] = [];
  let above: { depth: number; text: string; anchor?: string }[] = [];
  let anchor: string | undefined;
  const begin = (label?: Passage["label"]): Passage => {
    const passage: Passage = {
      text: "",
      headings: above.map(({ text }) => text),
      anchor,
      label,
      entries: [],
      linked: 0,
    };
    passages.push(passage);
    return passage;
  };
  const tokens = blockReader.parse(markdown.slice(0, MAX_INDEXED_CHARACTERS), {});
  for (const [at, { type, content }] of tokens.entries()) {
    if (!content) continue;
    const { text, linked } = type === "inline" ? plain(content) : { text: content.trimEnd(), linked: 0 };
    const opening = type === "inline" ? tokens[at - 1] : undefined;
    const words = text.slice(0, MAX_HEADING).trim();
    if (opening?.type === "heading_open") {
      const [depth, id] = [Number(opening.tag[1]), placeOf(text)?.id];
      above = above.filter((heading) => heading.depth < depth);
      anchor = id ?? above.at(-1)?.anchor;
      above.push({ depth, text: words, anchor });
      begin({ text: words, id, depth });
    } else if (hasTerms && opening?.type === "paragraph_open") {
      const term = placeOf(text, true);
      if (term) {
        anchor = term.id ?? anchor;
        begin({ text: words, id: term.id });
      }
    }
    // In a table, only the first cell of a row.
    const isLater = opening?.type === "td_open" && tokens[at - 2]?.type !== "tr_open";
    let entry = opening && !isLater ? ENTRY.exec(content)?.[1] : undefined;
    for (const part of partsOf(text)) {
      const last = passages.at(-1);
      const passage =
        !last || (last.text.length + part.length > PASSAGE && last.text.length > MAX_HEADING) ? begin() : last;
      passage.text += passage.text ? `\n${part}` : part;
      if (entry) passage.entries.push(entry);
      entry = undefined;
      passage.linked += (linked * part.length) / (text.length || 1);
    }
  }
  return passages;
}
