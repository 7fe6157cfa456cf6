// Real wikis write the time, tokens and the visitor's own path into every page.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { dokuWiki, mediaWiki } from "../../bench/support/wikis.ts";
import { collect } from "../export/fixtures.ts";
import { crawlSite } from "../support/local.ts";
import { diffCrawls } from "./diff.ts";

const WIKIS = [
  { name: "DokuWiki", open: dokuWiki, home: "start", more: "[[wiki:syntax]]", exclude: ["**{?,&}do=**"] },
  {
    name: "MediaWiki",
    open: mediaWiki,
    home: "Main_Page",
    more: "[[Category:Bread]]",
    exclude: ["**Special:**", "**{?,&}{action,oldid}=**"],
  },
];

for (const { name, open, home, more, exclude } of WIKIS) {
  test(`an untouched ${name} shows no change, and an edit shows on its page alone`, async (t) => {
    const wiki = await open();
    t.after(wiki.close);
    await wiki.edit("rye", "Bake it for 50 minutes.");
    await wiki.edit("wheat", "See [[rye]].");
    await wiki.edit(home, `We bake [[rye]] and [[wheat]]. ${more}`);
    const spec = { seeds: [wiki.url], depth: 3, concurrency: 2, exclude, compare: "content" };
    const site = new URL(wiki.url);
    const first = await crawlSite(t, site, spec);
    // Without `since`, or a 304 would spare the comparison.
    async function recrawl() {
      // Their clocks count seconds.
      await sleep(1100);
      const { results, status, pages } = await crawlSite(t, site, spec, { home: first.home });
      assert.ok(Object.entries(pages).some(([path, { sha256 }]) => sha256 !== first.pages[path]?.sha256));
      return collect(diffCrawls(first.results, results, status, { patch: true }));
    }
    assert.ok(first.status.counts.ok >= 3, JSON.stringify(first.records));
    assert.deepEqual(await recrawl(), []);
    await wiki.edit("rye", "Bake it for 55 minutes.");
    const rows = await recrawl();
    assert.equal(rows.length, 1, JSON.stringify(rows));
    assert.match(rows[0].patch, /^\+Bake it for 55 minutes/m);
  });
}
