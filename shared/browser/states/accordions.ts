// The headings of an accordion look like tabs. But a tab's panel lies beyond all tabs, and a heading's among them.
import { FLAGS, kindOf, type Part, walk } from "./part.ts";

/** What a list shows from its first control of this kind to its last, besides those. */
function wordsAmong({ children }: Part, kind: string): string {
  const shown = children.map((child) => {
    const found = { hasControl: false, words: [] as string[] };
    walk(child, (part) => {
      const isControl = (part.flags & FLAGS.control) !== 0 && kindOf(part) === kind;
      found.hasControl ||= isControl;
      if (!isControl && part.children.length === 0) found.words.push(...part.words);
      return !isControl;
    });
    return found;
  });
  const marks = shown.map(({ hasControl }) => hasControl);
  return shown
    .slice(marks.indexOf(true), marks.lastIndexOf(true) + 1)
    .flatMap(({ words }) => words)
    .join("\n");
}

export class Accordions {
  /** The last heading's panel may lie beyond them all, so it is known by the others. */
  readonly #known = new Set<string>();

  /** The accordion, if the click that led to `state` was on one of its headings. `path` leads to that control. */
  around(path: Part[], rows: number[], state: Part): Part | undefined {
    const control = path.at(-1);
    const depth = path.findIndex((part) => part === control || rows.includes(part.id)) - 1;
    const list = path[depth];
    if (!list || !control?.key) return undefined;
    // By its place, since it may have been built anew.
    let after: Part | undefined = state;
    for (let at = 0; at < depth; at++) after = after?.children[path[at]?.children.indexOf(path[at + 1] as Part) ?? -1];
    const [kind, name] = [kindOf(control), path.map(kindOf).join()];
    if (after && wordsAmong(list, kind) !== wordsAmong(after, kind)) this.#known.add(name);
    return this.#known.has(name) ? list : undefined;
  }
}
