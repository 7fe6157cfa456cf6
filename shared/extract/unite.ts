// The items of a page that showed several views: those of each view, each once and in order.
import type { ViewCause } from "../html/syntax/views.ts";
import { stringifyJson } from "../spec/json.ts";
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

/** Tabs show the parts of one record, and the pages of a list in a page fill that page's own item. */
function showOneItem(whole: Item, views: ViewItems<Item>[], isPage: boolean): boolean {
  return views.every(({ cause, items: [item, second] }, at) => {
    if (!item || second) return !second;
    const [fields, before] = [fieldsOf(item), views[at - 1]?.items[0]];
    if (before && cause !== "unfolds" && !isEmpty(fieldsOf(before))) {
      if (!isPage && item.key !== before.key) return false;
      const isKept = (one: unknown, other: unknown): boolean => Array.isArray(one) || areEqual(one, other);
      if (cause === "turns" && !inEachField(fields, fieldsOf(before), isKept)) return false;
    }
    return inEachField(fields, fieldsOf(whole), (one, all) => isEmpty(one) || Array.isArray(one) || areEqual(one, all));
  });
}

/** Gives for a row what the merged tree made of it, once it was opened or its clock had moved on. */
function fillerOf<Own extends Item>(whole: Own[]): (item: Own) => Own {
  const namesOf = ({ entries }: Item): string[] =>
    entries.flatMap((entry) => (isEmpty(entry[1]) ? [] : stringifyJson(entry)));
  const named = new Map<string, Own | undefined>();
  for (const item of whole) for (const name of namesOf(item)) named.set(name, named.has(name) ? undefined : item);
  const timeless = (value: unknown): string => stringifyJson(value ?? null).replace(/\d+/g, "");
  const isWithin = (one: unknown, all: unknown): boolean =>
    isEmpty(one) ||
    timeless(one) === timeless(all) ||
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

/** `whole` are the items of the merged tree. With `isPage`, the rule makes one item of a page. */
export function unite<Own extends Item>(
  whole: Own[],
  views: ViewItems<Own>[],
  { live, isPage }: { live: boolean; isPage: boolean },
): Own[] {
  if (whole.length === 1 && showOneItem(whole[0] as Own, views, isPage)) return whole;
  // Rows that differ only in what the rule does not take are told apart in the merged tree.
  const inWhole = countsOf(whole);
  const shown = new Set(views.flatMap(({ items }) => items.map(({ key }) => key)));
  const fill = fillerOf(live ? whole.filter(({ key }) => shown.has(key)) : []);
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
