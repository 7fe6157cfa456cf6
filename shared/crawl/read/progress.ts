import { eachLogLine, readAhead } from "../stored/log.ts";
import type { Crawl, LogLine, PageRecord, Status } from "../stored/model.ts";
import { type Result, readSection } from "../stored/pack.ts";
import type { DriveOptions, Home, Store } from "../stored/ports.ts";
import { type DamageError, unlessDamaged } from "../stored/stash.ts";
import { type Motion, motionOf } from "./motion.ts";
import { standing } from "./results.ts";
import { counterOf, shownStatus } from "./status.ts";

export interface Progress<Page> {
  status: Status;
  /** Newly recorded. A page that is asked for again, by `retry` or for a cookie, may come twice. */
  pages: Page[];
  /** The pass that recorded the pages. */
  pass: number;
  /** How many of them `retry` would ask for again. */
  retryable: number;
  /** How many settled batches have been read, this one included. */
  settles: number;
}

type Counted = LogLine & { settles: number };

type PagesOf<Page> = (store: Store, batch: string, results: Result[]) => Promise<Page[]>;

export const wholeRecords: PagesOf<PageRecord> = async (store, batch, results) =>
  (await standing(store, batch, results)).flatMap((page) => page?.record ?? []);

/** Records without their reach, which only the rows have. So a row is read only if it may have been reopened. */
export const bareRecords: PagesOf<Result["page"]> = async (store, batch, results) => {
  const unsure = results.filter(
    ({ entry, page, retryable }) => retryable || entry.role === "check" || page.outcome === "redirect",
  );
  const rows = await standing(store, batch, unsure);
  const replaced = new Set(unsure.filter((_, index) => !rows[index]));
  return results.filter((result) => !replaced.has(result)).map(({ page }) => page);
};

const POLL_MS = { local: 100, aws: 500 };
const MOTION_MS = 1000;
const RECENT_LINES = 200;

/** Runs the crawl where the home does so in this process, and yields its whole log until it ends or the signal aborts. */
export async function* progressOf<Page>(
  home: Home,
  crawl: Crawl,
  pagesOf: PagesOf<Page>,
  options: DriveOptions & { onDamage?(error: DamageError): void } = {},
): AsyncGenerator<Progress<Page>> {
  const store = home.store(crawl.run);
  const stop = new AbortController();
  const driven = new AbortController();
  const onAbort = (): void => stop.abort();
  if (options.signal?.aborted) onAbort();
  options.signal?.addEventListener("abort", onAbort);
  const driving = home.drive?.(crawl, { ...options, signal: stop.signal }).finally(() => driven.abort());
  driving?.catch(() => {});

  const seen = new Set<string>();
  let [motion, motionAt]: [Motion, number] = [{}, 0];
  let newest: string | undefined;
  async function* unseen(after: string | undefined): AsyncGenerator<Counted> {
    for await (const line of eachLogLine(store, after)) {
      if (seen.has(line.key)) continue;
      seen.add(line.key);
      if (line.key > (newest ?? "")) newest = line.key;
      if (line.records > 0) yield { ...line, settles: seen.size };
    }
  }
  const load = async ({ pack, batch, pass, retryable, settles }: Counted): Promise<Omit<Progress<Page>, "status">> => {
    const reading = readSection(home.blobs, pack, "results");
    const { results = [] } = (await unlessDamaged(reading, options.onDamage)) ?? {};
    return { pages: await pagesOf(store, batch, results), pass, retryable, settles };
  };

  try {
    for (;;) {
      const stopped = driving ? driven.signal.aborted : stop.signal.aborted;
      if (stopped) await driving;
      const counter = await counterOf(home, crawl);
      if (counter.state !== "running" || home.clock.now() >= motionAt + MOTION_MS)
        [motion, motionAt] = [await motionOf(home, crawl, counter), home.clock.now()];
      const status = { ...shownStatus(crawl, counter), ...motion };
      // A slow settle may land behind the newest. The counter tells, and the search widens until it is found.
      for (const from of [() => newest, () => [...seen].sort().at(-RECENT_LINES), () => undefined]) {
        if (seen.size >= counter.settles) break;
        for await (const progress of readAhead(unseen(from()), 4, load)) yield { status, ...progress };
      }
      yield { status, pages: [], pass: counter.pass, retryable: 0, settles: seen.size };
      if (stopped || (!driving && status.state !== "running")) return;
      await home.clock.sleep(POLL_MS[home.kind], driving ? driven.signal : stop.signal);
    }
  } finally {
    options.signal?.removeEventListener("abort", onAbort);
    stop.abort();
    await driving?.catch(() => {});
  }
}
