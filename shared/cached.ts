/** Loads a value once for all who ask. A load that fails is forgotten. */
export function cached<Value>(
  cache: Pick<Map<string, Promise<Value>>, "get" | "delete"> & { set(key: string, value: Promise<Value>): unknown },
  key: string,
  load: () => Promise<Value>,
): Promise<Value> {
  let value = cache.get(key);
  if (!value) {
    value = load();
    cache.set(key, value);
    value.catch(() => cache.delete(key));
  }
  return value;
}
