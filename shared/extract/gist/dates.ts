// The dates in a calendar's URLs and text.
import { anyOf } from "../values/characters.ts";

export const DAY_MS = 86_400_000;
const MONTH_DAYS = 30.44;
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const LOCALES = "en de fr es pt it nl sv da nb fi pl cs hu ro tr ru uk el id vi th ar he ja zh ko".split(" ");

const YEAR = "(?<!\\d)(?<year>[12]\\d{3})";
const MONTH = `(?<month>0?[1-9]|1[0-2]|(?:${MONTHS.join("|")})[a-z]{0,6})`;
const DAY = "(?<day>0?[1-9]|[12]\\d|3[01])";
const SPELLINGS = [
  `${YEAR}[-/_.]${MONTH}(?:[-/_.]${DAY})?(?!\\d)`,
  `${YEAR}(?<month>0[1-9]|1[0-2])(?<day>[0-3]\\d)?(?!\\d)`,
  `${YEAR}[-/]?w(?:eek/)?(?<week>\\d\\d?)(?!\\d)`,
  `(?<![a-z\\d])(?:${DAY}[-/.])?${MONTH}[-/.]${YEAR}(?!\\d)`,
].map((spelling) => new RegExp(spelling));
const US_DATE = new RegExp(`(?<!\\d)${MONTH}[-/]${DAY}[-/]${YEAR}(?!\\d)`);
const UNIX_TIME = /(?:time|date|day|start|from|\bts?)\w{0,9}[=/](-?\d{8,10})(?:000)?(?!\d)/;
const partNamed = (name: string): RegExp =>
  new RegExp(`[?&/;_[](?:cal)?(?:${name})\\]?[=/:](-?\\d{1,9}|[a-z]{3,9})(?![a-z\\d])`);
const PARTS = ["y|yr|year|jahr|annee|anno|ano", "m|mo|month|monat|mois|mes|mese", "w|week|woche", "d|day|jour|dia"].map(
  partNamed,
);
const PAGE_NUMBER = /[/?&](?:(?:page[ds]?|pg|seite|pagina)[=/-](\d+)|(?:offset|skip|start)=(\d{1,7}))(?![\d-])/;
const ROWS_A_PAGE = 20;
const SAYS_CALENDAR = /[ck]alend|agenda|\bcal\b|schedule|booking|termine|events/;

export interface Dated {
  /** Since 1970. */
  day: number;
  /** It names a month or a year, and no single day or week. */
  isCoarse: boolean;
  saysCalendar: boolean;
  /** Its number may as well be an id, or that of a list's page. */
  isGuess?: boolean;
}

const monthOf = (text = "1"): number => (/\d/.test(text) ? Number(text) - 1 : MONTHS.indexOf(text.slice(0, 3)));

/** The date that a URL stands for. One such as `?month=-3` counts from `today`. */
export function dateIn(url: string, today: number): Dated | undefined {
  const address = url
    .replace(/^\w+:\/\/[^/]*/, "")
    .toLowerCase()
    .replace(/%(2f|3a|5b|5d)/g, (code) => decodeURIComponent(code));
  const saysCalendar = SAYS_CALENDAR.test(address);
  const dated = (day: number, isCoarse: boolean, isGuess = false): Dated | undefined =>
    Number.isFinite(day) ? { day: Math.round(day), isCoarse, saysCalendar, isGuess } : undefined;
  const seconds = UNIX_TIME.exec(address)?.[1];
  if (seconds && seconds.length > 8) return dated((Number(seconds) * 1000) / DAY_MS, false);
  const [y, m, w, d] = PARTS.map((part) => part.exec(address)?.[1]);
  const spelt = [...SPELLINGS.slice(0, 3), US_DATE, ...SPELLINGS.slice(3)].map((one) => one.exec(address)?.groups);
  // 03/04/2027 may be either, and the day first is the more common.
  const found = spelt.slice(0, 3).find(Boolean) ?? (spelt[4]?.day ? spelt[4] : (spelt[3] ?? spelt[4]));
  const bareYear = saysCalendar ? /[/=]([12]\d{3})(?:[/&]|$)/.exec(address)?.[1] : undefined;
  const { year = y ?? (m || w || d ? undefined : bareYear), month = m, week = w, day = d } = found ?? {};
  const days = Number(day ?? 0) + Number(week ?? 0) * 7;
  const isCoarse = day === undefined && week === undefined;
  if (year?.length === 4) return dated(Date.UTC(Number(year), monthOf(month)) / DAY_MS + days, isCoarse, !found && !y);
  // A list that links on past its end is a calendar with a month for each page.
  const [, pageNumber, offset] = PAGE_NUMBER.exec(address) ?? [];
  if (pageNumber ?? offset) return dated(Number(pageNumber ?? Number(offset) / ROWS_A_PAGE) * MONTH_DAYS, true, true);
  if (!saysCalendar && !/[?&](?:month|week)=/.test(address)) return undefined;
  const months = month ?? (isCoarse ? /[ck]alend[a-z.]*[/?](?:offset=)?(-?\d+)\/?$/.exec(address)?.[1] : "0");
  return dated(today + Number(months) * MONTH_DAYS + days, isCoarse, true);
}

let dateWords: RegExp | undefined;

function wordsOfDates(): RegExp {
  const words = ["week", "kw", "woche", "semaine", "semana", "sept"];
  for (const locale of LOCALES) {
    for (const width of ["long", "short"] as const) {
      // A month may have one name alone and another after a day.
      for (const options of [{ month: width }, { weekday: width, day: "numeric", month: width }] as const) {
        const format = new Intl.DateTimeFormat(locale, { ...options, calendar: "gregory", timeZone: "UTC" });
        for (let month = 0; month < 12; month++) {
          const parts = format.formatToParts(Date.UTC(2023, month, 10));
          for (const { type, value } of parts)
            if (type !== "literal") words.push(value.toLowerCase().replace(/\.$/, ""));
        }
      }
    }
  }
  const named = anyOf(words.filter((word) => !/\d/.test(word)));
  return new RegExp(
    `(?<!\\p{L})${named}(?!\\p{L})|(?<![\\d.,])[12]\\d{3}(?![.,]?\\d)|(?<![\\d.,])\\d\\d?[./]\\d\\d?[./]\\d*(?!\\S)`,
    "gu",
  );
}

const CLOCK = /\d\d?:\d\d:[\d.]+(?: ?[ap]m)?|[\d.,]{1,12} ?(?:ms|s|sec\w*)\b/g;
const SMALL = "\\d\\d?(?:st|nd|rd|th|er)?";
const GAP = "(?:[-–—\\s.,/年月日년월일]{1,3}| (?:de|of|to) )";
/** A date's word or year, which `§` stands for, with the days and months around it. */
const DATE = new RegExp(`(?:(?<!\\d)${SMALL}${GAP}){0,4}§(?:${GAP}${SMALL}(?![\\d:])){0,4}`, "g");

/** The same for two texts that differ only in a date or a clock's time. Other numbers stay, since they may be the news. */
export function withoutDates(text: string): string {
  dateWords ??= wordsOfDates();
  const bare = text.toLowerCase().replace(CLOCK, "").replace(dateWords, "§").replace(DATE, " ");
  return bare.replace(/[^\p{L}\d]+/gu, " ");
}
