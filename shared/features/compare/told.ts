// Sees to it that a series tells each change once, through bad nights, retries and crawls that overlap.
import type { Work } from "../../crawl/after/job.ts";
import { Overtaken } from "../../crawl/after/run.ts";
import { flawsOf } from "../../crawl/read/good.ts";
import { eachOfSeries, isGood } from "../../crawl/read/series.ts";
import { isWorking } from "../../crawl/read/status.ts";
import { readDefinition } from "../../crawl/stored/definition.ts";
import { blobKeys } from "../../crawl/stored/keys.ts";
import type { Crawl } from "../../crawl/stored/model.ts";
import type { Ports } from "../../crawl/stored/ports.ts";
import { unlessDamaged } from "../../crawl/stored/stash.ts";

export interface Telling {
  /** The crawl is not good. The next one has the same baseline, and so finds the same changes. */
  isHeld: boolean;
  /** A later crawl has taken its place in the series, so it has no news. */
  isPast: boolean;
  /** The objects with the numbers of the changes that have been told against this baseline. */
  told: string[];
}

/** Outside the job's own folder, which each pass clears. */
const folderOf = (run: string): string => blobKeys.derived(run, "told");

async function toldBy(ports: Ports, crawl: Crawl): Promise<string[]> {
  const [counter, folder, keys] = [await ports.store(crawl.run).counter(), folderOf(crawl.run), [] as string[]];
  // A process that was stopped after the finish has told nobody of what it counted.
  const untold = counter && isWorking(counter) && ports.isIdle?.(crawl) ? folder + counter.pass : undefined;
  for await (const key of ports.blobs.list(folder)) if (key !== untold) keys.push(key);
  return keys;
}

export async function tellingOf({ ports, pass, results: { crawl, spec } }: Work, baseline: Crawl): Promise<Telling> {
  const isSeries = spec.since === "last";
  const isHeld = isSeries && (await flawsOf(ports, crawl)).length > 0 && !(await flawsOf(ports, baseline)).length;
  const told = (await toldBy(ports, crawl)).filter((key) => key !== folderOf(crawl.run) + pass);
  let [isPast, isLater] = [false, true];
  // Crawls with no label may be of any site.
  for await (const other of isSeries && crawl.label !== undefined ? eachOfSeries(ports, crawl.label) : []) {
    if (other.run === baseline.run) break;
    if (other.run === crawl.run) isLater = false;
    else if (isLater && (await isGood(ports, other))) isPast = true;
    else if ((await unlessDamaged(readDefinition(ports.blobs, other.run)))?.sinceRun === baseline.run)
      told.push(...(await toldBy(ports, other)));
  }
  return { isHeld, isPast, told };
}

export async function readTold({ blobs }: Ports, keys: string[]): Promise<Set<number>> {
  const told = new Set<number>();
  for (const key of keys) {
    const data = (await blobs.get(key)) ?? Buffer.alloc(0);
    for (let at = 0; at + 8 <= data.length; at += 8) told.add(data.readDoubleLE(at));
  }
  return told;
}

export async function putTold({ ports, pass, results: { crawl } }: Work, numbers: number[]): Promise<void> {
  if (!numbers.length) return;
  const [key, data] = [folderOf(crawl.run) + pass, Buffer.alloc(8 * numbers.length)];
  for (const [at, number] of numbers.entries()) data.writeDoubleLE(number, 8 * at);
  await ports.blobs.put(key, data, "application/octet-stream");
  if ((await ports.store(crawl.run).counter())?.pass === pass) return;
  // Its notice will never be sent.
  await ports.blobs.remove([key]);
  throw new Overtaken();
}
