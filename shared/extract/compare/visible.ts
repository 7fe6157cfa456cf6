// All that a reader sees of a page, as lines of text. What is not text, such as a button's state, stands in brackets.
import { type AnyNode, type Element, isTag, isText, type ParentNode } from "domhandler";
import { names } from "../../html/syntax/elements.ts";
import { BLOCKS, descendants, oneLine, rawText } from "../../markdown/blocks/nodes.ts";
import { words, wordsIn } from "../../markdown/main/names.ts";
import { furnitureIn } from "./furniture.ts";

const UNSEEN = names("script style template noembed noframes");
/** These say something by being there. */
const TELLING = names("button del input option s select strike textarea");
const URLS = ["href", "src", "data-src", "poster", "data"];
const STATES = (
  "alt title aria-label placeholder label disabled readonly checked selected " +
  "aria-disabled aria-checked aria-selected aria-pressed aria-valuenow"
).split(" ");
const SHOWS_VALUE = names("input meter progress");
/** Style sheets are not read, so the usual names of classes stand for what they do. */
const STATE_CLASS = words(`
  disabled (?:un|not-)?available sold-out (?:in|out-of)-stock line-through strike(?:through)? struck hidden d-none
  red green amber yellow success warning danger online offline`);
/** `url(#…)` names a part of a drawing by an id, which is often generated. */
const STATE_STYLE = /line-through|url\((?!["']?#)[^)]{0,2000}/i;
/** When the server made the page, or how long that took. */
const STAMP =
  /\d:\d\d:\d\d|\d ?(?:ms|queries)\b|\d[.,]\d{1,20} ?s(?:ecs?|econds)?\b|(?:^\W?|page (?:was )?)(?:generated|rendered|served (?:by|in))\b/i;
const SENTENCE_END = /(?<=\. | [·•|] )/;

function isUnseen({ name, attribs }: Element): boolean {
  if (UNSEEN.has(name) || "hidden" in attribs) return true;
  if (name === "input" && attribs.type?.toLowerCase() === "hidden") return true;
  // A counter's pixel has the time in its address.
  if (name === "img" && /^[012](?:px)?$/.test(attribs.height ?? "")) return true;
  return /display:\s*none|visibility:\s*hidden/i.test(attribs.style ?? "");
}

function marksOf({ name, attribs }: Element, resolve: (href: string) => string): string[] {
  const { value, srcset, src, style = "", d: outline } = attribs;
  const marks = [
    ...URLS.map((key) => attribs[key] && resolve(attribs[key])),
    ...STATES.map((key) => key in attribs && (attribs[key] ? `${key}=${attribs[key]}` : key)),
    !src && srcset,
    SHOWS_VALUE.has(name) && value,
    name === "path" && outline,
    STATE_CLASS.exec(wordsIn(attribs.class))?.[0],
    STATE_STYLE.exec(style)?.[0],
  ];
  return marks.filter((mark): mark is string => Boolean(mark));
}

/** `resolve` gives the form in which an address is compared. */
export function visibleText(root: ParentNode, resolve: (href: string) => string): string {
  const body = descendants(root, ({ name }) => name === "html").find(({ name }) => /^(?:body|frameset)$/.test(name));
  if (!body) return "";
  const furniture = furnitureIn(body);
  const lines: string[] = [];
  let line = "";

  function endLine(inFooter: boolean): void {
    const whole = oneLine(line);
    const text = inFooter
      ? whole
          .split(SENTENCE_END)
          .filter((part) => !STAMP.test(part))
          .join("")
      : whole;
    if (text) lines.push(text);
    line = "";
  }

  function visit(node: AnyNode, inFooter: boolean): void {
    if (isText(node)) line += node.data;
    // A page may hide all of itself until its script has run.
    if (!isTag(node) || (node !== body && isUnseen(node)) || furniture.get(node) === "skipped") return;
    const isFooter = inFooter || furniture.get(node) === "footer";
    if (isFooter && node.name === "a") return;
    const isBlock = BLOCKS.has(node.name) || node.name === "br" || node.name === "option";
    const marks = marksOf(node, resolve);
    const isMarked = marks.length > 0 || TELLING.has(node.name);
    if (isBlock) endLine(inFooter);
    if (isMarked) line += `[${[node.name, ...marks].join(" ")}: `;
    for (const child of node.children) visit(child, isFooter);
    if (isMarked) line += "]";
    if (isBlock) endLine(isFooter);
  }
  visit(body, false);
  endLine(false);

  // What a page without text shows is in its scripts.
  const scripts = lines.length ? [] : descendants(root).filter(({ name }) => name === "script");
  return [...lines, ...scripts.map(rawText)].map((text) => `${text}\n`).join("");
}
