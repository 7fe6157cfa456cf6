// A commit costs more than the writes of a small step, so the steps of a busy process share one.

/** So many transactions in one turn of the event loop commit alone and at once, which keeps a light crawl prompt. */
const ALONE = 2;

interface Waiting {
  work(): unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

export type Transact = <T>(work: () => T) => T;

/** Each piece of work is all or nothing, runs in the order of the calls, and resolves only once it is committed. */
export function together(transact: Transact): <T>(work: () => T) => Promise<T> {
  const waiting: Waiting[] = [];
  let calls = 0;

  function endTurn(): void {
    const all = waiting.splice(0);
    calls = 0;
    try {
      const results = all.length ? transact(() => all.map(({ work }) => work())) : [];
      for (const [index, { resolve }] of all.entries()) resolve(results[index]);
    } catch (error) {
      for (const { reject } of all) reject(error);
    }
  }

  return <T>(work: () => T) =>
    new Promise<T>((resolve, reject) => {
      if (calls++ === 0) setImmediate(endTurn);
      if (calls <= ALONE) resolve(transact(work));
      else waiting.push({ work, resolve, reject });
    });
}
