import pLimit from "p-limit";

/** Maps in order with at most `width` calls in flight. After a failure it starts none, and waits for the rest. */
export async function mapBounded<T, R>(items: T[], width: number, work: (item: T) => Promise<R>): Promise<R[]> {
  const failures: unknown[] = [];
  const results = await pLimit(width).map(items, (item) =>
    failures.length ? undefined : work(item).catch((error) => void failures.push(error)),
  );
  if (failures.length) throw failures[0];
  return results as R[];
}

export function chunks<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

/** Node 20 has no `Map.groupBy`. */
export function groupBy<T, K>(items: T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) if (!groups.get(keyOf(item))?.push(item)) groups.set(keyOf(item), [item]);
  return groups;
}
