// HTML nests its inline elements freely, and around blocks too. Markdown cannot, so a line is first a flat list of
// runs, each with the marks that were open around it.
import type { Break, Image, PhrasingContent } from "mdast";

export interface Marks {
  /** This and `code` are one object for each element, so that two neighbours stay two. */
  link?: { url: string };
  code?: object;
  style?: "strong" | "emphasis";
  deleted?: boolean;
  /** A line feed in the text breaks the line. */
  lines?: boolean;
}

/** It has every key, so that all marks have one shape and are quick to copy. */
export const NO_MARKS: Marks = {
  link: undefined,
  code: undefined,
  style: undefined,
  deleted: undefined,
  lines: undefined,
};

/** A spread is several times slower. */
export const copyOf = ({ link, code, style, deleted, lines }: Marks): Marks => ({ link, code, style, deleted, lines });

type Run = { marks: Marks; content: string | Image | Break };

/** To Markdown, all that is neither space nor sign is part of a word. */
const WORD_START = /^[^\s\p{P}\p{S}]/u;
const WORD_END = /[^\s\p{P}\p{S}]$/u;

/** Calls `each` with every stretch of neighbours that have the same key. */
function eachGroup<T>(runs: Run[], keyOf: (run: Run) => T, each: (key: T, runs: Run[], start: number) => void): void {
  for (let start = 0, end = 1; start < runs.length; start = end++) {
    const key = keyOf(runs[start] as Run);
    while (end < runs.length && keyOf(runs[end] as Run) === key) end++;
    each(key, end - start === runs.length ? runs : runs.slice(start, end), start);
  }
}

/** What two neighbours share, which is what the space between them gets. */
function shared(a: Marks, b: Marks): Marks {
  if (a === b) return a;
  if (a.link !== b.link) return NO_MARKS;
  if (a.deleted !== b.deleted) return { ...NO_MARKS, link: a.link };
  const both = copyOf(a);
  if (a.code !== b.code) both.code = undefined;
  if (a.style !== b.style) both.style = undefined;
  return both;
}

/** Adds the runs to a line. A text that follows a text joins it, and so does code. */
function leaves(runs: Run[], line: PhrasingContent[] = []): PhrasingContent[] {
  for (const { content, marks } of runs) {
    const type = marks.code ? "inlineCode" : "text";
    const last = line.at(-1);
    if (typeof content !== "string") line.push(content);
    else if (last?.type === type) last.value += content;
    else line.push({ type, value: content });
  }
  return line;
}

/** Whether Markdown would take asterisks between these two for a mark. Between a letter and a bracket it does not. */
function canMark(inner: Run | undefined, outer: Run | undefined, side: "start" | "end"): boolean {
  if (!outer || typeof outer.content !== "string") return true;
  const [inward, outward] = side === "start" ? [WORD_START, WORD_END] : [WORD_END, WORD_START];
  const isWord = (run: Run | undefined, edge: RegExp): boolean =>
    typeof run?.content === "string" &&
    !run.marks.code &&
    edge.test(edge === WORD_END ? run.content.slice(-2) : run.content);
  return !isWord(outer, outward) || isWord(inner, inward);
}

function styled(all: Run[], line: PhrasingContent[]): void {
  let followsMark = false;
  eachGroup(
    all,
    ({ marks }) => marks.style,
    (style, runs, start) => {
      // A mark that could be written only by turning its neighbours into entities is dropped.
      followsMark =
        !!style &&
        !followsMark &&
        canMark(runs[0], all[start - 1], "start") &&
        canMark(runs.at(-1), all[start + runs.length], "end");
      if (style && followsMark) line.push({ type: style, children: leaves(runs) });
      else leaves(runs, line);
    },
  );
}

function struck(all: Run[], line: PhrasingContent[] = []): PhrasingContent[] {
  eachGroup(
    all,
    ({ marks }) => Boolean(marks.deleted),
    (isDeleted, runs) => {
      if (isDeleted) line.push({ type: "html", value: "<del>" });
      styled(runs, line);
      if (isDeleted) line.push({ type: "html", value: "</del>" });
    },
  );
  return line;
}

/** Collects a paragraph, collapsing white space as a browser does. */
export class Line {
  #runs: Run[] = [];
  /** What stands between the last run and the next, if there is a next. */
  #gap: " " | "\n" | undefined;

  text(text: string, marks: Marks): void {
    const words = text.trim();
    // What was trimmed off an end is space, and what is left there is not.
    if (text && text[0] !== words[0]) this.#gap ??= " ";
    if (!words) return;
    this.add(words.replace(/\s{2,}|[^\S ]/g, " "), marks);
    if (text.at(-1) !== words.at(-1)) this.#gap = " ";
  }

  add(content: string | Image, marks: Marks): void {
    const last = this.#runs.at(-1);
    if (last && this.#gap === " ") this.#runs.push({ content: " ", marks: shared(last.marks, marks) });
    if (last && this.#gap === "\n") this.#runs.push({ content: { type: "break" }, marks: NO_MARKS });
    this.#gap = undefined;
    this.#runs.push({ content, marks });
  }

  /** Returns whether this is the second break in a row, which pages use to end a paragraph. */
  break(): boolean {
    const isSecond = this.#gap === "\n";
    this.#gap = "\n";
    return isSecond;
  }

  /** Starts a new line, unless one has just been started. */
  newLine(): void {
    this.#gap = "\n";
  }

  /** Empties the line. A link that `admit` refuses is left as its text. */
  take(admit: (url: string) => boolean): PhrasingContent[] {
    const runs = this.#runs;
    if (runs.length === 0) return [];
    this.#runs = [];
    const line: PhrasingContent[] = [];
    eachGroup(
      runs,
      ({ marks }) => marks.link,
      (link, runs) => {
        if (link && admit(link.url)) line.push({ type: "link", url: link.url, children: struck(runs) });
        else struck(runs, line);
      },
    );
    return line;
  }
}
