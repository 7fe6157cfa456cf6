// A spec is plain JSON, where a 64-bit id would lose digits. So a spec holds one as its digits behind a NUL.
const MARK = "\u0000";

export function packInteger(value: unknown): unknown {
  if ((typeof value !== "bigint" && typeof value !== "number") || !/^-?\d+$/.test(String(value))) return value;
  return Number.isSafeInteger(Number(value)) ? Number(value) : `${MARK}${value}`;
}

export const unpackInteger = <T>(value: T): T | bigint =>
  typeof value === "string" && value.startsWith(MARK) && /^-?\d{1,1000}$/.test(value.slice(1))
    ? BigInt(value.slice(1))
    : value;

/** A JSON value of a spec, with its big integers as bigints. */
export function unpackIntegers(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(unpackIntegers);
  if (typeof value !== "object" || value === null) return unpackInteger(value);
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, unpackIntegers(entry)]));
}
