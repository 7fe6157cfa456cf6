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

type Run = { marks: Marks; content: string | Image | Break };

const WORD_START = /^[\p{L}\p{N}\p{M}]/u;
const WORD_END = /[\p{L}\p{N}\p{M}]$/u;

function groupBy<T>(runs: Run[], key: (run: Run) => T): { key: T; runs: Run[] }[] {
  const groups: { key: T; runs: Run[] }[] = [];
  for (const run of runs) {
    const last = groups.at(-1);
    if (last && last.key === key(run)) last.runs.push(run);
    else groups.push({ key: key(run), runs: [run] });
  }
  return groups;
}

/** What two neighbours share, which is what the space between them gets. */
function shared(a: Marks, b: Marks): Marks {
  if (a.link !== b.link) return {};
  const code = a.code === b.code ? a.code : undefined;
  if (a.deleted !== b.deleted) return { link: a.link };
  return a.style === b.style ? { ...a, code } : { ...a, code, style: undefined };
}

function leaves(runs: Run[]): PhrasingContent[] {
  const kind = ({ content, marks }: Run): Image | Break | "inlineCode" | "text" =>
    typeof content !== "string" ? content : marks.code ? "inlineCode" : "text";
  return groupBy(runs, kind).map(({ key, runs }) =>
    typeof key === "string" ? { type: key, value: runs.map((run) => run.content).join("") } : key,
  );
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

function styled(runs: Run[]): PhrasingContent[] {
  const groups = groupBy(runs, ({ marks }) => marks.style);
  // A mark that could be written only by turning its neighbours into entities is dropped.
  const kept = new Map<Run, Marks["style"]>();
  groups.forEach((group, index) => {
    const [before, after] = [groups[index - 1], groups[index + 1]];
    const fits =
      canMark(group.runs[0], before?.runs.at(-1), "start") && canMark(group.runs.at(-1), after?.runs[0], "end");
    if (!fits || before?.key) group.key = undefined;
    for (const run of group.runs) kept.set(run, group.key);
  });
  return groupBy(runs, (run) => kept.get(run)).flatMap(({ key, runs }) =>
    key ? { type: key, children: leaves(runs) } : leaves(runs),
  );
}

function struck(runs: Run[]): PhrasingContent[] {
  return groupBy(runs, ({ marks }) => Boolean(marks.deleted)).flatMap(({ key, runs }) =>
    key ? [{ type: "html", value: "<del>" }, ...styled(runs), { type: "html", value: "</del>" }] : styled(runs),
  );
}

/** Collects a paragraph, collapsing white space as a browser does. */
export class Line {
  #runs: Run[] = [];
  /** What stands between the last run and the next, if there is a next. */
  #gap: " " | "\n" | undefined;

  text(text: string, marks: Marks): void {
    const words = text.trim();
    if (text && text.trimStart() !== text) this.#gap ??= " ";
    if (!words) return;
    this.add(words.replace(/\s+/g, " "), marks);
    if (text.trimEnd() !== text) this.#gap = " ";
  }

  add(content: string | Image, marks: Marks): void {
    const last = this.#runs.at(-1);
    if (last && this.#gap === " ") this.#runs.push({ content: " ", marks: shared(last.marks, marks) });
    if (last && this.#gap === "\n") this.#runs.push({ content: { type: "break" }, marks: {} });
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
    return groupBy(runs, ({ marks }) => marks.link).flatMap(({ key, runs }) =>
      key && admit(key.url) ? { type: "link", url: key.url, children: struck(runs) } : struck(runs),
    );
  }
}
