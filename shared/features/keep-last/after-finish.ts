// `keepLast`: after a good crawl, deletes the older crawls of its series.
import type { Job, Work } from "../../crawl/after/job.ts";
import { flawsOf } from "../../crawl/read/good.ts";
import { openResults, type Results } from "../../crawl/read/results.ts";
import { isGood } from "../../crawl/read/series.ts";
import { eachCrawl, isWorking } from "../../crawl/read/status.ts";
import { readDefinition } from "../../crawl/stored/definition.ts";
import { blobKeys } from "../../crawl/stored/keys.ts";
import { readAhead } from "../../crawl/stored/log.ts";
import type { Counter, Crawl } from "../../crawl/stored/model.ts";
import type { Ports } from "../../crawl/stored/ports.ts";
import { removeCrawl } from "../../crawl/stored/remove.ts";
import { unlessDamaged } from "../../crawl/stored/stash.ts";
import { isNotice, onlyPage, saysDown } from "../../export/held/only-page.ts";

const COUNTERS_AHEAD = 16;
/** No delete begins later. The next crawl goes on with those that are left. */
const DELETING_MS = 300_000;

/** The runs that a crawl still reads, of whatever series. */
async function neededBy(ports: Ports, { run }: Crawl, counter: Counter | undefined): Promise<(string | undefined)[]> {
  if (!counter || (counter.state !== "running" && !isWorking(counter))) return [];
  const { sinceRun, repeats } = (await unlessDamaged(readDefinition(ports.blobs, run))) ?? {};
  return [sinceRun, repeats];
}

interface Night {
  crawl: Crawl;
  counter: Counter;
}

/** It got one page, which says that the site is down or came for several URLs. */
async function looksDown(ports: Ports, { crawl }: Night): Promise<boolean> {
  const results = await unlessDamaged(openResults(ports, crawl, () => {}));
  const only = results && (await onlyPage(results));
  return only !== undefined && (saysDown(only.title) || only.pages.length > 1 || isNotice(results as Results, only));
}

/** A maintenance page makes a good crawl, and two such nights must not cost the last copy of the site. */
async function lostBy(ports: Ports, newest: Night): Promise<(older: Night) => Promise<boolean>> {
  const { ok, items } = newest.counter;
  const isDown = await looksDown(ports, newest);
  return async (older) =>
    older.counter.ok > 2 * ok ||
    (older.counter.items > 0 && !items) ||
    (isDown && older.counter.ok > 0 && !(await looksDown(ports, older)));
}

async function run({ ports, results: { crawl: own, spec } }: Work): Promise<void> {
  if ((await flawsOf(ports, own)).length) return;
  const until = ports.clock.now() + DELETING_MS;
  const needed = new Set<string | undefined>([own.run]);
  /** Newest first. */
  const good: Night[] = [];
  let isLost: ((older: Night) => Promise<boolean>) | undefined;
  const counted = readAhead(eachCrawl(ports), COUNTERS_AHEAD, async (crawl) => ({
    crawl,
    counter: await ports.store(crawl.run).counter(),
  }));
  // A baseline is older than the crawl that needs it, so it comes later in this walk.
  for await (const { crawl, counter } of counted) {
    if (crawl.label === own.label) {
      if (good.length < (spec.keepLast as number)) {
        if (counter && (crawl.run === own.run || (await isGood(ports, crawl)))) good.push({ crawl, counter });
      } else {
        // An old crawl that was retried: the newer ones may have asked to keep more.
        if (!good.some((night) => night.crawl.run === own.run)) return;
        isLost ??= await lostBy(ports, good[0] as Night);
        const isMissed = counter !== undefined && (await isLost({ crawl, counter }));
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
