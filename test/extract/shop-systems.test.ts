// Pages in the markup that widely used shop, blog and forum systems write with their usual themes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { answered, jsonLd } from "./support.ts";

const ORIGIN = "https://shop.example";
const NAME = "Storm lamp";
const page = (main, head = "") => `<title>${NAME} – Chandler</title>${head}
  <header><a href=/cart>Cart $0.00</a> Free shipping over $75</header><main>${main}</main><footer>Company no. 0412345</footer>`;
const declared = (more) => jsonLd({ "@context": "https://schema.org", "@type": "Product", name: NAME, ...more });
const offer = (price, availability = "InStock", more = {}) => ({
  "@type": "Offer",
  price,
  priceCurrency: "USD",
  availability: `https://schema.org/${availability}`,
  ...more,
});
const times = (count, one) => Array.from({ length: count }, (_, n) => one(n + 1)).join("\n");

const amount = (text) =>
  `<span class="woocommerce-Price-amount amount"><bdi><span class=woocommerce-Price-currencySymbol>$</span>${text}</bdi></span>`;
const wooCards = (count) =>
  `<ul class="products columns-4">${times(
    count,
    (n) => `<li class="product type-product instock"><a href=/product/wick-${n}/ class=woocommerce-LoopProduct-link>
    <h2 class=woocommerce-loop-product__title>Wick ${n}</h2><span class=price>${amount(`${n}.00`)}</span></a>
    <a href="?add-to-cart=${n}" class="button add_to_cart_button" data-product_sku=W-${n}>Add to cart</a></li>`,
  )}</ul>`;
const WOO_CART = `<form class=cart><input type=number class="input-text qty" name=quantity>
  <button name=add-to-cart class=single_add_to_cart_button>Add to cart</button></form>`;
const woo = (price, stock, sku, data) =>
  page(
    `<div id=product-731 class="product type-product"><div class="summary entry-summary"><h1 class=product_title>${NAME}</h1>
    <p class=price>${price}</p>${stock}<div class=product_meta>
    ${sku && `<span class=sku_wrapper>SKU: <span class=sku>${sku}</span></span>`}
    <span class=posted_in>Category: <a href=/product-category/lamps/>Lamps</a></span></div></div>
    <section class="related products"><h2>Related products</h2>${wooCards(4)}</section></div>`,
    data ? declared(data) : "",
  );
const WOO_SALE = `<del aria-hidden=true>${amount("60.00")}</del> <span class=screen-reader-text>Original price was: $60.00.</span>
  <ins aria-hidden=true>${amount("48.50")}</ins><span class=screen-reader-text>Current price is: $48.50.</span>`;

const dawn = (price, button, head) =>
  page(
    `<div class=product__info-container><p class="product__text caption-with-letter-spacing">Beacon</p>
    <div class=product__title><h1>${NAME}</h1><a href=/products/lamp class=product__title><h2 class=h1>${NAME}</h2></a></div>
    <div class="price price--large price--on-sale price--show-badge"><div class=price__container>
    <div class=price__regular><span class=visually-hidden>Regular price</span> <span class="price-item price-item--regular">${price}</span></div>
    <div class=price__sale><span class=visually-hidden>Regular price</span> <span><s class="price-item price-item--regular">$60.00 USD</s></span>
    <span class=visually-hidden>Sale price</span> <span class="price-item price-item--sale">${price}</span></div>
    <small class="unit-price caption hidden">Unit price / per</small></div>
    <span class="badge price__badge-sale">Sale</span> <span class="badge price__badge-sold-out">Sold out</span></div>
    <fieldset class=product-form__input><label>Large<span class=visually-hidden>Variant sold out or unavailable</span></label></fieldset>
    <form action=/cart/add>${button}</form></div>`,
    `<meta property=og:type content=product>${head}`,
  );
const DAWN_BUY = "<button name=add class=product-form__submit><span>Add to cart</span></button>";
const variants = declared({
  "@type": "ProductGroup",
  productGroupID: "7712345678",
  hasVariant: [
    {
      "@type": "Product",
      name: `${NAME} - S`,
      sku: "SL-S",
      offers: offer("48.50", "InStock", { url: "/lamp?variant=1" }),
    },
    {
      "@type": "Product",
      name: `${NAME} - L`,
      sku: "SL-L",
      offers: offer("55.00", "OutOfStock", { url: "/lamp?variant=2" }),
    },
  ],
});

const luma = (price, stock, sku) =>
  page(`<div itemscope itemtype=http://schema.org/Product><div class=product-info-main>
    <h1 class=page-title><span class=base itemprop=name>${NAME}</span></h1><div class=product-info-price>
    <div class="price-box price-final_price">${price}</div><div class=product-info-stock-sku>${stock}
    <div class="product attribute sku"><strong class=type>SKU</strong> <div class=value itemprop=sku>${sku}</div></div></div></div></div></div>`);
const LUMA_SALE = `<span class=special-price><span class=price-container itemprop=offers itemscope itemtype=http://schema.org/Offer>
  <span class=price-label>Special Price</span> <span class=price-wrapper><span class=price>$48.50</span></span>
  <meta itemprop=price content=48.5><meta itemprop=priceCurrency content=USD></span></span>
  <span class=old-price><span class=price-label>Regular Price</span> <span class=price>$60.00</span></span>`;

const presta = (reference, availability, data) =>
  page(
    `<h1 class=h1>${NAME}</h1><div class=product-prices><div class=product-discount><span class=regular-price>60,00 €</span></div>
    <div class="product-price h5 has-discount"><div class=current-price><span class=current-price-value content=48.5>48,50 €</span>
    <span class="discount discount-amount">Économisez 11,50 €</span></div></div><div class=tax-shipping-delivery-label>TTC</div></div>
    <div class=product-add-to-cart>${availability}</div><div class=tab-pane id=product-details>
    ${reference && `<div class=product-reference><label class=label>Référence </label> <span>${reference}</span></div>`}
    <section class=product-features><dl class=data-sheet><dt>Composition</dt><dd>Laiton</dd></dl></section></div>`,
    declared(data),
  );
const PRESTA_BUY = '<button class="btn add-to-cart"><i class=material-icons>&#xE547;</i> Ajouter au panier</button>';
const euros = (availability) => offer("48.5", availability, { priceCurrency: "EUR" });

const shopware = (price, delivery) =>
  page(`<div itemscope itemtype=https://schema.org/Product><h1 class=product-detail-name itemprop=name>${NAME}</h1>
    <div class=product-detail-buy>${price}<p class=product-detail-tax>Preise inkl. MwSt. zzgl. Versandkosten</p>${delivery}
    <div class=product-detail-ordernumber-container><span class=product-detail-ordernumber-label>Produktnummer:</span>
    <meta itemprop=productID content=0190a1b2c3d47e8f9a0b1c2d3e4f5a6b><span class=product-detail-ordernumber itemprop=sku>SW10004.1</span></div></div></div>`);
const tier = (
  upTo,
  price,
) => `<tr class=product-block-prices-row itemprop=offers itemscope itemtype=https://schema.org/Offer>
  <th><meta itemprop=priceCurrency content=EUR><meta itemprop=price content=${price}>
  <link itemprop=availability href=https://schema.org/InStock>${upTo}</th><td class=product-block-prices-cell>${price.replace(".", ",")} €*</td></tr>`;

const opencart = (code, stock) =>
  page(`<h1>${NAME}</h1><ul class=list-unstyled><li>Brand: <a href=/beacon>Beacon</a></li><li>Product Code: ${code}</li>
    <li>Reward Points: 400</li><li>Availability: ${stock}</li></ul><ul class=list-unstyled>
    <li><span style="text-decoration: line-through;">$60.00</span></li><li><h2>$48.50</h2></li><li>Ex Tax: $40.00</li>
    <li>10 or more $44.00</li></ul><button id=button-cart>Add to Cart</button>`);

const IN_STOCK = '<p class="stock in-stock">12 in stock</p>';
const PRODUCTS = {
  "WooCommerce, on sale": [
    woo(WOO_SALE, IN_STOCK + WOO_CART, "SL-4", { sku: "SL-4", offers: [offer("48.50")] }),
    { price: 48.5, currency: "USD", sku: "SL-4", inStock: true },
  ],
  "WooCommerce, on sale with no data": [woo(WOO_SALE, WOO_CART, "SL-4"), { price: 48.5, sku: "SL-4", inStock: true }],
  "WooCommerce, with a SKU of letters": [woo(amount("48.50"), WOO_CART, "woo-lamp"), { sku: "woo-lamp" }],
  "WooCommerce, with spaces in its SKU": [woo(amount("48.50"), WOO_CART, "SL 400 B"), { sku: "SL 400 B" }],
  "WooCommerce, with a word in its SKU": [woo(amount("48.50"), WOO_CART, "SL400 brass"), { sku: "SL400 brass" }],
  "WooCommerce, whose data has the post's number for want of a SKU": [
    woo(amount("48.50"), WOO_CART, "N/A", { sku: 731, offers: [offer("48.50")] }),
    { sku: null },
  ],
  "WooCommerce, sold out": [
    woo(amount("48.50"), '<p class="stock out-of-stock">Out of stock</p>', ""),
    { price: 48.5, sku: null, inStock: false },
  ],
  "WooCommerce, with all its variants gone": [
    woo(
      amount("48.50"),
      '<form class=variations_form><p class="stock out-of-stock">This product is currently out of stock and unavailable.</p></form>',
      "",
    ),
    { inStock: false },
  ],
  "WooCommerce, with a range": [
    woo(`${amount("48.50")} – ${amount("55.00")}`, WOO_CART, "SL-4", {
      sku: "SL-4",
      offers: [
        { "@type": "AggregateOffer", lowPrice: "48.50", highPrice: "55.00", offerCount: 3, priceCurrency: "USD" },
      ],
    }),
    { price: 48.5, sku: "SL-4" },
  ],
  "WooCommerce, with no price": [woo("", "", "SL-4", { sku: "SL-4" }), { price: null, inStock: null }],
  "WooCommerce, free": [
    woo(amount("0.00"), WOO_CART, "SL-4", { sku: "SL-4", offers: [offer("0.00")] }),
    { price: null },
  ],
  "WooCommerce, a category": [
    page(`<h1 class=page-title>Lamps</h1><p>Showing all 3 results</p>${wooCards(3)}`),
    undefined,
  ],
  "Shopify, with variants": [
    dawn("$48.50 USD", DAWN_BUY, variants),
    { price: 48.5, currency: "USD", sku: null, inStock: true },
  ],
  "Shopify, with a variant chosen": [
    dawn("$55.00 USD", "<button name=add disabled><span>Sold out</span></button>", variants),
    { price: 55, sku: "SL-L", inStock: false },
    "/lamp?variant=2",
  ],
  "Shopify, in the visitor's currency": [
    dawn("€45,95 EUR", DAWN_BUY, declared({ offers: offer("48.50") })),
    { price: 45.95, currency: "EUR" },
  ],
  "Magento, on sale": [
    luma(LUMA_SALE, '<div class="stock available"><span>In stock</span></div>', "24-MB01"),
    { price: 48.5, currency: "USD", sku: "24-MB01", inStock: true },
  ],
  "Magento, sold out with no price": [
    luma("", '<div class="stock unavailable"><span>Out of stock</span></div>', "MH01"),
    { price: null, sku: "MH01", inStock: false },
  ],
  "PrestaShop, on sale": [
    presta("demo_1", PRESTA_BUY, { sku: "demo_1", mpn: "demo_1", offers: euros("InStock") }),
    { price: 48.5, currency: "EUR", sku: "demo_1", inStock: true },
  ],
  "PrestaShop, sold out": [
    presta("demo_1", `${PRESTA_BUY.replace(">", " disabled>")}<span id=product-availability>Rupture de stock</span>`, {
      offers: euros("OutOfStock"),
    }),
    { sku: "demo_1", inStock: false },
  ],
  "Shopware, with prices by quantity": [
    shopware(
      `<div itemprop=offers itemscope itemtype=https://schema.org/AggregateOffer><meta itemprop=lowPrice content=39.5><meta itemprop=offerCount content=3><table class=product-block-prices-grid><tr><th>Anzahl<th>Stückpreis</tr>${tier("Bis 9", "48.50")}${tier("Bis 49", "44.00")}${tier("Ab 50", "39.50")}</table></div>`,
      "<button class=btn-buy>In den Warenkorb</button>",
    ),
    { price: 48.5, currency: "EUR", sku: "SW10004.1", inStock: true },
  ],
  "Shopware, with a list price and a price by weight": [
    shopware(
      `<p class="product-detail-price with-list-price">1.048,50 €*</p><span class=list-price-price>1.200,00 €*</span><div class=product-detail-price-unit>Inhalt: 2 kg (524,25 €* / 1 kg)</div>`,
      '<p class="delivery-information delivery-soldout">Nicht mehr verfügbar</p>',
    ),
    { price: 1048.5, currency: "EUR", inStock: false },
  ],
  OpenCart: [opencart("SL-4", "In Stock"), { price: 48.5, sku: "SL-4", brand: "Beacon", inStock: true }],
  "OpenCart, sold out beside a live button": [opencart("SL-4", "Out Of Stock"), { price: 48.5, inStock: false }],
  "Drupal Commerce": [
    page(
      `<h1 class=page-title>${NAME}</h1><div class="field field--name-sku"><div class=field__label>SKU</div><div class=field__item>lamp-brass</div></div><div class="field field--name-list-price"><div class=field__label>List price</div><div class=field__item>$60.00</div></div><div class="field field--name-price"><div class=field__label>Price</div><div class=field__item>$48.50</div></div><input type=submit class=button--add-to-cart value="Add to cart">`,
    ),
    { price: 48.5, sku: "lamp-brass", inStock: true },
  ],
  "WordPress, a review": [
    page(
      `<article><h1>${NAME}</h1><p>We paid $48.50 for it, and would again, though the glass cracked within a week.</p></article>`,
      "<meta property=og:type content=article>",
    ),
    undefined,
  ],
};

for (const [name, [html, expected, path = "/lamp"]] of Object.entries(PRODUCTS))
  test(`the product of ${name}`, async () => {
    const [row] = (await answered({ items: { type: "product" } }, html, { url: ORIGIN + path })).rows;
    assert.deepEqual(
      expected && row ? Object.fromEntries(Object.keys(expected).map((key) => [key, row[key]])) : row,
      expected,
    );
  });

const wordpress = (links) =>
  `<nav class="navigation pagination" aria-label=Posts><div class=nav-links>${links}</div></nav>`;
const phpbb = (here, last, query = "viewtopic.php?t=7") => {
  const to = (n) => `./${query}&amp;sid=9f${n > 1 ? `&amp;start=${(n - 1) * 10}` : ""}`;
  return `<div class=pagination>${last * 10} posts <ul>${times(last, (n) => (n === here ? `<li class=active><span>${n}</span>` : `<li><a class=button href="${to(n)}">${n}</a>`))}
    ${here < last ? `<li class="arrow next"><a href="${to(here + 1)}" rel=next><i class="icon fa-chevron-right"></i><span class=sr-only>Next</span></a>` : ""}</ul></div>
    <a href="./viewtopic.php?t=7&amp;view=next" class=right-box>Next topic</a>`;
};
const topics = times(
  3,
  (n) => `<li class=row><a class=topictitle href="./viewtopic.php?t=${n}">Wicks</a><div class=pagination><ul>
  ${times(3, (at) => `<li><a class=button href="./viewtopic.php?t=${n}${at > 1 ? `&amp;start=${at * 10 - 10}` : ""}">${at}</a>`)}</ul></div>`,
);
const drupal = (here, last) => `<nav class=pager><ul class=pager__items>${times(
  last,
  (n) => `<li class="pager__item${n === here ? " is-active" : ""}">
  <a href="?page=${n - 1}" title="${n === here ? "Current page" : `Go to page ${n}`}"><span class=visually-hidden>${n === here ? "Current page" : "Page"}</span> ${n}</a>`,
)}
  ${here < last ? `<li class="pager__item pager__item--next"><a href="?page=${here}" title="Go to next page" rel=next><span class=visually-hidden>Next page</span> <span aria-hidden=true>››</span></a>` : ""}</ul></nav>`;
const shopwarePager = (here, last) => `<nav aria-label=pagination class=pagination-nav><ul class=pagination>
  ${times(last, (n) => `<li class="page-item${n === here ? " active" : ""}"><a href="?p=${n}" class=page-link data-page=${n}>${n}</a>`)}
  <li class="page-item page-next${here < last ? "" : " disabled"}"><a href="?p=${here + 1}" class=page-link aria-label="Next page"${here < last ? "" : " aria-disabled=true"}></a></ul></nav>`;
const prestaPager = (here, last) => `<nav class=pagination><div>Showing 13-24 of 30 item(s)</div><ul class=page-list>
  ${times(last, (n) => `<li${n === here ? " class=current" : ""}><a rel=nofollow href="/3-lamps${n > 1 ? `?page=${n}` : ""}" class=js-search-link>${n}</a>`)}
  <li><a rel=next href="/3-lamps?page=${Math.min(last, here + 1)}" class="next${here < last ? "" : " disabled"} js-search-link">Next<i class=material-icons>&#xE315;</i></a></ul></nav>`;

/** Each has the page's address, its markup, and its next page if it has one. */
const PAGES = {
  "WordPress, by numbers": [
    "/blog/page/2/",
    wordpress(
      '<a class="prev page-numbers" href=/blog/>Previous</a> <a class=page-numbers href=/blog/>1</a> <span aria-current=page class="page-numbers current">2</span> <a class=page-numbers href=/blog/page/3/>3</a> <a class="next page-numbers" href=/blog/page/3/>Next</a>',
    ),
    "/blog/page/3/",
  ],
  "WordPress, on its last page": [
    "/blog/page/2/",
    "<nav class=posts-navigation><div class=nav-next><a href=/blog/>Newer posts</a></div></nav>",
  ],
  "WordPress, whose Next leads to newer posts": [
    "/blog/page/2/",
    "<div class=navigation><div class=alignleft><a href=/blog/page/3/>« Previous</a></div><div class=alignright><a href=/blog/>Next »</a></div></div>",
    "/blog/page/3/",
  ],
  "WordPress, a post": [
    "/2024/03/wicks/",
    '<nav class="navigation post-navigation"><div class=nav-links><div class=nav-next><a href=/2024/04/oil/ rel=next><span class=meta-nav>Next</span> <span class=post-title>Oil</span></a></div></div></nav>',
  ],
  "WordPress, a post in a block theme": [
    "/wicks/",
    '<div class="post-navigation-link-next wp-block-post-navigation-link"><a href=/oil/ rel=next>Next</a></div>',
  ],
  "WordPress, a post in an old theme": [
    "/wicks/",
    '<link rel=next title=Oil href=/oil/><body class="single single-post"><nav id=nav-single><span class=nav-next><a href=/oil/ rel=next>Next <span class=meta-nav>→</span></a></span></nav>',
  ],
  "WordPress, a post with plain addresses": [
    "/?p=41",
    '<body class="single single-post"><nav class="navigation post-navigation"><div class=nav-next><a href="/?p=42" rel=next>Oil</a></div></nav>',
  ],
  "WordPress, a post in parts": [
    "/wicks/",
    '<body class="single single-post"><div class=page-links>Pages: <span class="post-page-numbers current">1</span> <a href=/wicks/2/ class=post-page-numbers>2</a></div>',
    "/wicks/2/",
  ],
  "WordPress, a month with a calendar": [
    "/2024/03/",
    "<div id=calendar_wrap><table class=wp-calendar-table><tr><td>1<td><a href=/2024/03/02/>2</a><td>3</table><nav class=wp-calendar-nav><span class=wp-calendar-nav-next><a href=/2024/04/>Apr »</a></span></nav></div>",
  ],
  "WordPress, a query block": [
    "/news/",
    '<nav class=wp-block-query-pagination><a href="?query-3-page=2" class=wp-block-query-pagination-next>Next Page</a></nav>',
    "/news/?query-3-page=2",
  ],
  WooCommerce: [
    "/shop/?orderby=price",
    '<nav class=woocommerce-pagination><ul class=page-numbers><li><span class="page-numbers current">1</span><li><a class=page-numbers href="/shop/page/2/?orderby=price">2</a><li><a class="next page-numbers" href="/shop/page/2/?orderby=price">→</a></ul></nav>',
    "/shop/page/2/?orderby=price",
  ],
  "WooCommerce, a product": [
    "/product/lamp/",
    '<nav class=storefront-product-pagination aria-label="More products"><a href=/product/wick/ rel=next><span class=storefront-product-pagination__title>Wick</span></a></nav>',
  ],
  "Shopify, whose arrow is called prev": [
    "/collections/all?page=2",
    '<nav class=pagination><ul><li><a href="/collections/all?page=1" class="pagination__item--next pagination__item-arrow" aria-label="Previous page"></a><li><a href="/collections/all?page=3" class="pagination__item--prev pagination__item-arrow" aria-label="Next page"></a></ul></nav>',
    "/collections/all?page=3",
  ],
  "Shopify, a product": [
    "/collections/all/products/lamp",
    '<div class=product-single><span class=right><a href=/collections/all/products/wick title="">Next →</a></span></div>',
  ],
  Magento: [
    "/lamps.html",
    '<div class=pages><ul class="items pages-items"><li class="item current"><strong class=page><span class=label>You\'re currently reading page</span> <span>1</span></strong><li class=item><a href="/lamps.html?p=2" class=page><span class=label>Page</span> <span>2</span></a><li class="item pages-item-next"><a class="action next" href="/lamps.html?p=2" title=Next><span class=label>Page</span> <span>Next</span></a></ul></div>',
    "/lamps.html?p=2",
  ],
  PrestaShop: ["/3-lamps?page=2", prestaPager(2, 3), "/3-lamps?page=3"],
  "PrestaShop, with one page": ["/3-lamps", prestaPager(1, 1)],
  Shopware: ["/Lampen/", shopwarePager(1, 3), "/Lampen/?p=2"],
  "Shopware, on its last page": ["/Lampen/?p=3", shopwarePager(3, 3)],
  "Shopware, whose pager is a form": [
    "/Lampen/",
    '<link rel=next href="/Lampen/?p=2"><ul class=pagination><li class="page-item page-next"><input type=radio name=p value=2><label>›</label></ul>',
    "/Lampen/?p=2",
  ],
  Drupal: ["/news", drupal(1, 3), "/news?page=1"],
  "Drupal, on its last page": ["/news?page=2", drupal(3, 3)],
  "Drupal, with a button for more": [
    "/news",
    '<ul class="js-pager__items pager"><li class=pager__item><a class=button href="?page=1" title="Load more items" rel=next>Load More</a></ul>',
    "/news?page=1",
  ],
  phpBB: ["/viewtopic.php?t=7", phpbb(1, 3), "/viewtopic.php?t=7&sid=9f&start=10"],
  "phpBB, on its last page": ["/viewtopic.php?t=7&start=20", phpbb(3, 3)],
  "phpBB, a forum of long topics": [
    "/viewforum.php?f=2",
    `<ul>${topics}</ul>${phpbb(1, 2, "viewforum.php?f=2")}`,
    "/viewforum.php?f=2&sid=9f&start=10",
  ],
  "phpBB, a forum of one page": [
    "/viewforum.php?f=2",
    `<ul>${topics}</ul><div class=pagination>3 topics • Page <strong>1</strong> of <strong>1</strong></div>`,
  ],
};

for (const [name, [path, html, expected]] of Object.entries(PAGES))
  test(`the next page of ${name}`, async () => {
    const { following } = await answered({ next: "auto" }, html, { url: ORIGIN + path });
    assert.equal(following[0]?.url.replace(ORIGIN, ""), expected);
  });
