// What tells one item from another, from crawl to crawl.
import { keysOfRule } from "../../spec/fields.ts";
import { emittingRules } from "../../spec/rules.ts";
import type { ItemsRule, Spec } from "../../spec/types.ts";

type Item = Record<string, unknown>;

export const keyFields = ({ key = [] }: Pick<ItemsRule, "key"> = {}): string[] =>
  typeof key === "string" ? [key] : key;

/** Whether a page may have several of its items, which may then move to another page. */
export const isList = ({ each, type }: ItemsRule): boolean => each !== undefined || type === "table";

/** An item does not say which rule made it. Of the rules with its name, it is the one whose fields it shares best. */
export function ruleFinder(spec: Pick<Spec, "seeds" | "extract">): (item: Item) => ItemsRule | undefined {
  const named = new Map<unknown, { rule: ItemsRule; fields: string[] }[]>();
  for (const rule of emittingRules(spec)) {
    const fields = [...new Set([...(rule.keep ?? []), ...keysOfRule(rule), ...keyFields(rule)])];
    named.set(rule.name, [...(named.get(rule.name) ?? []), { rule, fields }]);
  }
  return (item) => {
    const rules = named.get(item._name) ?? [];
    if (rules.length < 2) return rules[0]?.rule;
    const fits = rules.map(({ fields }) => fields.reduce((sum, name) => sum + (Object.hasOwn(item, name) ? 1 : -1), 0));
    return rules[fits.indexOf(Math.max(...fits))]?.rule;
  };
}

/** The values of the rule's `key`. Undefined if it has none, or the item has none of them. */
export function keyValues(rule: ItemsRule | undefined, item: Item): unknown[] | undefined {
  const values = keyFields(rule).map((name) => (Object.hasOwn(item, name) ? item[name] : null));
  return values.some((value) => value !== null && value !== "") ? values : undefined;
}
