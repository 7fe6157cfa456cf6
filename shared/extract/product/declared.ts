// What a page tells programs of its products: in JSON-LD, in microdata and in Open Graph's tags.
import { decodeHTML } from "entities/decode";
import { jsonLdOf } from "../fields/jsonld.ts";
import { microdataOf } from "../fields/microdata.ts";
import { bare, isThing, type Thing, type Things, thingsIn, typesOf } from "../fields/things.ts";
import { amountOf } from "./money.ts";
import { likeness, oneLine, type Shown } from "./shown.ts";

export interface Offer {
  /** The readings of its price: `1.299` has two. */
  amounts: number[];
  currency?: string;
  inStock?: boolean;
  sku?: string;
  gtin?: string;
  url?: string;
  /** It sums up so many others. */
  count?: number;
  /** Its price is 0, which may mean free, or on request. */
  isZero?: boolean;
}

export interface Declared {
  name?: string;
  sku?: string;
  /** A number of the maker's or of the shop's, which may serve as the SKU. */
  id?: string;
  gtin?: string;
  brand?: string;
  image?: string;
  description?: string;
  url?: string;
  offers: Offer[];
}

const PRODUCT = /^(?:(?:individual)?product(?:group|model)?|someproducts|vehicle|car|motorcycle)$/;
/** These are products where they are offered. */
const SOLD = /^(?:book|videogame|softwareapplication|movie|musicalbum)$/;
/** What leads from a page to its subject. */
const SUBJECTS = ["mainEntity", "about", "object", "itemOffered"];
const MAX_PRODUCTS = 200;

/** Sites write `SKU`, `productId` and `Price` too. */
function get(thing: Thing, ...keys: string[]): unknown[] {
  const own = Object.keys(thing);
  return keys.flatMap((key) => own.filter((one) => one.toLowerCase() === key).flatMap((one) => thing[one]));
}

function textOf(values: unknown[], ...inner: string[]): string | undefined {
  for (const value of values) {
    const text = isThing(value) ? textOf(get(value, ...inner, "@value")) : oneLine(String(value ?? ""));
    if (text && !/^(?:null|undefined|none|n\/?a|false|-|0)$/i.test(text)) return text;
  }
  return undefined;
}

export function stockOf(written: string | undefined): boolean | undefined {
  const word = bare(written ?? "").replace(/[\s_-]/g, "");
  if (/^(?:outofstock|oos|soldout|discontinued|unavailable|notavailable|reserved)$/.test(word)) return false;
  return (
    /^(?:instock|instoreonly|onlineonly|limitedavailability|available|availablefororder|madetoorder)$/.test(word) ||
    undefined
  );
}

function amountsOf(written: string | undefined, currency?: string): number[] {
  const text = written ?? "";
  const plain = /^\d+(?:\.\d+)?$/.test(text) ? Number(text) : undefined;
  const [only, other] = new Set(text.match(/\d(?:[\d.,'’ ]*\d)?/g));
  const grouped = only && !other ? amountOf(only, currency) : undefined;
  // `24.990` is against the standard as a price in pesos, and yet common.
  return [...new Set([plain, grouped])].filter((amount): amount is number => amount !== undefined && amount > 0);
}

const GTINS = ["gtin", "gtin13", "gtin12", "gtin14", "gtin8", "ean", "upc", "isbn"];

function offersOf(holder: Thing, depth = 0): Offer[] {
  const offers = thingsIn(get(holder, "offers", "offer", "offerdetails"));
  // Microdata often has the price on the product itself.
  return (offers.length || depth ? offers : [holder]).flatMap((offer) => {
    const nested = depth < 2 && offer !== holder ? offersOf(offer, depth + 1) : [];
    const current = thingsIn(get(offer, "pricespecification")).filter(
      (part) => !/list|strike|msrp|srp/i.test(textOf(get(part, "pricetype")) ?? "") && !part.validForMemberTier,
    );
    const [priced = offer] = [offer, ...current].filter((one) => textOf(get(one, "price", "lowprice")));
    const currency = textOf([priced, offer].flatMap((one) => get(one, "pricecurrency", "currency")));
    const own: Offer = {
      amounts: amountsOf(textOf(get(priced, "price", "lowprice")), currency),
      isZero: get(priced, "price").some((price) => /^0[.,]?0*$/.test(String(price))),
      currency,
      inStock: stockOf(textOf(get(offer, "availability"), "@id")),
      sku: textOf(get(offer, "sku")),
      gtin: textOf(get(offer, ...GTINS)),
      url: textOf(get(offer, "url")),
      count: Number(textOf(get(offer, "offercount"))) || undefined,
    };
    if (nested.some(({ amounts }) => amounts.length))
      return nested.map((one) => ({ ...one, currency: one.currency ?? currency }));
    return own.amounts.length || own.isZero || own.inStock !== undefined || own.sku ? [own] : [];
  });
}

const withoutTags = (text: string | undefined): string | undefined =>
  text && /<\/?[a-z][^<>]*>/i.test(text)
    ? oneLine(
        decodeHTML(
          text
            .replace(/<(style|script)\b.*?(?:<\/\1>|$)|<\/?(?:b|i|em|strong|span|a)\b[^<>]*>/gi, "")
            .replace(/<[^<>]*>/g, " "),
        ),
      ) || undefined
    : text;

function declaredOf(thing: Thing): Declared {
  const variants = thingsIn(get(thing, "hasvariant")).slice(0, MAX_PRODUCTS).map(declaredOf);
  const ofVariants = variants.flatMap(({ offers, sku, gtin, url }) =>
    offers.map((offer) => ({ ...offer, sku: offer.sku ?? sku, gtin: offer.gtin ?? gtin, url: offer.url ?? url })),
  );
  return {
    name: withoutTags(textOf(get(thing, "name"))) ?? variants[0]?.name,
    sku: textOf(get(thing, "sku")),
    id: textOf(get(thing, "productid", "mpn", "identifier")),
    gtin: textOf(get(thing, ...GTINS)),
    brand: textOf(get(thing, "brand", "manufacturer"), "name") ?? variants[0]?.brand,
    image: textOf(get(thing, "image"), "url", "contenturl") ?? variants[0]?.image,
    description: withoutTags(textOf(get(thing, "description"))) ?? variants[0]?.description,
    url: textOf(get(thing, "url")),
    offers: ofVariants.length ? ofVariants : offersOf(thing),
  };
}

/** Those in a list, in a review or among another's accessories are not what the page is about. */
function productsIn({ outermost, whole }: Things): Declared[] {
  const subjects = outermost.flatMap((thing) => [thing, ...thingsIn(SUBJECTS.map((key) => thing[key]))]);
  const products = subjects.filter((thing) =>
    typesOf(thing).some((type) => PRODUCT.test(type) || (SOLD.test(type) && thing.offers)),
  );
  const found = products.slice(0, MAX_PRODUCTS).map((thing) => declaredOf(whole(thing)));
  // A page's markup may close the product before its one offer.
  const loose = outermost.filter((thing) => /^(aggregate)?offer$/.test(typesOf(thing).join()));
  if (found.length === 1 && loose.length === 1 && !found[0]?.offers.length)
    found[0]?.offers.push(...offersOf({ offers: loose }));
  return found;
}

/** The value that all who have one agree on. */
export function agreed(all: (Offer | Declared)[], key: "sku" | "gtin"): string | undefined {
  const values = new Set(all.flatMap((one) => one[key] ?? []));
  return values.size === 1 ? [...values][0] : undefined;
}

/** The products of one notation that are the page's subject: one, or its variants under one name. */
function subjectOf(products: Declared[], { headings, meta, title }: Shown): Declared | undefined {
  const said = [
    ...headings.filter(({ element }) => element.name === "h1").map(({ text }) => text),
    meta.get("og:title") ?? "",
    title,
  ];
  const fitOf = ({ name = "" }: Declared): number =>
    Math.max(
      ...said
        .slice(-5)
        .map(
          (text) => likeness(name, text) * Math.min(1, text.length / name.length, (3 * name.length) / text.length) || 0,
        ),
    );
  const [best, ...others] = products.map((product) => ({ product, fit: fitOf(product) })).sort((a, b) => b.fit - a.fit);
  if (!best) return undefined;
  const isSame = ({ name }: Declared): boolean => name?.toLowerCase() === best.product.name?.toLowerCase();
  const rivals = others.filter(({ product }) => product.name && !isSame(product));
  if (
    rivals.length
      ? best.fit < 0.75 || (best.fit < 1 && rivals[0]?.fit === best.fit)
      : best.product.name && best.fit < 0.25
  )
    return undefined;
  const same = [best, ...others].map(({ product }) => product).filter(isSame);
  const defined = same.flatMap((one) => Object.entries(one).filter(([, value]) => value !== undefined));
  const offers = same.flatMap(({ offers, sku }) => offers.map((offer) => ({ ...offer, sku: offer.sku ?? sku })));
  // The number of one size is not the product's.
  return { ...Object.fromEntries(defined.reverse()), sku: agreed(same, "sku"), gtin: agreed(same, "gtin"), offers };
}

function openGraphOf({ meta, title, text }: Shown): Declared {
  const tag = (...names: string[]): string | undefined =>
    textOf(names.flatMap((name) => [meta.get(`product:${name}`), meta.get(`og:${name}`)]));
  const currency = tag("price:currency");
  const amounts = amountsOf(tag("sale_price:amount") ?? tag("price:amount"), currency);
  const description = withoutTags(tag("description") ?? textOf([meta.get("description")])) ?? "";
  // A shop may describe itself in these tags on each of its pages.
  const subject = (tag("title") ?? title).split(/ [|–—-] /)[0] ?? "";
  const isOwn = description && (likeness(subject, description) > 0.3 || text.includes(description.slice(0, 40)));
  return {
    id: tag("retailer_item_id", "retailer_part_no", "sku"),
    gtin: tag("ean", "upc", "gtin", "isbn"),
    brand: tag("brand"),
    image: /logo|favicon|placeholder/i.test(tag("image") ?? "") ? undefined : tag("image"),
    description: isOwn ? description : undefined,
    offers: [{ amounts, currency, inStock: stockOf(tag("availability")) }],
  };
}

export interface Declarations {
  /** Of the page's own product, the most trusted first. */
  own: Declared[];
  openGraph: Declared;
  /** How many products one notation has at most. */
  count: number;
}

export function declarationsOf(shown: Shown): Declarations {
  const { markup, scripts } = shown;
  const jsonLd = jsonLdOf(
    markup,
    scripts.filter(({ attribs }) => /ld\+json/i.test(attribs.type ?? "")),
  );
  const lists = [jsonLd, microdataOf(markup)].map(productsIn);
  return {
    own: lists.flatMap((products) => subjectOf(products, shown) ?? []),
    openGraph: openGraphOf(shown),
    count: Math.max(...lists.map(({ length }) => length)),
  };
}
