// What stands within the content of a shop, a forum or a listing, and is not its text.
import { type Element, isTag } from "domhandler";
import { nextElementSibling, prevElementSibling } from "domutils";
import { isWithin } from "../../html/selectors/walk.ts";
import {
  BLOCKS,
  closest,
  descendants,
  hasClass,
  isHeading,
  isTop,
  oneLine,
  parentOf,
  textOf,
} from "../blocks/nodes.ts";
import { isNotes, labelOf, prune, UNSEEN, words } from "./furniture.ts";
import { hasPrice, type Kind } from "./kind.ts";
import { copiesIn, repeatedCommands } from "./repeats.ts";
import { sizeOf, total, type Weigh } from "./weigh.ts";

/** A rule that would take more of the region has found its content, and takes nothing. */
const MAX_SHARE = 0.6;
/** In characters. */
const MAX_LABEL = 30;

const POPUP = words("modal popup drawer flyout offcanvas popover dropdown newsletter");
const FILTER = words("filters? facets? sort(?:ing)? refinements?");
const ELSEWHERE = words(String.raw`related recommend\w* similar upsells? cross-sells? recently-viewed`);
const BUTTON = /(?:^|[\s_-])(?:btn|button|cta)(?:$|[\s_-])/i;
const FILE = /\.(?!html?|php|aspx?)[a-z\d]{2,4}(?:$|\?)/i;
const REVIEWS = words("reviews?");
/** Under an answer, a `post-signature` is its byline. */
const SIGNATURE = /(?<!post )\bsignature\b/;
const LEADS_ELSEWHERE =
  /^(?:related|similar|recently viewed|you (?:may|might) (?:also|like)|(?:people|customers) (?:who|also)|more (?:from|like)|explore more|frequently bought|(?:latest|recent|popular) (?:posts|articles|blogs?))\b/i;
/** The classes by which the common style sheets hide a thing, and those by which they show it on a wide screen. */
const HIDDEN = /(?:^|\s)(?:hidden|hide|d-none|is-hidden)(?:\s|$)/;
const SHOWN = /:(?:block|flex|grid|inline|table|contents)|\bd-\w\w-/;

const neighboursOf = (element: Element): Element[] =>
  [prevElementSibling(element), nextElementSibling(element)].filter((other) => other !== null);

/** It opens with a question, or follows one. */
const isAnswer = (element: Element): boolean =>
  [element.children.find(isTag), prevElementSibling(element)].some(
    (one) => one && /^\S+ \S+ \S.*\?$|？$/.test(oneLine(textOf(one))),
  );

/** Controls, and what is shown only after a click. */
function isControls(element: Element, label: string, weigh: Weigh): boolean {
  const { running, fields, choices, listed, heads } = weigh(element);
  if (heads > 0) return false;
  if (hasClass(element, HIDDEN) && !hasClass(element, SHOWN) && running + listed === 0) return !isAnswer(element);
  if (element.name === "form" || POPUP.test(label)) {
    const isBare = element.name !== "form" && running + listed === 0 && !isAnswer(element);
    if ((isBare || (fields > 0 && running < 500)) && !hasPrice(element)) return true;
  }
  return choices > 0 && running < 100 && weigh(element).images < 3 && FILTER.test(label);
}

/** A column or a strip that leads to other pages. One that stands among paragraphs is a note of the text. */
function isAside(element: Element, label: string, kind: Kind, weigh: Weigh): boolean {
  const { links, linked, prose, heads } = weigh(element);
  if (links < 2 || heads > 0) return false;
  // A recommended plan, or a report's recommendations, are mostly words of their own.
  if (ELSEWHERE.test(label)) return linked > prose / 3 || weigh(element).images > 1;
  const isColumn = element.name === "aside" || element.attribs.role === "complementary" || label.includes("sidebar");
  if (!isColumn || isNotes(element) || linked < prose / 5 || (kind === "product" && hasPrice(element))) return false;
  return !neighboursOf(element).some(({ name }) => name === "p");
}

/** A link that is drawn as a button is a command too, unless it gives a file or is one of a list. */
function isButton(element: Element, weigh: Weigh): boolean {
  const { name, attribs } = element;
  if (name !== "a" || sizeOf(element, weigh) > MAX_LABEL || !hasClass(element, BUTTON)) return false;
  const line = closest(element, ({ name }) => BLOCKS.has(name)) ?? element;
  const isApart = weigh(line).own === 0 && weigh(line).links < 4 && /^(?:div|p|section|header)$/.test(line.name);
  return isApart && !("download" in attribs) && !FILE.test(attribs.href?.replace(/^.*?\/\/[^/]*/, "") ?? "");
}

/** A label such as "Regular price" that only a screen reader says. A figure stays, and so do the words for an icon. */
const isUnseenLabel = (element: Element): boolean =>
  hasClass(element, UNSEEN) &&
  element.children.length === 1 &&
  /^\D{0,80}$/.test(textOf(element)) &&
  !closest(element, ({ name }) => name === "td" || name === "a") &&
  !neighboursOf(element).some(({ attribs }) => attribs["aria-hidden"] === "true");

/** A row of other products, each with a link, a picture and a price. */
function isShelf(element: Element, weigh: Weigh): boolean {
  if (weigh(element).images < 3) return false;
  const isCard = (card: Element): boolean =>
    weigh(card).images > 0 && weigh(card).linked > 10 && weigh(card).running < 200 && hasPrice(card);
  const cards = element.children.filter(isTag).filter(isCard);
  return cards.length >= 3 && total(cards, (card) => sizeOf(card, weigh)) > sizeOf(element, weigh) * 0.7;
}

/** The block that a heading such as "You may also like" opens. */
function ledElsewhere(heading: Element, region: Element, weigh: Weigh): Element[] {
  if (!LEADS_ELSEWHERE.test(oneLine(textOf(heading)))) return [];
  const block = closest(heading, (above) => above === region || sizeOf(above, weigh) > sizeOf(heading, weigh) + 30);
  const firstOf = (parent: Element): Element | undefined =>
    parent.children.find((child): child is Element => isTag(child) && sizeOf(child, weigh) > 0);
  if (!block || block === region || weigh(block).own > 0 || !isWithin(heading, firstOf(block) ?? region)) return [];
  return weigh(block).links > 1 && weigh(block).running < 200 * weigh(block).links ? [block] : [];
}

/** Some shops call a page of many a product too. There the first price is that of a card. */
function isOneProduct(elements: Element[], weigh: Weigh): boolean {
  const price = elements.find((element) => sizeOf(element, weigh) < MAX_LABEL && hasPrice(element));
  return price !== undefined && !closest(price, (above) => isShelf(above, weigh));
}

export function dropClutter(region: Element, kind: Kind, weigh: Weigh): void {
  const hasText = (element: Element): boolean => sizeOf(element, weigh) > 0;
  // A table's cells, and the words of a sentence, stay whatever they are called.
  const enters = (element: Element): boolean =>
    hasText(element) &&
    element.name !== "pre" &&
    (element.name !== "table" || (kind === "thread" && weigh(element).heads === 0));
  const elements = descendants(region, enters).filter(hasText);
  const blocks = elements.filter(({ name }) => (BLOCKS.has(name) || name.includes("-")) && !/^t[dhr]$/.test(name));
  const headline = elements.find(isTop);
  const labels = blocks.map(labelOf);
  const named = (name: RegExp): Element[] => blocks.filter((_, at) => name.test(labels[at] ?? ""));
  const rules = [
    blocks.filter((block, at) => isControls(block, labels[at] ?? "", weigh)),
    blocks.filter((block, at) => isAside(block, labels[at] ?? "", kind, weigh)),
    blocks.filter(isHeading).flatMap((heading) => ledElsewhere(heading, region, weigh)),
    elements.filter((element) => isButton(element, weigh) || isUnseenLabel(element)),
    copiesIn(blocks, kind === "thread", weigh),
    repeatedCommands(elements, weigh),
    kind === "thread" ? named(SIGNATURE) : [],
    // Reviews go as an article's comments do, unless they are what the page is for.
    kind === "product" && !(headline && REVIEWS.test(oneLine(textOf(headline)).toLowerCase()))
      ? named(REVIEWS).filter((block) => weigh(block).running > 150)
      : [],
    kind === "product" && isOneProduct(elements, weigh) ? blocks.filter((block) => isShelf(block, weigh)) : [],
  ];
  const most = sizeOf(region, weigh) * MAX_SHARE;
  const mayGo = (one: Element): boolean =>
    weigh(one).code === 0 && sizeOf(one, weigh) < most && !isWithin(headline, one);
  const gone = new Set(
    rules.flatMap((found) => {
      const all = new Set(found.filter(mayGo));
      const tops = [...all].filter((one) => !closest(parentOf(one), (above) => all.has(above)));
      return total(tops, (one) => sizeOf(one, weigh)) < most ? tops : [];
    }),
  );
  prune(region, (element) => gone.has(element));
}
