// The one date in a text. It needs a day, a month and a year of four digits: nothing is taken from today's date.
import { memoize } from "../../memoize.ts";
import { type Calendar, calendarOf, folded } from "./calendar.ts";
import { anyOf } from "./characters.ts";
import { type Times, takeTimes, withColons } from "./time.ts";

const YEAR = "(?<year>\\d{4})(?!\\d)";
const DAY = "(?<day>\\d\\d?)(?!\\d)";
const START = "(?<!\\d[./:]?)";
const END = "(?![./]\\d)";
const ZONE = "(?:[a-z]{2,4}t|[ecmp]t|msk|wi[bt]a?)";
const COMPACT = /^(\d{4})(\d\d)(\d\d)(?:t(\d\d)(\d\d)(\d\d)(z|[-+]\d{4})?)?$/;

type Parts = Partial<Record<"year" | "month" | "name" | "day" | "a" | "b" | "sign", string>>;

const patternsOf = memoize((locale) => {
  const { months, fillers } = calendarOf(locale);
  const names = anyOf(months.keys());
  const name = `(?<name>${names})(?!(?<=\\d)\\d)`;
  const gap = `(?:[ .,،/-]|${anyOf(fillers)}){0,10}`;
  const shapes = [
    `${START}${YEAR} ?[-/.年년] ?(?<month>\\d\\d?) ?[-/.月월] ?${DAY}${END}`,
    `${START}(?<a>\\d\\d?) ?(?<sign>[-/.]) ?(?<b>\\d\\d?) ?\\k<sign> ?${YEAR}${END}`,
    `${START}${DAY}${gap}${name}${gap}${YEAR}`,
    `(?<!\\p{L})${name}${gap}${DAY}${gap}${YEAR}`,
    // As `date` prints it, with the time, which has been taken out, and its zone before the year.
    `(?<!\\p{L})${name} ${DAY} +${ZONE} +${YEAR}`,
    `${START}${DAY} ${name} +${ZONE} +${YEAR}`,
    `${START}${YEAR}${gap}${name}${gap}${DAY}`,
    `${START}${YEAR}${gap}${DAY}${gap}${name}(?!\\p{L})`,
  ];
  const from = `(?:(?<![\\d#])\\d\\d?(?:st|nd|rd|th|\\.)?|(?<!\\p{L})${names}\\.?)`;
  return {
    shapes: shapes.map((shape) => new RegExp(shape, "u")),
    spanBefore: new RegExp(`${from} ?(?:[-–—&]|to|and|bis|und|au|et|al) ?$`, "u"),
  };
});

/** Which of `3/4/2024` is the month. Where the locale does not say, only one reading may be possible. */
function monthAndDay({ a, b, sign }: Parts, first: Calendar["first"]): [month: number, day: number] | undefined {
  const [left, right] = [Number(a), Number(b)];
  // Those who put the month first write no dots.
  if (first === "month" && sign !== ".") return [left, right];
  if (first === "day" || left > 12 || left === right) return [right, left];
  return right > 12 ? [left, right] : undefined;
}

function dateOf(parts: Parts, calendar: Calendar, machine: boolean): string | undefined {
  const named = calendar.months.get(parts.name ?? "");
  const [month, day] = parts.a
    ? (monthAndDay(parts, machine ? "year" : calendar.first) ?? [0, 0])
    : [named?.month ?? Number(parts.month), Number(parts.day)];
  const year = Number(parts.year);
  const { system } = calendar;
  const isOwn = system === "buddhist" ? year >= 2400 : system !== "gregory" && (named?.own ?? year < 1700);
  if (isOwn && !machine) {
    // The Islamic calendars differ by a day or two, and a page does not say which it uses.
    const time = system === "buddhist" || system === "persian" ? calendar.timeOf(year, month, day) : undefined;
    return time === undefined ? undefined : new Date(time).toISOString().slice(0, 10);
  }
  const date = new Date(Date.UTC(year, month - 1, day));
  const isReal = year >= 1000 && !named?.own && date.getUTCMonth() === month - 1 && date.getUTCDate() === day;
  return isReal ? date.toISOString().slice(0, 10) : undefined;
}

/** The date, and the text without it. */
function takeDate(text: string, locale: string, machine: boolean): { date?: string; rest: string } | undefined {
  const { shapes, spanBefore } = patternsOf(locale);
  for (const shape of shapes) {
    const found = shape.exec(text);
    if (!found) continue;
    const [before, after] = [text.slice(0, found.index), text.slice(found.index + found[0].length)];
    const isSpan = spanBefore.test(before.slice(-40)) || /^(?:[日일] ?[-–~〜] ?|\.?[–~〜])\d/.test(after);
    const date = isSpan ? undefined : dateOf(found.groups as Parts, calendarOf(locale), machine);
    return { date, rest: `${before} | ${after}` };
  }
  return undefined;
}

function read(written: string, locale: string, machine: boolean): { date: string; times: Times } | undefined {
  const text = folded(written).replace(COMPACT, (all, year, month, day, hours, minutes, seconds, offset = "") => {
    if (hours) return `${year}-${month}-${day}t${hours}:${minutes}:${seconds}${offset}`;
    return machine ? `${year}-${month}-${day}` : all;
  });
  const times: Times = { clocks: [], offsets: [] };
  const { date, rest = "" } = takeDate(takeTimes(text, locale, times), locale, machine) ?? {};
  if (!date || takeDate(rest, locale, machine)) return undefined;
  takeTimes(withColons(rest, locale), locale, times);
  return { date, times };
}

/** `YYYY-MM-DD` as written. With `machine`, the locale does not decide between day and month. */
export const readDate = (text: string, locale: string, machine: boolean): string | undefined =>
  read(text, locale, machine)?.date;

/** ISO 8601 with seconds, and with an offset if the text has one. */
export function readDateTime(text: string, locale: string, machine: boolean): string | undefined {
  const found = read(text, locale, machine);
  if (!found) return undefined;
  const { clocks, offsets } = found.times;
  // `+0000 (UTC)` says one thing twice.
  const distinct = new Set(offsets.map((offset) => (offset === "+00:00" ? "Z" : offset)));
  if (clocks.length !== 1 || !clocks[0] || distinct.size > 1 || distinct.has(undefined)) return undefined;
  return `${found.date}T${clocks[0]}${offsets[0] ?? ""}`;
}
