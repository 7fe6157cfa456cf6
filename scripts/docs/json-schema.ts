// A JSON Schema's properties as a table.
import { code, figure, sentence, table } from "./markdown.ts";

// biome-ignore lint/suspicious/noExplicitAny: a schema is walked as plain JSON
export type Json = any;

const KINDS: Record<string, string> = { string: "text", boolean: "`true` or `false`", object: "a mapping" };

function numberOf({ type, minimum, maximum }: Json): string {
  const kind = type === "integer" ? "a whole number" : "a number";
  return maximum < Number.MAX_SAFE_INTEGER ? `${kind} from ${figure(minimum)} to ${figure(maximum)}` : kind;
}

/** What may stand there, in words. */
export function valuesOf(schema: Json): string {
  if (schema.anyOf) return [...new Set(schema.anyOf.map(valuesOf))].filter(Boolean).join("; or ");
  if (Array.isArray(schema.type)) return valuesOf({ anyOf: schema.type.map((type: string) => ({ ...schema, type })) });
  if (schema.items?.enum) return `a list of ${valuesOf(schema.items)}`;
  if (schema.enum) return schema.enum.map(code).join(", ");
  if ("const" in schema) return code(schema.const);
  if (schema.format === "date-time") return "an ISO 8601 time";
  if (schema.type === "integer" || schema.type === "number") return numberOf(schema);
  if (schema.type === "null") return "`null`";
  const names = Object.keys(schema.properties ?? schema.items?.properties ?? {}).join(", ");
  const keys = names && code(`{ ${names} }`);
  if (schema.type === "array") return keys ? `a list of ${keys}` : "a list";
  return keys || (KINDS[schema.type] ?? "");
}

export const defaultOf = (schema: Json): string => (schema.default === undefined ? "" : code(schema.default));

export const keysTable = (noun: string, properties: [string, Json][]): string =>
  table(
    [noun, "value", "default", "meaning"],
    properties.map(([key, schema]) => [code(key), valuesOf(schema), defaultOf(schema), sentence(schema.description)]),
  );

/** A record's fields, each followed by those inside it that have a meaning of their own. */
export const fieldsOf = (schema: Json): string =>
  keysTable(
    "field",
    Object.entries<Json>(schema.properties).flatMap(([name, field]): [string, Json][] => [
      [name, field],
      ...Object.entries<Json>(field.properties ?? field.items?.properties ?? {})
        .filter(([, inner]) => inner.description)
        .map(([key, inner]): [string, Json] => [`${name}.${key}`, inner]),
    ]),
  );
