// In every database, a page's new rows replace all its old ones. `read` gives a column's values, sorted.
import assert from "node:assert/strict";
import { test } from "node:test";
import { objectHooks } from "../../../shared/threads/object-hooks.ts";
import { crawlSite, scratchHome } from "../../support/local.ts";
import { serveSite } from "../../support/site.ts";
import { exported } from "../fixtures.ts";

const LIST = { each: "li", fields: { name: ":scope" } };

/** A page is a string of letters, each of them an item, or a status. A POST's page is named by its body. */
async function shop(t, spec) {
  const lists = {};
  const entry = (letter) => `<h2>${letter}</h2><li><a href="https://shop.test/${letter}">${letter}</a></li>`;
  const site = await serveSite(t, {
    "/": '<a href="/1">1</a><a href="/2">2</a><a href="/3">3</a>',
    "*": ({ url, body }) => {
      const list = lists[(body || url).at(-1)] ?? "";
      return typeof list === "number" ? { status: list } : `<main>${[...list].map(entry).join("")}</main>`;
    },
  });
  const home = await scratchHome(t);
  return async (tonight, more = {}) => {
    Object.assign(lists, tonight);
    return (await crawlSite(t, site, { retries: 0, ...spec(site.origin), ...more }, { home })).results;
  };
}

export function replacingSuite(target, read) {
  async function after(results, table, options = {}, what = "items", column = "name") {
    await exported(results, what, { to: target(), table, ...options });
    return (await read(table, column)).join("");
  }

  test("a page that shrinks or empties loses its old items, links and chunks, and one that fails keeps them", async (t) => {
    const night = await shop(t, () => ({ extract: [LIST] }));
    const hooks = objectHooks({ item: (item) => ({ ...item, _url: "elsewhere" }) });
    async function tables(results) {
      const chunks = await after(results, "night_chunks", { chunk: 100 }, "markdown", "markdown");
      const links = await after(results, "night_links", {}, "links", "to");
      return [
        await after(results, "night_items"),
        await after(results, "night_keyed", { key: "name" }),
        await after(results, "night_hooked", { extract: [LIST], hooks }),
        chunks.match(/(?<=## )\w/g).join(""),
        links.match(/[A-Z]/g).join(""),
      ];
    }
    assert.deepEqual(await tables(await night({ 1: "ABC", 2: "DE", 3: "F" })), Array(5).fill("ABCDEF"));
    assert.deepEqual(await tables(await night({ 1: "BC", 2: 500, 3: "" })), Array(5).fill("BCDE"));
  });

  test("with --changed an unchanged page keeps its rows, also one whose key a changed page has dropped", async (t) => {
    const night = await shop(t, () => ({ extract: [LIST], since: "last", concurrency: 1 }));
    const tables = async (results) => [
      await after(results, "changed_items", { changed: true }),
      await after(results, "changed_keyed", { changed: true, key: "name" }),
    ];
    assert.deepEqual(await tables(await night({ 1: "AB", 2: "BCD" })), ["ABBCD", "ABCD"]);
    assert.deepEqual(await tables(await night({ 2: "D" })), ["ABD", "ABD"]);
  });

  test("with --name the rows of other names stay", async (t) => {
    const title = { name: "title", match: "**/1", fields: { name: "h2" } };
    const night = await shop(t, () => ({ extract: [{ name: "entry", ...LIST }, title] }));
    assert.equal(await after(await night({ 1: "AB" }), "named"), "AAB");
    assert.equal(await after(await night({ 1: "CDE" }), "named", { name: "entry" }), "ACDE");
    assert.equal(await after(await night({ 1: "E" }), "named"), "EE");
  });

  test("requests to one URL each have their own rows, and a bad night changes none", async (t) => {
    const search = (origin, page) => ({ url: `${origin}/search`, form: { p: "{page}" }, for: { page }, items: LIST });
    const night = await shop(t, (origin) => ({ seeds: [search(origin, [1, 2])] }));
    assert.equal(await after(await night({ 1: "AB", 2: "CD" }), "posted"), "ABCD");
    const bad = await night({ 1: "B", 2: 500 });
    await assert.rejects(after(bad, "posted"), /the database is left as it was|sqlite is left as it was/);
    assert.equal((await read("posted", "name")).join(""), "ABCD");
    assert.equal(await after(bad, "posted", { force: true }), "BCD");
  });
}
