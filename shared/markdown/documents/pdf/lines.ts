// Gathers the pieces of text that a page draws into lines.
export interface Run {
  text: string;
  left: number;
  right: number;
  /** What parts it from the run before: spaces, or the mark of an exponent. */
  lead: string;
  url?: string;
}

export interface TextLine {
  runs: Run[];
  text: string;
  left: number;
  right: number;
  /** Rises towards the top of the page. */
  y: number;
  size: number;
  page: number;
  /** All in a font of fixed width. */
  isFixed: boolean;
  /** The way in which it is written, as a vector of length 1. */
  direction: [x: number, y: number];
}

/** Text that is drawn in one go. An empty one has no place, and only says that a space comes. */
export interface Piece extends Omit<TextLine, "runs" | "page"> {
  endsLine: boolean;
}

export const BULLET = /^[•◦▪■●‣\uf0b7\uf0a7]\s*/;
export const WIDE = /[\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uff00-\uffef]/g;
/** How far a second copy of some text may lie from the first, in font sizes. The narrowest letters are 0.2 wide. */
const SMUDGE = 0.13;

/** A point of the page, measured along a line's own direction, so that a page on its side reads the same. */
export const along = ([a, b]: TextLine["direction"], x: number, y: number): [left: number, y: number] => [
  x * a + y * b,
  y * a - x * b,
];

export const textOf = (runs: Run[]): string =>
  runs.reduce((text, run, at) => text + (at ? run.lead : "") + run.text, "");

/** Negative where they overlap. */
export const gapBetween = (a: Pick<Run, "left" | "right">, b: Pick<Run, "left" | "right">): number =>
  Math.max(b.left - a.right, a.left - b.right);

/** The runs of a line, parted wherever the gap is wider than `gap` font sizes. */
export function cellsOf({ runs, size }: TextLine, gap: number): Run[][] {
  const cells: Run[][] = [];
  runs.forEach((run, at) => {
    const last = runs[at - 1];
    if (last && gapBetween(last, run) <= size * gap) cells.at(-1)?.push(run);
    else cells.push([run]);
  });
  return cells;
}

/** It has a wide gap, as a table's row does. */
export const hasColumns = ({ runs, size }: TextLine): boolean =>
  runs.some((run, at) => at > 0 && gapBetween(runs[at - 1] as Run, run) > size * 2);

export const extentOf = (runs: Run[]): Pick<Run, "left" | "right"> => ({
  left: runs.reduce((least, { left }) => Math.min(least, left), Infinity),
  right: runs.reduce((most, { right }) => Math.max(most, right), -Infinity),
});

/** Sets what follows from a line's runs. */
export function measure(line: TextLine): void {
  Object.assign(line, extentOf(line.runs)).text = textOf(line.runs);
}

/** Bold and shadows are faked by drawing text again, almost in the same place. This tells such a copy of a whole piece. */
function copyFinder(): (piece: Piece) => boolean {
  const drawn = new Map<number, Piece[]>();
  return (piece) => {
    const [row, near] = [Math.round(piece.y / 4), piece.size * SMUDGE];
    const isSame = ({ text, left, y }: Piece): boolean =>
      Math.abs(left - piece.left) < near && Math.abs(y - piece.y) < near && text === piece.text;
    if (drawn.get(row)?.some(isSame) || drawn.get(row - 1)?.some(isSame) || drawn.get(row + 1)?.some(isSame))
      return true;
    if (!drawn.get(row)?.push(piece)) drawn.set(row, [piece]);
    return false;
  };
}

/** How many letters at a piece's start are drawn over the same letters at the end of the piece before it. */
function redrawn(last: Piece, piece: Piece): number {
  const [overlap, near] = [last.right - piece.left, piece.size * SMUDGE];
  if (overlap < near || piece.left < last.left - near || Math.abs(last.y - piece.y) > near) return 0;
  if (piece.text.startsWith(last.text) && piece.left - last.left < near) return last.text.length;
  if (last.text.endsWith(piece.text)) return Math.abs(last.right - piece.right) < near ? piece.text.length : 0;
  // Both go on beyond what they share, whose width is known only roughly.
  const expected = (overlap / (piece.right - piece.left)) * piece.text.length;
  const most = Math.min(Math.floor(expected * 2), piece.text.length - 1, last.text.length - 1);
  for (let count = most; count >= Math.max(1, expected / 2); count--) {
    if (last.text.endsWith(piece.text.slice(0, count))) return count;
  }
  return 0;
}

function leadOf(line: TextLine, last: Piece, piece: Piece, isSpaced: boolean): string {
  const [gap, { size }] = [gapBetween(last, piece), piece];
  if (piece.isFixed && line.isFixed) return " ".repeat(Math.min(80, Math.max(0, Math.round(gap / (size * 0.6)))));
  if (isSpaced || gap > size * 0.25) return " ";
  const isRaised = piece.y - line.y > line.size * 0.2 && size < line.size * 0.85;
  return isRaised && /^[-−]?\d+$/.test(piece.text) ? "^" : "";
}

export function linesOf(pieces: Piece[], page: number): TextLine[] {
  const lines: TextLine[] = [];
  const isCopy = copyFinder();
  let [last, longest, isSpaced]: [Piece | undefined, number, boolean] = [undefined, 0, false];
  for (const piece of pieces) {
    const { text, left, right, y, size, isFixed, direction } = piece;
    if (!text.trim()) isSpaced ||= text !== "" || piece.endsLine;
    if (!text.trim() || isCopy(piece)) continue;
    let line = lines.at(-1);
    if (!line || !last || Math.abs(y - line.y) > Math.max(size, line.size) * 0.6) {
      line = { runs: [{ text, left, right, lead: "" }], text, left, right, y, size, page, isFixed, direction };
      lines.push(line);
      longest = 0;
    } else {
      const shared = redrawn(last, piece);
      if (!shared) line.runs.push({ text, left, right, lead: leadOf(line, last, piece, isSpaced) });
      else if (shared < text.length) line.runs.push({ text: text.slice(shared), left: last.right, right, lead: "" });
    }
    line.isFixed &&= isFixed;
    if (text.length > longest) [longest, line.size, line.y] = [text.length, size, y];
    [last, isSpaced] = [piece, piece.endsLine];
  }
  for (const line of lines) {
    measure(line);
    // Every font for Chinese and Japanese has a fixed width.
    line.isFixed &&= (line.text.match(WIDE)?.length ?? 0) * 2 < line.text.length;
  }
  return lines;
}
