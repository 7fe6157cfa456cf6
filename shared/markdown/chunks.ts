// Cuts Markdown into rows for an index: at headings, then between blocks, and inside a block only if it is too long.
import markdownIt from "markdown-it";
import { type Place, placeFinder } from "./anchors.ts";

export interface Chunk {
  markdown: string;
  /** Outermost first. */
  headings: string[];
  /** The id of the last of them in the page. */
  anchor: string | null;
}

/** Lines `from` up to `to`, with the blocks inside. */
interface Block {
  type: string;
  from: number;
  to: number;
  children: Block[];
  heading?: { depth: number; text: string };
}

/** What is never cut. `lead` goes before it at the start of a row, and `tail` after it at the end, where they fit. */
interface Piece {
  text: string;
  /** What stands between it and the piece before. */
  gap: string;
  lead?: string;
  tail?: string;
  heading?: Block["heading"];
}

/** Each chunk repeats its headings, so a longer one is cut there. */
const MAX_HEADING = 300;
/** The best places first: after a line, a sentence, a word. */
const CUTS = [/(?<=\n)/, /(?<=[.!?] |[。！？])/, /(?<= )/];

const reader = markdownIt({ html: true });
const blockReader = markdownIt({ html: true }).disable(["inline", "text_join"]);

function plain(inline: string): string {
  const parts = reader.parseInline(inline.slice(0, 10 * MAX_HEADING), {})[0]?.children ?? [];
  const text = parts.map(({ type, content }) => (type === "html_inline" ? "" : type === "softbreak" ? " " : content));
  return text
    .join("")
    .slice(0, MAX_HEADING)
    .replace(/[\ud800-\udbff]$/, "")
    .trim();
}

function blocksIn(markdown: string): Block[] {
  const top: Block[] = [];
  const open: Block[] = [];
  for (const { type, tag, map, nesting, content } of blockReader.parse(markdown, {})) {
    const parent = open.at(-1);
    if (nesting < 0) open.pop();
    else if (type === "inline") {
      if (parent?.heading) parent.heading.text = plain(content);
    } else {
      const block: Block = { type, from: map?.[0] ?? 0, to: map?.[1] ?? 0, children: [] };
      if (type === "heading_open" && !parent) block.heading = { depth: Number(tag[1]), text: "" };
      if (map) (parent?.children ?? top).push(block);
      if (nesting > 0) open.push(block);
    }
  }
  return top;
}

/** Parts of at most `size` that add up to the text. */
function* cut(text: string, size: number, level = 0): Generator<string> {
  const places = CUTS[level];
  if (text.trimEnd().length <= size) yield text;
  else if (places) for (const part of text.split(places)) yield* cut(part, size, level + 1);
  else {
    for (let at = 0; at < text.length; ) {
      const end = at + size - (/[\ud800-\udbff]/.test(text[at + size - 1] ?? "") ? 1 : 0);
      yield text.slice(at, end);
      at = end;
    }
  }
}

class Cutter {
  readonly pieces: Piece[] = [];
  readonly #lines: string[];
  readonly #size: number;
  #gap = "";

  constructor(lines: string[], size: number) {
    this.#lines = lines;
    this.#size = size;
  }

  /** Lines that no block claims, such as a link's definition, are pieces too. */
  blocks(blocks: Block[], from: number, to: number): void {
    let next = from;
    for (const block of blocks) {
      this.#eachLine(next, block.from);
      this.#block(block);
      next = block.to;
    }
    this.#eachLine(next, to);
  }

  #add(text: string, more?: Partial<Piece>): void {
    const kept = text.trimEnd();
    if (kept) {
      this.pieces.push({ text: kept, gap: this.#gap, ...more });
      this.#gap = "";
    }
    this.#gap += text.slice(kept.length);
  }

  #text(from: number, to: number): string {
    return `${this.#lines.slice(from, to).join("\n")}\n`;
  }

  #eachLine(from: number, to: number, more?: Partial<Piece>): void {
    for (let at = from; at < to; at++)
      for (const part of cut(this.#text(at, at + 1), this.#size)) this.#add(part, more);
  }

  #block(block: Block): void {
    const { type, from, to, children, heading } = block;
    const text = this.#text(from, to);
    if (text.trimEnd().length <= this.#size) this.#add(text, { heading });
    else if (type === "fence") this.#code(block);
    else if (type === "table_open") {
      // Each later part gets the table's head again.
      const head = this.#text(from, from + 2);
      const start = this.#text(from, Math.min(from + 3, to));
      const isWhole = start.trimEnd().length <= this.#size;
      if (isWhole) this.#add(start);
      else this.#eachLine(from, from + 2);
      this.#eachLine(from + (isWhole ? 3 : 2), to, { lead: head });
    } else if (children.length > 0) this.blocks(children, from, to);
    else [...cut(text, this.#size)].forEach((part, at) => void this.#add(part, at === 0 ? { heading } : undefined));
  }

  /** Each part is a fenced block of its own. */
  #code({ from, to }: Block): void {
    const [, indent = "", fence = "```", info = ""] = /^(.*?)(`{3,}|~{3,})(.*)/.exec(this.#lines[from] ?? "") ?? [];
    const margin = indent.replace(/[^>]/g, " ");
    const [lead, tail] = [`${margin}${fence}${info}\n`, `\n${margin}${fence}`];
    const room = this.#size - lead.length - tail.length;
    const end = to - from > 2 && /^[\s>]*(?:`{3,}|~{3,})\s*$/.test(this.#lines[to - 1] ?? "") ? to - 1 : to;
    if (room < 2 || !this.#text(from + 1, end).trim()) {
      this.#eachLine(from, to);
      return;
    }
    const first = this.pieces.length;
    const gap = this.#gap;
    for (const part of cut(this.#text(from + 1, end), room)) this.#add(part, { lead, tail });
    const [opening, closing] = [this.pieces[first], this.pieces.at(-1)];
    if (!opening || !closing) return;
    Object.assign(opening, { text: `${this.#lines[from]}\n${opening.text}`, gap, lead: undefined });
    Object.assign(closing, { text: closing.text + tail, tail: undefined });
  }
}

/** No chunk is longer than `size`, counted in UTF-16 code units. */
export function chunksOf(markdown: string, size: number, places: Place[] = []): Chunk[] {
  const lines = markdown.split(/\r\n?|\n/);
  const cutter = new Cutter(lines, size);
  cutter.blocks(blocksIn(markdown), 0, lines.length);

  const chunks: Chunk[] = [];
  const placeOf = placeFinder(places);
  let above: { depth: number; text: string }[] = [];
  let anchor: string | null = null;
  let row = { text: "", tail: "", onlyHeadings: true };
  const endRow = (): void => {
    if (row.text) chunks.push({ markdown: row.text + row.tail, headings: above.map(({ text }) => text), anchor });
    row = { text: "", tail: "", onlyHeadings: true };
  };
  for (const { text, gap, lead = "", tail = "", heading } of cutter.pieces) {
    if (row.text.length + gap.length + text.length + tail.length > size || (heading && !row.onlyHeadings)) endRow();
    if (heading) {
      above = [...above.filter(({ depth }) => depth < heading.depth), heading];
      anchor = placeOf(heading.text)?.id ?? null;
    }
    const before = row.text ? row.text + gap : lead.length + text.length + tail.length <= size ? lead : "";
    row = { text: before + text, tail, onlyHeadings: row.onlyHeadings && heading !== undefined };
  }
  endRow();
  return chunks;
}
