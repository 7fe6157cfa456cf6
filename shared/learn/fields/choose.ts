// Picks a field's selector: the one that agrees with the examples, holds up on the other items, and costs the least.
import { decodeHTML } from "entities/decode";
import { isJsonPath, ruleOf, splitCssField } from "../../spec/fields.ts";
import { stringifyJson } from "../../spec/json.ts";
import type { Field, FieldRule } from "../../spec/types.ts";
import { type Distance, distanceFrom, isBlank, tidy } from "../page/example.ts";
import { isStruck } from "../page/names.ts";
import { isWhole, type Scope, textIn, wholeOf } from "../page/sample.ts";
import { type Candidate, candidatesIn } from "./candidates.ts";
import { oddnessBeside, type Seen, wrongnessBeside } from "./likeness.ts";
import { type Reader, readerOf } from "./read.ts";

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

/** A candidate, as it did on the examples. */
interface Tried {
  field: Field;
  read: Reader;
  met: Seen[];
  missed: Case[];
  distance: number;
  cost: number;
}

/** What one example that is not met, and odd values on all other items, weigh beside a selector's cost. */
const WEIGHTS = { missed: 100, odd: 40, wrong: 3, foreign: 4, ambiguous: 1.2, fromPage: 6, retyped: 20 };
/** Candidates are made from so many examples, and at most so many are tried. */
const MAX_SOURCES = 3;
const MAX_TRIED = 1500;
const MAX_XPATHS_TRIED = 8;
/** So many that meet the examples are run on the other items. */
const MAX_FINALISTS = 60;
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
  if (!mended.type && rule.type) yield { rule: { ...mended, type: rule.type }, cost: cost + WEIGHTS.retyped };
}

/** What a page shows of a value that was kept as HTML or Markdown. */
function withoutMarkup(value: string, text: FieldRule["text"]): string {
  if (text === "html") return decodeHTML(value.replace(/<[^>]*>/g, " "));
  if (text !== "markdown") return value;
  return value.replace(/!\[[^\]]*\]\([^)]*\)|\]\([^)]*\)|^ *(?:#+|[-*>]|\d+\.) |\\(.)|[*_`[]/gm, "$1");
}

function candidatesFor(name: string, cases: Case[], old?: Field): { candidates: Candidate[]; shown: Case[] } {
  const known = new Map<string, Candidate>();
  const shown: Case[] = [];
  // Last night's price may be today's former one.
  const skip = old && !FORMER.test(name) ? isStruck : undefined;
  let sources = 0;
  for (const one of cases) {
    const { scope } = one;
    const value = old && typeof one.value === "string" ? withoutMarkup(one.value, ruleOf(old).text) : one.value;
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

/** Undefined if it meets no example, or as soon as it is further from them than `bound`. */
async function attempt({ rule, cost }: Candidate, cases: Tested[], bound: number): Promise<Tried | undefined> {
  const list = cases.some(({ value }) => Array.isArray(value));
  const field = fieldOf(rule, list);
  const read = await readerOf(field);
  const [met, missed]: [Seen[], Case[]] = [[], []];
  let distance = 0;
  for (const one of cases) {
    const seen = { ...read(one.scope), scope: one.scope };
    const own = one.distance(seen.value);
    distance += own;
    if (distance > bound) return undefined;
    if (own === 1) missed.push(one);
    else if (!isBlank(one.value)) met.push(seen);
  }
  if (!met[0]) return undefined;
  const doubt = !list && isAmbiguous(rule, met[0].scope) ? WEIGHTS.ambiguous : 0;
  return { field, read, met, missed, distance, cost: cost + doubt + WEIGHTS.missed * distance };
}

/**
 * Goes from the cheapest candidate up, until none can win. A value on another item is as odd as the least odd place at
 * which any candidate found it, so that of two which give the same values the cheaper wins.
 */
async function best(
  candidates: Candidate[],
  cases: Tested[],
  { others, foreign = [] }: Evidence,
): Promise<Tried | undefined> {
  const oddness = others.map(() => new Map<string, number>());
  const finalists: (Tried & { values: string[] })[] = [];
  const lossOf = ({ cost, values }: (typeof finalists)[number]): number =>
    values.reduce((sum, value, at) => sum + (WEIGHTS.odd * (oddness[at]?.get(value) ?? 0)) / others.length, cost);
  let [leader, xpaths]: [(typeof finalists)[number] | undefined, number] = [undefined, 0];
  for (const candidate of candidates.slice(0, MAX_TRIED)) {
    if (leader && candidate.cost >= lossOf(leader)) break;
    if (candidate.rule.xpath && ++xpaths > MAX_XPATHS_TRIED) continue;
    const bound = leader ? leader.distance + (finalists.length < MAX_FINALISTS ? 0.5 : -0.05) : Infinity;
    if (bound < 0) break;
    const tried = await attempt(candidate, cases, bound);
    if (!tried) continue;
    const oddnessOf = oddnessBeside(tried.met.slice(0, MAX_SOURCES), others);
    // This counts against the candidate itself, even where another found the same value at a likelier place.
    const isWrong = wrongnessBeside(tried.met.slice(0, MAX_SOURCES));
    let cost = tried.cost;
    const values = others.map((scope, at) => {
      const seen = { ...tried.read(scope), scope };
      if (isWrong(seen)) cost += WEIGHTS.wrong + WEIGHTS.odd / others.length;
      const key = stringifyJson(typeof seen.value === "string" ? tidy(seen.value) : seen.value);
      const known = oddness[at]?.get(key) ?? Infinity;
      if (known > 0) oddness[at]?.set(key, Math.min(known, oddnessOf(seen)));
      return key;
    });
    const strays = foreign.filter((scope) => !isBlank(tried.read(scope).value)).length;
    finalists.push({ ...tried, values, cost: cost + (WEIGHTS.foreign * strays) / (foreign.length || 1) });
    leader = finalists.reduce((a, b) => (lossOf(b) < lossOf(a) ? b : a));
  }
  return leader;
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
    choice = (rule && (await attempt({ rule, cost: 0 }, tested, choice.distance - 0.5))) ?? choice;
  }
  return choice?.field;
}
