import { counted, formatCount } from "../../words.ts";
import { rowKey } from "../stored/keys.ts";
import type { Check } from "./check.ts";

const TARGETS_CHECKED = 200;

/** A redirect is a record too, so it can take the last of `maxPages` and leave its target out. */
export const redirectsOverCap: Check = ({ maxPages }) => {
  const targets: string[] = [];
  return {
    see({ entry, page: { outcome, location } }) {
      if (outcome !== "redirect" || entry.role === "check" || entry.request || !location) return;
      if (targets.length < TARGETS_CHECKED) targets.push(location);
    },
    async warnings({ counter, scope, store }) {
      if (!counter.limitedBy.includes("maxPages")) return [];
      const wanted = targets.filter(
        (url) => scope.locate(url, undefined) && scope.included(url) && !scope.excluded(url),
      );
      const rows = wanted.length
        ? await store.rows(
            wanted.map((url) => rowKey(url)),
            "strong",
          )
        : [];
      const left = wanted.find((_, index) => !rows[index]?.record);
      if (!left) return [];
      return [
        {
          code: "redirects-used-cap",
          message: `${counted(counter.redirect, "redirect")} used up part of maxPages (${formatCount(maxPages)}), and targets were left out, such as ${left}.`,
          remedy: `A redirect and its target count as two URLs: crawl again with --max-pages ${maxPages + counter.redirect} or more.`,
        },
      ];
    },
  };
};
