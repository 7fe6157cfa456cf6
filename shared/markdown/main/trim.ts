// Tidies an article: captions join their pictures, and lines that only lead elsewhere go.
import { type Element, isTag } from "domhandler";
import { nextElementSibling } from "domutils";
import { names } from "../../html/syntax/elements.ts";
import { isQuestion } from "../blocks/buttons.ts";
import {
  BLOCKS,
  CAPTION,
  closest,
  descendants,
  isHeading,
  isSilent,
  oneLine,
  parentOf,
  rawText,
  textOf,
} from "../blocks/nodes.ts";
import { isNotes, prune } from "./furniture.ts";
import { announces, type Cites } from "./links.ts";
import { sizeOf, type Weigh } from "./weigh.ts";

const DESCRIBED = names("audio blockquote canvas embed iframe object table video");
const MAX_CAPTION = 700;
/** In characters. After a label, a longer link is a headline. */
const MAX_NAME = 40;
/** A link to another story, after a label or in capitals. */
const POINTER =
  /^(?:[\p{L} ]{4,22}:\s*(?!http|www)\S+ \S+ \S|(?=(?:\P{Lu}*\p{Lu}){15})\P{Ll}*(?:\p{Ll}\P{Ll}*){0,2}$)/u;
/** What stands where a script would put an advertisement or a slide. */
const FILLER =
  /^[-– ]*(?:advert(?:isement|ising)?s?|ad|sponsored|loading \w*\.\.\.|(?:image|photo|slide) \d+ (?:of|\/) \d+|anzeige|werbung|publicidade?|publicité|pubblicità|реклама|广告|(?:story|article)? ?continues? (?:reading )?(?:below|after|the main).{0,25})[-–: ]*$/i;

const SIGN_OFF =
  /^\d* ?comments?$|(?:^|[.!] )(?:follow|like|reach|find) .{1,50} on (?:twitter|facebook|instagram)\b|\b(?:follow|like) (?:us|me|him|her|\S+ \S+) (?:on (?:twitter|facebook|instagram|x)\b|@)|\b(?:sign up|subscribe) (?:for|to) (?:our|my|the) .{0,40}(?:newsletter|channel)/i;

const isCaption = ({ name, attribs }: Element): boolean =>
  name === "figcaption" || /caption|credit|cutline/i.test(`${attribs.class} ${attribs.itemprop}`);

function pictureFor(caption: Element, weigh: Weigh): Element | undefined {
  let above = parentOf(caption);
  for (let level = 0; above && level < 3 && weigh(above).prose < 2 * MAX_CAPTION; level++, above = parentOf(above)) {
    if (weigh(above).images > 0) return descendants(above).find(({ name }) => name === "img");
  }
  return undefined;
}

/** A caption becomes its picture's title, so that it does not break into the text as a paragraph of it. */
export function foldCaptions(region: Element, kept: Set<Element>, weigh: Weigh): void {
  prune(region, (element) => {
    const { images, prose, linked, code, heads } = weigh(element);
    if (images + code + heads > 0 || prose + linked > MAX_CAPTION || kept.has(element) || !isCaption(element))
      return false;
    const picture = pictureFor(element, weigh);
    const text = oneLine(textOf(element));
    const { [CAPTION]: before = "", alt = "" } = picture?.attribs ?? {};
    if (picture && !before.includes(text) && oneLine(alt) !== text)
      picture.attribs[CAPTION] = `${before} ${text}`.trim();
    if (picture) return true;
    // With nothing to describe, it is the credit of a picture that a script would load.
    const parent = parentOf(element) ?? element;
    const isAlone = sizeOf(parent, weigh) < (prose + linked) * 1.5 && weigh(parent).code === 0;
    return isAlone && element.name !== "figcaption" && !descendants(parent).some(({ name }) => DESCRIBED.has(name));
  });
}

/** The paragraphs, headings, lists and tables of an article, in order. */
function partsOf(core: Element, weigh: Weigh): Element[] {
  const isWrapper = (element: Element): boolean =>
    !/^(?:p|ul|ol|dl|table|pre|blockquote|h\d)$/.test(element.name) &&
    weigh(element).own === 0 &&
    element.children.some((child) => isTag(child) && (BLOCKS.has(child.name) || weigh(child).running > 0));
  const enters = (element: Element): boolean => !isSilent(element) && !isNotes(element) && isWrapper(element);
  return descendants(core, enters).filter((element) => !isSilent(element) && !enters(element));
}

/** A plea to follow, to comment or to subscribe. */
export const isSignOff = (part: Element, weigh: Weigh): boolean =>
  (weigh(part).links > 0 || weigh(part).running === 0) &&
  weigh(part).prose < 300 &&
  SIGN_OFF.test(oneLine(textOf(part)));

export const isFiller = (part: Element, weigh: Weigh): boolean =>
  sizeOf(part, weigh) > 0 && sizeOf(part, weigh) < 50 && FILLER.test(oneLine(textOf(part)));

/** Words that lead up to a colon, or a line in bold. */
function isLabel(part: Element, weigh: Weigh): boolean {
  if (part.name !== "p" || weigh(part).links > 0) return false;
  const isBold = (child: Element): boolean =>
    /^(?:b|strong)$/.test(child.name) && weigh(child).prose === weigh(part).prose;
  const end = part.children.at(-1);
  return part.children.filter(isTag).some(isBold) || (end !== undefined && /[:：]$/.test(rawText(end).trimEnd()));
}

export function trim(core: Element, headline: Element | undefined, cites: Cites, weigh: Weigh): void {
  const parts = partsOf(core, weigh).filter((part) => weigh(part).prose + weigh(part).linked > 0);
  const isText = (part: Element): boolean => {
    const { running, code, heads, formulas } = weigh(part);
    return (running + code + heads + formulas > 0 && !isSignOff(part, weigh)) || isNotes(part);
  };
  const [first, last] = [parts.findIndex(isText), parts.findLastIndex(isText)];
  const opener = parts.slice(0, Math.max(0, first)).findLast(isHeading);
  const gone = new Set<Element>();
  // Text that stands in the core itself has no element, so the parts do not show where the article starts and ends.
  const hasEdges = weigh(core).own === 0;
  /** Under a heading or a label that announces no other stories, a list of links is the author's. */
  let isHeaded = false;
  parts.forEach((part, at) => {
    if (isHeading(part) || isLabel(part, weigh))
      isHeaded = part !== headline && weigh(part).links === 0 && !announces(part);
    else if (isText(part)) isHeaded = false;
    if (part === headline || isText(part) || (!BLOCKS.has(part.name) && !hasEdges)) return;
    const { prose, linked, images } = weigh(part);
    const opensText = part === opener || (at === first - 1 && isQuestion(part));
    const isList = /^(?:dl|table)$/.test(part.name) || (isHeaded && /^[ou]l$/.test(part.name));
    if (images > 0 || opensText || isList) return;
    const text = prose + linked < 300 ? oneLine(textOf(part)) : "";
    const isPointer =
      linked > 20 && prose < 25 && POINTER.test(text) && (linked > MAX_NAME || prose === 0 || announces(part));
    const isAtEdge = hasEdges && (at < first || at > last);
    const isLinks = linked > prose * 2 && !/https?:|www\./.test(text);
    const isCited = (): boolean => /\p{Ll}/u.test(text || "a") && cites(part);
    if (((isPointer || (isAtEdge && isLinks)) && !isCited()) || (isAtEdge && isSignOff(part, weigh))) gone.add(part);
  });
  // A heading with nothing left under it goes with what it headed. A removed element is still its `next`.
  for (const part of parts.toReversed()) {
    if (gone.has(part)) continue;
    if (!hasEdges || !isHeading(part) || part === headline) break;
    if (!announces(part) && closest(part, (up) => up === core || nextElementSibling(up) !== null) === core) break;
    gone.add(part);
  }
  const isAdvert = (element: Element): boolean => {
    const isApart = BLOCKS.has(element.name) ? !/^(?:t[dh]|li|h2)$/.test(element.name) : parentOf(element) === core;
    return isApart && isFiller(element, weigh);
  };
  prune(core, (element) => gone.has(element) || isAdvert(element));
}
