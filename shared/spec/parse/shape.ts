// Fits a value to a schema. zod judges each plain value and each length. The walk between them is ours, because
// zod's cannot say which branch of a union was meant, bound the nesting, or keep a key named `__proto__`.

import * as z from "zod/mini";
import { kept } from "../../memoize.ts";
import { packInteger, unpackInteger } from "../exact.ts";
import { MAX_EXPANDED_BYTES, MAX_SPEC_NESTING } from "../limits.ts";
import { didYouMean, type Path, quote, quoteKey, type Report, SpecError } from "../problems.ts";
import { notes, type Schema } from "../schema.ts";

type Mapping = Record<string, unknown>;

/** The kinds of zod schema that a spec uses. */
export type Definition =
  | { type: "optional" | "nullable"; innerType: Schema }
  | { type: "default"; innerType: Schema; defaultValue: unknown }
  | { type: "lazy"; getter(): Schema }
  | { type: "union"; options: Schema[] }
  | { type: "object"; shape: Record<string, Schema> }
  | { type: "record"; keyType: Schema; valueType: Schema }
  | { type: "array"; element: Schema }
  | { type: "tuple"; items: Schema[] }
  | { type: "enum"; entries: Record<string, string> }
  | { type: "string" | "number" | "boolean" | "unknown" };

export const definitionOf = (schema: Schema): Definition => schema.def as Definition;

export const isMapping = (value: unknown): value is Mapping =>
  Object.prototype.toString.call(value) === "[object Object]";

const SECRET_KEYS: Path = ["headers", "proxy", "webhook", "webhookSecret", "login", "cookies"];
const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;

function shown(value: unknown, path: Path): string {
  if (value === null || value === undefined) return "nothing";
  if (Array.isArray(value)) return value.length ? `a list of ${value.length}` : "an empty list";
  if (isMapping(value)) return "a mapping";
  if (path.some((key) => SECRET_KEYS.includes(key))) return "something else";
  const plain = unpackInteger(value);
  return typeof plain === "string" ? quote(plain) : typeof plain === "function" ? "a function" : String(plain);
}

/** Flags and YAML blur text, numbers and booleans, so a value that can mean only one thing is taken to mean it. */
function coerce(type: Definition["type"], value: unknown): unknown {
  if (type === "string" && ["number", "boolean", "bigint"].includes(typeof value)) return String(value);
  if (type === "number" && typeof value === "bigint") return Number(value);
  if (typeof value !== "string") return value;
  if (type === "number" && DECIMAL.test(value.trim())) return Number(value);
  if (type === "boolean" && /^(true|yes|on|false|no|off)$/i.test(value)) return /^(true|yes|on)$/i.test(value);
  return type === "enum" ? value.toLowerCase() : value;
}

/** A list's schema with its checks of length alone, which looks at no entry. */
const lengthOf = kept((list: Schema) => z.any().check(...((list.def.checks ?? []) as z.core.$ZodCheck<unknown>[])));

/** How well a value's kind suits a branch of a union: 0 is not at all. */
function suitability(schema: Schema, value: unknown): number {
  const definition = definitionOf(schema);
  switch (definition.type) {
    case "union":
      return Math.max(...definition.options.map((option) => suitability(option, value)));
    case "lazy":
      return suitability(definition.getter(), value);
    case "object":
      return isMapping(value) ? 1 + Object.keys(value).filter((key) => Object.hasOwn(definition.shape, key)).length : 0;
    case "array":
    case "tuple":
      return Array.isArray(value) ? 1 : 0;
    case "enum":
      return Number(typeof value === "string" && Object.hasOwn(definition.entries, value.toLowerCase()));
    default:
      return typeof value === definition.type ? 2 : Number(typeof coerce(definition.type, value) === definition.type);
  }
}

/** Returns a copy with defaults filled in and keys in the schema's order. It is whole if nothing was reported. */
export function fitShape<T extends Schema>(root: T, input: unknown, report: Report, start: Path = []): z.output<T> {
  let size = 0;

  function expected(what: string | undefined, value: unknown, path: Path): undefined {
    report(path, `expected ${what}, but got ${shown(value, path)}`);
  }

  /** The message that the schema gives for a value. A container's entries are judged apart, so theirs are ignored. */
  const complaint = (schema: Schema, value: unknown): string | undefined =>
    schema.safeParse(value).error?.issues.find((issue) => issue.path.length === 0)?.message;

  function fitObject(shape: Record<string, Schema>, value: Mapping, path: Path): Mapping {
    const unknown = Object.keys(value).filter((key) => !Object.hasOwn(shape, key));
    for (const key of unknown) {
      report([...path, key], `unknown key ${quoteKey(key)}${didYouMean(key, Object.keys(shape))}`, true);
    }
    const entries = Object.entries(shape).map(([key, schema]): [string, unknown] => {
      const required = !["optional", "default"].includes(schema.def.type);
      if (!required || value[key] !== undefined) return [key, fit(schema, value[key], [...path, key])];
      // Beside an unknown key, a missing one is most likely the same typo.
      if (!unknown.length) report(path, `the key "${key}" is missing`);
      return [key, undefined];
    });
    return Object.fromEntries(entries.filter(([, entry]) => entry !== undefined));
  }

  function fitRecord(schema: Schema, keyType: Schema, valueType: Schema, value: Mapping, path: Path): unknown {
    const { minProperties = 0, maxProperties = Infinity } = notes.get(schema) ?? {};
    const keys = Object.keys(value);
    if (keys.length < minProperties) return report(path, "expected at least one entry");
    if (keys.length > maxProperties) return report(path, `expected at most ${maxProperties} entries`);
    return Object.fromEntries(
      keys.map((key) => {
        const fault = complaint(keyType, key);
        if (fault) report([...path, key], `expected a name of ${fault}`, true);
        else if (value[key] === null) report([...path, key], `${quoteKey(key)} has no value`, true);
        else return [key, fit(valueType, value[key], [...path, key])];
        return [key, undefined];
      }),
    );
  }

  function fitList(schema: Schema, element: Schema, value: unknown, path: Path): unknown {
    if (value === null) return expected("a list", value, path);
    if (!Array.isArray(value)) return [fit(element, value, path)];
    const fault = complaint(lengthOf(schema), value);
    if (fault) return expected(fault, value, path);
    return Array.from(value, (entry, index) => fit(element, entry, [...path, index]));
  }

  function fitJson(schema: Schema, value: unknown, path: Path): unknown {
    if (Array.isArray(value)) return Array.from(value, (entry, index) => fit(schema, entry, [...path, index]));
    if (isMapping(value)) {
      const entries = Object.entries(value).filter(([, entry]) => entry !== undefined);
      return Object.fromEntries(entries.map(([key, entry]) => [key, fit(schema, entry, [...path, key])]));
    }
    if (typeof value === "bigint" || Number.isFinite(value)) return packInteger(value);
    const plain = value === null || typeof value === "string" || typeof value === "boolean";
    return plain ? value : expected("a JSON value", value, path);
  }

  function fitUnion(schema: Schema, options: Schema[], value: unknown, path: Path): unknown {
    const takesNumbers = options.some((option) => option.def.type === "number");
    const exact = takesNumbers ? packInteger(value) : value;
    const scores = options.map((option) => suitability(option, exact));
    const best = Math.max(...scores);
    const option = best > 0 && options[scores.indexOf(best)];
    return option ? fit(option, exact, path) : expected(complaint(schema, Symbol()), value, path);
  }

  function fit(schema: Schema, value: unknown, path: Path): unknown {
    size += 2 + (typeof value === "string" && schema.def.type !== "union" ? value.length : 0);
    if (size > MAX_EXPANDED_BYTES) {
      throw new SpecError([{ path: [], cause: `the spec expands to more than ${MAX_EXPANDED_BYTES / 2 ** 20} MB` }]);
    }
    if (path.length > MAX_SPEC_NESTING) {
      throw new SpecError([{ path: path.slice(0, 3), cause: `nested more than ${MAX_SPEC_NESTING} levels deep` }]);
    }
    const definition = definitionOf(schema);
    switch (definition.type) {
      case "optional":
        return value === undefined || value === null ? undefined : fit(definition.innerType, value, path);
      case "default":
        return value === undefined ? definition.defaultValue : fit(definition.innerType, value, path);
      case "nullable":
        return value === null ? null : fit(definition.innerType, value, path);
      case "lazy":
        return fit(definition.getter(), value, path);
      case "union":
        return fitUnion(schema, definition.options, value, path);
      case "object":
        if (isMapping(value)) return fitObject(definition.shape, value, path);
        return expected("a mapping of keys to values", value, path);
      case "record":
        if (isMapping(value)) return fitRecord(schema, definition.keyType, definition.valueType, value, path);
        return expected("a mapping of names to values", value, path);
      case "array":
        return fitList(schema, definition.element, value, path);
      case "tuple":
        if (Array.isArray(value) && value.length === definition.items.length) {
          return definition.items.map((item, index) => fit(item, value[index], [...path, index]));
        }
        return expected(complaint(schema, null), value, path);
      case "unknown":
        return fitJson(schema, value, path);
      default: {
        const plain = coerce(definition.type, value);
        const fault = complaint(schema, plain);
        return fault ? expected(fault, value, path) : plain;
      }
    }
  }

  return fit(root, input, start) as z.output<T>;
}
