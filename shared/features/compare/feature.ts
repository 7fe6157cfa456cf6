// Marks what has changed since an earlier crawl.
import type { Feature } from "../../crawl/fetch/feature.ts";
import { latestGood } from "../../crawl/read/series.ts";
import type { FetchEntry } from "../../crawl/stored/model.ts";
import type { Ports } from "../../crawl/stored/ports.ts";
import { NotFoundError } from "../../errors.ts";
import type { Spec } from "../../spec/types.ts";
import { compareContent } from "./compare.ts";
import { askConditionally, type Earlier, markChange, readEarlier } from "./since.ts";
import { lostBaseline, uncompared } from "./warnings.ts";

async function earlierRun(ports: Ports, { since, label }: Spec): Promise<string | undefined> {
  // The results of a bad night replace nothing, so what changed in it must count as changed once more.
  if (since === "last") return (await latestGood(ports, label))?.run;
  const earlier = await ports.catalog.get(since as string);
  if (!earlier) throw new NotFoundError(`since: there is no crawl "${since}"`);
  return earlier.run;
}

export const feature: Feature = {
  async start({ home, isNew, spec, definition }) {
    if (isNew) definition.sinceRun = (await earlierRun(home, spec)) ?? definition.repeats;
  },

  async stages(visitor) {
    // A crawl that `again` started copies its secrets at their first read, which must not wait for a page.
    await visitor.settings();
    const earlier = new WeakMap<FetchEntry, Earlier>();
    return {
      async prepare(run, entries) {
        for (const [entry, found] of await readEarlier(run, entries)) earlier.set(entry, found);
      },
      send: (next) => (request) =>
        askConditionally(next, request, request.entry && earlier.get(request.entry), visitor.ports.blobs),
      record(entry, visit, answer) {
        const marked = markChange(visit, earlier.get(entry));
        return answer ? compareContent(visitor, marked, answer, earlier.get(entry)) : marked;
      },
    };
  },

  checks: [lostBaseline, uncompared],
};
