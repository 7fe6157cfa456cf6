// Tells an API's error that came with status 200 in the place of a list. Taken for an empty list, it would end the list
// there, and the items behind it would seem to be gone.
import type { Document } from "../../web/types.ts";
import { IS_FINAL } from "./notice-words.ts";

/** An error may bring a stack trace. */
const MAX_BYTES = 2 ** 16;
const MAX_QUOTED = 120;
const FAULT =
  /time(?:d )?out|internal|unavailable|exception|try (?:again|later)|too many requests|rate ?limit|throttl|quota|unauth|(?:code|status)":"?(?:429|50[0234])\b/i;
const NOTHING = /\b(?:no|nothing|empty|out of range|(?:last|invalid) page)\b/i;

const isFilled = (value: unknown): boolean =>
  typeof value === "object" ? Object.values(value ?? {}).some(isFilled) : Boolean(value);

const hasEmptyList = (value: unknown): boolean =>
  Array.isArray(value) ? !value.length : typeof value === "object" && Object.values(value ?? {}).some(hasEmptyList);

/**
 * The start of an answer that says that it failed, for one in which a rule found no item. Many APIs answer a page number
 * past their last with an error, so it must name a fault, unless the list `tellsItsEnd` by a link or a cursor.
 */
export function apiErrorIn({ body }: Document, tellsItsEnd: boolean): string | undefined {
  if (body.length > MAX_BYTES) return undefined;
  try {
    const answer = JSON.parse(body.toString());
    const { error, errors, ...rest } = answer;
    const isFlagged = rest.success === false || rest.ok === false || /^(?:error|fail)/i.test(rest.status);
    if (!(isFlagged || isFilled(error) || isFilled(errors)) || hasEmptyList(rest)) return undefined;
    const text = JSON.stringify(answer);
    const words = text.replaceAll("_", " ");
    // GraphQL has no other way to fail, and gives an empty list past the end.
    const isGraphql = Array.isArray(errors) && "data" in rest;
    const isFault = FAULT.test(words) || ((tellsItsEnd || isGraphql) && !NOTHING.test(words) && !IS_FINAL.test(words));
    return isFault ? text.slice(0, MAX_QUOTED) : undefined;
  } catch {
    return undefined;
  }
}
