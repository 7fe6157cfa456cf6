// Which variables a rule needs, and how they travel in messages.
import { kept } from "../memoize.ts";
import { parseJson, stringifyJson } from "./json.ts";
import { orderedLoop } from "./loops.ts";
import { type Variables, variablesIn, variablesInBody, wholeVariable } from "./template.ts";
import type { RequestRule } from "./types.ts";
import { sourceOf } from "./url-template.ts";

export interface Needs {
  /** In the rule's own URL, body and file name. */
  own: string[];
  /** From the item that leads to the rule. */
  inherited: string[];
  /** For `keep` and for nested rules. */
  forItems: string[];
  /** Once the answer is there: those, and what the next request in order needs. */
  later: string[];
}

const without = (names: string[], defined: object = {}): string[] =>
  [...new Set(names)].filter((name) => !Object.hasOwn(defined, name.replace(/^@/, "")));

export const needsOf: (rule: RequestRule) => Needs = kept((rule) => {
  const own = without([...variablesIn(rule.url), ...variablesInBody(rule), ...variablesIn(rule.saveAs ?? "")]);
  const link = wholeVariable(rule.url);
  const sent = link === undefined ? own : [...own, sourceOf(link)];
  const nested = (rule.items?.then ?? []).flatMap((child) => needsOf(child).inherited);
  const forItems = [...(rule.items?.keep ?? []), ...without(nested, rule.items?.fields)];
  const repeats = rule.next !== undefined || orderedLoop(rule) !== undefined;
  return {
    own,
    forItems,
    inherited: without([...sent, ...forItems], rule.for),
    later: without(repeats ? [...sent, ...forItems] : forItems),
  };
});

export function encodeVariables(names: string[], variables: Variables): string | undefined {
  const present = names.filter((name) => variables.has(name));
  return present.length ? stringifyJson(present.map((name) => [name, variables.get(name)])) : undefined;
}

export const decodeVariables = (encoded: string | undefined): Variables =>
  new Map(encoded === undefined ? [] : (parseJson(encoded, Infinity) as [string, unknown][]));
