// A first pass over a table, for targets that must know each column's type before they write.
import { kindOf, type Shape, shapeOf, widen } from "./shapes.ts";
import { spool } from "./spool.ts";
import { type Table, type TableRow, textOf, valuesOf } from "./table.ts";

export interface SurveyOptions {
  signal?: AbortSignal;
  notice(text: string): void;
}

export interface Surveyed extends Table {
  shapes: Shape[];
  /** Whether each column has any value. */
  filled: boolean[];
}

export async function withSurvey<T>(
  table: Table,
  target: string | undefined,
  { signal, notice }: SurveyOptions,
  use: (table: Surveyed) => Promise<T>,
): Promise<T> {
  const { columns, types } = table;
  const shapes = columns.map((column) => shapeOf(types?.get(column)));
  const filled = columns.map(() => false);

  function see(row: TableRow): void {
    for (const [at, value] of valuesOf(row, columns).entries()) {
      if (value === undefined || value === null) continue;
      const before = shapes[at] as Shape;
      shapes[at] = widen(before, value);
      filled[at] = true;
      if (shapes[at] === "text" && kindOf(before) !== "text") {
        const shown = JSON.stringify(textOf(value).slice(0, 40));
        notice(`The column "${columns[at]}" is text, since ${shown} does not fit the type of its other values.`);
      }
    }
  }

  const { rows, close } = await spool(table.rows, see, { target, signal });
  return use({ ...table, rows, shapes, filled }).finally(close);
}
