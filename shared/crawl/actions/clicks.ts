// The clicks on one page of a member. A control whose label is unknown may act by a POST that names no command, so once
// one has been clicked, the page may post only what it posted before.
import type { Clickable, PageRequest } from "../../browser/types.ts";
import { controlActs, controlReads } from "./control.ts";
import { showsQuery } from "./graphql.ts";

/** The value of a field that says which part of a list is wanted, in a query, a form or JSON. */
const PLACE = /((?:page(?:_?(?:no|num|number|index))?|paged|offset|start|skip|from|draw|\b[p_])(?:=|":\s?"?))\d+/gi;

export class Clicks {
  readonly #allows: (url: string) => boolean;
  /** Without their places, since the next page of a list is asked for as the first was. */
  readonly #posted = new Set<string>();
  /** It stays set, since an app may send its changes late. */
  #isInDoubt = false;

  constructor(allows: (url: string) => boolean) {
    this.#allows = allows;
  }

  /** Whether the control may be clicked, which it then is. */
  admit(control: Clickable): boolean {
    if (controlActs(control)) return false;
    this.#isInDoubt ||= !controlReads(control);
    return true;
  }

  refusalOf({ url, method, body = "" }: PageRequest): string | undefined {
    if (method !== "POST" || this.#allows(url) || showsQuery(url, body)) return undefined;
    const shape = `${url} ${body}`.replace(PLACE, "$1");
    if (!this.#isInDoubt) this.#posted.add(shape);
    return this.#posted.has(shape)
      ? undefined
      : "a POST after a click on an unknown control may change something; if it only reads, name it in allowActions";
  }
}
