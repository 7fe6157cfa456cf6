// A page's tables of data, each as rows of values under headings.
import { type AnyNode, type Element, isTag, type ParentNode } from "domhandler";
import type { Markup } from "../fields/css.ts";
import { isHidden } from "../fields/text.ts";
import { type GridRow, gridOf } from "./grid.ts";

export interface DataTable {
  element: Element;
  /** No two are alike. */
  headings: string[];
  /** A value for each heading, which is null for an empty cell. */
  rows: { element: Element; values: (string | null)[] }[];
}

/** A table with no headings is one of data only if it has so many rows, and no cell longer than this. */
const MIN_BARE_ROWS = 3;
const MAX_BARE_CELL = 300;
const MAX_BOX = 40;
const LAYOUT = "table, h1, h2, h3, nav, form, textarea, iframe";
/** What is in a cell, but no part of its value: marks of footnotes, keys to sort by, links to the heading itself. */
const ASIDES = /(?:^|\s)(?:reference|footnote-ref(?:erence)?|sortkey|headerlink|id_link|mw-editsection)(?:\s|$)/;

const ICON = "img[alt], :is(svg, i, span)[aria-label], input[type=text][value]";
const FIGURE = /^[-+−]?\p{Sc}?\s?\d[\d.,\s]*[%\p{Sc}]?$/u;

const isAside = (element: Element): boolean => isHidden(element) || ASIDES.test(element.attribs.class ?? "");

type Reader = (cell: Element | undefined) => string;

/** A cell with no text may show its value as an icon or hold it in a field. */
function readerOf(markup: Markup): Reader {
  const known = new Map<Element, string>();
  function read(cell: Element): string {
    const text = markup.textOf(cell, { without: isAside }).replace(/\s+/g, " ").trim();
    const [icon] = text || !cell.children.some(isTag) ? [] : markup.find(cell, ICON, 1);
    return text || (icon?.attribs.alt ?? icon?.attribs.value ?? icon?.attribs["aria-label"] ?? "").trim();
  }
  return (cell) => {
    if (cell && !known.has(cell)) known.set(cell, read(cell));
    return (cell && known.get(cell)) ?? "";
  };
}

function isBold(node: AnyNode): boolean {
  if (!isTag(node)) return node.type !== "text" || !node.data.trim();
  return ["b", "strong", "th"].includes(node.name) || node.children.every(isBold);
}

/** Whether the first row has only words, each its own, and one of them stands over a column of figures. */
function namesFigures([first, ...rest]: GridRow[], text: Reader): boolean {
  const words = first?.cells.map(text) ?? [];
  if (rest.length < 2 || new Set(words).size < words.length || words.some((word) => /\d/.test(word))) return false;
  return words.some((word, x) => word.length > 3 && rest.every(({ cells }) => FIGURE.test(text(cells[x]))));
}

/** How many rows at the top are headings. */
function headCount(rows: GridRow[], text: Reader): number {
  const isHead = ({ own, part }: GridRow): boolean =>
    part === "thead" ||
    (own.some(({ name }) => name === "th") &&
      own.every((cell, at) => (cell.name === "th" ? at > 0 || cell.attribs.scope !== "row" : !text(cell) && at === 0)));
  const count = rows.findIndex((row) =>
    rows[0]?.part === "thead" ? row.part !== "thead" : !isHead(row) || isBanner(row),
  );
  // Where every cell is a `th`, or none is, looks alone tell the first row from the others.
  if (count < 0) return rows[0]?.part === "thead" ? rows.length : 1;
  const [first, second] = rows.map(({ own }, at) => at < 2 && own.every(isBold));
  return (
    count ||
    Number(rows[0]?.own[0]?.name === "td" && namesFigures(rows, text)) ||
    Number(first && !second && rows.length > 1 && rows[0]?.own.filter(text).length !== 1)
  );
}

/** One cell across the table: its title, or that of the rows below. */
const isBanner = ({ cells }: GridRow): boolean => cells.length > 1 && cells.every((cell) => cell === cells[0]);

function distinct(names: string[]): string[] {
  const taken = new Set(["_url", "_name"]);
  return names.map((written, at) => {
    const base = written || `column ${at + 1}`;
    let name = base;
    for (let n = 2; taken.has(name); n++) name = `${base} ${n}`;
    taken.add(name);
    return name;
  });
}

/** Whether a table with no headings holds data, and not a menu or the parts of a page. */
function looksLikeData(markup: Markup, table: Element, rows: GridRow[], text: Reader): boolean {
  const width = rows[0]?.cells.length ?? 0;
  if (rows.length < MIN_BARE_ROWS || width < 2 || rows.some(({ cells }) => cells.length !== width)) return false;
  if (markup.find(table, `${LAYOUT}, input, select, ul, ol`, 1).length) return false;
  const cells = rows.flatMap(({ own }) => own);
  const plain = cells.filter((cell) => text(cell) && !markup.find(cell, "a[href], img", 1).length);
  return plain.length >= cells.length / 3 && cells.every((cell) => text(cell).length <= MAX_BARE_CELL);
}

const isInMenu = (node: ParentNode | null): boolean =>
  node !== null && isTag(node) && (node.name === "nav" || node.attribs.role === "navigation" || isInMenu(node.parent));

/** A box with one text under its title, or the days of a month. */
function isFurniture(body: GridRow[], text: Reader): boolean {
  const isWeek = ({ cells }: GridRow): boolean =>
    cells.length === 7 && cells.every((cell) => /^\d{0,2}$/.test(text(cell)));
  const texts = (): string => body.flatMap(({ cells }) => cells.map(text)).join(" ");
  if (body.every(isWeek)) return texts().includes("10 11 12 13 14 15 16 17 18 19 20");
  return body.length === 1 && body[0]?.cells.length === 1 && texts().length > MAX_BOX;
}

/** With `chosen`, the user has said that it holds data. */
function dataOf(markup: Markup, element: Element, chosen: boolean, text: Reader): DataTable | undefined {
  if (!chosen && (/^(presentation|none)$/.test(element.attribs.role ?? "") || isInMenu(element))) return undefined;
  const grid = gridOf(element).filter(({ own }) => own.length);
  // A column is one only if some cell begins in it: `colspan=99` just means "the rest".
  const starts = new Set<number>();
  for (const { cells } of grid)
    for (const [x, cell] of cells.entries()) if (cell && cell !== cells[x - 1]) starts.add(x);
  const columns = [...starts].sort((a, b) => a - b);
  for (const row of grid) row.cells = columns.map((x) => row.cells[x]);
  const rows = grid.slice(
    Math.max(
      0,
      grid.findIndex((row) => !isBanner(row)),
    ),
  );
  const count = headCount(rows, text);
  const head = rows.slice(0, count).filter((row) => !isBanner(row));
  const written = (row: GridRow): string => row.cells.map(text).join("\0");
  const repeats = new Set(head.map(written));
  const body = rows.slice(count).filter((row) => {
    // A footer has totals, and a long table may repeat its headings.
    if (row.part === "tfoot" || isBanner(row) || !row.cells.some(text)) return false;
    return !repeats.has(written(row));
  });
  if (!body.length) return undefined;
  const holdsPage = (): boolean => body.length < MIN_BARE_ROWS && markup.find(element, LAYOUT, 1).length > 0;
  if (!chosen && isFurniture(body, text)) return undefined;
  if (!chosen && head[0]?.part !== "thead" && holdsPage()) return undefined;

  const isSideways = !head.length && body.every(({ cells }) => cells[0]?.name === "th" && cells[1]?.name === "td");
  if (isSideways) {
    if (!chosen && markup.find(element, "input:not([type=hidden]), select, textarea", 1).length) return undefined;
    const items = columns
      .slice(1)
      .map((_, x) => ({ element, values: body.map(({ cells }) => text(cells[x + 1]) || null) }));
    const headings = distinct(body.map(({ cells }) => text(cells[0]).replace(/\s*[:：]$/, "")));
    return { element, headings, rows: items.filter(({ values }) => values.some(Boolean)) };
  }
  if (!head.some(({ cells }) => cells.some(text)) && !chosen && !looksLikeData(markup, element, body, text))
    return undefined;
  const titles = columns.map((_, x) =>
    [...new Set(head.map(({ cells }) => cells[x]))].map(text).filter(Boolean).join(" "),
  );
  // A column of checkboxes or of spacing has neither a heading nor a value.
  const kept = [...titles.keys()].filter((x) => titles[x] || body.some(({ cells }) => text(cells[x])));
  return {
    element,
    headings: distinct(kept.map((x) => titles[x] ?? "")),
    rows: body.map((row) => ({ element: row.element, values: kept.map((x) => text(row.cells[x]) || null) })),
  };
}

/** The page's tables of data. With `within`, those that are, or lie in, one of these nodes. */
export function dataTables(markup: Markup, within: ParentNode[] = [markup.root]): DataTable[] {
  const text = readerOf(markup);
  const chosen = new Set(within);
  const tables = within.flatMap((node) => (isTag(node) && node.name === "table" ? node : markup.find(node, "table")));
  return [...new Set(tables)].flatMap((table) => dataOf(markup, table, chosen.has(table), text) ?? []);
}
