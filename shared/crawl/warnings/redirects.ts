import { maxPagesOf } from "../../spec/extent.ts";
import { counted, formatCount } from "../../words.ts";
import type { Check } from "./check.ts";

const TARGETS_CHECKED = 200;

/** A redirect is a record too, so it can take the last of `maxPages` and leave its target out. */
export const redirectsOverCap: Check = (spec) => {
  const maxPages = maxPagesOf(spec);
  const targets: { url: string; ofSeed: boolean }[] = [];
  return {
    see({ entry, page: { outcome, location } }) {
      if (outcome !== "redirect" || entry.role === "check" || !location) return;
      if (targets.length < TARGETS_CHECKED) targets.push({ url: location, ofSeed: entry.role === "seed" });
    },
    async warnings({ counter, scope, store }) {
      if (!counter.limitedBy.includes("maxPages")) return [];
      const inScope = (url: string): unknown =>
        scope.locate(url, undefined) && scope.included(url) && !scope.excluded(url);
      let left: string | undefined;
      for (const { url, ofSeed } of targets) {
        if (left || !(ofSeed || inScope(url))) continue;
        if (!(await store.rowsOf(url)).some(({ record }) => record)) left = url;
      }
      if (!left) return [];
      return [
        {
          code: "redirects-used-cap",
          message: `${counted(counter.redirect, "redirect")} used up part of maxPages (${formatCount(maxPages)}), and targets were left out, such as ${left}.`,
          remedy: "A redirect and its target count as two URLs: crawl again with a higher limit.",
          fix: { maxPages: maxPages + counter.redirect },
        },
      ];
    },
  };
};
