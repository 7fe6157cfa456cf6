import { fieldWarnings, invalidSelectors } from "../../spec/field-warnings.ts";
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

/** Invalid selectors, values that were not of their type, dropped items and repeated pages. */
export const poorFields: Check = (spec) => ({
  warnings: ({ tallies, examples, whole }) => [
    ...invalidSelectors(spec),
    ...fieldWarnings(spec, tallies, examples, whole),
  ],
});
