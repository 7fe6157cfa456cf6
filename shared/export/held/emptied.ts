// A redesign may break one field's selector and no other. The items then all come, and would wipe that column.
import type { Results } from "../../crawl/read/results.ts";
import { shortHash } from "../../crawl/stored/keys.ts";
import { keysOfRule } from "../../spec/fields.ts";
import { quote } from "../../spec/problems.ts";
import { emittingRules, placedItems } from "../../spec/rules.ts";
import { counted } from "../../words.ts";
import { KeySet } from "../common/held.ts";
import type { HeldRow } from "../tables/table.ts";
import { neverCounted, talliesOfDefault } from "./fallen.ts";
import { plainOf } from "./plain.ts";

/** A field that fewer rows have, such as a sale's price, may well leave them all. */
const USUAL = { rows: 3, share: 0.9 };

interface Lack {
  /** It never matched, so its one value is a default. */
  hasFallen: boolean;
  fallback?: string;
  /** How many of the target's rows have another value. */
  held: number;
}

/** Of the items with one `_name`. */
interface Kind {
  /** The fields that none of them has. */
  lacking: Map<string, Lack>;
  hasValues: boolean;
  pages: KeySet;
  rows: number;
}

const cellOf = (row: HeldRow, field: string): string => (Object.hasOwn(row, field) ? plainOf(row[field]) : "");

async function kindsOf(results: Results, name: string | undefined): Promise<Map<string, Kind>> {
  const rules = emittingRules(results.spec, name);
  const keys = placedItems(results.spec).flatMap((placed) => {
    const { rule } = placed;
    const fields = rules.includes(rule) ? [...keysOfRule(rule), ...(rule.keep ?? [])] : [];
    return fields.map((field) => ({ field, of: plainOf(rule.name), tallies: talliesOfDefault(placed, field) }));
  });
  const unmatched = await neverCounted(
    results,
    keys.flatMap(({ tallies }) => tallies),
  );
  const kinds = new Map<string, Kind>();
  for (const { field, of, tallies } of keys) {
    const kind = kinds.get(of) ?? { lacking: new Map(), hasValues: false, pages: new KeySet(), rows: 0 };
    const hasFallen = tallies.length > 0 && tallies.every((one) => unmatched.has(one));
    kind.lacking.set(field, { hasFallen: hasFallen && kind.lacking.get(field)?.hasFallen !== false, held: 0 });
    kinds.set(of, kind);
  }
  return kinds;
}

/** In words, if no item has a field that nearly all the target's rows of the same pages have. */
export async function emptiedField(
  results: Results,
  name: string | undefined,
  rowsOf: (fields: string[]) => AsyncIterable<HeldRow>,
): Promise<string | undefined> {
  const kinds = await kindsOf(results, name);
  for await (const { json } of results.items()) {
    if (!kinds.size) break;
    const item = JSON.parse(json);
    const kind = kinds.get(cellOf(item, "_name"));
    if (!kind) continue;
    for (const [field, lack] of kind.lacking) {
      const value = cellOf(item, field);
      if (value && lack.hasFallen) lack.fallback ??= value;
      if (!value || value === lack.fallback) continue;
      kind.lacking.delete(field);
      kind.hasValues = true;
    }
    kind.pages.add(shortHash(String(item._url)));
    if (!kind.lacking.size) kinds.delete(cellOf(item, "_name"));
  }

  const fields = new Set([...kinds.values()].flatMap(({ lacking, pages }) => (pages.size ? [...lacking.keys()] : [])));
  for await (const row of fields.size ? rowsOf([...fields, "_url", "_name"]) : []) {
    const kind = kinds.get(cellOf(row, "_name"));
    if (!kind?.pages.has(shortHash(String(row._url)))) continue;
    kind.rows++;
    for (const [field, lack] of kind.lacking) if (!["", lack.fallback].includes(cellOf(row, field))) lack.held++;
  }

  for (const { lacking, hasValues, rows } of kinds.values()) {
    for (const [field, { held }] of lacking) {
      // Even one row shows a broken rule, if nothing at all is left of it.
      if (held < (hasValues ? USUAL.rows : 1) || held < rows * USUAL.share) continue;
      const remedy = "If the site was redesigned, `orbweaver learn` mends the spec.";
      return `It has the field ${quote(field)} in ${counted(held, "row")}, and no item of the crawl has it. ${remedy}`;
    }
  }
  return undefined;
}
