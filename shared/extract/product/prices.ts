// The prices that a page shows near its product's title, each with how likely it is what the product costs now.
import { amountOf, currencyOf, MONEY } from "./money.ts";
import { type Hit, namesOf, type Stage } from "./stage.ts";

export interface ShownPrice extends Pick<Hit, "distance" | "foreign" | "hidden"> {
  amount: number;
  sign?: string;
  /** It is struck out, or called the former or the list price. */
  former: boolean;
  score: number;
  /** The tags around it. */
  shape: string;
  /** Its cell follows one with a quantity, such as "from 10". */
  isTier: boolean;
}

/** A price with this score can stand with no data to back it. */
export const SURE = 2;

const PRICE = /pri[cz]e|preis|prix|prezzo|pre[cç]i?o|prijs|pris|cena|fiyat|cost|amount|money/i;
const NOW =
  /(?:^|[^a-z])(?:sale|special|final|current|now|new|our|actual|offer|promo|reduced|discounted|selling|main)(?![a-z])/;
const FORMER =
  /(?:^|[^a-z])(?:old|was|before|previous|prev|former|compare|strike\w*|striked|crossed|line-through|rrp|msrp|uvp|list[-_]price|price(?:--|__)list|retail|barre)(?![a-z])|oldprice|listprice|wasprice/;
/** These are former only beside another price. */
const USUAL = /(?:^|[^a-z])(?:regular|original|normal|standard|base)(?![a-z])/;
const OTHER =
  /(?:^|[^a-z])(?:shipping|delivery|saving|savings|save|instal+ments?|monthly|financ\w+|credit|klarna|afterpay|affirm|unit|ppu|warranty|insurance|coupon|bonus|points|excl?|excluding|subtotal|filter|badge|bundle|addon|subscri\w+|member)(?![a-z])/;

const SAYS_FORMER =
  /(?:\b(?:was|rrp|msrp|m\.?r\.?p|srp|uvp|pvpr?|list price|retail(?: price)?|compare at|value|originally|statt|vorher|antes|avant|au lieu de|prima|listino|adviesprijs|van|før|ord\.? ?pris)|старая цена)\W{0,4}$/i;
const SAYS_USUAL = /\b(?:reg(?:ular)?|original|normal|previous)(?: price)?\W{0,4}$/i;
const SAYS_NOW =
  /(?:price|now|only|preis|jetzt|prix|prezzo|precio|preço|prijs|pris|cena|hinta|fiyat|цена|ціна|מחיר|السعر|価格|价格|판매가|giá|harga)\W{0,4}$/i;
const OTHER_BEFORE =
  /(?:\b(?:save|saving|savings|spar(?:en|st)?|ersparnis|[ée]conomi\w+|ahorr\w+|risparmi\w*|discount|over|above|under|orders?(?: of)?|spend|up to|payments? of|instal+ments? of|shipping|delivery|postage|versand\w*|livraison|spedizione|env[ií]o|frete|portes|deposit|dont|dès|\d ?x(?: de)?)|скидка|экономия|выгода|доставка)[\s:]{0,3}$|[+−-]\f?$/i;
const OTHER_AFTER =
  /^\s?(?:\/\s?|per |a |pro |par |al |por |в )(?:mo|meal|day|month|monat|mois|mes|mês|мес|week|wk|kg|\d+ ?(?:g|ml)|l\b|lit|oz|fl|serving|count)|^\s?(?:off\b|discount|shipping|delivery|cashback|rabatt|x ?\d|\+\s|or more)/i;
const NET =
  /^\W{0,3}(?:ex(?:cl?)?\.? ?(?:vat|tax|gst|btw)|ht\b|netto|bez dph|zzgl\.? mwst|sin iva|\+ ?iva|без ндс)|(?:ex(?:cl?)?\.? ?(?:vat|tax)|netto|bez dph)\W{0,3}$/i;
const QUANTITY = /\n(?:\p{L}[\p{L} ]{0,8})?\d{1,4}(?: ?[-–+] ?\d{0,4})?\n$/u;

/** Class names as words: `oldPrice` and `price--old` are alike. */
const wordsOf = (names: string): string => names.replace(/([a-z])(?=[A-Z])/g, "$1-").toLowerCase();

function priceOf(stage: Stage, hit: Hit, buttons: number[], currency: string | undefined): ShownPrice | undefined {
  const { match, at, path, distance, hidden, foreign } = hit;
  const { lead, trail, after, before, bare, cents } = match.groups ?? {};
  const sign = lead ?? trail;
  const near = path.slice(0, 4).map((element) => wordsOf(namesOf(element)));
  const isNamed = near.some((names) => PRICE.test(names));
  if (!sign && !near.slice(0, 2).some((names) => PRICE.test(names))) return undefined;
  const amount = amountOf((after ?? before ?? bare ?? "") + (cents ? `.${cents}` : ""), currencyOf(sign) ?? currency);
  if (!amount) return undefined;

  const { text } = stage.shown;
  const end = at + match[0].length;
  const [left, right] = [text.slice(Math.max(0, at - 40), at), text.slice(end, end + 40)];
  const [lineLeft, lineRight] = [left.slice(left.lastIndexOf("\n") + 1), right.split("\n", 1)[0] ?? ""];
  // A label on the line above counts if it is all of that line.
  const label = lineLeft || (/\n([^\n\d]{1,20})\n$/.exec(left)?.[1] ?? "");
  // The innermost name that says anything decides: an outer one may only say that there is an old price within.
  const telling = near.slice(0, 3).find((names) => NOW.test(names) || FORMER.test(names) || USUAL.test(names)) ?? "";
  const isStruck = path.some(
    ({ name, attribs }) => /^(del|s|strike)$/.test(name) || /line-through/.test(attribs.style ?? ""),
  );
  const former =
    isStruck ||
    (FORMER.test(telling) && !/\b(?:has|with|no)-/.test(telling) && !NOW.test(telling)) ||
    SAYS_FORMER.test(label);
  const weights: [holds: boolean, weight: number][] = [
    [true, 2.6 - Math.log2(1 + (distance < 0 ? -3 * distance : distance) / 250)],
    [isNamed, 2],
    [(buttons[0] ?? Infinity) - distance < 150 && distance <= (buttons[0] ?? 0), 1],
    [NOW.test(telling) || path[1]?.name === "ins" || path[2]?.name === "ins", 1],
    [USUAL.test(telling) || SAYS_USUAL.test(label), -0.8],
    [SAYS_NOW.test(label) && !SAYS_USUAL.test(label), 0.7],
    [lineLeft.length + lineRight.length > 45, -2],
    [near.slice(0, 3).some((names) => OTHER.test(names)), -2.5],
    [OTHER_BEFORE.test(lineLeft || (isNamed ? "" : label)) || OTHER_AFTER.test(lineRight), -4],
    [NET.test(lineRight) || NET.test(label), -1],
    [bare !== undefined, -0.7],
    [former, -5],
    [hidden, -2.5],
    [foreign, -5],
  ];
  const score = weights.reduce((sum, [holds, weight]) => (holds ? sum + weight : sum), 0);
  const shape = `${path.length} ${path.slice(0, 3).map(({ name, attribs }) => `${name}.${attribs.class}`)}`;
  const isTier = path.slice(0, 3).some(({ name }) => name === "td") && QUANTITY.test(left);
  return { amount, sign, former, score, shape, isTier, distance, hidden, foreign };
}

/** The likeliest first. */
export function shownPrices(stage: Stage, buttons: number[], currency?: string): ShownPrice[] {
  const prices = [...stage.hits(MONEY, 1000, 8000)].flatMap((hit) => priceOf(stage, hit, buttons, currency) ?? []);
  // Of two prices side by side that nothing tells apart, the higher is the one from before.
  for (const [at, price] of prices.entries()) {
    const isBeside = (other: ShownPrice): boolean => Math.abs(other.distance - price.distance) < 30;
    const isRival = (other?: ShownPrice): boolean =>
      other !== undefined &&
      isBeside(other) &&
      other.score > price.score - 0.5 &&
      other.amount < price.amount &&
      other.amount > price.amount * 0.4 &&
      other.sign === price.sign;
    if (isRival(prices[at - 1]) || isRival(prices[at + 1])) price.score -= 0.6;
    else if (
      [prices[at - 1], prices[at + 1]].some((other) => other?.former && isBeside(other) && other.amount > price.amount)
    )
      price.score += 1;
    // In a table of prices by quantity, the first is what one costs.
    const above = prices[at - 1];
    if (price.isTier && above?.isTier) price.score = Math.min(price.score, above.score - 0.1);
  }
  return prices.sort((a, b) => b.score - a.score);
}
