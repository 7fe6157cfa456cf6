// Which match of `click` is clicked next. Each gets a turn, and more for as long as it adds something.
import { type Intent, intentOf } from "./intent.ts";
import { attributeOf, FLAGS, isElement, kindOf, type Part, textOf, walk } from "./part.ts";

/**
 * A control of a `row` opens its details, and goes with the row. A `lone` one is Next or More. A `choice` is one of
 * several that replace the whole view, as tabs do. So they are clicked in this order, and none is lost to a later one.
 */
const ORDER = ["row", "lone", "choice"] as const;

export interface Turn {
  id: number;
  /** As the last state had it. */
  part: Part;
  /** Another of its kind has the same label, as the buttons of rows do and tabs do not. */
  hasTwin: boolean;
  role: (typeof ORDER)[number];
  /** By which it is known again if it is built anew. */
  name: string;
  label: string;
  /** The words by which its row is known. */
  about: string[];
  /** The ids of its row, and of the rows of the others of its kind. */
  rows: number[];
  clicks: number;
  /** Its last click added nothing. */
  isSpent: boolean;
}

/** A match of `click`. */
export interface Clickable {
  /** Itself, and then the elements in it, with their attributes. */
  elements: { name: string; written: Map<string, string> }[];
  text: string;
  /** It is one of several that replace the view, as tabs do. */
  isChoice: boolean;
  intent?: Intent;
}

interface Control {
  part: Part;
  above: Part[];
  kind: string;
}

function groupsOf(state: Part): Control[][] {
  const groups = new Map<string, Control[]>();
  walk(state, (part, above) => {
    if (!(part.flags & FLAGS.control)) return;
    const kind = `${above.at(-1)?.name} ${kindOf(part)}`;
    const control = { part, above: [...above], kind };
    if (!groups.get(kind)?.push(control)) groups.set(kind, [control]);
  });
  return [...groups.values()];
}

/** For each of a group, the largest part that holds no other of them. */
function rowsOf(group: Control[]): (Part | undefined)[] {
  const counts = new Map<Part, number>();
  for (const { above } of group) for (const part of above) counts.set(part, (counts.get(part) ?? 0) + 1);
  return group.map(({ above }) =>
    group.length > 1 ? above.find((each) => counts.get(each) === 1) : above.findLast(({ isRow }) => isRow),
  );
}

export function clickableOf({ part, role, hasTwin }: Turn): Clickable {
  const elements: Clickable["elements"] = [];
  walk(part, (each) => {
    const { name, attributes } = each;
    const pairs = attributes.flatMap((key, at): [string, string][] =>
      at % 2 ? [] : [[key, attributes[at + 1] ?? ""]],
    );
    if (isElement(each)) elements.push({ name, written: new Map(pairs) });
  });
  return { elements, text: textOf(part), isChoice: role === "choice" && !hasTwin, intent: intentOf(part) };
}

export class Turns {
  readonly #known = new Set<Turn>();
  #usable: Turn[] = [];
  #current: Turn | undefined;

  /** Takes each new state. */
  see(state: Part): void {
    const groups = groupsOf(state);
    const present = new Set(groups.flat().map(({ part }) => part.id));
    const byId = new Map<number, Turn>();
    const absent = new Map<string, Turn[]>();
    for (const turn of this.#known) {
      if (present.has(turn.id)) byId.set(turn.id, turn);
      else if (!absent.get(turn.name)?.push(turn)) absent.set(turn.name, [turn]);
    }
    this.#usable = groups.flatMap((group) => {
      const holders = rowsOf(group);
      const ids = holders.flatMap((row) => row?.id ?? []);
      const rows = group.map(({ part }, at) => holders[at]?.words.filter((word) => !part.words.includes(word)) ?? []);
      const uses = new Map<string, number>();
      for (const word of rows.flatMap((words) => [...new Set(words)])) uses.set(word, (uses.get(word) ?? 0) + 1);
      // The pagers above and below a list read alike, and are no rows.
      const differ = new Set(rows.map(String)).size > 1;
      const labels = group.map(({ part }) => textOf(part).trim().slice(0, 100));
      return group.flatMap(({ part, kind }, at) => {
        const words = rows[at] ?? [];
        const label = labels[at] ?? "";
        const isTwin = labels.indexOf(label) !== labels.lastIndexOf(label);
        // A row may have no word that is its own, as in a table of sizes and colours.
        const unique = words.find((word) => uses.get(word) === 1);
        const about = unique === undefined ? (isTwin && differ ? words : []) : [unique];
        const name = `${kind} ${label} ${about}`;
        const role = group.length === 1 ? "lone" : about.length ? "row" : "choice";
        // An element may be used again for another row, or for another page's number.
        const isStill = (turn: Turn): boolean =>
          role === "lone" && turn.role === "lone"
            ? true
            : turn.about.length
              ? turn.about.every((word) => words.includes(word))
              : turn.label === label;
        const own = byId.get(part.id);
        if (own && !isStill(own)) own.id = 0;
        const turn = own?.id
          ? own
          : (absent.get(name)?.shift() ?? { role, name, label, about, clicks: 0, isSpent: false });
        const hasTwin = role === "choice" && isTwin;
        const known: Turn = Object.assign(turn, { id: part.id, part, hasTwin, rows: ids });
        this.#known.add(known);
        // Another click would only close it.
        const isOpen = known.clicks > 0 && group.length > 1 && attributeOf(part, "aria-expanded") === "true";
        return part.flags & FLAGS.usable && !isOpen ? known : [];
      });
    });
  }

  /** While there is more to scroll over, only the rows' controls are due, since a row may soon be dropped. */
  next(isScrolling: boolean): Turn | undefined {
    const due = this.#usable.filter(({ isSpent }) => !isSpent);
    for (const role of isScrolling ? ORDER.slice(0, 1) : ORDER) {
      const turns = due.filter((turn) => turn.role === role);
      const fresh = turns.find(({ clicks }) => clicks === 0);
      // A second click may close a row, and hide the controls in it. Any other is followed to its end first.
      const turn = role === "row" ? fresh : (turns.find((each) => each === this.#current) ?? fresh);
      if (turn ?? turns[0]) return turn ?? turns[0];
    }
    return undefined;
  }

  clicked(turn: Turn, added: boolean): void {
    turn.clicks++;
    turn.isSpent = !added;
    this.#current = turn;
    if (added && turn.role === "choice") this.revive();
  }

  /** After a change of view, or more scrolling, a Next that had come to its end may have more to show. */
  revive(): void {
    for (const turn of this.#known) if (turn.role === "lone") turn.isSpent = false;
  }
}
