import { type Element, isTag } from "domhandler";
import type { BlockContent, PhrasingContent, Table, TableCell, TableRow } from "mdast";
import { descendants, isHeading, isSilent } from "./nodes.ts";

/** A grid with more places than this for each real cell is written as plain blocks. */
const MAX_PLACES_PER_CELL = 16;

type Grid = (Element | undefined)[][];

const childrenOf = (element: Element, ...wanted: string[]): Element[] =>
  element.children.filter(isTag).filter((child) => wanted.includes(child.name) && !isSilent(child));
const span = (value: string | undefined): number => Math.max(1, Number.parseInt(value ?? "", 10) || 1);
const isHeadRow = (cells: Grid[number]): boolean =>
  cells.some((cell) => cell?.name === "th") && cells.slice(1).every((cell) => cell?.name !== "td");

/** Each cell at its column, with gaps where another spans. */
function gridOf(rows: Element[][]): Grid | undefined {
  const maxWidth = (MAX_PLACES_PER_CELL * rows.flat().length) / rows.length;
  const takenUntil: number[] = [];
  const grid: Grid = [];
  for (const [y, cells] of rows.entries()) {
    const row: Grid[number] = [];
    for (const [index, cell] of cells.entries()) {
      while ((takenUntil[row.length] ?? 0) > y) row.push(undefined);
      // `colspan=100` on a row's last cell only means "the rest".
      const wide = span(cell.attribs.colspan);
      const columns = index === cells.length - 1 && row.length + wide > maxWidth ? 1 : wide;
      if (row.length + columns > maxWidth) return undefined;
      for (let x = 0; x < columns; x++)
        takenUntil[row.push(x === 0 ? cell : undefined) - 1] = y + span(cell.attribs.rowspan);
    }
    grid.push(row);
  }
  return grid;
}

/** Whether the table only places things on the page. */
function isLayout(table: Element, rows: Element[][]): boolean {
  if (/^(presentation|none)$/.test(table.attribs.role ?? "")) return true;
  if (rows.some((cells) => cells.some(({ name }) => name === "th"))) return false;
  const inside = descendants(table, ({ name }) => name !== "table");
  const holds = (wanted: string): boolean => inside.some(({ name }) => name === wanted);
  return rows.flat().length === 1 || holds("table") || inside.some(isHeading) || (rows.length === 1 && holds("pre"));
}

/** A cell is one line. What cannot go on one is added to `below`, and leaves an arrow in its place. */
function linesOf(blocks: BlockContent[], below: BlockContent[]): PhrasingContent[][] {
  return blocks.flatMap((block): PhrasingContent[][] => {
    if (block.type === "paragraph" || block.type === "heading") return [block.children];
    if (block.type === "blockquote") return linesOf(block.children as BlockContent[], below);
    if (block.type === "list") {
      return block.children.flatMap((item, index) => {
        const [first = [], ...rest] = linesOf(item.children as BlockContent[], below);
        return [[{ type: "text", value: block.ordered ? `${(block.start ?? 1) + index}. ` : "• " }, ...first], ...rest];
      });
    }
    if (block.type === "thematicBreak") return [];
    if (block.type === "code" && !block.value.includes("\n"))
      return [[{ type: "inlineCode", value: block.value.trim() }]];
    below.push(block);
    return [[{ type: "text", value: "↓" }]];
  });
}

function cellOf(blocks: BlockContent[], below: BlockContent[]): TableCell {
  const br: PhrasingContent = { type: "html", value: "<br>" };
  const children: PhrasingContent[] = [];
  linesOf(blocks, below).forEach((line, index) => {
    if (index) children.push(br);
    for (const node of line) children.push(node.type === "break" ? br : node);
  });
  return { type: "tableCell", children };
}

/**
 * A table of data as Markdown, or undefined for one of layout. A code block or table inside a cell follows its row,
 * and the table then goes on under its head again.
 */
export function tableBlocks(table: Element, convert: (cell: Element) => BlockContent[]): BlockContent[] | undefined {
  const parts = ["thead", "tbody", "tfoot"].flatMap((name) => childrenOf(table, name));
  const rows = parts
    .flatMap((part) => childrenOf(part, "tr"))
    .map((row) => childrenOf(row, "td", "th"))
    .filter((cells) => cells.length > 0);
  const grid = rows.length === 0 || isLayout(table, rows) ? undefined : gridOf(rows);
  if (!grid) return undefined;

  const width = grid.reduce((most, row) => Math.max(most, row.length), 0);
  const blocks = childrenOf(table, "caption").flatMap(convert);
  const below: BlockContent[] = [];
  const rowOf = (cells: Grid[number]): TableRow => ({
    type: "tableRow",
    children: Array.from({ length: width }, (_, x) => cellOf(cells[x] ? convert(cells[x]) : [], below)),
  });
  // Markdown has no table without a head, so one of data alone gets an empty head.
  const hasHead = parts[0]?.name === "thead" || isHeadRow(grid[0] ?? []);
  const head = rowOf((hasHead && grid.shift()) || []);
  // A long head is written once, or a page could multiply its size by its number of rows.
  const laterHead = JSON.stringify(head).length > 500 * width ? rowOf([]) : head;
  let open: Table | undefined = { type: "table", children: [head] };
  blocks.push(open);
  for (const cells of grid) {
    if (!open) {
      open = { type: "table", children: [laterHead] };
      blocks.push(open);
    }
    open.children.push(rowOf(cells));
    if (below.length > 0) open = undefined;
    for (const block of below.splice(0)) blocks.push(block);
  }
  return blocks.concat(below);
}
