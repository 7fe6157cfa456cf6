// Selectors, paths and patterns are compiled before a crawl starts. Their libraries load only for a spec that has some.
import { messageOf } from "../../errors.ts";
import { cssFault } from "../field-warnings.ts";
import { type BodyKind, isJsonPath, readsThings, ruleOf, splitCssField } from "../fields.ts";
import { type Path, quote, type Report } from "../problems.ts";
import type { Each, ExtractRule, Field, FieldRule } from "../types.ts";

/** A selector, path or pattern, and where the spec has it. */
export interface Query {
  text: string;
  path: Path;
  /** Unless it is a CSS selector or JSONPath, which tell themselves apart. `other` needs markup, and no compiling. */
  language?: "xpath" | "jsonpath" | "regex" | "other";
  /** It finds items, so it cannot end in an attribute. */
  each?: boolean;
  /** It is put to JSON that another query found, or to either kind, rather than to the body. */
  input?: "json" | "any";
  /** A selector must be valid CSS, and not only one that the library takes. */
  strict?: boolean;
}

const SOURCES = ["select", "xpath", "jsonld", "microdata", "header"] as const;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** The tag in its usual spelling. `de_DE.UTF-8`, as a shell has it, is `de-DE`. */
export function checkLocale(written: string, report: Report): string {
  try {
    const [tag] = Intl.NumberFormat.supportedLocalesOf(written.trim().replace(/\..*/, "").replaceAll("_", "-"));
    if (tag) return tag;
  } catch {}
  report(["locale"], `${quote(written)} is not a known language tag, such as en-GB, de or pt-BR`);
  return written;
}

/** The key at fault and the cause, if a field's keys do not go together. */
function clashOf(rule: FieldRule): [key: keyof FieldRule, cause: string] | undefined {
  const { select = "", header, text, json, each, fields } = rule;
  const [source, second] = SOURCES.filter((key) => rule[key] !== undefined);
  if (second) return [second, `a field has ${source} or ${second}, not both`];
  if (header !== undefined && !HEADER_NAME.test(header)) return ["header", `${quote(header)} is not a header's name`];
  if (header?.toLowerCase() === "set-cookie") return ["header", "cookies are secrets, which items do not show"];
  const isText = header !== undefined || (!isJsonPath(select) && splitCssField(select).attribute !== undefined);
  if (text && (isText || readsThings(rule) || isJsonPath(select))) return ["text", "only an element has such a text"];
  if (each !== undefined && !fields) return ["each", "each needs fields: for a list of values, write [{ select: … }]"];
  if (!fields) return undefined;
  const last = (["regex", "type"] as const).find((key) => rule[key] !== undefined);
  if (last) return [last, `a field that has fields is an object: put ${last} on one of them`];
  return (isText || text) && json === undefined ? ["fields", "a text has no fields, unless json reads it"] : undefined;
}

const eachQuery = (each: Each, path: Path, more: Partial<Query>): Query =>
  typeof each === "string"
    ? { text: each, path, each: true, ...more }
    : { text: each.xpath, path: [...path, "xpath"], language: "xpath", each: true, ...more };

/** The queries of a field and of those nested in it. `within` is set where the field's item is JSON from the page. */
export function fieldQueries(field: Field, at: Path, report: Report, within?: Query["input"]): Query[] {
  const written = Array.isArray(field) ? field[0] : field;
  if (typeof written === "string") return [{ text: written, path: at, input: within }];
  const path = Array.isArray(field) ? [...at, 0] : at;
  const rule = ruleOf(field);
  const [key, cause] = clashOf(rule) ?? [];
  if (key && cause) {
    report([...path, key], cause);
    return [];
  }
  const input = rule.from === "page" ? undefined : within;
  const queries: Query[] = [];
  const add = (
    name: Exclude<(typeof SOURCES)[number], "header"> | "text" | "json" | "regex",
    more: Partial<Query>,
  ): void => {
    if (rule[name] !== undefined) queries.push({ text: rule[name], path: [...path, name], ...more });
  };
  add("select", { input, strict: true });
  add("xpath", { input, language: "xpath" });
  add("jsonld", { language: "other" });
  add("microdata", { language: "other" });
  add("text", { input, language: "other" });
  add("json", { input: "any", language: "jsonpath" });
  add("regex", { input: "any", language: "regex" });
  const inner = rule.json !== undefined || readsThings(rule) ? "json" : input;
  if (rule.each !== undefined) queries.push(eachQuery(rule.each, [...path, "each"], { input: inner, strict: true }));
  return [...queries, ...queriesOfFields(rule.fields ?? {}, path, report, inner)];
}

function queriesOfFields(fields: Record<string, Field>, path: Path, report: Report, within?: Query["input"]): Query[] {
  return Object.entries(fields).flatMap(([name, field]) => {
    const at = [...path, "fields", name];
    // JavaScript objects, and so most JSON readers, move such keys to the front.
    if (/^(0|[1-9]\d*)$/.test(name)) report(at, "a number as a name would lose its place in the order: add a letter");
    return fieldQueries(field, at, report, within);
  });
}

export function queriesOf(rule: ExtractRule, path: Path, report: Report): Query[] {
  const { type, fields = {} } = rule;
  if (!type && !rule.fields) report(path, 'the key "fields" is missing: give it, or a type of product or table');
  if (type === "product" && rule.each !== undefined)
    report([...path, "each"], "type: product reads a page about one product: for a list, give fields and no type");
  for (const name of ["_url", "_name"].filter((key) => Object.hasOwn(fields, key))) {
    report([...path, "fields", name], "items have this key already: choose another name");
  }
  const each = rule.each === undefined ? [] : [eachQuery(rule.each, [...path, "each"], {})];
  const typed: Query[] = type ? [{ text: `type: ${type}`, path: [...path, "type"], language: "other" }] : [];
  return [...typed, ...each, ...queriesOfFields(fields, path, report)];
}

const languageOf = ({ text, language }: Query): NonNullable<Query["language"]> | "css" =>
  language ?? (isJsonPath(text) ? "jsonpath" : "css");

const LANGUAGES = {
  css: "a CSS selector",
  jsonpath: "a JSONPath",
  xpath: "an XPath",
  regex: "a regular expression",
  other: "for markup",
};

function hint({ text, language }: Query): string {
  if (language) return "";
  if (/^\(*\.?\//.test(text)) return "; for XPath, write { xpath: … }";
  return /::(text|attr)/.test(text) ? "; a selector alone gives the text, and selector@name an attribute" : "";
}

/** Whether the query can find items. Throws if it cannot be compiled. */
async function compile(query: Query): Promise<boolean> {
  const { text, strict } = query;
  const language = languageOf(query);
  if (language === "xpath") return (await import("../../extract/fields/xpath.ts")).checkXPath(text);
  if (language === "jsonpath") (await import("../../extract/fields/jsonpath.ts")).compileJsonPath(text);
  if (language === "regex") (await import("../../extract/fields/regex.ts")).compileRegex(text);
  if (language !== "css") return true;
  const { selector, attribute } = splitCssField(text);
  if (selector || !attribute) (await import("../../html/selectors/select.ts")).checkSelector(selector);
  const fault = strict && cssFault(text);
  if (fault) throw new Error(fault);
  return !attribute;
}

async function faultOf(query: Query): Promise<string | undefined> {
  try {
    if ((await compile(query)) || !query.each) return undefined;
    return `must find elements, not ${query.language ? "a value" : "an attribute"}`;
  } catch (error) {
    const cause = messageOf(error).replace(/\p{Cc}/gu, " ");
    return `is not ${LANGUAGES[languageOf(query)]}: ${cause.slice(0, 200)}${hint(query)}`;
  }
}

const kindOf = (query: Query): BodyKind => (languageOf(query) === "jsonpath" ? "json" : "markup");

function mismatchOf(query: Query, first: Query | undefined): string | undefined {
  const nameOf = (one: Query): string => (languageOf(one) === "css" ? "CSS" : LANGUAGES[languageOf(one)]);
  if (query.input === "json" && kindOf(query) !== "json") {
    return `is ${nameOf(query)}, but its item is JSON: write a JSONPath, which starts with $, or add from: page`;
  }
  if (query.input || !first || kindOf(query) === kindOf(first)) return undefined;
  const other = kindOf(first) === "json" ? "a JSONPath, which starts with $" : nameOf(first);
  return `is ${nameOf(query)}, but ${quote(first.text)} is ${other}: a rule reads either JSON or markup`;
}

/** Checks all the queries that are put to one body. */
export async function checkQueries(queries: Query[], report: Report): Promise<void> {
  const first = queries.find(({ input }) => !input);
  for (const query of queries) {
    const fault = (await faultOf(query)) ?? mismatchOf(query, first);
    if (fault) report(query.path, `${quote(query.text)} ${fault}`);
  }
}
