// Compares a finished crawl with its baseline. It stores the rows, their counts, and what the crawl could not see.

import { isDeepStrictEqual } from "node:util";
import { type Known, withUnseen } from "../../crawl/after/compared/known.ts";
import {
  CHANGES,
  type List,
  PartWriter,
  pack,
  partName,
  SUMMARY,
  type Summary,
} from "../../crawl/after/compared/stored.ts";
import { takeTurn } from "../../crawl/after/compared/turn.ts";
import type { GroupSize, Job, Stage, Work } from "../../crawl/after/job.ts";
import { numberOf } from "../../crawl/read/absent.ts";
import { findBaseline } from "../../crawl/read/changes.ts";
import { keepLosses } from "../../crawl/read/good.ts";
import { openResults } from "../../crawl/read/results.ts";
import { readAhead } from "../../crawl/stored/log.ts";
import type { ChangeCounts, Crawl } from "../../crawl/stored/model.ts";
import { removeAll } from "../../crawl/stored/stash.ts";
import { type Comparison, type Line, linesOf, type Plan, planOf, type Step } from "./comparison.ts";
import { ITEM_STEPS } from "./item-steps.ts";
import { PAGE_STEPS } from "./page-steps.ts";
import { leave, type Shelf, take } from "./shelf.ts";
import { putTold, readTold, type Telling, tellingOf } from "./told.ts";
import { remember } from "./unseen.ts";
import { Changes } from "./versions.ts";

const FIRST_ROWS = 10;
const TALLIES_AHEAD = 16;
const SHELF = "shelf/";
const TALLIES = "tallies/";
const ROWS = ["pages", "items"] as const;

type Counts = Record<(typeof ROWS)[number], ChangeCounts>;

/** What one share has written. */
interface Tally {
  all: Counts;
  news: Counts;
  first: Summary["first"];
  parts: Partial<Record<List, string[]>>;
  told: number[];
}

const none = (): Counts => ({
  pages: { new: 0, changed: 0, gone: 0, unknown: 0 },
  items: { new: 0, changed: 0, gone: 0, unknown: 0 },
});
const noTally = (): Tally => ({ all: none(), news: none(), first: { pages: [], items: [] }, parts: {}, told: [] });

const shelfOf = (work: Work): Shelf => ({
  put: (name, data) => work.put(SHELF + name, data),
  get: (name, range) => work.ports.blobs.get(work.key(SHELF + name), range),
});

const folderOf = (work: Work, folder: string): string => work.key(folder).replace(/[^/]*$/, "");

/** The baseline that this process read last, since it may remember many pages and has many shares. */
let last: { ports: object; key: string; older: Known } | undefined;

async function olderOf(work: Work, baseline: Crawl): Promise<Known> {
  const [{ ports }, key] = [work, work.key("")];
  if (last?.ports !== ports || last.key !== key)
    last = { ports, key, older: await withUnseen(await openResults(ports, baseline, () => {})) };
  return last.older;
}

/** A baseline that is deleted meanwhile leaves nothing to compare with. */
async function withBaseline<T>(work: Work, use: (baseline: Crawl) => Promise<T>): Promise<T | undefined> {
  const baseline = await findBaseline(work.ports, work.results.crawl);
  return (
    baseline &&
    use(baseline).catch(async (error) => {
      if (await work.ports.store(baseline.run).counter()) throw error;
      return undefined;
    })
  );
}

const withComparison = <T>(work: Work, use: (comparison: Comparison & Telling) => Promise<T>): Promise<T | undefined> =>
  withBaseline(work, async (baseline) => {
    const [shelf, older, newer] = [shelfOf(work), await olderOf(work, baseline), work.results];
    const changes = new Changes(older, newer, { byMarks: true });
    return use({ ...(await take<Plan & Telling>(shelf, "plan")), older, newer, shelf, changes });
  });

async function write(work: Work, name: string, lines: AsyncIterable<Line>, telling: Telling): Promise<void> {
  const [tally, writers] = [noTally(), new Map<List, PartWriter>()];
  function writerOf(list: List): PartWriter {
    const names: string[] = [];
    tally.parts[list] = names;
    return new PartWriter((data) => {
      const part = `${name}.${names.length}`;
      names.push(part);
      return work.put(partName(list, part), data, "application/gzip");
    });
  }
  let told: Set<number> | undefined;
  for await (let { list, json, change, version = "" } of lines) {
    if (change && (list === "pages" || list === "items")) {
      if (telling.isHeld) [json, change] = [json.replace(`"change":"${change}"`, '"change":"unknown"'), "unknown"];
      tally.all[list][change]++;
      told ??= await readTold(work.ports, telling.told);
      const number = numberOf(json + version);
      if (change === "unknown") tally.news[list].unknown++;
      else if (!telling.isPast && !told.has(number)) {
        tally.news[list][change]++;
        tally.told.push(number);
        if (tally.first[list].length < FIRST_ROWS) tally.first[list].push(json);
      }
    }
    const writer = writers.get(list) ?? writerOf(list);
    writers.set(list, writer);
    await writer.add(json);
  }
  for (const writer of writers.values()) await writer.flush();
  if (writers.size) await leave(shelfOf(work), TALLIES + name, tally);
}

const stageOf = (step: Step, index: number): Stage => ({
  repeats: step.repeats,
  shares: async (work) => (await withComparison(work, step.shares)) ?? 0,
  run: (work, share) =>
    withComparison(work, (comparison) =>
      write(work, `${index}.${share}`, linesOf(step, comparison, share), comparison),
    ),
});

async function sum(work: Work, baseline: Crawl): Promise<void> {
  const { ports, results, pass } = work;
  const [shelf, total, names] = [shelfOf(work), noTally(), [] as string[]];
  const start = work.key(SHELF + TALLIES);
  for await (const key of ports.blobs.list(folderOf(work, SHELF + TALLIES)))
    if (key.startsWith(start)) names.push(key.slice(start.length));
  names.sort(new Intl.Collator("en", { numeric: true }).compare);
  for await (const tally of readAhead(names, TALLIES_AHEAD, (name) => take<Tally>(shelf, TALLIES + name))) {
    for (const list of ROWS) {
      for (const kind of ["all", "news"] as const)
        for (const [change, count] of Object.entries(tally[kind][list])) total[kind][list][change as "new"] += count;
      total.first[list] = total.first[list].concat(tally.first[list]).slice(0, FIRST_ROWS);
    }
    for (const [list, parts] of Object.entries(tally.parts) as [List, string[]][])
      total.parts[list] = (total.parts[list] ?? []).concat(parts);
    for (const number of tally.told) total.told.push(number);
  }
  // Only now, so that a late duplicate fails if the shelf has been cleared under it.
  const { isHeld } = await take<Telling>(shelf, "plan");
  const { all, news, first, parts } = total;
  const changes = { since: baseline.id, ...all, ...(!isDeepStrictEqual(all, news) && { news }) };
  const summary: Summary = { changes, parts, first, ...(isHeld && { held: true }) };
  await work.put(SUMMARY, pack(JSON.stringify(summary)), "application/gzip");
  await putTold(work, total.told);
  await ports.store(results.crawl.run).note(pass, { changes });
}

const once = (run: (work: Work) => Promise<void>): Stage => ({ shares: () => 1, run });

export const jobOf = (groupSize: GroupSize): Job => ({
  ...CHANGES,
  stages: [
    once(async (work) => {
      await keepLosses(work.ports, work.results.crawl);
      await withBaseline(work, async (baseline) => {
        const plan = await planOf(await olderOf(work, baseline), work.results, await work.results.status(), groupSize);
        if (work.results.spec.since === "last") await takeTurn(work, baseline, `${SHELF}turn`);
        await leave(shelfOf(work), "plan", { ...plan, ...(await tellingOf(work, baseline)) });
      });
    }),
    ...[...PAGE_STEPS, ...ITEM_STEPS, remember].map(stageOf),
    once((work) => withBaseline(work, (baseline) => sum(work, baseline))),
    once(async (work) => {
      last = undefined;
      await work.ports.blobs.remove([work.key(`${SHELF}plan`)]);
      await removeAll(work.ports.blobs, work.ports.blobs.list(folderOf(work, SHELF)));
    }),
  ],
});

export const job = jobOf(CHANGES.groupSize);
