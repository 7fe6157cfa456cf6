// The referrer policies that a page's markup sets, for the whole page and for single elements.
import { policyOfElement, policyOfMeta, type ReferrerPolicy } from "../../web/referrer.ts";
import type { Element } from "../page.ts";

/** By canonical URL. */
export type Policies = Record<string, ReferrerPolicy>;

/** Every way to set a policy has this word in it, so the attributes of no other tag need be read. */
export class Referrers {
  page?: ReferrerPolicy;
  readonly #markup: string;
  readonly #word = /referrer/gi;
  #next = -1;

  constructor(markup: string) {
    this.#markup = markup;
  }

  /** The policy of this tag's own addresses. Call it in the page's order. */
  read(element: Element): ReferrerPolicy | undefined {
    if (this.#next === Infinity) return undefined;
    const { start, end } = element;
    if (this.#next < start) {
      this.#word.lastIndex = start;
      this.#next = this.#word.exec(this.#markup)?.index ?? Infinity;
    }
    if (this.#next >= end) return undefined;
    const attributes = element.written;
    if (element.name !== "meta") return policyOfElement(attributes.get("rel"), attributes.get("referrerpolicy"));
    if (attributes.get("name")?.toLowerCase() === "referrer")
      this.page = policyOfMeta(attributes.get("content")) ?? this.page;
    return undefined;
  }
}
