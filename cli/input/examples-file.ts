// Examples of items: JSON, JSON Lines or CSV, as `export items` writes them and as a spreadsheet saves them again.
import { parse } from "csv-parse/sync";
import { messageOf, UsageError } from "../../shared/errors.ts";
import type { Example } from "../../shared/learn/page/types.ts";
import { parseJson } from "../../shared/spec/json.ts";
import { isMapping } from "../../shared/spec/parse/shape.ts";
import { quote } from "../../shared/spec/problems.ts";
import { GARBLED, isGarbled, readTextFile } from "./text-file.ts";

const MAX_BYTES = 64 * 2 ** 20;
const COMMENT = /^[ \t]*(?:\/\/|# ).*/gm;
const DELIMITERS = [",", ";", "\t", "|"];
/** The layout is told from so many rows. */
const SAMPLE_ROWS = 30;

interface Row {
  line: number;
  cells: string[];
}

function jsonRows(file: string, written: string): Example[] {
  const text = written.replace(COMMENT, "");
  const lines = text.split("\n").map((content, index) => ({ content: content.trim(), where: `${file}:${index + 1}` }));
  const filled = lines.filter(({ content }) => content);
  const isLines = filled.length > 1 && /^\{.*\}$/s.test(filled[0]?.content ?? "");
  return (isLines ? filled : [{ content: text, where: file }]).flatMap(({ content, where }) => {
    let rows: unknown[];
    try {
      rows = [parseJson(content)].flat();
    } catch (error) {
      throw new UsageError(
        `${where}: the text ${messageOf(error)}. Look for a comma too many, or a text without quotes`,
      );
    }
    if (rows.every(isMapping)) return rows;
    throw new UsageError(`${where}: expected an object for each item, such as {"name": "Storm lamp"}`);
  });
}

function tableRows(text: string, delimiter: string, to?: number): Row[] {
  const rows: Row[] = [];
  const add = (record: string[], { lines }: { lines: number }): null => {
    const cells = record.map((cell) => cell.trim());
    if (cells.some(Boolean)) rows.push({ line: lines, cells });
    return null;
  };
  const lenient = { relax_column_count: true, relax_quotes: true, ltrim: true, record_delimiter: "\n" };
  parse(text, { ...lenient, delimiter, on_record: add, to_line: to, skip_records_with_error: to !== undefined });
  return rows;
}

const widthOf = ({ cells }: Row): number => cells.filter(Boolean).length;

/** A title may stand above the header, which is the first row that is as wide as any. */
function headerOf(rows: Row[]): Row | undefined {
  const sample = rows.slice(0, SAMPLE_ROWS);
  const widest = Math.max(...sample.map(widthOf));
  return sample.find((row) => widthOf(row) >= Math.min(2, widest) && !/^(#\s|\/\/)/.test(row.cells[0] ?? ""));
}

/** An export puts `'` before what a spreadsheet would change, and writes lists and objects as JSON. */
function cellValue(cell: string): unknown {
  if (!/^(?:\[.*\]|\{.*\})$/s.test(cell))
    return cell.replace(/^'(?=[=+\-@＝＋－＠]|\d+$)/, "").replace(/^="(.*)"$/, "$1") || null;
  try {
    return parseJson(cell);
  } catch {
    return cell;
  }
}

function csvRows(file: string, content: string): Example[] {
  // Excel reads and writes a first line that names the delimiter.
  const declared = /^"?sep=(.)"?[,;\t]*(?=\n)/i.exec(content);
  const text = content.slice(declared?.[0].length ?? 0);
  const fit = (delimiter: string): number => {
    const rows = tableRows(text, delimiter, SAMPLE_ROWS);
    const width = headerOf(rows)?.cells.length ?? 0;
    return width > 1 ? rows.filter(({ cells }) => cells.length === width).length + width / 1000 : 0;
  };
  const delimiter = declared?.[1] ?? DELIMITERS.reduce((best, other) => (fit(other) > fit(best) ? other : best));
  let rows: Row[];
  try {
    rows = tableRows(text, delimiter);
  } catch {
    throw new UsageError(`${file}: a quote is opened and never closed`);
  }
  const header = headerOf(rows);
  if (!header) return [];
  const names = header.cells.map((name) =>
    String(cellValue(name) ?? "").replace(/^_(url|name)$/i, (own) => own.toLowerCase()),
  );
  const twice = names.find((name, at) => name && names.indexOf(name) < at);
  if (twice) throw new UsageError(`${file}:${header.line}: two columns are called ${quote(twice)}`);
  // Joined files repeat their header.
  const body = rows.slice(rows.indexOf(header) + 1).filter(({ cells }) => cells.join() !== header.cells.join());
  return body.map(({ line, cells }) => {
    const stray = cells.slice(names.length).find(Boolean);
    if (stray)
      throw new UsageError(
        `${file}:${line}: ${quote(stray)} is under no heading; put a value with ${quote(delimiter)} in quotes`,
      );
    return Object.fromEntries(names.flatMap((name, at) => (name ? [[name, cellValue(cells[at] ?? "")]] : [])));
  });
}

export async function readExamplesFile(file: string): Promise<Example[]> {
  const text = await readTextFile(file, MAX_BYTES);
  const isJson = /^\s*(?:\{|\[\s*[{[\]"])/.test(text) || /\.(?:jsonl?|ndjson)$/i.test(file);
  // An export may hold such a character from the site itself, but a spreadsheet writes them for each accent.
  if (!isJson && isGarbled(text)) throw new UsageError(`${file}: the file ${GARBLED}`);
  const rows = !text.trim() ? [] : isJson ? jsonRows(file, text) : csvRows(file, text);
  if (!rows.length)
    throw new UsageError(
      `${file}: there is no example in it${isJson ? "" : ": a CSV file needs a header, and a row below it"}`,
    );
  return rows;
}
