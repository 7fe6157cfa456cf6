// From examples to a rule: for a list, or for pages that are one item each.
import type { Element } from "domhandler";
import { ruleOf } from "../../spec/fields.ts";
import type { ExtractRule, Field } from "../../spec/types.ts";
import { readerOf } from "../fields/read.ts";
import { labelOf } from "../fields/selectors.ts";
import { isBlank } from "../page/example.ts";
import { type Sample, type Scope, textBeside, wholeOf } from "../page/sample.ts";
import { spotsIn, spotsOn } from "../page/spots.ts";
import { evidenceOf, type Fields, learnFields, spread } from "./fields.ts";
import { kinOf } from "./kin.ts";
import { findList, itemsIn, type List, type Shown, valuesOf } from "./lists.ts";

export interface Learning {
  rule: ExtractRule;
  lost: string[];
}

const MAX_PAGES = 24;
const MAX_LIST_PAGES = 8;

/** In how many of the scopes a field has a value. */
async function countOf(field: Field, scopes: Scope[]): Promise<number> {
  const read = await readerOf(field);
  return scopes.filter((scope) => !isBlank(read(scope).value)).length;
}

/** Where some of `unwanted` would become items, makes a field required that all true items have. */
export async function requiring(
  fields: Fields["fields"],
  wanted: Scope[],
  unwanted: Scope[],
): Promise<Fields["fields"]> {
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

/** Whether one example for a page is about that page, although something like a list holds it. */
function isAboutPage({ placed, held }: List, shown: Shown[]): boolean {
  const values = shown.flatMap(({ rows }) => rows.flatMap(valuesOf));
  if (2 * held <= values.length || placed.length < shown.length) return true;
  return placed.some(({ scope, row }) => {
    const { markup, root } = scope.page;
    if (!markup || !root.node) return false;
    const titles = markup.find(root.node, "h1", 2);
    const inItem = Object.entries(row).filter(([, value]) => spotsIn(scope, value).length);
    const isTitle = ([, value]: [string, unknown]): boolean =>
      spotsOn(scope.page, value).some(({ line, part }) => part === undefined && line.includes(titles[0]));
    if (titles.length === 1 && inItem.some(isTitle)) return true;
    // A table of properties repeats its rows, but each has a label of its own.
    const [[name, value] = [], more] = inItem;
    const [spot] = name === undefined || more ? [] : spotsIn(scope, value);
    const label =
      spot &&
      labelOf(
        spot.part && spot.node
          ? ({ ...spot.node, data: spot.node.data.split(spot.part)[0] } as never)
          : textBeside(spot.line[0] as Element, "prev"),
        name as string,
      );
    const repeats = (text: string): boolean => markup.textOf(root.node as Element).split(text).length > 2;
    return label !== undefined && label.cost < 1 && !repeats(label.text);
  });
}

async function listRule(list: List, pages: Scope[]): Promise<Learning & { isSound: boolean }> {
  const more = (await Promise.all(pages.map((page) => itemsIn(list.each, page)))).flat();
  const evidence = evidenceOf(list, more);
  const { fields, lost } = await learnFields(list.placed, evidence);
  const { full, empty } = await sorted(fields, spread([...list.items, ...more], 200));
  const isSound = !lost.length && (2 * full.length > Math.min(200, list.items.length) || !list.items[0]?.page.markup);
  return { rule: { each: list.each, fields: await requiring(fields, full, empty) }, lost, isSound };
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
  if (list && (isList || !isAboutPage(list, shown))) {
    const learnt = await listRule(list, others);
    if (isList || learnt.isSound) return learnt;
  }
  return pageRule(shown, pages);
}
