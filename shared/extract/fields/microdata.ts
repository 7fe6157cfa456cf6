// A page's microdata, in the shape of JSON-LD: a property has one value, or a list if it comes more than once.
import { type Element, isTag } from "domhandler";
import { collect } from "../../html/selectors/walk.ts";
import type { LazyElement } from "../../html/tree/nodes.ts";
import { memoize } from "../../memoize.ts";
import { Unreadable } from "../../spec/unreadable.ts";
import type { Markup } from "./css.ts";
import type { Thing, Things } from "./things.ts";

/** `itemref` lets things share elements, and properties may lie within each other, so either can multiply a page. */
const MAX_STEPS = 2_000_000;
const MAX_TEXT_LENGTH = 32 * 2 ** 20;
const MAX_NESTING = 64;

const ATTRIBUTES = new Map(
  Object.entries({
    href: "a area link",
    src: "audio embed iframe img source track video",
    data: "object",
    value: "data meter",
    datetime: "time",
  }).flatMap(([attribute, names]) => names.split(" ").map((name) => [name, attribute])),
);

const words = memoize((list): string[] => list.split(/\s+/).filter(Boolean));
const local = (name: string): string => name.replace(/^https?:\/\/(?:www\.)?schema\.org\//i, "");

/** False spares most elements the reading of their attributes. Pages write `itemScope` and `ITEMPROP` too. */
const mayBeMarked = (element: Partial<LazyElement>): boolean => element.mayMatch?.(/item(?:scope|prop)/i) !== false;

/** Sites put `content` on any element, and search engines read it there. */
function propertyOf(markup: Markup, element: Element): string {
  const attribute = ATTRIBUTES.get(element.name);
  const written = element.attribs.content ?? (attribute && markup.attributeOf(element, attribute));
  return written?.trim() ?? markup.textOf(element);
}

export function microdataOf(markup: Markup): Things {
  if (!/itemscope/i.test(markup.text)) return { outermost: [], whole: (thing) => thing };
  let [steps, length] = [0, 0];
  let ids: Map<string, Element> | undefined;
  const used = new Set<Element>();

  function referred({ attribs: { itemref } }: Element): Element[] {
    if (!itemref) return [];
    ids ??= new Map(
      markup
        .find(markup.root, "[id]")
        .reverse()
        .map((element) => [element.attribs.id ?? "", element]),
    );
    return words(itemref).flatMap((id) => ids?.get(id) ?? []);
  }

  function thingOf(scope: Element, within: Element[]): Thing {
    const { itemtype = "", itemid } = scope.attribs;
    const properties = new Map<string, unknown[]>();
    if (itemtype.trim()) properties.set("@type", words(itemtype).map(local));
    if (itemid) properties.set("@id", [itemid]);
    const seen = new Set(within);
    function visit(element: Element): void {
      if (++steps > MAX_STEPS || length > MAX_TEXT_LENGTH || within.length > MAX_NESTING)
        throw new Unreadable("too-complex", "has microdata that repeats or nests too much");
      // Only `itemref` can lead to an element twice.
      if (ids && seen.has(element)) return;
      if (ids) seen.add(element);
      const { itemprop = "", itemscope } = mayBeMarked(element) ? element.attribs : ({} as Element["attribs"]);
      if (itemprop) {
        used.add(element);
        const value = itemscope === undefined ? propertyOf(markup, element) : thingOf(element, [...within, element]);
        if (typeof value === "string") length += value.length;
        for (const name of words(itemprop).map(local))
          if (!properties.get(name)?.push(value)) properties.set(name, [value]);
      }
      if (itemscope === undefined) for (const child of element.children) if (isTag(child)) visit(child);
    }
    for (const element of [...scope.children.filter(isTag), ...referred(scope)]) visit(element);
    return Object.fromEntries([...properties].map(([name, values]) => [name, values.length > 1 ? values : values[0]]));
  }

  // One that is marked as a property, but of nothing, stands by itself.
  const scopes = collect(markup.root, 0, (one) => mayBeMarked(one) && one.attribs.itemscope !== undefined, Infinity);
  const outermost = scopes.flatMap((scope) => (used.has(scope) ? [] : [thingOf(scope, [scope])]));
  return { outermost, whole: (thing) => thing };
}
