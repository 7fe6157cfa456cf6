// What a spec says of the type of each key of its items, for outputs whose columns have types.
import { givesList, isJsonPath, keysOfRule, PRODUCT_KEYS, readsThings, ruleOf } from "./fields.ts";
import { type PlacedRule, requestRules } from "./rules.ts";
import type { Field, FieldRule, ItemsRule, Spec, ValueType } from "./types.ts";

/** `any` is whatever JSON the site gave. Every value may also be null, and an `integer` may be beyond 2^53. */
export type ColumnType =
  | { kind: "scalar"; type: ValueType | "text" | "any" }
  | { kind: "list"; of: ColumnType }
  | { kind: "nested"; fields: [name: string, type: ColumnType][] };

const scalar = (type: ValueType | "text" | "any"): ColumnType => ({ kind: "scalar", type });

function holds(type: ValueType | "text", value: unknown): boolean {
  if (type === "number" || type === "boolean") return typeof value === type;
  if (type === "integer") return Number.isInteger(value);
  if (typeof value !== "string") return false;
  if (type === "date") return /^\d{4}-\d\d-\d\d$/.test(value);
  return type !== "datetime" || /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d/.test(value);
}

/** Whether an XPath may give a number or a boolean: by a function, or by an operator outside its predicates. */
function computes({ xpath = "." }: FieldRule): boolean {
  let bare = xpath.replace(/"[^"]*"|'[^']*'/g, "''").trim();
  while (/\[[^[\]]*\]/.test(bare)) bare = bare.replace(/\[[^[\]]*\]/g, "");
  const outer = /^[(\s]*([\w:-]+)\s*\(/.exec(bare)?.[1] ?? "string";
  const givesText = /^(string|concat|substring.*|normalize-space|translate|(local-)?name|id|text|node|comment)$/;
  return !givesText.test(outer) || /^[-\d]|[=<>+]|[\w)]\s*\*|[\s)](div|mod|and|or|-)[\s\d(]/.test(bare);
}

function typeOfOne(rule: FieldRule): ColumnType {
  if (rule.fields) {
    return { kind: "nested", fields: Object.entries(rule.fields).map(([name, field]) => [name, typeOf(field)]) };
  }
  if (rule.type) return scalar(rule.type);
  const isJson = rule.json !== undefined || readsThings(rule) || isJsonPath(rule.select ?? "");
  // A mapping with no source reads its item, which may be JSON.
  const isText = !isJson && (rule.select ?? rule.xpath ?? rule.header ?? rule.text) !== undefined && !computes(rule);
  return scalar(isText || rule.regex !== undefined ? "text" : "any");
}

function typeOf(field: Field): ColumnType {
  const rule = ruleOf(field);
  let one = typeOfOne(rule);
  if (rule.default !== undefined && !(one.kind === "scalar" && one.type !== "any" && holds(one.type, rule.default))) {
    if (rule.fields) return scalar("any");
    one = scalar("any");
  }
  return givesList(field) ? { kind: "list", of: one } : one;
}

function typeOfKey({ type, fields = {} }: ItemsRule, key: string): ColumnType {
  const own =
    type === "product" && Object.hasOwn(PRODUCT_KEYS, key) ? PRODUCT_KEYS[key as keyof typeof PRODUCT_KEYS] : "any";
  const field = Object.hasOwn(fields, key) ? fields[key] : undefined;
  // `{ required: true }` leaves a key as it is.
  return field === undefined || Object.keys(field).join() === "required" ? scalar(own) : typeOf(field);
}

/** A kept variable has the type of the field that defines it. A loop's may be anything. */
function typeOfVariable({ rule, parent }: PlacedRule, name: string): ColumnType {
  if (!parent || Object.hasOwn(rule.for ?? {}, name)) return scalar("any");
  const { items = {} } = parent.rule;
  return keysOfRule(items).includes(name) ? typeOfKey(items, name) : typeOfVariable(parent, name);
}

function common(a: ColumnType, b: ColumnType): ColumnType {
  if (JSON.stringify(a) === JSON.stringify(b)) return a;
  const isNumeric = (one: ColumnType): boolean => one.kind === "scalar" && ["number", "integer"].includes(one.type);
  return scalar(isNumeric(a) && isNumeric(b) ? "number" : "any");
}

/** The declared type of each of `itemColumns`. Where rules give one name different types, it is `any`. */
export function itemColumnTypes(spec: Spec, name?: string): Map<string, ColumnType> {
  const types = new Map<string, ColumnType>();
  const add = (key: string, type: ColumnType): unknown => types.set(key, common(types.get(key) ?? type, type));
  function addRule(rule: ItemsRule | undefined, placed?: PlacedRule): void {
    if (!rule || rule.emit === false || (name !== undefined && rule.name !== name)) return;
    if (placed) for (const key of rule.keep ?? []) add(key, typeOfVariable(placed, key));
    for (const key of keysOfRule(rule)) add(key, typeOfKey(rule, key));
    add("_url", scalar("url"));
    if (rule.name !== undefined) add("_name", scalar("text"));
  }
  for (const placed of requestRules(spec)) addRule(placed.rule.items, placed);
  for (const rule of spec.extract ?? []) addRule(rule);
  return types;
}
