import { DEFAULT_MAX_PAGES } from "../../spec/extent.ts";
import { counted } from "../../words.ts";
import type { Check } from "./check.ts";

/** The user asked for the whole site, and got a part. */
export const defaultCap: Check = ({ maxPages }) => ({
  warnings({ counter }) {
    if (maxPages !== undefined || !counter.limitedBy.includes("maxPages")) return [];
    const message = `The crawl is incomplete: it was cut at ${counted(counter.admitted, "URL")}, the most for a spec that sets no maxPages.`;
    const remedy = "Exclude what you do not need, or crawl again with a higher limit.";
    return [{ code: "default-cap", message, remedy, fix: { maxPages: DEFAULT_MAX_PAGES * 10 } }];
  },
});
