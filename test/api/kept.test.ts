// The lists that must know the whole crawl read it once, and may pause in that.
import assert from "node:assert/strict";
import { test } from "node:test";
import { retryCrawl } from "../../shared/crawl/control/commands.ts";
import { openResults } from "../../shared/crawl/read/results.ts";
import { removeCrawl } from "../../shared/crawl/stored/remove.ts";
import { linkRows, markdownRows } from "../../shared/service/rows.ts";
import { crawlSite } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";
import { all } from "./support.ts";

const PAGES = {
  "/": html("Home", "/a", "/b"),
  "/a": `${html("A", "/old", "/copy")}<p>Apples.`,
  "/b": `${html("B", "/c#part", "/a")}<p>Beans.`,
  "/old": { status: 301, headers: { location: "/c" } },
  "/c": "<p>The same words.",
  "/copy": "<p>The same words.",
};

/** One row a call, as a client of the API would take them. */
async function walk(rowsFrom) {
  const rows = [];
  for (let cursor: string | undefined; ; ) {
    const source = rowsFrom(cursor);
    const { value } = await source.next();
    await source.return();
    if (!value) return { rows };
    if (value.row) rows.push(value.row);
    cursor = value.cursor;
  }
}

test("a list that pauses at every step gives the same rows, and reads the whole crawl only once", async (t) => {
  const site = await serveSite(t, PAGES);
  const { results } = await crawlSite(t, site);
  const paths = (rows, key) => rows.map((row) => new URL(row[key]).pathname).sort();
  let pauses = 0;
  const paged = { limit: 1, pause: () => ++pauses > 0 };

  const unique = await walk((cursor) => markdownRows(results, { ...paged, unique: true, cursor }));
  assert.deepEqual(paths(unique.rows, "url"), ["/", "/a", "/b", "/c"]);
  assert.equal(pauses, 5);

  const to = `${site.origin}/c`;
  assert.deepEqual(paths((await walk((cursor) => linkRows(results, { ...paged, to, cursor }))).rows, "from"), [
    "/a",
    "/b",
  ]);
  const before = pauses;
  assert.deepEqual(await all(linkRows(results, { ...paged, to: `${site.origin}/none` })), []);
  assert.equal(pauses, before);
});

/** What the two lists that are kept say now. */
async function keptLists(results, origin) {
  const paths = async (walk, key) =>
    (await all(walk)).flatMap(({ row }) => row?.[key].slice(origin.length) ?? []).sort();
  return {
    unique: await paths(markdownRows(results, { limit: 100, unique: true }), "url"),
    inbound: await paths(linkRows(results, { to: `${origin}/c` }), "from"),
  };
}

const WHOLE = { unique: ["/", "/a", "/b", "/c"], inbound: ["/a", "/b"] };

test("a kept list takes in a batch that lands behind those that it has read", async (t) => {
  const site = await serveSite(t, PAGES);
  const { home, crawl } = await crawlSite(t, site);
  const store = home.store(crawl.run);
  const lines = (await store.log(100)).filter(({ records }) => records);
  for (const [at, line] of lines.entries()) {
    // The crawl as it would have stood with this line still on its way. Each has a pass, and so a kept list, of its own.
    let late = line;
    const running = {
      ...store,
      log: async (...range) => (await store.log(...range)).filter(({ key }) => key !== late?.key),
      async counter() {
        const counter = await store.counter();
        return { ...counter, state: "running", pass: at, settles: counter.settles - (late ? 1 : 0) };
      },
    };
    const results = await openResults({ ...home, store: () => running }, crawl);
    assert.notDeepEqual(await keptLists(results, site.origin), WHOLE);
    late = undefined;
    assert.deepEqual(await keptLists(results, site.origin), WHOLE);
  }
});

test("a kept list follows a retry, and a new crawl with the id of a deleted one", async (t) => {
  let isDown = true;
  const site = await serveSite(t, { ...PAGES, "/b": () => (isDown ? { status: 500 } : PAGES["/b"]) });
  const { home, crawl, results } = await crawlSite(t, site, { id: "same", retries: 0 });
  assert.deepEqual(await keptLists(results, site.origin), { unique: ["/", "/a", "/c"], inbound: ["/a"] });
  isDown = false;
  await retryCrawl(home, crawl);
  await home.drive(crawl, {});
  assert.deepEqual(await keptLists(results, site.origin), WHOLE);
  await removeCrawl(home, crawl);
  const next = await crawlSite(t, site, { id: "same", depth: 1 }, { home });
  assert.deepEqual(await keptLists(next.results, site.origin), { unique: ["/"], inbound: [] });
});

test("a cursor of the links is good for any limit", async (t) => {
  const { results } = await crawlSite(t, await serveSite(t, PAGES));
  const placed = (await all(linkRows(results, {}))).filter(({ row }) => row);
  for (const [at, { cursor }] of placed.entries()) {
    const rest = await all(linkRows(results, { cursor, limit: 1 }));
    assert.deepEqual(
      rest.flatMap(({ row }) => row ?? []),
      placed.slice(at + 1).map(({ row }) => row),
    );
  }
});
