// From a served page to its DOM: wait, go through its states, and take the picture.

import { Departures } from "./departures.ts";
import { explore } from "./explore.ts";
import type { Page } from "./page.ts";
import { screenshot } from "./screenshot.ts";
import type { Rendered, RenderJob } from "./types.ts";

export async function render(page: Page, job: RenderJob): Promise<Rendered> {
  const { tab, traffic } = page;
  const { waitFor } = job;
  const departures = new Departures(page, job);
  await page.load(departures.onDocument, Boolean(job.screenshot || job.click || job.scroll));
  const isReady = await page.settle(waitFor === undefined ? undefined : () => page.tryCall("has", waitFor));
  if (departures.target) {
    await traffic.cookies.report();
    return { redirect: departures.target };
  }

  departures.acting = true;
  const warnings: string[] = [];
  const inTime = `in ${job.timeoutMs / 1000} s`;
  const isMissing = !isReady && waitFor !== undefined && !(await tab.call<boolean>("has", waitFor));
  if (!isReady) warnings.push(`${isMissing ? `"${waitFor}" did not appear` : "it did not settle"} ${inTime}`);
  const explored = isReady && (job.scroll || job.click) ? await explore(page, job, departures) : undefined;
  if (explored?.settled === false) warnings.push(`it was not scrolled and clicked to its end ${inTime}`);
  if (explored?.warning) warnings.push(explored.warning);
  if (page.gaveUp && !explored && (await tab.call<boolean>("isLoading")))
    warnings.push("it still showed that it was loading");

  const dom = await page.read(explored?.states, warnings);
  const picture = job.screenshot ? await screenshot(page, warnings) : undefined;
  await traffic.cookies.report();
  const [missed, passing] = [traffic.missed(explored?.settled ?? isReady), traffic.passing];
  return { dom, screenshot: picture, warnings: [...warnings, ...traffic.warnings], missed, passing };
}
