// Which crawls are good, and that the others replace nothing.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { deleteCrawl } from "../../shared/crawl/control/commands.ts";
import { finish } from "../../shared/crawl/control/finish.ts";
import { flawsOf } from "../../shared/crawl/read/good.ts";
import { openResults } from "../../shared/crawl/read/results.ts";
import { startCrawl } from "../../shared/library/crawl.ts";
import { adaptFetcher } from "../../shared/library/fetcher.ts";
import { objectHooks } from "../../shared/threads/object-hooks.ts";
import { scratchFolder } from "../support/cli.ts";
import { crawlSite, scratchHome } from "../support/local.ts";
import { html } from "../support/site.ts";
import { collect, exported, filesIn } from "./fixtures.ts";

const origin = "https://shop.test";
const TITLE = { fields: { title: "title" } };

function crawlOf(t, pages, spec = {}, options = {}) {
  const fetcher = adaptFetcher(({ url }) => {
    const reply = pages[url.slice(origin.length)] ?? pages["*"];
    return typeof reply === "number" ? { status: reply } : reply;
  });
  return crawlSite(t, { origin }, { retries: 0, robots: false, ...spec }, { fetcher, ...options });
}

test("a crawl is good unless it lost a chain, its seeds or most of its pages", async (t) => {
  const home = await scratchHome(t);
  const first = { "/1": html("one", "/2") };
  const next = { url: `${origin}/1`, next: "a@href", items: TITLE };
  const until = (until) => ({ url: `${origin}/{n}`, for: { n: { from: 1, to: 9, until } }, items: TITLE });
  const then = { url: `${origin}/`, items: { fields: { link: "a@href" }, then: [{ ...next, url: "{link}" }] } };
  const many = Array.from({ length: 12 }, (_, n) => `/p${n}`);
  const cases = [
    [{ "/": html("root", "/gone", "/down"), "/down": 500 }, [origin], []],
    [{ "/": html("root", ...many) }, [origin], []],
    [{ "/": html("root", ...many), "*": 403 }, [origin], ["mostly-failed"]],
    [{}, [origin], ["no-pages"]],
    [first, [`${origin}/1`, origin], ["seeds-lost"]],
    [{ "/p0": 404, "*": "page" }, many.map((one) => origin + one), []],
    [first, [next], ["chain-broken"]],
    [first, [until("empty")], []],
    [{ ...first, "/2": 403 }, [until("empty")], ["chain-broken"]],
    [{ ...first, "/2": 403 }, [until("missing")], []],
    [{ ...first, "/2": 500 }, [until("missing")], ["chain-broken"]],
    [{ "/": html("list", "/1") }, [then], []],
    [{ "/": html("list", "/1"), ...first }, [then], ["chain-broken"]],
  ];
  for (const [pages, seeds, codes] of cases) {
    const { crawl } = await crawlOf(t, pages, { seeds }, { home });
    const found = (await flawsOf(home, crawl)).map(({ code }) => code);
    assert.deepEqual(found, codes, JSON.stringify([pages, seeds]));
  }
});

test("a crawl of an earlier format, or one too large for its finish, is read whole for its losses", async (t) => {
  const spec = { seeds: [{ url: `${origin}/1`, next: "a@href", items: TITLE }] };
  const codesOf = async (ports, crawl) => (await flawsOf(ports, crawl)).map(({ code }) => code);
  for (const [last, codes] of [
    [403, ["chain-broken"]],
    [html("two"), []],
  ]) {
    const pages = { "/1": html("one", "/2"), "/2": last };
    const old = await crawlOf(t, pages, spec);
    await old.home.store(old.crawl.run).note(0, { warnings: [] });
    assert.deepEqual(await codesOf(old.home, { ...old.crawl, v: 2 }), codes);

    const { home, crawl } = await crawlOf(t, pages, spec);
    let now = Date.now();
    const slow = { ...home, clock: { ...home.clock, now: () => (now += 3_600_000) } };
    // As the finish finds it, just before the end.
    const store = home.store(crawl.run);
    const counter = async () => ({ ...(await store.counter()), state: "running" });
    const { warnings } = await finish({ ...slow, store: () => ({ ...store, counter }) }, crawl.run, 0);
    assert.deepEqual(
      warnings.map(({ code }) => code),
      ["partly-checked"],
    );
    assert.deepEqual(await codesOf(slow, crawl), codes);
  }
});

test("no export of a bad crawl replaces anything, unless it is forced", async (t) => {
  const spec = { seeds: [{ url: `${origin}/`, next: "a@href" }], extract: [TITLE] };
  const good = await crawlOf(t, { "/": html("old", "/2"), "/2": html("last") }, spec);
  const bad = await crawlOf(t, { "/": html("new", "/2"), "/2": 403 }, spec);
  const targets = { pages: "a.csv", items: "a.parquet", links: "a.db", markdown: "a", mirror: "a", warc: "a.warc" };
  for (const [what, name] of Object.entries(targets)) {
    const dir = scratchFolder(t);
    const to = path.join(dir, name);
    await exported(good.results, what, { to });
    const before = filesIn(dir);
    await assert.rejects(exported(bad.results, what, { to }), /is left as it was.*broke off.*\(403\)/);
    assert.deepEqual(filesIn(dir), before);
    await exported(bad.results, what, { to, force: true });
    assert.notDeepEqual(filesIn(dir), before);
  }
  const to = path.join(scratchFolder(t), "first.jsonl");
  await assert.rejects(exported(bad.results, "items", { to }), /incomplete.*\nExported 1 item/);
  assert.match((await exported(bad.results, "items")).notices[0], /is not good/);
});

test("an export that goes wrong on its way leaves the file", async (t) => {
  const { home, crawl, results } = await crawlOf(t, { "/": html("root", "/a"), "/a": html("a") });
  const dir = scratchFolder(t);
  const files = { "a.jsonl": "good", "a.warc": "good" };
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(dir, name), text);
  const to = path.join(dir, "a.jsonl");

  const hooks = objectHooks({ item: (item) => (item.title === "a" ? item.no.such : item) });
  await assert.rejects(exported(results, "items", { to, extract: [TITLE], hooks }), /left as it was.*hooks failed/);

  await assert.rejects(exported(results, "markdown", { to, select: ".renamed" }), /left as it was.*no text/);

  await home.blobs.remove([(await results.find(`${origin}/a`)).body.pack]);
  const tolerant = () => openResults(home, crawl, () => {});
  await assert.rejects(exported(await tolerant(), "pages", { to }), /left as it was.*is missing/);
  await assert.rejects(exported(await tolerant(), "warc", { to: path.join(dir, "a.warc") }), /left as it was/);

  const doomed = await tolerant();
  async function* pages() {
    await deleteCrawl(home, crawl);
    yield* doomed.pages();
  }
  await assert.rejects(exported({ ...doomed, pages }, "pages", { to, force: true }), /deleted while/);
  assert.deepEqual(filesIn(dir), files);
});

test("the library exports no crawl that has not ended, and tells of a document that it could not convert", async (t) => {
  const data = scratchFolder(t);
  const pdf = { headers: { "content-type": "application/pdf" }, body: "%PDF-1.4 cut" };
  const fetcher = { [`${origin}/`]: html("root", "/a.pdf"), [`${origin}/a.pdf`]: pdf };
  const crawl = await startCrawl(origin, { data, fetcher });
  const to = path.join(data, "a.jsonl");
  writeFileSync(to, "good");
  await assert.rejects(crawl.export("markdown", { to }), { name: "ConflictError", message: /call wait\(\)/ });
  assert.equal(readFileSync(to, "utf8"), "good");
  await crawl.wait();
  assert.match(await crawl.export("markdown", { to }), /Exported 1 page.*Left out 1 page.*a\.pdf/);
  for (const options of [{}, { chunk: 100, unique: true }]) {
    const errors = (await collect(crawl.markdown(options))).map(({ error }) => error?.split(":")[0]);
    assert.deepEqual(errors, [undefined, "broken"]);
  }
});
