// One page in a tab: loading it, telling when it has settled, and reading it.
import { setTimeout as sleep } from "node:timers/promises";
import { writeViews } from "../html/syntax/views.ts";
import { withoutFragment } from "../web/url.ts";
import type { About } from "./in-page/read.ts";
import type { Look } from "./in-page/watch.ts";
import { MAX_DOM_CHARACTERS, MAX_DOM_ELEMENTS, VIEWPORT } from "./limits.ts";
import { BrowserFault } from "./protocol.ts";
import { type Part, parseState } from "./states/part.ts";
import type { States } from "./states/states.ts";
import { setBase, writeHtml } from "./states/write.ts";
import type { Paused, Tab } from "./tab.ts";
import { Traffic } from "./traffic.ts";
import type { Dom, Job } from "./types.ts";

/** How long the DOM and the network must be still. */
const QUIET_MS = 50;
const POLL_MS = 10;
/** Each look costs the browser a frame, so there are few while a timer runs. The page may yet clear it. */
const MAX_REST_MS = 200;
/** A page that shows next to nothing, or has a worker, may be busy where that cannot be seen. */
const QUIET_LOOKS = { usual: 1, doubtful: 6 };
const NEXT_TO_NOTHING = 20;
/** How long timers alone are waited for. One that fills an empty page, or replaces a placeholder, is worth more. */
const PATIENCE_MS = { usual: 1000, empty: 5000, "in view": 10_000, "out of view": 3000, unexplained: 2000 };
/** A page that its timers fill bit by bit is waited for anew each time that it grows, for so long in all. */
const MAX_GROWTH_MS = 10_000;
/** As JSON, a tag takes more room than in HTML. */
const MAX_STATE_CHARACTERS = 3 * MAX_DOM_CHARACTERS;
const EMPTY = 100;
/** What a call gets when the document is replaced under it. */
const REPLACED = /navigated|context was destroyed|find (default execution )?context|promise was collected/i;

/**
 * How long to wait. A page has many steps of scrolling, and a later state has what one of them misses, so the first two
 * want no quiet time. The last is for an action that seems to have done nothing.
 */
export type Pace = "at once" | "after timers" | "fully" | "patiently";

function patienceMs({ placeholder, text }: Look, pace: Pace): number {
  const isWanting = pace === "patiently" || (pace === "fully" && text < EMPTY);
  const usual = pace === "at once" ? 0 : isWanting ? PATIENCE_MS.empty : PATIENCE_MS.usual;
  return Math.max(usual, placeholder ? PATIENCE_MS[placeholder] : 0);
}

const tooLarge = (): BrowserFault =>
  new BrowserFault(`its DOM has over ${MAX_DOM_CHARACTERS} characters, or ${MAX_DOM_ELEMENTS} elements`);

export class Page {
  /** It has shown a placeholder that nothing replaced. */
  gaveUp = false;
  readonly tab: Tab;
  readonly traffic: Traffic;
  readonly #job: Job;
  readonly #deadline: number;
  readonly #owner: object | undefined;
  #stopped = false;
  #onStop = (): void => {};

  constructor(tab: Tab, job: Job, withImages = false) {
    this.tab = tab;
    this.traffic = new Traffic(tab, job, withImages);
    this.#job = job;
    // A kept style sheet holds on to its images and fonts, and would not ask for them again.
    this.#owner = withImages ? undefined : job.owner?.();
    this.#deadline = performance.now() + job.timeoutMs;
  }

  /** Ends all waiting, also for a call: a page that has begun to leave may never answer it. */
  stop(): void {
    this.#stopped = true;
    this.#onStop();
  }

  #unlessStopped<Result>(call: Promise<Result>): Promise<Result | undefined> {
    return new Promise((resolve, reject) => {
      this.#onStop = () => resolve(undefined);
      call.then(resolve, reject);
      if (this.#stopped) this.#onStop();
    });
  }

  /** `onDocument` answers the requests for documents, of the page and of its frames. */
  async load(onDocument: (paused: Paused) => void, isPainted = true): Promise<void> {
    const { tab, traffic } = this;
    const { url, userAgent, storage = {} } = this.#job;
    await tab.kept.handTo(this.#owner);
    await tab.store(storage);
    await Promise.all([
      traffic.cookies.load(),
      tab.send("Emulation.setUserAgentOverride", { userAgent }),
      tab.resize(VIEWPORT.height, isPainted),
    ]);
    tab.onRequest = (paused) => {
      if (paused.resourceType === "Document") onDocument(paused);
      else traffic.pass(paused);
    };
    const { errorText } = (await this.#unlessStopped(tab.send("Page.navigate", { url }))) ?? {};
    if (errorText) throw new BrowserFault(traffic.warnings[0] ?? `the browser did not load it: ${errorText}`);
  }

  /** Calls a function of the page. Undefined if another document came in between. */
  async tryCall<Result>(name: string, ...args: unknown[]): Promise<Result | undefined> {
    try {
      return await this.#unlessStopped(this.tab.call<Result>(name, ...args));
    } catch (error) {
      if (error instanceof BrowserFault && REPLACED.test(error.message)) return undefined;
      throw error;
    }
  }

  get leftMs(): number {
    return this.#deadline - performance.now();
  }

  /** Waits until nothing more is to be expected, and `isReady` agrees. False if time ran out first. */
  settle(isReady?: () => Promise<boolean | undefined>, limitMs = Number.POSITIVE_INFINITY): Promise<boolean> {
    return this.#settle("fully", isReady, limitMs);
  }

  async settleAfterAction(pace: Pace): Promise<boolean> {
    return (await this.#settle(pace)) && this.leftMs > 0;
  }

  async #settle(pace: Pace, isReady?: () => Promise<boolean | undefined>, limitMs = Infinity): Promise<boolean> {
    const { traffic } = this;
    const deadline = Math.min(this.#deadline, performance.now() + limitMs);
    const growsUntil = performance.now() + MAX_GROWTH_MS;
    let [quietLooks, waitedMs, mostElements] = [0, 0, 0];
    while (!this.#stopped && performance.now() < deadline) {
      this.tab.protocol.ended.throwIfAborted();
      if (!traffic.idle) {
        quietLooks = 0;
        await sleep(POLL_MS);
        continue;
      }
      const [events, began] = [traffic.events, performance.now()];
      const quietMs = pace === "fully" || waitedMs > 100 ? QUIET_MS : 0;
      const look = await this.tryCall<Look>("look", quietMs, pace === "patiently");
      quietLooks = look && !look.busy && traffic.events === events && traffic.idle ? quietLooks + 1 : 0;
      if (!look || quietLooks === 0) continue;
      if (look.elements > mostElements && began < growsUntil) [waitedMs, mostElements] = [0, look.elements];
      const leftMs = Math.min(patienceMs(look, pace) - waitedMs, deadline - performance.now() - 10 * QUIET_MS);
      const timerInMs = look.timerInMs ?? Infinity;
      if (timerInMs < leftMs && timerInMs > QUIET_MS) await sleep(Math.min(timerInMs - QUIET_MS / 2, MAX_REST_MS));
      waitedMs += performance.now() - began;
      if (timerInMs < leftMs) continue;
      if (look.placeholder === "in view") {
        if (leftMs > 0 && (look.hasWorkers || waitedMs < PATIENCE_MS.unexplained)) continue;
        await this.tryCall("giveUp");
        this.gaveUp = true;
      }
      const isDoubtful = pace === "fully" && (look.text < NEXT_TO_NOTHING || look.hasWorkers);
      if (quietLooks < (isDoubtful ? QUIET_LOOKS.doubtful : QUIET_LOOKS.usual)) continue;
      if (!isReady || (await isReady())) return true;
    }
    return quietLooks > 0 && !isReady;
  }

  /** What it shows now. The matches of `selector` are marked as controls. */
  async state(selector?: string): Promise<Part> {
    const json = await this.tab.call<string | null>("state", selector, MAX_STATE_CHARACTERS, MAX_DOM_ELEMENTS);
    if (typeof json !== "string") throw tooLarge();
    try {
      return parseState(json);
    } catch {
      throw new BrowserFault("its scripts kept its DOM from being read");
    }
  }

  /** Its DOM, with all that its `states` showed if it has been through several. */
  async read(states?: States, warnings: string[] = []): Promise<Dom> {
    const { url, base, hasDoctype, ...about } = await this.tab.call<About>("about");
    if (!/^https?:/.test(url)) throw new BrowserFault(`its script left it for ${url.slice(0, 100)}`);
    const root = states?.merged ?? (await this.state());
    // The HTML must mean the same at the URL that was asked for.
    if (withoutFragment(url) !== withoutFragment(this.#job.url)) setBase(root, base);
    let html = writeHtml(root, hasDoctype);
    if (html.length > MAX_DOM_CHARACTERS) throw tooLarge();
    const views = states?.views();
    const tail = views ? writeViews(html, views) : "";
    if (html.length + tail.length <= MAX_DOM_CHARACTERS) html += tail;
    else warnings.push("its views were too large to keep apart, so an item may mix two records");
    return { ...about, url, html, type: "text/html" };
  }
}
