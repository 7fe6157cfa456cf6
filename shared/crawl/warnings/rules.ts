import { fieldWarnings, invalidSelectors } from "../../spec/field-warnings.ts";
import { placedItems, tallyKeys, unmatched } from "../../spec/rules.ts";
import type { Spec, Tallies } from "../../spec/types.ts";
import { quoted } from "../../words.ts";
import type { Check } from "./check.ts";

interface Mending {
  /** For `learn`, with a value to fill in for each field. */
  flags: string[];
  /** A whole rule found nothing, and not only some of its fields. */
  isIdle: boolean;
}

/** How `learn` would mend a rule that ran on pages and left fields without a match. */
export function mending(spec: Spec, tallies: Tallies): Mending | undefined {
  const broken = placedItems(spec).flatMap(({ place, rule }) => {
    const names = Object.keys(rule.fields ?? {});
    const lacking = names.filter(
      (name) => !tallies[tallyKeys.field(place, name)] && !tallies[tallyKeys.fault(place, name, "unfit")],
    );
    const hasItems = tallies[tallyKeys.items(place)] || tallies[tallyKeys.dropped(place)];
    const isIdle = !hasItems || (!rule.type && lacking.length === names.length);
    if (!tallies[tallyKeys.pages(place)] || !(isIdle || lacking.length)) return [];
    // The fields that still match tell which item is meant.
    const values = [
      ...(names.length ? names : ["FIELD"]).map((name) => `${name}=VALUE`),
      ...(rule.name ? [`_name=${rule.name}`] : []),
    ];
    return { flags: values.flatMap((value) => ["--example", value]), isIdle };
  });
  return broken.find(({ isIdle }) => isIdle) ?? broken[0];
}

/** Rules and fields that matched nothing. */
export const idleRules: Check = (spec) => ({
  warnings({ tallies, whole }) {
    const flags = mending(spec, tallies)?.flags.map(quoted).join(" ");
    const advice = flags
      ? ` \`orbweaver learn SPEC ${flags}\` mends it from what a page shows, or \`--examples FILE\` from earlier items.`
      : "";
    const remedy = `\`orbweaver try\` shows what each rule finds.${advice}`;
    return (whole ? unmatched(spec, tallies) : []).map((message) => ({ code: "rule-unmatched", message, remedy }));
  },
});

/** Invalid selectors, values that were not of their type, dropped items and repeated pages. */
export const poorFields: Check = (spec) => ({
  warnings: ({ tallies, examples, whole }) => [
    ...invalidSelectors(spec),
    ...fieldWarnings(spec, tallies, examples, whole),
  ],
});
