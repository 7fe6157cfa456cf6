// The one product that a page is about.
import type { Markup } from "../fields/css.ts";
import { jsonLdOf } from "../fields/jsonld.ts";
import { microdataOf } from "../fields/microdata.ts";
import { ofType, thingsIn } from "../fields/things.ts";
import { readMachineNumber } from "../values/number.ts";

export function productOf(markup: Markup, _url: string, locale: string): Record<string, unknown> | undefined {
  const [thing, other] =
    [jsonLdOf, microdataOf].map((read) => ofType(read(markup), "Product", false)).find((all) => all.length) ?? [];
  if (!thing || other) return undefined;
  const [offer = {}] = thingsIn(thing.offers);
  const text = (value: unknown): string | null => (typeof value === "string" ? value : null);
  return {
    name: text(thing.name),
    price: readMachineNumber(String(offer.price), locale) ?? null,
    currency: text(offer.priceCurrency),
    sku: text(thing.sku),
    gtin: text(thing.gtin),
    brand: text(thing.brand),
    inStock: offer.availability ? /InStock/.test(String(offer.availability)) : null,
    image: text(thing.image),
    description: text(thing.description),
  };
}
