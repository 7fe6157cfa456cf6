import { LRUCache } from "lru-cache";

const MAX_COMPILED = 2000;

/** Caches by source text, which unlike a rule's identity survives the trip to a worker thread. */
export function memoize<T extends {}>(compile: (source: string) => T): (source: string) => T {
  const compiled = new LRUCache<string, T>({ max: MAX_COMPILED, memoMethod: (source) => compile(source) });
  return (source) => compiled.memo(source);
}
