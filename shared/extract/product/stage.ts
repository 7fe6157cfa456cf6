// The part of a page that is about its own product: what lies near the title, and belongs to no other product.
import { type Element, isTag } from "domhandler";
import { isHidden } from "../fields/text.ts";
import { type Heading, likeness, oneLine, type Shown } from "./shown.ts";

const ELSEWHERE =
  /related|recommend|similar|up-?sell|cross-?sell|also[-_]?(?:like|bought|viewed)|recently|accessor(?:y|ies)[-_]|carousel|swiper|slick-|mini-?(?:cart|basket)|cart-?drawer|(?:^|[\s_-])(?:footer|mega-?menu|navbar|modal|popup|announcement\w*|reviews?-?(?:list|item)|product-?card|product-?tile)(?:$|[\s_-])/i;
const HIDDEN = /(?:^|\s)(?:hidden|hide|d-none|is-hidden)(?:\s|$)/;
const SHOWN_WHEN_WIDE = /(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid)/;
/** A pattern's hits beyond so many are on a page that lists products. */
const MAX_HITS = 200;

export const namesOf = ({ attribs }: Element): string =>
  `${attribs.class ?? ""} ${attribs.id ?? ""} ${attribs.itemprop ?? ""} ${attribs["data-testid"] ?? attribs["data-test"] ?? ""}`;

const parentOf = ({ parent }: Element): Element | undefined => (parent && isTag(parent) ? parent : undefined);

const isInLink = (element: Element | undefined): boolean =>
  element !== undefined && (element.name === "a" || isInLink(parentOf(element)));

export interface Hit {
  match: RegExpExecArray;
  element: Element;
  at: number;
  /** In characters after the title, or if negative before it. */
  distance: number;
  /** It and the elements around it that do not hold the title too, the innermost first. */
  path: Element[];
  hidden: boolean;
  /** It belongs to another product, or to the site. */
  foreign: boolean;
}

/** The heading that names the page's subject. `name` is what the page's data calls it. */
function titleOf(shown: Shown, name: string | undefined): Heading | undefined {
  const said = name ?? shown.meta.get("og:title") ?? shown.title;
  const isCrowded = shown.headings.filter(({ element }) => element.name === "h1").length > 3;
  const scoreOf = ({ element, text }: Heading): number => {
    const covers = Math.min(1, (2 * text.length) / (said.length || 1));
    const alike = text.length > 300 ? 0 : likeness(text, said) * covers;
    // Of two that hold the name, the one with less besides is the title.
    const exact = alike * (1 - Math.max(0, 1 - said.length / text.length) / 4);
    return element.name === "h1" ? (isCrowded ? 0.05 : 0.45) + exact : alike > 0.7 ? exact : 0;
  };
  const scored = shown.headings
    .filter(({ text, element }) => text && (element.name === "h1" || !isInLink(element)))
    .map((heading) => ({ heading, score: scoreOf(heading) }));
  const best = scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score)[0]?.heading;
  if (best && likeness(best.text, said) > 0.3) return best;
  // Some shops write the name in no heading at all. A short `title` may be only the shop's own name.
  const text = oneLine(said.split(/ [|–—-] /)[0] ?? "");
  const at = text.length > (name || !best ? 5 : 25) ? shown.text.indexOf(text) : -1;
  return at < 0 ? best : { element: shown.elementAt(at), at, text };
}

export class Stage {
  readonly shown: Shown;
  readonly title?: Heading;
  readonly url: URL;
  readonly #aroundTitle = new Set<Element>();
  readonly #foreign = new Map<Element, boolean>();

  constructor(shown: Shown, url: string, name?: string) {
    this.shown = shown;
    this.url = new URL(url);
    this.title = titleOf(shown, name);
    for (let at = this.title?.element; at; at = parentOf(at)) this.#aroundTitle.add(at);
  }

  #isForeign(element: Element): boolean {
    let known = this.#foreign.get(element);
    if (known === undefined) {
      const { name, attribs } = element;
      const href = name === "a" && /^(?!#|javascript:)./i.test(attribs.href ?? "") ? attribs.href : undefined;
      const path = href && URL.parse(href, this.shown.markup.base)?.pathname;
      known = path
        ? path !== this.url.pathname && !/cart|basket|checkout|buy/i.test(href)
        : name === "footer" || name === "nav" || ELSEWHERE.test(namesOf(element));
      this.#foreign.set(element, known);
    }
    return known;
  }

  /** The matches of a global pattern from so many characters before the title to so many after it. */
  *hits(pattern: RegExp, before: number, after: number): Generator<Hit> {
    const middle = this.title?.at ?? 0;
    const start = Math.max(0, middle - before);
    let left = MAX_HITS;
    for (const match of this.shown.text.slice(start, middle + after).matchAll(pattern)) {
      if (!left--) return;
      const at = start + match.index;
      const element = this.shown.elementAt(at);
      const path: Element[] = [];
      for (let one: Element | undefined = element; one && !this.#aroundTitle.has(one); one = parentOf(one))
        path.push(one);
      const hidden = path.some((one) => {
        const names = one.attribs.class ?? "";
        return isHidden(one) || (HIDDEN.test(names) && !SHOWN_WHEN_WIDE.test(names));
      });
      const distance = at < middle ? at - middle : Math.max(0, at - middle - (this.title?.text.length ?? 0));
      yield { match, element, at, distance, path, hidden, foreign: path.some((one) => this.#isForeign(one)) };
    }
  }
}
