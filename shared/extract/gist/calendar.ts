// Ends a calendar, or a list, that links on for ever. Its links are followed only so far past the last page that showed anything new.
import type { Page } from "../../html/page.ts";
import { hostOf } from "../../web/url.ts";
import { DAY_MS, type Dated, dateIn, withoutDates } from "./dates.ts";
import { lookOf, withoutTokens } from "./look.ts";

/** In days. The gap between two yearly events is crossed by days or weeks, and a dormant archive's by months. */
const HORIZON = { fine: 380, ahead: 3 * 366, back: 10 * 366 };
/** However long a page's steps are, so many are taken. */
const MIN_STEPS = 10;
const MOST_DAYS = 18;
/** In days from today. Some calendars show something new on each page, such as a random quotation. */
const FURTHEST = { ahead: 10 * 366, back: 60 * 366 };
const MAX_LOOKS = 16;
const FILE = /\.(?!html?|php|aspx?|jsp|cgi|ics)[a-z]\w{1,3}$/i;

/** What the pages of a calendar that led to a link have shown. */
export interface Trail {
  /** Hashes of the latest that differed in more than their dates. */
  looks: string[];
  /** The date of the last of those, in days since 1970. */
  day: number;
}

export interface Calendar {
  trail: Trail;
  /** Its links to other dates: those to follow, and those that lie too far out. */
  near: string[];
  far: string[];
}

/** The same for the links to all days, or to all pages of a list. A post's name or its longer id stays. */
const shapeOf = (url: string): string =>
  withoutDates(
    url.replace(/(?<!\d)(?:[12]\d{5}(?:\d\d)?|\d{9,10}(?:000)?)(?!\d)/g, "").replace(/[/_=&]/g, " "),
  ).replace(/(?<!\d)\d{1,3}(?!\d)|(?<=day|week|month|page|offset|start|skip) ?\d+| /g, "");

/** The days that a month picks out by its links. Most months link to all their days, to each week, or to none. */
function pickedDays(own: Dated, dated: Dated[], today: number): string {
  const offsets = dated.flatMap(({ day, isCoarse }) => (isCoarse || Math.abs(day - today) < 2 ? [] : day - own.day));
  const days = [...new Set(offsets)].filter((offset) => offset > 1 && offset <= 31).sort((a, b) => a - b);
  const isWeekly = days.length > 2 && new Set(days.map((offset) => offset % 7)).size === 1;
  return own.isCoarse && !own.isGuess && days.length < MOST_DAYS && !isWeekly ? days.join() : "";
}

/** Undefined for a page that is no part of a calendar. `before` is the trail that led to it. */
export function calendarIn(page: Page, links: string[], now: number, before?: Trail): Calendar | undefined {
  const { url } = page.document;
  const today = Math.floor(now / DAY_MS);
  const own = dateIn(url, today);
  if (!own) return undefined;
  const dated = new Map<string, Dated>();
  for (const link of links) {
    const date = hostOf(link) === hostOf(url) && !FILE.test(link) && dateIn(link, today);
    if (date) dated.set(link, date);
  }
  // A blog's posts have dates too, and each has a name of its own.
  const formOf = (one: string): string =>
    one.replace(/-?\d+|\b(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*/gi, "");
  const isNeighbour = (link: string): boolean => link !== url && formOf(link) === formOf(url);
  if (!before && !own.saysCalendar && ![...dated.keys()].some(isNeighbour)) return undefined;

  const targets = links.map((link) => (dated.has(link) ? shapeOf(withoutTokens(link)) : withoutTokens(link)));
  const look = lookOf(page, [...targets, pickedDays(own, [...dated.values()], today)]);
  const isOld = before?.looks.includes(look) === true;
  const strides = [...dated].flatMap(([link, { day }]) => (isNeighbour(link) && Math.abs(day - own.day)) || []);
  const step = strides.length ? strides.reduce((least, one) => Math.min(least, one)) : 0;
  const looks = [...(before?.looks ?? []), look].slice(-MAX_LOOKS);
  const trail = before && isOld ? before : { looks, day: own.day };
  function isFar(link: string, { day, isCoarse, saysCalendar, isGuess }: Dated): boolean {
    const stride = Math.abs(day - (own as Dated).day);
    const byMonths =
      isCoarse || (!own?.isCoarse && isNeighbour(link) && /^(?:2[89]|3[01])$/.test(`${stride}`) && dated.size < 10);
    const horizon = byMonths ? HORIZON[day < trail.day && !isGuess ? "back" : "ahead"] : HORIZON.fine;
    if (isOld && Math.abs(day - trail.day) > Math.max(horizon, isNeighbour(link) ? step * MIN_STEPS : 0)) return true;
    if (isGuess || step > 31) return false;
    // Only the step across the line is refused, so that a seed beyond it leads on.
    const isOut = (at: number): boolean =>
      at - today > FURTHEST.ahead || (today - at > FURTHEST.back && /[ck]alend/i.test(link));
    return isOut(day) && !isOut((own as Dated).day) && (saysCalendar || (stride <= 31 && isNeighbour(link)));
  }
  const calendar: Calendar = { trail, near: [], far: [] };
  for (const [link, date] of dated) calendar[isFar(link, date) ? "far" : "near"].push(link);
  return calendar;
}
