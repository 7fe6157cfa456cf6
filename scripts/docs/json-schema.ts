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
  if (schema.enum) return schema.enum.map(code).join(", ");
  if ("const" in schema) return code(schema.const);
  if (schema.format === "date-time") return "an ISO 8601 time";
  if (schema.type === "integer" || schema.type === "number") return numberOf(schema);
  if (schema.type === "null") return "`null`";
  const inner = schema.properties ?? schema.items?.properties;
  const keys = inner ? ` of ${code(`{ ${Object.keys(inner).join(", ")} }`)}` : "";
  if (schema.type === "array") return `a list${keys}`;
  return inner ? keys.slice(4) : (KINDS[schema.type] ?? "");
}

export const defaultOf = (schema: Json): string => (schema.default === undefined ? "" : code(schema.default));

export const keysTable = (noun: string, properties: [string, Json][]): string =>
  table(
    [noun, "value", "default", "meaning"],
    properties.map(([key, schema]) => [code(key), valuesOf(schema), defaultOf(schema), sentence(schema.description)]),
  );
