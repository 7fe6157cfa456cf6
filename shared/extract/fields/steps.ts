// A step for each key of a field that finds something. Each loads its library only if a spec has that key.
import type { Element } from "domhandler";
import { isJsonPath, splitCssField } from "../../spec/fields.ts";
import { stringifyJson } from "../../spec/json.ts";
import type { FieldRule } from "../../spec/types.ts";
import { contentOf, type Found, notationIn, notationOfAttribute, type Source, type Step } from "./found.ts";
import { headerValues } from "./headers.ts";
import { compileRegex, regexMatches } from "./regex.ts";

const EXCERPT_LENGTH = 100;

export const asText = (value: unknown): string => (typeof value === "string" ? value : stringifyJson(value));

/** The start of a value, on one line. It is copied, since a slice would keep the whole page in memory. */
export function excerpt(value: unknown): string {
  const text = asText(value);
  const line = text.slice(0, EXCERPT_LENGTH).replace(/\s+/g, " ");
  return Buffer.from(text.length > EXCERPT_LENGTH ? `${line}…` : line).toString();
}

function cssStep(field: string): Step {
  const notation = notationOfAttribute(splitCssField(field).attribute ?? "");
  return function* ({ node }, { markup }, all) {
    if (!node || !markup) return;
    for (const match of markup.matches(node, field, all)) {
      if (typeof match === "string") yield { form: "attribute", notation, value: match };
      else yield { form: "text", notation: notationIn(match, markup), node: match };
    }
  };
}

async function pathStep(path: string): Promise<Step> {
  const { queryJson } = await import("./jsonpath.ts");
  return function* (from) {
    for (const value of queryJson(path, from.value)) yield { form: "machine", value };
  };
}

/** Where a field, or an `each`, looks. Undefined if it takes the item itself. */
export async function sourceStep(
  { select, xpath, jsonld, microdata, header }: FieldRule,
  list: boolean,
): Promise<Step | undefined> {
  if (select !== undefined) return isJsonPath(select) ? pathStep(select) : cssStep(select);
  if (xpath !== undefined) {
    const { queryXPath } = await import("./xpath.ts");
    return (from, { markup }) => (markup ? queryXPath(markup, from, xpath) : []);
  }
  const machine = (value: unknown): Found => ({ form: "machine", value });
  const type = jsonld ?? microdata;
  if (type !== undefined) {
    const { ofType } = await import("./things.ts");
    const read = jsonld ? (await import("./jsonld.ts")).jsonLdOf : (await import("./microdata.ts")).microdataOf;
    return (_, { markup }) => (markup ? ofType(read(markup), type, list).map(machine) : []);
  }
  return header === undefined ? undefined : (_, { document }) => headerValues(document, header).map(machine);
}

async function writerOf(text: FieldRule["text"]): Promise<(element: Element, source: Source) => string | undefined> {
  if (text === "markdown") return (await import("../../markdown/blocks/write.ts")).elementMarkdown;
  if (text === "own") return (element, { markup }) => markup?.textOf(element, { own: true });
  return (element, { markup }) => markup?.htmlOf(element.children).trim();
}

export async function textStep(text: FieldRule["text"]): Promise<Step> {
  const write = await writerOf(text);
  return (from, source) => {
    const { markup } = source;
    const element = from.node === markup?.root ? markup?.top() : (from.node as Element | undefined);
    return [element ? { form: "text", notation: from.notation, value: write(element, source) } : from];
  };
}

export async function jsonStep(query: string, path: string): Promise<Step> {
  const [{ queryJson }, { embeddedJson }] = await Promise.all([import("./jsonpath.ts"), import("./embedded.ts")]);
  return function* (from, source) {
    const content = contentOf(from, source);
    const values = typeof content === "string" ? embeddedJson(content) : [content];
    let matched = false;
    for (const value of values) {
      for (const match of queryJson(query, value)) {
        matched = true;
        yield { form: "machine", value: match };
      }
    }
    const why = values.length ? "has nothing at the field's path" : "holds no JSON";
    if (!matched) source.notes.push({ what: "unmatched", path, text: excerpt(content), why });
  };
}

export function regexStep(pattern: string, path: string): Step {
  const regex = compileRegex(pattern);
  return function* (from, source) {
    const content = contentOf(from, source) ?? null;
    if (content === null) return;
    let matched = false;
    for (const value of regexMatches(regex, asText(content))) {
      matched = true;
      yield { form: from.form, notation: from.notation, value };
    }
    if (!matched)
      source.notes.push({ what: "unmatched", path, text: excerpt(content), why: "does not match the regex" });
  };
}
