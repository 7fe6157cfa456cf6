// The one product that a page is about. Its data for programs is checked against what it shows to people.
import { IMAGE_ATTRIBUTES } from "../../html/syntax/references.ts";
import type { Markup } from "../fields/css.ts";
import { costOf, declaredCurrency } from "./cost.ts";
import { agreed, type Declared, declarationsOf, type Offer } from "./declared.ts";
import { brandOf, type Labelled, labelledOf } from "./labels.ts";
import { shownPrices } from "./prices.ts";
import { Shown } from "./shown.ts";
import { Stage } from "./stage.ts";
import { type State, stateOf } from "./stock.ts";
import { isProduct } from "./subject.ts";

export interface Product {
  name: string | null;
  price: number | null;
  currency: string | null;
  sku: string | null;
  gtin: string | null;
  brand: string | null;
  inStock: boolean | null;
  image: string | null;
  description: string | null;
}

/** Where the address chooses a variant, only its offer counts. */
function offersOf({ offers }: Declared, url: URL): Offer[] {
  const isChosen = (offer: Offer): boolean => {
    const wanted = [...(URL.parse(offer.url ?? "", url.href)?.searchParams ?? [])];
    return (
      offer.url !== undefined &&
      wanted.length > 0 &&
      wanted.every(([name, value]) => url.searchParams.get(name) === value)
    );
  };
  const chosen = url.search ? offers.filter(isChosen) : [];
  return chosen.length ? chosen : offers;
}

/** Data may be stale, or about one size alone. Where the page says otherwise, only a plain "sold out" is believed. */
function stockOf(lists: Offer[][], state: State): boolean | undefined {
  const stocks = lists.map((list) => list.flatMap(({ inStock }) => inStock ?? [])).find((list) => list.length);
  const declared = stocks?.includes(true);
  if (state.soldOut) return false;
  return declared === undefined || state.inStock === undefined || declared === state.inStock
    ? (declared ?? state.inStock)
    : undefined;
}

/** The declared image, else the first that has the product's name. */
function imageOf(declared: string | undefined, { images, markup }: Shown, name: string): string | undefined {
  const shown = declared ? undefined : images.find(({ attribs: { alt = "" } }) => name && alt.trim().startsWith(name));
  // A lazy image's `src` is a placeholder, so it comes last.
  const written = declared ?? IMAGE_ATTRIBUTES.map((key) => shown?.attribs[key]).findLast(Boolean);
  const url = written ? URL.parse(written, markup.base) : null;
  return url && /^https?:$/.test(url.protocol) ? url.href : undefined;
}

/** Its digits, if they are so many as a GTIN has and the last one checks the others. */
function gtinOf(written: string | undefined): string | undefined {
  const digits = written?.replace(/[\s-]/g, "") ?? "";
  const sum = [...digits].reverse().reduce((total, digit, at) => total + Number(digit) * (at % 2 ? 3 : 1), 0);
  return /^(?:\d{8}|\d{12,14})$/.test(digits) && sum % 10 === 0 && sum > 0 ? digits : undefined;
}

/** What the page labels as the product's number comes first, since its data often holds a key of the shop's database. */
function skuOf(
  sources: Declared[],
  offers: Offer[],
  { sku, code, bare, model }: Labelled,
  { text }: Shown,
): string | undefined {
  const tidy = (value: string | undefined): string | undefined =>
    value?.replace(/^(?:sku|mpn|art\.?-?nr\.?)\s?[:#]\s?/i, "");
  const isChosen =
    offers.length === 1 && sources.some((one) => one.offers.length > 1 && one.offers.includes(offers[0] as Offer));
  if (isChosen && offers[0]?.sku) return offers[0].sku;
  const declared = tidy(sources.find((one) => one.sku)?.sku ?? agreed(offers, "sku"));
  // WooCommerce declares the number of the post where it shows that there is no SKU.
  if (!sku && /^\d+$/.test(declared ?? "") && /\bSKU:\s?N\/A\b/.test(text)) return undefined;
  const isShown = declared !== undefined && text.includes(declared);
  if (isShown && (!sku || sku.distance > 1500)) return declared;
  const id = sources.map((one) => tidy(one.id)).find((value) => value && /^\S*\d\S*$/.test(value));
  return sku?.value ?? bare?.value ?? declared ?? code?.value ?? id ?? model?.value;
}

/** Undefined unless the page is about one product. */
export function productOf(markup: Markup, url: string, locale: string): Product | undefined {
  const shown = new Shown(markup);
  const declarations = declarationsOf(shown);
  const { own, openGraph } = declarations;
  const sources = [...own, openGraph];
  const first = (key: Exclude<keyof Declared, "offers">): string | undefined => sources.find((one) => one[key])?.[key];
  const stage = new Stage(shown, url, first("name"));
  const lists = sources.map((source) => offersOf(source, stage.url));
  const offers = lists.find((list) => list.length) ?? [];
  const [state, labelled] = [stateOf(stage), labelledOf(stage)];
  const prices = shownPrices(stage, state.buttons, declaredCurrency(lists));
  if (!isProduct(declarations, stage, prices, state, labelled)) return undefined;

  const { price, currency } = costOf(lists, prices, stage, locale);
  const name = first("name") ?? stage.title?.text ?? shown.meta.get("og:title");
  return {
    name: name ?? null,
    price: price ?? null,
    currency: currency ?? null,
    sku: skuOf(sources, offers, labelled, shown) ?? null,
    gtin: [first("gtin"), agreed(offers, "gtin"), labelled.gtin?.value].map(gtinOf).find(Boolean) ?? null,
    brand: first("brand") ?? brandOf(stage) ?? null,
    inStock: stockOf(lists, state) ?? null,
    image: imageOf(first("image"), shown, name ?? "") ?? null,
    description: first("description") ?? null,
  };
}
