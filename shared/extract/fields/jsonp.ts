// JSON that a server wraps in a script: a callback, or a guard against being run as one.
import { endOfString } from "../../spec/json.ts";

/** Of the script on either side of the JSON. */
const MAX_WRAPPER_LENGTH = 512;

const GUARD = /^(\)\]\}',?|while ?\(1\);|for ?\(;;\);)/;
const LEADING_COMMENTS = /^(?:[\s;]|\/\*[\s\S]*?\*\/|\/\/.*)*/;
const COMMENTS_AND_SPACE = /\/\*[\s\S]*?\*\/|\/\/.*|[\s;]/g;
// A server that was given no callback's name still sends the brackets.
const CALL = /^(?:try ?\{ ?)?(?:if ?\([^()]*\) ?\{? ?|[^(){};<]*&& ?)?[\p{L}\p{N}_$.[\]"'-]* ?$/u;
const CALL_END = /^\)\}{0,2}(?:catch\(\w*\)\{[^{}]*\})?$/;

/** The place after the list or mapping that opens at `start`. */
export function endOfValue(text: string, start: number): number {
  for (let at = start, depth = 0; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === '"') at = endOfString(text, at);
    else if (char === "[" || char === "{") depth++;
    else if ((char === "]" || char === "}") && --depth === 0) return at + 1;
  }
  return text.length;
}

/** The text without its wrapper, if it has one. Nothing is run, and what is left may still not be JSON. */
export function unwrapJson(wrapped: string): string {
  const text = wrapped.trim();
  if (/^[[{"]/.test(text)) return text;
  const head = text.slice(0, MAX_WRAPPER_LENGTH);
  const guard = GUARD.exec(head)?.[0];
  if (guard) return text.slice(guard.length).trim();

  const skipped = LEADING_COMMENTS.exec(head)?.[0].length ?? 0;
  const opening = /\(\s*(?=[[{])/.exec(head.slice(skipped));
  if (!opening || !CALL.test(head.slice(skipped, skipped + opening.index).replace(/\s+/g, " "))) return text;
  const start = skipped + opening.index + opening[0].length;
  const end = endOfValue(text, start);
  const closes =
    text.length - end <= MAX_WRAPPER_LENGTH && CALL_END.test(text.slice(end).replace(COMMENTS_AND_SPACE, ""));
  return closes ? text.slice(start, end) : text;
}
