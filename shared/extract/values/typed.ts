// A field's value as its `type`. It is right or undefined, never a guess.

import { withEncodedQuery } from "../../html/syntax/references.ts";
import type { ValueType } from "../../spec/types.ts";
import { MAX_VALUE_LENGTH } from "./characters.ts";
import { readDate, readDateTime } from "./date.ts";
import { machineNumber, type Numeric, readMachineNumber, readNumber } from "./number.ts";

/** Who a value was written for: people read a page's text, programs read JSON and headers, and either an attribute. */
export type Form = "text" | "attribute" | "machine";

/**
 * Where a page's number may not be in its locale. With `machine` a dot is a point wherever it can be, and with
 * `either` a number that the two would read differently is not read.
 */
export type Notation = "machine" | "either";

export interface Written {
  form: Form;
  notation?: Notation;
}

export interface Setting {
  locale(): string;
  base: string;
  charset: string;
}

const BOOLEANS = new Map(
  Object.entries({ true: true, yes: true, on: true, 1: true, false: false, no: false, off: false, 0: false }),
);
const URL_SCHEMES = new Set(["http:", "https:", "ftp:", "mailto:", "tel:"]);
/** Nearly any word is a relative URL, so text must look like one. */
const URL_TEXT =
  /^(?:[a-z]+:|\.{0,2}\/|\?|[\w-]+(?:\/[^/\s]+)+(?:\/|\.\w+|\?.*)$|[\w-]+\.(?:html?|php|aspx?|pdf|jpe?g|png)\b)/i;

function asNumber(value: unknown, { form, notation }: Written, setting: Setting): Numeric | undefined {
  if (typeof value === "number" || typeof value === "bigint") return value;
  if (typeof value !== "string") return undefined;
  if (form === "machine") return readMachineNumber(value, setting.locale());
  const local = readNumber(value, setting.locale());
  if (!notation && form === "text") return local;
  const plain = machineNumber(value);
  if (notation === "machine" && plain !== undefined) return plain;
  // `1.759` is a number in both ways, while `12.50` can be no German one.
  const isDoubtful = notation && local !== undefined && /^\D*\d+\.\d{3}\D*$/.test(value);
  return isDoubtful && local !== readNumber(value, "en") ? undefined : (local ?? plain);
}

function asUrl(text: string, form: Form, { base, charset }: Setting): string | undefined {
  const isPlausible = form === "attribute" || ((form === "machine" || URL_TEXT.test(text)) && !/\s/.test(text));
  const hasScheme = form === "machine" && /^https?:\/\//i.test(text);
  const url = text && (isPlausible || hasScheme) ? URL.parse(withEncodedQuery(text, charset), base) : null;
  return url && URL_SCHEMES.has(url.protocol) ? url.href : undefined;
}

export function asType(type: ValueType, given: unknown, written: Written, setting: Setting): unknown {
  const { form } = written;
  const value = typeof given === "string" ? given.trim() : given;
  if (typeof value === "object" || (typeof value === "string" && value.length > MAX_VALUE_LENGTH)) return undefined;
  if (type === "boolean") return BOOLEANS.get(String(value).toLowerCase());
  if (type === "number" || type === "integer") {
    const number = asNumber(value, written, setting);
    return type === "number" || typeof number === "bigint" || Number.isSafeInteger(number) ? number : undefined;
  }
  if (typeof value !== "string") return undefined;
  if (type === "url") return asUrl(value, form, setting);
  return (type === "date" ? readDate : readDateTime)(value, setting.locale(), form === "machine");
}
