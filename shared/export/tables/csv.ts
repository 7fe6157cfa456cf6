import { stringify } from "csv-stringify/sync";
import { type TableRow, textOf, type Value, valuesOf } from "./table.ts";

// Chinese and Japanese editions of Excel take the full-width signs too.
const FORMULA = /^(?:\s*[=+\-@＝＋－＠]|[\t\r])/;
const NEGATIVE_NUMBER = /^-\d+(?:\.\d+)?$/;
// A spreadsheet keeps 15 digits of a number, and none of its leading zeros.
const ID = /^(?:-?\d{16,}|0\d+)$/;

export function cellOf(value: Value | undefined): string {
  const text = rawCell(value);
  const formula = typeof value === "string" && FORMULA.test(text) && !NEGATIVE_NUMBER.test(text);
  return formula || ID.test(text) ? `'${text}` : text;
}

const rawCell = (value: Value | undefined): string => (value === undefined || value === null ? "" : textOf(value));

const lines = (rows: (Value | undefined)[][], raw: boolean): string =>
  stringify(
    rows.map((values) => values.map(raw ? rawCell : cellOf)),
    // Where the list separator is a semicolon or a tab, an unquoted one would start a new cell.
    { record_delimiter: "windows", quoted_match: /[\r\n\t;]/ },
  );

/** `marked` adds the byte order mark without which Excel does not read UTF-8. `raw` adds no `'` to any cell. */
export async function* csvText(
  columns: string[],
  groups: AsyncIterable<TableRow[]>,
  marked: boolean,
  raw = false,
): AsyncGenerator<string> {
  yield (marked ? "\ufeff" : "") + lines([columns], raw);
  for await (const rows of groups)
    yield lines(
      rows.map((row) => valuesOf(row, columns)),
      raw,
    );
}
