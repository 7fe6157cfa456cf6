// What stands around an article and within it, and is not its text.
import { type Element, isTag } from "domhandler";
import { isWithin } from "../../html/selectors/walk.ts";
import {
  ancestorsOf,
  BLOCKS,
  closest,
  descendants,
  isHeading,
  oneLine,
  parentOf,
  rawText,
  textOf,
} from "../blocks/nodes.ts";
import { isNotes } from "./furniture.ts";
import { COMMENTS } from "./kind.ts";
import { announces, type Cites } from "./links.ts";
import { fullLabel, labelOf, shapeOf, words } from "./names.ts";
import { isChapter } from "./repeats.ts";
import { peersOf } from "./screens.ts";
import { DATE } from "./values.ts";
import { total, type Weigh } from "./weigh.ts";

/** Around an article or within it, these name what is not its text. */
export const BESIDE = words(`
  related\\w* recommend\\w* trending popular most-(?:read|viewed) more-(?:stories|from|news|on|in) read-(?:more|next|also)
  also-read recirc\\w* teasers? promos? promotion sponsor\\w* ads? newsletters? subscri(?:be|ption) sign-?up paywall
  shar(?:e|es|ing) social follow authors? byline bio dateline timestamp date meta post-info tags? categor(?:y|ies) topics
  ticker footer sidebar rail widget modal popup overlay cta donat\\w+ print tools (?:prev|next)-(?:post|article|story)
  slide-count counter screen-reader-text sr-only visually-hidden nocontent`);

/** These name blocks of links or pictures. On plain words among the paragraphs, they mean something else. */
const OF_LINKS = words(String.raw`
  related\w* recommend\w* popular promos? follow categor(?:y|ies) topics print tools overlay counter donat\w+
  shares? social widget`);
const META = words("meta");
/** What a page says of itself, and not of its subject. */
const SIGNED = /\b(?:by|read(?:ing)?|ago|views?|comments?|shares?|likes?|updated|published|posted|words)\b/i;

/** Of an article's text. Cards that hold less are as often offers, or other stories. */
const MIN_ENTRIES_SHARE = 0.3;

const STAMP = words("date timestamp author");
const MIN_STAMPS = 3;

const isCut = (element: Element): boolean => /(?:\.\.\.|…)\]?$/.test(textOf(element).trimEnd().slice(-4));

/** A block that opens with a link to another page, as its heading or its picture, and says little more. */
function isTeaser(element: Element, weigh: Weigh): boolean {
  const { links, running, prose, images, code, heads } = weigh(element);
  if (links === 0 || prose > 500 || running > 400 || code + heads > 0) return false;
  if (!BLOCKS.has(element.name) && element.name !== "a") return false;
  const inside = descendants(element);
  if (inside.length > 80) return false;
  const leadsAway = (link: Element): boolean =>
    link.name === "a" && !/^#|\.(?:jpe?g|png|gif|webp)(?:\?|$)/i.test(link.attribs.href ?? "#");
  if (![element, ...inside].some(leadsAway)) return false;
  const heading = inside.find(isHeading);
  if (heading) return weigh(heading).linked > weigh(heading).prose;
  return (
    (images > 0 || isCut(element)) && weigh(element).linked > 15 && element.name !== "p" && element.name !== "figure"
  );
}

/** Those that stand beside others like them. */
export function teasersIn(region: Element, cites: Cites, weigh: Weigh): Set<Element> {
  // An article that reviews things links each to its own site.
  const isReview = (block: Element): boolean => weigh(block).running > 100 && cites(block);
  const parents = [region, ...descendants(region, (element) => weigh(element).links > 1)];
  return new Set(
    parents.flatMap((parent) => {
      if (weigh(parent).links < 2) return [];
      const teasers = parent.children.filter(isTag).filter((child) => isTeaser(child, weigh) && !isReview(child));
      return teasers.length >= 2 ? teasers : [];
    }),
  );
}

/** Besides its title. All of a card may be one link. */
const hasWords = (card: Element, weigh: Weigh): boolean =>
  weigh(card).prose > 0 ||
  (weigh(card).headings > 0 && descendants(card).some((line) => line.name === "p" && weigh(line).linked > 0));

/**
 * Those teasers that are the article's own entries, as in "Ten beaches", with the headings over them. They have words
 * of their own, and nothing announces them as other stories. Beside the text they need a heading and, unlike stories,
 * have no date with a picture, unless they are much of the `article` or are set like the text itself.
 */
export function entriesIn(scope: Element, seed: Element, teasers: Set<Element>, weigh: Weigh): Element[] {
  if (teasers.size === 0) return [];
  const aboveSeed = ancestorsOf(seed);
  const found: { entry: Element; heading?: Element }[] = [];
  let opener: Element | undefined;
  descendants(scope, (element) => {
    if (aboveSeed.has(element)) return true;
    if (BESIDE.test(fullLabel(element)) || COMMENTS.test(fullLabel(element)) || element.name === "aside") return false;
    if (teasers.has(element)) {
      const heading = opener && weigh(opener).own === 0 ? opener : undefined;
      if (!(heading && announces(heading)) && hasWords(element, weigh) && !isCut(element))
        found.push({ entry: element, heading });
      return false;
    }
    if (weigh(element).own > 0 || isHeading(element)) opener = element;
    return true;
  });
  const isMuch =
    scope.name === "article" &&
    total(found, ({ entry }) => weigh(entry).prose) > weigh(scope).prose * MIN_ENTRIES_SHARE;
  const isPeer = (entry: Element): boolean =>
    [...aboveSeed].some(
      (part) => part.parent === entry.parent && part.name === "section" && shapeOf(part) === shapeOf(entry),
    );
  const isDated = (entry: Element): boolean =>
    /\d ?[a-z]+ ago\b/.test(textOf(entry)) || DATE.test(oneLine(textOf(entry)));
  return found
    .filter(
      ({ entry, heading }) =>
        isMuch ||
        isWithin(entry, seed) ||
        isPeer(entry) ||
        (heading && weigh(entry).images === 0) ||
        ((heading || weigh(entry).images + weigh(entry).running === 0) && !isDated(entry)),
    )
    .flatMap(({ entry, heading }) => (heading ? [heading, entry] : entry));
}

/** A word of a sentence, of a list's item or of a table stays, whatever it is called. */
function isWithinText(element: Element, weigh: Weigh): boolean {
  const table = closest(element, ({ name }) => name === "table");
  if (table && table !== element && weigh(table).heads > 0) return true;
  const block = closest(element, ({ name }) => BLOCKS.has(name));
  if (!block || block === element) return false;
  const isLine = /^(?:p|li|d[dt])$/.test(block.name) && weigh(block).prose > weigh(element).prose + 8;
  return isLine || block.name === "td" || weigh(block).own > 0;
}

/** The words in the names of the article's own blocks. A page builder may call each of its paragraphs a widget. */
export function ownWords(seed: Element, headline: Element | undefined, weigh: Weigh): Set<string> {
  const blocks = [...ancestorsOf(seed)].filter((block) => !isWithin(headline, block));
  const holders = descendants(seed, (element) => weigh(element).running > 0).filter(
    (element) => weigh(element).own > 0,
  );
  const shares = new Map<string, number>();
  for (const holder of holders) {
    const above: Element[] = [];
    closest(holder, (up) => up === seed || !above.push(up));
    for (const word of new Set(above.flatMap((up) => labelOf(up).split(" ")))) {
      shares.set(word, (shares.get(word) ?? 0) + weigh(holder).own / weigh(seed).running);
    }
  }
  // Each entry of a timeline has its date, and each turn of a transcript its speaker.
  const stamps = descendants(seed, (one) => weigh(one).own === 0).flatMap(
    (one) => (weigh(one).links === 0 && STAMP.exec(labelOf(one))?.[0].trim()) || [],
  );
  return new Set([
    ...[...new Set(stamps)].filter((word) => stamps.filter((other) => other === word).length >= MIN_STAMPS),
    ...blocks.flatMap((block) => labelOf(block).split(" ")),
    ...[...shares].flatMap(([word, share]) => (share > 0.5 ? word : [])),
  ]);
}

/** Whether a block named `meta` tells of the subject, as a walk's length does, and is no byline. */
export function isFactSheet(element: Element, weigh: Weigh): boolean {
  const { links, images, prose } = weigh(element);
  if (links + images > 0 || prose === 0 || !META.test(labelOf(element))) return false;
  const isStamp = (part: Element): boolean =>
    part.name === "time" || BESIDE.test(labelOf(part).replace(/\bmeta\b/g, ""));
  const text = oneLine(element.children.map(rawText).join(" "));
  return (
    /\S \S/.test(text) && !SIGNED.test(text) && !DATE.test(text) && ![element, ...descendants(element)].some(isStamp)
  );
}

/** The date of one of several entries alike that lead nowhere, as in a timeline. */
function datesEntry(element: Element, weigh: Weigh): boolean {
  const entry = parentOf(element);
  if (!entry || !STAMP.test(labelOf(element))) return false;
  const isEntry = (one: Element): boolean =>
    weigh(one).links === 0 &&
    weigh(one).prose > weigh(element).prose * 3 &&
    one.children.some((part) => isTag(part) && shapeOf(part) === shapeOf(element));
  return isEntry(entry) && peersOf(entry).some(isEntry);
}

export function isBeside(element: Element, seed: Element, own: Set<string>, weigh: Weigh): boolean {
  const { running, code, heads, fields, prose, linked, links, images, formulas, headings } = weigh(element);
  const isBlock = BLOCKS.has(element.name);
  if (isNotes(element) || /^(?:t[dhr]|tbody|thead|li)$/.test(element.name)) return false;
  // An id on a heading or a section is made from its words.
  const label = element.name === "div" || element.name === "ol" ? fullLabel(element) : labelOf(element);
  if (isBlock && (COMMENTS.test(label) || element.attribs.id === "comments")) return !isChapter(element, weigh);
  if (code + heads + formulas > 0 || running > weigh(seed).running / 2) return false;
  if (fields > 0 && (element.name === "form" || (prose < 300 && isBlock))) return true;
  // Among the paragraphs, a sidebar of sentences is a box of the text.
  const isBox = prose > linked * 2 && (running > 0 || element.name === "aside") && element.parent === seed;
  const isNote = links === 1 && running > linked * 5 && images === 0;
  if (element.name === "aside" && (isBox || isNote) && !BESIDE.test(label)) return false;
  if (element.name === "aside") return linked > 0 && !/note|tip|warning|callout|admonition/.test(label);
  if (!BESIDE.test(label) || (images > 0 && prose + linked === 0) || isWithinText(element, weigh)) return false;
  if (isFactSheet(element, weigh) || datesEntry(element, weigh)) return false;
  const isPlain = links + images === 0 && isWithin(element, seed) && !announces(element);
  if (
    !BESIDE.test(
      label.replace(/\S+/g, (word) =>
        (own.has(word) || (isPlain && OF_LINKS.test(word))) && BESIDE.test(word) ? "" : word,
      ),
    )
  )
    return false;
  // A part of the text that has a heading, and leads nowhere, is named for its subject.
  if (headings > 0 && links + images === 0 && (running > 0 || isWithin(element, seed))) return false;
  if ((label.trim() === "sidebar" && isBox) || isChapter(element, weigh)) return false;
  // A post that the article quotes stays.
  return !descendants(element).some(({ name }) => name === "blockquote");
}
