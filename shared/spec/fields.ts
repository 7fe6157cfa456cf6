// The forms in which a field may be written, as one.
import type { Each, Field, FieldRule, ItemsRule, SingleField, ValueType } from "./types.ts";

export const isJsonPath = (query: string): boolean => query.startsWith("$");

/** Takes `a.next@href` apart. The selector is empty for the item's own attribute. */
export function splitCssField(field: string): { selector: string; attribute?: string } {
  const found = /(?<!\\)@([\p{L}_:][\p{L}\p{N}_:.-]*)\s*$/u.exec(field);
  return found ? { selector: field.slice(0, found.index).trim(), attribute: found[1] } : { selector: field.trim() };
}

/** A field, or an `each`, as a mapping. */
export function ruleOf(field: Field): FieldRule {
  const single = Array.isArray(field) ? field[0] : field;
  return typeof single === "string" ? { select: single } : single;
}

export const givesList = (field: Field): boolean => Array.isArray(field) || ruleOf(field).each !== undefined;

/** What a field or an `each` looks for, for a message. */
export function queryOf(field: Field | Each): string {
  const { select, xpath, jsonld, microdata, header, json, each, regex } = ruleOf(field);
  const parts = [select ?? xpath ?? jsonld ?? microdata ?? header, json, each && queryOf(each), regex];
  return parts.filter((part) => part !== undefined).join(", then ") || "the item itself";
}

export type BodyKind = "json" | "markup";

/** What a field takes the node that it looks in for, if it says. A header, or the node itself, suits either kind. */
export function kindOf(field: Field): BodyKind | undefined {
  const { select, xpath, jsonld, microdata, header, text, json, each, fields } = ruleOf(field);
  if (select !== undefined) return isJsonPath(select) ? "json" : "markup";
  if ((xpath ?? jsonld ?? microdata ?? text) !== undefined) return "markup";
  return (header ?? json) === undefined ? firstKind({ each, fields }) : undefined;
}

function firstKind({ each, fields = {} }: Pick<FieldRule, "each" | "fields">): BodyKind | undefined {
  return each === undefined ? Object.values(fields).map(kindOf).find(Boolean) : kindOf(each);
}

/** How a rule reads the body. Undefined if it reads only headers. */
export function kindOfRule(rule: ItemsRule): BodyKind | undefined {
  if (rule.type) return "markup";
  const ofBody = Object.values(rule.fields ?? {})
    .map(ruleOf)
    .filter(({ header }) => header === undefined);
  if (rule.each === undefined && !ofBody.length) return undefined;
  return firstKind(rule) ?? (ofBody.some(({ json }) => json !== undefined) ? "json" : "markup");
}

/** Whether a field reads the things that a page describes for programs. They are JSON, and of the whole page. */
export const readsThings = ({ jsonld, microdata }: FieldRule): boolean => (jsonld ?? microdata) !== undefined;

export const PRODUCT_KEYS = {
  name: "text",
  price: "number",
  currency: "text",
  sku: "text",
  gtin: "text",
  brand: "text",
  inStock: "boolean",
  image: "url",
  description: "text",
} as const satisfies Record<string, ValueType | "text">;

/** The keys that a rule declares. A table's headings are not among them, since only its page has those. */
export const keysOfRule = ({ type, fields }: ItemsRule = {}): string[] =>
  Object.keys({ ...(type === "product" && PRODUCT_KEYS), ...fields });

/** Under a rule's `type`, a field with no source of its own reads the key that has its name. */
export const refinesKey = ({ from, select, xpath, jsonld, microdata, header, text, fields }: FieldRule): boolean =>
  (from ?? select ?? xpath ?? jsonld ?? microdata ?? header ?? text ?? fields) === undefined;

/** As a `next`, it stands for the link to the next page, wherever that is. */
export const AUTO = "auto";

/** How messages and tallies name a field: `sizes.left`. */
export const fieldPath = (within: string | undefined, name: string): string =>
  within === undefined ? name : `${within}.${name}`;

/** Every field, each before those nested in it. */
export function* fieldsWithin(
  fields: Record<string, Field> = {},
  within?: string,
): Generator<{ path: string; field: Field; within?: string }> {
  for (const [name, field] of Object.entries(fields)) {
    const path = fieldPath(within, name);
    yield { path, field, within };
    yield* fieldsWithin(ruleOf(field).fields, path);
  }
}

/** Whether a `next` is to follow a header in the form of `Link`, rather than its whole value. */
export const isLinkHeader = (next: SingleField): boolean =>
  ruleOf(next).header?.toLowerCase() === "link" && ruleOf(next).regex === undefined;
