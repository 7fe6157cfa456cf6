import QuickLRU from "quick-lru";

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
