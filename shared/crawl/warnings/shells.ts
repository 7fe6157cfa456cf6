import { counted } from "../../words.ts";
import { SHELLS, UNFILLED } from "../rules/shells.ts";
import type { Warning } from "../stored/model.ts";
import type { Check } from "./check.ts";

/** Pages that are `ok`, but have next to nothing on them. */
export const emptyPages: Check = () => ({
  warnings({ tallies, examples }) {
    const [shells = 0, unfilled = 0] = [tallies[SHELLS], tallies[UNFILLED]];
    const warnings: Warning[] = [];
    if (shells > 0) {
      warnings.push({
        code: "shells",
        message: `${counted(shells, "page")} had a script and almost no text, such as ${examples[SHELLS]}.`,
        remedy: "If the site is built in the browser, crawl it with --render auto.",
      });
    }
    if (unfilled > 0) {
      warnings.push({
        code: "empty-after-render",
        message: `${counted(unfilled, "rendered page")} still had almost no text, such as ${examples[UNFILLED]}.`,
        remedy: "Their `warning` names what did not come. For content that comes late, set render.waitFor.",
      });
    }
    return warnings;
  },
});
