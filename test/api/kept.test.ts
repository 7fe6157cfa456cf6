// The lists that must know the whole crawl read it once, and may pause in that.
import assert from "node:assert/strict";
import { test } from "node:test";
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
