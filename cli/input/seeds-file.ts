// A list of URLs: one a line, or a column of a table.
import { parse } from "csv-parse/sync";
import { UsageError } from "../../shared/errors.ts";
import { MAX_EXPANDED_BYTES, MAX_SEEDS } from "../../shared/spec/limits.ts";
import { endsAsFile, hasScheme, readUrl, startsWithHost, TITLED, trimmed } from "../../shared/spec/parse/addresses.ts";
import { quote } from "../../shared/spec/problems.ts";
import { checkCells, filledLines, type Lines } from "./seed-lines.ts";
import { GARBLED, isGarbled, readTextFile } from "./text-file.ts";

interface Row {
  line: number;
  cells: string[];
  /** No quote or delimiter marks where its URL ends. */
  open?: boolean;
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
const uncommented = (text: string): string => trimmed(text.replace(/\s#(\s.*|[^\s/]*)$/, ""));
/** A heading can be passed over, but not something that was meant as a URL. */
const isBrokenUrl = (cell: string): boolean => /^\S*(:\/|\/\/)|^(www\.|\/|mailto:)/i.test(cell);

/** In a table, `#1001` and `#N/A` are values, and a header may well start with a column called `#`. */
function isCommentRow([lead = "", ...others]: string[]): boolean {
  if (!isComment(lead) || others.some(isHeading)) return isComment(lead) && /\s/.test(lead);
  const isValue = /^#[^\s#]/.test(lead) && !isAddress(lead.slice(1));
  return !(isValue && (others.some(isAddress) || (others.length > 0 && /^#\d+$/.test(lead))));
}

/** Why a line that would pass for one URL is likely more than that. A site would answer it with a 404. */
function doubtAbout(line: string): string | undefined {
  if (/[,;|]\s*(https?:\/\/|www\.)/i.test(line)) {
    return "holds more than one URL: give each its own line, or put this one in quotes";
  }
  if (/^[^?#]*\|/.test(line))
    return 'has a "|": if it divides columns, add a header row, or else put the URL in quotes';
  const isTitled = /\s/.test(line) && (!endsAsFile(line) || /\/\s|\s[-–—|]\s/.test(line));
  return isTitled ? `${TITLED}, or put # before the text` : undefined;
}

function plainRows({ texts, numbers }: Lines): Row[] {
  const rows = texts.map((content, index): Row => {
    const cell = uncommented(content);
    const inner = /^"(.*)"$/.exec(cell)?.[1]?.replaceAll('""', '"') ?? /^['<](.*)['>]$/.exec(cell)?.[1];
    return { line: numbers[index] as number, cells: [trimmed(inner ?? cell)], open: inner === undefined };
  });
  return rows.filter(({ cells: [cell = ""] }) => !/^[\s,;]*$/.test(cell) && !isComment(cell));
}

function tableRows(text: string, numbers: number[], delimiter: string, limit?: number): Row[] {
  const rows: Row[] = [];
  let next = 0;
  const add = (record: string[], { lines }: { lines: number }): null => {
    const cells = record.map(trimmed).map((cell) => (isAddress(cell) ? uncommented(cell) : cell));
    if (cells.some(Boolean) && !isCommentRow(cells)) rows.push({ line: numbers[next] ?? 1, cells });
    next = lines;
    return null;
  };
  const lenient = { relax_column_count: true, relax_quotes: true, ltrim: true, record_delimiter: "\n" };
  parse(text, { ...lenient, delimiter, on_record: add, to_line: limit, skip_records_with_error: limit !== undefined });
  return rows;
}

/** How surely the sample is a table with this delimiter: URLs may hold commas and semicolons of their own. */
function tableScore(text: string, delimiter: string, namedCsv: boolean): number {
  const rows = tableRows(text.slice(0, SAMPLE_LENGTH), [], delimiter, SAMPLE_ROWS);
  const first = rows.findIndex(({ cells }) => cells.some(isAddress));
  const data = first < 0 ? [] : rows.slice(first);
  const split = data.filter(({ cells }) => cells.length > 1);
  const share = split.length / Math.max(1, data.length);
  if (rows.some(({ cells }) => cells.length > 1 && cells.some(isHeading))) return 3 + share;
  if (split.some(({ cells: [lead = ""] }) => !isAddress(lead) && !lead.includes("://")))
    return share > 0.5 ? 2 + share : 0;
  if (delimiter === "\t" && split.some(({ cells }) => cells.slice(1).some((cell) => /^[^#]/.test(cell))))
    return 1 + share;
  const headed = rows[0] !== data[0] && rows[0]?.cells.length === split[0]?.cells.length;
  const unlikeUrl = split.some(({ cells }) => cells.slice(1).some((cell) => /^$|\s/.test(cell)));
  return share === 1 && (namedCsv || headed || unlikeUrl) ? 1 : 0;
}

/** `https://a.example/1,Home` may be a URL or a row. Where the file gives cause for doubt, the user is told. */
function plainList(file: string, lines: Lines, note: Note): Row[] {
  const rows = plainRows(lines);
  const doubtful = rows.filter(({ cells: [cell = ""] }) => isAddress(cell) && /[,;|]/.test(cell) && !doubtAbout(cell));
  const headed = isHeading(rows[0]?.cells[0] ?? "");
  if (doubtful[0] && !headed && (isTableName(file) || doubtful.length > Math.max(1, rows.length / 2))) {
    note(
      `${file}:${doubtful[0].line}: read ",", ";" and "|" as part of the URL; if they divide columns, add a header row`,
    );
  }
  return rows;
}

function rowsOf(file: string, content: string, note: Note): Row[] {
  // Excel reads and writes a first line that names the delimiter.
  const declared = /^"?sep=(.)"?[,;\t]*(?=\n)/i.exec(content);
  const lines = filledLines(file, content.slice(declared?.[0].length ?? 0));
  const text = lines.texts.join("\n");
  const scores = DELIMITERS.map((delimiter) => tableScore(text, delimiter, isTableName(file)));
  const best = Math.max(...scores);
  const delimiter = declared?.[1] ?? (best > 0 ? DELIMITERS[scores.indexOf(best)] : undefined);
  if (delimiter === undefined) return plainList(file, lines, note);
  checkCells(file, text, delimiter);
  try {
    return tableRows(text, lines.numbers, delimiter);
  } catch {
    const line = lines.numbers[lines.texts.findIndex((row) => row.replace(/[^"]+/g, "").length % 2 === 1)];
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
  for (const { line, cells, open = false } of rows.slice(start)) {
    const cell = cells[column] ?? "";
    // Joined files repeat their header.
    if (cell === header?.cells[column]) continue;
    const cause = isGarbled(cell) ? GARBLED : open && isAddress(cell) && doubtAbout(cell);
    const read = cause ? { cause } : readUrl(cell);
    if ("url" in read) urls.push(read.url);
    else if (cell) faults.push(`${file}:${line}: ${shown([cell])} ${read.cause}`);
    else faults.push(`${file}:${line}: ${shown(cells)} has no URL in column ${column + 1}`);
  }
  if (faults.length) {
    const rest = faults.length > MAX_NAMED_LINES ? [`and ${faults.length - MAX_NAMED_LINES} more lines`] : [];
    const advice = "Mend such a line, or start it with # and a space to leave it out.";
    throw new UsageError([...faults.slice(0, MAX_NAMED_LINES), ...rest, advice].join("\n"));
  }
  if (urls.length > MAX_SEEDS) throw new UsageError(`${file}: more than ${MAX_SEEDS} URLs`);
  return urls;
}
