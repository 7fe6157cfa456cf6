// What took a crawl's budget, and what it kept out of.
import { depthOf, maxPagesOf } from "../../spec/extent.ts";
import { globMatcher } from "../../web/glob.ts";
import { counted, formatCount } from "../../words.ts";
import { commonPatterns } from "../rules/patterns.ts";
import { CALENDAR_ENDS } from "../stored/model.ts";
import { type Check, counting, tallied } from "./check.ts";

/** Patterns are found in an even sample of at most so many URLs. */
const MAX_SAMPLE = 2000;
const MAX_SEEDS = 100;
const SHOWN_LENGTH = 200;

export const traps = counting(
  ({ page }) => page.reason === "trap",
  (count, { url, detail }) => ({
    code: "trap",
    message: `Skipped ${counted(count, "link")} as a trap, such as ${url.slice(0, SHOWN_LENGTH)}: ${detail}.`,
    remedy: "A URL that `include` matches is fetched all the same.",
  }),
);

export const calendars = tallied(CALENDAR_ENDS, (_, example) => ({
  code: "calendar",
  message: `A calendar or a list goes on with nothing new, so its further links were not followed, such as ${example}.`,
  remedy: "To get pages further out, make one of them a seed.",
}));

export const budgetTakers: Check = (spec) => {
  const seeds: string[] = [];
  let sample: string[] = [];
  let [seen, stride] = [0, 1];
  return {
    see({ entry: { url, role } }) {
      // No glob stops a seed or a request.
      if (role === "seed" && seeds.length < MAX_SEEDS) seeds.push(url);
      if (role === "seed" || role === "sitemap") return;
      if (seen++ % stride === 0) sample.push(url);
      if (sample.length < MAX_SAMPLE) return;
      sample = sample.filter((_, at) => at % 2 === 0);
      stride *= 2;
    },
    warnings({ counter }) {
      if (!counter.limitedBy.includes("maxPages")) return [];
      // What covers a seed is what the user came for.
      const patterns = commonPatterns(sample, (glob) => !seeds.some(globMatcher([glob])));
      if (patterns.length === 0) return [];
      const shares = patterns.map(({ glob, share }) => `${glob} took ${Math.round(share * 100)}%`);
      const message = `Of the links that maxPages (${formatCount(maxPagesOf(spec))}) allowed, ${shares.join(", ")}.`;
      const fix = { exclude: patterns.map(({ glob }) => glob) };
      return [{ code: "budget-taken", message, remedy: "If those are not wanted, exclude them.", fix }];
    },
  };
};

/** A crawl that ends at its seeds for this reason would look like one of a site with no links. */
export const nofollowSeeds: Check = (spec) => {
  let stopped: string | undefined;
  let followed = false;
  return {
    see({ entry }, found) {
      followed ||= entry.role === "page";
      if (!spec.nofollow || depthOf(spec) < 2 || followed || stopped || entry.role !== "seed") return;
      return found().then(({ nofollow }) => {
        if (nofollow) stopped = entry.url.slice(0, SHOWN_LENGTH);
      });
    },
    warnings() {
      const message = `No link was followed, and ${stopped} marks links as nofollow.`;
      return stopped && !followed
        ? [{ code: "nofollow", message, remedy: "Crawl without `nofollow` to follow them.", fix: { nofollow: false } }]
        : [];
    },
  };
};
