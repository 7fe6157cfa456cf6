import assert from "node:assert/strict";
import { test } from "node:test";
import { itemColumnTypes } from "../../shared/spec/columns.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { unmatched } from "../../shared/spec/rules.ts";
import { answered, jsonLd } from "./support.ts";

const productOf = async (html, options, rule = {}) =>
  (await answered({ items: { type: "product", ...rule } }, html, options)).rows[0];
const page = (inner, head = "") =>
  `<title>Storm lamp | Chandler</title>${head}<header>Free delivery over $50</header><main><h1>Storm lamp</h1>${inner}</main>`;
const declared = (more) => jsonLd({ "@type": "Product", name: "Storm lamp", ...more });
const BUY = "<button>Add to cart</button>";
const cards = (button = "") =>
  [1, 2, 3, 4, 5]
    .map(
      (n) =>
        `<li class=card><h2><a href=/p/${n}>A wick of the finest cotton, no. ${n}</a></h2><span class=price>$${n}.00</span>${button}</li>`,
    )
    .join("");

test("a product has all its keys, from JSON-LD or from the words on its page", async () => {
  const lamp = {
    name: "Storm lamp",
    price: 48.5,
    currency: "EUR",
    sku: "SL-4",
    gtin: "4006381333931",
    brand: "Beacon",
    inStock: true,
    image: "https://shop.example/lamp.jpg",
    description: "Oil & wick",
  };
  const data = declared({
    sku: "SL-4",
    gtin13: "4006381333931",
    brand: { name: "Beacon" },
    image: [{ url: "/lamp.jpg" }],
    description: "<p>Oil &amp; wick</p>",
    offers: { price: "48.50", priceCurrency: "EUR", availability: "https://schema.org/InStock" },
  });
  assert.deepEqual(await productOf(page("", data)), lamp);
  const words = `<img src=/lamp.jpg alt="Storm lamp"><p class=price>48,50 €</p>${BUY}<dl><dt>Art.-Nr.<dd>SL-4<dt>EAN<dd>4006381333931<dt>Marke<dd>Beacon</dl>`;
  assert.deepEqual(await productOf(page(words)), { ...lamp, description: null });
});

test("the price is what the product costs now, however it is written", async () => {
  for (const [shown, price, currency] of [
    ["<del>£59.00</del> <ins>£48.50</ins>", 48.5, "GBP"],
    ['<span class="old-price">59,00 €</span><span>48,50 €</span>', 48.5, "EUR"],
    ["Was £59.00 Now £48.50 Save £10.50", 48.5, "GBP"],
    ["£59.00 £48.50", 48.5, "GBP"],
    ["<span>£</span><b>1,048</b><sup>50</sup>", 1048.5, "GBP"],
    ["48<sup>€50</sup>", 48.5, "EUR"],
    ["1 299,00 zł", 1299, "PLN"],
    ["1.299,- €", 1299, "EUR"],
    ["CHF 1’299.90", 1299.9, "CHF"],
    ["₹1,29,999", 129999, "INR"],
    ["KWD 12.500", 12.5, "KWD"],
    ["1,980円", 1980, "JPY"],
    ["<p>4 payments of £12.00<p>£48.00<p>Delivery £4.95", 48, "GBP"],
    ["<p>€9.70 / kg<p>€48.50", 48.5, "EUR"],
    ["<p>379<p>$79.99", 79.99, null],
  ]) {
    const found = await productOf(page(`<div class=price>${shown}</div>${BUY}<ul class=related>${cards()}</ul>`));
    assert.deepEqual([found?.price, found?.currency], [price, currency], shown);
  }
});

test("a shop in a language that is not known is told by its markup", async () => {
  const html = page('<p class=price>12,50 €</p><button class="single_add_to_cart_button">Cuir sa chiseán</button>');
  assert.equal((await productOf(html)).price, 12.5);
});

test("a dollar is of the shop's country, or of none", async () => {
  const html = page(`<p class=price>$24.990</p>${BUY}`);
  const currencyAt = async (url, head = "") => (await productOf(head + html, { url })).currency;
  assert.equal(await currencyAt("https://shop.example.cl/lamp"), "CLP");
  assert.equal(await currencyAt("https://shop.example/lamp", '<html lang="en-US">'), "USD");
  assert.equal(
    await currencyAt("https://shop.example/lamp", '<html lang="en-US"><script>a={"currency":"CAD"}</script>'),
    "CAD",
  );
  assert.equal(await currencyAt("https://shop.example/lamp"), null);
});

test("declared data gives way to what the page shows", async () => {
  const priceOf = async (price, shown) =>
    (await productOf(page(`<p class=price>${shown}</p>`, declared({ offers: { price } })))).price;
  assert.equal(await priceOf(59, "<del>$59.00</del> $48.50"), 48.5);
  assert.equal(await priceOf(4850, "$48.50"), 48.5);
  assert.equal(await priceOf(40, "$48.00"), 48);
  assert.equal(await priceOf("24.990", "$24.990"), 24990);
  assert.equal(await priceOf("24.990", ""), null);
  assert.equal(await priceOf("0.00", "Call us"), null);
});

test("of several variants, the address chooses one, and else none lends the product its number", async () => {
  const variant = (n, availability) => ({
    "@type": "Product",
    sku: `SL-${n}`,
    offers: { price: n, availability, url: `/lamp?variant=${n}` },
  });
  const html = page(
    "",
    declared({
      "@type": "ProductGroup",
      hasVariant: [variant(10, "OutOfStock"), variant(30, "InStock"), variant(20, "InStock")],
    }),
  );
  const at = async (url) => {
    const { price, sku, inStock } = await productOf(html, { url });
    return [price, sku, inStock];
  };
  assert.deepEqual(await at("https://shop.example/lamp"), [20, null, true]);
  assert.deepEqual(await at("https://shop.example/lamp?variant=10"), [10, "SL-10", false]);
});

test("stock is what the page says of this product, and null where it says both", async () => {
  for (const [shown, availability, inStock] of [
    ["<button disabled>Sold out</button>", "InStock", false],
    ["<p>Nicht auf Lager</p>", undefined, false],
    [`<span class=badge>Sold out</span>${BUY}`, undefined, true],
    [`<label class=size>XL: out of stock</label>${BUY}`, undefined, true],
    [`<p hidden>Out of stock</p>${BUY}`, undefined, true],
    ["<a href=/wick>Wick, sold out</a>", undefined, null],
    [BUY, "OutOfStock", null],
    ["<button disabled>Add to cart</button>", "OutOfStock", false],
  ]) {
    const found = await productOf(page(shown, declared({ offers: { price: 5, availability } })));
    assert.equal(found.inStock, inStock, shown);
  }
});

test("a product takes nothing from those that it recommends, and a GTIN must check", async () => {
  const other = { "@type": "Product", name: "Wick", sku: "W-1", offers: { price: 2 } };
  const html = page(
    `<ul class=related>${cards(BUY)}<li>SKU: W-1</ul>`,
    jsonLd(other) + declared({ gtin: "4006381333932", isRelatedTo: other, offers: { availability: "InStock" } }),
  );
  const { name, price, sku, gtin } = await productOf(html);
  assert.deepEqual([name, price, sku, gtin], ["Storm lamp", null, null, null]);
});

test("a list, an article and a review are no product, and the summary says so", async () => {
  const wick = (n) => ({ "@type": "Product", name: `Wick ${n}`, offers: { price: n } });
  for (const html of [
    page(`<ul>${cards(BUY)}</ul>`),
    page(`<ul>${cards()}</ul>`, jsonLd([1, 2, 3].map(wick))),
    page(`<ul>${cards()}</ul>`, jsonLd({ "@type": "ItemList", itemListElement: [{ item: wick(1) }] })),
    page(`<ul>${cards()}</ul>`, declared({ offers: { "@type": "AggregateOffer", lowPrice: 1, offerCount: 5 } })),
    page("<p>In 1910 one cost $2.00, which was a week's rent.</p>"),
    page("<p>A fine lamp.</p>", jsonLd({ "@type": "Review", itemReviewed: { ...wick(1), name: "Storm lamp" } })),
  ]) {
    const { rows, spec, tallies } = await answered({ items: { type: "product" } }, html);
    assert.deepEqual(rows, [], html);
    assert.match(unmatched(spec, tallies)[0], /matched no product on 1 page/);
  }
});

test("a rule's fields add to a product's keys, replace them or refine them", async () => {
  const html = page("<b>Brass</b><i>own</i>", declared({ sku: "shop-77", offers: { price: 5 } }));
  const fields = { metal: "b", brand: "i", sku: { regex: "\\d+" }, price: { required: true } };
  const { rows, spec } = await answered({ items: { type: "product", fields } }, html);
  assert.equal(Object.keys(rows[0]).join(), "name,price,currency,sku,gtin,brand,inStock,image,description,metal");
  assert.deepEqual([rows[0].metal, rows[0].brand, rows[0].sku, rows[0].price], ["Brass", "own", "77", 5]);
  assert.deepEqual(
    ["price", "inStock", "gtin"].map((key) => itemColumnTypes(spec).get(key).type),
    ["number", "boolean", "text"],
  );
  assert.equal(await productOf(html, {}, { fields: { gtin: { required: true } } }), undefined);
});

test("a rule that cannot work is refused with its cause", async () => {
  for (const [items, cause] of [
    [{}, /"fields" is missing/],
    [{ type: "product", each: ".card" }, /one product/],
    [{ type: "table", fields: { a: "$.a" } }, /either JSON or markup/],
    [{ type: "table", emit: false }, /go nowhere/],
    [{ type: "product", then: [{ url: "{picture}" }] }, /nothing defines/],
  ])
    await assert.rejects(parseSpec({ seeds: [{ url: "https://shop.example/", items }] }), cause);
});
