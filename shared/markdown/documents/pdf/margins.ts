// Takes page numbers and running heads away, and leaves what only looks like them, such as each page's total.
import { cellsOf, type TextLine, textOf } from "./lines.ts";

/** On fewer pages, a likeness may be chance. */
const MIN_PAGES = 3;
const PAGE_WORD = "(?:page|p[aá]g(?:ina)?|seite|side|sida|sivu|strona|strana|стр(?:аница)?|p|s)";
/** A number that stands alone, as in "7" and "Report | 7", or is called a page's. That of "Invoice 7" does neither. */
const PAGE_NUMBER = new RegExp(
  `(?:^|[\\t|·•–—]|(?<!\\S)-)[ (\\[]*(?<alone>\\d{1,5})(?: ?/ ?\\d+| \\p{L}{1,4} \\d+)?[ )\\]]*(?:$|[\\t|·•–—]|-(?!\\S))` +
    `|(?<!\\p{L})${PAGE_WORD}[.:]? ?(?<named>\\d{1,5})(?: ?/ ?\\d+| \\p{L}{1,4} \\d+)?` +
    "|第? ?(?<counted>\\d{1,5}) ?(?:[页頁쪽]|ページ|페이지)",
  "giu",
);
/** A sum belongs to its page, even where the next page has the same. */
const FIGURE = /\p{Sc} ?\d|\d ?\p{Sc}|: *-?[\d.,]+$|(?<![\d.])\d+[.,]\d\d$/u;

interface Edge {
  line: TextLine;
  /** Its text without the page's number. */
  rest: string;
  isNumbered: boolean;
}

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

function countOf(keys: string[]): (key: string) => number {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return (key) => counts.get(key) ?? 0;
}

/** The top and the bottom line, if they stand apart. */
function outerLines(lines: TextLine[], bodySize: number): TextLine[] {
  const sorted = lines.toSorted((a, b) => a.y - b.y);
  return [sorted.slice(0, 2), sorted.slice(-2).reverse()].flatMap(([edge, inner]) =>
    edge && inner && Math.abs(edge.y - inner.y) > edge.size * 2 && edge.size < bodySize * 1.15 ? [edge] : [],
  );
}

/** A page's number rises by one a page, so it keeps its distance from the page's place in the file. */
function edgesOf(lines: TextLine[]): Edge[] {
  const found = lines.map((line) => {
    const text = cellsOf(line, 1).map(textOf).join("\t");
    const numbers = [...text.matchAll(PAGE_NUMBER)].map(({ 0: whole, index, groups }) => ({
      key: `${Math.round(line.y)} ${Number(groups?.alone ?? groups?.named ?? groups?.counted) - line.page}`,
      rest: text.slice(0, index) + text.slice(index + whole.length),
    }));
    return { line, text, numbers };
  });
  const count = countOf(found.flatMap(({ numbers }) => [...new Set(numbers.map(({ key }) => key))]));
  return found.map(({ line, text, numbers }) => {
    const number = numbers.find(({ key }) => count(key) >= MIN_PAGES);
    return { line, rest: (number?.rest ?? text).trim(), isNumbered: number !== undefined };
  });
}

/** A running head stays once, unless a heading says the same. */
export function withoutMargins(pages: TextLine[][], bodySize: number): TextLine[][] {
  const edges = edgesOf(pages.flatMap((lines) => outerLines(lines, bodySize)));
  const headings = pages.flat().filter(({ size }) => size >= bodySize * 1.15);
  const titles = new Set(headings.map(({ text }) => lettersOf(text)));
  const wording = ({ line, rest }: Edge): string => `${Math.round(line.y)} ${rest}`;
  // Left and right pages have heads of their own.
  const place = ({ line }: Edge): string => `${Math.round(line.y)} ${line.page % 2}`;
  const [worded, placed] = [countOf(edges.map(wording)), countOf(edges.map(place))];
  const alike = countOf(edges.map((edge) => `${place(edge)} ${edge.rest}`));

  const [gone, said] = [new Set<TextLine>(), new Set<string>()];
  for (const edge of edges) {
    const { line, rest, isNumbered } = edge;
    const isTitle = titles.has(lettersOf(rest));
    const isConstant = alike(`${place(edge)} ${rest}`) === placed(place(edge));
    const isHead = worded(wording(edge)) >= MIN_PAGES && (isTitle || isNumbered || isConstant) && !FIGURE.test(rest);
    if ((isNumbered && !lettersOf(rest)) || (isHead && (isTitle || said.has(rest)))) gone.add(line);
    said.add(rest);
  }
  return pages.map((lines) => lines.filter((line) => !gone.has(line)));
}
