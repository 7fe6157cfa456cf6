// A few tabs that pages take turns in. No browser starts before a page needs one.
import pLimit from "p-limit";
import { messageOf } from "../errors.ts";
import { findBrowser } from "./find.ts";
import { MAX_TABS, PAGES_A_TAB, TAB_MEMORY_MB } from "./limits.ts";
import { Page } from "./page.ts";
import { BrowserFault, CRASHED } from "./protocol.ts";
import { render } from "./render.ts";
import { signIn, storageOf } from "./sign-in.ts";
import { Tab } from "./tab.ts";
import type { Failed, Job, Rendered, Renderer, RenderJob } from "./types.ts";

/** After its time is up, how long a page may take to be read. One that takes longer has hung. */
const READ_MS = { dom: 5000, screenshot: 20_000 };
/** A browser may fail to start once, on a machine that is short of memory. */
const START_TRIES = 2;
const CLEAN_MS = 5000;
/** A tab that holds more than this between pages is replaced. */
const MAX_KEPT_MB = 280;
/** Each costs a navigation to clean, so past this a new browser is cheaper. */
const MAX_CLEANED_ORIGINS = 10;

/** Starting a browser costs as much as several pages, so more tabs open only for pages that are slow, or many. */
const FIRST_TABS = 2;
const ANOTHER_TAB = { afterMs: 2000, afterWaitingMs: 300, afterPagesEach: 25 };

export interface BrowserOptions {
  /** The program and its first arguments. By default, the user's own browser. */
  command?(): Promise<string[]>;
  tabs?: number;
  /** Of each tab. */
  memoryMb?: number;
}

async function renderAndReport(page: Page, job: RenderJob): Promise<Rendered> {
  const rendered = await render(page, job);
  job.onStorage?.(await storageOf(page, Object.keys(job.storage ?? {})));
  return rendered;
}

export function createRenderer(options: BrowserOptions = {}): Renderer {
  const { command = async () => [findBrowser()], tabs = MAX_TABS, memoryMb = TAB_MEMORY_MB } = options;
  const limit = pLimit(Math.min(tabs, FIRST_TABS));
  let pages = 0;
  const idle: Tab[] = [];
  const closed = new AbortController();
  const jobs = new Set<Promise<unknown>>();

  function allowAnotherTab(): void {
    if (limit.concurrency < tabs) limit.concurrency++;
  }

  async function take(): Promise<Tab | Failed> {
    for (let tab = idle.pop(); tab; tab = idle.pop()) {
      if (!tab.protocol.ended.aborted) return tab;
      await tab.close();
    }
    for (let tries = 1; ; tries++) {
      try {
        return await Tab.open({ command: await command(), memoryMb });
      } catch (error) {
        if (tries === START_TRIES)
          return { failed: `the browser does not start (${messageOf(error)})`, unstarted: true };
      }
    }
  }

  async function giveBack(tab: Tab): Promise<void> {
    const isFit = async (): Promise<boolean> => {
      if (++tab.pages >= PAGES_A_TAB || tab.origins.size > MAX_CLEANED_ORIGINS) return false;
      await tab.clean();
      return (await tab.megabytes()) < MAX_KEPT_MB;
    };
    if (await tab.within(CLEAN_MS, "it would not unload", isFit).catch(() => false)) idle.push(tab);
    else await tab.close();
  }

  async function inTab<Result>(
    job: Job,
    screenshot: boolean,
    work: (page: Page) => Promise<Result>,
  ): Promise<Result | Failed> {
    const signals = [closed.signal, ...(job.signal ? [job.signal] : [])];
    const throwIfAborted = (): void => signals.find(({ aborted }) => aborted)?.throwIfAborted();
    throwIfAborted();
    const tab = await take();
    if (!(tab instanceof Tab)) return tab;
    const page = new Page(tab, job, screenshot);
    const stop = (): void => tab.protocol.end("it was stopped");
    for (const signal of signals) signal.addEventListener("abort", stop);
    const unwatch = tab.watchMemory();
    const slow = setTimeout(allowAnotherTab, ANOTHER_TAB.afterMs);
    try {
      throwIfAborted();
      const ms = job.timeoutMs + (screenshot ? READ_MS.screenshot : READ_MS.dom);
      return await tab.within(ms, `it kept the browser busy for over ${job.timeoutMs / 1000} s`, () => work(page));
    } catch (error) {
      throwIfAborted();
      if (page.traffic.failure) throw page.traffic.failure.error;
      if (!(error instanceof BrowserFault)) throw error;
      return { failed: error.message, crashed: error.message === CRASHED };
    } finally {
      clearTimeout(slow);
      const isMany = ++pages >= limit.concurrency * ANOTHER_TAB.afterPagesEach;
      if (isMany || page.traffic.waitedMs >= ANOTHER_TAB.afterWaitingMs) allowAnotherTab();
      page.traffic.end();
      await giveBack(tab);
      unwatch();
      for (const signal of signals) signal.removeEventListener("abort", stop);
    }
  }

  function track<Result>(work: Promise<Result>): Promise<Result> {
    const job: Promise<Result> = work.finally(() => jobs.delete(job));
    jobs.add(job);
    return job;
  }

  return {
    render: (job) => track(limit(() => inTab(job, job.screenshot === true, (page) => renderAndReport(page, job)))),
    // It does not wait its turn, since every tab may hold a page that waits for this login.
    signIn: (job) => track(inTab(job, false, (page) => signIn(page, job))),
    async close() {
      closed.abort();
      await Promise.allSettled(jobs);
      await Promise.all(idle.splice(0).map((tab) => tab.close()));
    },
  };
}
