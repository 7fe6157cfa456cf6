// What stands within the content of a shop, a forum or a listing, and is not its text.
import { type Element, isTag } from "domhandler";
import { isWithin } from "../../html/selectors/walk.ts";
import {
  ancestorsOf,
  BLOCKS,
  closest,
  descendants,
  isHeading,
  isTop,
  oneLine,
  parentOf,
  textOf,
} from "../blocks/nodes.ts";
import { isButton, isControls, isSecondAlt, isUnseenLabel, MAX_LABEL } from "./controls.ts";
import { isNotes, prune } from "./furniture.ts";
import { COMMENTS, type Kind } from "./kind.ts";
import { labelOf, toProfile, words } from "./names.ts";
import { copiesIn, echoesIn, repeatedCommands } from "./repeats.ts";
import { neighboursOf, peersOf } from "./screens.ts";
import { hasPrice } from "./values.ts";
import { sizeOf, total, type Weigh } from "./weigh.ts";

/** A rule that would take more of the region has found its content, and takes nothing. */
const MAX_SHARE = 0.6;

const ELSEWHERE = words(String.raw`related recommend\w* similar upsells? cross-sells? recently-viewed`);
const REVIEWS = words("reviews?");
/** What a forum adds to the posts. Under an answer, a `post-signature` is its byline. */
const TRIMMINGS = /(?<!post )\bsignature\b|\b(?:notices|ads?|sponsor\w*|reactions?|likes?|liked|badges?)\b/;
/** In characters of running text. A product with so much of its own is not lost with its reviews and shelves. */
const DESCRIBED = 500;
/** In characters of running text. */
const MAX_FRONT = 1000;
const LEADS_ELSEWHERE =
  /^(?:related|similar|recently viewed|you (?:may|might) (?:also|like)|(?:people|customers) (?:who|also)|more (?:from|like)|explore more|frequently bought|(?:latest|recent|popular) (?:posts|articles|blogs?))\b/i;
/** A heading over the parts of a product. */
const INCLUDED =
  /\b(?:in the (?:box|kit|set|pack|bundle)|includ(?:ed|es)|contains|contents|comes with|what you get)\b/i;

/** A column or a strip that leads to other pages. One that stands among paragraphs is a note of the text. */
function isAside(element: Element, label: string, kind: Kind, weigh: Weigh): boolean {
  const { links, linked, prose, heads } = weigh(element);
  if (links < 2 || heads > 0 || (links === 2 && prose > linked && weigh(element).images === 0)) return false;
  // A recommended plan, or a report's recommendations, are mostly words of their own.
  if (ELSEWHERE.test(label)) return linked > prose / 3 || weigh(element).images > 1;
  const isColumn = element.name === "aside" || element.attribs.role === "complementary" || label.includes("sidebar");
  if (!isColumn || isNotes(element) || linked < prose / 5 || (kind === "product" && hasPrice(element))) return false;
  return !neighboursOf(element).some(({ name }) => name === "p");
}

/** A post may be marked as liked, or as a sponsor's, and is still one of the posts. */
const isMessage = (block: Element, weigh: Weigh): boolean =>
  weigh(block).running > 0 && peersOf(block).length > 0 && descendants(block).some(toProfile);

/** A row of other products, each with a link, a picture and a price. */
function isShelf(element: Element, weigh: Weigh): boolean {
  if (weigh(element).images < 3) return false;
  const isCard = (card: Element): boolean =>
    weigh(card).images > 0 &&
    weigh(card).links > 0 &&
    sizeOf(card, weigh) > 20 &&
    weigh(card).running < 200 &&
    hasPrice(card);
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

/** Bars of links above the headline, and outside its own part of the page. */
function barsAbove(headline: Element, region: Element, weigh: Weigh): Element[] {
  const bars = [...ancestorsOf(headline)].flatMap((part) => {
    const parent = parentOf(part);
    if (!parent || !isWithin(parent, region) || sizeOf(parent, weigh) < sizeOf(region, weigh) * 0.8) return [];
    return parent.children.slice(0, Math.max(0, parent.children.indexOf(part))).filter(isTag);
  });
  if (total(bars, (bar) => sizeOf(bar, weigh)) > sizeOf(region, weigh) * 0.2) return [];
  return bars.filter(
    (bar) => weigh(bar).links > 1 && weigh(bar).running < 150 && weigh(bar).heads === 0 && !hasPrice(bar),
  );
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
  // On a page with little else, the latest posts are what it offers.
  const isFront =
    kind !== "product" && kind !== "thread" && weigh(region).running < MAX_FRONT && weigh(region).images < 10;
  const commands = new Set(
    elements.filter((element) => isButton(element, weigh) || isUnseenLabel(element) || isSecondAlt(element)),
  );
  const isIncluded = (shelf: Element): boolean => {
    const heading =
      shelf.children.filter(isTag).find(isHeading) ?? blocks.slice(0, blocks.indexOf(shelf)).findLast(isHeading);
    return heading !== undefined && INCLUDED.test(textOf(heading));
  };
  const rules = [
    blocks.filter((block, at) => isControls(block, labels[at] ?? "", kind, weigh)),
    blocks.filter((block, at) => isAside(block, labels[at] ?? "", kind, weigh)),
    isFront ? [] : blocks.filter(isHeading).flatMap((heading) => ledElsewhere(heading, region, weigh)),
    [...commands],
    echoesIn(
      elements.filter((element) => !commands.has(element)),
      weigh,
    ),
    copiesIn(blocks, kind === "thread", weigh),
    headline ? barsAbove(headline, region, weigh) : [],
    repeatedCommands(elements, weigh),
    kind === "thread" ? named(TRIMMINGS).filter((block) => !isMessage(block, weigh)) : [],
    kind === "list" ? named(COMMENTS).filter((block) => weigh(block).running > 150) : [],
    // Reviews go as an article's comments do, unless they are what the page is for.
    kind === "product" && !(headline && REVIEWS.test(oneLine(textOf(headline)).toLowerCase()))
      ? named(REVIEWS).filter((block) => weigh(block).running > 150)
      : [],
    kind === "product" && isOneProduct(elements, weigh)
      ? blocks.filter((block) => isShelf(block, weigh) && !isIncluded(block))
      : [],
  ];
  const isSpare = (parts: Element[]): boolean =>
    total(parts, (part) => sizeOf(part, weigh)) < sizeOf(region, weigh) * MAX_SHARE ||
    (kind === "product" && weigh(region).running - total(parts, (part) => weigh(part).running) > DESCRIBED);
  const mayGo = (one: Element): boolean => weigh(one).code === 0 && isSpare([one]) && !isWithin(headline, one);
  const gone = new Set(
    rules.flatMap((found) => {
      const all = new Set(found.filter(mayGo));
      const tops = [...all].filter((one) => !closest(parentOf(one), (above) => all.has(above)));
      return isSpare(tops) ? tops : [];
    }),
  );
  prune(region, (element) => gone.has(element));
}
