// A redesign may break one field's selector and no other. The items then all come, and would wipe that column.
import type { Results } from "../../crawl/read/results.ts";
import { shortHash } from "../../crawl/stored/keys.ts";
import { keysOfRule, ruleOf } from "../../spec/fields.ts";
import { quote } from "../../spec/problems.ts";
import { emittingRules } from "../../spec/rules.ts";
import type { Field } from "../../spec/types.ts";
import { counted } from "../../words.ts";
import { KeySet } from "../common/held.ts";
import type { HeldRow } from "../tables/table.ts";

/** A field that fewer rows have, such as a sale's price, may well leave them all. */
const USUAL = { rows: 3, share: 0.9 };
/** A database gives a meaning of its own to a name such as `_id` or `a.b`. */
const PLAIN_NAME = /^\p{L}[^.\0]*$/u;

/** Of the items with one `_name`. */
interface Kind {
  /** The fields that none of them has, each with its default, and with how many of the target's rows have it. */
  lacking: Map<string, { fallback: unknown; held: number }>;
  pages: KeySet;
  rows: number;
}

/** As JSON, CSV or a database has it. A CSV cell may have gained a quote, and a boolean may have become a number. */
function isEmpty(value: unknown, fallback: unknown): boolean {
  if (value === null || value === undefined || value === "" || value === "[]") return true;
  if (Array.isArray(value)) return !value.length;
  if (fallback === undefined) return false;
  const isNumeric = typeof fallback === "number" || typeof fallback === "boolean";
  const isSameText = [`${fallback}`, `'${fallback}`].includes(String(value));
  return isSameText || (isNumeric && Number(value) === Number(fallback));
}

/** Only a default that every target gives back in a form which `isEmpty` knows. */
function fallbackOf(field: Field | undefined): unknown {
  if (!field) return undefined;
  const { type = "", default: fallback } = ruleOf(field);
  return typeof fallback === "object" || type.startsWith("date") ? undefined : fallback;
}

async function kindsOf({ spec, status }: Results, name: string | undefined): Promise<Map<unknown, Kind>> {
  // Where every field matched, a value that equals a default is the site's own.
  const mayHaveFallen = (await status()).warnings.some(({ code }) => code === "rule-unmatched");
  const kinds = new Map<unknown, Kind>();
  for (const rule of emittingRules(spec, name)) {
    const kind = kinds.get(rule.name) ?? { lacking: new Map(), pages: new KeySet(), rows: 0 };
    for (const field of keysOfRule(rule).filter((one) => PLAIN_NAME.test(one)))
      kind.lacking.set(field, { fallback: mayHaveFallen ? fallbackOf(rule.fields?.[field]) : undefined, held: 0 });
    if (kind.lacking.size) kinds.set(rule.name, kind);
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
    const kind = kinds.get(item._name);
    if (!kind) continue;
    for (const [field, { fallback }] of kind.lacking) if (!isEmpty(item[field], fallback)) kind.lacking.delete(field);
    kind.pages.add(shortHash(String(item._url)));
    if (!kind.lacking.size) kinds.delete(item._name);
  }

  const fields = new Set([...kinds.values()].flatMap(({ lacking, pages }) => (pages.size ? [...lacking.keys()] : [])));
  for await (const row of fields.size ? rowsOf([...fields, "_url", "_name"]) : []) {
    const kind = kinds.get(row._name || undefined);
    if (!kind?.pages.has(shortHash(String(row._url)))) continue;
    kind.rows++;
    for (const [field, lack] of kind.lacking) if (!isEmpty(row[field], lack.fallback)) lack.held++;
  }

  for (const { lacking, rows } of kinds.values()) {
    for (const [field, { held }] of lacking) {
      if (held < USUAL.rows || held < rows * USUAL.share) continue;
      const remedy = "If the site was redesigned, `orbweaver learn` mends the spec.";
      return `It has the field ${quote(field)} in ${counted(held, "row")}, and no item of the crawl has it. ${remedy}`;
    }
  }
  return undefined;
}
