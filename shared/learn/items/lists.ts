// Finds the list that examples belong to, and the item that each of them shows.

import { type Element, isTag } from "domhandler";
import { nextElementSibling } from "domutils";
import type { Found } from "../../extract/fields/found.ts";
import { sourceStep } from "../../extract/fields/steps.ts";
import { kept } from "../../memoize.ts";
import { ruleOf } from "../../spec/fields.ts";
import { isMapping } from "../../spec/parse/shape.ts";
import type { Each } from "../../spec/types.ts";
import { segmentOf } from "../fields/paths.ts";
import { isBlank, type Values } from "../page/example.ts";
import type { Sample, Scope } from "../page/sample.ts";
import { type Spot, spotsIn, spotsOn } from "../page/spots.ts";
import { isRepeated, massOf, membersOf, selectorOf } from "./groups.ts";

/** The examples that lie in one page, or in one item of it. */
export interface Shown {
  scope: Scope;
  rows: Values[];
}

/** An example and its item. */
export interface Placed {
  scope: Scope;
  row: Values;
}

export interface List {
  each: Each;
  /** Those in the scopes that have examples. */
  items: Scope[];
  placed: Placed[];
  /** How many of the examples' values lie in their items. */
  held: number;
}

/** As a `dt` has its `dd`, an item may have so many siblings after it. */
const MAX_SIBLINGS = 3;
/** Lists are looked for around the values of so many examples, at so many places each. */
const MAX_ROWS = 5;
const MAX_SPOTS = 8;
/** More than an item has parts. */
const MANY_LINES = 8;

export const valuesOf = (row: Values): unknown[] => Object.values(row).filter((value) => !isBlank(value));

export function scopesOf(page: Sample, matches: Found[]): Scope[] {
  const nodes = new Set(matches.map(({ node }) => node));
  const gaps = matches.map(({ node }) => {
    const gap: Element[] = [];
    let next = node && isTag(node) ? nextElementSibling(node) : null;
    for (; next && !nodes.has(next) && gap.length < MAX_SIBLINGS; next = nextElementSibling(next)) gap.push(next);
    return gap;
  });
  const spans = 2 * gaps.filter((gap) => gap.length).length > matches.length;
  return matches.map((found, at) => ({
    page,
    found,
    parts: [found.node ?? found.value, ...(spans ? (gaps[at] ?? []) : [])],
  }));
}

export async function itemsIn(each: Each, { page, found }: Scope): Promise<Scope[]> {
  const step = await sourceStep(ruleOf(each), true);
  return scopesOf(page, [...(step?.(found, page, true) ?? [])]);
}

/** Gives each example the item that holds the most of it. A value that many items have tells little. */
function place(items: Scope[], { scope: { page }, rows }: Shown): { placed: Placed[]; held: number } {
  const owners = new Map(items.flatMap((item) => item.parts.map((part) => [part, item])));
  const offers = rows.flatMap((row) => {
    const scores = new Map<Scope, { score: number; held: number }>();
    for (const value of valuesOf(row)) {
      const holders = new Set(
        spotsOn(page, value).flatMap(({ line }) => owners.get(line.find((part) => owners.has(part))) ?? []),
      );
      for (const item of holders) {
        const { score = 0, held = 0 } = scores.get(item) ?? {};
        scores.set(item, { score: score + 1 / holders.size, held: held + 1 });
      }
    }
    const isSure = ({ score, held }: { score: number; held: number }): boolean =>
      score >= 1 || held === valuesOf(row).length;
    return [...scores].filter(([, one]) => isSure(one)).map(([scope, one]) => ({ scope, row, ...one }));
  });
  const taken = new Set<object>();
  const placed = offers
    .sort((a, b) => b.held - a.held || b.score - a.score)
    .filter(({ scope, row }) => !taken.has(scope) && !taken.has(row) && taken.add(scope).add(row));
  return { placed, held: placed.reduce((sum, { held }) => sum + held, 0) };
}

export async function listOf(each: Each, shown: Shown[]): Promise<List> {
  const list: List = { each, items: [], placed: [], held: 0 };
  for (const one of shown) {
    const items = await itemsIn(each, one.scope);
    const { placed, held } = place(items, one);
    Object.assign(list, {
      items: list.items.concat(items),
      placed: list.placed.concat(placed),
      held: list.held + held,
    });
  }
  return list;
}

/** A cell, or a line of plain text, is an item only where nothing around it is. */
const isBare = ({ name, attribs, children, parent }: Element): boolean =>
  name === "td" ||
  name === "th" ||
  (!attribs.class &&
    !/^(?:li|dt)$/.test(name) &&
    !children.some(isTag) &&
    (parent?.children.filter(isTag).length ?? 0) < MANY_LINES);

function markupList(first: Shown, spots: Spot[], scopes: Scope[], lone: boolean): string | undefined {
  const { scope } = first;
  const seen = new Set<unknown>(scope.parts);
  let best: { model: Element; held: number; mass: number } | undefined;
  for (const { line } of spots) {
    const end = line.findIndex((part) => scope.parts.includes(part));
    for (const model of line.slice(0, end < 0 ? undefined : end) as Element[]) {
      if (seen.has(model)) continue;
      const members = membersOf(model, scope);
      for (const member of [model, ...members]) seen.add(member);
      if (!isRepeated(members) && !lone) continue;
      const { held } = place(
        scopesOf(
          scope.page,
          members.map((node) => ({ form: "text", node })),
        ),
        first,
      );
      const mass = isRepeated(members) ? massOf(scope.page, members) / (isBare(model) ? 10 : 1) : 0;
      if (held > (best?.held ?? 0) || (held === best?.held && mass > best.mass)) best = { model, held, mass };
    }
  }
  const model = best?.model;
  return (
    model &&
    selectorOf(
      model,
      scopes.map((one) => ({ scope: one, members: membersOf(model, one) })),
    )
  );
}

/** An object whose keys are ids is a list too. */
const isCollection = kept((value: object): boolean => {
  if (Array.isArray(value)) return true;
  const [first, second] = Object.values(value);
  return isMapping(first) && isMapping(second) && Object.keys(first).join() === Object.keys(second).join();
});

/** The paths to the collections around a spot, the innermost first. */
export function* collectionsAround({ line, keys = [] }: Spot, top: unknown): Generator<string> {
  const segments = keys
    .slice(0, line.indexOf(top) + 1)
    .map((key, at) => (isCollection(line[at] as object) ? "[*]" : segmentOf(key)));
  for (const [at, segment] of segments.entries())
    if (segment === "[*]") yield `$${segments.slice(at).reverse().join("")}`;
}

/** `others` are further scopes in which `each` must find the right items. With `lone`, one item makes a list. */
export async function findList(shown: Shown[], others: Scope[], lone: boolean): Promise<List | undefined> {
  const spotsOf = ({ scope, rows }: Shown): Spot[] =>
    rows
      .map((row) => valuesOf(row).flatMap((value) => spotsIn(scope, value).slice(0, MAX_SPOTS)))
      .sort((a, b) => Number(a.length === 0) - Number(b.length === 0))
      .slice(0, MAX_ROWS)
      .flat();
  const [first] = shown.filter((one) => spotsOf(one).length).sort((a, b) => b.rows.length - a.rows.length);
  if (!first) return undefined;
  if (first.scope.page.markup) {
    const scopes = [first.scope, ...shown.filter((one) => one !== first).map(({ scope }) => scope), ...others];
    const each = markupList(first, spotsOf(first), scopes, lone);
    return each === undefined ? undefined : listOf(each, shown);
  }
  let best: List | undefined;
  for (const each of new Set(spotsOf(first).flatMap((spot) => [...collectionsAround(spot, first.scope.parts[0])]))) {
    const list = await listOf(each, shown);
    if (list.held > (best?.held ?? 0)) best = list;
  }
  return best;
}
