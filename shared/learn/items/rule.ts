// From examples to a rule: for a list, or for pages that are one item each.
import { type Element, Text } from "domhandler";
import { ruleOf } from "../../spec/fields.ts";
import type { ExtractRule, Field } from "../../spec/types.ts";
import { labelOf } from "../fields/labels.ts";
import { readerOf } from "../fields/read.ts";
import { isBlank } from "../page/example.ts";
import { type Sample, type Scope, textBeside, textIn, wholeOf } from "../page/sample.ts";
import { spotsIn, spotsOn } from "../page/spots.ts";
import { evidenceOf, type Fields, learnFields, spread } from "./fields.ts";
import { kinOf } from "./kin.ts";
import { findList, itemsIn, type List, type Placed, type Shown, valuesOf } from "./lists.ts";

export interface Learning {
  rule: ExtractRule;
  lost: string[];
}

const MAX_ITEMS = 200;
const MAX_PAGES = 24;
const MAX_LIST_PAGES = 8;

/** In how many of the scopes a field has a value. */
async function countOf(field: Field, scopes: Scope[]): Promise<number> {
  const read = await readerOf(field);
  return scopes.filter((scope) => !isBlank(read(scope).value)).length;
}

/** Where some of `unwanted` would become items, makes a field required that all true items have. */
async function requiring(fields: Fields["fields"], wanted: Scope[], unwanted: Scope[]): Promise<Fields["fields"]> {
  let best: { name: string; field: Field; left: number } | undefined;
  for (const [name, field] of unwanted.length ? Object.entries(fields) : []) {
    if (Array.isArray(field) || (await countOf(field, wanted)) < wanted.length) continue;
    const left = await countOf(field, unwanted);
    if (left < (best?.left ?? unwanted.length)) best = { name, field, left };
  }
  return best ? { ...fields, [best.name]: { ...ruleOf(best.field), required: true } } : fields;
}

/** The scopes in which most fields have a value, and those in which none has. */
async function sorted(fields: Fields["fields"], scopes: Scope[]): Promise<Record<"full" | "empty", Scope[]>> {
  const own = Object.values(fields).filter((field) => ruleOf(field).from !== "page");
  const readers = await Promise.all(own.map(readerOf));
  const counts = scopes.map((scope) => readers.filter((read) => !isBlank(read(scope).value)).length);
  return {
    full: scopes.filter((_, at) => 2 * (counts[at] ?? 0) > readers.length),
    empty: scopes.filter((_, at) => counts[at] === 0),
  };
}

/** Keeps what `each` finds besides the items, such as an advertisement, from giving a row of nulls. */
export async function withoutEmpty(fields: Fields["fields"], items: Scope[]): Promise<Fields["fields"]> {
  const { full, empty } = await sorted(fields, spread(items, MAX_ITEMS));
  return requiring(fields, full, empty);
}

/** A table of properties repeats its rows, but each has a label of its own. */
function hasOwnLabel(scope: Scope, name: string, value: unknown, items: Scope[]): boolean {
  const [spot] = spotsIn(scope, value);
  if (!spot) return false;
  const lead = spot.part && spot.node?.data.split(spot.part)[0];
  const label = labelOf(lead ? new Text(lead) : textBeside(spot.line[0] as Element, "prev"), name);
  if (!label?.isSure) return false;
  const some = spread(items, MAX_ITEMS);
  const labelled = some.filter((item) =>
    item.parts.some((part) => textIn(item.page, part as Element).includes(label.text)),
  );
  return 2 * labelled.length <= some.length;
}

/** Whether an example is about its whole page, although something like a list holds it. */
function isAboutPage({ scope, row }: Placed, { items, placed }: List): boolean {
  const { page } = scope;
  const held = Object.entries(row).filter(([, value]) => spotsIn(scope, value).length);
  if (2 * held.length <= valuesOf(row).length) return true;
  const [[name, first], second] = held as [[string, unknown], unknown];
  if (!page.markup) return false;
  // One row for each page is what a rule without `each` exports.
  const isOneOfMany = placed.length > 1;
  if (!second && (isOneOfMany || hasOwnLabel(scope, name, first, items))) return true;
  const longest = held.map(([, value]) => value).reduce((a, b) => (String(b).length > String(a).length ? b : a));
  const shown = spotsOn(page, longest).filter(({ attribute }) => !attribute);
  if (isOneOfMany && shown.length > spotsIn(scope, longest).filter(({ attribute }) => !attribute).length) return true;
  const titles = ["title", "h1"].map((tag) => page.markup?.find(page.markup.root, tag, 2) ?? []);
  return titles.some(([title, other]) => !other && shown.some(({ line }) => line.includes(title)));
}

async function listRule(list: List, pages: Scope[]): Promise<Learning & { isSound: boolean }> {
  const more = (await Promise.all(pages.map((page) => itemsIn(list.each, page)))).flat();
  const { fields, lost } = await learnFields(list.placed, evidenceOf(list, more));

  const { others } = evidenceOf(list);
  const repeats = 2 * (await sorted(fields, others)).full.length >= Math.max(others.length, list.placed.length + 1);
  const isSound = !lost.length && (repeats || !list.items[0]?.page.markup);
  return { rule: { each: list.each, fields: await withoutEmpty(fields, [...list.items, ...more]) }, lost, isSound };
}

async function pageRule(shown: Shown[], pages: Sample[]): Promise<Learning> {
  const placed = shown.flatMap(({ scope, rows }) => rows.slice(0, 1).map((row) => ({ scope, row })));
  const kin = kinOf(placed, pages);
  const [others = [], foreign = []] = [kin.alike, kin.foreign].map((some) => spread(some, MAX_PAGES).map(wholeOf));
  const { fields, lost } = await learnFields(placed, { others, foreign });
  const wanted = [...placed.map(({ scope }) => scope), ...(await sorted(fields, others)).full];
  const unwanted = [...foreign, ...(await sorted(fields, others)).empty];
  return { rule: { match: kin.match, fields: await requiring(fields, wanted, unwanted) }, lost };
}

/** `pages` are all that are at hand. */
export async function learnRule(shown: Shown[], pages: Sample[]): Promise<Learning> {
  const isList = shown.some(({ rows }) => rows.length > 1);
  const others = spread(
    pages.filter((page) => !shown.some(({ scope }) => scope.page === page)),
    MAX_LIST_PAGES,
  ).map(wholeOf);
  const list = await findList(shown, others, false);
  const mayBeList = list?.placed.length === shown.length && !list.placed.some((one) => isAboutPage(one, list));
  if (list && (isList || mayBeList)) {
    const learnt = await listRule(list, others);
    if (isList || learnt.isSound) return learnt;
  }
  return pageRule(shown, pages);
}
