// The keys that concern a series of crawls.
import { keyFields } from "../../extract/compare/item-key.ts";
import { keysOfRule } from "../fields.ts";
import { didYouMean, type Path, quote, type Report } from "../problems.ts";
import { extractPlace, requestRules } from "../rules.ts";
import type { ItemsRule, Spec } from "../types.ts";

const pathOf = (place: string): Path => place.split(".").map((part) => (/^\d+$/.test(part) ? Number(part) : part));

function checkKey(rule: ItemsRule, place: string, report: Report): void {
  // Only the page tells which fields a table gives.
  if (rule.type === "table") return;
  const names = new Set([...(rule.keep ?? []), ...keysOfRule(rule), "_url"]);
  for (const name of keyFields(rule).filter((one) => !names.has(one))) {
    report([...pathOf(place), "key"], `the rule has no field ${quote(name)}${didYouMean(name, names)}`);
  }
}

export function checkSeries(spec: Spec, report: Report): void {
  for (const key of ["webhookOn", "webhookFormat"] as const) {
    if (spec[key] !== undefined && spec.webhook === undefined) report([key], "there is no webhook to call");
  }
  // Without a baseline, it would never be called.
  if (spec.webhookOn === "change" && spec.label !== undefined) spec.since ??= "last";
  if (spec.keepLast !== undefined && spec.label === undefined) {
    report(["keepLast"], "it deletes the older crawls of a series, so it needs a label");
  }
  // A hook may add fields.
  if (spec.hooks !== undefined) return;
  for (const { place, rule } of requestRules(spec)) if (rule.items) checkKey(rule.items, `${place}.items`, report);
  for (const [index, rule] of (spec.extract ?? []).entries()) checkKey(rule, extractPlace(index), report);
}
