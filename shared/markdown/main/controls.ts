// What a page offers to click and to fill in, which is not its text.
import { type Element, isTag, isText } from "domhandler";
import { prevElementSibling } from "domutils";
import { isQuestion } from "../blocks/buttons.ts";
import {
  BLOCKS,
  classes,
  closest,
  descendants,
  hasClass,
  isHeading,
  outermost,
  parentOf,
  textOf,
} from "../blocks/nodes.ts";
import type { Kind } from "./kind.ts";
import { isDownload } from "./links.ts";
import { words } from "./names.ts";
import { isNeverShown, neighboursOf, peersOf, UNSEEN } from "./screens.ts";
import { hasPrice } from "./values.ts";
import { sizeOf, total, type Weigh } from "./weigh.ts";

/** In characters. */
export const MAX_LABEL = 30;

const POPUP = words("modal popup drawer flyout offcanvas popover dropdown newsletter");
/** The style sheets' classes for what floats over the page. */
const FLOATS = classes("fixed position-fixed");
/** A form with so many boxes to tick is a filter, on a page that lists things. */
const MIN_CHOICES = 5;
const FILTER = words("filters? facets? sort(?:ing)? refinements?");
const BUTTON = /(?:^|[\s_-])(?:btn|button|cta)(?:$|[\s_-])/i;
const FILE = /\.(?!html?|php|aspx?)[a-z\d]{2,4}(?:$|\?)/i;
/** It opens with a question, or follows one. */
const isAnswer = (element: Element): boolean =>
  [element.children.find(isTag), prevElementSibling(element)].some((one) => one && isQuestion(one));

/** A heading over plain words, such as a product's measures, is worth the click that shows it. */
function isPanel(element: Element, weigh: Weigh): boolean {
  const { headings, links, fields, choices, prose, linked } = weigh(element);
  if (headings === 0 || fields + choices > 0 || links > 1 || linked * 3 > prose) return false;
  return total(outermost(element, isHeading), (heading) => weigh(heading).prose) < prose && !isHeading(element);
}

/** The form that buys a thing also tells of its stock and its delivery, and one for a message of who will answer. */
function isTelling(form: Element, kind: Kind, weigh: Weigh): boolean {
  const isContact = kind !== "thread" && kind !== "product";
  const inside = descendants(form);
  return (
    inside.some(({ attribs }) => /qty|quantity/i.test(attribs.name ?? "") && attribs.type !== "hidden") ||
    (isContact &&
      inside.some(({ name }) => name === "textarea") &&
      inside.some((line) => line.name === "p" && weigh(line).prose > 0 && line.children.some(isText)))
  );
}

function looksLikeControls(element: Element, label: string, kind: Kind, weigh: Weigh): boolean {
  const { running, fields, choices, listed, heads } = weigh(element);
  // A forum puts its posts in a form, for the moderators to pick from.
  if (heads > 0 || (element.name === "form" && descendants(element).some(({ name }) => name === "time"))) return false;
  // A catalogue puts its results in a form too, with a box to tick beside each.
  if (element.name === "form" && choices > 2 && weigh(element).linked > weigh(element).prose && !FILTER.test(label))
    return false;
  if (isNeverShown(element) && running + listed === 0) return !isAnswer(element);
  if (
    element.name === "form" &&
    choices >= MIN_CHOICES &&
    kind === "list" &&
    running < 200 &&
    weigh(element).images < 3
  )
    return !descendants(element).some((line) => /^(?:legend|p|h\d)$/.test(line.name) && isQuestion(line));
  if (hasClass(element, FLOATS) && running < 500 && !hasPrice(element)) return true;
  if (element.name === "form" || POPUP.test(label)) {
    const isBare = element.name !== "form" && running + listed === 0 && !isAnswer(element);
    if ((isBare || (fields > 0 && running < 500)) && !hasPrice(element)) return true;
  }
  return choices > 0 && running < 100 && weigh(element).images < 3 && FILTER.test(label);
}

/** Controls, and what is shown only after a click. */
export const isControls = (element: Element, label: string, kind: Kind, weigh: Weigh): boolean =>
  looksLikeControls(element, label, kind, weigh) &&
  !isPanel(element, weigh) &&
  !(element.name === "form" && isTelling(element, kind, weigh));

/** Whether it stands in a list of rows alike, each with one link that has words of its own. */
function namesRow(link: Element, row: Element | undefined, weigh: Weigh): boolean {
  if (!row || weigh(row).links !== 1 || weigh(row).running + weigh(row).images + weigh(row).headings > 0) return false;
  const isOtherRow = (other: Element): boolean =>
    weigh(other).links === 1 &&
    descendants(other).some(
      (one) => one.name === "a" && one.attribs.class === link.attribs.class && textOf(one) !== textOf(link),
    );
  return peersOf(row).some(isOtherRow);
}

/** A link that is drawn as a button is a command too, unless it gives a file, states a figure or is one of a list. */
export function isButton(element: Element, weigh: Weigh): boolean {
  const { name, attribs } = element;
  if (name !== "a" || sizeOf(element, weigh) > MAX_LABEL || !hasClass(element, BUTTON)) return false;
  const line = closest(element, ({ name }) => BLOCKS.has(name)) ?? element;
  const isApart = weigh(line).own === 0 && weigh(line).links < 4 && /^(?:div|p|section|header)$/.test(line.name);
  return (
    isApart &&
    ![line, parentOf(line)].some((row) => namesRow(element, row, weigh)) &&
    !isDownload(element) &&
    !/^\P{L}*\d/u.test(textOf(element)) &&
    !FILE.test(attribs.href?.replace(/^.*?\/\/[^/]*/, "") ?? "")
  );
}

/** A label such as "Regular price" that only a screen reader says. A figure stays, and so do the words for an icon. */
export const isUnseenLabel = (element: Element): boolean =>
  (hasClass(element, UNSEEN) || (isNeverShown(element) && !BLOCKS.has(element.name))) &&
  element.children.length === 1 &&
  /^\D{0,80}$/.test(textOf(element)) &&
  !closest(element, ({ name }) => name === "td" || name === "a") &&
  !neighboursOf(element).some(({ attribs }) => attribs["aria-hidden"] === "true");

/** A screen reader's words for a linked picture that has its own. */
export const isSecondAlt = (element: Element): boolean =>
  parentOf(element)?.name === "a" &&
  hasClass(element, UNSEEN) &&
  descendants(parentOf(element) as Element).some(({ name, attribs }) => name === "img" && attribs.alt);
