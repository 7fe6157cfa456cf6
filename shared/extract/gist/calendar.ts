// Ends a calendar, or a list, that links on for ever. Its links are followed only so far past the last page that showed anything new.
import { createHash } from "node:crypto";
import type { Page } from "../../html/page.ts";
import { hostOf } from "../../web/url.ts";
import { DAY_MS, type Dated, dateIn, withoutDates } from "./dates.ts";
import { gistOf } from "./gist.ts";

/** In days. A gap such as a winter's break is crossed by days or weeks, and a longer one by months. */
const HORIZON = { fine: 190, coarse: 3 * 366 };
/** In days from today. Some calendars show something new on each page, such as a random quotation. */
const FURTHEST = { ahead: 10 * 366, back: 30 * 366 };
const MAX_LOOKS = 16;
const MAX_CHARS = 100_000;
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

/** It is new on each page. */
const TOKEN = /(?<=(?:token|nonce|sess\w*|sid|key|hash)=)[^&]+/gi;

/** The same for the links to all days, or to all pages of a list. A post's name or its longer id stays. */
const shapeOf = (url: string): string =>
  withoutDates(
    url.replace(/(?<!\d)(?:[12]\d{5}(?:\d\d)?|\d{9,10}(?:000)?)(?!\d)/g, "").replace(/[/_=&]/g, " "),
  ).replace(/(?<!\d)\d{1,3}(?!\d)|(?<=day|week|month|page|offset|start|skip)\d+/g, "");

function lookOf(page: Page, links: string[], dated: Map<string, Dated>): string | undefined {
  const { blocks, media, isWhole } = page.read(() => gistOf(page, MAX_CHARS));
  if (!isWhole) return undefined;
  const own = new Set(page.document.url.match(/\d+/g)?.map(Number));
  const texts = blocks.map(({ text }) => text);
  // The days of a month, the numbers of a pager, and the page's own number.
  const numbers = new Set(texts.map(Number));
  const isDay = (n: number): boolean =>
    own.has(n) ||
    ((n <= 53 || [...own].some((one) => Math.abs(one - n) < 20)) && (numbers.has(n - 1) || numbers.has(n + 1)));
  const words = texts.map((text) =>
    isDay(Number(text)) ? "" : withoutDates(text).replace(/\d+/g, (n) => (own.has(Number(n)) ? "" : n)),
  );
  const targets = links.map((url) => (dated.has(url) ? shapeOf(url.replace(TOKEN, "")) : url.replace(TOKEN, "")));
  const all = [...new Set([...words, ...targets, ...media.map((url) => url.split("?")[0])])].sort();
  return createHash("sha256").update(all.join("\n")).digest("base64url").slice(0, 8);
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

  const look = lookOf(page, links, dated);
  const isOld = look !== undefined && before?.looks.includes(look) === true;
  const looks = [...(before?.looks ?? []), look ?? ""].slice(-MAX_LOOKS);
  const trail = before && isOld ? before : { looks, day: own.day };
  function isFar(link: string, { day, isCoarse, saysCalendar, isGuess }: Dated): boolean {
    const stride = Math.abs(day - (own as Dated).day);
    const byMonths =
      isCoarse || (!own?.isCoarse && isNeighbour(link) && /^(?:2[89]|3[01])$/.test(`${stride}`) && dated.size < 10);
    if (isOld && Math.abs(day - trail.day) > HORIZON[byMonths ? "coarse" : "fine"]) return true;
    // Only the step across the line is refused, so that a seed beyond it leads on.
    const isOut = (at: number): boolean =>
      at - today > FURTHEST.ahead || (today - at > FURTHEST.back && /[ck]alend/i.test(link));
    return (
      !isGuess && isOut(day) && !isOut((own as Dated).day) && (saysCalendar || (stride <= 31 && isNeighbour(link)))
    );
  }
  const calendar: Calendar = { trail, near: [], far: [] };
  for (const [link, date] of dated) calendar[isFar(link, date) ? "far" : "near"].push(link);
  return calendar;
}
