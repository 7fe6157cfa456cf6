// A PDF has only lines on pages. Their sizes and the space between them tell headings, paragraphs, lists and code.
import type { BlockContent, Heading, PhrasingContent } from "mdast";

export interface TextLine {
  text: string;
  left: number;
  right: number;
  /** Rises towards the top of the page. */
  y: number;
  size: number;
  /** All in a font of fixed width. */
  isFixed: boolean;
  /** It has a wide gap, as a table's row does. */
  hasColumns: boolean;
}

const BULLET = /^[•◦▪■●‣\uf0b7\uf0a7]\s*/;
const UNSPACED = /[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]/;
const COMPOUND = /(?<!\p{L})\p{L}+(?:-\p{L}+)+/gu;
const MAX_HEADING = 200;

const rounded = (size: number): number => Math.round(size * 2) / 2;

function commonest(counts: Iterable<[value: number, weight: number]>): number | undefined {
  const sums = new Map<number, number>();
  for (const [value, weight] of counts) sums.set(value, (sums.get(value) ?? 0) + weight);
  return [...sums].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** Without page numbers and running heads: a top or bottom line that stands apart, and the same on many pages. */
function withoutMargins(pages: TextLine[][], bodySize: number): TextLine[][] {
  const signature = ({ text, y }: TextLine): string => `${Math.round(y)} ${text.replace(/\d+/g, "0")}`;
  const edgesOf = (lines: TextLine[]): TextLine[] => {
    const sorted = lines.toSorted((a, b) => a.y - b.y);
    return [sorted.slice(0, 2), sorted.slice(-2).reverse()].flatMap(([edge, inner]) =>
      edge && inner && Math.abs(edge.y - inner.y) > edge.size * 2 && edge.size < bodySize * 1.15 ? [edge] : [],
    );
  };
  const edges = pages.flatMap(edgesOf);
  const counts = new Map<string, number>();
  for (const edge of edges) counts.set(signature(edge), (counts.get(signature(edge)) ?? 0) + 1);
  const gone = new Set(edges.filter((edge) => (counts.get(signature(edge)) ?? 0) >= 3));
  return pages.map((lines) => lines.filter((line) => !gone.has(line)));
}

/** `leading` is the usual step from line to line, in font sizes. */
function paragraphsOf(lines: TextLine[], leading: number): TextLine[][] {
  const paragraphs: TextLine[][] = [];
  lines.forEach((line, at) => {
    const last = lines[at - 1];
    const step = last ? (last.y - line.y) / line.size : 0;
    const isIndented =
      last && !line.isFixed && line.left > last.left + line.size * 0.8 && last.right < line.right - line.size;
    const goesOn =
      last &&
      step > 0 &&
      step < leading * 1.15 &&
      Math.abs(last.size - line.size) < 1 &&
      last.isFixed === line.isFixed &&
      !BULLET.test(line.text) &&
      !(isIndented && /[.!?:]$/.test(last.text));
    if (goesOn) paragraphs.at(-1)?.push(line);
    else paragraphs.push([line]);
  });
  return paragraphs;
}

/** A line that stops well short of the others, or has columns, was ended on purpose. */
function joined(lines: TextLine[], keepBreaks: boolean, compounds: Set<string>): PhrasingContent[] {
  const right = lines.reduce((most, line) => Math.max(most, line.right), -Infinity);
  const runs: string[][] = [[]];
  lines.forEach((line, at) => {
    const [text, next] = [line.text.replace(/\s+/g, " ").trim(), lines[at + 1]];
    const isShort = right - line.right > (right - line.left) * 0.25;
    const run = runs.at(-1) ?? [];
    if (!next) run.push(text);
    else if (keepBreaks && (isShort || line.hasColumns || next.hasColumns)) {
      run.push(text);
      runs.push([]);
    } else if (/\p{Ll}[-\u00ad]$/u.test(text) && /^\p{Ll}/u.test(next.text)) {
      const [word] = `${text.split(" ").at(-1)}${next.text}`.match(COMPOUND) ?? [];
      run.push(word && compounds.has(word.toLowerCase()) ? text : text.slice(0, -1));
    } else run.push(UNSPACED.test(text.slice(-1)) || /\S-$/.test(text) ? text : `${text} `);
  });
  return runs.flatMap((run, at): PhrasingContent[] => {
    const text: PhrasingContent = { type: "text", value: run.join("").replace(at ? "" : BULLET, "") };
    return at ? [{ type: "break" }, text] : [text];
  });
}

function codeOf(lines: TextLine[]): string {
  const margin = lines.reduce((least, line) => Math.min(least, line.left), Infinity);
  const indentOf = ({ left, right, text }: TextLine): number =>
    Math.min(80, Math.round(((left - margin) * text.length) / (right - left)) || 0);
  return lines.map((line) => " ".repeat(Math.max(0, indentOf(line))) + line.text.trimEnd()).join("\n");
}

export function blocksOfPages(whole: TextLine[][]): BlockContent[] {
  const all = whole.flat();
  const bodySize = commonest(all.map(({ size, text }) => [rounded(size), text.length])) ?? 0;
  const steps = all.map((line, at) => Math.round((((all[at - 1]?.y ?? 0) - line.y) / line.size) * 20) / 20);
  const leading = commonest(steps.filter((step) => step > 0.8 && step < 2.5).map((step) => [step, 1])) ?? 1.2;
  // In a typescript, a fixed width marks nothing.
  const hasCode = all.filter(({ isFixed }) => isFixed).length < all.length * 0.9;
  const paragraphs = withoutMargins(whole, bodySize).flatMap((lines) => paragraphsOf(lines, leading));

  const headingSize = (lines: TextLine[]): number | undefined => {
    const [size, text] = [rounded(lines[0]?.size ?? 0), lines.map((line) => line.text).join(" ")];
    return size >= bodySize * 1.15 && text.length <= MAX_HEADING && /\p{L}/u.test(text) ? size : undefined;
  };
  const sizes = [...new Set(paragraphs.flatMap((lines) => headingSize(lines) ?? []))].sort((a, b) => b - a);

  // A hyphen at a line's end belongs to its word if the word has it elsewhere too.
  const compounds = new Set(all.flatMap(({ text }) => text.toLowerCase().match(COMPOUND) ?? []));
  const blocks: BlockContent[] = [];
  for (const lines of paragraphs) {
    const [first, last, size] = [lines[0] as TextLine, blocks.at(-1), headingSize(lines)];
    if (size !== undefined) {
      const depth = Math.min(6, sizes.indexOf(size) + 1) as Heading["depth"];
      blocks.push({ type: "heading", depth, children: joined(lines, false, compounds) });
    } else if (first.isFixed && hasCode) {
      if (last?.type === "code") last.value += `\n\n${codeOf(lines)}`;
      else blocks.push({ type: "code", value: codeOf(lines) });
    } else {
      const paragraph: BlockContent = { type: "paragraph", children: joined(lines, true, compounds) };
      if (!BULLET.test(first.text)) blocks.push(paragraph);
      else if (last?.type === "list") last.children.push({ type: "listItem", children: [paragraph] });
      else blocks.push({ type: "list", spread: false, children: [{ type: "listItem", children: [paragraph] }] });
    }
  }
  return blocks;
}
