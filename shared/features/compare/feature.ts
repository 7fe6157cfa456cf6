// Marks what has changed since an earlier crawl.

import { type KnownPage, unseenPages } from "../../crawl/after/compared/known.ts";
import type { Feature } from "../../crawl/fetch/feature.ts";
import { findBaseline } from "../../crawl/read/changes.ts";
import { latestGood } from "../../crawl/read/series.ts";
import type { Run } from "../../crawl/run.ts";
import type { FetchEntry } from "../../crawl/stored/model.ts";
import type { Ports } from "../../crawl/stored/ports.ts";
import { counting, tallied } from "../../crawl/warnings/check.ts";
import { NotFoundError } from "../../errors.ts";
import type { Spec } from "../../spec/types.ts";
import { counted } from "../../words.ts";
import { compareContent, compareUnseen } from "./compare.ts";
import { askConditionally, type Earlier, markChange, readEarlier } from "./since.ts";

const uncompared = tallied("uncompared", (count, example) => ({
  code: "uncompared",
  message: `The content of ${counted(count, "page")} could not be compared, such as ${example}.`,
  remedy: "Their bytes decided, and `--changed` keeps them. If they took too long, make `compare.ignore` simpler.",
}));

const lostBaseline = counting(
  ({ page }) => !page.change,
  (count) => ({
    code: "baseline-deleted",
    message: `The earlier crawl was deleted while this one ran, so ${counted(count, "URL")} could not be compared.`,
    remedy: "They have no `change`, and `--changed` exports them all. Use this crawl as the next one's `since`.",
  }),
);

async function earlierRun(ports: Ports, { since, label }: Spec): Promise<string | undefined> {
  // The results of a bad night replace nothing, so what changed in it must count as changed once more.
  if (since === "last") return (await latestGood(ports, label))?.run;
  const earlier = await ports.catalog.get(since as string);
  if (!earlier) throw new NotFoundError(`since: there is no crawl "${since}"`);
  return earlier.run;
}

async function unseenOf({ ports, id }: Run): Promise<Map<string, KnownPage>> {
  const baseline = await findBaseline(ports, { run: id });
  return baseline ? unseenPages(ports, baseline) : new Map();
}

export const feature: Feature = {
  async start({ home, isNew, spec, definition }) {
    if (isNew) definition.sinceRun = (await earlierRun(home, spec)) ?? definition.repeats;
  },

  async stages(visitor) {
    // A crawl that `again` started copies its secrets at their first read, which must not wait for a page.
    await visitor.settings();
    const earlier = new WeakMap<FetchEntry, Earlier>();
    let unseen: Map<string, KnownPage> | undefined;
    return {
      async prepare(run, entries) {
        unseen ??= await unseenOf(run);
        for (const [entry, found] of await readEarlier(run, entries)) earlier.set(entry, found);
      },
      send: (next) => (request) =>
        askConditionally(next, request, request.entry && earlier.get(request.entry), visitor.ports.blobs),
      record(entry, visit, answer) {
        const marked = markChange(visit, earlier.get(entry));
        const known = unseen?.get(visit.result.key);
        if (answer && known) return compareUnseen(visitor, marked, answer, known);
        return answer ? compareContent(visitor, marked, answer, earlier.get(entry)) : marked;
      },
    };
  },

  checks: [lostBaseline, uncompared],
};
