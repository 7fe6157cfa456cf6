// What a site puts around the content of every kind of page.
import { type Element, isTag } from "domhandler";
import { HIDDEN_BY_STYLE } from "../../html/syntax/built.ts";
import { names } from "../../html/syntax/elements.ts";
import { fillsCell } from "../blocks/icons.ts";
import {
  BLOCKS,
  classes,
  closest,
  descendants,
  hasClass,
  isHeading,
  oneLine,
  parentOf,
  rawText,
  textOf,
} from "../blocks/nodes.ts";
import { isHidden } from "../blocks/unfold.ts";
import { isNamed, words, wordsIn, wordsOf } from "./names.ts";
import { isChapter } from "./repeats.ts";
import { isNarrowCopy, UNSEEN } from "./screens.ts";
import { PRICE } from "./values.ts";
import type { Weigh } from "./weigh.ts";

/** Only these are judged by their names. On a row or a word, a class describes the data. */
const CONTAINERS = names("address aside center div dl fieldset form header menu ol p section table ul");
const SECTIONS = names("article section");
export const FURNITURE_TAGS = names("nav footer dialog");
const FURNITURE_ROLES = names("navigation banner contentinfo search dialog alertdialog menu menubar toolbar tooltip");

/** Words in a class or id that mean furniture wherever they stand. */
const FURNITURE_WORD = words(`
  (?:doc|top|site|main|sub|side|mobile)?nav(?:bar|igation|header|footer|path|box)? (?:site|page|print)?footer breadcrumbs? masthead
  pagination pager advert(?:isement|ising)? adsbygoogle ad-(?:slot|unit|container|wrapper|banner) skip-(?:link|to|nav)s?
  cookies?-(?:banner|bar|consent|notice|law|popup) consent-(?:banner|manager|sdk) comment-(?:respond|form)
  related-(?:posts?|articles?|stories) (?:share|sharing)-(?:buttons?|bar|tools|icons|links) social-shar(?:e|ing)
  sharedaddy addthis newsletter-(?:signup|form) outbrain taboola noprint`);
/** The roots of the common consent managers, and the parts of MediaWiki, DokuWiki and Doxygen that are not the page. */
const FURNITURE_NAME =
  /(?:^|\s)(?:onetrust-|CybotCookiebot|didomi-|usercentrics-|qc-cmp|truste[-_]|cmplz-cookie|osano-cm|cc-window|sp_message_|iubenda-cs|(?:siteSub|rcoptions|mw-indicators|jump-to-nav|dw__toc|dokuwiki__(?:pagetools|header|aside)|docInfo|pageId|secedit|MSearchSelectWindow|titlearea)(?:\s|$))/;
const LOGO = classes("logo tagline");
/** Words that also name content, such as a book's sidebars or a restaurant's menu. They count where links abound. */
const DOUBTFUL_WORD = /menu|sidebar|header|banner|related|share|social|widget|toolbar/;
/** As an id, one of these is a region of the layout. */
const FURNITURE_ID = /^(?:header|banner|sidebar)$/i;
const NOTES = /foot ?notes?|end ?notes?|doc bibliography/;

export const isNotes = (element: Element): boolean =>
  NOTES.test(wordsOf(element)) || NOTES.test(wordsIn(element.attribs.role));

/** The source of a quotation, and notes, are written as footers too. */
const isOwnFooter = (element: Element): boolean =>
  /^(?:blockquote|figure)$/.test(parentOf(element)?.name ?? "") ||
  isNotes(element) ||
  descendants(element, ({ name }) => name !== "footer").some(isNotes);

/** It leads into its own page, and says that it skips, or is shown only to those who listen or use the keyboard. */
function isSkipLink(link: Element, weigh: Weigh): boolean {
  if (!link.attribs.href?.includes("#")) return false;
  if (/^(?:skip|jump) to (?:the )?(?:main|content|nav)/i.test(oneLine(rawText(link)))) return true;
  const wrappers = [parentOf(link), link, ...link.children.filter(isTag)];
  return wrappers.some(
    (one) =>
      one &&
      (hasClass(one, UNSEEN) || hasClass(one, /skip/i)) &&
      weigh(one).prose === 0 &&
      weigh(one).linked >= weigh(link).linked,
  );
}

export const isMain = ({ name, attribs }: Element): boolean => name === "main" || attribs.role === "main";

/** Furniture by its tag or role, or by a name that only one program uses. */
export const isLandmark = (element: Element): boolean =>
  FURNITURE_TAGS.has(element.name) ||
  FURNITURE_ROLES.has(element.attribs.role ?? "") ||
  element.attribs["aria-modal"] === "true" ||
  isNamed(element, FURNITURE_NAME);

const isCookieNotice = (element: Element): boolean =>
  /^.{0,60}\b(?:we|(?:web ?)?site) uses? cookies\b/i.test(oneLine(textOf(element)));

/** A restaurant's menu has a price for each link or two. */
const isPriceList = (element: Element, links: number): boolean =>
  (oneLine(textOf(element)).split(PRICE).length - 1) * 2 >= links;

export function isFurniture(element: Element, region: Element, weigh: Weigh): boolean {
  const { name, attribs } = element;
  const { prose, linked, links, code, formulas, headings, images, fields, running } = weigh(element);
  if (name === "noscript") {
    // Some hold markup as text, for a script to use.
    const isPlea = /javascript/i.test(rawText(element)) ? prose + linked < 500 : prose + linked < 200 && headings === 0;
    return images === 0 && (isPlea || rawText(element).trimStart().startsWith("<"));
  }
  if (code > 0) return false;
  if (name === "button") return !element.parent || !isTag(element.parent) || !isHeading(element.parent);
  if (name === "a" && isSkipLink(element, weigh)) return true;
  // A wrapper of the whole page may be named for what is beside the content, or hidden until a script shows it.
  const isBulk = prose > weigh(region).prose / 2 && prose > linked;
  if (isHidden(element)) {
    if (formulas > 0 || name === "td" || name === "th") return false;
    if (attribs.hidden === HIDDEN_BY_STYLE) return true;
    // A tick is often hidden from those who listen to the page.
    return !(isBulk && BLOCKS.has(name)) && !(attribs["aria-hidden"] === "true" && fillsCell(element));
  }
  if (FURNITURE_TAGS.has(name) || FURNITURE_ROLES.has(attribs.role ?? "") || attribs["aria-modal"] === "true") {
    return !(isBulk && headings > 0 && prose > 500) && !(name === "footer" && isOwnFooter(element));
  }
  const isLoose = region.name === "body";
  if (isLoose && !isBulk && isNamed(element, LOGO)) return true;
  if (!CONTAINERS.has(name)) return false;
  if (isNamed(element, FURNITURE_NAME)) return true;
  if (isBulk) return false;
  if (isNarrowCopy(element, weigh)) return true;
  if (isLoose && headings < 2 && links > 0 && running > 0 && prose < 600 && isCookieNotice(element)) return true;

  // An id inside the content, or on a section, is usually made from a heading's words.
  const label = isLoose && name !== "section" ? wordsOf(element) : wordsIn(attribs.class);
  if (NOTES.test(label) || (running > 0 && headings > 0 && isChapter(element, weigh))) return false;
  if (links === 0 && /(?:card|panel|box|table|quote) footer/.test(label)) return false;
  // A carousel is named for its arrows and dots.
  if (FURNITURE_WORD.test(prose > 200 && /carousel|slider/.test(label) ? label.replace(/nav\w*|pag\w+/g, "") : label))
    return true;
  if (isLoose && links > 4 && label.includes("footer")) return true;
  if (name === "div" && attribs.id === "respond" && fields > 0) return true;
  if (isLoose && name === "div" && FURNITURE_ID.test(attribs.id ?? "") && headings !== 1) {
    if (attribs.id !== "header" || links > 0 || headings === 0) return true;
  }
  const isAside = name === "aside" || attribs.role === "complementary";
  if (isAside && isLoose && element.parent === region) return true;
  const isHeader = name === "header" || label.includes("header");
  if (isHeader && headings > 0 && descendants(element).some((inner) => inner.name === "h1" && weigh(inner).prose > 0)) {
    return false;
  }
  // Outside an article or a section, a `header` is the site's.
  if (name === "header" && isLoose && links > 5 && !closest(element, ({ name }) => SECTIONS.has(name))) return true;
  if (name === "ul" && links > 2 && linked > prose * 2 && closest(element, ({ name }) => name === "header"))
    return true;
  if (isHeader && headings > 0 && (!isLoose || links < 2 || running > 0)) return false;
  if (name === "header" && element.parent === region && isLoose) return true;
  if (isHeader && (running > 0 || linked > 100) && links < 5 && closest(element, ({ name }) => name === "article"))
    return false;
  // The title of a folded panel is a link to that panel.
  if (isHeader && links === 1 && descendants(element).some(({ attribs }) => /^#./.test(attribs.href ?? "")))
    return false;
  if (name === "table" && !isHeader && label.includes("related") && weigh(element).heads > 0) return false;
  if (!(isAside || isHeader || DOUBTFUL_WORD.test(label)) || label.includes("note")) return false;
  return links > 0 && linked > prose * 2 && !(label.includes("menu") && isPriceList(element, links));
}

/** Takes out of the tree each element below `top` that `unwanted` picks. Code is left whole. */
export function prune(top: Element, unwanted: (element: Element) => boolean): void {
  top.children = top.children.filter((child) => !isTag(child) || !unwanted(child));
  for (const child of top.children) {
    if (isTag(child) && child.name !== "pre" && child.name !== "svg" && child.name !== "math") prune(child, unwanted);
  }
}
