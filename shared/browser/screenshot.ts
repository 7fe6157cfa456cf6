// A picture of a whole page, also of one that keeps the window still and scrolls inside it.
import { MAX_SCREENSHOT_HEIGHT, VIEWPORT } from "./limits.ts";
import type { Page } from "./page.ts";

export async function screenshot(page: Page, warnings: string[]): Promise<Buffer> {
  const { tab } = page;
  const wanted = VIEWPORT.height + (await tab.call<number>("showAll"));
  const isStretched = wanted > VIEWPORT.height;
  if (isStretched) {
    await tab.resize(Math.min(wanted, MAX_SCREENSHOT_HEIGHT));
    await tab.call("stretch");
  }
  await page.settle();
  const { cssContentSize } = await tab.send("Page.getLayoutMetrics");
  const whole = Math.max(Math.ceil(cssContentSize.height), wanted);
  if (whole > MAX_SCREENSHOT_HEIGHT) warnings.push(`the screenshot is cut at ${MAX_SCREENSHOT_HEIGHT} pixels`);
  const clip = { x: 0, y: 0, width: VIEWPORT.width, height: Math.min(whole, MAX_SCREENSHOT_HEIGHT), scale: 1 };
  const { data } = await tab.send("Page.captureScreenshot", { clip, captureBeyondViewport: true });
  return Buffer.from(data, "base64");
}
