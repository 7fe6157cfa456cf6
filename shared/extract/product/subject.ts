// Whether a page is about one product, and is not a list of them, or an article that names a price.
import type { Declarations } from "./declared.ts";
import type { Labelled } from "./labels.ts";
import { type ShownPrice, SURE } from "./prices.ts";
import type { Stage } from "./stage.ts";
import type { State } from "./stock.ts";

const PRODUCT_PATH = /\/(?:produ[ck]\w*|prodott[oi]|produit|p|dp|item|itm|tovar|goods)\/./i;

/** It has a button to buy for each entry, or its first price has others after it that are built just like it. */
function isList(prices: ShownPrice[], { buttons }: State): boolean {
  const [{ distance: start = 0, shape = "" } = {}] = prices;
  const later = prices.filter(
    ({ former, hidden, distance }) => !former && !hidden && distance > start + 60 && distance < start + 2500,
  );
  return buttons.length > 3 || (later.length >= 3 && later.filter((price) => price.shape === shape).length >= 2);
}

export function isProduct(
  { own, count, openGraph }: Declarations,
  stage: Stage,
  prices: ShownPrice[],
  state: State,
  labelled: Labelled,
): boolean {
  const offers = own.flatMap((one) => one.offers);
  // For stars in search results, sites also declare a whole category, or themselves, to be a product.
  if (offers.some(({ count = 1, amounts, inStock }) => count === 1 && (amounts.length || inStock !== undefined)))
    return true;

  const [{ score = 0, distance: priceAt = 0 } = {}] = prices;
  const isPriced = score >= SURE;
  const hasNumber = own.some(({ sku, gtin }) => sku ?? gtin) || Object.values(labelled).some(Boolean);
  const hasButton =
    state.soldOut || state.hasCart || state.buttons.some((at) => at >= 0 && (hasNumber || at < priceAt + 1500));
  const isOffered = openGraph.offers.some(({ amounts, inStock }) => amounts.length || inStock !== undefined);
  const isTagged = isOffered || /(?:^|[:.])product(?:$|\.item)/i.test(stage.shown.meta.get("og:type") ?? "");
  if (isList(prices, state) && !(isTagged && hasNumber)) return false;
  if (isOffered || (own.length && (hasNumber || isTagged || isPriced || offers.length))) return true;
  if (!stage.title || (count > 2 && !own.length && !isTagged)) return false;
  const hasHint = state.inStock !== undefined || PRODUCT_PATH.test(stage.url.pathname);
  if (hasHint && priceAt < 150 && score >= SURE + 1) return true;
  return [isTagged, isPriced, hasButton, hasNumber].filter(Boolean).length > 1;
}
