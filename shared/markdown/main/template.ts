// What stands on most pages of a site is its template, whatever it is called. A text is known by a number, its mark,
// made from its words and from the tags above it.
import { type Element, isTag, isText } from "domhandler";
import { isSilent, isTop } from "../blocks/nodes.ts";
import { hasPrice } from "./values.ts";
import { sizeOf, total, type Weigh } from "./weigh.ts";

/** A template lies at a page's two ends, so only so many texts of each are remembered. */
const MAX_MARKS = 2000;
/** In characters. A menu may name the page, and those before and after it. */
const MAX_OWN_PROSE = 300;
/** A footer may say when the page was last changed. */
const MAX_OWN_LINE = 80;

/** FNV-1a. */
function mix(seed: number, text: string): number {
  let hash = seed;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

export function marksIn(body: Element): number[] {
  const marks: number[] = [];
  sharesIn(body, (mark) => marks.push(mark) > 0);
  return [...new Set([...marks.slice(0, MAX_MARKS), ...marks.slice(-MAX_MARKS)])];
}

/** In characters, what an element holds of the template, and of the page's own text. */
interface Shares {
  common: number;
  /** A count of texts. */
  commonLinks: number;
  own: number;
  ownProse: number;
  hasHeadline: boolean;
}

const none = (): Shares => ({ common: 0, commonLinks: 0, own: 0, ownProse: 0, hasHeadline: false });

function sharesIn(body: Element, isCommon: (mark: number) => boolean): Map<Element, Shares> {
  const shares = new Map<Element, Shares>();
  function visit(element: Element, path: number, isLinked: boolean): Shares {
    const sum = none();
    for (const child of element.children) {
      const text = isText(child) ? child.data.trim() : "";
      if (text.length > 1 && isCommon(mix(path, text))) {
        sum.common += text.length;
        if (isLinked) sum.commonLinks++;
      } else if (text.length > 1) {
        sum.own += text.length;
        if (!isLinked) sum.ownProse += text.length;
      } else if (isTag(child) && !isSilent(child)) {
        const part = visit(
          child,
          mix(path, `<${child.name}`),
          isLinked || (child.name === "a" && "href" in child.attribs),
        );
        sum.common += part.common;
        sum.commonLinks += part.commonLinks;
        sum.own += part.own;
        sum.ownProse += part.ownProse;
        sum.hasHeadline ||= part.hasHeadline;
      }
    }
    sum.hasHeadline ||= isTop(element) && sum.own > 0;
    shares.set(element, sum);
    return sum;
  }
  visit(body, 0, false);
  return shares;
}

/**
 * Removes the template's blocks from before and after the page's own text, and none from within it, where a heading
 * such as "Parameters" is common too. Returns whether it removed any.
 */
export function dropTemplate(body: Element, template: number[], weigh: Weigh): boolean {
  const marks = new Set(template);
  const all = sharesIn(body, (mark) => marks.has(mark));
  const sharesOf = (element: Element): Shares => all.get(element) ?? none();
  const page = sharesOf(body);
  // Pages that differ in a word or two share their content as well, in one block or in many.
  const isMost = (running: number): boolean => running > MAX_OWN_PROSE * 2 && running > weigh(body).running / 2;
  let removed = 0;
  const isTemplate = (block: Element): boolean => {
    const { common, commonLinks, own, ownProse, hasHeadline } = sharesOf(block);
    const { links, code, running } = weigh(block);
    if (commonLinks === 0 || hasHeadline || code > 0 || ((ownProse > 0 || links < 4) && hasPrice(block))) return false;
    if (isMost(running)) return false;
    if (own >= page.own || ownProse * 2 > page.ownProse) return false;
    return own < common / 4 || (commonLinks > 1 && ownProse < MAX_OWN_PROSE && running <= common + MAX_OWN_LINE);
  };
  let isChanged = false;
  for (let parent: Element | undefined = body; parent && weigh(parent).own === 0; ) {
    const blocks: Element[] = parent.children.filter(isTag).filter((child) => sizeOf(child, weigh) > 0);
    // The words that follow a bare headline are the page's, however few.
    const afterHeadline = blocks.findIndex((block) => sharesOf(block).hasHeadline && weigh(block).running === 0) + 1;
    const isOpening = (block: Element, at: number): boolean =>
      at > 0 && at === afterHeadline && sharesOf(block).ownProse > 0;
    const menus = blocks.map((block, at) => isTemplate(block) && !isOpening(block, at));
    const content = blocks.filter((block, at) => !menus[at] && sharesOf(block).own > 0);
    const [first, last] = [content[0], content.at(-1)];
    if (!first || !last) break;
    const [start, end] = [blocks.indexOf(first), blocks.indexOf(last)];
    const outer = blocks.filter((_, at) => menus[at] && (at < start || at > end));
    removed += total(outer, (block) => weigh(block).running);
    const isText = (block: Element): boolean => weigh(block).running * 2 > sizeOf(block, weigh);
    const gone = new Set(isMost(removed) ? outer.filter((block) => !isText(block)) : outer);
    parent.children = parent.children.filter((child) => !gone.has(child as Element));
    isChanged ||= gone.size > 0;
    // A wrapper of the content may hold more of the template.
    const own = total(content, (block) => sharesOf(block).own);
    parent = content.find((block) => sharesOf(block).own > own * 0.9);
  }
  return isChanged;
}
