// What can be done with the crawls of one home. The command line, the HTTP API and the library are adapters on it.
import { crawlToRepeat, repeatCrawl } from "../crawl/control/again.ts";
import { cancelCrawl, deleteCrawl, resumeCrawl, retryCrawl } from "../crawl/control/commands.ts";
import { extendDeadline } from "../crawl/control/deadline.ts";
import { type StartOptions, startCrawl } from "../crawl/control/start.ts";
import { motionOf } from "../crawl/read/motion.ts";
import { abortable, openResults, type Results } from "../crawl/read/results.ts";
import { findLabelled } from "../crawl/read/series.ts";
import { counterOf, eachCrawl, findCrawl, shownStatus } from "../crawl/read/status.ts";
import { readDefinition } from "../crawl/stored/definition.ts";
import { readAhead } from "../crawl/stored/log.ts";
import type { Counter, Crawl, Status } from "../crawl/stored/model.ts";
import type { DriveOptions, Home } from "../crawl/stored/ports.ts";
import type { DamageError } from "../crawl/stored/stash.ts";
import { UsageError } from "../errors.ts";
import type { Fix } from "../spec/fix.ts";
import type { Spec } from "../spec/types.ts";

const STATUSES_AHEAD = 16;
/** How long `cancel` waits for the steps that had begun. */
const SETTLE_MS = 5000;

export interface ResumeOptions {
  /** A later one, in seconds from the start. */
  deadline?: number;
  /** For a caller that cannot wait for the sweep of a long crawl. */
  sweepMs?: number;
}

/** Opens results that leave out what is damaged. Its user must not let them pass for whole ones. */
export interface Reader {
  open(crawl: Crawl): Promise<Results>;
  /** What those results have met so far. */
  damage: DamageError[];
}

export interface Started {
  crawl: Crawl;
  status: Status;
  isNew: boolean;
}

export class Crawls {
  readonly home: Home;
  /** What a local crawl is run with. If they say `served`, a server runs it after the call has returned. */
  readonly drive: DriveOptions;

  constructor(home: Home, drive: DriveOptions = {}) {
    this.home = home;
    this.drive = drive;
  }

  /** The same id and spec give the same crawl. */
  async start(spec: Spec, options: StartOptions): Promise<Started> {
    const isNew = spec.id === undefined || !(await this.home.catalog.get(spec.id));
    const crawl = await startCrawl(this.home, spec, { ...options, ownFetcher: !!this.drive.fetcher });
    const status = await this.status(crawl);
    if (this.drive.served && !isNew && status.state === "running") await this.home.checkRunnable?.(crawl, this.drive);
    return { crawl, status, isNew };
  }

  /** Starts a crawl's spec, with its secrets, as a new crawl. The same `id` gives the same new crawl. */
  async again(earlier: Crawl, id?: string, fix?: Fix): Promise<Started> {
    // The rules for an id are the spec's.
    if (id !== undefined) await (await import("../spec/parse/parse.ts")).parseSpec({ seeds: "localhost", id });
    await this.home.checkRunnable?.(earlier, this.drive);
    const isNew = id === undefined || !(await this.home.catalog.get(id));
    const changes = fix && (await (await import("./spec-text.ts")).fixedKeys(await this.spec(earlier), fix));
    const crawl = await repeatCrawl(this.home, earlier, { defaultId: id, ownFetcher: !!this.drive.fetcher, changes });
    return { crawl, status: await this.status(crawl), isNew };
  }

  /** By its id, or the latest good one with a label. With neither, the latest crawl. */
  async find(id?: string, label?: string): Promise<Crawl> {
    if (label === undefined) return findCrawl(this.home, id);
    if (id !== undefined) throw new UsageError("name a crawl by its id or by a label, not both");
    return findLabelled(this.home, label);
  }

  /** As `find`, but a series with no good crawl gives its newest. */
  toRepeat(id?: string, label?: string): Promise<Crawl> {
    return id === undefined && label !== undefined ? crawlToRepeat(this.home, label) : this.find(id, label);
  }

  /** Newest first: all, or one page of them. A crawl that is half deleted has no status. */
  async *list(
    limit?: number,
    after?: Pick<Crawl, "createdAt" | "run">,
  ): AsyncGenerator<{ crawl: Crawl; status?: Status }> {
    const crawls = limit === undefined ? eachCrawl(this.home) : await this.home.catalog.list(limit, after);
    yield* readAhead(crawls, STATUSES_AHEAD, async (crawl) => {
      const counter = await this.home.store(crawl.run).counter();
      return { crawl, status: counter && (await this.#status(crawl, counter)) };
    });
  }

  async status(crawl: Crawl): Promise<Status> {
    return this.#status(crawl, await counterOf(this.home, crawl));
  }

  async #status(crawl: Crawl, counter: Counter): Promise<Status> {
    return { ...shownStatus(crawl, counter), ...(await motionOf(this.home, crawl, counter)) };
  }

  /** With its defaults, and without its secrets. */
  async spec({ run }: Crawl): Promise<Spec> {
    return (await readDefinition(this.home.blobs, run)).spec;
  }

  async resume(crawl: Crawl, { deadline, sweepMs }: ResumeOptions = {}): Promise<void> {
    // Any other caller is told when it runs the crawl, and may until then follow the program that does.
    if (this.drive.served) await this.home.checkRunnable?.(crawl, this.drive);
    if (deadline !== undefined) await extendDeadline(this.home, crawl, deadline);
    await resumeCrawl(this.home, crawl, sweepMs);
  }

  async retry(crawl: Crawl, { sweepMs }: ResumeOptions = {}): Promise<void> {
    await this.home.checkRunnable?.(crawl, this.drive);
    await retryCrawl(this.home, crawl, sweepMs);
  }

  async cancel(crawl: Crawl): Promise<void> {
    await cancelCrawl(this.home, crawl);
    // If its process was killed, nobody else will count the steps that it had begun, or send its webhook.
    if (!this.drive.served) await this.home.drive?.(crawl, { ...this.drive, signal: AbortSignal.timeout(SETTLE_MS) });
  }

  delete(crawl: Crawl): Promise<void> {
    return deleteCrawl(this.home, crawl);
  }

  /** Without `onDamage`, a damaged object fails the read. Walks fail once the signal aborts. */
  async results(
    crawl: Crawl,
    { signal, onDamage }: { signal?: AbortSignal; onDamage?(error: DamageError): void } = {},
  ): Promise<Results> {
    // So that a deleted crawl is told as such, and not as a missing object.
    await counterOf(this.home, crawl);
    const results = await openResults(this.home, crawl, onDamage);
    return signal ? abortable(results, signal) : results;
  }

  reader(signal?: AbortSignal): Reader {
    const damage: DamageError[] = [];
    return { damage, open: (crawl) => this.results(crawl, { signal, onDamage: (error) => damage.push(error) }) };
  }
}
