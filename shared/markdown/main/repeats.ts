// What a page says twice for the sake of its layout, and the commands that it puts under each of its entries.
import { type Element, isTag, isText } from "domhandler";
import { nextElementSibling, prevElementSibling } from "domutils";
import { isWithin } from "../../html/selectors/walk.ts";
import { BLOCKS, closest, descendants, isHeading, oneLine, parentOf, textOf } from "../blocks/nodes.ts";
import { isHidden } from "../blocks/unfold.ts";
import { isDownload } from "./links.ts";
import { shapeOf, toProfile, wordsOf } from "./names.ts";
import { peersOf } from "./screens.ts";
import { sizeOf, type Weigh } from "./weigh.ts";

/** In characters. Shorter texts are the same by chance. */
const MIN_COPY = 100;
const MIN_ECHO = 5;
const MAX_CARD = 600;
const MAX_COMMAND = 30;
const MIN_REPEATS = 3;
/** A block is compared with so many earlier ones of its size. */
const MAX_COMPARED = 8;

/** How an element and the two above it are marked up. */
export const settingOf = (element: Element): string =>
  [element, parentOf(element), parentOf(parentOf(element) ?? element)]
    .map((one) => `${one?.name} ${one?.attribs.class}`)
    .join();

/**
 * A copy for another width of screen, for a carousel or in a quotation is marked up unlike its original. A refrain, or
 * a description that two entries share, is not, and stays. In a thread, all that repeats is a quotation or a signature.
 */
export function copiesIn(blocks: Element[], isThread: boolean, weigh: Weigh): Element[] {
  const bySize = new Map<string, Element[]>();
  const copies: Element[] = [];
  let repeated: Element | undefined;
  for (const block of blocks) {
    if (sizeOf(block, weigh) < MIN_COPY || (repeated && isWithin(block, repeated))) continue;
    const key = `${weigh(block).prose} ${weigh(block).linked}`;
    const earlier = bySize.get(key) ?? [];
    const original = earlier.find(
      (other) => !isWithin(block, other) && oneLine(textOf(other)) === oneLine(textOf(block)),
    );
    if (!original) bySize.set(key, [...earlier.slice(1 - MAX_COMPARED), block]);
    else {
      repeated = block;
      if (settingOf(original) !== settingOf(block) || isThread) copies.push(block);
    }
  }
  return copies;
}

/** A card often has its title and its price twice, marked up differently, for a style to choose from. */
export function echoesIn(elements: Element[], weigh: Weigh): Element[] {
  const isPictured = (block: Element): boolean => weigh(block).images > 0 && weigh(block).links > 0;
  const isCard = (block: Element): boolean => isPictured(block) && peersOf(block).some(isPictured);
  const rank = (line: Element): number =>
    Number(closest(line, isHeading) !== undefined) + 2 * Number(weigh(line).linked > 0);
  const echoes: Element[] = [];
  let last: { line: Element; text: string } | undefined;
  for (const line of elements) {
    const [only] = line.children;
    if (line.children.length !== 1 || !only || !isText(only)) continue;
    const text = only.data.trim();
    const isSame = last?.text === text && text.length >= MIN_ECHO && settingOf(last.line) !== settingOf(line);
    const card = isSame ? closest(line, isCard) : undefined;
    if (!last || !card || sizeOf(card, weigh) > MAX_CARD || !isWithin(last.line, card)) last = { line, text };
    else if (rank(line) <= rank(last.line)) echoes.push(line);
    else {
      echoes.push(last.line);
      last = { line, text };
    }
  }
  return echoes;
}

/** It has a title, a few facts or an author's name. Links at the foot of an entry are commands. */
function isInformative(part: Element, weigh: Weigh): boolean {
  const { links, linked, prose, fields } = weigh(part);
  if (prose + linked === 0 || links > 2 || fields > 0 || isHidden(part)) return false;
  const name = `${part.name} ${wordsOf(part)}`;
  if (name.includes("menu")) return descendants(part).some(toProfile);
  return name.includes("footer") ? prose > linked : name.includes("header");
}

/** A site has one header and one footer. Many that are alike, but say different things, are those of cards or posts. */
export function entryParts(furniture: Element[], weigh: Weigh): Element[] {
  const byShape = new Map<string, Element[]>();
  for (const part of furniture.filter((one) => isInformative(one, weigh))) {
    const shape = `${shapeOf(parentOf(part) ?? part)} ${shapeOf(part)}`;
    if (!byShape.get(shape)?.push(part)) byShape.set(shape, [part]);
  }
  const differ = (parts: Element[]): boolean => new Set(parts.map((part) => oneLine(textOf(part)))).size >= MIN_REPEATS;
  return [...byShape.values()].filter(differ).flat();
}

/** One of several headed texts alike, such as the clauses of a contract. Its name is that of its subject. */
export function isChapter(element: Element, weigh: Weigh): boolean {
  const formOf = (block: Element | null): string | undefined => {
    const heading = block?.children.find(isTag);
    if (!block || !heading || !isHeading(heading)) return undefined;
    const { running, linked, fields, images } = weigh(block);
    return running > linked * 5 && fields + images === 0 ? `${shapeOf(block)} ${heading.name}` : undefined;
  };
  const form = formOf(element);
  if (!form) return false;
  const near = [prevElementSibling, nextElementSibling].flatMap((step) => {
    const neighbour = step(element);
    return neighbour ? [neighbour, step(neighbour)] : [];
  });
  return near.filter((other) => formOf(other) === form).length >= 2;
}

const isControl = ({ name, attribs }: Element): boolean =>
  name === "a" || attribs.role === "button" || (name === "label" && "for" in attribs);

/** Controls such as "Quick view" or "Reply", which have the same words throughout, and no page of their own to lead to. */
export function repeatedCommands(elements: Element[], weigh: Weigh): Element[] {
  const byWords = new Map<string, Element[]>();
  const named = new Set<string | undefined>();
  for (const link of elements.filter(isControl)) {
    const block = closest(link, ({ name }) => BLOCKS.has(name));
    const isAlone = block && (/^(?:div|p|form)$/.test(block.name) || weigh(block).images > 0) && weigh(block).own === 0;
    const text =
      isAlone && sizeOf(link, weigh) <= MAX_COMMAND && weigh(link).headings === 0 ? oneLine(textOf(link)) : "";
    if (!byWords.get(text)?.push(link)) byWords.set(text, [link]);
  }
  const isCommand = ([text, links]: [string, Element[]]): boolean => /^\D+$/.test(text) && links.length >= MIN_REPEATS;
  for (const group of byWords) if (!isCommand(group)) for (const link of group[1]) named.add(link.attribs.href);
  const isIdle = ({ attribs: { href = "#", rel = "", role } }: Element): boolean =>
    /^(?:#|javascript:|$)/.test(href) || role === "button" || rel.includes("nofollow") || named.has(href);
  // A name or a tag leads to one page each time.
  const isName = (links: Element[]): boolean =>
    links.every(({ attribs: { href } }) => href === links[0]?.attribs.href && /^(?!#|javascript:)./.test(href ?? ""));
  return [...byWords]
    .filter((group) => isCommand(group) && !isName(group[1]))
    .flatMap(([, links]) => links.filter((link) => isIdle(link) && !isDownload(link)));
}
