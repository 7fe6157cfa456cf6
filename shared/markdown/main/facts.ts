// Short facts stand beside an article's paragraphs: an event's date, a price, a correction. Narrowing would lose them.
import { type ChildNode, type Element, isTag } from "domhandler";
import {
  ancestorsOf,
  BLOCKS,
  closest,
  descendants,
  isHeading,
  OWN_LINE,
  oneLine,
  parentOf,
  textOf,
} from "../blocks/nodes.ts";
import { BESIDE, isFactSheet } from "./beside.ts";
import { COMMENTS } from "./kind.ts";
import { fullLabel, labelOf, words } from "./names.ts";
import { DATE, MONTHS, PRICE } from "./values.ts";
import { sizeOf, type Weigh } from "./weigh.ts";

/** In characters. */
const MAX_FACT = 400;
const MAX_LINE = 100;

/** Such as `Venue: Town Hall`. */
const LABELLED = /^\p{L}[\p{L}'’ ]{1,24}(?:: |：)\S/u;
/** A time of day, but not the length of a video. */
const HOURS = /\d ?[ap]\.?m\b|\d:\d\d ?(?:[–-]|to|Uhr|h\b)/i;
const CREDIT = /^(?:image|photo|credit|by|author|tags?|categor|filed|share|read|related|see also)\w{0,4}\b[^:]*:/i;
const NOTE = words("notes? notice corrections? warning alert callout admonition facts factbox infobox");
/** These lead elsewhere or sell something else, whatever they state. */
const ELSEWHERE = words(String.raw`
  related\w* recommend\w* trending popular teasers? promos? sponsor\w* ads? newsletters? subscri(?:be|ption) sign-?up
  paywall shar(?:e|es|ing) social authors? bio tags? ticker footer sidebar rail widget modal popup caption credit cta donat\w+`);

/** Whether a line gives the day on which the page says that it was published, which has a column of its own. */
function isPublished(line: string, published: string | undefined): boolean {
  const [year, month = 0, day] = published?.match(/\d+/g)?.map(Number) ?? [];
  const numbers = line.match(/\d+/g)?.map(Number) ?? [];
  const isSameYear = numbers.every((number) => number < 1900 || number > 2099 || number === year);
  const named = MONTHS.findIndex((name) => line.includes(name)) + 1;
  const isSameMonth = named ? named === month : !/\d[./-]\d/.test(line) || numbers.includes(month);
  // The two may be in different time zones.
  return day !== undefined && isSameYear && isSameMonth && numbers.some((number) => Math.abs(number - day) <= 1);
}

function isFact(block: Element, published: string | undefined, weigh: Weigh): boolean {
  const { prose, linked, fields, images, headings, running } = weigh(block);
  if (prose + linked > MAX_FACT || linked >= prose || fields + images > 0) return false;
  if (block.name === "dl" || block.name === "table" || NOTE.test(labelOf(block)) || isFactSheet(block, weigh))
    return true;
  // A label and its value may each be a block.
  const isLine = prose + linked < MAX_LINE;
  if (!isLine && (headings > 0 || block.children.some((child) => isTag(child) && BLOCKS.has(child.name)))) return false;
  const line = oneLine(textOf(block));
  if (PRICE.test(line)) return line.length < MAX_LINE * 2;
  if (isLine && DATE.test(line)) return !isPublished(line, published);
  if (isLine && HOURS.test(line)) return true;
  return LABELLED.test(line) && !CREDIT.test(line) && (linked === 0 || running > linked * 3);
}

/** A table, or an unlinked quotation or folded answer, with its heading. A list without one is often a byline. */
function matterAt(block: Element, kept: Set<Element>, weigh: Weigh): Element[] {
  const { links, fields, images } = weigh(block);
  if ((links > 0 && block.name !== "table") || fields + images > 0 || BESIDE.test(fullLabel(block))) return [];
  const inner = block.name === "figure" ? block.children.filter(isTag) : [block];
  const isWhole = inner.some(({ name }) => /^(?:table|details|blockquote)$/.test(name));
  if (!isWhole && !/^[ou]l$/.test(block.name)) return [];
  let before = block.prev;
  while (before && !isTag(before)) before = before.prev;
  if (before && isHeading(before) && !kept.has(before) && weigh(before).prose > 0) return [before, block];
  return isWhole ? [block] : [];
}

/** Those in `scope`, which holds the headline and the text. `kept` has these two and all above them. */
export function factsIn(
  scope: Element,
  kept: Set<Element>,
  teasers: Set<Element>,
  published: string | undefined,
  weigh: Weigh,
): Element[] {
  const leadsAway = (element: Element): boolean => {
    const { links, headings, prose } = weigh(element);
    if (teasers.has(element) || (element.name === "aside" && links > 1)) return true;
    const isCard = links > 0 && headings > 0 && prose < MAX_FACT;
    return isCard && descendants(element).some((inner) => isHeading(inner) && weigh(inner).linked > 0);
  };
  const facts: Element[] = [];
  descendants(scope, (element) => {
    if (kept.has(element)) return !isHeading(element);
    const parent = parentOf(element) ?? scope;
    if (sizeOf(element, weigh) === 0 || (!BLOCKS.has(element.name) && weigh(parent).own > 0)) return false;
    const label = fullLabel(element);
    if (ELSEWHERE.test(label) || COMMENTS.test(label) || leadsAway(element)) return false;
    const matter = scope.name === "article" ? matterAt(element, kept, weigh) : [];
    facts.push(...matter);
    if (matter.length > 0) return false;
    if (!isFact(element, published, weigh)) return !/^(?:p|a|form|table|pre|figure)$/.test(element.name);
    facts.push(element);
    return false;
  });
  return facts;
}

/** An article's parts with its facts, each in its place. `whole` has each element's children from before the narrowing. */
export function withFacts(parts: Element[], facts: Element[], whole: Map<Element, ChildNode[]>): Element[] {
  const left = new Set(parts.flatMap((part) => [part, ...descendants(part)]));
  const paths = new Set<ChildNode>(facts.flatMap((fact) => [...ancestorsOf(fact)]));
  const found = new Set([...parts, ...facts]);
  const tops = [...whole.keys()].filter(
    (one) => found.has(one) && !closest(parentOf(one), (above) => found.has(above)),
  );
  const isFound = new Set(facts);
  function restore(element: Element, isWhole: boolean): void {
    const stays = new Set(left.has(element) ? element.children : []);
    element.children = (whole.get(element) ?? []).filter((child) => isWhole || stays.has(child) || paths.has(child));
    for (const child of element.children.filter(isTag)) {
      if (isWhole || paths.has(child)) restore(child, isWhole || isFound.has(child));
    }
  }
  for (const top of tops.filter((one) => paths.has(one))) restore(top, isFound.has(top));
  // Words that stood apart must not run into the next part.
  for (const fact of facts) if (!left.has(fact) && !BLOCKS.has(fact.name)) fact.attribs[OWN_LINE] = "";
  // The headline may stand outside the region.
  return [...parts.filter((part) => !whole.has(part)), ...tops];
}
