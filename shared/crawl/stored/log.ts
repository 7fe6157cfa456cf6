import type { LogLine } from "./model.ts";
import type { Store } from "./ports.ts";

const LOG_PAGE = 200;

/** The lines that follow the key `after`, up to and with the key `last`. An end that is unset is open. */
export interface LogRange {
  after?: string;
  last?: string;
}

export async function* eachLogLine(store: Store, after?: string): AsyncGenerator<LogLine> {
  for (let page = await store.log(LOG_PAGE, after); ; page = await store.log(LOG_PAGE, page.at(-1)?.key)) {
    yield* page;
    if (page.length < LOG_PAGE) return;
  }
}

/** Loads a few elements ahead and yields them in order, so that a store's latency does not add up. */
export async function* readAhead<In, Out>(
  source: AsyncIterable<In> | Iterable<In>,
  width: number,
  load: (element: In) => Promise<Out>,
  /** Nothing is loaded beyond such an element until it has been taken. */
  mayBeLast?: (element: In) => boolean,
): AsyncGenerator<Out> {
  const ahead: Promise<Out>[] = [];
  for await (const element of source) {
    const loading = load(element);
    // It rejects when its turn comes, or never if the reader has left.
    loading.catch(() => {});
    ahead.push(loading);
    while (ahead.length >= (mayBeLast?.(element) ? 1 : width)) yield await (ahead.shift() as Promise<Out>);
  }
  for (const loading of ahead) yield await loading;
}
