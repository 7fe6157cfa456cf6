import assert from "node:assert/strict";
import { appendFileSync, existsSync, mkdirSync, readdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import Sqlite from "libsql";
import { deleteCrawl } from "../../../shared/crawl/control/commands.ts";
import { sha256, shortHash } from "../../../shared/crawl/stored/keys.ts";
import { MANIFEST } from "../../../shared/export/disk/manifest.ts";
import { startCrawl } from "../../../shared/library/crawl.ts";
import { objectHooks } from "../../../shared/threads/object-hooks.ts";
import { scratchFolder } from "../../support/cli.ts";
import { html } from "../../support/site.ts";
import { exported, filesIn } from "../fixtures.ts";
import { nights, numbered, ORIGIN, TITLES } from "./nights.ts";
import { syncSuite } from "./suite.ts";

function column(file, sql) {
  const db = new Sqlite(file);
  const values = db.prepare(sql).raw().all().flat();
  db.close();
  return values.map((value) => String(value).replace(ORIGIN, "")).sort();
}

describe("SQLite", () =>
  syncSuite((t) => {
    const to = path.join(scratchFolder(t), "a.sqlite");
    return { options: { to, chunk: 20 }, urls: () => column(to, "SELECT url FROM markdown") };
  }));

describe("a folder", () =>
  syncSuite((t) => {
    const to = scratchFolder(t);
    return { options: { to }, urls: () => Object.values(filesIn(to)).map((text) => /url: "(.*)"/.exec(text)[1]) };
  }));

const CARDS = { each: "b", fields: { name: ":scope" } };
const cards = (names, ...links) => html("list", ...links) + [...names].map((name) => `<b>${name}</b>`).join("");

function tableOf(t, what = "items", field = "name") {
  const to = path.join(scratchFolder(t), "a.db");
  return async (results, options) => {
    await exported(results, what, { to, sync: true, ...options });
    return column(to, `SELECT DISTINCT "${field}" FROM ${what}`).join(" ");
  };
}

test("the items of a list that has shrunk go, and those of another list on the host stay", async (t) => {
  const [{ night }, sync] = [await nights(t), tableOf(t)];
  const list = (name) => ({ seeds: [{ url: `${ORIGIN}/${name}`, next: "a@href", items: CARDS }], extract: undefined });
  await sync(await night({ "/hats": cards("HI") }, list("hats")));
  await sync(await night({ "/shoes": cards("AB", "/2"), "/2": cards("C") }, list("shoes")));
  assert.equal(await sync(await night({ "/shoes": cards("AB") }, list("shoes"))), "A B H I");
});

test("a rule's key, of one field or several, identifies an item in a table", async (t) => {
  for (const key of ["name", ["name", "kind"]]) {
    const rule = { each: "b", key, fields: { name: ":scope", kind: "@class" } };
    const [{ night }, sync] = [await nights(t, { extract: [rule] }), tableOf(t, "items", "_key")];
    const keys = await sync(await night({ "/": cards("AB", "/2"), "/2": cards("BC") }));
    assert.equal(keys.split(" ").length, 3);
    assert.equal(await sync(await night({ "/": cards("CBA") })), keys);
  }
});

test("pages, links and the items of hooks are synced too", async (t) => {
  const { night } = await nights(t);
  const hooks = await objectHooks({ item: (item) => ({ ...item, _url: `${ORIGIN}/made-up` }) });
  const [first, second] = [await night({ "/": ["/a", "/b"], "/b": ["/a"] }), await night({ "/": ["/a"] })];
  for (const [sync, options, left] of [
    [tableOf(t, "pages", "url"), {}, "/ /a"],
    [tableOf(t, "links", "from"), {}, "/"],
    [tableOf(t, "items", "title"), { extract: [TITLES], hooks }, "/ /a"],
  ]) {
    assert.match(await sync(first, options), /\/b/);
    assert.equal(await sync(second, options), left);
  }
});

test("most pages losing their items needs --force too", async (t) => {
  const [{ night }, sync] = [await nights(t, { extract: [CARDS] }), tableOf(t)];
  const root = cards("A", ...numbered(20));
  await sync(await night({ "/": root, "*": cards("B") }));
  const second = await night({ "/": root });
  await assert.rejects(sync(second), /would lose 20 of its 21 pages/);
  assert.equal(await sync(second, { force: true }), "A");
});

test("a limit removes nothing, nor does an outage that outlasts every crawl that knew better", async (t) => {
  const [{ home, night }, sync] = [await nights(t), tableOf(t, "items", "title")];
  const site = { "/": ["/a"], "/a": ["/b"], "/b": ["/c"] };
  let last = await night(site);
  await sync(last);
  for (const [pages, spec] of [[site, { depth: 2 }], [site, { maxPages: 2 }], [{ ...site, "/a": 503 }]]) {
    for (const isAlone of [false, true]) {
      const results = await night(pages, spec);
      if (isAlone) await deleteCrawl(home, last.crawl);
      assert.equal(await sync(results), "/ /a /b /c");
      if (isAlone) last = await night(site);
      await deleteCrawl(home, results.crawl);
    }
  }
});

test("a series knows what lies behind a long outage, and that a page which never answered hides nothing", async (t) => {
  const [{ night }, sync] = [await nights(t, { label: "shop", since: "last", keepLast: 2 }), tableOf(t)];
  const spec = { extract: [{ match: "**/item/*", fields: { name: "title" } }] };
  const site = { "/": ["/list", "/never", "/item/a", "/item/b"], "/list": ["/item/c"], "/never": 500 };
  await sync(await night(site, spec));
  const later = () => night({ ...site, "/": site["/"].slice(0, 3), "/list": 503 }, spec);
  const last = await later().then(later).then(later);
  assert.equal(await sync(last), "/item/a /item/c");
});

test("an entry that may have moved to a list's failed page stays", async (t) => {
  const [{ night }, sync] = [await nights(t), tableOf(t, "items", "title")];
  await sync(await night({ "/": ["/a", "/b", "/page/2/"], "/page/2/": ["/c"] }));
  const second = await night({ "/": ["/new", "/a", "/page/2/"], "/page/2/": 503 });
  assert.equal(await sync(second), "/ /a /b /c /new /page/2/");
  const third = await night({ "/": ["/new", "/a", "/page/2/"], "/page/2/": ["/b", "/page/3/"], "/page/3/": 503 });
  assert.match(await sync(third), /\/c/);
});

test("what lay behind a single page that was cut down stays for one night, and behind a notice for as long as that", async (t) => {
  const { night } = await nights(t);
  const to = scratchFolder(t);
  const lists = Object.fromEntries(["/a", "/b", "/c"].map((list) => [list, numbered(3, `${list}/`)]));
  const sync = async (edits) => {
    await exported(await night({ "/": Object.keys(lists), ...lists, ...edits }), "markdown", { to, sync: true });
    return ["a", "b", "c"].filter((list) => existsSync(path.join(to, "shop.test", list, "0.md"))).join("");
  };
  await sync({});
  const edits = { "/a": html("Retired"), "/b": html("Hetki"), "/c": html("Hetki") };
  assert.deepEqual([await sync(edits), await sync(edits)], ["abc", "bc"]);
});

test("a synced folder keeps what is the user's or another export's, and nothing outside it is touched", async (t) => {
  const { night } = await nights(t, { images: true });
  const [to, outside] = [scratchFolder(t), scratchFolder(t)];
  const at = (name) => path.join(to, "shop.test", name);
  const png = { headers: { "content-type": "image/png" }, body: "png" };
  const links = ["/old/a", "/edited", "/linked/a", "/Case"];
  const first = await night({ "/": `${html("/", ...links)}<img src="https://cdn.test/i.png">`, "/i.png": png });
  for (const what of ["markdown", "files"]) await exported(first, what, { to });
  writeFileSync(at("mine.md"), "mine");
  appendFileSync(at("edited.md"), "my note");
  writeFileSync(at(".orbweaver-0123456789ab.tmp"), "left by a kill");
  renameSync(at("linked"), path.join(outside, "linked"));
  symlinkSync(path.join(outside, "linked"), at("linked"));
  writeFileSync(path.join(outside, "b.md"), "b");
  const line = { file: path.relative(to, `${outside}/b.md`), sha256: sha256("b"), page: shortHash(`${ORIGIN}/old/a`) };
  appendFileSync(path.join(to, MANIFEST), `\n${JSON.stringify(line)}`);

  const second = await night({ "/": ["/case"] });
  const { summary, notices } = await exported(second, "markdown", { to, sync: true });
  assert.match(summary, /Removed 2 files/);
  assert.match(notices.join(), /Kept 1 edited file/);
  assert.deepEqual(readdirSync(at("")).sort(), ["case.md", "edited.md", "index.md", "linked", "mine.md"]);
  assert.deepEqual(Object.keys(filesIn(outside)).sort(), ["b.md", "linked/a.md"]);
  assert.ok(existsSync(path.join(to, "cdn.test/i.png")));
  await exported(second, "files", { to, sync: true });
  assert.ok(!existsSync(path.join(to, "cdn.test")));
});

test("a synced mirror equals a fresh one, also where a page takes the name of one that is gone", async (t) => {
  const { night } = await nights(t);
  const [to, fresh] = [scratchFolder(t), scratchFolder(t)];
  await exported(await night({ "/": ["/a", "/b", "/c/d"], "/b": ["/a.html"] }), "mirror", { to });
  const second = await night({ "/": ["/a", "/b"], "/a": 404, "/b": ["/a.html"] });
  await exported(second, "mirror", { to, sync: true });
  await exported(second, "mirror", { to: fresh });
  assert.deepEqual(filesIn(to), filesIn(fresh));
});

test("the library syncs, and a file or a stream is refused", async (t) => {
  const data = scratchFolder(t);
  const to = path.join(scratchFolder(t), "notes");
  mkdirSync(to);
  for (const links of [["/a"], []]) {
    const fetcher = { [`${ORIGIN}/`]: html("home", ...links), [`${ORIGIN}/a`]: html("a") };
    const crawl = await startCrawl(ORIGIN, { data, fetcher });
    await crawl.wait();
    await crawl.export("markdown", { to, sync: true });
    assert.equal(Object.keys(filesIn(to)).length, 1 + links.length);
    for (const [what, name] of [
      ["pages", "a.csv"],
      ["warc", "a.warc"],
    ]) {
      await assert.rejects(crawl.export(what, { to: path.join(data, name), sync: true }), /a database or a folder/);
    }
  }
});

test("over random nights, a sync loses no page that the site still has, and ends as a fresh export", async (t) => {
  const paths = [..."abcdefghijkl"].map((letter) => `/${letter}`);
  for (let seed = 1; seed <= Number(process.env.SYNC_SEEDS ?? 4); seed++) {
    let draws = 0;
    const chance = (odds) => Number.parseInt(sha256(`${seed} ${draws++}`).slice(0, 8), 16) / 2 ** 32 < odds;
    const [{ home, night }, sync] = [
      await nights(t, { label: "shop", since: seed % 2 ? "last" : undefined }),
      tableOf(t, "markdown", "url"),
    ];
    const site = Object.fromEntries(
      ["/", ...paths].map((from) => [from, paths.filter(() => chance(from === "/" ? 0.5 : 0.15))]),
    );
    // Crawls with a baseline remember what lay behind a page. Others know it while some crawl has read it.
    const [earlier, kept] = [[], seed % 2 ? 2 : 9];
    await sync(await night(site).then((results) => earlier[earlier.push(results) - 1]));
    for (let count = 1; count <= 6; count++) {
      for (const from of Object.keys(site)) site[from] = site[from].filter(() => chance(0.9));
      const faults = count === 6 ? [] : paths.filter(() => chance(0.15)).map((path) => [path, 503]);
      const results = await night({ ...site, ...Object.fromEntries(faults) });
      if (earlier.push(results) > kept) await deleteCrawl(home, earlier.shift().crawl);
      if (count < 6 && chance(0.3)) continue;
      const reached = new Set(["/"]);
      for (const from of reached) for (const to of site[from]) reached.add(to);
      const held = (await sync(results)).split(" ");
      assert.deepEqual(count < 6 ? held.filter((url) => reached.has(url)) : held, [...reached].sort(), `seed ${seed}`);
    }
  }
});
