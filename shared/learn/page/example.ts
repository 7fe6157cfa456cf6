// What an example may mean, and whether a value agrees with it.
import { asType, type Setting } from "../../extract/values/typed.ts";
import { isMapping } from "../../spec/parse/shape.ts";
import type { ValueType } from "../../spec/types.ts";

/** An item's fields, without `_url` and `_name`. */
export type Values = Record<string, unknown>;

export interface Typed {
  type: ValueType;
  value: unknown;
}

/** The distance of a text that differs only in case, spacing or the shape of its quotes. */
const LOOSE = 0.1;
const NUMERIC = /^[-+−]?\p{Sc}?\s?(?!0\d)\d[\d.,'\s]*(?:\p{Sc}|%)?$/u;
const MAX_DATE_LENGTH = 40;

export const tidy = (text: string): string => text.replace(/\s+/g, " ").trim();

/** A text as it may be copied from a screen, where styles change its case, or be typed on a keyboard. */
export const fold = (text: string): string =>
  (/[^\0-~]/.test(text)
    ? text
        .normalize("NFKC")
        .replace(/[‘’]/g, "'")
        .replace(/[“”„]/g, '"')
        .replace(/[‐-―]/g, "-")
        .replace(/\p{Cf}/gu, "")
    : text
  )
    .toLowerCase()
    .replace(/\s+/g, "");

export const isBlank = (value: unknown): boolean =>
  value === null || value === undefined || value === "" || (Array.isArray(value) && value.length === 0);

/** The typed values that an example may stand for. Where it can be read in two ways, the page decides. */
export function meaningsOf(example: unknown, setting: Setting): Typed[] {
  if (typeof example === "number" || typeof example === "bigint") return [{ type: "number", value: example }];
  if (typeof example === "boolean") return [{ type: "boolean", value: example }];
  if (typeof example !== "string") return [];
  const text = example.normalize("NFKC").trim();
  // As a spreadsheet may write a number.
  if (/^-?\d\.\d+e[-+]\d+$/i.test(text)) return [{ type: "number", value: Number(text) }];
  const read = (type: ValueType, ...locales: string[]): Typed[] =>
    [...new Set(locales.map((tag) => asType(type, text, { form: "text" }, { ...setting, locale: () => tag })))]
      .filter((value) => value !== undefined)
      .map((value) => ({ type, value }));
  if (/^(true|false)$/i.test(text)) return read("boolean", "en");
  const url = read("url", "en");
  if (!/\d/.test(text) || text.length > MAX_DATE_LENGTH) return url;
  const locales = [setting.locale(), "en", "de"];
  const moments = /\d:\d\d/.test(text) ? read("datetime", ...locales) : read("date", ...locales);
  return moments.length ? moments : NUMERIC.test(text) ? read("number", ...locales) : url;
}

/** How far a value is from the example: 0 if it agrees, and 1 if it does not. */
export type Distance = (value: unknown) => number;

export function distanceFrom(example: unknown, setting: Setting): Distance {
  if (isBlank(example)) return (value) => Number(!isBlank(value));
  if (Array.isArray(example) || isMapping(example)) {
    const parts = Object.entries(example).map(([key, part]) => ({ key, distance: distanceFrom(part, setting) }));
    const isAsLong = (value: unknown): boolean => Array.isArray(value) && value.length === parts.length;
    return (value) =>
      (Array.isArray(example) ? isAsLong(value) : isMapping(value))
        ? parts.reduce((far, { key, distance }) => Math.max(far, distance((value as Values)[key])), 0)
        : 1;
  }
  const meanings = meaningsOf(example, setting).map(({ value }) => value);
  if (typeof example !== "string") return (value) => Number(!meanings.includes(value));
  const [exact, loose] = [tidy(example), fold(example)];
  return (value) => {
    if (value === exact || meanings.includes(value)) return 0;
    if (typeof value !== "string" || fold(value) !== loose) return 1;
    return tidy(value) === exact ? 0 : LOOSE;
  };
}
