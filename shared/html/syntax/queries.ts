import QuickLRU from "quick-lru";

export { isJsonPath } from "../../spec/fields.ts";

/** The selector is empty for the item's own attribute. */
export function splitCssField(field: string): { selector: string; attribute?: string } {
  const found = /(?<!\\)@([\p{L}_:][\p{L}\p{N}_:.-]*)\s*$/u.exec(field);
  return found ? { selector: field.slice(0, found.index).trim(), attribute: found[1] } : { selector: field.trim() };
}

const MAX_COMPILED = 2000;

/** Caches by source text, which unlike a rule's identity survives the trip to a worker thread. */
export function memoize<T>(compile: (source: string) => T): (source: string) => T {
  const compiled = new QuickLRU<string, T>({ maxSize: MAX_COMPILED });
  return (source) => {
    let result = compiled.get(source);
    if (result === undefined) {
      result = compile(source);
      compiled.set(source, result);
    }
    return result;
  };
}
