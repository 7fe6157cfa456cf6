// Nights on which a site answers, and yet gives little of what it has.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import Sqlite from "libsql";
import { adaptFetcher } from "../../shared/library/fetcher.ts";
import { scratchFolder } from "../support/cli.ts";
import { crawlSite, scratchHome } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";
import { exported } from "./fixtures.ts";
import { checkOddFields } from "./odd-fields.ts";
import { nights } from "./sync/nights.ts";

const origin = "https://shop.test";
const LAMPS = { each: "b", fields: { n: ":scope" } };
const TO_LOGIN = { status: 302, headers: { location: "/login" } };
const lamps = (...numbers) => numbers.map((n) => `<b>${n}</b>`).join("");
const SITE = {
  "/": html("home", "/about", "/team", "/list", "/gone"),
  "/about": "about",
  "/team": "team",
  "/login": "log in",
  "/list": `${lamps(1, 2, 3)}<a href=/more>Next</a>`,
  "/more": lamps(4, 5, 6),
  ...Object.fromEntries([1, 2, 3].map((n) => [`/lamp/${n}`, lamps(n)])),
};
const links = { seeds: [origin], extract: [{ fields: { title: "title" } }, LAMPS] };
const list = { seeds: [`${origin}/more`], extract: [LAMPS] };
const chain = { seeds: [{ url: `${origin}/list`, next: "a@href", items: LAMPS }] };
const details = { seeds: [{ url: `${origin}/list`, items: { ...LAMPS, then: [{ url: "/lamp/{n}", items: LAMPS }] } }] };

/** Exports a good night, and gives the export of the next one to the same file. */
async function secondNight(t, home, spec, faults, name) {
  const to = path.join(scratchFolder(t), name);
  async function night(pages) {
    const fetcher = adaptFetcher(({ url }) => pages[url.slice(origin.length)] ?? { status: 404 });
    const { results } = await crawlSite(t, { origin }, { retries: 0, robots: false, ...spec }, { fetcher, home });
    return exported(results, "items", { to });
  }
  await night(SITE);
  const before = readFileSync(to);
  const error = await night({ ...SITE, ...faults }).then(() => "", String);
  return { error, isKept: before.equals(readFileSync(to)) };
}

test("an expired cookie, refused details, a missed list and a maintenance page replace nothing", async (t) => {
  const home = await scratchHome(t);
  for (const [spec, faults, cause, name = "a.jsonl"] of [
    [chain, { "/more": TO_LOGIN }, /broke off.*login/],
    [links, { "/": TO_LOGIN }, /wants a login: 1 seed gave only its login page/],
    [details, { "/lamp/1": { status: 401 }, "/lamp/2": TO_LOGIN }, /2 pages failed or were refused/],
    [links, { "/list": { status: 503 } }, /2 of its 5 pages.*list \(503\)/],
    [links, { "/list": TO_LOGIN }, /2 of its 5 pages.*login/, "a.csv"],
    [list, { "/more": "Back soon" }, /under maintenance/],
    [list, { "/more": "One moment" }, /no rows/, "a.sqlite"],
  ]) {
    const { error, isKept } = await secondNight(t, home, spec, faults, name);
    assert.match(error, cause);
    assert.ok(isKept, error);
  }
});

test("a part of the site that is under maintenance replaces nothing", async (t) => {
  const faults = { "/more": "<h1>We will be right back</h1>" };
  const { error, isKept } = await secondNight(t, await scratchHome(t), links, faults, "a.jsonl");
  assert.deepEqual([/more \(soft-error\)/.test(error), isKept], [true, true]);
});

test("a page that is gone, or a failure that costs little, holds no export back", async (t) => {
  const home = await scratchHome(t);
  for (const [spec, faults] of [
    [links, { "/list": { status: 404 } }],
    [links, { "/team": { status: 503 } }],
    [details, { "/lamp/1": { status: 404 }, "/lamp/2": { status: 404 } }],
  ]) {
    assert.deepEqual(await secondNight(t, home, spec, faults, "a.jsonl"), { error: "", isKept: false });
  }
});

test("one bad night after another replaces nothing, though the crawls are no series", async (t) => {
  const [blank, notice, fails] = [{ type: "text/html", body: "" }, "<title>Hetki</title>", { status: 500 }];
  const good = { "/": html("home", "/a", "/b"), "/a": html("a") + lamps(1, 2, 3), "/b": html("b") + lamps(4, 5, 6) };
  for (const faults of [
    [{ "/a": blank }, { "/a": blank }, { "/a": blank }],
    [{ "/a": fails }, { "/a": notice }],
    [{ "/": fails }, { "/a": blank }],
    [{ "/a": notice, "/b": notice }, {}, { "/a": blank }],
  ]) {
    const pages = { ...good, "/": good["/"] + lamps(0) };
    const [site, home, to] = [await serveSite(t, pages), await scratchHome(t), path.join(scratchFolder(t), "a.csv")];
    async function night(edits) {
      Object.assign(pages, edits);
      return exported((await crawlSite(t, site, { retries: 0, extract: [LAMPS] }, { home })).results, "items", { to });
    }
    await night({});
    const whole = { ...pages };
    for (const edits of faults) await assert.rejects(night({ "/": whole["/"], ...edits }), /left as it was/);
    await night(whole);
  }
});

test("a rendered page whose data did not come replaces no row", async (t) => {
  let isDown = false;
  const shell = '<body><script>fetch("/data").then(async (r) => (document.body.innerHTML = await r.text()))</script>';
  const site = await serveSite(t, {
    "/": `${lamps(1)}<a href=/app>App</a>`,
    "/app": shell,
    "/data": () => (isDown ? { status: 503, body: lamps("none") } : lamps(2, 3)),
  });
  for (const series of [{}, { label: "shop", since: "last" }]) {
    const [home, folder] = [await scratchHome(t), scratchFolder(t)];
    const [file, database] = ["a.csv", "a.sqlite"].map((name) => ({ to: path.join(folder, name) }));
    const night = () => crawlSite(t, site, { render: true, retries: 0, extract: [LAMPS], ...series }, { home });
    isDown = false;
    const first = await night();
    for (const target of [file, database]) await exported(first.results, "items", target);
    isDown = true;
    for (const _ of [1, 2]) {
      const { results } = await night();
      await assert.rejects(exported(results, "items", file), /left as it was.*app/);
      await exported(results, "items", database);
    }
    const opened = new Sqlite(database.to);
    t.after(() => opened.close());
    assert.deepEqual(opened.prepare("select n from items order by 1").raw().all().flat(), ["1", "2", "3"]);
  }
});

test("a redesign that breaks one field wipes no column, and a sale may end", async (t) => {
  const home = await scratchHome(t);
  const fields = { sku: "h2", price: { select: ".price", type: "number" }, tags: ["i"], sale: "s" };
  const spec = { seeds: [origin], robots: false, extract: [{ each: "li", name: "lamp", key: "sku", fields }] };
  const card = (n) => `<li><h2>L${n}</h2><b class=price>${n}</b><i>brass</i>${n % 2 ? "<s>1</s>" : ""}</li>`;
  const page = `<title>Lamps</title><ul>${Array.from({ length: 30 }, (_, n) => card(n)).join("")}</ul>`;
  const night = async (body, more) =>
    (await crawlSite(t, { origin }, { ...spec, ...more }, { fetcher: adaptFetcher(() => body), home })).results;
  const [first, priceless, tagless, afterSale, elsewhere] = [
    await night(page),
    await night(page.replaceAll("class=price", "class=cost")),
    await night(page.replaceAll("i>brass</i", "u>brass</u")),
    await night(page.replaceAll("<s>1</s>", "")),
    await night(page.replaceAll("class=price", "").replaceAll(">L", ">M"), { seeds: ["https://other.test/"] }),
  ];
  for (const name of ["a.jsonl", "a.csv", "a.parquet", "a.sqlite"]) {
    const to = path.join(scratchFolder(t), name);
    await exported(first, "items", { to });
    const before = readFileSync(to);
    await assert.rejects(exported(priceless, "items", { to }), /left as it was.*"price" in 30 rows/);
    await assert.rejects(exported(tagless, "items", { to }), /"tags" in 30 rows/);
    assert.deepEqual(readFileSync(to), before);
    await exported(afterSale, "items", { to });
    if (name === "a.sqlite") await exported(elsewhere, "items", { to });
    await exported(priceless, "items", { to, force: true });
    await exported(priceless, "items", { to });
  }
});

test("a detail page that redirects gives an item only where its fields match, also from what is stored", async (t) => {
  const to = (location) => ({ status: 302, headers: { location } });
  const pages = { ...SITE, "/lamp/1": to("/"), "/lamp/2": to("/moved"), "/moved": lamps(2), "/lamp/3": html("bare") };
  const fetcher = adaptFetcher(({ url }) => pages[url.slice(origin.length)] ?? { status: 404 });
  const then = [{ url: "/lamp/{n}", items: { fields: { number: "b" } } }];
  const seeds = [{ url: `${origin}/list`, items: { ...LAMPS, emit: false, then } }];
  const { results } = await crawlSite(t, { origin }, { seeds, robots: false }, { fetcher });
  for (const options of [{}, { extract: [], requests: results.spec.seeds }]) {
    const { rows } = await exported(results, "items", options);
    assert.deepEqual(rows.map(({ _url, number }) => `${_url.slice(origin.length)} ${number}`).sort(), [
      "/lamp/3 null",
      "/moved 2",
    ]);
  }
});

test("a small table is kept from a field that has fallen to its default, and one that always had it is none", async (t) => {
  const home = await scratchHome(t);
  const absent = (type, value) => ({ select: "q", type, default: value });
  const price = { select: "b", type: "number", default: 0 };
  const fields = { price, note: absent(undefined, "-"), sold: absent("boolean", false), off: absent("number", 0) };
  const spec = { seeds: [origin], robots: false, extract: [{ each: "li", fields }] };
  const night = async (body) =>
    (await crawlSite(t, { origin }, spec, { fetcher: adaptFetcher(() => body), home })).results;
  const page = `<title>Lamps</title><ul>${[1, 2, 3].map((n) => `<li>${lamps(n)}</li>`).join("")}</ul>`;
  const [first, broken] = [await night(page), await night(page.replaceAll("b>", "u>"))];
  for (const name of ["a.jsonl", "a.csv", "a.parquet", "a.sqlite"]) {
    const to = path.join(scratchFolder(t), name);
    for (const _ of [1, 2]) await exported(first, "items", { to });
    await assert.rejects(exported(broken, "items", { to }), /left as it was.*"price" in 3 rows/);
  }
  spec.extract = [{ each: "li", fields: { price } }];
  const to = path.join(scratchFolder(t), "free.jsonl");
  for (const body of [page, page.replace(/\d/g, "0")]) await exported(await night(body), "items", { to });
  assert.match(readFileSync(to, "utf8"), /^(?:\{"price":0,.*\n){3}$/);
});

test("no name and no default hides a broken selector from a file", async (t) => {
  const to = (name) => ({ to: path.join(scratchFolder(t), name) });
  await checkOddFields(t, ["a.jsonl", "a.csv", "a.parquet", "a.sqlite"].map(to));
});

test("one or two rows may lose a field, but not all of them", async (t) => {
  const { night } = await nights(t, { extract: [{ each: "li", fields: { name: "h2", sale: "s" } }] });
  for (const count of [1, 2]) {
    const to = path.join(scratchFolder(t), "a.csv");
    const exportOf = async (card) => exported(await night({ "/": `<li>${card}</li>`.repeat(count) }), "items", { to });
    await exportOf("<h2>Lamp</h2><s>5</s>");
    await assert.rejects(exportOf("<h3>Lamp</h3><u>5</u>"), /left as it was.*"name"/);
    await exportOf("<h2>Lamp</h2>");
    assert.doesNotMatch(readFileSync(to, "utf8"), /5/);
  }
});

test("a value that equals its default is the site's own if it matched, and a kept field is guarded too", async (t) => {
  const fields = { stock: { select: "b", type: "number", default: 0 }, never: "q" };
  const then = [{ url: "/lamp/{n}", items: { keep: ["price"], fields } }];
  const items = { each: "li", emit: false, fields: { n: "h2", price: { select: "i", default: "?" } }, then };
  const { night } = await nights(t, { extract: undefined, seeds: [{ url: `${origin}/`, items }] });
  const to = path.join(scratchFolder(t), "a.jsonl");
  async function exportOf(price, stock) {
    const list = [1, 2, 3].map((n) => `<li><h2>${n}</h2>${price}</li>`).join("");
    await exported(await night({ "/": list, "*": lamps(stock) }), "items", { to });
  }
  await exportOf("<i>5</i>", 7);
  await assert.rejects(exportOf("<u>5</u>", 7), /"price" in 3 rows/);
  await assert.rejects(exportOf("<i>5</i>", "seven"), /"stock" in 3 rows/);
  await exportOf("<i>5</i>", 0);
});
