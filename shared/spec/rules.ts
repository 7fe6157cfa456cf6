// A spec's rules by their places, and what they matched.

import { counted } from "../words.ts";
import { fieldsWithin, keysOfRule, queryOf } from "./fields.ts";
import { orderedLoop } from "./loops.ts";
import { quote } from "./problems.ts";
import type { ExtractRule, ItemsRule, RequestRule, SingleField, Spec, Tallies } from "./types.ts";

export interface PlacedRule {
  place: string;
  rule: RequestRule;
  parent?: PlacedRule;
}

export const childPlace = (place: string, index: number): string => `${place}.items.then.${index}`;
export const extractPlace = (index: number): string => `extract.${index}`;

function* withNested(placed: PlacedRule): Generator<PlacedRule> {
  yield placed;
  for (const [index, rule] of (placed.rule.items?.then ?? []).entries()) {
    yield* withNested({ place: childPlace(placed.place, index), rule, parent: placed });
  }
}

/** Every request rule, each before those nested in it. */
export function* requestRules({ seeds }: Pick<Spec, "seeds">): Generator<PlacedRule> {
  for (const [index, rule] of seeds.entries()) {
    if (typeof rule !== "string") yield* withNested({ place: `seeds.${index}`, rule });
  }
}

export interface PlacedItems {
  place: string;
  rule: ItemsRule & ExtractRule;
  /** Unset for an `extract` rule. */
  request?: PlacedRule;
}

/** Every rule for items: those of requests, and then those under `extract`. */
export const placedItems = (spec: Pick<Spec, "seeds" | "extract">): PlacedItems[] => [
  ...[...requestRules(spec)].flatMap((request) =>
    request.rule.items ? [{ place: request.place, rule: request.rule.items, request }] : [],
  ),
  ...(spec.extract ?? []).map((rule, index) => ({ place: extractPlace(index), rule })),
];

/** A plain seed is a rule with a URL alone, and no variables. */
export function ruleAt(spec: Spec, place: string): RequestRule | string {
  const [first = -1, ...nested] = (place.match(/\d+/g) ?? []).map(Number);
  let rule = spec.seeds[first];
  for (const index of nested) rule = typeof rule === "object" ? rule.items?.then?.[index] : undefined;
  if (rule === undefined) throw new Error(`the spec has no rule at ${place}`);
  return rule;
}

/** The field that leads from an answer to the next request: `next`, or a cursor's. */
export function onwardField(rule: RequestRule): SingleField | undefined {
  const loop = orderedLoop(rule)?.[1];
  return loop && "first" in loop ? loop.next : rule.next;
}

/** The names of a rule's tallies. */
export const tallyKeys = {
  pages: (place: string): string => place,
  unreadable: (place: string): string => `${place}:unreadable`,
  items: (place: string): string => `${place}:items`,
  onward: (place: string): string => `${place}:next`,
  field: (place: string, name: string): string => `${place}:field:${name}`,
  /** What went wrong with a field: its value was `blank`, `unfit` for its type or `unmatched`, or its item `dropped`. */
  fault: (place: string, name: string, what: string): string => `${place}:${what}:${name}`,
  dropped: (place: string): string => `${place}:dropped`,
  repeated: (place: string): string => `${place}:repeated`,
  /** Pages on which cells that span others move the cells that a rule picks by position. */
  shifted: (place: string): string => `${place}:shifted`,
};

export const itemRules = (spec: Pick<Spec, "seeds" | "extract">): ItemsRule[] =>
  placedItems(spec).map(({ rule }) => rule);

/** The rules that give items, or those with this `_name`. */
export const emittingRules = (spec: Pick<Spec, "seeds" | "extract">, name?: string): ItemsRule[] =>
  itemRules(spec).filter((rule) => rule.emit !== false && (name === undefined || rule.name === name));

/** The keys of the items, or of those with this `_name`: the fields in the spec's order, then `_url` and `_name`. */
export function itemColumns(spec: Spec, name?: string): string[] {
  const rules = emittingRules(spec, name);
  if (!rules.length) return [];
  const fields = rules.flatMap((rule) => [...(rule.keep ?? []), ...keysOfRule(rule)]);
  return [...new Set(fields), "_url", ...(rules.some((rule) => rule.name !== undefined) ? ["_name"] : [])];
}

/** How messages name a rule: `seeds[0].items.then[1] ("product")`. */
export function ruleTitle(place: string, name?: string): string {
  return place.replace(/\.(\d+)/g, "[$1]") + (name === undefined ? "" : ` (${quote(name)})`);
}

/** A sentence for each rule and field that matched nothing in a whole crawl, and for unreadable answers. */
export function unmatched(spec: Spec, tallies: Tallies): string[] {
  const sentences: string[] = [];
  const count = (key: string): number => tallies[key] ?? 0;

  function review(place: string, rule: ExtractRule | undefined, idle?: string, onward?: SingleField): void {
    const say = (text: string): number => sentences.push(`${ruleTitle(place, rule?.name)}: ${text}.`);
    const pages = count(tallyKeys.pages(place));
    const unreadable = count(tallyKeys.unreadable(place));
    const items = count(tallyKeys.items(place)) + count(tallyKeys.dropped(place));
    if (unreadable) say(`${counted(unreadable, "answer")} could not be read as the rule expects`);
    if (!pages) {
      if (idle && !unreadable) say(idle);
      return;
    }
    if (rule && !items) {
      const what = rule.each ? quote(queryOf(rule.each)) : "the rule";
      say(`${what} matched ${rule.type ? `no ${rule.type}` : "nothing"} on ${counted(pages, "page")}`);
    }
    for (const { path, field, within } of fieldsWithin(items ? rule?.fields : {})) {
      const matched = count(tallyKeys.field(place, path)) + count(tallyKeys.fault(place, path, "unfit"));
      if (matched || (within !== undefined && !count(tallyKeys.field(place, within)))) continue;
      say(`the field ${quote(path)} (${quote(queryOf(field))}) matched nothing in ${counted(items, "item")}`);
    }
    if (onward && !count(tallyKeys.onward(place)))
      say(`next (${quote(queryOf(onward))}) matched nothing, so no page followed`);
  }

  for (const { place, rule, parent } of requestRules(spec)) {
    // Where the parent had no items, that is the one thing to say.
    const reached = !parent || count(tallyKeys.items(parent.place)) > 0;
    review(place, rule.items, rule.items && reached ? "no request got a 2xx answer" : undefined, onwardField(rule));
  }
  for (const [index, rule] of (spec.extract ?? []).entries()) {
    review(extractPlace(index), rule, `${rule.match ? quote(rule.match) : "the rule"} matched no page`);
  }
  return sentences;
}
