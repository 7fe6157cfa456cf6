// What makes an item of one crawl the same item in another.
import { urlOfKey } from "../../crawl/stored/keys.ts";
import { isList, keyFields, keyValues, ruleFinder } from "../../extract/compare/item-key.ts";
import { parseJson, stringifyJson } from "../../spec/json.ts";
import { itemRules } from "../../spec/rules.ts";
import type { Spec } from "../../spec/types.ts";

export type Values = Record<string, unknown>;

export interface Identity {
  /** Equal for the same item. */
  name: string;
  /** As a user is told it. */
  key: unknown;
  /** Set for an item of a list, which may move to another page: the same for all items of its rule. */
  list?: number;
}

/** Only so many digits can be an integer that the quicker parser would round. */
export const valuesOf = (json: string): Values =>
  /\d{16}/.test(json) ? (parseJson(json, Infinity) as Values) : JSON.parse(json);

/** Where an item was found is none of its values. */
const fieldsOf = (item: Values): string[] => Object.keys(item).filter((name) => name !== "_url" && name !== "_name");

/** An API may give the keys of an object in any order. */
function textOf(value: unknown): string {
  if (typeof value !== "object" || value === null) return stringifyJson(value);
  if (Array.isArray(value)) return `[${value.map(textOf)}]`;
  const names = Object.keys(value).sort();
  return `{${names.map((name) => `${JSON.stringify(name)}:${textOf((value as Values)[name])}`)}}`;
}

/** Equal for two items in which no field differs. A field that is missing counts as null. */
export const valuesText = (item: Values): string =>
  fieldsOf(item)
    .sort()
    .map((name) => (item[name] === null ? "" : `${JSON.stringify(name)}:${textOf(item[name])},`))
    .join("");

export function differingFields(before: Values, after: Values): string[] {
  const own = (item: Values, name: string): unknown => (Object.hasOwn(item, name) ? item[name] : null);
  const differ = (old: unknown, now: unknown): boolean => old !== now && textOf(old) !== textOf(now);
  return fieldsOf({ ...after, ...before }).filter((name) => differ(own(before, name), own(after, name)));
}

/** `page` is a row key. */
export function identifier(spec: Spec): (item: Values, page: string) => Identity {
  const ruleOf = ruleFinder(spec);
  const places = new Map(itemRules(spec).map((rule, at) => [rule, at]));
  const keyNames = new Map(itemRules(spec).map((rule) => [rule, JSON.stringify(keyFields(rule))]));
  return (item, page) => {
    const rule = ruleOf(item);
    const place = (rule && places.get(rule)) ?? -1;
    // A hook may give any number of items for a page.
    const list = !rule || isList(rule) ? place : undefined;
    const values = keyValues(rule, item);
    const kind = JSON.stringify(item._name ?? "");
    if (values) {
      const name = `${kind}${rule && keyNames.get(rule)}${textOf(values)}`;
      return { name, key: values.length === 1 ? values[0] : values, list };
    }
    if (list === undefined) return { name: `${kind}${place} ${page}`, key: urlOfKey(page) };
    return { name: `${kind}{${valuesText(item)}`, key: fieldsOf(item).map((name) => item[name]), list };
  };
}
