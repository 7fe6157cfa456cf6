// From a rule's fields to the values of an item. A field is a chain of steps that find, then a type or nested fields.
import { unpackIntegers } from "../../spec/exact.ts";
import { fieldPath, givesList, readsThings, refinesKey, ruleOf } from "../../spec/fields.ts";
import type { Field, FieldRule } from "../../spec/types.ts";
import { Unreadable } from "../../spec/unreadable.ts";
import { contentOf, type Found, type Note, type Source, type Step } from "./found.ts";
import { excerpt, jsonStep, regexStep, sourceStep, textStep } from "./steps.ts";

/** Of one answer: its items and calls together, and their characters. */
export const MAX_ITEMS = 1_000_000;
export const MAX_ITEMS_LENGTH = 128 * 2 ** 20;
/** What a value counts for at least, so that lists within lists of nothing end too. */
const MIN_VALUE_LENGTH = 4;

export const tooMany = (): Unreadable =>
  new Unreadable("too-many-items", `gives over ${MAX_ITEMS} items and requests, or over 128 MB of them`);

export type Entries = [name: string, value: unknown][];
export type FieldReader = (item: Found, source: Source) => unknown;
/** Undefined for an item that lacks a required field. */
export type ItemReader = (item: Found, source: Source) => Entries | undefined;

const TYPE_NAMES = {
  number: "one number",
  integer: "one integer",
  boolean: "a boolean",
  date: "one whole date",
  datetime: "one date with a time",
  url: "a URL",
};

const isMissing = (value: unknown): boolean => value === null || (Array.isArray(value) && value.length === 0);

function spend(source: Source, length: number): void {
  source.length += length;
  if (source.length > MAX_ITEMS_LENGTH) throw tooMany();
}

/** A step that may find nothing in one match goes on to the next. */
function chain(first: Step, second: Step): Step {
  return function* (from, source, all) {
    for (const found of first(from, source, true)) yield* second(found, source, all);
  };
}

async function finderOf(rule: FieldRule, path: string, list: boolean): Promise<Step> {
  const steps = [
    await sourceStep(rule, list),
    rule.text && (await textStep(rule.text)),
    rule.json && (await jsonStep(rule.json, path)),
    rule.each && (await sourceStep(ruleOf(rule.each), true)),
    rule.regex && regexStep(rule.regex, path),
  ].filter((step) => typeof step === "function");
  const find: Step = steps.length ? steps.reduce(chain) : (from) => [from];
  if (!refinesKey(rule)) return find;
  return (from, source, all) => {
    if (!from.entries) return find(from, source, all);
    const value = from.entries.find(([key]) => key === path)?.[1] ?? null;
    return value === null ? [] : find({ form: "text", value }, source, all);
  };
}

/** What one match gives. Undefined for a nested object that is dropped. */
async function converterOf({ fields, type }: FieldRule, path: string): Promise<FieldReader> {
  if (fields) {
    const read = await itemReader(fields, path);
    return (found, source) => {
      const entries = read(found, source);
      return entries && Object.fromEntries(entries);
    };
  }
  if (!type) return (found, source) => contentOf(found, source) ?? null;
  const { asType } = await import("../values/typed.ts");
  const options = { digitsApart: type === "number" || type === "integer" };
  return (found, source) => {
    const content = (found.node ? source.markup?.textOf(found.node, options) : found.value) ?? null;
    const value = content === null ? null : asType(type, content, found, source);
    if (value !== undefined) return value;
    source.notes.push({ what: "unfit", path, text: excerpt(content), why: `is not ${TYPE_NAMES[type]}` });
    return null;
  };
}

/** Reads a field of the page once, however many items have it. */
function shared(read: FieldReader): FieldReader {
  return (_, source) => {
    let known = source.shared.get(read);
    if (!known) {
      const own: Source = { ...source, notes: [], length: 0 };
      known = { value: read(source.root, own), notes: own.notes, length: own.length };
      source.shared.set(read, known);
    }
    for (const note of known.notes) source.notes.push(note);
    spend(source, known.length);
    return known.value;
  };
}

export async function fieldReader(field: Field, path: string): Promise<FieldReader> {
  const rule = ruleOf(field);
  const list = givesList(field);
  const [find, convert] = [await finderOf(rule, path, list), await converterOf(rule, path)];
  const fallback = unpackIntegers(rule.default) ?? null;
  // A list's default that is no list itself stands in for each entry that is null.
  const [forEntry, forList] = list && Array.isArray(fallback) ? [null, fallback] : [fallback, []];

  const passedOver = (note: Note): boolean => note.what === "unmatched" && note.path === path;

  const read: FieldReader = (item, source) => {
    const values: unknown[] = [];
    const noted = source.notes.length;
    let [found, filled] = [false, false];
    for (const match of find(item, source, list)) {
      const value = convert(match, source);
      spend(source, MIN_VALUE_LENGTH + (typeof value === "string" ? value.length : 0));
      found ||= value !== undefined && !isMissing(value);
      filled ||= value !== "";
      if (value !== undefined) values.push(value ?? forEntry);
      if (!list) break;
    }
    // The matches that a `regex` or `json` passed over are no fault of a field that has a value.
    if (found && source.notes.length > noted)
      source.notes = source.notes.filter((note, at) => at < noted || !passedOver(note));
    if (found) source.notes.push({ what: "found", path, ofHeader: rule.header !== undefined });
    if (found && !filled) source.notes.push({ what: "blank", path });
    if (list) return values.length ? values : forList;
    return values.length ? values[0] : forEntry;
  };
  return rule.from === "page" || readsThings(rule) || rule.header !== undefined ? shared(read) : read;
}

export async function itemReader(fields: Record<string, Field>, within?: string): Promise<ItemReader> {
  const readers = await Promise.all(
    Object.entries(fields).map(async ([name, field]) => {
      const path = fieldPath(within, name);
      return { name, path, required: ruleOf(field).required, read: await fieldReader(field, path) };
    }),
  );
  return (item, source) => {
    const entries = readers.map(({ name, read }): Entries[number] => [name, read(item, source)]);
    const lacks = (value: unknown): boolean => value === "" || isMissing(value);
    const lacking = readers.find(({ required }, index) => required && lacks(entries[index]?.[1]));
    if (!lacking) return entries;
    source.notes.push({ what: "dropped", path: lacking.path });
    return undefined;
  };
}
