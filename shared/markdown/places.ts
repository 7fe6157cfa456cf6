// Markdown has no ids. These are those of a page's headings and defined terms, found again by their words.
import { type AnyNode, type Element, isTag, isText } from "domhandler";
import { nextElementSibling } from "domutils";
import type { Document } from "../web/types.ts";
import type { Place } from "./anchors.ts";
import { descendants, isHeading, parentOf, rawText, textOf } from "./blocks/nodes.ts";
import { type Converted, type MarkdownOptions, toMarkdown } from "./markdown.ts";

/** DocBook has four elements between a section and its heading. */
const MAX_WRAPPERS = 5;
const MAX_EMPTY_SIBLINGS = 8;
const MAX_ID = 300;
/** The id of one of these names the page's frame, and not a section. */
const FRAME = /^(?:html|body|main)$/;

const idOf = ({ name, attribs }: Element): string[] =>
  [attribs.id || (name === "a" && attribs.name) || []].flat().filter((id) => id.length <= MAX_ID);

const isBlank = (node: AnyNode): boolean =>
  isText(node) ? !node.data.trim() : !isTag(node) || (node.children.length < 3 && node.children.every(isBlank));

/** The ids that lead a browser to just above the element, nearest first: of empty marks, and of what it is the first in. */
function idsAbove(element: Element): string[] {
  const ids: string[] = [];
  for (let inner = element, level = 0; level < MAX_WRAPPERS; level++) {
    const marks: string[] = [];
    let before = inner.prev;
    for (let count = 0; before && count < MAX_EMPTY_SIBLINGS && isBlank(before); before = before.prev, count++) {
      if (isTag(before)) marks.push(...[before, ...descendants(before)].flatMap(idOf));
    }
    const outer = before ? undefined : parentOf(inner);
    if (!outer || FRAME.test(outer.name) || outer.attribs.role === "main") return [...ids, ...marks];
    ids.push(...idOf(outer), ...marks);
    inner = outer;
  }
  return ids;
}

function anchorOf(element: Element): string | undefined {
  if (element.attribs.id) return idOf(element)[0];
  const next = nextElementSibling(element);
  const isPermalink = next?.name === "a" && next.attribs.href?.startsWith("#") && rawText(next).trim().length < 2;
  const inside = [...descendants(element), ...(isPermalink ? [next] : [])];
  const ids = [...inside.flatMap(idOf), ...(element.name === "dt" ? [] : idsAbove(element))];
  return ids.find((id) => inside.some(({ attribs }) => attribs.href === `#${id}`)) ?? ids[0];
}

/** As `toMarkdown`, with the page's places in their order. */
export async function toPlacedMarkdown(
  document: Document,
  options: MarkdownOptions,
): Promise<Converted & { places: Place[] }> {
  const found: { element: Element; id?: string; isTerm: boolean }[] = [];
  // The ids are read before the conversion drops empty elements, and the words after it has dropped hidden ones.
  const converted = await toMarkdown(document, options, (root) => {
    for (const element of descendants(root)) {
      const isTerm = element.name === "dt";
      if (isTerm || isHeading(element) || element.attribs.role === "heading")
        found.push({ element, id: anchorOf(element), isTerm });
    }
  });
  const places = found.map(({ element, ...place }) => ({ ...place, text: textOf(element).slice(0, 1000) }));
  return { ...converted, places };
}
