export { isJsonPath } from "../../spec/fields.ts";

/** The selector is empty for the item's own attribute. */
export function splitCssField(field: string): { selector: string; attribute?: string } {
  const found = /(?<!\\)@([\p{L}_:][\p{L}\p{N}_:.-]*)\s*$/u.exec(field);
  return found ? { selector: field.slice(0, found.index).trim(), attribute: found[1] } : { selector: field.trim() };
}
