import type { Counter } from "../stored/model.ts";

/** No more of this pass will be fetched: it has ended, was deleted, or has nothing pending. */
export const isOver = (counter: Counter | undefined, pass = counter?.pass): boolean =>
  counter?.state !== "running" || counter.pass !== pass || counter.pending === 0;
