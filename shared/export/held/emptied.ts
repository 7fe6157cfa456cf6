// A redesign may break one field's selector and no other. The items then all come, and would wipe that column.
import type { Results } from "../../crawl/read/results.ts";
import { shortHash } from "../../crawl/stored/keys.ts";
import { keysOfRule } from "../../spec/fields.ts";
import { quote } from "../../spec/problems.ts";
import { emittingRules } from "../../spec/rules.ts";
import { counted } from "../../words.ts";
import { KeySet } from "../common/held.ts";
import type { HeldRow } from "../tables/table.ts";

/** A field that fewer rows have, such as a sale's price, may well leave them all. */
const USUAL = { rows: 10, share: 0.9 };
/** A database gives a meaning of its own to a name such as `_id` or `a.b`. */
const PLAIN_NAME = /^\p{L}[^.\0]*$/u;

/** As JSON, CSV or a database has it. */
const isEmpty = (value: unknown): boolean =>
  value === null || value === undefined || value === "" || value === "[]" || (Array.isArray(value) && !value.length);

/** In words, if no item has a field that nearly all the target's rows of the same pages have. */
export async function emptiedField(
  results: Results,
  name: string | undefined,
  rowsOf: (fields: string[]) => AsyncIterable<HeldRow>,
): Promise<string | undefined> {
  const rules = emittingRules(results.spec, name);
  for (const own of new Set(rules.map((rule) => rule.name))) {
    const fields = rules.filter((rule) => rule.name === own).flatMap(keysOfRule);
    const empty = new Set(fields.filter((field) => PLAIN_NAME.test(field)));
    const isOwn = (row: HeldRow): boolean => (row._name || undefined) === own;
    const pages = new KeySet();
    for await (const { json } of results.items()) {
      const item = JSON.parse(json);
      if (!isOwn(item)) continue;
      for (const field of empty) if (!isEmpty(item[field])) empty.delete(field);
      if (!empty.size) break;
      pages.add(shortHash(String(item._url)));
    }
    if (!empty.size) continue;

    const filled = new Map([...empty].map((field) => [field, 0]));
    let rows = 0;
    for await (const row of rowsOf([...empty, "_url", "_name"])) {
      if (!isOwn(row) || !pages.has(shortHash(String(row._url)))) continue;
      rows++;
      for (const [field, count] of filled) if (!isEmpty(row[field])) filled.set(field, count + 1);
    }
    for (const [field, count] of filled) {
      if (count < USUAL.rows || count < rows * USUAL.share) continue;
      const remedy = "If the site was redesigned, `orbweaver learn` mends the spec.";
      return `It has the field ${quote(field)} in ${counted(count, "row")}, and no item of the crawl has it. ${remedy}`;
    }
  }
  return undefined;
}
