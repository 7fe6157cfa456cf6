import { readDefinition } from "../../crawl/stored/definition.ts";
import type { Blobs, Queue } from "../../crawl/stored/ports.ts";
import { cachedLoader } from "../../memoize.ts";
import { groupBy } from "./calls/parallel.ts";

const RUNS_KEPT = 100;

/** Sends the messages of a crawl with `render` to the function that has a browser. */
export function splitByRender(blobs: Blobs, plain: Queue, rendering: Queue): Queue {
  const queueOf = cachedLoader(RUNS_KEPT, async (run: string) =>
    (await readDefinition(blobs, run)).spec.render ? rendering : plain,
  );
  return {
    async send(messages) {
      for (const [run, own] of groupBy(messages, (message) => message.run)) {
        await (await queueOf(run)).send(own);
      }
    },
  };
}
