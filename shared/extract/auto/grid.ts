// A table's cells at their rows and columns, as a browser lays them out.
import { type Element, isTag } from "domhandler";
import { Unreadable } from "../../spec/unreadable.ts";
import type { Found } from "../fields/found.ts";

const MAX_COLUMNS = 1000;
const MAX_PLACES = 5_000_000;

export interface GridRow {
  element: Element;
  /** `thead`, `tbody` or `tfoot`. */
  part: string;
  /** The cells that are written in it. */
  own: Element[];
  /** The cell at each column. One that spans stands at each of its places. */
  cells: (Element | undefined)[];
}

const childrenOf = (element: Element, ...names: string[]): Element[] =>
  element.children.filter((child): child is Element => isTag(child) && names.includes(child.name));

export function gridOf(table: Element): GridRow[] {
  const grid: GridRow[] = [];
  let places = 0;
  for (const part of ["thead", "tbody", "tfoot"].flatMap((name) => childrenOf(table, name))) {
    // No cell reaches past its part of the table.
    const above: { cell: Element; until: number }[] = [];
    for (const [y, element] of childrenOf(part, "tr").entries()) {
      const cells = Array.from(above, (span) => (span && span.until > y ? span.cell : undefined));
      const own = childrenOf(element, "td", "th");
      let x = 0;
      for (const cell of own) {
        const [wide = 1, high = 1] = [cell.attribs.colspan, cell.attribs.rowspan].map((n) =>
          Number.parseInt(n ?? "", 10),
        );
        while (cells[x]) x++;
        for (const end = Math.min(x + Math.max(wide || 1, 1), MAX_COLUMNS); x < end; x++) {
          cells[x] ??= cell;
          if (high > 1 || high === 0) above[x] = { cell, until: high ? y + high : Infinity };
        }
      }
      places += cells.length;
      if (places > MAX_PLACES || own.length > MAX_COLUMNS)
        throw new Unreadable("too-complex", `has a table of over ${MAX_COLUMNS} columns or ${MAX_PLACES} cells`);
      grid.push({ element, part: part.name, own, cells });
    }
  }
  return grid;
}

/** Whether the nth cells of these rows lie in different columns of their table, or a cell from above stands for one. */
export function areShifted(found: Found[]): boolean {
  const rows = new Set(found.map(({ node }) => node as Element | undefined).filter((node) => node?.name === "tr"));
  const tables = new Set([...rows].map((row) => row?.parent?.parent as Element | undefined));
  return [...tables].some((table) => {
    const columns: number[] = [];
    const grid = table?.name === "table" ? gridOf(table) : [];
    return grid.some(({ element, own, cells }) => {
      if (!rows.has(element) || !own.some(({ name }) => name === "td")) return false;
      if (cells.some((cell) => cell && cell.parent !== element)) return true;
      return own.some((cell, nth) => {
        columns[nth] ??= cells.indexOf(cell);
        return columns[nth] !== cells.indexOf(cell);
      });
    });
  });
}
