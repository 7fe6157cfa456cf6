// The items of a page that showed several views: those of each view, each once and in order.
import type { ViewCause } from "../html/syntax/views.ts";
import { stringifyEntries, stringifyJson } from "../spec/json.ts";
import type { Entries } from "./fields/read.ts";

export interface Item {
  entries: Entries;
  /** The same for equal entries. */
  key: string;
}

export interface ViewItems<Own> {
  cause: ViewCause;
  items: Own[];
}

/** Other numbers, such as prices, tell two rows apart. */
const TIME = /\d+(?::\d\d)+|\d+(?= ?(?:[smhd]|secs?|mins?|seconds?|minutes?|hours?|[a-z]+ ago)\b)/gi;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && (Array.isArray(value) || value.constructor === Object);
const isEmpty = (value: unknown): boolean =>
  isObject(value) ? Object.values(value).every(isEmpty) : (value ?? "") === "";
const fieldsOf = ({ entries }: Item): Record<string, unknown> => Object.fromEntries(entries);

/** Whether `holds` for each field of `one` and the same of `other`, also within nested objects. */
function inEachField(one: unknown, other: unknown, holds: (one: unknown, other: unknown) => boolean): boolean {
  return isObject(one) && isObject(other) && !Array.isArray(one)
    ? Object.keys(one).every((name) => inEachField(one[name], other[name], holds))
    : holds(one, other);
}

const areEqual = (one: unknown, other: unknown): boolean => stringifyJson(one ?? null) === stringifyJson(other ?? null);

/** The merged tree may have more of a text than one view has, as of a panel that each tab fills or a text that was cut. */
function covers(all: unknown, one: unknown): boolean {
  if (typeof all !== "string" || typeof one !== "string") return areEqual(all, one);
  const words = new Set(all.split(/\s+/));
  return one
    .replace(/\S*\s*(?:…|\.\.\.)$/, "")
    .split(/\s+/)
    .every((word) => !word || words.has(word));
}

/** A field of a page's own item, from what the merged tree and each view make of it. */
function pageValue(all: unknown, shown: unknown[]): unknown {
  const values = shown.filter((value) => !isEmpty(value));
  const [first = all] = values;
  if (Array.isArray(all) && all.length > 0) return all;
  return covers(all, first) ? all : first;
}

/**
 * The one item of a rule that is about the page itself. Its lists are the merged tree's. That tree has the last state's
 * classes beside the first state's texts, so a single value is the first that a view showed.
 */
export function pageItem<Own extends Item>(whole: Own | undefined, views: ViewItems<Own>[]): Own[] {
  const shown = views.flatMap(({ items }) => items.slice(0, 1));
  if (!whole) return shown.slice(0, 1);
  const fields = shown.map(fieldsOf);
  const entries: Entries = whole.entries.map(([name, all]) => [
    name,
    pageValue(
      all,
      fields.map((each) => each[name]),
    ),
  ]);
  return [{ ...whole, entries, key: stringifyEntries(entries) }];
}

/** Tabs show the parts of one record. */
function showOneItem(whole: Item, views: ViewItems<Item>[]): boolean {
  return views.every(({ cause, items: [item, second] }, at) => {
    if (!item || second) return !second;
    const before = views[at - 1]?.items[0];
    if (before && cause !== "unfolds" && !isEmpty(fieldsOf(before)) && item.key !== before.key) return false;
    const fits = (one: unknown, all: unknown): boolean => isEmpty(one) || Array.isArray(one) || areEqual(one, all);
    return inEachField(fieldsOf(item), fieldsOf(whole), fits);
  });
}

/** Gives for a row what the merged tree made of it, once it was opened or its clock had moved on. */
function fillerOf<Own extends Item>(whole: Own[], live: boolean): (item: Own) => Own {
  const namesOf = ({ entries }: Item): string[] =>
    entries.flatMap((entry) => (isEmpty(entry[1]) ? [] : stringifyJson(entry)));
  const named = new Map<string, Own | undefined>();
  for (const item of whole) for (const name of namesOf(item)) named.set(name, named.has(name) ? undefined : item);
  const timeless = (value: unknown): string => stringifyJson(value ?? null).replace(TIME, "");
  const isWithin = (one: unknown, all: unknown): boolean =>
    isEmpty(one) ||
    (live ? timeless(one) === timeless(all) : areEqual(one, all)) ||
    (Array.isArray(one) && Array.isArray(all) && one.every((each) => all.some((other) => areEqual(each, other))));
  return (item) =>
    namesOf(item)
      .map((name) => named.get(name))
      .find((full) => full && inEachField(fieldsOf(item), fieldsOf(full), isWithin)) ?? item;
}

function countsOf(items: Item[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { key } of items) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

/** `whole` are the items of the merged tree. */
export function unite<Own extends Item>(whole: Own[], views: ViewItems<Own>[], live: boolean): Own[] {
  if (whole.length === 1 && showOneItem(whole[0] as Own, views)) return whole;
  // Rows that differ only in what the rule does not take are told apart in the merged tree.
  const inWhole = countsOf(whole);
  const shown = new Set(views.flatMap(({ items }) => items.map(({ key }) => key)));
  const mayBeFilled = live || views.some(({ cause }) => cause === "unfolds");
  const fill = fillerOf(mayBeFilled ? whole.filter(({ key }) => shown.has(key)) : [], live);
  const [united, given] = [[] as Own[], new Map<string, number>()];
  for (const view of views) {
    const items = view.items.map((item, _, all) => (all.length > 1 && !inWhole.has(item.key) ? fill(item) : item));
    const inView = countsOf(items);
    for (const item of items) {
      const { key } = item;
      const count = given.get(key) ?? 0;
      // An empty item that the merged tree lacks was filled later.
      const isDue = count < (inWhole.get(key) ?? 0) || (count < (inView.get(key) ?? 0) && !isEmpty(fieldsOf(item)));
      if (!isDue) continue;
      given.set(key, count + 1);
      united.push(item);
    }
  }
  return united;
}
