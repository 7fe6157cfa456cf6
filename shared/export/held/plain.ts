// Targets give one value back in many forms: as JSON text, a `Date`, 1 for true, or a CSV cell with a quote.
import { tryJson } from "../../spec/json.ts";

const TIME = /^\d{4}-\d\d-\d\d(T[\d:.]+)?(Z|[+-]\d\d:\d\d)?$/;

/** A driver's big numbers are objects too. */
const hasMembers = (value: object): boolean =>
  Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;

/** The same text for every form of a value. It is empty for nothing, and for a list or an object of nothing. */
export function plainOf(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (value instanceof Date) return value.toJSON() ?? "";
  if (typeof value === "object" && hasMembers(value)) {
    const members = Object.entries(value).map(([name, member]) => [name, plainOf(member)]);
    const filled = members.filter(([, member]) => member);
    return filled.length ? JSON.stringify(filled.sort()) : "";
  }
  const text = String(value).replace(/^'+/, "");
  const parsed = /^(?:[[{]|true$|false$)/.test(text) ? tryJson(text) : undefined;
  if (parsed !== undefined) return plainOf(typeof parsed === "boolean" ? Number(parsed) : parsed);
  const time = TIME.exec(text);
  // Parquet counts a time with no offset as UTC.
  if (time) return plainOf(new Date(time[1] && !time[2] ? `${text}Z` : text)) || text;
  return /^-?\d/.test(text) && Number.isFinite(Number(text)) ? String(Number(text)) : text;
}
