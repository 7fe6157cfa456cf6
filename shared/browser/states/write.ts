// A tree of parts as HTML, written as a browser writes it.
import { escapeAttribute, escapeText } from "entities/escape";
import { AS_BUILT, DOCTYPE, HIDDEN_BY_STYLE } from "../../html/syntax/built.ts";
import { names, VOID } from "../../html/syntax/elements.ts";
import { attributeOf, COMMENT, FLAGS, isElement, type Part, parseState, TEXT, walk } from "./part.ts";

const RAW_TEXT = names("script style xmp iframe noembed noframes plaintext");
const NEVER_SHOWN = names("head script style template link meta title datalist rp");
const CONTROLS = names("a button summary");
const NAMES_TARGET = /^(?:href|onclick|aria-controls|data-.*)$/;

/** The ids that controls name. A panel that one of them opens is there to be read. */
function targetsIn(root: Part): Set<string> {
  const targets = new Set<string>();
  walk(root, (part) => {
    const { name, attributes } = part;
    if (!CONTROLS.has(name) && !["role", "onclick", "data-tab"].some((key) => attributeOf(part, key))) return;
    for (let at = 0; at < attributes.length; at += 2) {
      const [key = "", value = ""] = attributes.slice(at, at + 2);
      if (!NAMES_TARGET.test(key) || (key === "href" && value[0] !== "#")) continue;
      for (const word of value.slice(0, 200).split(/[^\w-]+/)) if (word) targets.add(word);
    }
  });
  return targets;
}

/** Whether it opens what comes after it. */
const unfolds = (part: Part, depth = 2): boolean =>
  (attributeOf(part, "aria-expanded") === "false" && attributeOf(part, "aria-haspopup") === undefined) ||
  (depth > 0 && part.children.some((child) => unfolds(child, depth - 1)));

function hasContent(part: Part, mustShow: boolean): boolean {
  if (NEVER_SHOWN.has(part.name) || (mustShow && !part.shown)) return false;
  if (part.name === TEXT) return /\S/.test(part.text);
  return part.name === "img" || part.children.some((child) => hasContent(child, mustShow));
}

/** Makes the page's own `base` absolute, or adds one. */
export function setBase(root: Part, href: string): void {
  let own: Part | undefined;
  walk(root, (part) => {
    if (part.name === "base" && attributeOf(part, "href") !== undefined) own ??= part;
  });
  if (own) own.attributes = own.attributes.map((text, at, all) => (at % 2 && all[at - 1] === "href" ? href : text));
  else
    root.children
      .find(({ name }) => name === "head")
      ?.children.unshift(parseState(JSON.stringify([0, 0, "base", ["href", href]])));
}

export function writeHtml(root: Part, hasDoctype: boolean): string {
  let html = (hasDoctype ? DOCTYPE : "") + AS_BUILT;
  let targets: Set<string> | undefined;
  // A page that shows nothing at all is waiting for a script that failed to unveil it.
  const marks = hasContent(root, true);

  function isMarked(part: Part, before: Part | undefined): boolean {
    if (!marks || attributeOf(part, "hidden") !== undefined || !hasContent(part, false)) return false;
    targets ??= targetsIn(root);
    return !targets.has(attributeOf(part, "id") ?? "") && !(before && unfolds(before));
  }

  function write(part: Part, parent?: Part, before?: Part): void {
    const { name, text, attributes, children } = part;
    if (name === TEXT) html += escapeText(text);
    else if (name === COMMENT) html += `<!--${text.replace(/^-?>|--!?>/g, "")}-->`;
    if (!isElement(part)) return;
    html += `<${name}`;
    for (let at = 0; at < attributes.length; at += 2)
      html += ` ${attributes[at]}="${escapeAttribute(attributes[at + 1] ?? "").replace(/[<>]/g, escapeText)}"`;
    if (parent?.shown && !part.shown && isMarked(part, before)) html += ` hidden="${HIDDEN_BY_STYLE}"`;
    html += ">";
    const isHtml = !(part.flags & FLAGS.foreign);
    if (isHtml && VOID.has(name)) return;
    if (isHtml && RAW_TEXT.has(name)) {
      const raw = children.map((child) => (child.name === TEXT ? child.text : "")).join("");
      html += raw.replace(new RegExp(`</(?=${name})`, "gi"), "<\\/");
    } else {
      let last: Part | undefined;
      for (const child of children) {
        write(child, part, last);
        if (isElement(child)) last = child;
      }
    }
    html += `</${name}>`;
  }

  write(root);
  return html;
}
