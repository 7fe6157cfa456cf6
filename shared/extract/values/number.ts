// The one number in a text. Whatever could be read in two ways is not read.
import { memoize } from "../../memoize.ts";
import { anyOf, plainCharacters } from "./characters.ts";

export type Numeric = number | bigint;

const MAX_DIGITS = 1000;
const MACHINE = /^([-+]?)(\d*)(?:\.(\d+))?(?:e([-+]?\d+))?$/i;
const NARROW_SPACES = "\u00a0\u202f\u2009";
/** These divide thousands wherever they are used at all. The last is Arabic. */
const ALWAYS_GROUPS = `${NARROW_SPACES}'’\u066c`;
const ARABIC_POINT = "\u066b";
const CURRENCY = `(?:\\p{L}{0,4}\\p{Sc}\\p{L}{0,3}|${anyOf([...Intl.supportedValuesOf("currency"), "kr", "R", "Rp", "Rs", "RM", "Fr", "S/"])}\\.?)`;
const MINUS = "[-\u2010-\u2013\u2212]";
/** A hyphen after a word, as in `SKU-5`, or between spaces, as in `Tea - 5`, is no sign. */
const NEGATIVE = new RegExp(
  `(?:^|[^\\p{L}\\p{M}])(?:${MINUS}(?:${CURRENCY}\\s?)?|${CURRENCY}${MINUS}\\s?)$|\u2212\\s?(?:${CURRENCY}\\s?)?$`,
  "u",
);
/** A dash that stands apart at the start may be a bullet or a sign. */
const LOOSE_DASH = new RegExp(`^${MINUS}\\s+(?:${CURRENCY}\\s?)?$`, "u");
/** Fractions such as ½ anywhere, and raised digits that go on from the number, as in 10² or 12⁹⁹. */
const OTHER_DIGITS = /[¼-¾\u2150-\u215f]|\d[.,]?\p{No}/u;
const MAGNITUDES =
  "dozen hundred thousand million billion trillion millions billions bn mn mln Tsd lakh lakhs crore crores " +
  "百 千 万 萬 億 亿 만 억";
/** These may be units, as in `5 m` and `2700 K`, but not of money or of an audience. A small `k` is never one. */
const LETTER_MAGNITUDE = /^\s?(?:[kmb]|mm|mil)(?![\p{L}\p{M}²³])/iu;
const AUDIENCE = /^\s?\w+\+? (?:views|followers|subscribers|likes|downloads|users|members|reviews|ratings|sold)\b/i;

interface Style {
  /** Splits digits and signs into the whole part, the fraction and the exponent. */
  shape: RegExp;
  points: string;
  /** Groups of two before the last, as in 12,34,567. */
  inPairs: boolean;
  /** What follows a number that is not all there, such as the `k` of `1.2k`. */
  magnitude(): RegExp;
}

function magnitudeIn(locale: string): RegExp {
  const [apart, attached] = [MAGNITUDES.split(" "), ["k", "K", "M", "B"]];
  for (const compactDisplay of ["short", "long"] as const) {
    const format = new Intl.NumberFormat(locale, { notation: "compact", compactDisplay });
    for (let power = 3; power <= 12; power++) {
      for (const factor of [1, 1.5, 2, 5]) {
        const parts = format.formatToParts(factor * 10 ** power);
        const word = parts.find(({ type }) => type === "compact")?.value;
        const isApart = parts.some(({ type }) => type === "literal");
        if (word) (isApart ? apart : attached).push(plainCharacters(word).replace(/\.$/, ""));
      }
    }
  }
  const capitals = apart.filter((word) => word.length > 2).map((word) => word.charAt(0).toUpperCase() + word.slice(1));
  // 千克 and its kin are units: the kilogram, the kilometre.
  const end = "(?:(?<=[\\p{sc=Han}\\p{sc=Hangul}])(?<!千(?=[克米瓦卡焦]))|(?![\\p{L}\\p{M}]))";
  return new RegExp(`^(?:\\s?${anyOf([...apart, ...capitals])}|${anyOf(attached)})${end}`, "u");
}

const styleOf = memoize((locale): Style => {
  // Some locales write money with other signs than plain numbers.
  const samples = [{}, { style: "currency", currency: "EUR" } as const].map((options) =>
    new Intl.NumberFormat(locale, { ...options, numberingSystem: "latn" }).formatToParts(1234567.5),
  );
  const signs = (kind: string): string =>
    samples.flatMap((parts) => parts.flatMap(({ type, value }) => (type === kind ? value : []))).join("");
  const points = signs("decimal") + ARABIC_POINT;
  // In English, `2 100` is as likely two numbers as one.
  const space = points.includes(",") || /\s/.test(signs("group")) ? " " : "";
  const groups = signs("group") + ALWAYS_GROUPS + space;
  let magnitude: RegExp | undefined;
  return {
    shape: new RegExp(`^([\\d${groups}]*)(?:[${points}](\\d+))?(?:[eE]([-+\u2212]?\\d+))?$`),
    points,
    inPairs: samples.some((parts) => parts[0]?.value === "12" || parts.some(({ value }) => value === "34")),
    magnitude: () => (magnitude ??= magnitudeIn(locale)),
  };
});

/** An integer beyond 2^53 keeps its digits. */
function numberOf(negative: boolean, whole: string, fraction = "", exponent?: string): Numeric | undefined {
  if (whole.length > MAX_DIGITS || !(whole || fraction)) return undefined;
  const sign = negative ? "-" : "";
  const value = Number(`${sign}${whole}.${fraction}e${exponent ?? 0}`);
  if (!exponent && !/[1-9]/.test(fraction) && !Number.isSafeInteger(value)) return BigInt(sign + whole);
  return Number.isFinite(value) ? value + 0 : undefined;
}

/** A text that is nothing but a number as programs write it. */
export function machineNumber(text: string): Numeric | undefined {
  const [all, sign, whole = "", fraction, exponent] = MACHINE.exec(text) ?? [];
  return all ? numberOf(sign === "-", whole, fraction, exponent) : undefined;
}

function isGrouped(whole: string, inPairs: boolean): boolean {
  const even = whole.replace(/\s/g, " ");
  if (/^\d*$|^[1-9]\d{0,2}(\D)\d{3}(?:\1\d{3})*$/.test(even)) return true;
  return inPairs && /^[1-9]\d?(\D)(?:\d\d\1)+\d{3}$/.test(even);
}

/** The number in a text that people wrote, by the signs of a locale. */
export function readNumber(written: string, locale: string): Numeric | undefined {
  const text = plainCharacters(written);
  const style = styleOf(locale);
  let start = text.search(/\d/);
  if (start < 0 || OTHER_DIGITS.test(text)) return undefined;
  let end = text.length;
  while (!/\d/.test(text.charAt(end - 1))) end--;
  // `$.99` has a point, and `Rs.99` has not.
  if (/(?:^|[^\p{L}\p{M}.,])[.,\u066b]$/u.test(text.slice(Math.max(0, start - 3), start))) start--;

  const [before, after] = [text.slice(Math.max(0, start - 16), start), text.slice(end, end + 24)];
  const [all, whole = "", fraction, exponent] = style.shape.exec(text.slice(start, end)) ?? [];
  if (!all || !isGrouped(whole, style.inPairs || /₹|Rs|INR/.test(before))) return undefined;
  // `2e3` may be a part's number.
  if (exponent && /^\d+$/.test(exponent) && !fraction && (before || after)) return undefined;
  if (/^\s?\p{L}/u.test(after) && style.magnitude().test(after)) return undefined;
  const isUnitless = /\p{Sc}\s?$/u.test(before) || AUDIENCE.test(after) || /^\sk/.test(after);
  if (isUnitless && LETTER_MAGNITUDE.test(after)) return undefined;
  const negative = NEGATIVE.test(before);
  // Accountants write a loss as `5-` or `($5)`.
  const mayBeLoss = /^[-\u2212]$/.test(after) || (/^\(.*\)$/.test(text) && /\p{Sc}/u.test(text));
  if (!negative && (mayBeLoss || LOOSE_DASH.test(before))) return undefined;
  return numberOf(negative, whole.replace(/\D/g, ""), fraction, exponent?.replace("\u2212", "-"));
}

/** The number in a text from JSON or a header, whose point is a dot in any locale. */
export function readMachineNumber(text: string, locale: string): Numeric | undefined {
  const plain = machineNumber(text);
  if (plain !== undefined) return plain;
  const number = readNumber(text, "en");
  // `1,299 €` and `1.299 €` are no machine's form, and German reads each the other way round.
  const isDoubtful = /^\D*[1-9]\d{0,2}[.,]\d{3}\D*$/.test(text) && styleOf(locale).points.includes(",");
  return isDoubtful ? undefined : number;
}
