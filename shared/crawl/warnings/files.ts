import { orderedLoop } from "../../spec/loops.ts";
import { ruleAt } from "../../spec/rules.ts";
import { counted } from "../../words.ts";
import type { Check } from "./check.ts";

/** Downloads for which the site sent a page. One that ends a run with `until: missing` is what was expected. */
export const pagesForFiles: Check = (spec) => {
  let count = 0;
  let example = "";
  return {
    see({ entry: { request }, page }) {
      if (page.reason !== "not-the-file" || !request) return;
      const rule = ruleAt(spec, request.place);
      const loop = typeof rule === "object" ? orderedLoop(rule)?.[1] : undefined;
      if (loop && "until" in loop && loop.until === "missing") return;
      count++;
      example = page.url;
    },
    warnings() {
      const message = `${counted(count, "download")} gave a page in place of the file and went unsaved, such as ${example}.`;
      const remedy = "Open it in a browser: the file may be gone, or need a login or a Referer header.";
      return count ? [{ code: "not-the-file", message, remedy }] : [];
    },
  };
};
