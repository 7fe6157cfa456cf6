// Text with `{name}` variables, and how a value is escaped for the place where it lands.

import { withSecretNames } from "./body-secrets.ts";
import { unpackInteger } from "./exact.ts";
import { stringifyJson } from "./json.ts";
import type { RequestRule } from "./types.ts";

export type Variables = Map<string, unknown>;

const NAME = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_-]*`;
const PLACEHOLDER = new RegExp(String.raw`\{\{(${NAME})\}\}|\{(${NAME})\}`, "gu");
const WHOLE = new RegExp(String.raw`^\{(${NAME})\}$`, "u");

/** Of one variable in a file name. The export cuts the whole name to what file systems take. */
const MAX_NAME_PART = 255;

export const variablesIn = (template: string): string[] =>
  Array.from(template.matchAll(PLACEHOLDER), (match) => match[2]).filter((name) => name !== undefined);

/** The variable's name, if the template is nothing else. */
export const wholeVariable = (template: string): string | undefined => WHOLE.exec(template)?.[1];

export const fill = (template: string, replacement: (name: string, offset: number) => string): string =>
  template.replace(PLACEHOLDER, (_, literal: string | undefined, name: string, offset: number) =>
    literal === undefined ? replacement(name, offset) : `{${literal}}`,
  );

export function textOf(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (Array.isArray(value)) return value.map(textOf).join(",");
  return typeof value === "object" ? stringifyJson(value) : String(value);
}

const fillText = (template: string, variables: Variables): string =>
  fill(template, (name) => textOf(variables.get(name)));

/** Fills every key and text of a JSON value. A variable that is a whole value keeps its type. */
function fillValue(template: unknown, variables: Variables): unknown {
  const value = unpackInteger(template);
  if (typeof value === "string") {
    const name = wholeVariable(value);
    return name === undefined ? fillText(value, variables) : (variables.get(name) ?? null);
  }
  if (Array.isArray(value)) return value.map((entry) => fillValue(entry, variables));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, entry]) => [fillText(key, variables), fillValue(entry, variables)]),
  );
}

function variablesInValue(value: unknown): string[] {
  if (typeof value === "string") return variablesIn(value);
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, entry]) => [...variablesIn(key), ...variablesInValue(entry)]);
}

export const variablesInBody = (rule: RequestRule): string[] =>
  variablesInValue(rule.form ?? rule.json).filter((name) => !Object.hasOwn(rule.secrets ?? {}, name));

export function fillBody(rule: RequestRule, variables: Variables): { body: string; contentType: string } | undefined {
  const { secrets, ...open } = rule;
  if (secrets)
    return withSecretNames(Object.keys(secrets), (names) => fillBody(open, new Map([...variables, ...names])));
  if (rule.json !== undefined) {
    return { body: stringifyJson(fillValue(rule.json, variables)), contentType: "application/json" };
  }
  if (!rule.form) return undefined;
  const form = new URLSearchParams();
  for (const [key, template] of Object.entries(rule.form)) {
    for (const value of [fillValue(template, variables)].flat(2)) form.append(fillText(key, variables), textOf(value));
  }
  return { body: form.toString(), contentType: "application/x-www-form-urlencoded" };
}

export function fillFileName(template: string, variables: Variables): string {
  const part = (name: string): string =>
    Array.from(textOf(variables.get(name)).slice(0, 2 * MAX_NAME_PART))
      .slice(0, MAX_NAME_PART)
      .join("")
      .replace(/[/\\\p{Cc}\p{Cs}]/gu, "_");
  return template
    .split("/")
    .map((segment) => fill(segment, part).replace(/^\.{0,2}$/, "_"))
    .join("/");
}
