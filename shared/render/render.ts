// From a served page to its DOM: wait, scroll, click, and take the picture.

import { withoutFragment } from "../web/url.ts";
import { MAX_CLICKS, MAX_RELOADS, MAX_SCREENSHOT_HEIGHT, VIEWPORT } from "./limits.ts";
import type { Page } from "./page.ts";
import type { Paused } from "./tab.ts";
import type { PageAnswer, Rendered, RenderJob } from "./types.ts";

/** A navigation that gets this leaves the page as it is. */
const STAY: PageAnswer = { status: 204, headers: [], body: Buffer.alloc(0) };

interface Navigation {
  frameId: string;
  url: string;
  reason: string;
  disposition: string;
}

/** Keeps the tab on its page, and notes where a script would have taken it. */
class Departures {
  target: string | undefined;
  /** Once the page is being scrolled or clicked, a departure is our doing, and no redirect. */
  acting = false;
  readonly #page: Page;
  readonly #job: RenderJob;
  #loads = 0;
  #last: Navigation | undefined;

  constructor(page: Page, job: RenderJob) {
    this.#page = page;
    this.#job = job;
    page.traffic.listen("Page.frameRequestedNavigation", (navigation: Navigation) => {
      if (navigation.frameId === page.tab.frameId) this.#last = navigation;
    });
  }

  readonly onDocument = (paused: Paused): void => {
    const { tab, traffic } = this.#page;
    const { url } = paused.request;
    const isRefresh = this.#last?.reason === "metaTagRefresh";
    const isReload = url === withoutFragment(this.#job.url);
    if (this.#loads++ === 0) traffic.answer(paused, this.#job.served);
    else if (isRefresh) tab.answer(paused, STAY);
    else if (isReload && !this.acting && this.#loads <= 1 + MAX_RELOADS) traffic.pass(paused);
    else {
      this.target ??= this.#last && withoutFragment(this.#last.url) === url ? this.#last.url : url;
      this.#page.stopped ||= !this.acting;
      tab.answer(paused, STAY);
    }
  };
}

async function scroll(page: Page, times: number): Promise<boolean> {
  for (let done = 0; done < times; done++) {
    const before = await page.tab.call<number>("extent");
    await page.tab.call("scroll");
    if (!(await page.settle())) return false;
    if ((await page.tab.call<number>("extent")) <= before) break;
  }
  return true;
}

async function click(page: Page, selector: string, departures: Departures, warnings: string[]): Promise<boolean> {
  for (let done = 0; await page.tab.call<boolean>("click", selector, done < MAX_CLICKS); done++) {
    if (done < MAX_CLICKS && !(await page.settle())) return false;
    if (done < MAX_CLICKS && !departures.target) continue;
    warnings.push(
      `"${selector}" ${departures.target ? "leads to another page" : `was still there after ${MAX_CLICKS} clicks`}`,
    );
    break;
  }
  return true;
}

async function screenshot({ tab }: Page, warnings: string[]): Promise<Buffer> {
  const { cssContentSize } = await tab.send<{ cssContentSize: { height: number } }>("Page.getLayoutMetrics");
  if (cssContentSize.height > MAX_SCREENSHOT_HEIGHT)
    warnings.push(`the screenshot is cut at ${MAX_SCREENSHOT_HEIGHT} pixels`);
  const height = Math.min(Math.max(Math.ceil(cssContentSize.height), VIEWPORT.height), MAX_SCREENSHOT_HEIGHT);
  const clip = { x: 0, y: 0, width: VIEWPORT.width, height, scale: 1 };
  const { data } = await tab.send<{ data: string }>("Page.captureScreenshot", { clip, captureBeyondViewport: true });
  return Buffer.from(data, "base64");
}

export async function render(page: Page, job: RenderJob): Promise<Rendered> {
  const { tab, traffic } = page;
  const { waitFor } = job;
  const departures = new Departures(page, job);
  const warnings: string[] = [];
  await page.load(departures.onDocument);
  let settled = await page.settle(waitFor === undefined ? undefined : () => page.tryCall("has", waitFor));
  if (departures.target) {
    await traffic.cookies.report();
    return { redirect: departures.target };
  }

  departures.acting = true;
  const isMissing = !settled && waitFor !== undefined && !(await tab.call<boolean>("has", waitFor));
  if (settled && job.scroll) settled = await scroll(page, job.scroll);
  if (settled && job.click) settled = await click(page, job.click, departures, warnings);
  if (job.screenshot) await tab.call("showAll");
  if (settled && job.screenshot) settled = await page.settle();
  if (!settled)
    warnings.unshift(`${isMissing ? `"${waitFor}" did not appear` : "it did not settle"} in ${job.timeoutMs / 1000} s`);

  const picture = job.screenshot ? await screenshot(page, warnings) : undefined;
  const [dom] = await Promise.all([page.read(), traffic.cookies.report()]);
  return { dom, screenshot: picture, warnings: [...warnings, ...traffic.warnings] };
}
