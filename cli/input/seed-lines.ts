// The lines of a seeds file that hold anything. The others cost no memory, however many there are.
import { UsageError } from "../../shared/errors.ts";
import { MAX_SEEDS } from "../../shared/spec/limits.ts";

/** Room for a comment, or a cell's second line, beside each seed. */
const MAX_LINES = 2 * MAX_SEEDS;
const MAX_CELLS = 20 * MAX_SEEDS;

export interface Lines {
  texts: string[];
  /** Where each stands in the file, from 1. */
  numbers: number[];
}

export function filledLines(file: string, text: string): Lines {
  const lines: Lines = { texts: [], numbers: [] };
  const filled = /[^\s,;|]/g;
  let [line, counted] = [1, 0];
  for (let found = filled.exec(text); found; found = filled.exec(text)) {
    const start = text.lastIndexOf("\n", found.index) + 1;
    const end = text.indexOf("\n", found.index);
    for (; counted < start; counted++) if (text[counted] === "\n") line++;
    filled.lastIndex = end < 0 ? text.length : end;
    lines.texts.push(text.slice(start, filled.lastIndex));
    if (lines.numbers.push(line) > MAX_LINES) throw new UsageError(`${file}: more than ${MAX_LINES} lines with text`);
  }
  return lines;
}

export function checkCells(file: string, text: string, delimiter: string): void {
  let cells = 0;
  for (let at = text.indexOf(delimiter); at >= 0; at = text.indexOf(delimiter, at + 1)) {
    if (++cells > MAX_CELLS)
      throw new UsageError(`${file}: more than ${MAX_CELLS} cells: save only the column of URLs`);
  }
}
