import assert from "node:assert/strict";
import { test } from "node:test";
import { LearnError } from "../../shared/errors.ts";
import { learn } from "../../shared/library/learn.ts";
import { card, cost, details, itemsOf, json, lamps, learnFrom, many, page, SITE, times } from "./support.ts";

const LISTS = {
  "a grid whose last row has one card": many(
    3,
    (row) =>
      `<div class="row">${many(row < 2 ? 2 : 1, (n) => `<div class="col-6"><div><h3>Lamp ${2 * row + n}</h3><b>${cost(2 * row + n)}</b></div></div>`)}</div>`,
  ),
  "a table with a row of headings": `<table><tr><th>Name<th>Left<th>Cost${many(5, (n) => `<tr><td>Lamp ${n}<td>3<td>${cost(n)}`)}</table>`,
  "terms with their definitions": `<dl>${many(5, (n) => `<dt>Lamp ${n}<dd>${cost(n)}`)}</dl>`,
  "items of two rows each": `<table>${many(5, (n) => `<tr class="head"><td><a>Lamp ${n}</a><tr><td class="sub">for <i>${cost(n)}</i>`)}</table>`,
  "lines of plain text": `<ul>${many(5, (n) => `<li>Lamp ${n} – ${cost(n)}`)}</ul>`,
  "former prices beside present ones": `<ul>${many(5, (n) => `<li class="product"><h2>Lamp ${n}</h2>${n % 2 ? `<ins><span class="amount">${cost(n)}</span></ins>` : `<del><span class="amount">$99.00</span></del><ins><span class="amount">${cost(n)}</span></ins>`}`)}</ul>`,
  "a sale that the example is not part of": `<ul>${many(5, (n) => `<li class="product"><h2>Lamp ${n}</h2>${n === 3 ? '<del><span class="amount">$99.00</span></del>' : ""}<span class="amount">${cost(n)}</span>`)}</ul>`,
  "a former price that is said again for screen readers": `<ul>${many(5, (n) => `<li class="product"><h2>Lamp ${n}</h2><span class="price">${n % 2 ? `<span class="amount"><bdi><span>$</span>2${n}.50</bdi></span>` : `<del><span class="amount"><bdi><span>$</span>99.00</bdi></span></del> <span class="screen-reader-text">Original price was: $99.00.</span><ins><span class="amount"><bdi><span>$</span>2${n}.50</bdi></span></ins>`}</span>`)}</ul>`,
  "an advertisement among the cards": `<ul>${many(3, card)}<li class="card"><iframe></iframe></li>${card(3)}${card(4)}</ul>`,
  "the same cards in a sidebar": `<ul class="results">${many(5, card)}</ul><aside><ul>${card(1)}${card(40)}</ul></aside>`,
  "a list in sections": many(
    2,
    (part) => `<section><h2>Part</h2><ul>${many(3 - part, (n) => card(3 * part + n))}</ul></section>`,
  ),
};

for (const [name, html] of Object.entries(LISTS)) {
  test(`one example gives the whole list: ${name}`, async () => {
    assert.deepEqual((await learnFrom(page(html), [{ name: "Lamp 1", price: "21.5" }])).all, lamps(5));
  });
}

test("under a cell that spans rows, a field does not take the next column's value", async () => {
  const table = `<table><tr><th>Port<th>Boat<th>Fare<tr><td rowspan=2>Oslo<td>Ann<td>10<tr><td>Bea<td>12
    <tr><td>Kiel<td>Cat<td>14<tr><td>Riga<td>Dot<td>15</table>`;
  const { all, notes } = await learnFrom(page(table), [{ port: "Oslo", boat: "Ann" }]);
  assert.deepEqual(
    all.map(({ port, boat }) => `${port} ${boat}`),
    ["Oslo Ann", "null Bea", "Kiel Cat", "Riga Dot"],
  );
  assert.match(notes.join(), /type: table/);
});

test("selectors name what things are, and not their looks, state or generated classes", async () => {
  const item = (
    n,
  ) => `<article class="css-1x9k2p mt-2 status-publish post"><a class="sc-bdVaJa Card_title__a8Kq2">Lamp ${n}</a>
    <span class="text-sm font-bold" itemprop="price">${cost(n)}</span><span class="kXpQzr">Colour:</span> <span class="bZtRwe">Teal ${n}</span></article>`;
  const { rule } = await learnFrom(page(many(4, item)), [{ name: "Lamp 1", price: cost(1), colour: "Teal 1" }]);
  const fields = {
    name: '[class*="Card_title__"]',
    price: "[itemprop=price]",
    colour: 'span:contains("Colour:") + span',
  };
  assert.deepEqual(rule, { each: ".post", fields });
});

test("a field gives what its example shows", async () => {
  const item = (
    n,
  ) => `<li class="card"><a href="/p/${n}"><img data-src="/i/${n}.jpg"></a><h2>Lamp’s ${n}</h2><p class="price">1.20${n},50 €</p>
    <p class="added">${n + 3}. März 2024</p><p>Art.-Nr.: 00${n}7 (neu)</p><span class="tag">a${n}</span><span class="tag">b${n}</span>
    <ul>${many(2, (size) => `<li class="size"><b>S${n}${size}</b><i>${n}${size}5 left</i>`)}</ul></li>`;
  const html = page(`<h1>Lamps</h1><ul>${many(3, item)}</ul>`).replace('"en"', '"de"');
  const row = (n) => ({
    name: `Lamp’s ${n}`,
    text: `1.20${n},50 €`,
    price: 1200.5 + n,
    added: `2024-03-0${n + 3}`,
    sku: `00${n}7`,
    link: `${SITE}/p/${n}`,
    image: `${SITE}/i/${n}.jpg`,
    tags: [`a${n}`, `b${n}`],
    sizes: times(2, (size) => ({ size: `S${n}${size}`, left: 100 * n + 10 * size + 5 })),
    shelf: "Lamps",
  });
  assert.deepEqual((await learnFrom(html, [{ ...row(1), name: "LAMP'S 1", link: "/p/1" }])).all, times(3, row));
});

test("an example with its currency stays text, within a longer text and beside a script's number", async () => {
  const html = (n) =>
    page(
      `<h1>Lamp</h1><p>Now only ${cost(n)}</p><script type="application/ld+json">{"@type":"Offer","price":${20.5 + n}}</script>`,
    );
  assert.deepEqual(await itemsOf((await learnFrom(html(1), [{ price: cost(1) }])).yaml, html(2)), [{ price: cost(2) }]);
});

test("a page about one thing is one item, although a list on it has the example too", async () => {
  const { yaml, all } = await learnFrom(details(1), [{ name: "Lamp 1", price: 21.5 }]);
  assert.deepEqual(
    [all, await itemsOf(yaml, details(7))],
    [[{ name: "Lamp 1", price: 21.5 }], [{ name: "Lamp 7", price: 27.5 }]],
  );
});

test("a value in a table of properties is found by its label, wherever its row is", async () => {
  const { yaml } = await learnFrom(details(1), [{ shade: "Teal 1" }]);
  assert.deepEqual(
    await itemsOf(
      yaml,
      details(2, [
        ["Colour", "Red"],
        ["Weight", "2 kg"],
      ]),
    ),
    [{ shade: "Red" }],
  );
  assert.deepEqual(
    await itemsOf(
      yaml,
      details(2, [
        ["Height", "1 m"],
        ["Weight", "2 kg"],
      ]),
    ),
    [{ shade: null }],
  );
});

test("a value that only a script holds is read from its JSON", async () => {
  const html = (n) =>
    page(`<h1>Lamp ${n}</h1><script type="application/ld+json">{"@type":"Product","gtin":"400${n}"}</script>
    <script id="state">window.state = {"stock":{"left":${n}7}}</script>`);
  const { yaml } = await learnFrom(html(1), [{ name: "Lamp 1", gtin: "4001", left: 17 }]);
  assert.deepEqual(await itemsOf(yaml, html(2)), [{ name: "Lamp 2", gtin: "4002", left: 27 }]);
});

test("an example that is not on the page is named", async () => {
  const learning = learnFrom(page(many(3, card)), [{ name: "Lamp 1", colour: "Teal" }]);
  await assert.rejects(
    learning,
    (error) => error instanceof LearnError && /"colour", "Teal", was not found/.test(error.message),
  );
  // The digits of another number are not this one.
  await assert.rejects(learnFrom(page(many(3, card)), [{ name: "Lamp 1", price: "1.5" }]), /"price"/);
});

test("a JSON answer gives paths, and a loop over the pages that its URL counts", async () => {
  const goods = times(3, (n) => ({
    id: n,
    "full name": `Lamp ${n}`,
    offer: { amount: `${20 + n}.50` },
    facts: [
      { key: "size", is: "S" },
      { key: "colour", is: `Teal ${n}` },
    ].toSorted(() => (n ? 1 : -1)),
  }));
  const [url, answer] = [`${SITE}/api?q=a&page=1`, json({ data: { goods } })];
  const { yaml, spec } = await learn(url, {
    examples: [{ name: "Lamp 1", price: 21.5, colour: "Teal 1" }],
    fetcher: { [url]: answer },
  });
  assert.deepEqual(
    await itemsOf(yaml, answer),
    lamps(3).map((lamp, n) => ({ ...lamp, colour: `Teal ${n}` })),
  );
  assert.deepEqual([spec.seeds[0].url, spec.seeds[0].for.page.until], [`${SITE}/api?q=a&page={page}`, "empty"]);
});

test("with no example, the main list, table, product or JSON list is taken", async () => {
  const tile = (n) =>
    `<div class="tile"><a href="/p/${n}"><img src="/${n}.png"><h3>Lamp ${n}</h3></a><span class="maker">Maker ${n}</span><b>${cost(n)}</b><button>Buy</button></div>`;
  const tiles = times(4, (n) => ({
    link: `${SITE}/p/${n}`,
    image: `${SITE}/${n}.png`,
    title: `Lamp ${n}`,
    maker: `Maker ${n}`,
    price: 20.5 + n,
  }));
  assert.deepEqual((await learnFrom(page(many(4, tile)))).all, tiles);
  const table = (id, count) =>
    `<table id="${id}"><tr><th>${id}<th>Leaves${many(count, (n) => `<tr><td>Boat ${n}<td>at ${n}`)}</table>`;
  assert.deepEqual(
    (await learnFrom(page(table("key", 2) + table("Boat", 5)))).all,
    times(5, (n) => ({ Boat: `Boat ${n}`, Leaves: `at ${n}` })),
  );
  const product =
    '<h1>Lamp</h1><script type="application/ld+json">{"@type":"Product","name":"Lamp","offers":{"price":5}}</script>';
  assert.deepEqual((await learnFrom(page(product))).rule, { type: "product" });
  const answer = json({ total: 2, hits: times(2, (n) => ({ id: n, by: { name: `M${n}` }, tags: ["a", "b", "c"] })) });
  assert.deepEqual(
    (await learnFrom(answer)).all,
    times(2, (n) => ({ id: n, by_name: `M${n}`, tags: ["a", "b", "c"] })),
  );
  await assert.rejects(
    learnFrom(page("<h1>About</h1><p>We sell lamps.<p>Since long ago.")),
    /no list, table or product/,
  );
});

test("a link to the next subject is not taken for the list's next page", async () => {
  const { yaml, notes } = await learnFrom(
    page(`${many(2, card)}<a rel="next" href="/oars.html">Next</a>`),
    lamps(1),
    `seeds: [${SITE}/] # one\nrobots: false`,
  );
  assert.match(yaml, /^seeds: # one\n {2}- url: \S+\n {4}items:\n[^#]*\nrobots: false\n$/);
  assert.match(notes.join(), /oars.html/);
});

test("a spec with no rule gets one, and keeps its text", async () => {
  const written = `# lamps\nseeds:\n  - ${SITE}/\nheaders: { x-pin: 0123 }  # as given\n`;
  const { yaml, all } = await learnFrom(page(`${many(2, card)}<a rel="next" href="/?p=2">Next</a>`), lamps(1), written);
  assert.deepEqual(all, lamps(2));
  assert.match(
    yaml,
    /^# lamps\nseeds:\n {2}- url: \S+\n {4}next: auto\n[\s\S]*\nheaders: \{ x-pin: 0123 \} {2}# as given\n$/,
  );
});
