import { blobKeys } from "../../crawl/stored/keys.ts";
import { BROWSER_FAILED, DATA_MISSED, type Warning } from "../../crawl/stored/model.ts";
import type { Blobs } from "../../crawl/stored/ports.ts";
import { tallied } from "../../crawl/warnings/check.ts";
import { counted } from "../../words.ts";

/** Names the tally of pages that show nothing, or lack something that they asked or waited for. */
export const UNFILLED = "unfilled";
/** Names the tally of shells that came with a 404, and whose app did not tell whether they exist. */
export const APP_404 = "app-404";

/** Set if no browser would start in this pass. The crawl then ends as failed. */
export async function browserFailure(blobs: Blobs, run: string, pass: number): Promise<Warning | undefined> {
  const detail = (await blobs.get(blobKeys.browserFailure(run, pass)))?.toString();
  if (detail === undefined) return undefined;
  const remedy =
    "Mend that, or name another Chromium, Chrome or Edge in ORBWEAVER_BROWSER; on AWS, deploy again. Then run `orbweaver retry`.";
  return { code: BROWSER_FAILED, message: `Nothing could be rendered: ${detail}.`, remedy };
}

export const checks = [
  tallied(UNFILLED, (count, example) => ({
    code: "empty-after-render",
    message: `${counted(count, "rendered page")} still had almost no text, such as ${example}.`,
    remedy: "Their `warning` names what did not come. For content that comes late, set render.waitFor.",
  })),
  tallied(DATA_MISSED, (count, example) => ({
    code: DATA_MISSED,
    message: `${counted(count, "rendered page")} lacked data for a reason that may pass, such as ${example}.`,
    remedy: "`orbweaver retry` renders them again.",
  })),
  tallied(APP_404, (count, example) => ({
    code: APP_404,
    message: `${counted(count, "page")} came as an app's shell with status 404, and showed nothing that an address which does not exist lacks, such as ${example}.`,
    remedy: "They are recorded as not found. If they do exist, have the host send the app with status 200.",
  })),
];
