// The time of day in a text, and its offset.
import { memoize } from "../../memoize.ts";
import { calendarOf } from "./calendar.ts";
import { anyOf } from "./characters.ts";

const OFFSET = "([-+\u2212]) ?(\\d\\d?)(?:[:.]?(\\d\\d))?(?!\\d)";
const NAMED_OFFSET = new RegExp(`(?<![a-z])(?:utc|gmt)(?: ?${OFFSET}|(?![a-z]))`, "gu");
/** The `3-` of `3-5 pm`. A number after a month's name, as in `March 3 - 5 pm`, is a day. */
const SPAN_START = /(?:[,|@]|\d{4}|\bfrom|\bat|^) ?\b\d\d? ?(?:[-–—]|to|until) ?$/;
/** Words that move a time to the other half of the day, and that `Intl` does not teach. */
const OTHER_PERIOD =
  /^(?:p\b| ?(?:in the (?:afternoon|evening)|at night|tonight|abends|nachmittags|du soir|de la (?:tarde|noche)))/;

const two = (value: number | string): string => String(value).padStart(2, "0");

const patternsOf = memoize((locale) => {
  const { periods, dottedTime } = calendarOf(locale);
  const names = [...periods.keys()];
  // The German `am` means "on the".
  const period = `${anyOf(names)}(?![\\p{sc=Latn}\\p{M}])${locale.startsWith("de") ? "(?<!am(?= \\d))" : ""}`;
  const leading = anyOf(names.filter((name) => !/^[ap]\.? ?m$/.test(name) || /^(ko|zh|ja|ta|kn)\b/.test(locale)));
  const clock = "(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d{1,9}))?)?(?!\\d)";
  const offset = `(?:(z)(?![a-z])| ?${OFFSET}(?![-./]?\\d|[ .-]?\\p{L}{3,}\\.?[ -]\\d))?`;
  const dotted = `(?<![\\d.])(\\d\\d?)\\.(\\d\\d)(?:\\.(\\d\\d))?(?!\\d)${dottedTime ? "" : `(?= ?(?:uhr|${period}))`}`;
  return {
    clock: new RegExp(
      `(?:(?<=\\d)t|(?<!\\p{sc=Latn})(${leading})\\.? ?|(?<![\\d:+]))${clock}(?: ?(${period})\\.?)?${offset}`,
      "gu",
    ),
    others: [
      new RegExp(dotted, "gu"),
      /(?<!\d)(\d\d?) ?(?:h|時|时|点|시|นาฬิกา) ?(\d\d?)(?!\d)(?: ?(?:min|分|분|นาที)(?: ?(\d\d?)(?!\d))?)?/gu,
      /(?<![\d.:])(\d\d?)(?= ?(?:uhr|[ap]\.?m(?![a-z]| \d)))/gu,
    ],
  };
});

function offsetOf(sign: string, hours: string, minutes = "00"): string | undefined {
  return Number(hours) > 14 || Number(minutes) > 59 ? undefined : `${sign === "+" ? "+" : "-"}${two(hours)}:${minutes}`;
}

/** What a text says of the time. An entry is undefined where that is no real time or offset. */
export interface Times {
  clocks: (string | undefined)[];
  offsets: (string | undefined)[];
}

/** Takes the times that are written with colons out of a folded text, and returns the rest. */
export function takeTimes(text: string, locale: string, { clocks, offsets }: Times): string {
  const { periods } = calendarOf(locale);
  const unzoned = text.replace(NAMED_OFFSET, (_, sign, hours, minutes) => {
    offsets.push(sign ? offsetOf(sign, hours, minutes) : "Z");
    return " ";
  });
  return unzoned.replace(patternsOf(locale).clock, (all: string, ...groups: (string | undefined)[]) => {
    const [leading, hours, minutes = "", seconds, fraction, trailing, utc, sign, offsetHours = "", offsetMinutes] =
      groups;
    const covered = periods.get(leading ?? trailing ?? "");
    const written = Number(hours);
    const choices = !covered || written > 12 ? [written] : [written % 12, (written % 12) + 12];
    const hour = choices.find((choice) => choice < 24 && (covered?.has(choice) ?? true));
    const isReal = hour !== undefined && Number(minutes) < 60 && Number(seconds ?? 0) < 60;
    const at = groups.at(-2) as unknown as number;
    const [before, after] = [unzoned.slice(Math.max(0, at - 16), at), unzoned.slice(at + all.length).slice(0, 24)];
    // `10:00-12:00` is a span of time, not a time with an offset.
    const mayBeSpan = !seconds || /^(?::\d| ?[ap]\.?m\b)/.test(after) || / [-\u2212] /.test(all);
    const isSpan =
      (sign !== undefined && sign !== "+" && mayBeSpan && !all.startsWith("t") && !/\d{4}$/.test(all)) ||
      (trailing !== undefined && SPAN_START.test(before));
    const isHalfRead = !covered && written <= 12 && OTHER_PERIOD.test(after);
    const rest = `${minutes}:${seconds ?? "00"}${fraction ? `.${fraction}` : ""}`;
    clocks.push(isReal && !isSpan && !isHalfRead ? `${two(hour)}:${rest}` : undefined);
    if (utc || sign) offsets.push(sign ? offsetOf(sign, offsetHours, offsetMinutes) : "Z");
    return " ";
  });
}

/** Respells `15.04`, `15 h 04` and `3 pm` with colons. They look like parts of a date, so that is taken out first. */
export function withColons(text: string, locale: string): string {
  const respell = (_: string, hours: string, minutes: unknown, seconds: unknown): string =>
    typeof minutes !== "string"
      ? `${hours}:00`
      : `${hours}:${two(minutes)}${seconds ? `:${two(String(seconds))}` : ""}`;
  return patternsOf(locale).others.reduce((rest, pattern) => rest.replace(pattern, respell), text);
}
