// Runs a job in rounds. Its place is stored after each, so that whoever comes next goes on from there.
import { messageOf, StoreError } from "../../errors.ts";
import { openResults } from "../read/results.ts";
import { blobKeys } from "../stored/keys.ts";
import type { LogRange } from "../stored/log.ts";
import type { Crawl, Warning } from "../stored/model.ts";
import type { Ports } from "../stored/ports.ts";
import { DamageError, mustGet, removeAll } from "../stored/stash.ts";
import { groupLog } from "./groups.ts";
import type { Job, JobProgress, JobState, Stage, Work } from "./job.ts";

/** A job on one pass of a crawl. */
export interface JobRun {
  ports: Ports;
  crawl: Crawl;
  pass: number;
  name: string;
  job: Job;
  /** The stack has the prop `athena`. */
  athena?: boolean;
  onDamage?(error: DamageError): void;
}

/** The shares `from` up to `to` of one stage. */
export interface Round {
  stage: number;
  from: number;
  to: number;
}

/** The log is cut into groups a sheet at a time, so that no invocation reads all of it, or all its groups. */
const SHEET_GROUPS = 100;

interface Place {
  /** The first sheet. Each further one is an object of its own. */
  groups: LogRange[];
  /** How many groups those hold. */
  moreGroups?: number;
  /** The log has yet to be cut after this key. No share runs until then. */
  uncutAfter?: string;
  stage: number;
  done: number;
  shares: number;
  error?: string;
}

/** The crawl was retried or deleted, so nobody wants this work any more. */
export class Overtaken extends Error {}

/** Whether a later try may do better. Damage, like a fault that is not the store's, would only come again. */
export const mayPass = (error: unknown): boolean => error instanceof StoreError && !(error instanceof DamageError);

/** In every name, so that a late writer cannot replace an object of a later pass. */
const tagOf = ({ pass, job }: JobRun): string => `p${pass}v${job.version}-`;
const placeKey = (run: JobRun): string =>
  `${blobKeys.derived(run.crawl.run, "jobs")}${run.name}/${tagOf(run)}place.json`;

/** The names of the jobs that any pass has begun. */
export async function jobsBegun({ blobs }: Ports, run: string): Promise<string[]> {
  const folder = blobKeys.derived(run, "jobs");
  const names: string[] = [];
  for await (const key of blobs.list(folder)) names.push(key.slice(folder.length, key.lastIndexOf("/")));
  return names;
}

export function keyOf(run: JobRun, name: string): string {
  const base = name.lastIndexOf("/") + 1;
  return run.job.folder(run.crawl.run) + name.slice(0, base) + tagOf(run) + name.slice(base);
}

export const isCurrent = async ({
  ports,
  crawl,
  pass,
}: Pick<JobRun, "ports" | "pass"> & { crawl: Pick<Crawl, "run"> }): Promise<boolean> =>
  (await ports.store(crawl.run).counter())?.pass === pass;

async function put(run: JobRun, key: string, data: Buffer, contentType = "application/octet-stream"): Promise<void> {
  await run.ports.blobs.put(key, data, contentType);
  // After the write, since a later pass or a delete may have cleared the folder just before it.
  if (await isCurrent(run)) return;
  await run.ports.blobs.remove([key]);
  throw new Overtaken();
}

const putPlace = (run: JobRun, place: Place): Promise<void> =>
  put(run, placeKey(run), Buffer.from(JSON.stringify(place)), "application/json");

/** A damaged one counts as none, since all of it can be made again. */
async function readPlace(run: JobRun): Promise<Place | undefined> {
  const data = await run.ports.blobs.get(placeKey(run));
  try {
    const place = data && JSON.parse(data.toString());
    return Array.isArray(place?.groups) ? place : undefined;
  } catch {
    return undefined;
  }
}

const sheetKey = (run: JobRun, group: number): string =>
  placeKey(run).replace(/place\.json$/, `groups-${Math.floor(group / SHEET_GROUPS)}.json`);

async function rangeOf(run: JobRun, { groups }: Place, index: number): Promise<LogRange> {
  if (groups[index]) return groups[index];
  return JSON.parse(String(await mustGet(run.ports.blobs, sheetKey(run, index))))[index % SHEET_GROUPS];
}

async function workOf(run: JobRun, place: Place): Promise<Work> {
  const { ports, crawl, pass, onDamage = () => {} } = run;
  const results = await openResults(ports, crawl, onDamage);
  return {
    ports,
    pass,
    athena: run.athena === true,
    results,
    groups: place.groups.length + (place.moreGroups ?? 0),
    group: async (index) => results.within(await rangeOf(run, place, index)),
    key: (name) => keyOf(run, name),
    put: (name, data, contentType) => put(run, keyOf(run, name), data, contentType),
  };
}

async function enter(run: JobRun, place: Place, stage: number): Promise<Place> {
  const { shares = ({ groups }: Work) => groups } = run.job.stages[stage] ?? { shares: () => 0 };
  return { ...place, stage, done: 0, shares: await shares(await workOf(run, place)) };
}

/** Adds a sheet of groups, and enters the first stage if that was the last. */
async function cut(run: JobRun, { groups, moreGroups = 0, uncutAfter }: Partial<Place> = {}): Promise<Place> {
  const sheet = await groupLog(run.ports.store(run.crawl.run), run.job.groupSize, uncutAfter, SHEET_GROUPS);
  if (groups)
    await put(run, sheetKey(run, groups.length + moreGroups), Buffer.from(JSON.stringify(sheet)), "application/json");
  const all = groups ? { groups, moreGroups: moreGroups + sheet.length } : { groups: sheet };
  const place = { ...all, uncutAfter: sheet.at(-1)?.last, stage: 0, done: 0, shares: 1 };
  return place.uncutAfter ? place : enter(run, place, 0);
}

async function begin(run: JobRun): Promise<Place> {
  const { ports, crawl, job } = run;
  const old: string[] = [];
  for await (const key of ports.blobs.list(job.folder(crawl.run)))
    if (!key.startsWith(tagOf(run), key.lastIndexOf("/") + 1)) old.push(key);
  // After the listing, so that none of these can be a later pass's.
  if (!(await isCurrent(run))) throw new Overtaken();
  await removeAll(ports.blobs, old);
  return cut(run);
}

/** Replaces the crawl's warning about this job, or takes it back. */
async function setWarning({ ports, crawl, pass, name }: JobRun, text?: Omit<Warning, "code">): Promise<void> {
  const [store, code] = [ports.store(crawl.run), `${name}-failed`];
  const { warnings = [] } = (await store.counter()) ?? {};
  const others = warnings.filter((one) => one.code !== code);
  if (text) await store.note(pass, { warnings: [...others, { code, ...text }] });
  else if (others.length < warnings.length) await store.note(pass, { warnings: others });
}

/**
 * Notes that the round `ended` is done, and gives the next, of at most `width` shares. None means that the job is done.
 * A round is empty while the log is still being cut.
 */
export async function nextRound(run: JobRun, width: number, ended?: Round): Promise<Round | undefined> {
  const stored = await readPlace(run);
  const goesOn = stored !== undefined && stored.groups.length > 0;
  let place: Place = { ...(goesOn ? stored : await begin(run)), error: undefined };
  if (goesOn && place.uncutAfter) place = await cut(run, place);
  // The shares of a job that was forgotten during their round have done nothing.
  else if (goesOn && ended?.stage === place.stage && ended.from <= place.done)
    place.done = Math.max(place.done, ended.to);
  const stages = run.job.stages.length;
  while (place.stage < stages && place.done >= place.shares) {
    const repeats = place.shares > 0 && run.job.stages[place.stage]?.repeats;
    place = await enter(run, place, place.stage + (repeats ? 0 : 1));
  }
  if (place.stage === stages) await setWarning(run);
  await putPlace(run, place);
  const { stage, done, shares, uncutAfter } = place;
  return stage < stages ? { stage, from: done, to: uncutAfter ? done : Math.min(shares, done + width) } : undefined;
}

export async function runShare(run: JobRun, stage: number, share: number, signal?: AbortSignal): Promise<void> {
  const place = await readPlace(run);
  // Another runner has gone past it, or the job was forgotten and starts again.
  if (place?.stage !== stage || place.uncutAfter) return;
  await (run.job.stages[stage] as Stage).run({ ...(await workOf(run, place)), signal }, share);
}

export async function stateOf(run: JobRun): Promise<JobState> {
  const place = await readPlace(run);
  if (!place) return { state: "absent" };
  const { stage, done, shares, error } = place;
  const stages = run.job.stages.length;
  if (error !== undefined) return { state: "failed", error };
  return stage < stages ? { state: "running", stage, stages, done, shares } : { state: "done" };
}

/** Makes the job count as not begun, as when one of its objects is damaged. */
export const forget = (run: JobRun): Promise<void> => run.ports.blobs.remove([placeKey(run)]);

export interface RunOptions {
  signal?: AbortSignal;
  onProgress?(progress: JobProgress): void;
}

/** Runs what is left of the job in this process, one share after another. Throws once the signal aborts. */
export async function runJob(run: JobRun, { signal, onProgress }: RunOptions = {}): Promise<void> {
  for (let round = await nextRound(run, 1); round; round = await nextRound(run, 1, round)) {
    signal?.throwIfAborted();
    if (onProgress) {
      const state = await stateOf(run);
      if (state.state === "running") onProgress(state);
    }
    if (round.from < round.to) await runShare(run, round.stage, round.from, signal);
  }
}

/** Tells the user, and lets the crawl end all the same: its results are whole, and its notice must not wait for ever. */
export async function giveUp(run: JobRun, cause: unknown): Promise<void> {
  const { crawl, job } = run;
  const error = messageOf(cause).slice(0, 500);
  const place = await readPlace(run);
  // For whoever waits. The next round takes it back.
  await putPlace(run, { groups: [], stage: 0, done: 0, shares: 0, ...place, error });
  const mayRetry = (await run.ports.store(crawl.run).counter())?.state === "finished";
  const how = mayRetry
    ? `\`orbweaver retry ${crawl.id}\` tries again`
    : `\`orbweaver again ${crawl.id}\` makes a new crawl`;
  await setWarning(run, {
    message: `After the crawl, ${job.doing} failed: ${error}`,
    remedy: `The crawl's results are whole. Once the cause is mended, ${how}.`,
  });
}
