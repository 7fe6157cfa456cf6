// Each real change is told once, and nothing else is.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import Sqlite from "libsql";
import { nextRound, runShare } from "../../shared/crawl/after/run.ts";
import { repeatCrawl } from "../../shared/crawl/control/again.ts";
import { eachCrawl } from "../../shared/crawl/read/status.ts";
import { jobOf } from "../../shared/features/compare/after-finish.ts";
import { itemDifferences, pageDifferences } from "../../shared/features/compare/rows.ts";
import { startCrawl } from "../../shared/index.ts";
import { collect } from "../export/fixtures.ts";
import { scratchFolder } from "../support/cli.ts";
import { crawlSite, scratchHome } from "../support/local.ts";
import { Dice } from "../support/simulation/dice.ts";
import { html, moved, serveSite } from "../support/site.ts";
import { CARDS, FAILS, series, shelf, together } from "./support.ts";

const NOTICE = "<title>Down for maintenance</title><p>We are working on the site, and will be back soon.";
const WORDLESS = "<title>Hetki</title>";
const NONE = { new: 0, changed: 0, gone: 0, unknown: 0 };

/** Syncs a crawl's items to one table, and gives the prices in it by name. */
function table(t) {
  const to = path.join(scratchFolder(t), "shop.sqlite");
  return async (crawl) => {
    await crawl.export("items", { to, sync: true });
    const database = new Sqlite(to);
    const rows = database.prepare("select name, price from items").raw().all();
    database.close();
    return Object.fromEntries(rows);
  };
}

async function listening(t, more = {}) {
  const hook = await serveSite(t, { "/": "ok" });
  const spec = { extract: [CARDS], webhook: `${hook.origin}/`, webhookOn: "change", ...more };
  return { spec, heard: () => hook.log.splice(0).map(({ body }) => JSON.parse(body)) };
}

test("a bad night leaves its changes to the next good one", async (t) => {
  const { spec, heard } = await listening(t);
  const many = Array.from({ length: 12 }, (_, n) => `/p${n}`);
  const { first, night } = await series(t, { "/": shelf({ A: 1 }, ...many), "*": "leaf" }, spec);
  const bad = await night({ "/": shelf({ A: 2 }, ...many), "*": FAILS });
  assert.deepEqual([bad.items, bad.pages, bad.unknown], [[], [], ["A"]]);
  assert.equal((await collect(bad.crawl.diffItems(first.id)))[0].change, "changed");
  assert.deepEqual((await night({ "*": "leaf" })).items, ["changed A 1 2"]);
  assert.deepEqual(
    heard().map(({ changes }) => changes.items.changed),
    [0, 1],
  );
});

test("a retry tells only what is news, and that of an old crawl tells nothing", async (t) => {
  const { spec, heard } = await listening(t, { webhookFormat: "chat" });
  const pages = { "/": shelf({ A: 1 }, "/b", "/c"), "/b": shelf({ B: 1 }), "/c": shelf({ C: 1 }) };
  const { night } = await series(t, pages, spec);
  const told = () => heard().map(({ text }) => text.match(/(?<=• changed: `)\w/g).join());
  const { crawl } = await night({ "/": shelf({ A: 2 }, "/b", "/c"), "/b": FAILS, "/c": FAILS });
  const retry = () => crawl.retry().then(() => crawl.wait());
  await retry();
  assert.deepEqual(told(), ["A"]);
  pages["/b"] = shelf({ B: 2 });
  const { changes } = await retry();
  assert.deepEqual([told(), changes.items.changed, changes.news.items.changed], [["B"], 2, 1]);
  await night({ "/c": shelf({ C: 2 }) });
  await retry();
  assert.deepEqual(told(), ["C"]);
});

test("two crawls that have one baseline tell a change once", async (t) => {
  const { spec, heard } = await listening(t);
  const pages = { "/": shelf({ A: 1 }) };
  const { first } = await series(t, pages, spec);
  pages["/"] = shelf({ A: 2 });
  for (const crawl of [await first.again(), await first.again()]) await crawl.wait();
  assert.equal(heard().length, 1);
});

test("crawls that end at the same moment tell a change once, and an unsent notice once", async (t) => {
  const routes = { "/": { status: 429, headers: { "retry-after": "600" } } };
  const [hook, pages] = [await serveSite(t, routes), { "/": shelf({ A: 1 }) }];
  const spec = { extract: [CARDS], webhook: `${hook.origin}/`, webhookOn: "change", webhookFormat: "chat" };
  const { night } = await series(t, pages, spec);
  const { crawl } = await night({ "/": shelf({ A: 2 }) });
  routes["/"] = { body: "ok", delay: 200 };
  for (const [A, told] of [
    [3, ["2", "3"]],
    [4, ["4"]],
  ]) {
    hook.log.length = 0;
    pages["/"] = together(3, shelf({ A }));
    await Promise.all([1, 2, 3].map(async () => (await crawl.again()).wait()));
    assert.deepEqual(hook.log.map(({ body }) => /→ `(\d)`/.exec(body)[1]).sort(), told);
  }
});

test("a notice that the chat could not take is sent by the next night, before keepLast deletes its crawl", async (t) => {
  const routes = { "/": { status: 429, headers: { "retry-after": "600" } } };
  const hook = await serveSite(t, routes);
  const spec = {
    extract: [CARDS],
    webhook: `${hook.origin}/`,
    webhookOn: "change",
    webhookFormat: "chat",
    keepLast: 2,
  };
  const { night } = await series(t, { "/": shelf({ A: 1 }) }, spec);
  for (const A of [2, 3]) await night({ "/": shelf({ A }) });
  routes["/"] = "ok";
  hook.log.length = 0;
  for (const edits of [{ "/": shelf({ A: 4 }) }, {}, { "/": FAILS }]) await night(edits);
  assert.deepEqual(
    hook.log.map(({ body }) => /→ `\d`|answers 500/.exec(body)[0]),
    ["→ `2`", "→ `3`", "→ `4`", "answers 500"],
  );
});

test("a receiver that was switched off hears of that night later, and an address that was given up holds nothing up", async (t) => {
  const routes = { "/old": { status: 410 }, "/": { status: 404 } };
  const [hook, pages] = [await serveSite(t, routes), { "/": shelf({ A: 1 }) }];
  const site = await serveSite(t, pages);
  const home = await scratchHome(t);
  t.mock.method(home.clock, "sleep", (ms, signal) =>
    setTimeout(Math.min(ms, 20), undefined, { signal }).catch(() => {}),
  );
  async function night(A, address, webhookSecret) {
    pages["/"] = shelf({ A });
    hook.log.length = 0;
    const telling = { webhook: hook.origin + address, webhookOn: "change", webhookFormat: "chat", webhookSecret };
    const { status } = await crawlSite(t, site, { label: "shop", extract: [CARDS], ...telling }, { home });
    return status.warnings.map(({ code }) => code);
  }
  await night(1, "/old");
  assert.deepEqual([await night(2, "/old"), await night(3, "/")], [["webhook-unsent"], ["webhook-unsent"]]);
  routes["/"] = ({ headers }) => (headers["orbweaver-signature"] ? "ok" : { status: 401 });
  await night(4, "/", "a new key");
  assert.deepEqual(
    hook.log.map(({ body }) => /→ `(\d)`/.exec(body)[1]),
    ["3", "4"],
  );
});

test("a night that was stopped after it had counted its changes leaves them to the next", async (t) => {
  const { spec, heard } = await listening(t);
  const pages = { "/": shelf({ A: 1 }) };
  const { home, crawl: first } = await crawlSite(t, await serveSite(t, pages), { ...spec, label: "shop", keepLast: 2 });
  pages["/"] = shelf({ A: 2 });
  const [stopped, stop] = [await repeatCrawl(home, first), new AbortController()];
  const put = home.blobs.put.bind(home.blobs);
  t.mock.method(home.blobs, "put", (key, ...rest) => {
    if (key.includes("/told/")) stop.abort();
    return put(key, ...rest);
  });
  await home.drive(stopped, { signal: stop.signal });
  assert.deepEqual(heard(), []);
  await home.drive(await repeatCrawl(home, first), {});
  assert.deepEqual(
    heard().map(({ changes }) => changes.items.changed),
    [1],
  );
});

test("a sync keeps an item that moved to a failed page of another list, in a series or not", async (t) => {
  for (const since of ["last", undefined]) {
    const pages = {
      "/": shelf({ E: 5 }, "/lamps", "/sale"),
      "/lamps": shelf({ A: 1, B: 2, C: 3 }),
      "/sale": shelf({ D: 4 }),
    };
    const [{ site, data, first }, sync] = [await series(t, pages, { extract: [CARDS] }), table(t)];
    async function night(edits) {
      Object.assign(pages, edits);
      const crawl = await startCrawl(
        { seeds: [site.origin], label: "shop", retries: 0, extract: [CARDS], since },
        { data },
      );
      await crawl.wait();
      const { E: _, ...prices } = await sync(crawl);
      return prices;
    }
    await sync(first);
    for (const _ of [1, 2])
      assert.deepEqual(await night({ "/lamps": shelf({ A: 5 }), "/sale": FAILS }), { A: 5, B: 2, C: 3, D: 4 });
    assert.deepEqual(await night({ "/sale": shelf({ B: 2, D: 4 }) }), { A: 5, B: 2, D: 4 });
    const whole = { ...pages };
    for (const edits of [{ "/lamps": WORDLESS, "/sale": WORDLESS }, whole, { "/sale": WORDLESS }])
      assert.deepEqual(await night(edits), { A: 5, B: 2, D: 4 });
  }
});

test("pages that are sent to a notice for a while are no change, nor is the notice", async (t) => {
  const pages = { "/": shelf({ A: 1 }, "/b", "/c"), "/b": shelf({ B: 2 }), "/c": shelf({ C: 3 }), "/wait": WORDLESS };
  const [{ first, night }, sync, whole] = [await series(t, pages, { extract: [CARDS] }), table(t), { ...pages }];
  await sync(first);
  for (const edits of [{ "/b": moved("/wait"), "/c": moved("/wait") }, {}, whole]) {
    const { crawl, pages, items } = await night(edits);
    assert.deepEqual([pages, items, await sync(crawl)], [[], [], { A: 1, B: 2, C: 3 }]);
  }
  for (const edits of [{ "/": moved("/wait") }, whole]) {
    const { pages, items } = await night(edits);
    assert.deepEqual([pages, items], [[], []]);
  }
});

test("a wordless notice is no change, however large it is, and also at the address of the home page", async (t) => {
  const pages = { "/": shelf({ A: 1 }, "/b", "/c", "/d"), "/b": shelf({ B: 2 }), "/c": shelf({ C: 3 }), "/d": "leaf" };
  const large = `${WORDLESS}<style>${"p{}".repeat(500)}</style>`;
  const nights = [
    [["/"], { "/": large }],
    [["/"], { "/": moved("/wait"), "/wait": large }],
    [["/", "/b", "/c"], { "/": WORDLESS, "/b": moved("/"), "/c": moved("/") }],
  ];
  for (const [paths, notice] of nights) {
    const [routes, sync] = [{ ...pages }, table(t)];
    const { first, night } = await series(t, routes, { extract: [CARDS] }, paths);
    await sync(first);
    for (const edits of [notice, {}]) {
      const { crawl, pages, items } = await night(edits);
      assert.deepEqual([pages, items], [[], []]);
      await assert.rejects(sync(crawl), /left as it was/);
    }
    const back = await night({ ...pages, "/b": shelf({ B: 4 }) });
    assert.deepEqual([back.pages, back.items], [["changed /b"], ["changed B 2 4"]]);
    assert.deepEqual(await sync(back.crawl), { A: 1, B: 4, C: 3 });
  }
});

test("what lay behind a page that was cut down is gone, also from the table, once a second night shows the same", async (t) => {
  const pages = { "/": shelf({ A: 1 }, "/b"), "/b": shelf({ B: 2 }, "/c"), "/c": shelf({ C: 3 }) };
  const [{ first, night }, sync] = [await series(t, pages, { extract: [CARDS] }), table(t)];
  await sync(first);
  const doubted = await night({ "/b": html("Retired") });
  assert.deepEqual([doubted.items, await sync(doubted.crawl)], [[], { A: 1, B: 2, C: 3 }]);
  const sure = await night();
  assert.deepEqual([sure.pages, sure.items, await sync(sure.crawl)], [["gone /c"], ["gone B 2", "gone C 3"], { A: 1 }]);
});

test("a page of a list that never answers holds news back in its first seven crawls only", async (t) => {
  const pages = { "/": shelf({ A: 1, B: 2, C: 3 }, "/?page=2"), "/?page=2": FAILS };
  const { night } = await series(t, pages, { extract: [CARDS] });
  pages["/"] = shelf({ A: 1, B: 2 }, "/?page=2");
  for (let count = 0; count < 7; count++) assert.deepEqual((await night()).unknown, ["C"]);
  assert.deepEqual((await night()).items, ["gone C 3"]);
  assert.deepEqual((await night({ "/": shelf({ A: 1 }, "/?page=2") })).items, ["gone B 2"]);
});

test("a spec that came through grantStart replaces only the crawls with the same spec", async (t) => {
  const site = await serveSite(t, { "*": html("home") });
  const { home, crawl: kept } = await crawlSite(t, site, { label: "shop" });
  const ids = async () => (await collect(eachCrawl(home))).map(({ id }) => id);
  const start = async (spec, startOnly) =>
    (await crawlSite(t, site, { label: "shop", ...spec }, { home, startOnly })).crawl;
  await start({ keepLast: 2 }, true);
  const last = await start({ keepLast: 2 }, true);
  const repeat = await repeatCrawl(home, last);
  await home.drive(repeat, {});
  assert.deepEqual(await ids(), [repeat.id, last.id, kept.id]);
  // Nor do they count among the newest, for a crawl that may delete.
  await start({ keepLast: 2, depth: 3 });
  assert.ok((await ids()).includes(kept.id));
  await start({ keepLast: 2, depth: 3 });
  assert.equal((await ids()).length, 2);
});

test("a comparison in many shares, each run twice and out of order, gives the rows of one", async (t) => {
  const pages = {
    "/": shelf({ A: 1 }, "/list", "/other", "/old"),
    "/list": shelf({ B: 1 }, "/near"),
    "/other": html("other", "/far"),
    // Only links that did not find them first lead from the page that fails to these.
    "/near": html("near", "/far"),
    "/far": shelf({ C: 1 }, "/end"),
    "/old": html("old", "/older"),
    "*": "leaf",
  };
  const [site, spec] = [await serveSite(t, pages), { retries: 0, extract: [CARDS] }];
  const { home, crawl: baseline } = await crawlSite(t, site, spec);
  Object.assign(pages, { "/": shelf({ A: 2 }, "/list", "/other", "/fresh"), "/list": FAILS, "/other": html("other") });
  const { crawl, results, status } = await crawlSite(t, site, { ...spec, since: baseline.id }, { home });
  const rows = async () => {
    const lists = [pageDifferences, itemDifferences].map((of) => collect(of(async () => undefined, results)));
    return (await Promise.all(lists))
      .flat()
      .map(({ row }) => JSON.stringify(row))
      .sort();
  };
  const whole = await rows();
  assert.deepEqual(status.changes.pages, { new: 1, changed: 2, gone: 2, unknown: 4 });

  await home.store(crawl.run).note(0, { changes: { ...status.changes, pages: NONE } });
  const run = { ports: home, crawl, pass: 0, name: "anew", job: jobOf({ pages: 1, bytes: 1 }) };
  let most = 0;
  for (let round = await nextRound(run, 99); round; round = await nextRound(run, 99, round)) {
    most = Math.max(most, round.to);
    for (let share = round.to - 1; share >= round.from; share--)
      await Promise.all([runShare(run, round.stage, share), runShare(run, round.stage, share)]);
    await nextRound(run, 99, round);
  }
  assert.ok(most >= 5, `${most} shares`);
  assert.deepEqual([await rows(), (await results.status()).changes], [whole, status.changes]);
  assert.ok(!(await collect(home.blobs.list(`crawls/${crawl.run}/derived/`))).some((key) => key.includes("shelf")));
});

test("over random nights, each change is told once, and the synced table ends as the site is", async (t) => {
  const lists = ["/lamps", "/desks", "/sale"];
  for (let seed = Number(process.env.FIRST_SEED ?? 1); seed <= Number(process.env.LAST_SEED ?? 2); seed++) {
    const dice = new Dice(seed);
    const oneIn = (count) => dice.int(1, count) === 1;
    const anyList = () => lists[dice.int(0, 2)];
    // The first three never leave their lists, so that each list has an item.
    const goods = new Map(Array.from({ length: 9 }, (_, n) => [`g${n}`, { price: 1, list: lists[n % 3] }]));
    const leaves = Array.from({ length: 11 }, (_, n) => `/about${n}`);
    const pricesOf = (wanted = () => true) =>
      Object.fromEntries([...goods].filter(([, one]) => wanted(one)).map(([name, { price }]) => [name, price]));
    let faults = {};
    function answer({ url }) {
      if (faults[url]) return faults[url];
      if (url === "/") return html("home", ...lists, ...leaves);
      return lists.includes(url)
        ? shelf(pricesOf(({ list }) => list === url))
        : html("A page about the shop and its long history");
    }
    const { spec, heard } = await listening(t, { keepLast: 2, webhookOn: undefined });
    const [{ first, night }, sync] = [await series(t, { "*": answer }, spec), table(t)];
    const copy = await sync(first);
    let synced = Object.keys(copy);
    heard();
    const all = (urls, fault) => Object.fromEntries(urls.map((url) => [url, fault]));
    for (let count = 1; count <= 9; count++) {
      const where = `seed ${seed}, night ${count}`;
      const wasSound = !Object.keys(faults).length;
      for (const [name, good] of [...goods]) {
        if (oneIn(5)) good.price++;
        if (oneIn(12)) goods.set(`${name}x${count}`, { price: 1, list: anyList() });
        // An item that moves from one night's failed page to the next night's may be told as gone.
        if (!/^g[012]$/.test(name) && wasSound && oneIn(5)) good.list = anyList();
        if (!/^g[012]$/.test(name) && oneIn(14)) goods.delete(name);
      }
      const kinds = [
        {},
        all([anyList()], FAILS),
        all([anyList()], NOTICE),
        all([anyList(), leaves[0]], WORDLESS),
        all(leaves, FAILS),
        all(["/"], NOTICE),
        all(["/"], WORDLESS),
      ];
      faults = count === 9 ? {} : kinds[dice.int(0, kinds.length - 1)];
      let { crawl, rows, pages } = await night();
      if (oneIn(3)) {
        // A page that came with 200 is not asked for again.
        faults = Object.fromEntries(Object.entries(faults).filter(([, fault]) => fault === WORDLESS));
        await crawl.retry();
        await crawl.wait();
        rows = await collect(crawl.diffItems());
      }
      assert.deepEqual(
        pages.filter((row) => !lists.some((list) => row === `changed ${list}`)),
        [],
        where,
      );
      const told = rows.filter(({ change }) => change !== "unknown");
      const counts = heard().flatMap(({ changes: { items } }) => [items.new, items.changed, items.gone]);
      assert.equal(
        counts.reduce((sum, one) => sum + one),
        told.length,
        where,
      );
      for (const { change, key, before, after } of told) {
        assert.deepEqual(
          [before?.price, after?.price],
          [copy[key], goods.get(key)?.price],
          `${change} ${key}, ${where}`,
        );
        if (after) copy[key] = after.price;
        else delete copy[key];
      }
      if (count < 9 && oneIn(3)) continue;
      const held = await sync(crawl).catch((error) => assert.match(error.message, /left as it was/));
      if (count === 9) assert.deepEqual([held, copy], [pricesOf(), pricesOf()], where);
      else if (held) {
        assert.deepEqual(
          synced.filter((name) => goods.has(name) && !(name in held)),
          [],
          where,
        );
        synced = Object.keys(held);
      }
    }
  }
});
