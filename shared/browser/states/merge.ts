// One tree with all that some states showed, each thing once and in order.
import { type Cause, isNextRecord, isPartOf, judge, STUB, type Verdict } from "./judge.ts";
import { attributeOf, COMMENT, charactersOf, FLAGS, isElement, kindOf, type Part, TEXT, walk } from "./part.ts";
import type { Siblings } from "./records.ts";

/** A part of the merged tree. Its `words` are those of its fullest recent state. */
interface Kept extends Part {
  children: Kept[];
  /** The keys that it had before. */
  keys?: Set<string>;
  /** The last state did not have it. */
  isGone?: boolean;
  /** It has been found to hold things that replace each other. */
  isHolder?: boolean;
}

/** What a state did to the page. */
export interface Effect {
  /** It showed something that no earlier state did. */
  added: boolean;
  /** Something that the state before it showed has gone. */
  removed: boolean;
  /** That was a row of a list, and not just its last, which may be a "More". */
  dropped: boolean;
}

type Pairs = Map<Part, { old: Kept; verdict: Verdict }>;

const isSeparator = ({ name, key }: Part): boolean => !key && (name === TEXT || name === "br" || name === "hr");

const isSame = (old: Part, next: Part): boolean => isPartOf(old, next) || isPartOf(next, old);

function isOtherLink(old: Part, next: Part): boolean {
  const href = old.name === "a" && !(old.flags & FLAGS.control) ? attributeOf(old, "href") : undefined;
  return href !== undefined && href !== attributeOf(next, "href") && old.words.includes(href);
}

/**
 * What stays of an element that a click filled anew: its link, or a sentence that was no mask. It goes last in the
 * parent, so that rules find the new value where they would.
 */
function remnantOf(old: Kept, next: Part): Kept[] {
  const [word = ""] = old.words;
  if (next.words.some((other) => other.startsWith(word))) return [];
  const gone = { ...old, id: 0, flags: 0, children: [], isGone: true };
  if (old.name === "a") return word === attributeOf(old, "href") ? [{ ...gone, attributes: ["href", word] }] : [];
  const isSentence = /^(?:p|div|span|blockquote)$/.test(old.name) && /\S+ \S+ \S/.test(word) && !STUB.test(word);
  return isSentence ? [{ ...gone, name: TEXT, text: ` ${word}` }] : [];
}

/** Gives out each of `olds` once, in their order, to parts that have one of its names. */
function pairBy(
  olds: Set<Kept>,
  nexts: Set<Part>,
  namesOf: (part: Kept) => string[],
  take: (old: Kept, next: Part) => boolean,
): void {
  if (!olds.size || !nexts.size) return;
  const waiting = new Map<string, Kept[]>();
  for (const old of [...olds].reverse())
    for (const name of namesOf(old)) if (!waiting.get(name)?.push(old)) waiting.set(name, [old]);
  for (const next of nexts) {
    const queue = waiting.get(namesOf(next)[0] ?? "") ?? [];
    let old = queue.pop();
    while (old && !olds.has(old)) old = queue.pop();
    if (!old || !take(old, next)) continue;
    olds.delete(old);
    nexts.delete(next);
  }
}

/** Takes a state into a tree. The tree then holds parts of the state. */
export class Merge implements Effect {
  added = false;
  removed = false;
  dropped = false;
  /** Of what it added. */
  characters = 0;
  readonly #cause: Cause;
  /** Of the new state's elements, by id. */
  readonly #keys = new Map<number, string>();
  /** What is being merged lies in a row that has been found to be the same. */
  #isInSameRow = false;

  constructor(tree: Part, state: Part, cause: Cause) {
    this.#cause = cause;
    walk(state, ({ id, key }) => id && this.#keys.set(id, key));
    this.#into(tree, state, state.key || !tree.key ? "holder" : "shrunk");
  }

  #into(old: Kept, next: Part, verdict: Verdict): void {
    old.isGone = false;
    old.id = next.id;
    old.isHolder ||= verdict === "holder" && !old.isRow;
    if (next.key !== old.key) old.keys = (old.keys ?? new Set()).add(old.key).add(next.key);
    if (verdict !== "shrunk") {
      const { text, words, pictures, key } = next;
      Object.assign(old, { text, words, pictures, key, isRow: old.isRow || next.isRow });
      if (next.shown || !old.shown) Object.assign(old, { attributes: next.attributes, flags: next.flags });
    }
    if (!old.key) Object.assign(old, next);
    if (!next.key) return;
    this.added ||= next.shown && !old.shown;
    this.removed ||= old.shown && !next.shown && old.isRow;
    old.shown ||= next.shown;
    if (verdict === "updated") old.children = next.children;
    else if (old.children.length || next.children.length) {
      const outer = this.#isInSameRow;
      if (old.isRow) this.#isInSameRow = true;
      old.children = this.#children(old.children, next.children);
      this.#isInSameRow = outer;
    }
  }

  /** Takes what equal content has paired, and what is left on each side. */
  #siblings(kept: Kept[], children: Part[], pairs: Pairs, olds: Set<Kept>): (old: Kept, next: Part) => Siblings {
    const { around, byClick, isUnique } = this.#cause;
    const staying = new Set<Part>([...pairs].flatMap(([next, { old }]) => [old, next]));
    const places = new Map<Part, number>();
    for (const parts of [kept, children]) {
      let place = 0;
      for (const part of parts) places.set(part, staying.has(part) ? place++ : place);
    }
    const changed = [...olds].filter(({ isRow, key }) => isRow && key);
    const fresh = children.filter((part) => part.key && !staying.has(part));
    // A search, since most lists that are replaced show it in their first row.
    const findGone = (among: Kept[]): boolean =>
      among.some((old) => !around.has(old.id) && !fresh.some((next) => isSame(old, next)));
    let isAnyGone: boolean | undefined;
    let isAnyReused: boolean | undefined;
    let isAnyRecycled: boolean | undefined;
    const isRecycled = (old: Kept): boolean => {
      const next = fresh.find(({ id }) => id === old.id);
      const keepsName = next?.words.some((word) => isUnique(word) && old.words.includes(word));
      return next !== undefined && !keepsName && !isSame(old, next);
    };
    const areSteady =
      this.#isInSameRow ||
      kept.some(({ id, isRow, key }) => isRow && key && around.has(id)) ||
      [...pairs.keys()].filter(({ isRow }) => isRow).length > changed.length;
    return (old, next) => ({
      areSteady,
      get areRecycled() {
        isAnyRecycled ??= changed.some(isRecycled);
        return isAnyRecycled;
      },
      get areReplaced() {
        if (places.get(old) !== places.get(next)) return true;
        if (byClick || old.id !== next.id) isAnyGone ??= findGone(changed);
        else {
          // Rows that scroll away say nothing of one that keeps its element, unless theirs are used again.
          isAnyReused ??= findGone(changed.filter(({ id }) => fresh.some((part) => part.id === id)));
          return isAnyReused;
        }
        return isAnyGone;
      },
    });
  }

  /** Equal content comes first, wherever it has moved. What is left is held against what was in its place. */
  #pair(kept: Kept[], children: Part[]): Pairs {
    const pairs: Pairs = new Map();
    const [olds, nexts] = [new Set(kept), new Set(children)];
    const equal = (old: Kept, next: Part): boolean =>
      Boolean(pairs.set(next, { old, verdict: old.key === next.key || !isPartOf(next, old) ? "grown" : "shrunk" }));
    const judged = (old: Kept, next: Part): boolean => {
      // Lines between rows are all alike, and so say nothing of where a new row belongs.
      if (!old.key && !next.key && (isSeparator(old) || old.isRow)) return true;
      if (isOtherLink(old, next)) return true;
      let verdict = judge(old, next, this.#cause, siblingsOf(old, next));
      if (verdict === "another" && old.isHolder) {
        old.isHolder = !isNextRecord(old, next, this.#cause);
        if (old.isHolder) verdict = "holder";
      }
      if (verdict !== "another") pairs.set(next, { old, verdict });
      return true;
    };
    const keysOf = ({ name, key, keys }: Kept): string[] =>
      key ? [key, ...(keys ?? [])].map((each) => name + each) : [];
    pairBy(olds, nexts, ({ id, key }) => (id && key ? [`${id} ${key}`] : []), equal);
    pairBy(olds, nexts, keysOf, equal);
    // Comments mark where a list or a shadow tree begins and ends.
    pairBy(olds, nexts, ({ name, text }) => (name === COMMENT ? [`!${text}`] : []), equal);
    for (const old of olds) if (old.isGone && !old.isHolder) olds.delete(old);
    if (!olds.size || !nexts.size) return pairs;
    const siblingsOf = this.#siblings(kept, children, pairs, olds);
    pairBy(olds, nexts, ({ id }) => (id ? [String(id)] : []), judged);
    pairBy(olds, nexts, (part) => (isElement(part) || part.key ? [kindOf(part)] : []), judged);
    // Built anew, and with another class.
    pairBy(
      olds,
      nexts,
      ({ name, key }) => (key ? [name] : []),
      (old, next) => isSame(old, next) && judged(old, next),
    );
    return pairs;
  }

  #children(kept: Kept[], children: Part[]): Kept[] {
    const pairs = this.#pair(kept, children);
    const paired = new Set([...pairs.values()].map(({ old }) => old));
    // What has no content is as the last state has it, and what has moved to another parent is kept there.
    const isLeft = (old: Kept): boolean =>
      Boolean(old.key) && !paired.has(old) && (old.isHolder || this.#keys.get(old.id) !== old.key);
    const left = new Set(kept.filter(isLeft));
    const firstGoing = kept.findIndex((old) => left.has(old) && old.isRow && !old.isGone);
    this.dropped ||= firstGoing >= 0 && firstGoing < kept.findLastIndex(({ isRow, isGone }) => isRow && !isGone);
    for (const old of left) {
      this.removed ||= !old.isGone;
      old.isGone = true;
    }
    const remnants: Kept[] = [];
    const merged = children.map((next): Kept => {
      const { old, verdict } = pairs.get(next) ?? {};
      if (old && verdict === "updated" && this.#cause.byClick) remnants.push(...remnantOf(old, next));
      if (old && verdict) this.#into(old, next, verdict);
      else if (next.key) {
        this.added = true;
        this.characters += charactersOf(next);
      }
      return old ?? next;
    });
    merged.push(...remnants);
    if (left.size === 0) return merged;

    // Something new goes before what follows it in its state, but a row goes after all rows that have gone.
    const lastGone = kept.findLastIndex((old) => left.has(old) && old.isRow);
    // On the way up, it goes before those that it has pushed out.
    const amongRows = (place: number): number =>
      this.#cause.isUpward ? Math.min(place, firstGoing < 0 ? place : firstGoing) : Math.max(place, lastGone + 1);
    const places = new Map(kept.flatMap((old, at) => (paired.has(old) ? [[old, at]] : [])));
    const before = Array.from({ length: kept.length + 1 }, (): Kept[] => []);
    let place = kept.length;
    for (const part of merged.toReversed()) {
      if (places.has(part)) place = places.get(part) as number;
      else before[part.isRow ? amongRows(place) : place]?.push(part);
    }
    const stays = (old: Kept, at: number): boolean =>
      paired.has(old) || left.has(old) || (isSeparator(old) && left.has(kept[at - 1] as Kept));
    return before.flatMap((added, at) => {
      const old = kept[at];
      return old && stays(old, at) ? [...added.reverse(), old] : added.reverse();
    });
  }
}
