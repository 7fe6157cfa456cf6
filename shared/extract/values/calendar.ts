// How a locale writes dates and times, learnt from what `Intl` prints.
import { memoize } from "../../memoize.ts";
import { plainCharacters } from "./characters.ts";

const DAY_MS = 86_400_000;
const FILLERS = ["st", "nd", "rd", "th", "er", "o", "º", "°", "of", "de", "del", "nam"];
const PERIODS = {
  morning: ["am", "a.m", "a. m", "上午", "午前", "오전"],
  afternoon: ["pm", "p.m", "p. m", "下午", "午後", "오후"],
};

export interface Calendar {
  /** By name. `own` marks a month of the locale's own calendar, where that is not the Gregorian one. */
  months: Map<string, { month: number; own: boolean }>;
  /** Words that may stand between a day, its month and its year. */
  fillers: string[];
  /** Which comes first in a date of numbers alone. */
  first: "day" | "month" | "year";
  /** The hours that each word for a part of the day covers. */
  periods: Map<string, Set<number>>;
  /** Whether a dot divides hours from minutes. */
  dottedTime: boolean;
  /** `gregory`, `buddhist`, `persian` and so on. */
  system: string;
  /** The time of a day in that system. */
  timeOf(year: number, month: number, day: number): number | undefined;
}

/** In lower case, without Latin accents, and with one space for any run of them. */
export const folded = (text: string): string =>
  plainCharacters(text)
    .toLowerCase()
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .replaceAll("ı", "i")
    .replace(/\s+/g, " ");

const word = (text: string): string => folded(text).replace(/^[ .,،]+|[ .,،]+$/g, "");

const formatOf = (locale: string, options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat =>
  new Intl.DateTimeFormat(locale, { ...options, timeZone: "UTC" });

const partOf = (format: Intl.DateTimeFormat, time: number, kind: string): string =>
  format.formatToParts(time).find(({ type }) => type === kind)?.value ?? "";

/** A month may have one name alone and another after a day. */
const NAMING: Intl.DateTimeFormatOptions[] = [
  { dateStyle: "full" },
  { dateStyle: "long" },
  { dateStyle: "medium" },
  { month: "long" },
  { month: "short" },
  { year: "numeric", month: "short", day: "numeric" },
];

function learnMonths({ months, fillers }: Calendar, locale: string, calendar: string): void {
  const numeric = formatOf("en", { month: "numeric", calendar });
  for (const options of NAMING) {
    const format = formatOf(locale, { ...options, calendar });
    for (let index = 0; index < 12; index++) {
      const time = Date.UTC(2023, index, 10);
      for (const { type, value } of format.formatToParts(time)) {
        const name = word(value);
        if (!/\p{L}/u.test(name)) continue;
        if (type === "literal" || type === "era") fillers.push(...name.split(" "));
        if (type !== "month" || months.has(name)) continue;
        months.set(name, { month: Number(partOf(numeric, time, "month")), own: calendar !== "gregory" });
      }
    }
  }
}

function learnPeriods(locale: string): Calendar["periods"] {
  const periods = new Map<string, Set<number>>();
  const formats = [formatOf(locale, { hour: "numeric", hour12: true }), formatOf(locale, { timeStyle: "short" })];
  for (let hour = 0; hour < 24; hour++) {
    const printed = formats.flatMap((format) =>
      [0, 30].map((minute) => word(partOf(format, Date.UTC(2023, 0, 1, hour, minute), "dayPeriod"))),
    );
    for (const name of [...printed, ...(hour < 12 ? PERIODS.morning : PERIODS.afternoon)]) {
      if (name) periods.set(name, (periods.get(name) ?? new Set<number>()).add(hour));
    }
  }
  return periods;
}

/** `Intl` only prints other calendars, so the day is found by halving. */
function searchDay(format: Intl.DateTimeFormat, year: number, month: number, day: number): number | undefined {
  const wanted = year * 10_000 + month * 100 + day;
  let [low, high] = [Date.UTC(1600, 0) / DAY_MS, Date.UTC(2400, 0) / DAY_MS];
  while (low <= high) {
    const middle = Math.floor((low + high) / 2);
    const [y = 0, m = 0, d = 0] = ["year", "month", "day"].map((kind) => Number(partOf(format, middle * DAY_MS, kind)));
    const found = y * 10_000 + m * 100 + d;
    if (found === wanted) return middle * DAY_MS;
    if (found < wanted) low = middle + 1;
    else high = middle - 1;
  }
  return undefined;
}

export const calendarOf = memoize((locale): Calendar => {
  const numeric = formatOf(locale, { year: "numeric", month: "numeric", day: "numeric" });
  const system = numeric.resolvedOptions().calendar;
  const own = formatOf("en", { year: "numeric", month: "numeric", day: "numeric", calendar: system });
  const calendar: Calendar = {
    months: new Map(),
    fillers: [...FILLERS],
    first: numeric.formatToParts(0).find(({ type }) => /^(day|month|year)$/.test(type))?.type as Calendar["first"],
    periods: learnPeriods(locale),
    dottedTime: /\p{Nd}\.\p{Nd}/u.test(formatOf(locale, { timeStyle: "short" }).format(0)),
    system,
    timeOf: (year, month, day) => searchDay(own, year, month, day),
  };
  learnMonths(calendar, locale, "gregory");
  if (system !== "gregory") learnMonths(calendar, locale, system);
  // Feeds, headers and many templates use English names in any language.
  if (locale !== "en") learnMonths(calendar, "en", "gregory");
  if (!calendar.months.has("sept")) calendar.months.set("sept", { month: 9, own: false });
  return calendar;
});
