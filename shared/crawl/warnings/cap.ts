import { counted } from "../../words.ts";
import type { Check } from "./check.ts";

/** The user asked for the whole site, and got a part. */
export const defaultCap: Check = ({ maxPages }) => ({
  warnings({ counter }) {
    if (maxPages !== undefined || !counter.limitedBy.includes("maxPages")) return [];
    const message = `The crawl is incomplete: it was cut at ${counted(counter.admitted, "URL")}, the most for a spec that sets no maxPages.`;
    const remedy = "Crawl again with a higher --max-pages, or exclude what you do not need.";
    return [{ code: "default-cap", message, remedy }];
  },
});
