// The forms in which a field may be written, as one.
import type { Each, Field, FieldRule, SingleField } from "./types.ts";

export const isJsonPath = (query: string): boolean => query.startsWith("$");

/** A field, or an `each`, as a mapping. */
export function ruleOf(field: Field): FieldRule {
  const single = Array.isArray(field) ? field[0] : field;
  return typeof single === "string" ? { select: single } : single;
}

export const givesList = (field: Field): boolean => Array.isArray(field) || ruleOf(field).each !== undefined;

/** What a field or an `each` looks for, for a message. */
export function queryOf(field: Field | Each): string {
  const { select, xpath, jsonld, header, json, each, regex } = ruleOf(field);
  const parts = [select ?? xpath ?? jsonld ?? header, json, each && queryOf(each), regex];
  return parts.filter((part) => part !== undefined).join(", then ") || "the item itself";
}

export type BodyKind = "json" | "markup";

/** What a field takes the node that it looks in for, if it says. A header, or the node itself, suits either kind. */
export function kindOf(field: Field): BodyKind | undefined {
  const { select, xpath, jsonld, header, text, json, each, fields } = ruleOf(field);
  if (select !== undefined) return isJsonPath(select) ? "json" : "markup";
  if (header !== undefined) return undefined;
  if ((xpath ?? jsonld ?? text) !== undefined) return "markup";
  return json === undefined ? kindOfAll({ each, fields }) : "json";
}

/** The kind that the first query of a rule names. */
export function kindOfAll({ each, fields = {} }: Pick<FieldRule, "each" | "fields">): BodyKind | undefined {
  if (each !== undefined) return kindOf(each);
  for (const field of Object.values(fields)) {
    const kind = kindOf(field);
    if (kind) return kind;
  }
  return undefined;
}

/** Whether a `next` is to follow a header in the form of `Link`, rather than its whole value. */
export const isLinkHeader = (next: SingleField): boolean =>
  ruleOf(next).header?.toLowerCase() === "link" && ruleOf(next).regex === undefined;
