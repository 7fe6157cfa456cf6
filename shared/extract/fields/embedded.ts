// JSON within a page: in an attribute, in a script of its own, or assigned to a variable. Nothing is run.
import { Unreadable } from "../../spec/unreadable.ts";
import { endOfValue, unwrapJson } from "./jsonp.ts";
import { parseLoosely } from "./loose-json.ts";

const WRAPPER_START = /^(?:(?:\/\/|\/\*)\s*)?<!(?:--|\[CDATA\[)(?:\s*\*\/)?/;
const WRAPPER_END = /(?:(?:\/\/|\/\*)\s{0,8})?(?:-->|\]\]>)(?:\s{0,8}\*\/)?$/;
const VALUE_START = /=\s*(?=[[{])|JSON\.parse\(\s*(?=["'])/g;
const ESCAPES: Record<string, string> = { b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" };

/** A list of one value, or of none if the text is not JSON. A limit that is passed still fails the page. */
function parsed(text: string): unknown[] {
  try {
    return [parseLoosely(text, { undefinedIsNull: true })];
  } catch (error) {
    if (error instanceof Unreadable && error.reason === "not-json") return [];
    throw error;
  }
}

/** The script's string that opens at `start`, and the place after it. */
function stringAt(script: string, start: number): [text: string, end: number] {
  let end = start + 1;
  while (end < script.length && script[end] !== script[start]) end += script[end] === "\\" ? 2 : 1;
  const text = script
    .slice(start + 1, end)
    .replace(/\\(?:x([\da-f]{2})|u([\da-f]{4})|(.))/gi, (_, short, long, char) =>
      char ? (ESCAPES[char] ?? char) : String.fromCharCode(Number.parseInt(short ?? long, 16)),
    );
  return [text, end + 1];
}

/** The text's value if it is JSON, else each value that it assigns as a script, such as `window.state = {…};`. */
export function embeddedJson(written: string): unknown[] {
  const text = written.trim().replace(WRAPPER_START, "").replace(WRAPPER_END, "").trim();
  const bare = unwrapJson(text.replace(/(?<=[\]}]);$/, ""));
  const values = /^(?:[[{"\d-]|true$|false$|null$)/.test(bare) ? parsed(bare) : [];
  if (values.length) return values;
  const starts = new RegExp(VALUE_START);
  for (let found = starts.exec(text); found; found = starts.exec(text)) {
    const start = starts.lastIndex;
    const end = found[0].startsWith("=") ? endOfValue(text, start) : undefined;
    const [json, after] = end === undefined ? stringAt(text, start) : [text.slice(start, end), end];
    values.push(...parsed(json));
    starts.lastIndex = after;
  }
  return values;
}
