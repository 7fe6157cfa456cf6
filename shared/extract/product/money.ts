// Amounts of money and their currencies, as shops write them. A shop's `lang` is often not that of its prices, so an
// amount is read by its own shape.
import { anyOf, plainCharacters } from "../values/characters.ts";
import { SEAM } from "./shown.ts";

const CODES = new Set(Intl.supportedValuesOf("currency"));
/** Codes that are also words, or parts of a model's name. */
const WORDS = /^(?:ALL|TOP|CUP|TRY|PEN|GEL|MOP|SOS|BOB|BAM|AMD|RON|MAD|DOP|CVE|X..)$/;
/** In these, three digits after a point may be a fraction. */
const THOUSANDTHS = /^(?:KWD|BHD|OMR|JOD|TND|LYD|IQD)$/;

const pairs = (list: string): [string, string][] =>
  list.split(/,\s+/).flatMap((entry) => {
    const [code = "", ...signs] = entry.split(" ");
    return signs.map((sign): [string, string] => [sign, code]);
  });

const SIGNS = new Map(
  pairs(`EUR € Euro euro euros Eur eur, GBP £, USD US$ U$S, CAD CA$ C$ CDN$, AUD AU$ A$, NZD NZ$,
  HKD HK$, SGD S$, TWD NT$, MXN MX$, BRL R$, INR ₹, RUB ₽, UAH ₴ грн, KZT ₸ тг тенге, PLN zł, CZK Kč, HUF Ft,
  RON lei Lei LEI RON, BGN лв, TRY ₺ TL, ILS ₪ ש"ח, KRW ₩ 원, JPY 円, VND ₫ đ VNĐ, THB ฿ บาท, PHP ₱, IDR Rp, MYR RM,
  NGN ₦, BDT ৳ Tk, GEL ₾, AZN ₼, PEN S/, SAR ر.س ريال SR, AED د.إ درهم Dhs, EGP ج.م جنيه, KWD د.ك KD, KES KSh Ksh,
  RSD din дин, HRK kn Kn, MAD DH MAD`),
);
/** What these signs stand for depends on the country. */
const LOCAL = new Map(
  Object.entries({
    $: "US:USD CA:CAD AU:AUD NZ:NZD MX:MXN CL:CLP AR:ARS CO:COP SG:SGD HK:HKD TW:TWD UY:UYU",
    "¥": "JP:JPY CN:CNY",
    "￥": "JP:JPY CN:CNY",
    元: "CN:CNY TW:TWD",
    kr: "SE:SEK NO:NOK DK:DKK IS:ISK",
    Kr: "SE:SEK NO:NOK DK:DKK IS:ISK",
    ":-": "SE:SEK",
    Rs: "IN:INR PK:PKR LK:LKR NP:NPR",
    "₨": "IN:INR PK:PKR LK:LKR NP:NPR",
    руб: "RU:RUB BY:BYN",
    р: "RU:RUB BY:BYN",
    Fr: "CH:CHF",
    R: "ZA:ZAR",
    تومان: "",
  }),
);

const SIGN = anyOf([...SIGNS.keys(), ...LOCAL.keys()].filter((sign) => sign !== "R"));
const CURRENCY = `(?:${SIGN}|${anyOf([...CODES].filter((code) => !WORDS.test(code)))})`;
const DIGIT = "[0-9٠-٩۰-۹]";
const WHOLE = `${DIGIT}{1,3}(?:(?:[.,'’٬]| )${DIGIT}{3}(?!${DIGIT})|,${DIGIT}{2}(?=,))+|${DIGIT}{1,9}`;
const AMOUNT = `(?:${WHOLE})(?:(?:${SEAM}?[.,٫]${SEAM}?|[.,] |${SEAM})${DIGIT}{2}|[.,]${DIGIT})?(?![.,]?${DIGIT})`;
const LETTER = "A-Za-zÀ-žА-я";
/** The sign is not that of the amount after it, as in `379 $79.99`. */
const UNCLAIMED = `(?!\\s?(?:[A-Z]{0,2}[$£¥₹]${SEAM}?\\d)|\\n${CURRENCY}.?\\d|[ ]€${SEAM}?\\d+[.,]\\d\\d(?!\\s?€))`;

/** An amount with a currency before or after it. One that stands alone on its line has only the group `bare`. */
export const MONEY = new RegExp(
  [
    `(?<![${LETTER}])(?<lead>${CURRENCY}|R(?= ?\\d+[ ,.]\\d\\d))\\.?\\s?(?<after>${AMOUNT})(?!\\s?%)`,
    `(?<![\\w.,/])(?<before>${AMOUNT})(?:[.,][-–]{1,2})?${UNCLAIMED}\\s?(?<trail>${CURRENCY})(?![${LETTER}])(?:${SEAM}?(?<cents>\\d\\d)(?![.,]?\\d|\\s?[%€]))?`,
    `(?<=\\n)(?<bare>${AMOUNT})(?:${SEAM}?[.,][-–]{1,2})?(?=\\n)`,
  ].join("|"),
  "g",
);

/** The ISO 4217 code, unless the sign may mean several in the page's `country`. */
export function currencyOf(written: string | undefined, country?: string): string | undefined {
  const sign = written?.trim() ?? "";
  const local = new RegExp(`\\b${country}:(\\w+)`).exec(LOCAL.get(sign) ?? "")?.[1];
  return local ?? SIGNS.get(sign) ?? (CODES.has(sign.toUpperCase()) ? sign.toUpperCase() : undefined);
}

/** `1.299,00`, `1,299`, `1 299` and `12<sup>99</sup>`. A point before three digits divides thousands. */
export function amountOf(written: string, currency = ""): number | undefined {
  const text = plainCharacters(written).trim();
  const shape = THOUSANDTHS.test(currency) ? /^(.*?)(?:\.(\d{1,3}))?$/s : /^(.*?)(?:(?:\f?[.,٫]\s?|\f)(\d{1,2}))?$/s;
  const [, whole = "", fraction = "0"] = shape.exec(text) ?? [];
  if (!/^(?:\d+|[1-9]\d{0,2}(?:\D\d{2,3})*\D\d{3})$/.test(whole)) return undefined;
  return Number(`${whole.replace(/\D/g, "")}.${fraction}`);
}
