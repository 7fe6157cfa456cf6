// From a served page to its DOM: wait, scroll, click, and take the picture.

import { Departures } from "./departures.ts";
import { MAX_CLICKS, MAX_SCREENSHOT_HEIGHT, VIEWPORT } from "./limits.ts";
import type { Page } from "./page.ts";
import type { Rendered, RenderJob } from "./types.ts";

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
  const { cssContentSize } = await tab.send("Page.getLayoutMetrics");
  if (cssContentSize.height > MAX_SCREENSHOT_HEIGHT)
    warnings.push(`the screenshot is cut at ${MAX_SCREENSHOT_HEIGHT} pixels`);
  const height = Math.min(Math.max(Math.ceil(cssContentSize.height), VIEWPORT.height), MAX_SCREENSHOT_HEIGHT);
  const clip = { x: 0, y: 0, width: VIEWPORT.width, height, scale: 1 };
  const { data } = await tab.send("Page.captureScreenshot", { clip, captureBeyondViewport: true });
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
  return { dom, screenshot: picture, warnings: [...warnings, ...traffic.warnings], missed: traffic.missed(settled) };
}
