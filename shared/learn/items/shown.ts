// What is made of examples before they are learnt from, and what is said of those that fail.
import { stringifyJson } from "../../spec/json.ts";
import { quote } from "../../spec/problems.ts";
import type { Entry } from "../page/book.ts";
import { isBlank } from "../page/example.ts";
import { type Sample, wholeOf } from "../page/sample.ts";
import { spread } from "./fields.ts";
import type { Shown } from "./lists.ts";

/** A rule is learnt from so many examples, and checked against all. */
const MAX_EXAMPLES = 24;

/** By page. A field that few examples have gets some of those. */
export function shownOf(entries: Entry[]): Shown[] {
  const names = new Set(entries.flatMap(({ row }) => Object.keys(row)));
  const chosen = new Set(spread(entries, MAX_EXAMPLES));
  for (const name of names)
    for (const entry of entries.filter(({ row }) => !isBlank(row[name])).slice(0, 2)) chosen.add(entry);
  const shown = new Map<Sample, Shown>();
  for (const { page, row } of chosen) {
    const one = shown.get(page.sample) ?? { scope: wholeOf(page.sample), rows: [] };
    shown.set(page.sample, one);
    one.rows.push(row);
  }
  return [...shown.values()];
}

export function notFound(name: string, { page, row }: Entry): string {
  const value = row[name];
  const hint = value === page.given.asked ? `; to name its page, call it "_url"` : "";
  return `the example for ${quote(name)}, ${typeof value === "string" ? quote(value) : stringifyJson(value).slice(0, 100)}, was not found on ${page.given.document.url}${hint}`;
}
