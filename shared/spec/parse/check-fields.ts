// Selectors and paths are compiled before a crawl starts. Their libraries load only for a spec that has some.
import { messageOf } from "../../errors.ts";
import { isJsonPath, splitCssField } from "../../extract/fields.ts";
import { type Path, quote, type Report } from "../problems.ts";
import type { ExtractRule } from "../types.ts";

/** A selector or path, and where the spec has it. */
export interface Query {
  text: string;
  path: Path;
  /** It finds items, so it cannot end in an attribute. */
  each?: boolean;
}

/** The tag in its usual spelling. `de_DE.UTF-8`, as a shell has it, is `de-DE`. */
export function checkLocale(written: string, report: Report): string {
  try {
    const [tag] = Intl.NumberFormat.supportedLocalesOf(written.trim().replace(/\..*/, "").replaceAll("_", "-"));
    if (tag) return tag;
  } catch {}
  report(["locale"], `${quote(written)} is not a known language tag, such as en-GB, de or pt-BR`);
  return written;
}

export function queriesOf(rule: ExtractRule, path: Path, report: Report): Query[] {
  const queries: Query[] =
    rule.each === undefined ? [] : [{ text: String(rule.each), path: [...path, "each"], each: true }];
  for (const [name, field] of Object.entries(rule.fields)) {
    const at = [...path, "fields", name];
    if (name === "_url" || name === "_name") report(at, "items have this key already: choose another name");
    // JavaScript objects, and so most JSON readers, move such keys to the front.
    if (/^(0|[1-9]\d*)$/.test(name)) report(at, "a number as a name would lose its place in the order: add a letter");
    queries.push({ text: String(field), path: at });
  }
  return queries;
}

function hint(text: string): string {
  if (/^\.?\//.test(text)) return "; XPath is not supported";
  return /::(text|attr)/.test(text) ? "; a selector alone gives the text, and selector@name an attribute" : "";
}

async function faultOf({ text, each }: Query): Promise<string | undefined> {
  const json = isJsonPath(text);
  const compile = json
    ? (await import("../../extract/jsonpath.ts")).compileJsonPath
    : (await import("../../extract/css.ts")).checkSelector;
  const { selector, attribute } = json ? { selector: text, attribute: undefined } : splitCssField(text);
  if (each && attribute) return "must find elements, not an attribute";
  try {
    if (selector || !attribute) compile(selector);
    return undefined;
  } catch (error) {
    const cause = messageOf(error).replace(/\p{Cc}/gu, " ");
    return `is not a ${json ? "JSONPath" : "CSS selector"}: ${cause.slice(0, 200)}${hint(text)}`;
  }
}

/** Checks all the queries that are put to one body. */
export async function checkQueries(queries: Query[], report: Report): Promise<void> {
  const [first] = queries;
  for (const query of queries) {
    let fault = await faultOf(query);
    if (!fault && first && isJsonPath(query.text) !== isJsonPath(first.text)) {
      const kinds = isJsonPath(query.text) ? ["a JSONPath", "CSS"] : ["CSS", "a JSONPath, which starts with $"];
      fault = `is ${kinds[0]}, but ${quote(first.text)} is ${kinds[1]}: a rule reads either JSON or markup`;
    }
    if (fault) report(query.path, `${quote(query.text)} ${fault}`);
  }
}
