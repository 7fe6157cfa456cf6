// Most buttons are commands, and are no part of the text. Some hold text, such as a question or an endpoint's path.
import { type Element, isText, Text } from "domhandler";
import { BLOCKS, closest, descendants, isHeading, oneLine, rawText, setChildren, textOf } from "./nodes.ts";

/** In characters. */
const MAX_QUESTION = 300;
const COMMAND = /^(?:(?:show|read|see|view|load) (?:more|less|all)|more|close|toggle|expand|collapse|menu)\b/i;
/** An endpoint, a status code and its meaning, or a question. */
const STATEMENT = /^(?:get|post|put|patch|delete|head|options|trace) ?\/|^[1-5](?:\d\d|xx) \p{L}|^\S+ \S+ \S.*[?？]$/iu;

export const isCommand = (words: string): boolean => COMMAND.test(words);
export function isQuestion(element: Element): boolean {
  const text = oneLine(textOf(element));
  // A sign may follow it, which shows that it opens.
  return text.length < MAX_QUESTION && /^\S+ \S+ \S.*\?[^\p{L}\p{N}]{0,3}$|？$/u.test(text);
}
export const opensPopup = ({ attribs }: Element): boolean =>
  /^(?:true|menu|listbox|dialog)$/.test(attribs["aria-haspopup"] ?? "");

/** A button in the middle of a sentence is one of its words. */
const isInSentence = ({ prev, next }: Element): boolean =>
  [prev, next].every((side) => side && isText(side) && side.data.trim() !== "") &&
  /[\p{L}\p{N}]/u.test(rawText(prev as Text));

/** It names what it opens. */
const isTitle = ({ attribs }: Element): boolean =>
  attribs.role === "tab" || "aria-expanded" in attribs || /^(?:expand|collapse) \S/i.test(attribs["aria-label"] ?? "");

/** Gives a button that holds text another tag, so that it stays. */
export function retagButton(button: Element): void {
  if (closest(button, ({ name }) => name === "pre" || name === "code")) return;
  if (isInSentence(button)) {
    button.name = "span";
    return;
  }
  const words = oneLine(textOf(button));
  if (!words || isCommand(words) || opensPopup(button)) return;
  const inner = descendants(button);
  const isHeaded = inner.some(isHeading);
  if (!isHeaded && !isTitle(button) && !STATEMENT.test(words)) return;
  button.name = closest(button, isHeading) ? "span" : "div";
  if (isHeaded) return;
  // Its parts stand on one line, where only a style keeps them apart.
  for (const part of inner) {
    if (BLOCKS.has(part.name) || (part.parent === button && part.prev && !isText(part.prev))) {
      if (BLOCKS.has(part.name)) part.name = "span";
      setChildren(part, [new Text(" "), ...part.children, new Text(" ")]);
    }
  }
}
