import assert from "node:assert/strict";
import { test } from "node:test";
import { inFormCharset } from "../../shared/crawl/rules/form.ts";
import { extractItems } from "../../shared/extract/items.ts";
import { itemColumnTypes } from "../../shared/spec/columns.ts";
import { fieldWarnings, invalidSelectors } from "../../shared/spec/field-warnings.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { unfold } from "../../shared/spec/requests.ts";
import { unmatched } from "../../shared/spec/rules.ts";

const url = "https://a.example/shop/1";

async function read(request, body, { type = "text/html", headers, at = url, ...settings } = {}) {
  const spec = await parseSpec({ seeds: [{ url, ...request }], ...settings });
  const document = { url: at, contentType: type, headers, body: Buffer.from(body) };
  return { spec, ...(await extractItems(spec, document, { place: "seeds.0" })) };
}

async function itemsOf(items, ...rest) {
  const found = await read({ items }, ...rest);
  assert.equal(found.problem, undefined);
  return found.items.map((line) => JSON.parse(line, (key, value) => (key === "_url" ? undefined : value)));
}

/** Reads each field from the page as one item. */
async function check(body, cases, options) {
  for (const [field, expected] of cases) {
    assert.deepEqual(await itemsOf({ fields: { field } }, body, options), [{ field: expected }], JSON.stringify(field));
  }
}

test("text has a line feed between blocks and at br, and no script or style", async () => {
  const page = `<div id=a>Mill<br><br>Lane<p>4</p> <p>Town<b>ship</b></p>x<style>p{}</style><script>y</script>z</div>
    <table><tr><td>1<td>2</table><h1> <del>9</del> 5 <a href=b>&lt;b&gt;</a><br>each</h1>`;
  await check(page, [
    ["#a", "Mill\nLane\n4 Township\nxz"],
    ["tr", "1\n2"],
    ["script", "y"],
    [{ select: "h1", text: "own" }, "5 each"],
    [{ select: "h1", text: "html" }, '<del>9</del> 5 <a href="b">&lt;b&gt;</a><br>each'],
    [{ select: "#a p + p", text: "markdown" }, "Town**ship**"],
  ]);
  const feed = `<a><style>Casual</style><p>1</p><c xmlns="http://www.w3.org/1999/xhtml"><p>2</p><p>3</p></c></a>`;
  await check(feed, [["a", "Casual1\n2\n3"]], { type: "text/xml" });
});

test("digits that a tag divides are not taken for one number", async () => {
  const page = "<p id=a>$12<sup>99</sup><p id=b><s>20</s><b>15</b><p id=c><b>1</b>,299<i>.50</i><p id=d>1<!-- -->2";
  await check(page, [
    [[{ select: "p", type: "number" }], [null, null, 1299.5, 12]],
    [{ select: "#a", text: "own", type: "integer" }, 12],
    ["#a", "$1299"],
  ]);
});

test("a regex takes its first group, from the first match that has one", async () => {
  await check("<li>Colour: red<li>SKU: T-1, SKU: T-2<li>SKU: T-3", [
    [{ select: "li", regex: "SKU: (\\w\\-\\d)" }, "T-1"],
    [{ select: "li", regex: "(?i)colour: (?P<name>\\p{L}+)" }, "red"],
    [{ select: "li", regex: "T-\\d" }, "T-1"],
    [[{ select: "li", regex: "T-(\\d)", type: "integer" }], [1, 2, 3]],
    [{ select: "li", regex: "EAN" }, null],
    [{ regex: "red" }, "red"],
  ]);
});

test("XPath reads as Scrapy's does, with or without the tbody that browsers add", async () => {
  const page = `<base href=/b/><div class="x y" id=d> one <!--c--><a href=" p " title=" t ">two</a></div>
    <table><tr><th>Net<td>9<tr><th>Weight<td>100<br>g</table><svg viewBox="0 1"></svg>`;
  await check(
    page,
    [
      ["//th[.='Weight']/following-sibling::td", "100\ng"],
      ["//table/tr[2]/th", "Weight"],
      ["/html/body/table/tbody/tr[last()]/th", "Weight"],
      ["//div[has-class('y', 'x')]/text()", "one"],
      ["//a[re:test(., '^TW', 'i')]/@href", "https://a.example/b/p"],
      ["id('d')/a/@title", "t"],
      ["(//td | //th)[2]/preceding::comment()", "c"],
      ["normalize-space(//div)", "one two"],
      ["//svg/@viewbox", "0 1"],
      ["count(//td)", 2],
      ["boolean(//h1)", false],
      ["number(//a)", null],
      ["//h1", null],
    ].map(([xpath, expected]) => [{ xpath }, expected]),
  );
  const fields = { name: "th", cells: [{ xpath: "./*" }], first: { xpath: "//th" } };
  assert.deepEqual((await itemsOf({ each: { xpath: "//tr[td]" }, fields }, page))[1], {
    name: "Weight",
    cells: ["Weight", "100\ng"],
    first: "Net",
  });
  const feed = `<feed xmlns="urn:a" xmlns:dc="urn:b"><entry><dc:creator><![CDATA[A]]>nn</dc:creator></entry></feed>`;
  await check(feed, [[{ xpath: "//entry/dc:creator/text()" }, "Ann"]], { type: "application/atom+xml" });
});

test("JSON is picked out of scripts, attributes and JSON-LD, and its numbers follow no locale", async () => {
  const page = `<html lang=de><script type="application/ld+json">{broken</script>
    <script type="Application/LD+JSON">/*<![CDATA[*/[{"@type":["Thing","https://schema.org/Product"],"name":"a\nb",
      "offers":[{"@type":"Offer","price":"1.299"},{"@type":"Offer","price":2}],
      "related":{"@type":"Product","sku":"other"}}]/*]]>*/</script>
    <script>window.x = window.x || {}; f({a: 1}); window.state = {"n":7,"u":undefined,"s":"};"}; go();</script>
    <script id=p>var data = JSON.parse('{"it":"it\\'s \\x41"}')</script><div data-p='{"id":5}'></div>`;
  await check(page, [
    [{ jsonld: "Product", json: "$.name" }, "a\nb"],
    [{ jsonld: "Product", json: "$.sku" }, null],
    [[{ jsonld: "Product", json: "$.sku" }], ["other"]],
    [{ jsonld: "Offer", json: "$.price", type: "number" }, 1.299],
    [{ jsonld: "Product", each: "$.offers[*]", fields: { p: "$.price" } }, [{ p: "1.299" }, { p: 2 }]],
    [{ jsonld: "Event" }, null],
    [{ select: "script", json: "$.n" }, 7],
    [{ select: "script", json: "$.s" }, "};"],
    [{ select: "#p", json: "$.it" }, "it's A"],
    [{ select: "div@data-p", json: "$.id" }, 5],
  ]);
  await check('{"inner":"{\\"a\\":1}"}', [[{ select: "$.inner", json: "$.a" }, 1]], { type: "application/json" });
});

test("the locale is the spec's, else the page's, else the header's, else English", async () => {
  const field = { select: "p", type: "number" };
  const headers = [["content-language", "de"]];
  await check("<html lang=de_DE><p>1.299", [[field, 1.299]], { locale: "en_US.UTF-8" });
  await check("<html lang=de_DE><p>1.299", [[field, 1299]]);
  await check("<html lang=en><p>1.299", [[field, 1.299]], { headers });
  await check("<html lang='{{lang}}'><p>1.299", [[field, 1299]], { headers });
  await check("<p>1.299", [[field, 1.299]]);
});

test("nulls, defaults, dropped items and empty fields are counted, with an example", async () => {
  const fields = {
    name: { select: "h2", required: true },
    price: { select: ".price", type: "number", default: 0 },
    note: "i",
    sizes: { each: "li", fields: { size: { select: "b", required: true }, left: "u" } },
    maker: { select: ".maker", fields: { name: ":scope" } },
    tags: [{ select: "em", default: ["none"] }],
  };
  const page = `<div><h2>A</h2><p class=price>Ask us</p><i></i><li><b>S</b><li>M</div>
    <div><h2> </h2><p class=price>5</p><p class=maker>Ann</div>`;
  const { spec, items, tallies, examples, misses } = await read({ items: { each: "div", fields } }, page);
  const item = { name: "A", price: 0, note: "", sizes: [{ size: "S", left: null }], maker: null, tags: ["none"] };
  assert.deepEqual(items, [JSON.stringify({ ...item, _url: url })]);
  assert.deepEqual(
    [...fieldWarnings(spec, tallies, examples).map(({ message }) => message), ...unmatched(spec, tallies)],
    [
      '1 item was dropped for lack of the required field "name"',
      '1 value of the field "price" is not of the type number and became its default, such as "Ask us"',
      'the field "note" ("i") was empty wherever it matched',
      '1 nested item was dropped for lack of the required field "sizes.size"',
      'the field "sizes.left" ("u") matched nothing in 2 items',
      'the field "tags" ("em") matched nothing in 2 items',
    ].map((text) => `seeds[0]: ${text}.`),
  );
  assert.deepEqual(misses[0], { place: "seeds.0", item: 0, field: "price", why: '"Ask us" is not one number' });
});

test("an invalid selector that the library takes is named, and valid ones are not", async () => {
  const named = async (selector) =>
    invalidSelectors(await parseSpec({ seeds: [url], extract: [{ fields: { a: selector } }] })).length;
  for (const selector of ["span..price", "a. b", "#.x", "div[@class='x']", "ul/li"])
    assert.equal(await named(selector), 1);
  for (const selector of ["a[href$='.pdf']@href", "[href^=/a.]", ".md\\:w-1\\/2", "p:contains($5. x)", "@id", ".茶"]) {
    assert.equal(await named(selector), 0, selector);
  }
});

test("a field that cannot work is refused, with its place and the cause", async () => {
  for (const [field, expected] of [
    [{ selct: "a" }, /fields\.a: unknown key "selct" \(did you mean "select"/],
    [{ select: "a", type: "float" }, /a\.type: expected one of number/],
    [{ select: "span..price" }, /a\.select: .* no name follows a "\."/],
    [{ select: "a", xpath: "b" }, /select or xpath, not both/],
    [{ select: "a", regex: "(" }, /not a regular expression/],
    [{ xpath: "//a[" }, /not an XPath/],
    [{ xpath: "//a[ends-with(., 'x')]" }, /no function ends-with/],
    [{ each: { xpath: "count(a)" }, fields: { b: "b" } }, /must find elements/],
    ["//a", /write \{ xpath/],
    ["li:FIRST:foo", /not a CSS selector/],
    [{ select: "a", json: "a.b" }, /not a JSONPath/],
    [{ select: "a@title", text: "own" }, /only an element/],
    [{ jsonld: "Product", fields: { b: "b" } }, /its item is JSON/],
    [{ each: "li" }, /each needs fields/],
    [{ fields: { b: "b" }, type: "number" }, /put type on one of them/],
    [{ header: "Set-Cookie" }, /secrets/],
  ]) {
    await assert.rejects(parseSpec({ seeds: [url], extract: [{ fields: { a: field } }] }), expected);
  }
  await assert.rejects(parseSpec({ seeds: [url], locale: "German" }), /not a known language tag/);
});

test("a Link header is followed by its rel=next, and any other by its value", async () => {
  const after = async (header, ...headers) =>
    (await read({ next: { header } }, "not parsed", { headers })).following.map((request) => request.url);
  const links = '</a,b>; title="x, rel=next"; rel=prev, <?p=2>; REL="last next"';
  assert.deepEqual(await after("Link", ["link", "</s.css>; rel=preload"], ["link", links]), [`${url}?p=2`]);
  assert.deepEqual(await after("Link", ["link", "</a>; rel=next-archive"]), []);
  assert.deepEqual(await after("X-Next", ["x-next", "/2"]), ["https://a.example/2"]);
});

test("a run ends at a page whose matches it has seen, but not at one whose fields only look alike", async () => {
  async function run(pageAt, fields = { a: "b" }) {
    const loop = { n: { from: 1, to: 400, until: "empty" } };
    const spec = await parseSpec({ seeds: [{ url: `${url}?n={n}`, for: loop, items: { each: "li", fields } }] });
    let [[request], pages, last] = [unfold(spec, { place: "seeds.0" }, 0, 1).requests, 0];
    for (; request; [request] = last.following) {
      const body = Buffer.from(`<p>page ${++pages}</p>${pageAt(pages)}`);
      last = await extractItems(spec, { url: request.url, contentType: "text/html", body }, request.details);
      assert.ok(JSON.stringify(request).length < 2300);
    }
    return [
      pages,
      last.items.length,
      fieldWarnings(spec, last.tallies).filter(({ code }) => code === "page-repeated").length,
    ];
  }
  const row = (id) => `<li id=${id}><b>same</b>`;
  assert.deepEqual(await run((n) => row(Math.min(n, 3))), [4, 0, 1]);
  assert.deepEqual(await run((n) => row(n > 5 ? 2 : n)), [6, 0, 1]);
  assert.deepEqual(await run((n) => row(n > 300 ? 1 : n)), [301, 0, 1]);
  assert.deepEqual(await run((n) => (n > 3 ? "" : row(n)), { a: { select: "i", required: true } }), [4, 0, 0]);
});

test("JSON Lines is a list, and a lone line only where it is said to be and a list is asked for", async () => {
  const ids = async (each, body, options) =>
    (await itemsOf({ each, fields: { id: "$.id" } }, body, options)).map(({ id }) => id);
  const lines = { type: "application/x-ndjson" };
  assert.deepEqual(await ids("$[*]", '{"id":1}\r\n\r\n{"id":"a\tb\nc"}\r\n', { type: "text/plain" }), [1, "a\tb\nc"]);
  assert.deepEqual(await ids("$[*]", '{"id":1}\n', lines), [1]);
  assert.deepEqual(await ids("$[*]", '{"id":1}', { type: "text/plain", at: "https://a.example/a.jsonl?x" }), [1]);
  assert.deepEqual(await ids("$[*]", '{"a":{"id":1}}', { type: "application/ld+json" }), [1]);
  assert.deepEqual(await ids("$.rows[*]", '{"rows":[{"id":1}]}', lines), [1]);
  assert.deepEqual(await ids("$[*]", "", lines), []);
  const { items, problem } = await read({ items: { each: "$[*]", fields: { id: "$.id" } } }, '{"id":1}\n{"id', lines);
  assert.deepEqual([items, problem.detail], [[], "the answer is not valid JSON Lines (line 2)"]);
});

test("a feed is XML whatever its type, and whatever its entries hold", async () => {
  const feed = `\n<!-- by hand --><rss><item><link>/1</link><pubDate>x</pubDate><t><![CDATA[<html> & b]]></t></item></rss>`;
  for (const type of ["text/html", "application/rss+xml"]) {
    const fields = { link: "link", date: "pubDate", t: "t" };
    assert.deepEqual(await itemsOf({ each: "item", fields }, feed, { type }), [
      { link: "/1", date: "x", t: "<html> & b" },
    ]);
  }
});

test("a form is sent in the charset that its type names", () => {
  const body = new URLSearchParams({ "é q": "中 & 100%+~" }).toString();
  const sent = (charset) => inFormCharset(body, `application/x-www-form-urlencoded; charset=${charset}`);
  assert.equal(sent("GB2312"), "%A8%A6+q=%D6%D0+%26+100%25%2B%7E");
  assert.equal(sent('"iso-8859-1"'), "%E9+q=%26%2320013%3B+%26+100%25%2B%7E");
  assert.equal(sent("UTF-8"), body);
});

test("each column has the type that its fields declare", async () => {
  const fields = {
    name: "h2",
    price: { select: "b", type: "integer" },
    count: { xpath: "count(.//li)" },
    cell: { xpath: ".//td[. = 'a']/text()" },
    stock: { select: "i", type: "integer", default: "n/a" },
    sizes: { each: "li", fields: { day: [{ select: "time", type: "date" }] } },
  };
  const then = [{ url: "/x", items: { keep: ["name"], fields: { price: { select: "$.p", type: "number" } } } }];
  const types = itemColumnTypes(await parseSpec({ seeds: [{ url, items: { fields, then } }] }));
  const shown = (type) =>
    type.type ?? (type.of ? `[${shown(type.of)}]` : `{${type.fields.map(([key, one]) => `${key}:${shown(one)}`)}}`);
  assert.deepEqual([...types.values()].map(shown), ["text", "number", "any", "text", "any", "[{day:[date]}]", "url"]);
});
