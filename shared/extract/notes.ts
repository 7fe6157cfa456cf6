// Turns what became of an item's fields into the counts for the summary, and the details for `try`.
import { quote } from "../spec/problems.ts";
import { tallyKeys } from "../spec/rules.ts";
import type { Note } from "./fields/found.ts";
import type { Extraction } from "./types.ts";

/** Of one answer. */
const MAX_MISSES = 500;

export function tally(result: Extraction, key: string, example?: () => string): void {
  result.tallies[key] = (result.tallies[key] ?? 0) + 1;
  if (example && !result.examples?.[key]) result.examples = { ...result.examples, [key]: example() };
}

/** Call it before the item, if it is `kept` and `emitted`, is added to the result. */
export function recordNotes(result: Extraction, place: string, notes: Note[], kept: boolean, emitted: boolean): void {
  if (!kept) tally(result, tallyKeys.dropped(place));
  for (const note of notes) {
    const { what, path } = note;
    if (what === "found") tally(result, tallyKeys.field(place, path));
    else tally(result, tallyKeys.fault(place, path, what), "text" in note ? () => note.text : undefined);
    if (what === "found" || what === "blank" || (kept && !emitted) || (result.misses?.length ?? 0) >= MAX_MISSES)
      continue;
    const why = "text" in note ? `${quote(note.text)} ${note.why}` : "it is required, and has no value";
    result.misses ??= [];
    result.misses.push({ place, item: kept ? result.items.length : undefined, field: path, why });
  }
}
