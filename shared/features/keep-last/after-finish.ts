// `keepLast`: after a good crawl, deletes the older crawls of its series.
import type { Job, Work } from "../../crawl/after/job.ts";
import { flawsOf } from "../../crawl/read/good.ts";
import { isGood } from "../../crawl/read/series.ts";
import { eachCrawl, isWorking } from "../../crawl/read/status.ts";
import { readDefinition } from "../../crawl/stored/definition.ts";
import { blobKeys } from "../../crawl/stored/keys.ts";
import { readAhead } from "../../crawl/stored/log.ts";
import type { Counter, Crawl } from "../../crawl/stored/model.ts";
import type { Ports } from "../../crawl/stored/ports.ts";
import { removeCrawl } from "../../crawl/stored/remove.ts";
import { unlessDamaged } from "../../crawl/stored/stash.ts";

const COUNTERS_AHEAD = 16;
/** No delete begins later. The next crawl goes on with those that are left. */
const DELETING_MS = 300_000;

/** The runs that a crawl still reads, of whatever series. */
async function neededBy(ports: Ports, { run }: Crawl, counter: Counter | undefined): Promise<(string | undefined)[]> {
  if (!counter || (counter.state !== "running" && !isWorking(counter))) return [];
  const { sinceRun, repeats } = (await unlessDamaged(readDefinition(ports.blobs, run))) ?? {};
  return [sinceRun, repeats];
}

async function run({ ports, results: { crawl: own, spec } }: Work): Promise<void> {
  if ((await flawsOf(ports, own)).length) return;
  const until = ports.clock.now() + DELETING_MS;
  const needed = new Set<string | undefined>([own.run]);
  /** How many pages each has, newest first. */
  const good: number[] = [];
  const counted = readAhead(eachCrawl(ports), COUNTERS_AHEAD, async (crawl) => ({
    crawl,
    counter: await ports.store(crawl.run).counter(),
  }));
  // A baseline is older than the crawl that needs it, so it comes later in this walk.
  for await (const { crawl, counter } of counted) {
    if (crawl.label === own.label) {
      if (good.length < (spec.keepLast as number)) {
        if (counter && (crawl.run === own.run || (await isGood(ports, crawl)))) good.push(counter.ok);
      } else {
        // A maintenance page makes a good crawl of one page, and two such nights must not cost the whole site.
        const isMissed = (counter?.ok ?? 0) > 2 * (good[0] as number);
        const isAtRest = ports.isIdle ? ports.isIdle(crawl) : counter?.announced !== false;
        if (!isMissed && isAtRest && !needed.has(crawl.run)) {
          if (ports.clock.now() > until) return;
          await removeCrawl(ports, crawl);
          continue;
        }
      }
    }
    for (const one of await neededBy(ports, crawl, counter)) needed.add(one);
  }
}

export const job: Job = {
  doing: "deleting the older crawls",
  folder: (run) => blobKeys.derived(run, "keep-last"),
  version: 1,
  groupSize: { pages: Number.MAX_SAFE_INTEGER, bytes: Number.MAX_SAFE_INTEGER },
  stages: [{ shares: () => 1, run }],
};
