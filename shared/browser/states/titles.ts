// Controls whose labels are content, as the questions of an accordion are. They are all that a closed row shows.
import { wordsOf } from "../../extract/auto/next-words.ts";
import { intentOfLabel } from "./intent.ts";
import { FLAGS, kindOf, type Part, textOf, walk } from "./part.ts";

/** Without signs, since a plus may turn into a minus. */
const titleOf = (control: Part): string => wordsOf(textOf(control));

export class Titles {
  readonly #known = new Set<string>();
  /** A label that several controls have had says what they do. */
  readonly #shared = new Set<string>();

  /** Learns from controls of one kind that each have a label of their own. */
  see(state: Part): void {
    const groups = new Map<string, string[]>();
    walk(state, (part, above) => {
      if (!(part.flags & FLAGS.control)) return;
      const [kind, title] = [`${above.at(-1)?.name} ${kindOf(part)}`, titleOf(part)];
      if (!groups.get(kind)?.push(title)) groups.set(kind, [title]);
    });
    for (const group of groups.values()) {
      const titles = new Set<string>();
      for (const title of group) (titles.has(title) ? this.#shared : titles).add(title);
      if (titles.size < 2 || [...titles].some((title) => this.#shared.has(title))) continue;
      for (const title of titles) if (title && !intentOfLabel(title)) this.#known.add(title);
    }
  }

  wordsOf(control: Part): string[] {
    const title = titleOf(control);
    return this.#known.has(title) ? [title] : [];
  }
}
