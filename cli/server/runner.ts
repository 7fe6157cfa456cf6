import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import { resumeCrawl } from "../../shared/crawl/control/commands.ts";
import { eachCrawl } from "../../shared/crawl/read/status.ts";
import { blobKeys } from "../../shared/crawl/stored/keys.ts";
import type { Crawl } from "../../shared/crawl/stored/model.ts";
import type { Home } from "../../shared/crawl/stored/ports.ts";
import { messageOf, NotFoundError, UsageError } from "../../shared/errors.ts";

/** More crawls wait their turn, which bounds memory and sockets. */
export const MAX_RUNNING = 16;
const MAX_PAUSE_MS = 60_000;
/** An unsent webhook is tried again after a minute, then ever more rarely, for about a day. */
const RESEND = { firstMs: 60_000, mostMs: 3_600_000, times: 30 };

export interface Runner {
  /** Marks the crawl as the server's own, and runs it. */
  take(crawl: Crawl): Promise<void>;
  /** Whether it runs here, or waits its turn. */
  has(crawl: Crawl): boolean;
  /** Takes up the marked crawls. One that a command or a program left unfinished was stopped on purpose. */
  resumeAll(): Promise<void>;
  /** After the signal has aborted: resolves once every crawl has put down its work. */
  stopped(): Promise<unknown>;
}

/** Runs a local home's crawls in this process. A home that runs its own leaves it nothing to do. */
export function createRunner(home: Home, signal: AbortSignal, say: (line: string) => void): Runner {
  // Each running crawl listens.
  setMaxListeners(0, signal);
  const inTurn = pLimit(MAX_RUNNING);
  /** With those that wait their turn. */
  const running = new Map<string, Promise<unknown>>();
  const resends = new Map<string, number>();

  /** It waits outside the runner, so that dead receivers keep no crawl from running. */
  async function resendLater(crawl: Crawl, askedMs: number): Promise<void> {
    const times = resends.get(crawl.run) ?? 0;
    if (times >= RESEND.times) return;
    resends.set(crawl.run, times + 1);
    await home.clock.sleep(Math.max(askedMs, Math.min(RESEND.mostMs, RESEND.firstMs * 2 ** times)), signal);
    await running.get(crawl.run);
    if (await isOwn(crawl).catch(() => false)) run(crawl);
  }

  /** A full disk may be emptied again, so a fault is no reason to leave a crawl running in name only. */
  async function drive(crawl: Crawl): Promise<void> {
    for (let pause = 1000; !signal.aborted; pause = Math.min(pause * 2, MAX_PAUSE_MS)) {
      try {
        return await home.drive?.(crawl, {
          signal,
          served: true,
          onNotice: (text) => say(`${crawl.id}: ${text}`),
          onUnsent: (waitMs) => void resendLater(crawl, waitMs),
        });
      } catch (error) {
        if (error instanceof NotFoundError) return;
        // Such as hooks that do not load, which no wait will mend.
        if (error instanceof UsageError) return say(`${crawl.id}: ${error.message}`);
        say(`${crawl.id}: ${messageOf(error)}; trying again in ${pause / 1000} s`);
        await home.clock.sleep(pause, signal);
      }
    }
  }

  function run(crawl: Crawl): void {
    if (!home.drive || running.has(crawl.run)) return;
    const done = inTurn(drive, crawl).then(() => running.delete(crawl.run));
    running.set(crawl.run, done);
  }

  async function take(crawl: Crawl): Promise<void> {
    if (home.drive) await home.blobs.put(blobKeys.served(crawl.run), Buffer.alloc(0), "text/plain");
    run(crawl);
  }

  const isOwn = async ({ run }: Crawl): Promise<boolean> => (await home.blobs.get(blobKeys.served(run))) !== undefined;

  async function resume(crawl: Crawl): Promise<void> {
    const counter = await home.store(crawl.run).counter();
    if (!counter || (counter.state !== "running" && counter.announced) || !(await isOwn(crawl))) return;
    if (counter.state === "running") {
      say(`resuming ${crawl.id}`);
      await resumeCrawl(home, crawl);
    }
    run(crawl);
  }

  async function resumeAll(): Promise<void> {
    if (!home.drive) return;
    for await (const crawl of eachCrawl(home)) {
      if (signal.aborted) return;
      await resume(crawl).catch((error) => say(`${crawl.id}: ${messageOf(error)}`));
    }
  }

  const has = ({ run }: Crawl): boolean => running.has(run);
  return { take, has, resumeAll, stopped: () => Promise.all(running.values()) };
}
