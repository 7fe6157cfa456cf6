// Learns each field of a rule from examples whose items are known, and keeps the old ones that still fit.
import { ruleOf } from "../../spec/fields.ts";
import { isMapping } from "../../spec/parse/shape.ts";
import type { Each, Field } from "../../spec/types.ts";
import { type Case, chooseField, type Evidence } from "../fields/choose.ts";
import { readerOf } from "../fields/read.ts";
import { distanceFrom, isBlank, type Values } from "../page/example.ts";
import type { Scope } from "../page/sample.ts";
import { findList, itemsIn, type List, listOf, type Placed, type Shown } from "./lists.ts";

export interface Fields {
  fields: Record<string, Field>;
  /** The fields that no selector gives. */
  lost: string[];
}

/** Candidates are tried on so many items that have no example. */
const MAX_OTHERS = 24;
/** An old `each` stays if its items hold this share of what the best one's do. */
const GOOD_ENOUGH = 0.8;

/** At most so many, from all parts of the list. */
export const spread = <T>(all: T[], most: number): T[] =>
  all.length <= most ? all : Array.from({ length: most }, (_, at) => all[Math.floor((at * all.length) / most)] as T);

export function evidenceOf({ items, placed }: Pick<List, "items" | "placed">, more: Scope[] = []): Evidence {
  const known = new Set(placed.map(({ scope }) => scope));
  return { others: spread([...items.filter((item) => !known.has(item)), ...more], MAX_OTHERS) };
}

/** The list of a rule that is known to have one. */
export async function mendList(shown: Shown[], old: Each | undefined): Promise<List | undefined> {
  const [found, kept] = [await findList(shown, [], true), old === undefined ? undefined : await listOf(old, shown)];
  return kept?.held && kept.held >= GOOD_ENOUGH * (found?.held ?? 0) ? kept : found;
}

async function nestedField(cases: Case[], { others }: Evidence, old?: Field): Promise<Field | undefined> {
  const { each, fields, required, default: fallback } = old ? ruleOf(old) : {};
  const shown = cases.map(({ scope, value }) => ({ scope, rows: [value].flat().filter(isMapping) }));
  const isList = cases.some(({ value }) => Array.isArray(value));
  const list = isList ? await mendList(shown, each) : undefined;
  if (isList && !list) return undefined;
  const placed = list?.placed ?? shown.flatMap(({ scope, rows }) => rows.map((row) => ({ scope, row })));
  const more = list ? (await Promise.all(others.map((scope) => itemsIn(list.each, scope)))).flat() : others;
  const learnt = await learnFields(placed, evidenceOf({ items: list?.items ?? [], placed }, more), fields);
  return learnt.lost.length ? undefined : { each: list?.each, fields: learnt.fields, default: fallback, required };
}

async function newField(name: string, cases: Case[], evidence: Evidence, old?: Field): Promise<Field | undefined> {
  const isNested = cases.some(({ value }) => [value].flat().some(isMapping));
  return isNested ? nestedField(cases, evidence, old) : chooseField(name, cases, evidence, old);
}

/** Some examples are out of date, so a few that another selector meets by chance must not replace a sound one. */
async function mendField(name: string, cases: Case[], evidence: Evidence, old: Field): Promise<Field | undefined> {
  const { header, default: fallback = null } = ruleOf(old);
  const filled = cases.filter(({ value }) => !isBlank(value) && value !== fallback);
  async function outcomes(field: Field): Promise<("met" | "other" | "blank")[]> {
    const read = await readerOf(field);
    return filled.map(({ scope, value }) => {
      const given = read(scope).value;
      return distanceFrom(value, scope.page)(given) < 1 ? "met" : isBlank(given) ? "blank" : "other";
    });
  }
  const met = (all: string[]): number => all.filter((one) => one === "met").length;
  const before = await outcomes(old);
  if (header !== undefined || met(before) === filled.length) return old;
  const field = await newField(
    name,
    cases.filter((one) => filled.includes(one) || isBlank(one.value)),
    evidence,
    old,
  );
  const after = field ? await outcomes(field) : [];
  if (before.every((one) => one === "blank")) return 4 * met(after) >= filled.length ? field : undefined;
  const fillsGaps =
    met(after) > met(before) && before.every((one, at) => one === "blank" || (one === "met") === (after[at] === "met"));
  return fillsGaps || (met(after) > 2 * met(before) && 2 * met(after) > filled.length) ? field : old;
}

export async function learnFields(
  placed: Placed[],
  evidence: Evidence,
  old: Record<string, Field> = {},
): Promise<Fields> {
  const learnt = new Map<string, Field>();
  const lost: string[] = [];
  for (const name of new Set([...Object.keys(old), ...placed.flatMap(({ row }) => Object.keys(row))])) {
    const cases = placed
      .filter(({ row }) => Object.hasOwn(row, name))
      .map(({ scope, row }) => ({ scope, value: (row as Values)[name] }));
    const known = Object.hasOwn(old, name) ? old[name] : undefined;
    const field = await (known ? mendField(name, cases, evidence, known) : newField(name, cases, evidence));
    if (field) learnt.set(name, field);
    else if (cases.some(({ value }) => !isBlank(value))) lost.push(name);
  }
  return { fields: Object.fromEntries(learnt), lost };
}
