// The type of a column: what the spec declares, widened until every value fits. No value is ever changed to fit.
import type { ColumnType } from "../../spec/columns.ts";
import type { Value } from "./table.ts";

export type Kind = "boolean" | "integer" | "number" | "date" | "timestamp" | "instant" | "text" | "json";

/**
 * `timestamp` has no offset and `instant` has one; a `datetime` is whichever its first value is.
 * `long` is an integer column that holds one beyond 2^53, and so cannot become a `number`.
 */
export type Shape = Kind | "unknown" | "datetime" | "long" | { list: Shape } | { fields: [string, Shape][] };

export function shapeOf(type: ColumnType | undefined): Shape {
  if (type?.kind === "list") return { list: shapeOf(type.of) };
  if (type?.kind === "nested") return { fields: type.fields.map(([name, field]) => [name, shapeOf(field)]) };
  if (!type || type.type === "any") return "unknown";
  return type.type === "url" ? "text" : type.type;
}

export function kindOf(shape: Shape): Kind {
  if (typeof shape === "object") return "json";
  if (shape === "unknown") return "text";
  if (shape === "datetime") return "instant";
  return shape === "long" ? "integer" : shape;
}

const TIME = /^T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(Z|[+-](?:0\d|1[0-5]):[0-5]\d)?$/;

function timeKindOf(text: string): Kind {
  const day = text.slice(0, 10);
  // The parser takes February 30 for a day in March.
  if (!/^(?!0000)\d{4}-\d\d-\d\d$/.test(day) || new Date(day).getUTCDate() !== Number(day.slice(8))) return "text";
  if (text === day) return "date";
  const time = TIME.exec(text.slice(10));
  return time ? (time[1] ? "instant" : "timestamp") : "text";
}

/** Text that only looks like a date stays text: it takes a declaration. */
function ownShape(value: NonNullable<Value>): Shape {
  if (typeof value === "bigint") return BigInt.asIntN(64, value) === value ? "long" : "text";
  if (typeof value === "number") return Number.isSafeInteger(value) ? "integer" : "number";
  return typeof value === "boolean" ? "boolean" : typeof value === "string" ? "text" : "json";
}

/** The narrowest shape that holds the values of both. */
export function join(a: Shape, b: Shape): Shape {
  if (a === b || b === "unknown") return a;
  if (a === "unknown") return b;
  if (a === "datetime" && (b === "instant" || b === "timestamp")) return b;
  const other = a === "integer" ? b : b === "integer" ? a : undefined;
  return other === "long" || other === "number" ? other : "text";
}

const isMapping = (value: Value): value is { [name: string]: Value } =>
  typeof value === "object" && !Array.isArray(value);

/** Gives back the same shape if the value fits. */
export function widen(shape: Shape, value: Value | undefined): Shape {
  if (value === undefined || value === null || shape === "text") return shape;
  if (typeof shape === "string") {
    const isTime = typeof value === "string" && /^(date|datetime|timestamp|instant)$/.test(shape);
    return join(shape, isTime ? timeKindOf(value) : ownShape(value));
  }
  if ("list" in shape && Array.isArray(value)) {
    const list = value.reduce<Shape>(widen, shape.list);
    return list === shape.list ? shape : { list };
  }
  if ("fields" in shape && isMapping(value)) {
    const own = shape.fields.filter(([name]) => Object.hasOwn(value, name));
    if (own.length < Object.keys(value).length) return "json";
    const wider = shape.fields.map((field): [string, Shape] => {
      const inner = own.includes(field) ? widen(field[1], value[field[0]]) : field[1];
      return inner === field[1] ? field : [field[0], inner];
    });
    return wider.every((field, at) => field === shape.fields[at]) ? shape : { fields: wider };
  }
  return widen("json", value);
}
