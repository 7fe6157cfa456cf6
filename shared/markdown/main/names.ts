// The words in an element's classes and id, by which a page says what the element is.
import type { Element } from "domhandler";

const MAX_REMEMBERED = 2000;
/** In characters. */
const MAX_NAME = 200;

/** A site uses the same few names again and again. */
function remembered<T>(make: (name: string) => T): (name?: string) => T {
  const known = new Map<string, T>();
  return (name = "") => {
    const found = known.get(name);
    if (found !== undefined || name.length > MAX_NAME) return found ?? make(name);
    if (known.size === MAX_REMEMBERED) known.clear();
    // A name is a slice of its page's source, and would keep all of that in memory.
    const copy = name.split("").join("");
    const value = make(copy);
    known.set(copy, value);
    return value;
  };
}

/** Matches a name that has one of these words, or runs of words. */
export const words = (list: string): RegExp =>
  new RegExp(`(?:^| )(?:${list.trim().split(/\s+/).join("|").replaceAll("-", " ?")})(?: |$)`);

/** A name as its words, in lower case: `main nav` for `mainNav` and for `main_nav`. */
export const wordsIn = remembered((name) =>
  name
    .replace(/([a-z])(?=[A-Z])/g, "$1 ")
    .replace(/[\s_-]{2,}|[^\S ]|[_-]/g, " ")
    .toLowerCase()
    .trim(),
);

const plus = (label: string, name: string | undefined): string => (name ? `${label} ${wordsIn(name)}` : label);

export const isNamed = ({ attribs: { class: names, id } }: Element, pattern: RegExp): boolean =>
  (names !== undefined && pattern.test(names)) || (id !== undefined && pattern.test(id));

/** The words of its classes and its id. */
export const wordsOf = ({ attribs }: Element): string => plus(wordsIn(attribs.class), attribs.id);

/** A post's wrapper is named for its own tags and author, and a layout for what it has. */
const DESCRIBES =
  /(?:^|\s)(?:tag|category|author|has|with|no|is|format)-(?!(?:bio|box|info|list|links?|name|card)\b)\S+/g;
const labelIn = remembered((name) => wordsIn(name.replace(DESCRIBES, "")));

/** The words of its classes that say what it is. */
export const labelOf = ({ attribs }: Element): string => plus(labelIn(attribs.class), attribs.itemprop);

export const fullLabel = (element: Element): string => plus(labelOf(element), element.attribs.id);

const firstOf = remembered((name) => /\S+/.exec(name)?.[0].replace(/\d+/g, "") ?? "");

/** What the entries of one list share. They differ in their later classes, and in their numbers. */
export const shapeOf = ({ name, attribs }: Element): string => `${name} ${firstOf(attribs.class)}`;

/** Whether it is a link to a member's page. */
export const toProfile = ({ attribs: { href } }: Element): boolean =>
  href !== undefined && /\b(?:u|users?|members?|memberlist|profiles?|people)\b|\/[@~]/i.test(href);
