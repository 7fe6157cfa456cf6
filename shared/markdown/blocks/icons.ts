// Pictures that stand for a word: ticks and crosses, ratings and check boxes.
import { type Element, isTag, isText } from "domhandler";
import { closest, hasClass, isSilent, oneLine, parentOf, rawText } from "./nodes.ts";

const TICK = /(?:^|[\s_#-])(?:check(?:mark|ed)?|tick|yes|ok|done)(?:$|[\s_-])/i;
const CROSS = /(?:^|[\s_#-])(?:times|xmark|cross|close|remove|no|x)(?:$|[\s_]|-(?:circle|lg|square|mark))/i;
const ICON_FONT = /icon|(?:^|\s)(?:fa[srlb]?|bi|mdi|lucide)(?:$|[\s-])/;
/** How far above an icon its cell may be. */
const MAX_WRAPPERS = 4;

const showsText = (element: Element): boolean =>
  element.children.some((child) =>
    isText(child) ? child.data.trim() !== "" : isTag(child) && !isSilent(child) && showsText(child),
  );

/** Whether it is all that a table's cell shows. */
export function fillsCell(element: Element): boolean {
  let node = element;
  for (let level = 0; level < MAX_WRAPPERS; level++) {
    const parent = parentOf(node);
    if (!parent || parent.children.length > 8) return false;
    const speaks = parent.children.some(
      (other) => other !== node && (isText(other) ? other.data.trim() !== "" : isTag(other) && showsText(other)),
    );
    if (speaks) return false;
    if (parent.name === "td" || parent.name === "th") return true;
    node = parent;
  }
  return false;
}

export const [TICKED, UNTICKED] = ["☑", "☐"];

/** Whether an item of a check list is done, where an editor says so with an attribute. */
export function stateOf(element: Element): boolean | undefined {
  const { name, attribs } = element;
  // Confluence says it with classes.
  if (name === "li" && hasClass(parentOf(element) ?? element, /inline-task-list/))
    return hasClass(element, /\bchecked/);
  const state = attribs["aria-checked"] ?? attribs["data-checked"] ?? attribs["data-list"] ?? "";
  return /^(?:true|checked)$/.test(state) || (/^(?:false|unchecked)$/.test(state) ? false : undefined);
}

/** A box with no words of its own is a switch that opens a menu or a fold. */
function checkBox(box: Element): string | undefined {
  const { attribs, next } = box;
  const isInText =
    /^(?:li|label|p|dd)$/.test(parentOf(box)?.name ?? "") || parentOf(parentOf(box) ?? box)?.name === "li";
  const isLabelled = isInText || (next !== null && isText(next) && next.data.trim() !== "");
  const isTicked = "checked" in attribs || stateOf(box);
  const isTask = isLabelled || isTicked || "disabled" in attribs || fillsCell(box);
  return isTask && !hasClass(box, /toggle/) ? (isTicked ? TICKED : UNTICKED) : undefined;
}

/** What an element with no text of its own says, if it says anything. */
export function iconText(element: Element): string | undefined {
  const { name, attribs, children } = element;
  if (name === "input" && attribs.type === "checkbox") return checkBox(element);
  // Any other field says nothing, but stands between the words beside it.
  if (name === "select" || (name === "input" && attribs.type !== "hidden")) return " ";
  if (attribs.role === "checkbox" && !showsText(element)) return checkBox(element);
  const isDrawn = name === "svg";
  const isEmpty = (name === "i" || name === "span" || name === "div") && children.length === 0;
  if (!isDrawn && !isEmpty && (attribs.role !== "img" || name === "img" || showsText(element))) return undefined;

  const part = (wanted: string): Element | undefined => children.filter(isTag).find(({ name }) => name === wanted);
  const title = isDrawn ? part("title") : undefined;
  const label = oneLine(attribs["aria-label"] ?? (title ? rawText(title) : (attribs.title ?? "")));
  if (!fillsCell(element)) {
    // In a link or a button, a label names an action.
    const isPicture = attribs.role === "img" && attribs["aria-hidden"] !== "true" && "aria-label" in attribs;
    return isPicture && !closest(element, ({ name }) => name === "a" || name === "button") ? label : undefined;
  }
  const wrapper = parentOf(element)?.attribs;
  const said = label || oneLine(wrapper?.["aria-label"] ?? wrapper?.title ?? "");
  if (said) return said;
  const kind = `${attribs.class ?? ""} ${attribs["data-icon"] ?? ""} ${part("use")?.attribs.href ?? ""}`;
  if (!isDrawn && !ICON_FONT.test(kind) && name !== "i" && /\s\S/.test(kind.trim())) return undefined;
  return TICK.test(kind) ? "✓" : CROSS.test(kind) ? "✗" : undefined;
}
