// Applies a spec's rules to one answer: its items, the calls that they lead to, and the next request in order.

import { stringifyEntries } from "../spec/json.ts";
import { orderedLoop } from "../spec/loops.ts";
import { followsLinks, requestAfter } from "../spec/requests.ts";
import { childPlace, extractPlace, onwardField, ruleAt, tallyKeys } from "../spec/rules.ts";
import type { Variables } from "../spec/template.ts";
import type { ExtractRule, ItemsRule, Request, RequestDetails, RequestRule } from "../spec/types.ts";
import { Unreadable } from "../spec/unreadable.ts";
import { sourceOf } from "../spec/url-template.ts";
import { decodeVariables, encodeVariables, needsOf } from "../spec/variables.ts";
import { isHtml } from "../web/charset.ts";
import { globMatcher } from "../web/glob.ts";
import type { Document } from "../web/types.ts";
import { isJsonPath, memoize, type Queryable } from "./fields.ts";
import type { Extraction, Extractor } from "./types.ts";

/** Of one answer: its items and calls together, and their characters. */
const MAX_ITEMS = 1_000_000;
const MAX_ITEMS_LENGTH = 128 * 2 ** 20;

/** One answer as it is being read. */
interface Reading {
  document: Document;
  /** Parses the body for the kind of this query, once for all rules. */
  open(query: string): Promise<Queryable>;
  result: Extraction;
  length: number;
}

const matcherOf = memoize((glob) => globMatcher([glob]));
const firstQuery = (rule: ItemsRule): string => String(rule.each ?? Object.values(rule.fields)[0]);
const isBlank = (value: unknown): boolean => value === null || (Array.isArray(value) && value.length === 0);

function tally({ result }: Reading, key: string): void {
  result.tallies[key] = (result.tallies[key] ?? 0) + 1;
}

function spend(reading: Reading, length: number): void {
  reading.length += length;
  if (reading.length > MAX_ITEMS_LENGTH || reading.result.items.length + reading.result.calls.length > MAX_ITEMS) {
    throw new Unreadable("too-many-items", `gives over ${MAX_ITEMS} items and requests, or over 128 MB of them`);
  }
}

function firstValue(body: Queryable, node: unknown, field: string): unknown {
  const [value = null] = body.values(node, field, false);
  return value;
}

function allValues(reading: Reading, body: Queryable, node: unknown, field: string): unknown[] {
  // Nested matches repeat each other's text, so a list can outgrow the page long before it is whole.
  const before = reading.length;
  const values = Array.from(body.values(node, field, true), (value) => {
    if (typeof value === "string") spend(reading, value.length);
    return value;
  });
  reading.length = before;
  return values;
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

/** With `needsMatch`, a page on which no field matches is empty, rather than one item of nulls. */
async function addItems(
  reading: Reading,
  rule: ItemsRule,
  place: string,
  inherited: Variables = new Map(),
  needsMatch = false,
): Promise<void> {
  const body = await reading.open(firstQuery(rule));
  const fields = Object.entries(rule.fields);
  const kept = (rule.keep ?? []).map((name): [string, unknown] => [name, inherited.get(name) ?? null]);
  const labels: [string, unknown][] = [["_url", reading.document.url]];
  if (rule.name !== undefined) labels.push(["_name", rule.name]);
  const sources = fields.map(([name]): [string, unknown] => [sourceOf(name), body.base]);

  for (const node of rule.each === undefined ? [body.root] : body.nodes(String(rule.each))) {
    const values = fields.map(([name, field]): [string, unknown] => [
      name,
      typeof field === "string" ? firstValue(body, node, field) : allValues(reading, body, node, String(field)),
    ]);
    const matched = values.filter(([, value]) => !isBlank(value));
    if (needsMatch && rule.each === undefined && !matched.length) return;
    for (const [name] of matched) tally(reading, tallyKeys.field(place, name));
    tally(reading, tallyKeys.items(place));
    const line = stringifyEntries([...kept, ...values, ...labels]);
    reading.result.items.push(line);
    spend(reading, line.length);
    if (rule.then) addCalls(reading, rule.then, place, new Map([...inherited, ...sources, ...values]));
  }
}

function goOn({ result, document }: Reading, next: Request | undefined): void {
  if (next) result.following.push({ ...next, parent: document.url });
}

async function applyRequest(reading: Reading, rule: RequestRule, details: RequestDetails): Promise<void> {
  const { place } = details;
  const loop = orderedLoop(rule)?.[1];
  const untilEmpty = loop !== undefined && "until" in loop && loop.until === "empty";
  if (rule.items) await addItems(reading, rule.items, place, decodeVariables(details.vars), untilEmpty);

  const field = onwardField(rule);
  const body = field === undefined ? undefined : await reading.open(String(field));
  const onward = body && field ? firstValue(body, body.root, String(field)) : null;
  if (rule.next === undefined ? onward !== null : typeof onward === "string") tally(reading, tallyKeys.onward(place));
  const base = body?.base ?? reading.document.url;
  goOn(reading, requestAfter(rule, details, { hadItems: reading.result.items.length > 0, onward, base }));
}

/** Runs one rule. If the body defeats it, the rule gives nothing at all, and the problem is reported. */
async function attempt(reading: Reading, place: string, apply: () => Promise<void>): Promise<void> {
  const { result } = reading;
  const before = { items: result.items.length, calls: result.calls.length, tallies: { ...result.tallies } };
  try {
    await apply();
    tally(reading, tallyKeys.pages(place));
  } catch (error) {
    // A RangeError is a library's stack or string running out on a body within our own limits.
    if (!(error instanceof Unreadable || error instanceof RangeError)) throw error;
    const { reason, message } =
      error instanceof Unreadable ? error : new Unreadable("too-complex", "is too large for the rule's queries");
    result.items.length = before.items;
    result.calls.length = before.calls;
    result.tallies = before.tallies;
    result.problem ??= { reason, detail: `the answer ${message}` };
    tally(reading, tallyKeys.unreadable(place));
  }
}

/** A crawl meets all kinds of files, and a rule is only for those that it could be about. */
async function concerns(reading: Reading, rule: ExtractRule): Promise<boolean> {
  const { document } = reading;
  if (rule.match !== undefined && !matcherOf(rule.match)(document.url)) return false;
  const type = document.contentType?.split(";")[0] ?? "";
  if (!isJsonPath(firstQuery(rule))) return isHtml(document) || /[/+]xml\s*$/i.test(type);
  if (rule.match !== undefined || /json/i.test(type)) return true;
  return reading.open("$").then(
    () => true,
    () => false,
  );
}

export const extractItems: Extractor = async (spec, given, request) => {
  // A Buffer arrives in a worker thread as a plain Uint8Array.
  const document = { ...given, body: Buffer.from(given.body.buffer, given.body.byteOffset, given.body.byteLength) };
  let json: Promise<Queryable> | undefined;
  let markup: Promise<Queryable> | undefined;
  function open(query: string): Promise<Queryable> {
    if (isJsonPath(query)) {
      json ??= import("./jsonpath.ts").then(({ openJson }) => openJson(document, spec.encoding));
      return json;
    }
    markup ??= import("./css.ts").then(({ openMarkup }) => openMarkup(document, spec.encoding));
    return markup;
  }
  const reading: Reading = { document, open, result: { items: [], calls: [], following: [], tallies: {} }, length: 0 };

  const own = request && ruleAt(spec, request.place);
  if (request && typeof own === "object") {
    await attempt(reading, request.place, () => applyRequest(reading, own, request));
    const loop = orderedLoop(own)?.[1];
    // `until: missing` goes by the status alone.
    if (reading.result.problem && loop && "until" in loop) {
      goOn(reading, requestAfter(own, request, { hadItems: false, onward: null, base: document.url }));
    }
  }
  if (!request || followsLinks(spec, request.place)) {
    for (const [index, rule] of (spec.extract ?? []).entries()) {
      const place = extractPlace(index);
      if (await concerns(reading, rule)) await attempt(reading, place, () => addItems(reading, rule, place));
    }
  }
  return reading.result;
};
