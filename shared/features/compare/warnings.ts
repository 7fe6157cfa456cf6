import type { Check } from "../../crawl/warnings/check.ts";
import { counted } from "../../words.ts";

export const uncompared: Check = () => ({
  warnings({ tallies, examples }) {
    if (!tallies.uncompared) return [];
    const message = `The content of ${counted(tallies.uncompared, "page")} could not be compared, such as ${examples.uncompared}.`;
    const remedy =
      "Their bytes decided, and `--changed` keeps them. If they took too long, make `compare.ignore` simpler.";
    return [{ code: "uncompared", message, remedy }];
  },
});
