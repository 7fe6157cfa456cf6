import { unmatched } from "../../spec/rules.ts";
import type { Check } from "./check.ts";

/** Rules and fields that matched nothing. */
export const idleRules: Check = (spec) => ({
  warnings: ({ tallies, whole }) =>
    (whole ? unmatched(spec, tallies) : []).map((message) => ({
      code: "rule-unmatched",
      message,
      remedy: "`orbweaver try` shows what each rule finds.",
    })),
});
