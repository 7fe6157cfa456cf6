// A state of a page, as a tree of its parts.

/** What the page says of a part. */
export const FLAGS = { hidden: 1, foreign: 2, control: 4, usable: 8, placeholder: 16 };
export const [TEXT, COMMENT] = ["#text", "#comment"];

export interface Part {
  /** An element keeps it for as long as it lives, whatever is put into it. 0 for a text. */
  id: number;
  name: string;
  flags: number;
  /** Names and values, by turns. */
  attributes: string[];
  text: string;
  children: Part[];
  /** Nothing hides it, or did in one of its states. */
  shown: boolean;
  /** The texts, links and values in it, and its pictures. These and the rest are set by `content.ts`. */
  words: string[];
  pictures: string[];
  /** The same for equal content. Empty if it has none. */
  key: string;
  /** It is one of a list. */
  isRow: boolean;
}

/** A text is only a string. The children are of this type too. */
type Json = string | [id: number, flags: number, name: string, attributes: string[], ...children: unknown[]];

const NONE: never[] = [];

function partOf(json: Json, inShown: boolean): Part {
  const [id, flags, name, attributes, ...inner] = typeof json === "string" ? [0, 0, TEXT, NONE, json] : json;
  const shown = inShown && !(flags & FLAGS.hidden);
  const isLeaf = name === TEXT || name === COMMENT;
  const text = isLeaf ? String(inner[0]) : "";
  const children = isLeaf ? NONE : inner.map((child) => partOf(child as Json, shown));
  return { id, name, flags, attributes, text, children, shown, words: NONE, pictures: NONE, key: "", isRow: false };
}

/** Of what `state` in `in-page/read.ts` gives. */
export const parseState = (json: string): Part => partOf(JSON.parse(json), true);

export function attributeOf({ attributes }: Part, name: string): string | undefined {
  for (let at = 0; at < attributes.length; at += 2) if (attributes[at] === name) return attributes[at + 1];
  return undefined;
}

/** Later classes tend to come and go with the element's state. */
export const kindOf = (part: Part): string => `${part.name}.${/\S+/.exec(attributeOf(part, "class") ?? "")?.[0] ?? ""}`;

export const copyOf = (part: Part): Part => ({ ...part, children: part.children.map(copyOf) });

export const isElement = ({ name }: Part): boolean => name !== TEXT && name !== COMMENT;

export const textOf = (part: Part): string => (part.name === TEXT ? part.text : part.children.map(textOf).join(""));

/** Each part in order. `visit` gets those above it, outermost first, and may return false to skip those below. */
export function walk(part: Part, visit: (part: Part, above: Part[]) => unknown, above: Part[] = []): void {
  if (visit(part, above) === false) return;
  above.push(part);
  for (const child of part.children) walk(child, visit, above);
  above.pop();
}

export const charactersOf = ({ name, text, attributes, children }: Part): number =>
  children.reduce(
    (sum, child) => sum + charactersOf(child),
    2 * name.length + 5 + text.length + attributes.join('=""').length,
  );
