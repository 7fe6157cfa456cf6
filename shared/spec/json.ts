// JSON in which an integer beyond 2^53 is a bigint. The engine's own parser does the work: parsers written in
// JavaScript build strings a character at a time, and take many times a body's size in memory.
import { randomUUID } from "node:crypto";
import { Unreadable } from "./unreadable.ts";

export const MAX_JSON_DEPTH = 256;
/** Of lists, mappings and their entries together. It bounds the memory that one body can take. */
const MAX_JSON_VALUES = 5_000_000;
const MAX_INTEGER_DIGITS = 1000;

const NUMBER = /[-+.\deE]+/y;

/** The place of the quote that closes the string which opens at `start`. */
export function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (text[end - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return text.length;
}

/** Holds the text to the limits, and finds the integers that a number cannot hold. */
function scan(text: string, maxDepth: number): [start: number, end: number][] {
  const integers: [number, number][] = [];
  let depth = 0;
  let values = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === '"') at = endOfString(text, at);
    else if (char === ",") values++;
    else if (char === "]" || char === "}") depth--;
    else if (char === "[" || char === "{") {
      values++;
      if (++depth > maxDepth) throw new Unreadable("too-deep", `is nested more than ${maxDepth} levels deep`);
    } else if (char === "-" || (char >= "0" && char <= "9")) {
      NUMBER.lastIndex = at;
      NUMBER.test(text);
      const end = NUMBER.lastIndex;
      const number = end - at > 15 ? text.slice(at, end) : "";
      if (/^-?[1-9]\d*$/.test(number) && !Number.isSafeInteger(Number(number))) {
        if (number.length > MAX_INTEGER_DIGITS) {
          throw new Unreadable("too-complex", `has an integer of more than ${MAX_INTEGER_DIGITS} digits`);
        }
        integers.push([at, end]);
      }
      at = end - 1;
    }
  }
  if (values > MAX_JSON_VALUES) throw new Unreadable("too-complex", `has more than ${MAX_JSON_VALUES} values`);
  return integers;
}

/** Throws `Unreadable`, whose message quotes none of the text. */
export function parseJson(text: string, maxDepth = MAX_JSON_DEPTH): unknown {
  const integers = scan(text, maxDepth);
  try {
    const value: unknown = JSON.parse(text);
    if (!integers.length) return value;
  } catch (error) {
    const position = /at position \d+/.exec(String(error))?.[0];
    throw new Unreadable("not-json", `is not valid JSON${position ? ` (${position})` : ""}`);
  }
  // Big integers pass through the parser as strings, behind a mark that no site can guess.
  const mark = randomUUID();
  let marked = "";
  let done = 0;
  for (const [start, end] of integers) {
    marked += `${text.slice(done, start)}"${mark}${text.slice(start, end)}"`;
    done = end;
  }
  return JSON.parse(marked + text.slice(done), (_, value) =>
    typeof value === "string" && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  );
}

export function stringifyJson(value: unknown): string {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  if (Array.isArray(value)) return `[${value.map(stringifyJson).join(",")}]`;
  return stringifyEntries(Object.entries(value));
}

export const stringifyEntries = (entries: [string, unknown][]): string =>
  `{${entries.map(([key, value]) => `${JSON.stringify(key)}:${stringifyJson(value)}`).join(",")}}`;

/** For text that need not be JSON, and whose large integers do not matter. Undefined if it is not JSON. */
export function tryJson<T = unknown>(text: string): T | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
