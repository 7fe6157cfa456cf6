// JSON as sites really send it: with raw line breaks in strings, or a value on each line.
import { endOfString, parseJson } from "../../spec/json.ts";
import { Unreadable } from "../../spec/unreadable.ts";

const isSyntaxFault = (error: unknown): boolean => error instanceof Unreadable && error.reason === "not-json";

/** Escapes the control characters in strings, and respells `undefined` outside them if asked to. */
function mended(text: string, undefinedIsNull: boolean): string {
  const parts: string[] = [];
  for (let at = 0; at < text.length; ) {
    const found = text.indexOf('"', at);
    const start = found < 0 ? text.length : found;
    const between = text.slice(at, start);
    at = endOfString(text, start) + 1;
    parts.push(
      undefinedIsNull ? between.replaceAll("undefined", "null") : between,
      text.slice(start, at).replace(/[^ -\uffff]/g, (control) => JSON.stringify(control).slice(1, -1)),
    );
  }
  return parts.join("");
}

/** As `parseJson`, but a string may hold raw control characters. */
export function parseLoosely(text: string, { undefinedIsNull = false } = {}): unknown {
  try {
    return parseJson(text);
  } catch (error) {
    const other = isSyntaxFault(error) ? mended(text, undefinedIsNull) : text;
    if (other === text) throw error;
    return parseJson(other);
  }
}

/** The value on each line. Unless the text is `declared` as JSON Lines, a line must be a list or a mapping. */
function parseLines(text: string, declared: boolean, fault: unknown): unknown[] {
  const values: unknown[] = [];
  for (const [index, line] of mended(text, false)
    .split(/\r\n?|\n/)
    .entries()) {
    if (!line.trim()) continue;
    try {
      if (!declared && !/^\s*[[{]/.test(line)) throw fault;
      values.push(parseJson(line));
    } catch (error) {
      if (!isSyntaxFault(error)) throw error;
      throw values.length ? new Unreadable("not-json", `is not valid JSON Lines (line ${index + 1})`) : fault;
    }
  }
  return values;
}

/** An answer's one value, or the list of its lines' values. */
export function parseAnswer(text: string, declared: boolean): { value: unknown; isLines: boolean } {
  try {
    return { value: parseLoosely(text), isLines: false };
  } catch (error) {
    if (!isSyntaxFault(error)) throw error;
    return { value: parseLines(text, declared, error), isLines: true };
  }
}
