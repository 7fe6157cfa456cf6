// What a product costs now, from the offers that its page declares and the prices that it shows.
import type { Offer } from "./declared.ts";
import { currencyOf } from "./money.ts";
import { type ShownPrice, SURE } from "./prices.ts";
import type { Shown } from "./shown.ts";
import type { Stage } from "./stage.ts";

const SCRIPTED_CURRENCY = /urrency(?:_?[cC]ode)?["']?\s?[:=]\s?(?:\{"active":)?["']([A-Z]{3})["']/g;

function priceOf(lists: Offer[][], shown: ShownPrice[]): { amount?: number; offer?: Offer; seen?: ShownPrice } {
  const offers = lists.flat().filter(({ amounts }) => amounts.length);
  const offerOf = ({ amount }: ShownPrice): Offer | undefined => offers.find(({ amounts }) => amounts.includes(amount));
  const [best] = shown;
  const isFree = !offers.length && lists.flat().some(({ isZero }) => isZero);
  const sure = best && best.score >= SURE && (!isFree || best.distance < 100) ? best : undefined;
  const struck = shown.filter(
    ({ former, foreign, hidden, distance }) =>
      former && !foreign && !hidden && Math.abs(distance - (sure?.distance ?? 0)) < 150,
  );
  const isOutdated = ({ amount }: ShownPrice): boolean =>
    sure !== undefined && sure.amount < amount && struck.some((one) => one.amount === amount);
  const backed = shown.find((one) => offerOf(one) && !one.foreign && !isOutdated(one));
  if (backed) return { amount: backed.amount, offer: offerOf(backed), seen: backed };
  // Data may hold the price before a sale, before tax or in cents. It is right where a script has yet to show it.
  const ratio = (sure?.amount ?? 0) / (offers[0]?.amounts[0] ?? 1);
  const isOtherForm = Math.abs(ratio - 0.01) < 1e-9 || (ratio > 1.04 && ratio < 1.28) || (sure?.score ?? 0) > SURE + 3;
  if (sure && (!offers.length || struck.some(offerOf) || isOtherForm)) return { amount: sure.amount, seen: sure };

  const first = lists.map((list) => list.filter(({ amounts }) => amounts.length)).find((list) => list.length) ?? [];
  const available = first.filter(({ inStock }) => inStock !== false);
  const alike = (available.length ? available : first).filter(({ currency }, _, [one]) => currency === one?.currency);
  const [offer] = alike.sort((a, b) => (a.amounts[0] ?? 0) - (b.amounts[0] ?? 0));
  // With two readings, `12.500` is known only where the page shows it.
  return { amount: offer?.amounts.length === 1 ? offer.amounts[0] : undefined, offer };
}

/** Of a national domain, else of the page's language, unless many countries speak that. */
function countryOf({ hostname }: URL, locale: string): string | undefined {
  const domain = /\.(?!io|co$|tv|me|ai)([a-z]{2})$/.exec(hostname)?.[1]?.toUpperCase();
  const tag = new Intl.Locale(locale);
  return domain ?? tag.region ?? (/^(?:en|es|pt|fr)$/.test(tag.language) ? undefined : tag.maximize().region);
}

/** The one currency that the page's scripts name. */
function scriptedCurrency({ scripts, markup }: Shown): string | undefined {
  const named = scripts.flatMap((script) =>
    [...markup.textOf(script).matchAll(SCRIPTED_CURRENCY)].map(([, code]) => code),
  );
  return new Set(named).size === 1 ? currencyOf(named[0]) : undefined;
}

export const declaredCurrency = (lists: Offer[][]): string | undefined =>
  lists
    .flat()
    .map(({ currency }) => currencyOf(currency))
    .find(Boolean);

/** `lists` has the offers of each notation, the most trusted first. */
export function costOf(
  lists: Offer[][],
  prices: ShownPrice[],
  { shown, url }: Stage,
  locale: string,
): { price?: number; currency?: string } {
  const { amount, offer, seen } = priceOf(lists, prices);
  if (amount === undefined) return {};
  const named =
    currencyOf(offer?.currency) ?? currencyOf(seen?.sign) ?? declaredCurrency(lists) ?? scriptedCurrency(shown);
  return { price: amount, currency: named ?? currencyOf(seen?.sign, countryOf(url, locale)) };
}
