// All that a page has shown. Its states are merged into one tree, for its links and its text. Where a click replaces
// something, a new view begins, and each view is kept apart too. Items are read from those, so none mixes two records.
import { hash } from "node:crypto";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { View, ViewCause, Views } from "../../html/syntax/views.ts";
import { Accordions } from "./accordions.ts";
import { contentOf, Reader } from "./content.ts";
import { intentOf, labelOf } from "./intent.ts";
import { type Cause, STUB } from "./judge.ts";
import { type Effect, Merge } from "./merge.ts";
import { charactersOf, copyOf, FLAGS, isElement, type Part, walk } from "./part.ts";
import type { Turn } from "./turns.ts";
import { writeHtml } from "./write.ts";

/** What leads to a state: a step of scrolling, a click, or a control's first click. */
export interface Action extends Partial<Pick<Turn, "role" | "rows">> {
  /** The id of the element that is scrolled or clicked. */
  id?: number;
  kind: "scroll" | "click" | "first click";
  isUpward?: boolean;
}

interface OpenView {
  cause: ViewCause;
  /** The merged tree itself, until a second view begins. */
  tree: Part;
  /** One that only shows an earlier state again is not kept. */
  isNew: boolean;
  /** The look of the state before it, if it only added to that. */
  grownFrom?: string;
}

const MAX_COUNTS = 2;

function pathTo(state: Part, id: number | undefined): Part[] {
  let path: Part[] = [];
  walk(state, (part, above) => {
    if (part.id === id) path = [...above, part];
  });
  return path;
}

/** A control that is the only one in its row, or that goes once it is clicked, reveals something beside it. */
function masksNear(path: Part[], isGone: boolean): number[] {
  const near = path.findLast(({ isRow }) => isRow) ?? (isGone ? path.at(-2) : undefined);
  const parts: Part[] = [];
  if (near) walk(near, (part) => isElement(part) && parts.push(part));
  return parts.filter(({ flags }) => flags & FLAGS.control).length === 1 ? parts.map(({ id }) => id) : [];
}

function countsOf(words: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

/** Whether `next` lacks something that `last` has outside the `spared` elements. A text that was cut short is no loss. */
function loses(last: Part, next: Part, spared: Set<number>): boolean {
  const allIn = ({ words, pictures }: Part): string[] => [...words, ...pictures];
  const [had, has] = [countsOf(allIn(last)), countsOf(allIn(next))];
  const within: string[][] = [];
  walk(last, (part) => !(spared.has(part.id) && within.push(allIn(part))));
  const excused = countsOf(within.flat());
  const lost = [...had].flatMap(([word, count]) =>
    count > Math.max(has.get(word) ?? 0, excused.get(word) ?? 0) && !STUB.test(word) ? word : [],
  );
  return lost.length > 0 && !areCounts(lost, last, next);
}

const rowCount = ({ isRow, key, children }: Part): number =>
  children.reduce((sum, child) => sum + rowCount(child), isRow && key ? 1 : 0);

/** "Showing 20 of 57" moves on as its list grows. */
function areCounts(lost: string[], last: Part, next: Part): boolean {
  const bare = (word: string): string => word.replace(/\d+/g, "0");
  if (lost.length > MAX_COUNTS || rowCount(next) <= rowCount(last)) return false;
  const [was, is] = [countsOf(last.words.map(bare)), countsOf(next.words.map(bare))];
  // A row's own number would have come more often with the new rows.
  return lost.every((word) => /\d/.test(word) && was.get(bare(word)) === is.get(bare(word)));
}

/** The same for two states that show the same. */
function lookOf(state: Part): string {
  const hidden: string[] = [];
  walk(state, (part) => part.shown || !hidden.push(part.key));
  return hash("sha1", [state.key, ...state.pictures, ...hidden].join("\n"));
}

export class States {
  readonly merged: Part;
  /** The last state as it came. The next merge may change it. */
  last: Part;
  /** About as many as the merged tree has as HTML. */
  characters: number;
  /** Of the views that have ended. */
  viewCharacters = 0;
  readonly #reader = new Reader();
  readonly #accordions = new Accordions();
  readonly #looks = new Set<string>();
  /** The labels of controls that have replaced something. Such a one may go at the last record. */
  readonly #pagers = new Set<string | undefined>();
  #look: string;
  #hasFilled = false;
  readonly #ended: { cause: ViewCause; packed: Buffer }[] = [];
  #view: OpenView;

  /** `earlier` is the same page a moment before, which shows what changes by itself. */
  constructor(first: Part, earlier?: Part) {
    if (earlier) this.#reader.learnTicking(earlier, first);
    this.#reader.measure(first);
    this.merged = this.last = first;
    this.characters = charactersOf(first);
    this.#look = lookOf(first);
    this.#looks.add(this.#look);
    this.#view = { cause: "unknown", tree: first, isNew: true };
  }

  add(state: Part, { id, kind, role, rows = [], isUpward = false }: Action = { kind: "scroll" }): Effect {
    this.#reader.measure(state);
    const [look, path] = [lookOf(state), pathTo(this.last, id)];
    const byClick = kind !== "scroll";
    const [control, after] = byClick ? [path.at(-1), pathTo(state, id).at(-1)] : [];
    const accordion = role === "choice" ? this.#accordions.around(path, rows, state) : undefined;
    const intent = accordion ? "unfolds" : intentOf(control);
    const label = control && labelOf(control);
    const stays = label !== undefined && hasControl(state, label);
    const mayUnmask = role === "row" ? intent !== "turns" : intent === "unfolds" && !stays && !accordion;
    const masks = new Set(kind === "first click" && mayUnmask ? masksNear(path, !after?.shown) : []);
    const counts = countsOf(contentOf(state));
    const around = new Set(path.map((part) => part.id));
    const byTab = role === "choice" && !intent;
    const cause: Cause = {
      around,
      masks,
      intent,
      byClick,
      byTab,
      isUpward,
      isUnique: (word) => counts.get(word) === 1,
    };

    // What opens something says so, or goes or says another thing afterwards. Any other may be a Next.
    const opens = intent ? intent === "unfolds" : role === "row" || !(stays || this.#pagers.has(label));
    const spared = accordion ? new Set([accordion.id]) : role === "row" ? new Set(rows) : masks;
    const isChange = byClick && look !== this.#look;
    const hasLost = isChange && loses(this.last, state, spared);
    const replaces = isChange && (!opens || hasLost);
    const isNew = replaces && !this.#looks.has(look);
    const view = this.#view;
    if (replaces) {
      // What a second click takes back again was opened.
      if (view.cause === "unknown" && view.grownFrom === look) [view.cause, this.#hasFilled] = ["unfolds", true];
      this.#endView();
      this.#pagers.add(label);
      const grownFrom = hasLost ? undefined : this.#look;
      this.#view = { cause: intent ?? (byTab ? "unfolds" : "unknown"), tree: copyOf(state), isNew, grownFrom };
    }
    const own = replaces || view.tree === this.merged ? undefined : new Merge(view.tree, copyOf(state), cause);
    const merge = new Merge(this.merged, state, cause);
    if (!replaces && (own ?? merge).added) this.#hasFilled = view.isNew = true;
    [this.last, this.#look] = [state, look];
    this.#looks.add(look);
    this.characters += merge.characters;
    // A record may be new though each of its fields has been seen in another.
    const { added, removed, dropped } = merge;
    return { added: added || (isNew && (role !== "row" || intent === "turns")), removed, dropped };
  }

  #endView(): void {
    const { cause, tree, isNew } = this.#view;
    if (!isNew) return;
    const html = writeHtml(tree, false);
    this.viewCharacters += html.length;
    this.#ended.push({ cause, packed: deflateRawSync(html, { level: 1 }) });
  }

  /** Call it once, at the end. Undefined if the merged tree is the only view. */
  views(): Views | undefined {
    if (this.#view.tree === this.merged) return undefined;
    this.#endView();
    const ended = this.#ended;
    function* views(): Generator<View> {
      for (const { cause, packed } of ended) yield { cause, html: inflateRawSync(packed).toString() };
    }
    return { live: this.#hasFilled || this.#reader.hasClocks, views: views() };
  }
}

function hasControl(state: Part, label: string): boolean {
  let found = false;
  walk(state, (part) => {
    found ||= part.shown && (part.flags & FLAGS.control) !== 0 && labelOf(part) === label;
  });
  return found;
}
