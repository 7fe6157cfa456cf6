import { LRUCache } from "lru-cache";

const MAX_COMPILED = 2000;

/** A copy to keep. In V8 a slice of a page keeps all of it in memory. */
export const detached = (text: string): string => ` ${text}`.slice(1);

/** Caches by source text, which unlike a rule's identity survives the trip to a worker thread. */
export function memoize<T extends {}>(compile: (source: string) => T): (source: string) => T {
  // It is asked several times for each page, and a map is much quicker than a cache that keeps an order.
  const compiled = new Map<string, T>();
  return (source) => {
    let value = compiled.get(source);
    if (value === undefined) {
      const own = detached(source);
      value = compile(own);
      if (compiled.size === MAX_COMPILED) compiled.clear();
      compiled.set(own, value);
    }
    return value;
  };
}

/** Keeps the latest `max` values. Calls for one key share a load, and one that failed is not kept. */
export function cachedLoader<Key extends {}, Value extends {}>(max: number, load: (key: Key) => Promise<Value>) {
  // Otherwise a load that is pushed out of the cache would fail those who wait for it.
  const values = new LRUCache<Key, Value>({ max, ignoreFetchAbort: true, fetchMethod: (key) => load(key) });
  return (key: Key): Promise<Value> => values.forceFetch(key);
}

/** Keeps what is worked out about an object, which must not change, for as long as that lives. */
export function kept<Key extends object, Value extends {}>(make: (key: Key) => Value): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => values.get(key) ?? (values.set(key, make(key)).get(key) as Value);
}

/** Makes a value when it is first needed. Even of a loaded file, an `import()` is too slow to do for each page. */
export function once<T extends {}>(make: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= make());
}
