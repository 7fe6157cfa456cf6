// `keepLast`: after a good crawl, deletes the older crawls of its series.
import type { Job, Stage, Work } from "../../crawl/after/job.ts";
import { flawsOf, keepLosses } from "../../crawl/read/good.ts";
import { openResults } from "../../crawl/read/results.ts";
import { isGood } from "../../crawl/read/series.ts";
import { eachCrawl, isWorking } from "../../crawl/read/status.ts";
import { type Definition, readDefinition } from "../../crawl/stored/definition.ts";
import { blobKeys } from "../../crawl/stored/keys.ts";
import { readAhead } from "../../crawl/stored/log.ts";
import { type Counter, type Crawl, FORMAT } from "../../crawl/stored/model.ts";
import type { Ports } from "../../crawl/stored/ports.ts";
import { removeCrawl } from "../../crawl/stored/remove.ts";
import { mustGet, unlessDamaged } from "../../crawl/stored/stash.ts";
import { onlyPage, saysDown } from "../../export/held/only-page.ts";
import { fingerprintText } from "../../spec/fingerprint.ts";

const COUNTERS_AHEAD = 16;
/** The next crawl goes on with any more. */
const MAX_DOOMED = 200;
const DELETING_MS = 120_000;
const DOOMED = "doomed.json";

/** The runs that a crawl still reads, of whatever series. */
async function neededBy(ports: Ports, { run }: Crawl, counter: Counter | undefined): Promise<(string | undefined)[]> {
  if (!counter || (counter.state !== "running" && !isWorking(counter))) return [];
  const { sinceRun, repeats } = (await unlessDamaged(readDefinition(ports.blobs, run))) ?? {};
  return [sinceRun, repeats];
}

interface Night {
  crawl: Crawl;
  counter: Counter;
  definition?: Definition;
}

/** Whoever may only start crawls can do no more to a series than `again` does. */
function mayReplace({ definition: newer }: Night, older: Definition | undefined): boolean {
  const textOf = ({ spec }: Definition): string => fingerprintText({ ...spec, since: undefined }, FORMAT);
  return !newer?.startOnly || (older !== undefined && textOf(newer) === textOf(older));
}

/** It got one page, which says that the site is down or came for several URLs. */
async function looksDown(ports: Ports, { crawl }: Night): Promise<boolean> {
  const results = await unlessDamaged(openResults(ports, crawl, () => {}));
  const only = results && (await onlyPage(results));
  return only !== undefined && (saysDown(only.title) || only.pages.length > 1);
}

/** A notice in words that are not known makes a good crawl, and two such nights must not cost the last copy of the site. */
async function hasLost(ports: Ports, newest: Night, older: Night): Promise<boolean> {
  const { ok, items } = newest.counter;
  if (older.counter.ok > 2 * ok || (older.counter.items > 0 && !items)) return true;
  return older.counter.ok > 0 && (await looksDown(ports, newest)) && !(await looksDown(ports, older));
}

/** Stores which crawls are to go, and takes their counters, so that none becomes a baseline before it is deleted. */
async function choose(work: Work): Promise<void> {
  const { ports, results } = work;
  const { crawl: own, spec } = results;
  await keepLosses(ports, own);
  const most = spec.keepLast as number;
  const needed = new Set<string | undefined>([own.run]);
  /** Newest first. */
  const good: Night[] = [];
  const doomed: Crawl[] = [];
  const counted = readAhead(
    (await flawsOf(ports, own)).length ? [] : eachCrawl(ports),
    COUNTERS_AHEAD,
    async (crawl) => ({
      crawl,
      counter: await ports.store(crawl.run).counter(),
      definition: crawl.label === own.label ? await unlessDamaged(readDefinition(ports.blobs, crawl.run)) : undefined,
    }),
  );
  // A baseline is older than the crawl that needs it, so it comes later in this walk.
  for await (const { crawl, counter, definition } of counted) {
    if (crawl.label === own.label) {
      const night = counter && { crawl, counter, definition };
      // One that is half deleted was chosen before.
      const newer = good.filter((one) => !night || mayReplace(one, definition)).slice(0, most);
      // If this crawl is an old one that was retried, the newer ones may have asked to keep more.
      const isReplaced = newer.length === most && newer.some((one) => one.crawl.run === own.run);
      const isAtRest = ports.isIdle ? ports.isIdle(crawl) : counter?.announced !== false;
      if (
        isReplaced &&
        isAtRest &&
        !needed.has(crawl.run) &&
        !(night && (await hasLost(ports, newer[0] as Night, night)))
      ) {
        if (doomed.push(crawl) === MAX_DOOMED) break;
        continue;
      }
      if (night && (crawl.run === own.run || (await isGood(ports, crawl)))) good.push(night);
    }
    for (const one of await neededBy(ports, crawl, counter)) needed.add(one);
  }
  await work.put(DOOMED, Buffer.from(JSON.stringify(doomed)), "application/json");
  for (const crawl of doomed) await removeCrawl(ports, crawl, () => true);
}

const doomedOf = async ({ ports, key }: Work): Promise<Crawl[]> =>
  JSON.parse((await mustGet(ports.blobs, key(DOOMED))).toString());

const isThere = async ({ catalog }: Ports, { id, run }: Crawl): Promise<boolean> =>
  (await catalog.get(id))?.run === run;

/** A share deletes one crawl, for a time. */
const remove: Stage = {
  repeats: true,
  async shares(work) {
    const doomed = await doomedOf(work);
    for (const crawl of doomed) if (await isThere(work.ports, crawl)) return doomed.length;
    return 0;
  },
  async run(work, share) {
    const { ports } = work;
    const [crawl, until] = [(await doomedOf(work))[share], ports.clock.now() + DELETING_MS];
    if (crawl && (await isThere(ports, crawl))) await removeCrawl(ports, crawl, () => ports.clock.now() > until);
  },
};

export const job: Job = {
  doing: "deleting the older crawls",
  folder: (run) => blobKeys.derived(run, "keep-last"),
  version: 1,
  groupSize: { pages: Number.MAX_SAFE_INTEGER, bytes: Number.MAX_SAFE_INTEGER },
  stages: [{ shares: () => 1, run: choose }, remove],
};
