import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { listCrawls, openCrawl, startCrawl } from "../../shared/index.ts";
import { collect } from "../export/fixtures.ts";
import { scratchFolder } from "../support/cli.ts";
import { Dice } from "../support/simulation/dice.ts";
import { html, moved, serveSite } from "../support/site.ts";
import { CARDS, FAILS, series, shelf } from "./support.ts";

const idsIn = async (data) => (await collect(listCrawls({ data }))).map(({ id }) => id);

test("again has the secrets of a crawl that is then deleted, and leaves a default unset", async (t) => {
  const hook = await serveSite(t, { "/token": "ok" });
  const spec = { headers: { "X-Key": "made-up" }, webhook: `${hook.origin}/token`, webhookSecret: "a secret" };
  const { site, first } = await series(t, { "/": "home" }, spec);
  const second = await first.again({ id: "second" });
  assert.equal((await first.again({ id: "second" })).id, "second");
  await first.delete();
  await second.wait();
  const { changes } = await (await second.again()).wait();
  assert.equal(changes.since, "second");
  assert.deepEqual(
    site.log.flatMap(({ url, headers }) => (url === "/" ? headers["x-key"] : [])),
    Array(3).fill("made-up"),
  );
  assert.deepEqual(
    hook.log.map(({ url, headers }) => [url, "orbweaver-signature" in headers]),
    Array(3).fill(["/token", true]),
  );
});

test("an item that may have moved to a page that failed is unknown, until that shows", async (t) => {
  const pages = { "/": shelf({ A: 1, B: 2, C: 3 }, "/2"), "/2": shelf({ D: 4 }) };
  const { night } = await series(t, pages, { extract: [CARDS] });
  const blind = await night({ "/": shelf({ A: 1 }, "/2"), "/2": FAILS });
  assert.deepEqual([blind.items, blind.unknown], [[], ["B", "C", "D"]]);
  assert.deepEqual((await night({ "/2": shelf({ B: 2, D: 4 }) })).items, ["gone C 3"]);
  const pushed = await night({ "/2": shelf({ B: 2 }, "/3"), "/3": FAILS });
  assert.deepEqual([pushed.items, pushed.unknown], [[], ["D"]]);
  const seen = await night({ "/3": shelf({ D: 4, E: 5 }) });
  assert.deepEqual([seen.items, seen.pages], [["new E 5"], ["new /3"]]);
});

test("an item that slides from one failed page of a list to the next is never gone", async (t) => {
  const pages = { "/": shelf({ A: 1 }, "/2"), "/2": shelf({ B: 2 }) };
  const { night } = await series(t, pages, { extract: [CARDS] });
  await night({ "/2": FAILS });
  assert.deepEqual((await night({ "/2": shelf({ C: 3 }, "/3"), "/3": FAILS })).items, ["new C 3"]);
  assert.deepEqual((await night({ "/3": shelf({ B: 4 }) })).items, ["changed B 2 4"]);
});

test("a page that fails or is skipped, and is no part of the list, holds no news back", async (t) => {
  const links = ["/17", "/?delete=5"];
  const { night } = await series(t, { "/": shelf({ A: 1, B: 2 }, ...links), "/17": "A lamp" }, { extract: [CARDS] });
  assert.deepEqual((await night({ "/": shelf({ A: 1 }, ...links), "/17": FAILS })).items, ["gone B 2"]);
});

test("a redirect to a login or to a page that fails hides a page, and is no change", async (t) => {
  const { night } = await series(
    t,
    { "/": html("home", "/a"), "/a": shelf({ A: 1 }), "/down": FAILS, "/login": FAILS },
    { extract: [CARDS] },
  );
  for (const to of ["/down", "/down", "/login"]) {
    const { pages, items, unknown } = await night({ "/a": moved(to) });
    assert.deepEqual([pages, items, unknown], [[], [], ["A"]]);
  }
  assert.deepEqual((await night({ "/a": shelf({ A: 2 }) })).items, ["changed A 1 2"]);
});

test("with compare, a page is judged by its content after its body has been deleted", async (t) => {
  const page = (token, text) => `<meta name=token content=${token}><p>${text}`;
  const pages = { "/": html("home", "/a", "/b"), "/a": page(1, "a"), "/b": page(1, "b") };
  const { night } = await series(t, pages, { compare: "content", keepLast: 2 });
  for (const _ of [1, 2]) await night({ "/a": FAILS, "/b": FAILS });
  const { crawl, pages: told } = await night({ "/a": page(2, "a"), "/b": page(2, "edited") });
  assert.deepEqual(told, ["changed /b"]);
  assert.deepEqual((await collect(crawl)).map(({ change }) => change).sort(), ["changed", "unchanged", "unknown"]);
  assert.deepEqual(
    (await collect(crawl.diff(undefined, { patch: true }))).map(({ change, patch }) => [change, patch]),
    [["changed", null]],
  );
});

test("an item is known by its key, its page or its values", async (t) => {
  const extract = [
    { name: "page", fields: { price: CARDS.fields.price } },
    { name: "values", each: ".card", fields: CARDS.fields },
    { ...CARDS, name: "two", key: ["name", "kind"], fields: { ...CARDS.fields, kind: "i" } },
  ];
  const { site, night } = await series(t, { "/": shelf({ A: 1 }) }, { extract });
  const { rows } = await night({ "/": shelf({ A: 2 }) });
  assert.deepEqual(
    rows.map(({ change, key, fields }) => [change, key, fields]),
    [
      ["changed", `${site.origin}/`, ["price"]],
      ["gone", ["A", 1], []],
      ["changed", ["A", null], ["price"]],
      ["new", ["A", 2], []],
    ],
  );
});

test("big integers, and the order of an object's keys, make no false change", async (t) => {
  const json = (body) => ({ type: "application/json", body });
  const extract = [{ each: "$[*]", key: "id", fields: { id: "$.id", more: "$.more" } }];
  const { night } = await series(t, { "/": json('[{"id":9007199254740993,"more":{"a":1,"b":2}}]') }, { extract });
  const { rows } = await night({ "/": json('[{"id":9007199254740993,"more":{"b":2,"a":1}},{"id":9007199254740992}]') });
  assert.deepEqual(
    rows.map(({ change, key }) => [change, key]),
    [["new", 9007199254740992n]],
  );
});

test("keepLast spares a baseline in use, other series, and a whole site after a maintenance page", async (t) => {
  const home = html("home", "/a", "/b");
  const { site, data, first, night } = await series(t, { "/": home, "*": "leaf" }, { keepLast: 2 });
  const other = await startCrawl({ seeds: [site.origin], label: "other", since: first.id }, { data });
  const nights = [await night(), await night()];
  assert.ok((await idsIn(data)).includes(first.id));
  await other.wait();
  for (const _ of [1, 2, 3]) nights.push(await night({ "/": "One moment" }));
  const ids = nights.map(({ crawl }) => crawl.id).reverse();
  assert.deepEqual(await idsIn(data), [ids[0], ids[1], ids[3], ids[4], other.id, first.id]);
  const last = await night({ "/": home });
  assert.deepEqual(await idsIn(data), [last.crawl.id, ids[0], other.id]);
  // Its baseline is gone, and its rows are not.
  const rows = await collect((await openCrawl(ids[0], { data })).diff());
  assert.deepEqual(
    rows.map(({ url, change }) => `${change} ${url.slice(site.origin.length)}`),
    ["unknown /", "unknown /a", "unknown /b"],
  );
});

test("a chat hears of a change or a bad night, and a site's text stays text", async (t) => {
  const chat = await serveSite(t, { "/hook": "ok" });
  const name = "&lt;!here&gt; @everyone `[x](y)`\n*";
  const spec = { extract: [CARDS], webhook: `${chat.origin}/hook`, webhookOn: "change", webhookFormat: "chat" };
  const { night } = await series(t, { "/": shelf({ [name]: 1 }) }, spec);
  await night({ "/": `${shelf({ [name]: 1 })}<p>Only the page` });
  assert.equal(chat.log.length, 0);
  await night({ "/": FAILS });
  await night({ "/": shelf({ [name]: 2, ...Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`n${n}`, 1])) }) });
  const [bad, changed] = chat.log.map(({ body }) => JSON.parse(body).text);
  assert.match(bad, /went wrong/);
  assert.ok(changed.includes("• changed: `&lt;!here&gt; @\u200beveryone '[x](y)' *`: price `1` → `2`"), changed);
  assert.match(changed, /Items: 30 new, 1 changed\..*\n21 more: /s);
});

test("a crawl that gets only 304s has fetched no bytes", async (t) => {
  const page = ({ headers }) =>
    headers["if-none-match"] ? { status: 304 } : { headers: { etag: '"1"' }, body: "home" };
  const { first, night } = await series(t, { "/": page });
  assert.deepEqual([(await first.status()).bytes, (await night()).status.bytes], [4, 0]);
});

test("whoever applies each night's changes once has the site's pages and items, whatever fails between", async (t) => {
  for (const seed of [1, 2, 3]) {
    const dice = new Dice(seed);
    const below = (count) => dice.int(0, count - 1);
    const goods = new Map(Array.from({ length: 12 }, (_, n) => [`g${n}`, { price: 1, list: n % 3, isOn: true }]));
    let down = new Set();
    const onSale = () => [...goods].filter(([, { isOn }]) => isOn);
    function answer({ url }) {
      if (down.has(url)) return FAILS;
      if (url === "/") return html("home", "/list0", "/list1", "/list2");
      const listed = onSale().filter(([, { list }]) => url === `/list${list}`);
      if (url.startsWith("/list")) return html("list", ...listed.map(([name]) => `/${name}`));
      const good = goods.get(url.slice(1));
      return good?.isOn ? shelf({ [url.slice(1)]: good.price }) : { status: 404 };
    }
    const { night } = await series(t, { "*": answer }, { extract: [CARDS], keepLast: 2 });
    const copy = new Map(onSale().map(([name]) => [name, 1]));
    const urls = new Set(copy.keys());
    for (let round = 0; round < 14; round++) {
      for (const [name, good] of goods) {
        if (below(6) === 0) good.price++;
        if (below(12) === 0) good.isOn = false;
        if (below(20) === 0) goods.set(`${name}x${round}`, { ...good, isOn: true });
      }
      down = new Set(round === 13 ? [] : [`/list${below(5)}`, `/${[...goods.keys()][below(goods.size)]}`]);
      const { status, rows, pages } = await night();
      if (status.warnings.some(({ code }) => code === "mostly-failed")) continue;
      for (const { change, key, before, after } of rows.filter(({ change }) => change !== "unknown")) {
        assert.equal(copy.get(key), before?.price, `${change} ${key}, seed ${seed}, night ${round}`);
        if (after) copy.set(key, after.price);
        else copy.delete(key);
      }
      for (const [change, name] of pages.map((line) => line.split(" /")).filter(([, name]) => name[0] === "g")) {
        assert.equal(urls.has(name), change !== "new", `${change} /${name}, seed ${seed}, night ${round}`);
        urls[change === "gone" ? "delete" : "add"](name);
      }
    }
    assert.deepEqual(copy, new Map(onSale().map(([name, { price }]) => [name, price])));
    assert.deepEqual(urls, new Set(copy.keys()));
  }
});

test("the requests of an earlier spec are never gone", async (t) => {
  const { site, data, night } = await series(t, { "*": shelf({ A: 1 }) });
  for (const name of ["old", "new"]) {
    const seeds = [{ url: `${site.origin}/${name}`, items: { ...CARDS, name } }];
    await (await startCrawl({ seeds, label: "shop", since: "last" }, { data })).wait();
  }
  const { pages, items } = await night();
  assert.deepEqual([pages, items], [[], []]);
});

test("a baseline whose objects are damaged makes no item new, and stops no crawl", async (t) => {
  const { data, night } = await series(t, { "/": html("home", "/a"), "/a": shelf({ A: 1 }) }, { extract: [CARDS] });
  const { status } = await night({ "/a": FAILS });
  const folder = path.join(data, "crawls", status.run, "derived/changes");
  writeFileSync(
    path.join(
      folder,
      readdirSync(folder).find((name) => name.includes("unseen-items")),
    ),
    "cut",
  );
  const { items, unknown } = await night({ "/a": shelf({ A: 1 }) });
  assert.deepEqual([items, unknown], [[], ["A"]]);
});

test("again keeps a crawl's hooks file and its login", async (t) => {
  const hooks = path.join(scratchFolder(t), "sign.mjs");
  writeFileSync(hooks, 'export function request({ headers }) { headers["x-signed"] = "yes"; }');
  const form = "<form method=post><input name=user><input type=password name=password><button>Log in</button></form>";
  const site = await serveSite(t, {
    "/login": ({ body }) => (body.includes("made-up") ? moved("/", 303, { "set-cookie": "s=1" }) : form),
    "/": ({ headers }) => (headers.cookie && headers["x-signed"] ? "members" : { status: 403 }),
  });
  const login = { url: `${site.origin}/login`, form: { user: "ann", password: "made-up" } };
  const first = await startCrawl({ seeds: [site.origin], hooks, login }, { data: scratchFolder(t) });
  await first.wait();
  const { counts, changes } = await (await first.again()).wait();
  assert.deepEqual([counts.ok, changes.since, changes.pages.changed], [1, first.id, 0]);
});
