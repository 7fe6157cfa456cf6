// Finds tables: lines that follow each other, and whose parts fall into the same columns.
import type { Table, TableRow } from "mdast";
import {
  BULLET,
  cellsOf,
  extentOf,
  gapBetween,
  hasColumns,
  measure,
  type Run,
  type TextLine,
  textOf,
} from "./lines.ts";
import type { Joiner } from "./phrasing.ts";

/** These are in font sizes: the least gap between cells, the longest step down to a row, and the tallest cell. */
const [CELL_GAP, ROW_STEP, CELL_HEIGHT] = [0.9, 3.2, 20];
/** A wider line is running text. */
const CELL_WIDTH = 20;
const MAX_COLUMNS = 64;
const ITEM_MARK = /^\(?(?:\d{1,3}|[a-z]|[ivx]+)[.)]$|^[-–*]$/;

type Column = Pick<Run, "left" | "right">;
/** The lines of each cell. */
type Row = Map<Column, Run[][]>;

interface Cell {
  runs: Run[];
  column: Column;
  line: TextLine;
}

function opensTable(line: TextLine): boolean {
  if (line.isFixed || BULLET.test(line.text) || line.runs.length < 2) return false;
  const cells = cellsOf(line, CELL_GAP);
  return cells.length > 2 || (hasColumns(line) && !ITEM_MARK.test(textOf(cells[0] ?? [])));
}

/** A line's cells, each in its column, which it may widen or add. Undefined if one lies across two columns. */
function place(line: TextLine, columns: Column[], mayAdd: boolean): Cell[] | undefined {
  const parts = cellsOf(line, CELL_GAP).map((runs) => ({ runs, extent: extentOf(runs) }));
  const under = (extent: Column): Column[] => columns.filter((column) => gapBetween(column, extent) < 0);
  // Cells that nearly touch are told apart by the columns that are known.
  const split = parts.flatMap((part) =>
    under(part.extent).length > 1
      ? cellsOf({ ...line, runs: part.runs }, CELL_GAP / 2).map((runs) => ({ runs, extent: extentOf(runs) }))
      : part,
  );
  const found = split.map(({ extent }) => under(extent));
  const added = found.filter(({ length }) => length === 0).length;
  if (found.some(({ length }) => length > 1) || added > (mayAdd ? MAX_COLUMNS - columns.length : 0)) return undefined;
  // Two cells under one are of another table, or the one was a heading across them.
  if (new Set(found.flat()).size < found.length - added) return undefined;
  return split.map(({ runs, extent }, at) => {
    const column = found[at]?.[0] ?? (columns[columns.push(extent) - 1] as Column);
    [column.left, column.right] = [Math.min(column.left, extent.left), Math.max(column.right, extent.right)];
    return { runs, column, line };
  });
}

/** The cells of the lines from `start` on, for as long as these fit together. */
function cellsFrom(lines: TextLine[], start: number): Cell[] {
  const [columns, cells, { size }] = [[] as Column[], [] as Cell[], lines[start] as TextLine];
  let [bottom, kept] = [Infinity, 0];
  for (let at = start; at < lines.length; at++) {
    const [line, last] = [lines[at] as TextLine, at > start ? lines[at - 1] : undefined];
    const isNewPage = last !== undefined && last.page !== line.page;
    const isBeside = last !== undefined && !isNewPage && line.y > last.y;
    if (line.size > size * 1.15 || (isNewPage && !hasColumns(line))) break;
    if (isBeside && (line.y - last.y > size * CELL_HEIGHT || line.left < last.left)) break;
    if (last && !isNewPage && bottom - line.y > size * ROW_STEP) break;
    // Code would lose its shape in a cell.
    if ([line, lines[at + 1]].every((one) => one?.isFixed && !hasColumns(one)) && !isBeside) break;
    const placed = place(line, columns, !isNewPage);
    if (!placed) break;
    cells.push(...placed);
    bottom = isNewPage ? line.y : Math.min(bottom, line.y);
    // Lines at the end that are in the first column alone are the text after the table.
    if (placed.some(({ column }) => columns.some(({ right }) => right <= column.left))) kept = cells.length;
  }
  return cells.slice(0, kept);
}

/** Most programs draw a whole cell before the next. So a row ends where the text goes down and back, or plainly down. */
function rowsOf(cells: Cell[]): Row[] {
  const rows: Row[] = [];
  cells.forEach(({ runs, column, line }, at) => {
    const [last, row] = [cells[at - 1], rows.at(-1)];
    const isBelow = last !== undefined && line.y < last.line.y;
    // A cell's further lines are closer than rows are, or else the text goes up again after them.
    const wraps = (): boolean => {
      const next = cells.slice(at, at + CELL_HEIGHT).find((cell) => cell.column !== column);
      const isClose = (last?.line.y ?? 0) - line.y < line.size * 1.3;
      const isText = /\p{L}/u.test(textOf(runs));
      if (next && next.column.left > column.left) return next.line.y > line.y + line.size * 0.3;
      return isClose && isText && column.left >= (cells[0] as Cell).column.right;
    };
    const goesOn = last?.line.page === line.page && (!isBelow || (last.column === column && wraps()));
    if (row && goesOn) row.set(column, [...(row.get(column) ?? []), runs]);
    else rows.push(new Map([[column, [runs]]]));
  });
  return rows;
}

/** A head and its cells that are aligned differently may not overlap, and are still one column. */
function columnsOf([head, ...body]: Row[], cells: Cell[]): Column[][] {
  const sorted = [...new Set(cells.map(({ column }) => column))].sort((a, b) => a.left - b.left);
  // A letter for each: it has only a head, only cells, or both.
  const kinds = sorted.map((column) => (!head?.has(column) ? "c" : body.some((row) => row.has(column)) ? "b" : "h"));
  // Cells lie to the right of their head, as numbers do, unless every head finds its own only by looking left too.
  const groups = (kinds.join("").match(/b|[hc]+/g) ?? []).flatMap((run) => {
    const usual: string[] = run.match(/hc|./g) ?? [];
    const either: string[] = run.match(run.length % 2 ? /^c|hc|ch|./g : /hc|ch|./g) ?? [];
    return usual.includes("h") && !either.includes("h") ? either : usual;
  });
  return groups.map(({ length }) => sorted.splice(0, length));
}

/** The table that starts at this line, if one does, and the number of lines that it takes. */
export function tableAt(lines: TextLine[], start: number, join: Joiner): { table: Table; length: number } | undefined {
  if (!opensTable(lines[start] as TextLine)) return undefined;
  const cells = cellsFrom(lines, start);
  const rows = rowsOf(cells);
  if (rows.filter(({ size }) => size > 1).length < 2) return undefined;
  const columns = columnsOf(rows, cells);
  const written = (row: Row): TableRow => ({
    type: "tableRow",
    children: columns.map((parts) => ({
      type: "tableCell",
      children: join(parts.flatMap((part) => row.get(part) ?? [])),
    })),
  });
  const hasHead = [...(rows[0]?.values() ?? [])]
    .map((cell) => textOf(cell.flat()))
    .every((text) => /\p{L}/u.test(text) && !text.endsWith(":"));
  const children = (hasHead ? rows : [new Map(), ...rows]).map(written);
  return { table: { type: "table", children }, length: new Set(cells.map(({ line }) => line)).size };
}

const isCell = (line: TextLine): boolean => line.right - line.left < line.size * CELL_WIDTH && !hasColumns(line);

/** Runs of short lines, each under the last. */
function stacksOf(lines: TextLine[]): TextLine[][] {
  const stacks: TextLine[][] = [];
  lines.forEach((line, at) => {
    const last = lines[at - 1];
    const isUnder = last && line.y < last.y && gapBetween(last, line) < 0 && isCell(last) && isCell(line);
    if (isUnder) stacks.at(-1)?.push(line);
    else stacks.push([line]);
  });
  return stacks;
}

/** Of a page's lines. Where a table is drawn column by column, this puts the cells of each row into one line. */
export function withRows(lines: TextLine[]): TextLine[] {
  const groups: TextLine[][] = [];
  for (const stack of stacksOf(lines)) {
    const group = groups.at(-1) ?? [];
    const rowOf = (line: TextLine) =>
      group.find((row) => Math.abs(row.y - line.y) < line.size * 0.2 && row.right + line.size < line.left);
    // Text that wraps in cells which are side by side has words where this has figures.
    const isFigures =
      stack.length > 1 && stack.slice(1).every(({ text }) => !/\p{L}{4}/u.test(text) && /\d/.test(text));
    const rows = isFigures && group.length > 2 ? stack.map(rowOf) : [undefined];
    if (rows.includes(undefined)) groups.push(stack);
    else {
      rows.forEach((row, at) => {
        (row as TextLine).runs.push(
          ...(stack[at] as TextLine).runs.map((run, index) => (index ? run : { ...run, lead: " " })),
        );
        measure(row as TextLine);
      });
    }
  }
  return groups.flat();
}
