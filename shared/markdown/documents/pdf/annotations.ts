// Links, a form's values and typed-in text lie over a page, apart from its text. This puts them into its lines.
import { TICKED, UNTICKED } from "../../blocks/icons.ts";
import { oneLine } from "../../blocks/nodes.ts";
import { along, gapBetween, measure, type Run, type TextLine, WIDE } from "./lines.ts";

/** What is used of PDF.js's annotations. */
export interface Annotation {
  subtype: string;
  pageIndex: number;
  annotationFlags: number;
  rect: [number, number, number, number];
  /** The corners of each line of a link that has several. */
  quadPoints?: ArrayLike<number>;
  url?: string;
  unsafeUrl?: string;
  fieldType?: string;
  fieldValue?: string | string[] | null;
  /** The name of a field for those who cannot see the page. */
  alternativeText?: string;
  options?: { exportValue: string; displayValue: string }[];
  checkBox?: boolean;
  radioButton?: boolean;
  exportValue?: string;
  buttonValue?: string;
  password?: boolean;
  textContent?: string[];
  contentsObj?: { str: string };
}

type Rectangle = Annotation["rect"];

const MAX_URL = 8192;
/** How far above or below its text a link may lie, in font sizes. */
const ASIDE = 0.6;
const [HIDDEN, NOT_ON_SCREEN] = [2, 32];

/** `view` is the page's rectangle. */
export function isSeen({ annotationFlags, rect }: Annotation, view: number[]): boolean {
  const [left, bottom, right, top] = view as Rectangle;
  const isOnPage = rect[0] < right && rect[2] > left && rect[1] < top && rect[3] > bottom;
  return isOnPage && !(annotationFlags & (HIDDEN | NOT_ON_SCREEN));
}

function boxOn({ direction }: TextLine, [x1, y1, x2, y2]: Rectangle) {
  const [[a, b], [c, d]] = [along(direction, x1, y1), along(direction, x2, y2)];
  return { left: Math.min(a, c), right: Math.max(a, c), bottom: Math.min(b, d), top: Math.max(b, d) };
}

function crosses(line: TextLine, rectangle: Rectangle, slack = 0): boolean {
  const [{ bottom, top }, middle] = [boxOn(line, rectangle), line.y + line.size * 0.3];
  return middle >= bottom - slack * line.size && middle <= top + slack * line.size;
}

const WORD = /(?:(?![\p{sc=Han}\p{sc=Hira}\p{sc=Kana}])[\p{L}\p{N}\p{M}])+|./gsu;
/** Of the ASCII letters, in font sizes. */
const WIDTHS = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code)).map((char) =>
  /[ijlftrI\s.,:;'!()/-]/.test(char) ? 0.3 : /[mwA-Z]/.test(char) ? 0.72 : 0.53,
);

const roughWidth = (char: string): number => WIDTHS[char.charCodeAt(0)] ?? (char.match(WIDE) ? 1 : 0.53);

/** Parts the run that lies across `x`. The places of its letters are not known, so the nearest end of a word is taken. */
function cutAt(line: TextLine, x: number): void {
  const near = line.size * 0.15;
  const index = line.runs.findIndex(({ left, right }) => left + near < x && x < right - near);
  const run = line.runs[index];
  if (!run) return;
  const words = run.text.match(WORD) ?? [];
  const widths = words.map((word) => [...word].reduce((sum, char) => sum + (line.isFixed ? 1 : roughWidth(char)), 0));
  const scale = (run.right - run.left) / widths.reduce((sum, width) => sum + width, 0);
  let [count, edge] = [0, run.left];
  for (const width of widths) {
    if (edge + (width * scale) / 2 > x) break;
    [count, edge] = [count + 1, edge + width * scale];
  }
  if (count === 0 || count === words.length) return;
  const [before, after] = [words.slice(0, count).join(""), words.slice(count).join("")];
  line.runs.splice(index, 1, { ...run, text: before, right: edge }, { ...run, text: after, left: edge, lead: "" });
}

/** Returns whether there was text under it. */
function link(lines: TextLine[], rectangle: Rectangle, url: string, slack = 0): boolean {
  let isFound = false;
  for (const line of lines) {
    if (!crosses(line, rectangle, slack)) continue;
    const { left, right } = boxOn(line, rectangle);
    cutAt(line, left);
    cutAt(line, right);
    for (const run of line.runs) {
      const middle = (run.left + run.right) / 2;
      if (middle < left || middle > right || !run.text.trim()) continue;
      [run.url, isFound] = [url, true];
      // Code can have no links, which loses nothing only if it spells the address out.
      line.isFixed &&= url.includes(run.text.trim());
    }
  }
  return isFound;
}

/** Into the nearest line beside it, or else as a line of its own, after its label. */
function insert(
  lines: TextLine[],
  page: number,
  rectangle: Rectangle,
  content: Pick<Run, "text" | "url">,
  label = "",
): void {
  const distance = (line: TextLine): number => gapBetween(line, boxOn(line, rectangle));
  const [beside] = lines.filter((line) => crosses(line, rectangle)).sort((a, b) => distance(a) - distance(b));
  const like = beside ?? lines.at(-1) ?? { size: 10, direction: [1, 0] };
  const line = beside ?? ({ size: like.size, direction: like.direction, runs: [] as Run[], page } as TextLine);
  const { left, right, top } = boxOn(line, rectangle);
  if (!beside) {
    line.y = top - line.size;
    lines.splice(lines.findLastIndex(({ y, left }) => y > line.y && left < right) + 1, 0, line);
  }
  cutAt(line, left);
  const at = line.runs.findLastIndex((run) => run.left + run.right < left * 2 + line.size) + 1;
  const text = label && !beside ? `${label.replace(/:$/, "")}: ${content.text}` : content.text;
  line.runs.splice(at, 0, {
    ...content,
    text,
    left,
    right: Math.min(right, left + text.length * line.size * 0.5),
    lead: " ",
  });
  const next = line.runs[at + 1];
  if (next) next.lead = " ";
  line.isFixed = false;
  measure(line);
}

function shownIn(annotation: Annotation): string {
  const { subtype, fieldType, fieldValue, options, textContent } = annotation;
  if (subtype === "FreeText") return textContent?.join(" ") || (annotation.contentsObj?.str ?? "");
  if (annotation.checkBox || annotation.radioButton) {
    const isOn =
      fieldValue && fieldValue !== "Off" && fieldValue === (annotation.exportValue ?? annotation.buttonValue);
    return isOn ? TICKED : UNTICKED;
  }
  if ((fieldType !== "Tx" && fieldType !== "Ch") || annotation.password) return "";
  const shown = (value: string): string => options?.find((one) => one.exportValue === value)?.displayValue ?? value;
  return [fieldValue ?? []].flat().map(shown).join(", ");
}

function rectanglesOf({ quadPoints, rect }: Annotation): Rectangle[] {
  if (!quadPoints?.length) return [rect];
  const corners = (at: number) => [0, 1, 6, 7].map((part) => quadPoints[at * 8 + part]) as Rectangle;
  return Array.from({ length: quadPoints.length / 8 }, (_, at) => corners(at));
}

/** `base` is the document's own address. */
export function annotate(lines: TextLine[], annotations: Annotation[], page: number, base: string): void {
  for (const annotation of annotations) {
    const text = oneLine(shownIn(annotation));
    if (text) insert(lines, page, annotation.rect, { text }, oneLine(annotation.alternativeText ?? ""));
    const target = annotation.url ?? annotation.unsafeUrl;
    const url = target ? URL.parse(target, base)?.href : undefined;
    if (!url || url.length > MAX_URL || !/^(?:https?|ftp|mailto|tel):/.test(url)) continue;
    const found = rectanglesOf(annotation).filter(
      (rectangle) => link(lines, rectangle, url) || link(lines, rectangle, url, ASIDE),
    );
    // A picture's link. On a page with no text it would hide that the page is scanned.
    if (found.length === 0 && lines.length > 0) insert(lines, page, annotation.rect, { text: url, url });
  }
}
