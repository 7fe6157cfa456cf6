// Picks a field's selector: the one that agrees with the examples, holds up on the other items, and costs the least.
import { isJsonPath, ruleOf, splitCssField } from "../../spec/fields.ts";
import type { Field, FieldRule } from "../../spec/types.ts";
import { type Distance, distanceFrom, isBlank } from "../page/example.ts";
import { isStruck } from "../page/names.ts";
import { isWhole, type Scope, textIn, wholeOf } from "../page/sample.ts";
import { type Candidate, candidatesIn } from "./candidates.ts";
import { oddnessBeside, type Seen } from "./likeness.ts";
import { readerOf } from "./read.ts";

/** A field's value in one scope. */
export interface Case {
  scope: Scope;
  value: unknown;
}

export interface Evidence {
  /** Items or pages of the same kind, for which there is no example. */
  others: Scope[];
  /** Pages of another kind, on which the field should give nothing. */
  foreign?: Scope[];
}

interface Choice {
  field: Field;
  /** The cases that it does not give. */
  missed: Case[];
  loss: number;
}

/** What one example that is not met, and odd values on all other items, weigh beside a selector's cost. */
const WEIGHTS = { missed: 100, odd: 40, foreign: 4, ambiguous: 1.2, fromPage: 6 };
/** Candidates are made from so many examples, and at most so many are tried. */
const MAX_SOURCES = 3;
const MAX_TRIED = 1500;
const MAX_XPATHS_TRIED = 12;
const FORMER = /old|was|before|regular|list|original|former|compare|msrp|rrp/i;

/** In the shortest form that says the same. */
function fieldOf(rule: FieldRule, list: boolean): Field {
  const entries = Object.entries(rule).filter(([, value]) => value !== undefined);
  const single = entries.length === 1 && rule.select !== undefined ? rule.select : Object.fromEntries(entries);
  return list ? [single] : single;
}

/** A field that is mended keeps all but its source, and its pattern where that still fits. */
function* keeping(old: FieldRule, { rule, cost }: Candidate): Generator<Candidate> {
  const { type, required, default: fallback } = old;
  const text = old.text === "html" || old.text === "markdown" ? old.text : rule.text;
  const mended = {
    ...rule,
    text,
    type: type ?? (rule.type === "url" ? rule.type : undefined),
    default: fallback,
    required,
  };
  if (old.regex) yield { rule: { ...mended, regex: old.regex }, cost: cost - 1 };
  yield { rule: mended, cost };
}

function candidatesFor(name: string, cases: Case[], old?: Field): { candidates: Candidate[]; shown: Case[] } {
  const known = new Map<string, Candidate>();
  const shown: Case[] = [];
  // Last night's price may be today's former one.
  const skip = old && !FORMER.test(name) ? isStruck : undefined;
  let sources = 0;
  for (const one of cases) {
    const { scope, value } = one;
    if (isBlank(value)) {
      shown.push(one);
      continue;
    }
    const inScope = candidatesIn(scope, value, name, skip);
    const first = inScope.next();
    const isShared =
      !isWhole(scope) &&
      cases.every((other) => other.scope.page !== scope.page || distanceFrom(value, scope.page)(other.value) < 1);
    const onPage = first.done && isShared ? [...candidatesIn(wholeOf(scope.page), value, name, skip)] : [];
    if (first.done && !onPage.length) continue;
    shown.push(one);
    if (++sources > MAX_SOURCES) continue;
    const found = first.done
      ? onPage.map(({ rule, cost }) => ({
          rule: { ...rule, from: rule.jsonld ? undefined : ("page" as const) },
          cost: cost + WEIGHTS.fromPage,
        }))
      : [first.value, ...inScope];
    for (const candidate of old ? found.flatMap((each) => [...keeping(ruleOf(old), each)]) : found) {
      const key = JSON.stringify(candidate.rule);
      if (candidate.cost < (known.get(key)?.cost ?? Infinity)) known.set(key, candidate);
    }
  }
  return { candidates: [...known.values()].sort((a, b) => a.cost - b.cost), shown };
}

/** Whether the selector is right only because its match comes first. */
function isAmbiguous({ select, regex, from }: FieldRule, { page, found }: Scope): boolean {
  const { node } = from === "page" ? page.root : found;
  const selector = select && !regex && !isJsonPath(select) && splitCssField(select).selector;
  const [first, second] = (node && selector && page.markup?.find(node, selector, 2)) || [];
  return first !== undefined && second !== undefined && textIn(page, first) !== textIn(page, second);
}

type Tested = Case & { distance: Distance };

/** Undefined as soon as the loss is sure to reach `bound`. */
async function judge(
  { rule, cost }: Candidate,
  cases: Tested[],
  { others, foreign = [] }: Evidence,
  bound: number,
): Promise<Choice | undefined> {
  const list = cases.some(({ value }) => Array.isArray(value));
  const field = fieldOf(rule, list);
  const read = await readerOf(field);
  const [met, missed]: [Seen[], Case[]] = [[], []];
  let loss = cost;
  for (const one of cases) {
    const seen = { ...read(one.scope), scope: one.scope };
    const distance = one.distance(seen.value);
    loss += WEIGHTS.missed * distance;
    if (loss >= bound) return undefined;
    if (distance === 1) missed.push(one);
    else if (!isBlank(one.value)) met.push(seen);
  }
  if (!met[0]) return undefined;
  if (!list && isAmbiguous(rule, met[0].scope)) loss += WEIGHTS.ambiguous;
  const oddness = oddnessBeside(met.slice(0, MAX_SOURCES), others);
  for (const scope of others) {
    if (loss >= bound) return undefined;
    loss += (WEIGHTS.odd * oddness({ ...read(scope), scope })) / others.length;
  }
  for (const scope of foreign)
    if (loss < bound && !isBlank(read(scope).value)) loss += WEIGHTS.foreign / foreign.length;
  return loss < bound ? { field, missed, loss } : undefined;
}

async function best(candidates: Candidate[], cases: Tested[], evidence: Evidence): Promise<Choice | undefined> {
  let choice: Choice | undefined;
  let xpaths = 0;
  for (const candidate of candidates.slice(0, MAX_TRIED)) {
    if (choice && candidate.cost >= choice.loss) break;
    if (candidate.rule.xpath && ++xpaths > MAX_XPATHS_TRIED) continue;
    choice = (await judge(candidate, cases, evidence, choice?.loss ?? Infinity)) ?? choice;
  }
  return choice;
}

/** Two selectors as one, for a site that shows a value in two ways. */
function joined(one: FieldRule, other: FieldRule): FieldRule | undefined {
  const [first, second] = [one, other].map(({ select = "$", ...rest }) => ({
    ...splitCssField(select),
    rest: JSON.stringify(rest),
  }));
  if (!first?.selector || !second?.selector || isJsonPath(first.selector) || isJsonPath(second.selector))
    return undefined;
  if (first.attribute !== second.attribute || first.rest !== second.rest) return undefined;
  return { ...one, select: `${first.selector}, ${other.select}` };
}

/** Undefined if no example's value is found. A case whose value its scope does not show is passed over. */
export async function chooseField(
  name: string,
  cases: Case[],
  evidence: Evidence,
  old?: Field,
): Promise<Field | undefined> {
  const { candidates, shown } = candidatesFor(name, cases, old);
  const tested = shown.map((one) => ({ ...one, distance: distanceFrom(one.value, one.scope.page) }));
  let choice = await best(candidates, tested, evidence);
  const rest = tested.filter((one) => choice?.missed.includes(one) && !isBlank(one.value));
  if (choice && rest.length) {
    const second = await best(candidatesFor(name, rest, old).candidates, rest, { others: [] });
    const rule = second && joined(ruleOf(choice.field), ruleOf(second.field));
    choice = (rule && (await judge({ rule, cost: 10 }, tested, evidence, choice.loss))) ?? choice;
  }
  return choice?.field;
}
