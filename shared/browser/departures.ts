// Keeps the tab on its page, and notes where a script would have taken it.
import type { Protocol as Devtools } from "devtools-protocol";
import { withoutFragment } from "../web/url.ts";
import { MAX_RELOADS } from "./limits.ts";
import type { Page } from "./page.ts";
import type { Paused } from "./tab.ts";
import { STAY } from "./traffic.ts";
import type { RenderJob } from "./types.ts";

/**
 * A departure is a navigation that the page announced and that the browser then asked for. The two are reported in
 * either order. A download, or a step back in history, is only asked for.
 */
export class Departures {
  target: string | undefined;
  /** Once the page is being scrolled or clicked, a departure is our doing, and no redirect. */
  acting = false;
  readonly #page: Page;
  readonly #job: RenderJob;
  readonly #held = new Set<string>();
  #loads = 0;
  #announced: Devtools.Page.FrameRequestedNavigationEvent | undefined;

  constructor(page: Page, job: RenderJob) {
    this.#page = page;
    this.#job = job;
    page.traffic.listen("Page.frameRequestedNavigation", (navigation) => {
      if (navigation.frameId !== page.tab.frameId || !/^https?:/.test(navigation.url)) return;
      this.#announced = navigation;
      this.#check();
    });
  }

  readonly onDocument = (paused: Paused): void => {
    const { tab, traffic } = this.#page;
    const { url, method } = paused.request;
    if (paused.frameId !== tab.frameId) {
      if (method === "GET") traffic.pass(paused);
      else traffic.withhold(paused);
      return;
    }
    const isReload = url === withoutFragment(this.#job.url) && !this.#isRefresh && !this.acting;
    if (this.#loads++ === 0) traffic.answer(paused, this.#job.served);
    // A form that is sent to its own page is no reload, and the page stays as it is.
    else if (isReload && method !== "GET") traffic.withhold(paused);
    else if (isReload && this.#loads <= 1 + MAX_RELOADS) traffic.pass(paused);
    else {
      this.#held.add(url);
      this.#check();
      tab.answer(paused, STAY);
    }
  };

  get #isRefresh(): boolean {
    return this.#announced?.reason === "metaTagRefresh";
  }

  #check(): void {
    const url = this.#announced?.url;
    if (url === undefined || this.#isRefresh || !this.#held.has(withoutFragment(url))) return;
    this.target ??= url;
    if (!this.acting) this.#page.stop();
  }
}
