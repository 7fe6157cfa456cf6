// What each part of a state holds, so that it is known again in a later one whatever its classes and styles are then.
import { hash } from "node:crypto";
import { names } from "../../html/syntax/elements.ts";
import { IMAGE_ATTRIBUTES } from "../../html/syntax/references.ts";
import { attributeOf, FLAGS, isElement, kindOf, type Part, TEXT, textOf, walk } from "./part.ts";
import { Titles } from "./titles.ts";

const UNSHOWN = names("head script style template");
const ROWS = names("li tr article option");
/** What they show counts as a picture. */
const PLAYERS = names("video audio source iframe embed");
const ROW_ROLE = /^(?:row|listitem|option|article|treeitem)$/;
const FIELDS = names("td th dt dd tbody thead b i u s em strong small sub sup code img svg path br");
/** Rows that read alike may be told apart by these alone. */
const NAMES_ITEM = /^data-(?!test|react)(?:[\w-]+-)?(?:id|sku|url|href)$/;
const MAX_PLAIN_KEY = 100;
/** Dots and dashes stand in for what is yet to come. */
const BLANK = /^[\s.…–—-]*$/;
const NUMBER = /\d+(?:[:.,]\d+)*/g;
const RELATIVE_TIME = /\b(?:(?:\d+|an?|a few) ?[a-z]+ ago|just now)\b/gi;

export const contentOf = ({ words, pictures }: Part): string[] => (words.length ? words : pictures);

function keyOf(part: Part): string {
  const key = contentOf(part).join("\n");
  return key.length > MAX_PLAIN_KEY ? hash("sha1", key) : key;
}

/** The kinds of element in it, three levels down. */
function shapeOf(part: Part): Set<string> {
  const shape = new Set<string>();
  walk(part, (inner, above) => {
    if (above.length && isElement(inner)) shape.add(above.length + kindOf(inner));
    return above.length < 3;
  });
  return shape;
}

/** Rows are built alike and are about as long. The boxes of a layout may share a class, but no more. */
function areAlike(one: Part, other: Part): boolean {
  const [a, b] = [contentOf(one).length, contentOf(other).length];
  if (kindOf(one) !== kindOf(other) || !a || !b || Math.max(a, b) > 4 * Math.min(a, b)) return false;
  const [mine, theirs] = [shapeOf(one), shapeOf(other)];
  const shared = [...mine].filter((kind) => theirs.has(kind)).length;
  return 2 * shared >= Math.max(mine.size, theirs.size);
}

function markRows({ children }: Part): void {
  const elements = children.filter(isElement);
  for (const [at, part] of elements.entries()) {
    part.isRow ||= ROWS.has(part.name) || ROW_ROLE.test(attributeOf(part, "role") ?? "");
    if (FIELDS.has(part.name) || /cell$/.test(attributeOf(part, "role") ?? "")) continue;
    // Rows may be odd and even, or have a line between them.
    for (const near of elements.slice(at + 1, at + 3))
      if (!(part.isRow && near.isRow) && areAlike(part, near)) part.isRow = near.isRow = true;
  }
}

/** Names a text's place in a way that holds for the same place in every row. */
function placeOf(text: Part, above: Part[]): string {
  const [grandparent, parent] = above.slice(-2);
  const isBare = parent && !ROWS.has(parent.name) && attributeOf(parent, "class") === undefined;
  const among = isBare && grandparent && grandparent.children.length < 30 ? grandparent.children.indexOf(parent) : "";
  return `${above.map(kindOf).join()} ${among} ${parent?.children.indexOf(text)}`;
}

function pictureOf(part: Part): string | undefined {
  if (PLAYERS.has(part.name)) return attributeOf(part, "src");
  if (part.name !== "img") return undefined;
  // A lazy picture has its own address in another attribute before it is loaded.
  const address = IMAGE_ATTRIBUTES.map((name) => attributeOf(part, name)).findLast(Boolean);
  return address?.startsWith("data:") ? undefined : address;
}

/** Reads the states of one page. */
export class Reader {
  /** Some text changes by itself. */
  hasClocks = false;
  /** By place, which of a text's numbers change by themselves, as those of a clock do. */
  readonly #ticking = new Map<string, Set<number>>();
  /** A picture that a state shows twice is an icon or a placeholder. */
  readonly #repeated = new Set<string>();
  /** The keys of rows that all read alike, as "Download" under each picture does. */
  readonly #captions = new Set<string>();
  readonly #titles = new Titles();

  /** Takes two states between which nothing was done. */
  learnTicking(before: Part, after: Part): void {
    const earlier = new Map<number, Part>();
    walk(before, (part) => earlier.set(part.id, part));
    walk(after, (part, above) => {
      const parent = above.at(-1);
      if (part.name !== TEXT || !parent || !/\d/.test(part.text)) return;
      const was = earlier.get(parent.id)?.children[parent.children.indexOf(part)]?.text ?? part.text;
      if (was === part.text || was.replace(NUMBER, "") !== part.text.replace(NUMBER, "")) return;
      const [place, old] = [placeOf(part, above), was.match(NUMBER) ?? []];
      const ticking = this.#ticking.get(place) ?? new Set();
      for (const [at, number] of (part.text.match(NUMBER) ?? []).entries()) if (number !== old[at]) ticking.add(at);
      this.#ticking.set(place, ticking);
    });
  }

  /** Sets `words`, `pictures`, `key` and `isRow` throughout a state. */
  measure(state: Part): void {
    const seen = new Set<string>();
    walk(state, (part) => {
      const picture = pictureOf(part);
      if (picture) (seen.has(picture) ? this.#repeated : seen).add(picture);
    });
    this.#titles.see(state);
    this.#measure(state, []);
  }

  #measure(part: Part, above: Part[]): void {
    if (UNSHOWN.has(part.name)) return;
    // A control says "More", then "Less", and at last may go. That is no content that it shows.
    const isLabel = part.flags & FLAGS.control && textOf(part).trim().length < 30;
    const children = isLabel ? [] : part.children;
    above.push(part);
    for (const child of children) this.#measure(child, above);
    above.pop();
    this.#nameByPictures(children);
    const [own, picture] = [this.#wordOf(part, above), pictureOf(part)];
    part.words = children.flatMap(({ words }) => words);
    if (isLabel) part.words = this.#titles.wordsOf(part);
    if (own) part.words.unshift(own);
    const id = part.attributes.findIndex((name, at) => at % 2 === 0 && NAMES_ITEM.test(name));
    if (id >= 0 && !isLabel) part.words.unshift(part.attributes[id + 1] ?? "");
    part.pictures = picture && !this.#repeated.has(picture) ? [picture] : children.flatMap(({ pictures }) => pictures);
    part.key = keyOf(part);
    if (children.length) markRows(part);
  }

  /** Elsewhere words alone name a row, since its picture may change as it loads. */
  #nameByPictures(siblings: Part[]): void {
    const rows = siblings.filter(({ words, pictures }) => words.length && pictures.length);
    if (rows.length > 2 && rows.every(({ key }) => key === rows[0]?.key)) this.#captions.add(rows[0]?.key ?? "");
    for (const row of rows) {
      if (!this.#captions.has(row.key)) continue;
      row.words = [...row.words, ...row.pictures];
      row.key = keyOf(row);
    }
  }

  #wordOf(part: Part, above: Part[]): string | undefined {
    const { name, text, flags } = part;
    if (name === "a" || name === "area") return /^(?!#$|javascript:)./.exec(attributeOf(part, "href") ?? "")?.input;
    if (name === "input") return attributeOf(part, "type") === "hidden" ? undefined : attributeOf(part, "value");
    if (name !== TEXT || flags & FLAGS.placeholder || BLANK.test(text)) return undefined;
    const ticking = this.#ticking.size && /\d/.test(text) ? this.#ticking.get(placeOf(part, above)) : undefined;
    let at = 0;
    const steady = ticking ? text.replace(NUMBER, (number) => (ticking.has(at++) ? "#" : number)) : text;
    const word = steady.replace(RELATIVE_TIME, "ago");
    this.hasClocks ||= word !== text;
    return word.trim();
  }
}
