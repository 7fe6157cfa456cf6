// Applies a spec's rules to one answer: its items, the calls that they lead to, and the next request in order.

import { readViews, type Views } from "../html/syntax/views.ts";
import { kept, memoize } from "../memoize.ts";
import { AUTO, type BodyKind, isJsonPath, isLinkHeader, keysOfRule, kindOfRule } from "../spec/fields.ts";
import { stringifyEntries } from "../spec/json.ts";
import { orderedLoop } from "../spec/loops.ts";
import { followsLinks, requestAfter } from "../spec/requests.ts";
import { childPlace, extractPlace, onwardField, ruleAt, tallyKeys } from "../spec/rules.ts";
import type { Variables } from "../spec/template.ts";
import type { ExtractRule, ItemsRule, Request, RequestDetails, RequestRule, SingleField } from "../spec/types.ts";
import { Unreadable } from "../spec/unreadable.ts";
import { sourceOf } from "../spec/url-template.ts";
import { decodeVariables, encodeVariables, needsOf } from "../spec/variables.ts";
import { isHtml } from "../web/charset.ts";
import { globMatcher } from "../web/glob.ts";
import { asBuffer, type Document } from "../web/types.ts";
import { itemsStep, picksByPosition } from "./auto/rule.ts";
import { isList } from "./compare/item-key.ts";
import { Answer } from "./fields/answer.ts";
import type { Found, Note, Source, Step } from "./fields/found.ts";
import { nextLink } from "./fields/headers.ts";
import {
  type Entries,
  fieldReader,
  type ItemReader,
  itemReader,
  MAX_ITEMS,
  MAX_ITEMS_LENGTH,
  tooMany,
} from "./fields/read.ts";
import { hasMark, markOf, withMark } from "./fields/repeats.ts";
import { recordNotes, tally } from "./notes.ts";
import type { Extraction, Extractor } from "./types.ts";
import { type Item, pageItem, unite, type ViewItems } from "./unite.ts";

/** One answer as it is being read. */
interface Reading {
  document: Document;
  answer: Answer;
  result: Extraction;
  length: number;
  routes: boolean;
}

/** A rule, ready to be applied. */
interface Compiled {
  kind?: BodyKind;
  each?: Step;
  read: ItemReader;
  /** For a rule that picks cells by position. */
  areShifted?(rows: Found[]): boolean;
}

/** What a rule made of one match. */
interface Read {
  /** Unset if it lacks a required field. */
  entries?: Entries;
  notes: Note[];
  /** The rule's `type` gave it keys. */
  isTyped: boolean;
}

/** A rule and what it matched on the page. */
interface Matched {
  rule: ItemsRule;
  place: string;
  source: Source;
  matches: Iterable<Found>;
  reads(matches: Iterable<Found>): Iterable<Read>;
}

const matcherOf = memoize((glob) => globMatcher([glob]));

const compiled = kept(
  async (rule: ItemsRule): Promise<Compiled> => ({
    kind: kindOfRule(rule),
    each: await itemsStep(rule),
    read: await itemReader(rule.fields ?? {}),
    areShifted: picksByPosition(rule) ? (await import("./auto/grid.ts")).areShifted : undefined,
  }),
);

function* readEach(reading: Reading, read: ItemReader, matches: Iterable<Found>, source: Source): Generator<Read> {
  for (const found of matches) {
    source.notes = found.entries ? [{ what: "found", path: "" }] : [];
    source.length = reading.length;
    const values = read(found, source);
    const entries = values && found.entries ? [...new Map([...found.entries, ...values])] : values;
    yield { entries, notes: source.notes, isTyped: found.entries !== undefined };
  }
}

async function matchIn(answer: Answer, reading: Reading, rule: ItemsRule, place: string): Promise<Matched> {
  const { kind, each, read } = await compiled(rule);
  const source = await answer.source(kind, rule.each);
  const matches = each ? each(source.root, source, true) : [source.root];
  return { rule, place, source, matches, reads: (found) => readEach(reading, read, found, source) };
}

/** What the rule makes of a rendered page's views, each of which is read by itself. */
async function readsOfViews(reading: Reading, whole: Matched, { live, views }: Views): Promise<Read[]> {
  const { rule, place } = whole;
  const known = new Map<string, Read & Item>();
  let length = reading.length;
  const itemOf = (read: Read): (Read & Item) | [] => {
    const { entries } = read;
    if (!entries) return [];
    const key = stringifyEntries(entries);
    if (!known.has(key)) {
      known.set(key, { ...read, entries, key });
      length += key.length;
      if (length > MAX_ITEMS_LENGTH || known.size > MAX_ITEMS) throw tooMany();
    }
    return known.get(key) ?? [];
  };
  const reads = Array.from(whole.reads(whole.matches), (read) => ({ read, item: itemOf(read) }));
  const shown: ViewItems<Read & Item>[] = [];
  for (const { cause, html } of views) {
    const view = await matchIn(reading.answer.view(html), reading, rule, place);
    shown.push({ cause, items: Array.from(view.reads(view.matches), itemOf).flat() });
  }
  const items = reads.flatMap(({ item }) => item);
  const united = isList(rule) ? unite(items, shown, live) : pageItem(items[0], shown);
  return [...united, ...reads.flatMap(({ read }) => (read.entries ? [] : read))];
}

async function match(reading: Reading, rule: ItemsRule, place: string): Promise<Matched> {
  const { answer, result, document } = reading;
  const { areShifted } = await compiled(rule);
  const matched = await matchIn(answer, reading, rule, place);
  const views = readViews(matched.source.markup?.text ?? "");
  if (!areShifted && !views) return matched;
  const rows = [...matched.matches];
  if (areShifted?.(rows)) tally(result, tallyKeys.shifted(place), () => document.url);
  const united = views && (await readsOfViews(reading, { ...matched, matches: rows }, views));
  return { ...matched, matches: rows, reads: united ? () => united : matched.reads };
}

function spend(reading: Reading, length: number): void {
  reading.length += length;
  const { items, calls } = reading.result;
  if (reading.length > MAX_ITEMS_LENGTH || items.length + calls.length > MAX_ITEMS) throw tooMany();
}

function addCalls(reading: Reading, rules: RequestRule[], place: string, variables: Variables): void {
  const base = reading.document.url;
  for (const [index, rule] of rules.entries()) {
    const names = needsOf(rule).inherited.filter((name) => !name.startsWith("@") || variables.get(name) !== base);
    const vars = encodeVariables(names, variables);
    reading.result.calls.push({ place: childPlace(place, index), ...(vars === undefined ? {} : { vars }), base });
    spend(reading, (vars?.length ?? 0) + base.length);
  }
}

/**
 * Returns whether there was any item, kept or dropped. With `needsMatch`, a page on which no field matches is empty,
 * rather than one item of nulls.
 */
function addItems(reading: Reading, matched: Matched, inherited: Variables = new Map(), needsMatch = false): boolean {
  const { rule, place, source, matches } = matched;
  const { result } = reading;
  const kept: Entries = (rule.keep ?? []).map((name) => [name, inherited.get(name) ?? null]);
  const labels: Entries = [["_url", reading.document.url]];
  if (rule.name !== undefined) labels.push(["_name", rule.name]);
  const sources: Entries = keysOfRule(rule).map((name) => [sourceOf(name), source.base]);
  const emits = rule.emit !== false;

  let any = false;
  for (const { entries: own, notes, isTyped } of matched.reads(matches)) {
    if (needsMatch && rule.each === undefined && !notes.some((note) => note.what === "found" && !note.ofHeader))
      return false;
    any = true;
    recordNotes(result, place, notes, own !== undefined, emits);
    if (!own) continue;
    tally(result, tallyKeys.items(place));
    const line = stringifyEntries([...(isTyped ? new Map([...kept, ...own]) : [...kept, ...own]), ...labels]);
    if (emits) result.items.push(line);
    spend(reading, line.length);
    if (rule.then) addCalls(reading, rule.then, place, new Map([...inherited, ...sources, ...own]));
  }
  return any;
}

/** Adds the items of a page of an `until: empty` run. Returns what the run has seen, if it goes on. */
function addUnlessRepeated(
  reading: Reading,
  matched: Matched,
  { vars, seen = "" }: RequestDetails,
): string | undefined {
  const matches = [...matched.matches];
  const mark = markOf(matches, matched.source);
  if (!hasMark(seen, mark)) {
    return addItems(reading, { ...matched, matches }, decodeVariables(vars), true) ? withMark(seen, mark) : undefined;
  }
  tally(reading.result, tallyKeys.repeated(matched.place), () => reading.document.url);
  return undefined;
}

function goOn({ result, document }: Reading, next: Request | undefined): void {
  if (next) result.following.push({ ...next, parent: document.url });
}

/** The value of a rule's `next`, or of its cursor's, and what it is resolved against. */
async function onwardOf(
  { answer, document }: Reading,
  { items }: RequestRule,
  field: SingleField | undefined,
): Promise<{ onward: unknown; base: string; isLast?: boolean }> {
  if (field === undefined) return { onward: null, base: document.url };
  if (isLinkHeader(field)) return { onward: nextLink(document) ?? null, base: document.url };
  if (field === AUTO) return { onward: await (await import("./auto/next.ts")).nextOf(answer), base: document.url };
  const source = await answer.source(kindOfRule({ fields: { field } }), items?.each);
  const onward = (await fieldReader(field, "next"))(source.root, source);
  // An API says `"next": null` on its last page, so the path is right even if that is its only one.
  const isPath = onward === null && typeof field === "string" && isJsonPath(field);
  const matches = isPath ? (await fieldReader([field], "next"))(source.root, source) : [];
  return { onward, base: source.base, isLast: (matches as unknown[]).length > 0 };
}

async function applyRequest(reading: Reading, rule: RequestRule, details: RequestDetails): Promise<void> {
  const { place } = details;
  const loop = orderedLoop(rule)?.[1];
  const matched = rule.items && (await match(reading, rule.items, place));
  let seen: string | undefined;
  if (matched && loop && "until" in loop && loop.until === "empty") seen = addUnlessRepeated(reading, matched, details);
  // A product that is gone often redirects to a page of another kind, such as the home page.
  else if (matched) addItems(reading, matched, decodeVariables(details.vars), reading.document.isRedirected);

  const { onward, base, isLast } = await onwardOf(reading, rule, onwardField(rule));
  const goesOn = rule.next === undefined ? onward !== null : typeof onward === "string";
  if (goesOn || isLast) tally(reading.result, tallyKeys.onward(place));
  const next = requestAfter(rule, details, { hadItems: seen !== undefined, onward, base, routes: reading.routes });
  if (next?.details && seen) next.details.seen = seen;
  goOn(reading, next);
}

/** Runs one rule. If the body defeats it, the rule gives nothing at all, and the problem is reported. */
async function attempt(reading: Reading, place: string, apply: () => Promise<unknown>): Promise<void> {
  const { result } = reading;
  const before = { items: result.items.length, calls: result.calls.length, tallies: { ...result.tallies } };
  try {
    await apply();
    tally(result, tallyKeys.pages(place));
  } catch (error) {
    // A RangeError is a library's stack or string running out on a body within our own limits.
    if (!(error instanceof Unreadable || error instanceof RangeError)) throw error;
    const { reason, message } =
      error instanceof Unreadable ? error : new Unreadable("too-complex", "is too large for the rule's queries");
    result.items.length = before.items;
    result.calls.length = before.calls;
    result.tallies = before.tallies;
    result.misses &&= result.misses.filter((miss) => miss.place !== place);
    result.problem ??= { reason, detail: `the answer ${message}` };
    tally(result, tallyKeys.unreadable(place));
  }
}

/** A crawl meets all kinds of files, and a rule is only for those that it could be about. */
async function concerns({ document, answer }: Reading, rule: ExtractRule): Promise<boolean> {
  if (rule.match !== undefined && !matcherOf(rule.match)(document.url)) return false;
  const type = document.contentType?.split(";")[0] ?? "";
  const kind = kindOfRule(rule);
  if (kind === "markup") return isHtml(document) || /[/+]xml\s*$/i.test(type);
  if (kind === undefined || rule.match !== undefined || /json/i.test(type)) return true;
  return answer.json().then(
    () => true,
    () => false,
  );
}

export const extractItems: Extractor = async (spec, given, request) => {
  // A Buffer arrives in a worker thread as a plain Uint8Array.
  const document = { ...given, body: asBuffer(given.body) };
  const result: Extraction = { items: [], calls: [], following: [], tallies: {} };
  const routes = spec.render !== undefined;
  const reading: Reading = { document, answer: new Answer(spec, document), result, length: 0, routes };

  const own = request && ruleAt(spec, request.place);
  if (request && typeof own === "object") {
    await attempt(reading, request.place, () => applyRequest(reading, own, request));
    const loop = orderedLoop(own)?.[1];
    // `until: missing` goes by the status alone.
    if (result.problem && loop && "until" in loop) {
      goOn(reading, requestAfter(own, request, { hadItems: false, onward: null, base: document.url, routes }));
    }
  }
  if (!request || followsLinks(spec, request.place)) {
    for (const [index, rule] of (spec.extract ?? []).entries()) {
      const place = extractPlace(index);
      if (!(await concerns(reading, rule))) continue;
      await attempt(reading, place, async () => addItems(reading, await match(reading, rule, place)));
    }
  }
  return result;
};
