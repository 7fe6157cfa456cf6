/** Groups elements, and closes a group at `count` elements or once their sizes add up to `size`. */
export async function* groupsOf<T>(
  source: AsyncIterable<T>,
  count: number,
  size = Number.POSITIVE_INFINITY,
  sizeOf: (element: T) => number = () => 0,
): AsyncGenerator<T[]> {
  let group: T[] = [];
  let held = 0;
  for await (const element of source) {
    group.push(element);
    held += sizeOf(element);
    if (group.length < count && held < size) continue;
    yield group;
    group = [];
    held = 0;
  }
  if (group.length) yield group;
}

/**
 * Maps in order, with up to `count` calls under way so that their latencies overlap.
 * Their sizes stay within `size`, except that a larger element runs alone.
 */
export async function* mapAhead<T, U>(
  source: AsyncIterable<T> | Iterable<T>,
  map: (element: T) => Promise<U>,
  count: number,
  size = Number.POSITIVE_INFINITY,
  sizeOf: (element: T) => number = () => 0,
): AsyncGenerator<U> {
  const started: { result: Promise<U>; size: number }[] = [];
  let held = 0;
  for await (const element of source) {
    const needed = sizeOf(element);
    while (started.length >= count || held + needed > size) {
      const oldest = started.shift();
      if (!oldest) break;
      held -= oldest.size;
      yield await oldest.result;
    }
    const result = map(element);
    // A failure is thrown when its turn comes, and must not count as unhandled until then.
    result.catch(() => {});
    started.push({ result, size: needed });
    held += needed;
  }
  for (let oldest = started.shift(); oldest; oldest = started.shift()) yield await oldest.result;
}

/** Unlike `readline`, it splits only at line feeds, and does not read a thousand lines ahead. */
export async function* linesOf(texts: AsyncIterable<string>): AsyncGenerator<string, undefined> {
  let rest = "";
  for await (const text of texts) {
    const lines = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    yield* lines;
  }
  if (rest) yield rest;
}
