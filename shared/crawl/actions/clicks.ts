// The clicks on one page of a member. A control whose label is unknown may act by a POST that names no command, so once
// one has been clicked, the page may post only what it posted before. Next may also send a step of a form, so what it
// posts must say which part of a list it wants.
import type { Clickable, PageRequest } from "../../browser/types.ts";
import { controlActs, controlReads } from "./control.ts";
import { showsQuery } from "./graphql.ts";

/** The value of a field that says which part of a list is wanted, in a query, a form or JSON. */
const PLACE = /((?:page(?:_?(?:no|num|number|index))?|paged|offset|start|skip|from|draw|\b[p_])(?:=|":\s?"?))\d+/gi;
/** Besides those: a cursor, a count of rows, or a routine that pages, as in `Page$2` and `nextPage`. */
const NAMES_PART =
  /cursor|offset|paginat|continuation|page\W{1,4}\d|page_?(?:size|token)|next_?token|(?:next|goto|per)_?page|load_?more|\b(?:after|before|limit|(?:max|since|last)_?id)(?:=|":)/i;

export class Clicks {
  readonly #allows: (url: string) => boolean;
  /** Without their places, since the next page of a list is asked for as the first was. */
  readonly #posted = new Set<string>();
  /** It stays set, since an app may send its changes late. */
  #isInDoubt = false;
  /** The last click was on Next or the like. */
  #hasTurned = false;

  constructor(allows: (url: string) => boolean) {
    this.#allows = allows;
  }

  /** Whether the control may be clicked, which it then is. */
  admit(control: Clickable): boolean {
    if (controlActs(control)) return false;
    this.#isInDoubt ||= !controlReads(control);
    this.#hasTurned = control.intent === "turns";
    return true;
  }

  refusalOf({ url, method, body = "" }: PageRequest): string | undefined {
    if (method !== "POST" || this.#allows(url) || showsQuery(url, body)) return undefined;
    const sent = `${url} ${body}`;
    const shape = sent.replace(PLACE, "$1");
    const isStep = this.#hasTurned && shape === sent && !NAMES_PART.test(sent);
    if (!this.#isInDoubt && !isStep) this.#posted.add(shape);
    if (this.#posted.has(shape)) return undefined;
    const post = this.#isInDoubt ? "after a click on an unknown control" : "by Next that names no page";
    return `a POST ${post} may change something; if it only reads, name it in allowActions`;
  }
}
