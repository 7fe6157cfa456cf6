// A list of URLs: one a line, or a column of a table.
import { parse } from "csv-parse/sync";
import { UsageError } from "../../shared/errors.ts";
import { MAX_EXPANDED_BYTES, MAX_SEEDS } from "../../shared/spec/limits.ts";
import { hasScheme, readUrl, startsWithHost, trimmed } from "../../shared/spec/parse/addresses.ts";
import { quote } from "../../shared/spec/problems.ts";
import { GARBLED, isGarbled, readTextFile } from "./text-file.ts";

interface Row {
  line: number;
  cells: string[];
}

type Note = (message: string) => void;

const DELIMITERS = ["\t", ";", ",", "|"];
/** The layout is told from this many rows, so the first URL must be among them. */
const SAMPLE_ROWS = 200;
const SAMPLE_LENGTH = 2 ** 20;
const MAX_NAMED_LINES = 10;

/** Column names, the surest first. */
const HEADINGS = [
  /^(urls?|uris?|seeds?|网址|網址)$/i,
  /^(links?|href|loc|address|(web ?)?sites?|domains?|pages?|(page|seed|start|web)[ _-]?(urls?|address)|链接|連結)$/i,
];

const isTableName = (file: string): boolean => /\.[ct]sv$/i.test(file);
const isHeading = (cell: string): boolean => HEADINGS.some((heading) => heading.test(cell));
const isAddress = (cell: string): boolean => hasScheme(cell) || startsWithHost(cell);
const isComment = (text: string): boolean => /^(#|\/\/\s)/.test(text);
/** A heading can be passed over, but not something that was meant as a URL. */
const isBrokenUrl = (cell: string): boolean => /^\S*(:\/|\/\/)|^(www\.|\/|mailto:)/i.test(cell);

function plainRows(text: string): Row[] {
  const rows = text.split("\n").map((content, index): Row => {
    const cell = trimmed(content.replace(/\s#(\s.*|[^\s/]*)$/, ""));
    const inner = /^"(.*)"$/.exec(cell)?.[1]?.replaceAll('""', '"') ?? /^['<](.*)['>]$/.exec(cell)?.[1];
    return { line: index + 1, cells: [trimmed(inner ?? cell)] };
  });
  return rows.filter(({ cells: [cell = ""] }) => !/^[\s,;]*$/.test(cell) && !isComment(cell));
}

function tableRows(text: string, delimiter: string, limit?: number): Row[] {
  const rows: Row[] = [];
  let line = 1;
  const add = (record: string[], { lines }: { lines: number }): null => {
    const cells = record.map(trimmed);
    // A header may well start with a column called #.
    const comment = isComment(cells[0] ?? "") && !(cells[0] === "#" && cells.some(isHeading));
    if (cells.some(Boolean) && !comment) rows.push({ line, cells });
    line = lines + 1;
    return null;
  };
  const lenient = { relax_column_count: true, relax_quotes: true, ltrim: true, record_delimiter: "\n" };
  parse(text, { ...lenient, delimiter, on_record: add, to_line: limit, skip_records_with_error: limit !== undefined });
  return rows;
}

/** How surely the sample is a table with this delimiter: URLs may hold commas and semicolons of their own. */
function tableScore(text: string, delimiter: string, namedCsv: boolean): number {
  const rows = tableRows(text.slice(0, SAMPLE_LENGTH), delimiter, SAMPLE_ROWS);
  const first = rows.findIndex(({ cells }) => cells.some(isAddress));
  const data = first < 0 ? [] : rows.slice(first);
  const split = data.filter(({ cells }) => cells.length > 1);
  const share = split.length / Math.max(1, data.length);
  if (rows.some(({ cells }) => cells.length > 1 && cells.some(isHeading))) return 3 + share;
  if (split.some(({ cells: [lead = ""] }) => !isAddress(lead) && !lead.includes("://")))
    return share > 0.5 ? 2 + share : 0;
  if (delimiter === "\t" && split.some(({ cells }) => cells.slice(1).some(Boolean))) return 1 + share;
  const headed = rows[0] !== data[0] && rows[0]?.cells.length === split[0]?.cells.length;
  const unlikeUrl = split.some(({ cells }) => cells.slice(1).some((cell) => /^$|\s/.test(cell)));
  return share === 1 && (namedCsv || headed || unlikeUrl) ? 1 : 0;
}

/** `https://a.example/1,Home` may be a URL or a row. Where the file gives cause for doubt, the user is told. */
function plainList(file: string, text: string, note: Note): Row[] {
  const rows = plainRows(text);
  const doubtful = rows.filter(({ cells: [cell = ""] }) => isAddress(cell) && /[,;]/.test(cell));
  const headed = isHeading(rows[0]?.cells[0] ?? "");
  if (doubtful[0] && !headed && (isTableName(file) || doubtful.length > Math.max(1, rows.length / 2))) {
    note(`${file}:${doubtful[0].line}: read "," and ";" as part of the URL; if they divide columns, add a header row`);
  }
  return rows;
}

function rowsOf(file: string, content: string, note: Note): Row[] {
  // Excel reads and writes a first line that names the delimiter.
  const declared = /^"?sep=(.)"?[,;\t]*(?=\n)/i.exec(content);
  const text = content.slice(declared?.[0].length ?? 0);
  const scores = DELIMITERS.map((delimiter) => tableScore(text, delimiter, isTableName(file)));
  const best = Math.max(...scores);
  const delimiter = declared?.[1] ?? (best > 0 ? DELIMITERS[scores.indexOf(best)] : undefined);
  if (delimiter === undefined) return plainList(file, text, note);
  try {
    return tableRows(text, delimiter);
  } catch {
    const line = text.split("\n").findIndex((row) => row.split('"').length % 2 === 0) + 1;
    throw new UsageError(`${file}:${line || 1}: a quote is opened and never closed`);
  }
}

/** The column of URLs, and the row that heads it, if any. */
function layoutOf(file: string, rows: Row[]): { column: number; header?: Row } {
  const sample = rows.slice(0, SAMPLE_ROWS);
  const columnsWith = (test: (cell: string) => boolean, from: Row[]): number[] => [
    ...new Set(from.flatMap(({ cells }) => cells.flatMap((cell, column) => (test(cell) ? [column] : [])))),
  ];
  const firstUrl = sample.findIndex(({ cells }) => cells.some(hasScheme));
  for (const heading of HEADINGS) {
    for (const [index, row] of sample.slice(0, firstUrl < 0 ? undefined : firstUrl).entries()) {
      const filled = columnsWith(isAddress, sample.slice(index + 1));
      const named = columnsWith((cell) => heading.test(cell), [row]).filter((column) => filled.includes(column));
      const [column] = named;
      const titled = sample.slice(0, index).every(({ cells }) => !isAddress(cells[column ?? 0] ?? ""));
      if (column !== undefined && named.length === 1 && titled) return { column, header: row };
    }
  }
  const columns = columnsWith(firstUrl < 0 ? isAddress : hasScheme, sample);
  const [column] = columns;
  if (column === undefined) {
    const first = rows[0] && `; line ${rows[0].line} is ${quote(rows[0].cells.join(" "))}`;
    throw new UsageError(`${file}: found no URL${first ?? ""}`);
  }
  if (columns.length > 1) {
    const numbers = columns.map((index) => index + 1).join(" and ");
    throw new UsageError(`${file}: columns ${numbers} hold URLs: head the one to crawl, and no other, with "url"`);
  }
  return { column };
}

/** The file's URLs, canonical. Any line that is passed over, other than comments and the header, goes to `note`. */
export async function readSeedsFile(file: string, note: Note): Promise<string[]> {
  const rows = rowsOf(file, await readTextFile(file, MAX_EXPANDED_BYTES), note);
  const { column, header } = layoutOf(file, rows);
  const start = rows.findIndex(({ cells }) => isAddress(cells[column] ?? "") || isBrokenUrl(cells[column] ?? ""));
  const shown = (cells: string[]): string =>
    quote(
      cells
        .filter(Boolean)
        .join(" ")
        .replace(/\/\/[^/?#]*@/, "//…@"),
    );
  for (const row of rows.slice(0, start)) {
    if (row !== header) note(`${file}:${row.line}: read ${shown(row.cells)} as a heading`);
  }

  const urls: string[] = [];
  const faults: string[] = [];
  for (const { line, cells } of rows.slice(start)) {
    const cell = cells[column] ?? "";
    // Joined files repeat their header.
    if (cell === header?.cells[column]) continue;
    const read = isGarbled(cell) ? { cause: GARBLED } : readUrl(cell);
    if ("url" in read) urls.push(read.url);
    else if (cell) faults.push(`${file}:${line}: ${shown([cell])} ${read.cause}`);
    else faults.push(`${file}:${line}: ${shown(cells)} has no URL in column ${column + 1}`);
  }
  if (faults.length) {
    const rest = faults.length > MAX_NAMED_LINES ? [`and ${faults.length - MAX_NAMED_LINES} more lines`] : [];
    const advice = "Mend such a line, or start it with # to leave it out.";
    throw new UsageError([...faults.slice(0, MAX_NAMED_LINES), ...rest, advice].join("\n"));
  }
  if (urls.length > MAX_SEEDS) throw new UsageError(`${file}: more than ${MAX_SEEDS} URLs`);
  return urls;
}
