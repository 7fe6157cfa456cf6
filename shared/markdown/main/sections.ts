// A page's text may go on beside its longest run of paragraphs: key facts, questions, steps, sources or a correction.
import { type Element, isTag, isText } from "domhandler";
import { ancestorsOf, BLOCKS, descendants, isHeading, oneLine, textOf } from "../blocks/nodes.ts";
import { announces, type Cites, isDownload, refers } from "./links.ts";
import { isFiller, isSignOff } from "./trim.ts";
import { DATE } from "./values.ts";
import { sizeOf, type Weigh } from "./weigh.ts";

interface Article {
  core: Element;
  headline?: Element;
  /** The page's descriptions, which have a column of their own. */
  described: string[];
  cites: Cites;
  /** The weights from before the narrowing. */
  before: Weigh;
}

/** In characters. A block with a field and fewer words only asks to be filled in. */
const MAX_PLEA = 500;
const SENTENCE_END = /[.!?。！？؟।]["”’»)]?$/;

/** A heading, or a wrapper with no other words. */
function isOpener(element: Element, weigh: Weigh): boolean {
  if (isHeading(element)) return true;
  const holdsAll = (child: Element): boolean => sizeOf(child, weigh) === sizeOf(element, weigh);
  return (
    weigh(element).headings === 1 && element.children.some((one) => isTag(one) && holdsAll(one) && isOpener(one, weigh))
  );
}

const isLeaf = (element: Element, weigh: Weigh): boolean =>
  /^(?:p|[oud]l|table|pre|blockquote|details|figure|a)$/.test(element.name) ||
  element.children.some((child) => isText(child) && child.data.trim() !== "") ||
  !element.children.some(
    (child) => isTag(child) && (BLOCKS.has(child.name) || weigh(child).running + weigh(child).headings > 0),
  );

const isCard = (opener: Element, block: Element, weigh: Weigh): boolean =>
  weigh(opener).links > 0 && weigh(block).running + weigh(block).listed === 0;

/** "Recent changes" may head a text, but then one that leads nowhere. */
function isPlainText(block: Element, weigh: Weigh): boolean {
  const { running, listed, links, fields, images } = weigh(block);
  return running + listed > 0 && links + fields + images === 0;
}

/** What follows the headline outside the core, once all that is named as lying beside the text has gone. */
export function sectionsIn(
  scope: Element,
  { core, headline, described, cites, before }: Article,
  weigh: Weigh,
): Element[] {
  const [aboveCore, aboveHeadline] = [ancestorsOf(core), ancestorsOf(headline)];
  const found = new Set<Element>();
  let place: "above" | "opening" | "closing" = aboveHeadline.has(scope) ? "above" : "opening";

  /** With no heading, words count only in a block that had little else. Bylines stand before the text. */
  function isRemark(leaf: Element, block: Element): boolean {
    const { prose, linked, images, links } = before(block);
    if (place === "closing" && links === 1 && [leaf, ...descendants(leaf)].some(isDownload)) return true;
    if (
      (images > 0 && (linked > 0 || place !== "closing")) ||
      linked * 3 > prose ||
      weigh(leaf).linked * 3 > weigh(leaf).prose
    )
      return false;
    const text = oneLine(textOf(leaf));
    if (described.includes(text) || text.includes("©") || announces(leaf) || isFiller(leaf, weigh)) return false;
    if (weigh(leaf).running > 0 && SENTENCE_END.test(text)) return true;
    return weigh(leaf).running + linked === 0 && !DATE.test(text) && (place === "closing" || leaf.name === "p");
  }

  function visit(parent: Element, above: Element[], block?: Element): void {
    let [headings, isAnnounced] = [above, false];
    for (const child of parent.children.filter(isTag)) {
      const { prose, linked } = weigh(child);
      if (aboveCore.has(child) || aboveHeadline.has(child)) {
        if (child === core) place = "closing";
        else if (child !== headline) visit(child, []);
        else if (place === "above") place = "opening";
        [headings, isAnnounced] = [[], false];
      } else if (place === "above" || prose + linked === 0 || (before(child).fields > 0 && prose < MAX_PLEA)) continue;
      else if (isOpener(child, weigh)) {
        // A section's heading stays with those of its parts.
        const higher = headings
          .slice(above.length)
          .filter((one) => isHeading(one) && isHeading(child) && one.name < child.name);
        headings = [...above, ...(isAnnounced ? [] : higher), child];
        isAnnounced = announces(child) || isCard(child, parent, weigh);
      } else if ((isAnnounced && !isPlainText(block ?? child, before)) || isSignOff(child, weigh)) continue;
      else if (!isLeaf(child, weigh)) visit(child, headings, block ?? child);
      else if (
        headings.length > 0
          ? prose * 2 > linked || cites(child) || headings.some(refers)
          : isRemark(child, block ?? child)
      ) {
        for (const part of [...headings, child]) found.add(part);
      }
    }
  }
  if (aboveCore.has(scope) && scope !== core) visit(scope, []);
  return [...found];
}
