// A PDF has only lines on pages. Their sizes and the space between them tell headings, paragraphs, lists and code.
import type { BlockContent, Heading, PhrasingContent, Table } from "mdast";
import { BULLET, hasColumns, type Run, type TextLine } from "./lines.ts";
import { withoutMargins } from "./margins.ts";
import { type Joiner, joinerFor } from "./phrasing.ts";
import { tableAt, withRows } from "./tables.ts";

const NUMBERED = /^\(?(?:\d{1,3}|[a-z])[.)]\s/;
const MAX_HEADING = 200;

const rounded = (size: number): number => Math.round(size * 2) / 2;

function commonest(counts: Iterable<[value: number, weight: number]>): number | undefined {
  const sums = new Map<number, number>();
  for (const [value, weight] of counts) sums.set(value, (sums.get(value) ?? 0) + weight);
  return [...sums].sort((a, b) => b[1] - a[1])[0]?.[0];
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
      last.page === line.page &&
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
function withBreaks(lines: TextLine[], join: Joiner): PhrasingContent[] {
  const right = lines.reduce((most, line) => Math.max(most, line.right), -Infinity);
  const parts: Run[][][] = [[]];
  lines.forEach((line, at) => {
    const next = lines[at + 1];
    const isShort = right - line.right > (right - line.left) * 0.25;
    parts
      .at(-1)
      ?.push(line.runs.map((run, index) => (at || index ? run : { ...run, text: run.text.replace(BULLET, "") })));
    if (
      next &&
      (isShort ||
        hasColumns(line) ||
        hasColumns(next) ||
        (NUMBERED.test(next.text) && NUMBERED.test(lines[0]?.text ?? "")))
    )
      parts.push([]);
  });
  return parts.flatMap((part, at): PhrasingContent[] => (at ? [{ type: "break" }, ...join(part)] : join(part)));
}

function codeOf(lines: TextLine[]): string {
  const margin = lines.reduce((least, line) => Math.min(least, line.left), Infinity);
  const indentOf = ({ left, right, text }: TextLine): number =>
    Math.min(80, Math.round(((left - margin) * text.length) / (right - left)) || 0);
  return lines.map((line) => " ".repeat(Math.max(0, indentOf(line))) + line.text.trimEnd()).join("\n");
}

/** Tables, and the lines of each paragraph between them. */
function partsOf(lines: TextLine[], leading: number, join: Joiner): (Table | TextLine[])[] {
  const parts: (Table | TextLine[])[][] = [];
  let from = 0;
  for (let at = 0; at < lines.length; ) {
    const found = tableAt(lines, at, join);
    if (found) parts.push(paragraphsOf(lines.slice(from, at), leading), [found.table]);
    at += found?.length ?? 1;
    if (found) from = at;
  }
  return [...parts.flat(), ...paragraphsOf(lines.slice(from), leading)];
}

export function blocksOfPages(whole: TextLine[][]): BlockContent[] {
  const all = whole.flat();
  const bodySize = commonest(all.map(({ size, text }) => [rounded(size), text.length])) ?? 0;
  const steps = all.map((line, at) => Math.round((((all[at - 1]?.y ?? 0) - line.y) / line.size) * 20) / 20);
  const leading = commonest(steps.filter((step) => step > 0.8 && step < 2.5).map((step) => [step, 1])) ?? 1.2;
  // In a typescript, a fixed width marks nothing.
  if (all.filter(({ isFixed }) => isFixed).length >= all.length * 0.9) for (const line of all) line.isFixed = false;
  const join = joinerFor(all.map(({ text }) => text));
  const parts = partsOf(withoutMargins(whole, bodySize).flatMap(withRows), leading, join);
  const paragraphs = parts.filter((part) => Array.isArray(part));

  const headingSize = (lines: TextLine[]): number | undefined => {
    const [size, text] = [rounded(lines[0]?.size ?? 0), lines.map((line) => line.text).join(" ")];
    return size >= bodySize * 1.15 && text.length <= MAX_HEADING && /\p{L}/u.test(text) ? size : undefined;
  };
  const sizes = [...new Set(paragraphs.flatMap((lines) => headingSize(lines) ?? []))].sort((a, b) => b - a);

  const blocks: BlockContent[] = [];
  for (const lines of parts) {
    if (!Array.isArray(lines)) {
      blocks.push(lines);
      continue;
    }
    const [first, last, size] = [lines[0] as TextLine, blocks.at(-1), headingSize(lines)];
    if (size !== undefined) {
      const depth = Math.min(6, sizes.indexOf(size) + 1) as Heading["depth"];
      blocks.push({ type: "heading", depth, children: join(lines.map(({ runs }) => runs)) });
    } else if (first.isFixed) {
      if (last?.type === "code") last.value += `\n\n${codeOf(lines)}`;
      else blocks.push({ type: "code", value: codeOf(lines) });
    } else {
      const paragraph: BlockContent = { type: "paragraph", children: withBreaks(lines, join) };
      if (!BULLET.test(first.text)) blocks.push(paragraph);
      else if (last?.type === "list") last.children.push({ type: "listItem", children: [paragraph] });
      else blocks.push({ type: "list", spread: false, children: [{ type: "listItem", children: [paragraph] }] });
    }
  }
  return blocks;
}
