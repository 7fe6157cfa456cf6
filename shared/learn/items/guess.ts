// With no example: a page's product, or else its main table or list, whose values then serve as examples.
import { type Element, isTag } from "domhandler";
import { type DataTable, dataTables } from "../../extract/auto/table.ts";
import type { Markup } from "../../extract/fields/css.ts";
import { productOf } from "../../extract/product/product.ts";
import { asType } from "../../extract/values/typed.ts";
import { isMapping } from "../../spec/parse/shape.ts";
import type { ExtractRule } from "../../spec/types.ts";
import { segmentOf } from "../fields/paths.ts";
import { classesOf, isStruck, kindOf, lineOf, nameCost, stemOf, wordsOf } from "../page/names.ts";
import { isCode, type Sample, type Scope, textIn, wholeOf } from "../page/sample.ts";
import { leavesOf } from "../page/spots.ts";
import { evidenceOf, learnFields, spread } from "./fields.ts";
import { byPath, isRepeated, massOf, membersOf, selectorOf } from "./groups.ts";
import { collectionsAround, itemsIn, scopesOf } from "./lists.ts";
import { withoutEmpty } from "./rule.ts";

/** A value that most items have at the same place. */
interface Column {
  name: string;
  values: Map<Scope, unknown>;
}

const MAX_COLUMNS = 12;
const MAX_JSON_COLUMNS = 100;
const MAX_GROUPS_A_PATH = 5;
/** The columns are worked out for so many of the largest lists, from so many items each. */
const MAX_LISTS = 12;
const MAX_ITEMS = 12;
const MAX_TEXT_LENGTH = 2000;
const TAG_NAMES: Record<string, string> = { time: "date", address: "address", dt: "term", dd: "description" };
const PRICE = /^\D{0,4}\p{Sc}\s?\d[\d.,\s]*$|^\d[\d.,\s]*\p{Sc}$/u;

function nameOf(element: Element, line: Element[], text: string): string {
  const named = line
    .slice(0, 2)
    .flatMap(
      (one) =>
        one.attribs.itemprop ?? classesOf(one).flatMap((name) => stemOf(name) ?? (nameCost(name) === 1 ? name : [])),
    );
  if (line.some(({ name }) => /^h[1-6]$/.test(name))) return "title";
  if (PRICE.test(text)) return isStruck(element) ? "former_price" : "price";
  const ofTag = TAG_NAMES[element.name] ?? (element.name === "a" ? "title" : element.namespace ? "text" : element.name);
  return wordsOf(named[0]?.replace(/.*__(?=.)/, "") ?? ofTag).join("_") || "text";
}

function columnsOf(page: Sample, items: Scope[]): Column[] {
  const columns = new Map<string, Column>();
  function add(item: Scope, key: string, name: string, value: unknown): void {
    const column = columns.get(key) ?? { name, values: new Map() };
    if (!column.values.has(item) && value) columns.set(key, column).get(key)?.values.set(item, value);
  }
  function visit(item: Scope, line: Element[], path: string, inText: boolean): void {
    const [element] = line as [Element];
    if (isCode(element) || /^(?:button|select|svg|template|noscript)$/.test(element.name)) return;
    const address = (name: string): string | undefined =>
      /^https?:.*/.exec(page.markup?.attributeOf(element, name) ?? "")?.[0];
    if (element.name === "a" && !element.attribs.href?.startsWith("#")) add(item, "@href", "link", address("href"));
    if (element.name === "img")
      add(
        item,
        "@src",
        "image",
        asType("url", element.attribs["data-src"] ?? address("src") ?? "", { form: "attribute" }, page),
      );
    const isText =
      !inText && element.children.some((child) => child.type === "text" && /[\p{L}\p{N}]/u.test(child.data));
    const text = isText ? textIn(page, element) : "";
    if (text && text.length <= MAX_TEXT_LENGTH) {
      const name = nameOf(element, line, text);
      const type = name.endsWith("price") ? "number" : undefined;
      add(item, name === "price" ? name : path, name, (type && asType(type, text, { form: "text" }, page)) ?? text);
    }
    const counts = new Map<string, number>();
    for (const child of element.children.filter(isTag)) {
      // Bare siblings are told apart by their order; several of one class, or of a list, are one column.
      const kind = kindOf(child);
      const nth = kind === child.name && !/^(?:li|a)$/.test(kind) ? (counts.get(kind) ?? 0) + 1 : 0;
      counts.set(kind, nth);
      // Only what stands within a line belongs to the text around it.
      visit(
        item,
        [child, ...line],
        `${path}>${kind}${nth}`,
        (inText || isText) && !/^(?:div|p|ul|h\d)$/.test(child.name),
      );
    }
  }
  for (const item of items)
    for (const [at, part] of item.parts.entries()) visit(item, [part as Element], String(at), false);
  const written = new Set<string>();
  return [...columns.values()]
    .filter(
      ({ values, name }) => 2 * values.size >= items.length && (new Set(values.values()).size > 1 || name === "price"),
    )
    .filter(({ values }) => written.size < written.add([...values.values()].join()).size)
    .slice(0, MAX_COLUMNS);
}

const richness = (columns: number): number => Math.min(columns, 4);

export function tableRule(page: Sample, table: DataTable, all: DataTable[]): ExtractRule {
  const members = all.filter(({ headings }) => headings.join() === table.headings.join()).map(({ element }) => element);
  return { type: "table", each: selectorOf(table.element, [{ scope: wholeOf(page), members }], true) };
}

function* groupsOf(page: Sample, tables: Set<Element>): Generator<Element[]> {
  for (const elements of byPath(page).values()) {
    let left = elements.filter((element) => !lineOf(element).some((one) => tables.has(one)));
    for (let tries = 0; left.length > 1 && tries < MAX_GROUPS_A_PATH; tries++) {
      const [model] = left as [Element];
      const members = new Set([model, ...membersOf(model, wholeOf(page))]);
      left = left.filter((element) => !members.has(element));
      const isProse = /^(?:p|td|th|span|b|i|em|strong|code|option|pre|h\d)$/.test(model.name);
      if (!isProse && !lineOf(model).some(({ name }) => name === "nav") && isRepeated([...members])) yield [...members];
    }
  }
}

async function fromMarkup(page: Sample, markup: Markup): Promise<ExtractRule | undefined> {
  if (productOf(markup, page.document.url, page.locale())) return { type: "product" };
  const tables = markup.xml ? [] : dataTables(markup);
  const [table] = tables
    .map((one) => ({
      one,
      score:
        1.5 *
        massOf(
          page,
          one.rows.map(({ element }) => element),
        ) *
        richness(one.headings.length),
    }))
    .sort((a, b) => b.score - a.score);
  const [list] = [...groupsOf(page, new Set(tables.map(({ element }) => element)))]
    .map((members) => ({ members, mass: massOf(page, members) }))
    .sort((a, b) => b.mass - a.mass)
    .slice(0, MAX_LISTS)
    .map(({ members, mass }) => {
      const items = scopesOf(
        page,
        members.map((node) => ({ form: "text", node })),
      );
      const columns = columnsOf(page, spread(items, MAX_ITEMS));
      return { members, items, columns, score: mass * richness(columns.filter(({ name }) => name !== "link").length) };
    })
    .sort((a, b) => b.score - a.score);
  if (table && table.score >= (list?.score ?? 0)) return tableRule(page, table.one, tables);
  if (!list?.score) return undefined;

  const { members, items, columns } = list;
  const names = distinct(columns.map(({ name }) => name));
  const placed = spread(items, MAX_ITEMS).map((scope) => ({
    scope,
    row: Object.fromEntries(
      columns.flatMap(({ values }, at) => (values.has(scope) ? [[names[at], values.get(scope)]] : [])),
    ),
  }));
  const { fields } = await learnFields(placed, evidenceOf({ items, placed }));
  const each = selectorOf(members[0] as Element, [{ scope: wholeOf(page), members }]);
  return Object.keys(fields).length
    ? { each, fields: await withoutEmpty(fields, await itemsIn(each, wholeOf(page))) }
    : undefined;
}

/** Names that a field may have, of which no two are the same. */
function distinct(names: string[]): string[] {
  const taken = new Set(["_url", "_name", "__proto__"]);
  return names.map((written) => {
    const base = /^\d*$/.test(written) ? `value${written}` : written;
    let name = base;
    for (let n = 2; taken.has(name); n++) name = `${base}_${n}`;
    taken.add(name);
    return name;
  });
}

/** The outermost list with the most in it, or else the answer as one item. Nested objects are flattened. */
async function fromJson(page: Sample): Promise<ExtractRule | undefined> {
  const sizes = new Map<string | undefined, number>();
  const lengths = new Map<string, number>();
  for (const spot of leavesOf(page.root.value)) {
    let each: string | undefined;
    for (const path of [...collectionsAround(spot, page.root.value)].reverse()) {
      if (!lengths.has(path)) lengths.set(path, (await itemsIn(path, wholeOf(page))).length);
      each = path;
      if (lengths.get(path) !== 1) break;
    }
    sizes.set(each, (sizes.get(each) ?? 0) + 1);
  }
  const [[each] = []] = [...sizes].sort((a, b) => b[1] - a[1]);
  const items = each === undefined ? [wholeOf(page)] : await itemsIn(each, wholeOf(page));
  const paths = new Map<string, string>();
  function visit(value: unknown, keys: (string | number)[]): void {
    const entries = isMapping(value)
      ? Object.entries(value)
      : !keys.length && Array.isArray(value)
        ? [...value.entries()]
        : [];
    if (entries.length && keys.length < 3) for (const [key, entry] of entries) visit(entry, [...keys, key]);
    else paths.set(`$${keys.map(segmentOf).join("")}`, keys.join("_"));
  }
  for (const { found } of spread(items, 100)) visit(found.value, []);
  const chosen = [...paths].slice(0, MAX_JSON_COLUMNS);
  const names = distinct(chosen.map(([, name]) => name));
  return sizes.size ? { each, fields: Object.fromEntries(chosen.map(([path], at) => [names[at], path])) } : undefined;
}

export const guessRule = (page: Sample): Promise<ExtractRule | undefined> =>
  page.markup ? fromMarkup(page, page.markup) : fromJson(page);
