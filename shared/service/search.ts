// Searches a crawl, and sees to it that it has an index.
import type { JobProgress } from "../crawl/after/job.ts";
import { type JobRun, keyOf, Overtaken, stateOf } from "../crawl/after/run.ts";
import { ensureJob, jobRunOf } from "../crawl/control/jobs.ts";
import type { Crawl } from "../crawl/stored/model.ts";
import { DamageError } from "../crawl/stored/stash.ts";
import { asKey, ConflictError, type NameOption, StoreError, UsageError } from "../errors.ts";
import { type Hit, loadSearch } from "../features/index.ts";
import { counted, formatCount } from "../words.ts";
import type { Crawls } from "./crawls.ts";

export const MAX_QUERY_CHARACTERS = 1000;
export const DEFAULT_HITS = 10;
export const MAX_HITS = 100;

export interface IndexOptions {
  signal?: AbortSignal;
  /** How long to wait for the index before `IndexPending` is thrown. Its building goes on. */
  patienceMs?: number;
  onProgress?(progress: JobProgress): void;
}

export interface SearchOptions extends IndexOptions {
  limit?: number;
  /** Hears of what the index lacks, and that it is built again. */
  onNotice?(text: string): void;
  /** For a caller who must not start work that the crawl's spec did not ask for. */
  mayOnlyRead?: boolean;
  named?: NameOption;
}

export class IndexPending extends ConflictError {}

const mayNotBuild = ({ id }: Crawl): ConflictError =>
  new ConflictError(
    `the crawl "${id}" needs its index built, which the right to read does not allow. Someone with the rights of ` +
      `grantOperate can start that, by a search from the command line or by POST /crawls/${id}/index`,
  );

const isDenied = ({ message }: Error): boolean => message.includes("AccessDenied");

/** Local builds that callers may have stopped waiting for, by run and pass. A failed one stays until it has been told. */
const builds = new Map<string, Promise<boolean>>();

async function build({ home }: Crawls, run: JobRun, options: IndexOptions & { again?: boolean }): Promise<void> {
  const { patienceMs, ...rest } = options;
  if (patienceMs === undefined) return void (await ensureJob(home, run, rest));
  const key = `${run.crawl.run} ${run.pass}`;
  const ended = new AbortController();
  // On AWS the work goes on by itself, and only the wait for it is ended.
  const signal = home.drive ? rest.signal : ended.signal;
  const building = builds.get(key) ?? ensureJob(home, run, { ...rest, signal }).then(() => builds.delete(key));
  if (home.drive) builds.set(key, building);
  try {
    if ((await Promise.race([building, home.clock.sleep(patienceMs, ended.signal)])) !== undefined) return;
  } catch (error) {
    builds.delete(key);
    throw error;
  } finally {
    ended.abort();
  }
  throw new IndexPending(`the index of the crawl "${run.crawl.id}" is being built`);
}

async function ensureIndex(crawls: Crawls, run: JobRun, options: SearchOptions & { again?: boolean }): Promise<void> {
  const { crawl } = run;
  const { state } = await stateOf(run);
  if (state === "done" && !options.again) return;
  const [{ index }, status] = await Promise.all([crawls.spec(crawl), crawls.status(crawl)]);
  if (status.state === "running" && index && options.patienceMs !== undefined)
    throw new IndexPending(`the crawl "${crawl.id}" is still running, and its index is built at its end`);
  if (options.mayOnlyRead && !index && state !== "running") throw mayNotBuild(crawl);
  try {
    await build(crawls, run, options);
  } catch (error) {
    if (error instanceof Overtaken) throw new ConflictError(`the crawl "${crawl.id}" was retried or deleted meanwhile`);
    throw error instanceof StoreError && isDenied(error) ? mayNotBuild(crawl) : error;
  }
}

/** Runs `use`, once more on a new index if it finds this one damaged. */
async function withIndex<T>(
  crawls: Crawls,
  crawl: Crawl,
  options: SearchOptions,
  use: (run: JobRun) => Promise<T>,
): Promise<T> {
  const run = await jobRunOf(crawls.home, crawl, "search");
  try {
    await ensureIndex(crawls, run, options);
    return await use(run);
  } catch (error) {
    if (!(error instanceof DamageError)) throw error;
    options.onNotice?.("The index is damaged, so it is built again.");
    await ensureIndex(crawls, run, { ...options, again: true });
    return use(run);
  }
}

/** Builds the index anew, whatever there is of it, unless that is being done. */
export async function indexCrawl(crawls: Crawls, crawl: Crawl, options: IndexOptions = {}): Promise<void> {
  const run = await jobRunOf(crawls.home, crawl, "search");
  await ensureIndex(crawls, run, { ...options, again: (await stateOf(run)).state !== "running" });
}

export function checkSearch(query: string, { limit = DEFAULT_HITS, named = asKey }: SearchOptions): void {
  if (typeof query !== "string") throw new UsageError("a query must be text");
  if (query.length > MAX_QUERY_CHARACTERS)
    throw new UsageError(
      `a query may have ${formatCount(MAX_QUERY_CHARACTERS)} characters, and this has ${formatCount(query.length)}`,
    );
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_HITS)
    throw new UsageError(`${named("limit")} must be a whole number from 1 to ${MAX_HITS}`);
}

/** One hit for each page, best first. */
export async function searchCrawl(
  crawls: Crawls,
  crawl: Crawl,
  query: string,
  options: SearchOptions = {},
): Promise<Hit[]> {
  checkSearch(query, options);
  const { limit = DEFAULT_HITS, onNotice } = options;
  const { openIndex, searchIndex } = await loadSearch();
  return withIndex(crawls, crawl, options, async (run) => {
    const index = await openIndex(crawls.home.blobs, (name) => keyOf(run, name));
    const hits = await searchIndex(index, query, limit);
    if (index.unread)
      onNotice?.(
        `The index lacks ${counted(index.unread, "page")} that could not be converted. "export markdown" names them.`,
      );
    if (index.damaged.length)
      onNotice?.(
        `The index lacks the pages in ${counted(index.damaged.length, "damaged object")}, such as ${index.damaged[0]}.`,
      );
    return hits;
  });
}
