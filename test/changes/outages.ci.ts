// Nights on which a site answers 200, and not with its pages.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import Sqlite from "libsql";
import { listCrawls, startCrawl } from "../../shared/index.ts";
import { collect } from "../export/fixtures.ts";
import { scratchFolder } from "../support/cli.ts";
import { html, moved, serveSite } from "../support/site.ts";
import { CARDS, FAILS, series, shelf } from "./support.ts";

const DOWN = "<title>Down for maintenance</title><p>We are working on the site.";
const idsIn = async (data) => (await collect(listCrawls({ data }))).map(({ id }) => id);

/** Syncs a crawl's items to one table, and gives the names in it. */
function table(t) {
  const to = path.join(scratchFolder(t), "shop.sqlite");
  return async (crawl) => {
    await crawl.export("items", { to, sync: true });
    const database = new Sqlite(to);
    t.after(() => database.close());
    return database
      .prepare("select name from items order by 1")
      .all()
      .map(({ name }) => name)
      .join("");
  };
}

test("a maintenance page is told as a fault, makes no item gone, and hides no new price", async (t) => {
  const chat = await serveSite(t, { "/hook": "ok" });
  const spec = { extract: [CARDS], webhook: `${chat.origin}/hook`, webhookOn: "change", webhookFormat: "chat" };
  const { night } = await series(t, { "/": shelf({ A: 1 }, "/b"), "/b": shelf({ B: 2, C: 3 }) }, spec);
  for (const _ of [1, 2]) {
    const { items, unknown } = await night({ "/": DOWN });
    assert.deepEqual([items, unknown], [[], ["A", "B", "C"]]);
  }
  const back = await night({ "/": shelf({ A: 5 }, "/b"), "/b": shelf({ B: 2 }) });
  assert.deepEqual(back.items, ["changed A 1 5", "gone C 3"]);
  assert.deepEqual(
    chat.log.map(({ body }) => body.includes("under maintenance")),
    [true, true, false],
  );
  assert.deepEqual((await night({ "/": shelf({}) })).items, ["gone A 5", "gone B 2"]);
});

test("keepLast keeps the last copy of a site whose maintenance page has as many URLs", async (t) => {
  for (const [down, spec] of [
    ["<title>Coming soon</title>", {}],
    ["<p>One moment", { extract: [CARDS] }],
  ]) {
    const { data, first, night } = await series(t, { "/": shelf({ A: 1 }) }, { keepLast: 2, ...spec });
    for (const _ of [1, 2, 3]) await night({ "/": down });
    assert.deepEqual((await idsIn(data)).slice(2), [first.id]);
    await night({ "/": shelf({ A: 1 }) });
    assert.equal((await idsIn(data)).length, 2);
  }
});

test("the retry of an old crawl deletes none that a later keepLast has kept", async (t) => {
  const pages = { "/": html("home", "/a"), "/a": FAILS };
  const { site, data, first } = await series(t, pages, { keepLast: 2 });
  for (const _ of [1, 2, 3])
    await (await startCrawl({ seeds: [site.origin], label: "shop", retries: 0, keepLast: 9 }, { data })).wait();
  await first.retry();
  await first.wait();
  assert.equal((await idsIn(data)).length, 4);
});

test("a sync keeps an item that may have moved to a failed page of its list, until that shows", async (t) => {
  const pages = { "/": shelf({ A: 1, B: 2, C: 3 }, "/?page=2"), "/?page=2": shelf({ D: 4 }) };
  const [{ first, night }, sync] = [await series(t, pages, { extract: [CARDS] }), table(t)];
  await sync(first);
  assert.equal(await sync((await night({ "/": shelf({ A: 1 }, "/?page=2"), "/?page=2": FAILS })).crawl), "ABCD");
  assert.equal(await sync((await night({ "/?page=2": shelf({ B: 2, D: 4 }) })).crawl), "ABD");
});

test("a product that slides to a page of its list that is blank or sent home is not gone", async (t) => {
  for (const fault of [moved("/"), { type: "text/html", body: "" }]) {
    const pages = { "/": html("home", "/l?page=1"), "/l?page=1": html("one", "/a", "/b", "/d", "/l?page=2") };
    Object.assign(pages, { "/l?page=2": html("two", "/c"), "/a": shelf({ A: 1 }), "/b": shelf({ B: 2 }) });
    Object.assign(pages, { "/c": shelf({ C: 3 }), "/d": shelf({ D: 4 }) });
    const product = { match: "**/{a,b,c,d}", key: "name", fields: CARDS.fields };
    const [{ first, night }, sync] = [await series(t, pages, { extract: [product] }), table(t)];
    await sync(first);
    const bad = await night({ "/l?page=1": html("one", "/d", "/l?page=2"), "/l?page=2": fault });
    assert.deepEqual([bad.items, await sync(bad.crawl)], [[], "ABCD"]);
    const good = await night({ "/l?page=2": html("two", "/b", "/c") });
    assert.deepEqual([good.items, await sync(good.crawl)], [["gone A 1"], "BCD"]);
  }
});

test("a chat hears why a night's login failed", async (t) => {
  const chat = await serveSite(t, { "/hook": "ok" });
  const site = await serveSite(t, { "*": { status: 401 } });
  const login = { url: `${site.origin}/token`, json: { key: "open-sesame" } };
  const spec = { seeds: [site.origin], login, webhook: `${chat.origin}/hook`, webhookFormat: "chat" };
  await (await startCrawl(spec, { data: scratchFolder(t) })).wait();
  assert.match(chat.log[0].body, /went wrong.*The login at \S+ failed/);
});

test("a blank page, or a sitemap that cannot be read, costs no item and no file", async (t) => {
  const map = (body) => ({ type: "application/xml", body });
  const pages = {
    "/": shelf({ A: 1 }, "/b"),
    "/b": shelf({ B: 2 }, "/c"),
    "/c": shelf({ C: 3 }),
    "/d": shelf({ D: 4 }),
  };
  pages["/sitemap.xml"] = ({ headers }) => map(`<urlset><url><loc>http://${headers.host}/d</loc></url></urlset>`);
  const whole = { ...pages };
  const [{ first, night }, sync] = [await series(t, pages, { extract: [CARDS], sitemaps: true }), table(t)];
  const to = path.join(scratchFolder(t), "shop.csv");
  await Promise.all([sync(first), first.export("items", { to })]);
  const blank = { type: "text/html", body: "" };
  for (const fault of [{ "/b": blank }, { "/sitemap.xml": DOWN }, { "/sitemap.xml": map("<urlset><url><loc>ht") }]) {
    const { crawl, items } = await night(fault);
    assert.deepEqual([items, await sync(crawl)], [[], "ABCD"]);
    await assert.rejects(crawl.export("items", { to }), /left as it was/);
    assert.deepEqual((await night(whole)).rows, []);
  }
});

test("pages that redirect to the home page for the time being are gone only on the second night", async (t) => {
  const whole = { "/": shelf({ A: 1 }, "/b", "/c", "/e", "/f"), "/b": shelf({ B: 2 }, "/d"), "/c": shelf({ C: 3 }) };
  Object.assign(whole, { "/d": shelf({ D: 4 }), "/e": shelf({ E: 5 }), "/f": "about", "/home": moved("/", 301) });
  const away = { "/b": moved("/"), "/c": moved("/", 307) };
  const [{ first, night }, sync] = [await series(t, { ...whole }, { extract: [CARDS] }), table(t)];
  await sync(first);
  for (const edits of [away, whole, { "/b": FAILS }, away]) {
    const { crawl, pages, items } = await night(edits);
    assert.deepEqual([pages, items, await sync(crawl)], [[], [], "ABCDE"]);
  }
  const { crawl, pages, items } = await night({ "/e": moved("/", 301) });
  assert.deepEqual(pages, ["changed /b", "changed /c", "changed /e", "gone /d"]);
  assert.deepEqual([items, await sync(crawl)], [["gone B 2", "gone C 3", "gone D 4", "gone E 5"], "A"]);

  const routes = { ...whole };
  const [site, data, syncAlone] = [await serveSite(t, routes), scratchFolder(t), table(t)];
  const tables = [];
  for (const edits of [{}, away, whole, { "/b": moved("/home", 303), "/c": moved("/?from=c") }, {}]) {
    Object.assign(routes, edits);
    const alone = await startCrawl({ seeds: [site.origin], extract: [CARDS] }, { data });
    await alone.wait();
    tables.push(await syncAlone(alone));
  }
  assert.deepEqual(tables, ["ABCDE", "ABCDE", "ABCDE", "ABCDE", "AE"]);
});

test("a maintenance page that keeps the home page's title costs a small site nothing", async (t) => {
  const { first, night } = await series(t, { "/": shelf({}, "/a"), "/a": shelf({ A: 1 }) }, { extract: [CARDS] });
  const options = { to: path.join(scratchFolder(t), "pages"), sync: true };
  await first.export("markdown", options);
  const { crawl, unknown } = await night({
    "/": `${shelf({})}<style>p{}</style><p>We are <b>down</b> for\nmaintenance.`,
  });
  assert.deepEqual(unknown, ["A"]);
  await assert.rejects(crawl.export("markdown", options), /under maintenance/);
  assert.match(
    await (await night({ "/": `${shelf({})}<p>Sold out.` })).crawl.export("markdown", options),
    /Removed 1 file/,
  );
});
