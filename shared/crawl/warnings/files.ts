import { orderedLoop } from "../../spec/loops.ts";
import { ruleAt } from "../../spec/rules.ts";
import { counted } from "../../words.ts";
import { counting } from "./check.ts";

/** Downloads for which the site sent a page. One that ends a run with `until: missing` is what was expected. */
export const pagesForFiles = counting(
  ({ entry: { request }, page }, spec) => {
    if (page.reason !== "not-the-file" || !request) return false;
    const rule = ruleAt(spec, request.place);
    const loop = typeof rule === "object" ? orderedLoop(rule)?.[1] : undefined;
    return !(loop && "until" in loop && loop.until === "missing");
  },
  (count, { url }) => ({
    code: "not-the-file",
    message: `${counted(count, "download")} gave a page in place of the file and went unsaved, such as ${url}.`,
    remedy: "Open it in a browser: the file may be gone, or need a login or a Referer header.",
  }),
);
