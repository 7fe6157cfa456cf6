import assert from "node:assert/strict";
import { test } from "node:test";
import { learn } from "../../shared/index.ts";
import { json, learnFrom, many, page, SITE, times } from "./support.ts";

const lastNight = times(6, (n) => ({ name: `Lamp ${n}`, price: 20.5 + n, _url: `${SITE}/` }));
const specOf = (each, name, price) => `# lamps
seeds: [ ${SITE}/ ]

extract:
    -   each: ${each}   # the cards
        fields:
            name:   ${name}
            price:  ${price}  # in dollars
`;
const OLD = specOf(".card", '"h2"', "{select: .cost, type: number, required: true}");
const shelf = (card) => page(many(6, (n) => card(n, `$${20 + n}.50`)));

test("only the selectors that no longer fit change, and every other character stays", async () => {
  const html = shelf(
    (n, cost) => `<div class="tile"><h2>Lamp ${n + 2}</h2><b class="price">$${22 + n}.50</b><i>${cost}0</i></div>`,
  );
  const { yaml, examples, agreeing } = await learnFrom(html, lastNight, OLD);
  assert.equal(yaml, OLD.replace(".card", ".tile").replace(".cost", ".price"));
  assert.deepEqual([examples, agreeing], [6, 4]);
});

test("prices that changed overnight break no selector, even where the old ones are still shown", async () => {
  const html = shelf(
    (n, cost) => `<div class="card"><h2>Lamp ${n}</h2><del>${cost}</del><b class="cost">$9.00</b></div>`,
  );
  const { yaml, agreeing } = await learnFrom(html, lastNight, OLD);
  assert.deepEqual([yaml, agreeing], [OLD, 0]);
});

test("a selector that still matches, but the wrong thing, is replaced", async () => {
  const html = shelf(
    (n, cost) =>
      `<div class="card"><h2>Lamp ${n}</h2><b class="cost">$4.00 postage</b><b class="now">${cost}</b></div>`,
  );
  assert.equal((await learnFrom(html, lastNight, OLD)).agreeing, 6);
});

test("an example that is a number gives a field of text its type", async () => {
  const html = shelf((n, cost) => `<div class="card"><h2>Lamp ${n}</h2><b class="now">${cost}</b></div>`);
  const { yaml } = await learnFrom(html, lastNight, specOf(".card", "h2", ".cost"));
  assert.equal(yaml, specOf(".card", "h2", "{ select: .now, type: number }"));
});

test("a field that the page has lost is named", async () => {
  const html = shelf((n) => `<div class="tile"><h2>Lamp ${n}</h2></div>`);
  await assert.rejects(learnFrom(html, lastNight, OLD), /extract\[0\]: the example for "price", 20.5, was not found/);
});

test("a spec in JSON stays JSON, a field in a block keeps its pattern, and an example may add a field", async () => {
  const answer = json({ rows: times(6, (n) => ({ title: `Lamp ${n}`, sum: 20.5 + n })) });
  const spec = JSON.stringify(
    { seeds: [`${SITE}/`], extract: { each: "$.goods[*]", fields: { name: "$.name" } } },
    null,
    2,
  );
  assert.deepEqual(JSON.parse((await learnFrom(answer, lastNight, spec)).yaml).extract, {
    each: "$.rows[*]",
    fields: { name: "$.title", price: "$.sum" },
  });
  const block = specOf(
    ".card",
    "h2",
    "\n                # the number\n                select: .cost\n                regex: 'USD (\\S+)'\n                type: number",
  );
  const { yaml } = await learnFrom(
    shelf((n) => `<div class="card"><h2>Lamp ${n}</h2><p class="sum">2 for USD ${20 + n}.50</div>`),
    lastNight,
    block,
  );
  assert.equal(yaml, block.replace(".cost", ".sum"));
  const plain = shelf((n) => `<div class="card"><h2>Lamp ${n}</h2><p class="sum">${20 + n}.50</div>`);
  assert.equal(
    (await learnFrom(plain, lastNight, block)).yaml,
    block.replace(".cost", ".sum").replace(/ +regex.*\n/, ""),
  );
  const flow = specOf(".card", "h2", "{ xpath: .//b, type: number }");
  assert.equal((await learnFrom(plain, lastNight, flow)).yaml, specOf(".card", "h2", "{ type: number, select: .sum }"));
});

test("a listing that only feeds its detail pages is mended from their items, and so is its next link", async () => {
  const spec = `seeds:
  - url: ${SITE}/
    next: a.more@href
    items:
      each: .card
      emit: false
      fields: { name: h2, link: a.go@href }
      then:
        - url: "{link}"
          items: { keep: [name], fields: { colour: .colour } }
`;
  const fetcher = Object.fromEntries(times(3, (n) => [`${SITE}/p/${n}`, page(`<p class="shade">Teal ${n}</p>`)]));
  fetcher[`${SITE}/`] = page(
    `${many(3, (n) => `<div class="tile"><a href="/p/${n}">Lamp ${n}</a></div>`)}<a rel="next" href="/?p=2">Next</a>`,
  );
  const examples = times(3, (n) => ({ name: `Lamp ${n}`, colour: `Teal ${n}`, _url: `${SITE}/p/${n}` }));
  const changes = { "a.more@href": "auto", ".card": ".tile", h2: "a", "a.go@href": "a@href", ".colour": ".shade" };
  const mended = Object.entries(changes).reduce((text, [old, now]) => text.replace(old, now), spec);
  assert.equal((await learn(spec, { examples, fetcher })).yaml, mended);
});

test("a page that only an example names gets none of the spec's headers", async () => {
  const seen = {};
  function fetcher({ url, headers }) {
    seen[url] = headers.authorization;
    return url.endsWith("/")
      ? shelf((n, cost) => `<div class="card"><h2>Lamp ${n}</h2><b class="cost">${cost}</b></div>`)
      : undefined;
  }
  const examples = [...lastNight, { ...lastNight[0], _url: "https://other.example/" }];
  await learn(`${OLD}headers: { authorization: hush }\n`, { examples, fetcher });
  assert.deepEqual(
    [seen[`${SITE}/`], Object.hasOwn(seen, "https://other.example/"), seen["https://other.example/"]],
    ["hush", true, undefined],
  );
});

test("a request with no rule gets one, and a feed is learnt like a page", async () => {
  const entry = (n) =>
    `<item><title>Lamp ${n}</title><link>${SITE}/${n}</link><dc:creator>Maker ${n}</dc:creator><pubDate>1${n} Mar 2024</pubDate></item>`;
  const feed = {
    headers: { "content-type": "application/rss+xml" },
    body: `<rss><channel><title>News</title>${many(3, entry)}</channel></rss>`,
  };
  const spec = `seeds:\n  - url: ${SITE}/\n    form: { q: lamp } # a search\n`;
  const row = (n) => ({ title: `Lamp ${n}`, link: `${SITE}/${n}`, by: `Maker ${n}`, day: `2024-03-1${n}` });
  const { yaml, all } = await learnFrom(feed, [row(1)], spec);
  assert.deepEqual([all, yaml.startsWith(spec)], [times(3, row), true]);
});

test("a field of HTML or Markdown is found by its words", async () => {
  const spec = specOf(".card", "h2", "{ select: .about, text: markdown }");
  const examples = times(3, (n) => ({
    name: `Lamp ${n}`,
    price: `Made of **brass ${n}**.\n\nSee [the care notes](${SITE}/care).`,
  }));
  const html = shelf(
    (n) =>
      `<div class="card"><h2>Lamp ${n}</h2><div class="story"><p>Made of <b>brass ${n}</b>.<p>See <a href="/care">the care notes</a>.</div></div>`,
  );
  assert.equal((await learnFrom(html, examples, spec)).yaml, spec.replace(".about", ".story"));
});
