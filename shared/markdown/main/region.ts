// Where a page's content lies. A page's own marks come first, but are checked against where its text is.
import { type Element, isTag } from "domhandler";
import { isWithin } from "../../html/selectors/walk.ts";
import { BLOCKS, closest, descendants, isTop, nameOf, outermost, parentOf } from "../blocks/nodes.ts";
import { isHidden } from "../blocks/unfold.ts";
import { isFurniture, isLandmark, isMain, prune } from "./furniture.ts";
import { COMMENTS } from "./kind.ts";
import { words, wordsOf } from "./names.ts";
import { entryParts, settingOf } from "./repeats.ts";
import { peersOf } from "./screens.ts";
import { sizeOf, total, type Weigh } from "./weigh.ts";

const CONTENT_NAME =
  /(?:^|\s)(?:main|(?:main|page|post|entry|article)?[_-]?content|(?:post|article)[_-]?body)(?:$|\s)/i;
/** Text under such a name is no sign that the content goes on. */
const APART = words("sidebar footer modal popup drawer overlay cookies? consent privacy legal disclaimers? cart menu");
/** In characters. A region with less has little but its heading. */
const NEARLY_EMPTY = 200;
/** So much running text beside the region is content, however much the region has. */
const LONG_TEXT = 2500;

const isApart = (element: Element): boolean => {
  const label = wordsOf(element);
  return element.name === "aside" || APART.test(label) || COMMENTS.test(label);
};

/** A slide or a card that waits its turn, or a summary that repeats its headline's link. */
function isInView(element: Element, weigh: Weigh): boolean {
  if (element.name === "a") return weigh(element).linked > 60;
  const names = `${nameOf(element)} ${nameOf(parentOf(element) ?? element)}`;
  const size = sizeOf(element, weigh);
  if (size <= 20 || /clone|duplicate/i.test(names) || isApart(element)) return false;
  const peers = element.attribs.class ? peersOf(element) : [];
  // A marquee repeats its words.
  const isOneOfRow = peers.some((peer) => !isHidden(peer)) && peers.every((peer) => sizeOf(peer, weigh) !== size);
  return isOneOfRow || /slide|carousel/i.test(names);
}

/** `aria-hidden` hides a thing only from screen readers. An open dialog sets it on all of the page behind it. */
export function uncover(body: Element, elements: Element[], weigh: Weigh): void {
  const isCovered = ({ attribs }: Element): boolean => attribs["aria-hidden"] === "true";
  const marked = elements.filter((element) => isCovered(element) && sizeOf(element, weigh) > 0);
  for (const element of marked) if (isInView(element, weigh)) delete element.attribs["aria-hidden"];
  if (!marked.some((element) => isCovered(element) && BLOCKS.has(element.name))) return;
  const parts = outermost(body, (element) => isCovered(element) || isLandmark(element));
  const covered = parts.filter((part) => !isLandmark(part) && !isApart(part));
  const open = weigh(body).prose - total(parts, (part) => weigh(part).prose);
  if (total(covered, (part) => weigh(part).prose) <= open) return;
  for (const part of covered) delete part.attribs["aria-hidden"];
}

/** A block named as the content may be only the longest of those under the page's heading. */
function withHeading(named: Element, body: Element, elements: Element[], weigh: Weigh): Element {
  const heading = elements.slice(0, elements.indexOf(named)).findLast(isTop);
  if (!heading || weigh(heading).links > 0 || descendants(named).some(isTop)) return named;
  const both = closest(named, (above) => isWithin(heading, above)) ?? body;
  const more = (key: "prose" | "linked"): number => weigh(both)[key] - weigh(named)[key];
  return both !== body && more("linked") < more("prose") + weigh(named).prose / 5 ? both : named;
}

/** The elements that the page marks as its content, the most likely first. */
function markedIn(body: Element, elements: Element[], weigh: Weigh): Element[] {
  const isShown = (element: Element): boolean =>
    closest(element, (above) => above === body || isHidden(above)) === body;
  const mains = elements.filter((one) => isMain(one) && sizeOf(one, weigh) > 0 && isShown(one)).slice(0, 20);
  if (mains.length > 0) {
    // Of several, the one with the page's heading is the page's own.
    const isHeaded = (main: Element): number => Number(weigh(main).running > 0 && descendants(main).some(isTop));
    return mains.sort((a, b) => isHeaded(b) - isHeaded(a) || sizeOf(b, weigh) - sizeOf(a, weigh));
  }
  // A consent dialog may have more text than the page.
  const dialogs = body.children.filter(isTag).filter(isLandmark);
  const prose = weigh(body).prose - total(dialogs, (dialog) => weigh(dialog).prose);
  const holdsMost = (element: Element): boolean =>
    weigh(element).prose > prose * 0.7 && weigh(element).code === weigh(body).code && !closest(element, isLandmark);
  const articles = elements.filter(({ name }) => name === "article").filter(isShown);
  // Each post of a thread has its "content", and the first may be far longer than the replies.
  const isOneOfMany = (element: Element): boolean =>
    element.attribs.class !== undefined &&
    elements.some(
      (other) =>
        other.attribs.class === element.attribs.class &&
        settingOf(other) === settingOf(element) &&
        sizeOf(other, weigh) > 0 &&
        !isWithin(other, element) &&
        !isWithin(element, other),
    );
  const named = elements.filter(
    (element) => holdsMost(element) && CONTENT_NAME.test(nameOf(element)) && isShown(element) && !isOneOfMany(element),
  );
  return [...(articles.length === 1 ? articles.filter(holdsMost) : []), ...named]
    .slice(0, 1)
    .map((one) => withHeading(one, body, elements, weigh));
}

/** Takes the furniture out of a region. Where that would be most of the text, names and styles have misled. */
function dropFurniture(top: Element, region: Element, weigh: Weigh): void {
  const gone = new Set<Element>();
  descendants(top, (element) => {
    if (isFurniture(element, region, weigh)) gone.add(element);
    return !gone.has(element) && element.name !== "pre" && element.name !== "svg" && element.name !== "math";
  });
  for (const part of entryParts([...gone], weigh)) {
    gone.delete(part);
    prune(part, (inner) => isFurniture(inner, region, weigh));
  }
  // A menu's links are a word or two, and those of a list of stories are headlines.
  const textIn = (element: Element): number => {
    const { running, linked, links } = weigh(element);
    return Math.max(running, links > 4 && linked > links * 40 ? linked : 0);
  };
  const doubtful = [...gone].filter((one) => textIn(one) > 0 && !isLandmark(one) && one.name !== "noscript");
  const left = sizeOf(top, weigh) - total([...gone], (element) => sizeOf(element, weigh));
  if (top === region && total(doubtful, textIn) > Math.max(left * 2, NEARLY_EMPTY)) {
    for (const element of doubtful) {
      gone.delete(element);
      prune(element, (inner) => (textIn(inner) === 0 || isLandmark(inner)) && isFurniture(inner, region, weigh));
    }
  }
  for (const parent of new Set([...gone].map(parentOf))) {
    if (parent) parent.children = parent.children.filter((child) => !gone.has(child as Element));
  }
}

/** What stands beside an element, and beside each that holds it. */
function besideOf(element: Element, body: Element): Element[] {
  const parent = parentOf(element);
  if (!parent || element === body) return [];
  return [...parent.children.filter(isTag).filter((other) => other !== element), ...besideOf(parent, body)];
}

/** The region with the content, rid of its furniture. It is the body if the marked part holds too little. */
export function regionOf(body: Element, elements: Element[], weigh: Weigh): Element {
  const [marked = body, ...others] = markedIn(body, elements, weigh);
  dropFurniture(marked, marked, weigh);
  if (marked === body) return body;

  const textIn = (element: Element): number =>
    weigh(element).running === 0 || isLandmark(element) || isFurniture(element, body, weigh) || isApart(element)
      ? 0
      : weigh(element).own + total(element.children.filter(isTag), textIn);
  const beside = besideOf(marked, body);
  const isEmpty = isMain(marked) && weigh(marked).code === 0 && sizeOf(marked, weigh) < NEARLY_EMPTY;
  const texts = beside.filter((element) => textIn(element) > 0);
  const outside = total(texts, textIn);
  const enough = Math.max(weigh(marked).running / 2, sizeOf(marked, weigh) * 0.3, NEARLY_EMPTY);
  const goesOn = outside > (weigh(marked).code > 0 ? enough : Math.min(enough, LONG_TEXT));
  const isList = (element: Element): boolean =>
    weigh(element).images > 2 &&
    weigh(element).prose > NEARLY_EMPTY &&
    !isFurniture(element, body, weigh) &&
    !isApart(element);
  const more = new Set([
    ...beside.filter((element) => others.some((main) => isWithin(main, element))),
    ...(goesOn ? texts : []),
    ...(isEmpty ? beside.filter(isList) : []),
  ]);
  if (more.size === 0) return marked;
  const hasHeading = (element: Element): boolean => isTop(element) || descendants(element).some(isTop);
  const gone = new Set(
    beside.filter((element) => !more.has(element) && (!hasHeading(element) || isFurniture(element, body, weigh))),
  );
  prune(body, (element) => gone.has(element));
  for (const element of beside) if (!gone.has(element)) dropFurniture(element, body, weigh);
  return body;
}
