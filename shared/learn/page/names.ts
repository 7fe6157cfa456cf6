// How likely a class or an id is to outlive a redesign. A cost of 1 is that of a name that tells what a thing is.
import { type AnyNode, type Element, isTag } from "domhandler";
import { kept, memoize } from "../../memoize.ts";
import { type Sample, wordingOf } from "./sample.ts";

const NEEDS_NO_ESCAPE = /^-?[a-z_\u00a1-\uffff][\w\u00a1-\uffff-]*$/i;
const GENERATED = /^(?:css|sc|jsx|jss|svelte|astro|emotion|ng-tns)-|^_|\d{3}|\d[a-z]+\d|^[a-z]{1,2}\d[a-z\d]{3}/i;
/** As in `kXpQzr`: no word has so many capitals so close together. */
const SCRAMBLED = /^(?=[a-zA-Z]{5,8}$).+?[A-Z][a-z]?[A-Z]/;
const LOOKS =
  /^(?:[mp][trblxyse]?|[wh]|d|g|gap|col|span|text|font|fw|fs|bg|border|rounded|shadow|flex|grid|justify|items|align|float|pull|leading|tracking|space|min|max|size|line-clamp|u|fa|icon)-|^(?:row|col|flex|grid|block|inline|relative|absolute|clear(?:fix)?|left|right|center|bold|small|large|big|tiny|red|green|blue|gr[ae]y|black|white|container|wrap(?:per)?|inner|outer|truncate|border|rounded|shadow|group|nowrap|btn)$/i;
const STATE =
  /^(?:is|has|no|status|category|tag|author|level|format|product_(?:cat|tag))-|^(?:odd|even|alt(?:ernate)?|row\d|first|last|active|current|selected|featured|new|sale|hidden|(?:in|outof)stock)$/i;
const FURNITURE = /^(?:nav|navbar|navigation|(?:sub|mega)?menu|dropdown|sidebar|footer|breadcrumbs?|pagination|pager)$/;
const STRUCK = /(?:^|[\s_-])(?:old|was|strike|strikethrough|line-through|compare|crossed)(?:$|[\s_-]|price)/i;

export const GENERATED_COST = 7;

/** The words of a name, as in `list_price` or `listPrice`. */
export const wordsOf = (name: string): string[] =>
  name
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
    .toLowerCase()
    .match(/\p{L}+/gu) ?? [];

export const isAbout = (text: string, field: string): boolean =>
  wordsOf(field).some((word) => word.length > 2 && text.toLowerCase().includes(word));

export const nameCost = memoize((name): number => {
  if (!NEEDS_NO_ESCAPE.test(name)) return Infinity;
  if (LOOKS.test(name)) return 3.5;
  if (GENERATED.test(name) || SCRAMBLED.test(name) || stemOf(name)) return GENERATED_COST;
  if (STATE.test(name)) return 4;
  return /\d/.test(name) || name.length < 3 ? 2.5 : 1;
});

/** What stays of a name whose end is made anew by each build, as `Card_title__` of `Card_title__x7Yq2`. */
export function stemOf(name: string): string | undefined {
  const [, stem, end = ""] = /^([a-z][\w-]{2,60}?(?:__|--|-sc-))([\w-]{5,10})$/i.exec(name) ?? [];
  return /\d.*[a-zA-Z]|[A-Z].?[A-Z]|[A-Z].*\d/.test(end) ? stem : undefined;
}

export const classesOf = (element: Element): string[] => element.attribs.class?.match(/\S+/g) ?? [];

/** The same for elements that play the same part, on this page or another. */
export function kindOf(element: Element): string {
  const name = element.attribs.itemprop ?? classesOf(element).find((one) => nameCost(one) < 3);
  return name ? `${element.name}.${name}` : element.name;
}

/** The element that a node is or lies in, and all around that. */
export function lineOf(node: AnyNode | null): Element[] {
  const line: Element[] = [];
  for (let at = node; at; at = at.parent) if (isTag(at)) line.push(at);
  return line;
}

const isNamedFurniture = kept(
  ({ name, attribs, parent }: Element): boolean =>
    /^(?:nav|aside|footer|select|head)$/.test(name) ||
    (name === "header" && !lineOf(parent).some((one) => /^(?:article|main|section|li)$/.test(one.name))) ||
    wordsOf(`${attribs.id} ${attribs.role} ${attribs.class}`).some((word) => FURNITURE.test(word)),
);

/** Whether it is in a menu or the like. What holds most of the page is a layout, as `with-sidebar` is. */
export function isFurniture(page: Sample, element: Element): boolean {
  const { spans, text } = wordingOf(page);
  return lineOf(element).some((one) => {
    const { start = 0, end = 0 } = spans.get(one) ?? {};
    return isNamedFurniture(one) && (one.name === "nav" || 2 * (end - start) < text.length);
  });
}

/** Whether it is crossed out, as a former price is. */
export const isStruck = (node: AnyNode): boolean =>
  lineOf(node)
    .slice(0, 3)
    .some(({ name, attribs }) => /^(?:del|s|strike)$/.test(name) || STRUCK.test(attribs.class ?? ""));
