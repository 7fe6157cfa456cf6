import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "cheerio";
import { MAX_TABLE_CHARS, reportPage } from "../../shared/export/report/page.ts";
import { MAX_BROKEN, MAX_HOLDERS, surveyCrawl } from "../../shared/export/report/survey.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";

/** The text of each row of a section's table. */
const rowsOf = ($, id) =>
  $(`[aria-labelledby=${id}] tbody tr`)
    .toArray()
    .map((row) =>
      $(row)
        .find("*")
        .addBack()
        .contents()
        .filter((_, node) => node.type === "text")
        .toArray(),
    )
    .map((nodes) =>
      nodes
        .sort((a, b) => a.startIndex - b.startIndex)
        .map((node) => node.data.trim())
        .filter(Boolean)
        .join(" "),
    );

const open = (text) => load(text, { sourceCodeLocationInfo: true });

test("a report tells the totals, the broken links with their pages, the chains and the extremes", async (t) => {
  const site = await serveSite(t, {
    "/": html("&lt;script&gt;boom()&lt;/script&gt;", "/a", "/丢'&lt;b", "/one", "/loop"),
    "/a": { body: html("A", "/丢'&lt;b", "/lost") + " ".repeat(5000) },
    "/one": moved("/two", 301),
    "/two": moved("/a"),
    "/loop": moved("/loop"),
  });
  const { results, status } = await crawlSite(t, site);
  const survey = await surveyCrawl(results);
  const $ = open(reportPage(status, survey));

  assert.deepEqual(rowsOf($, "outcomes"), ["OK 2", "Redirect 3", "HTTP error 2", "Failed 0", "Skipped 0"]);
  assert.deepEqual(rowsOf($, "depth"), ["0 1", "1 5", "2 1"]);
  assert.equal(
    survey.times.reduce((sum, [, count]) => sum + count, 0),
    7,
  );
  assert.deepEqual(rowsOf($, "broken").sort(), ["404 /lost /a", "404 /丢'%3Cb / /a", "redirect-loop /loop /"]);
  assert.deepEqual(rowsOf($, "redirects"), ["2 /one 301 /two 302 /a 200", "1 /loop Broken: redirect-loop"]);
  assert.match(rowsOf($, "largest").join("\n"), /^\/a A 5\.1 kB\n\/ <script>boom\(\)<\/script> \d+ B$/);
  const times = survey.slowest.map((page) => page.responseMs);
  assert.deepEqual([times.length, times], [7, times.toSorted((a, b) => b - a)]);
  assert.equal($("script, link, [src]").length, 0);

  await t.test("a link on very many pages lists some and counts the rest", async () => {
    const [{ hops }] = survey.broken;
    const none = { images: [], assets: [], fragments: [], invalid: [] };
    async function* links() {
      for (let at = 0; at < 1000; at++)
        yield { from: { record: { url: `${site.origin}/${at}` } }, links: [hops[0].url], ...none };
    }
    const [row] = rowsOf(open(reportPage(status, await surveyCrawl({ ...results, links }))), "broken");
    assert.match(row, new RegExp(`1,000 pages /0 /1 .* /${MAX_HOLDERS - 1} and 800 more$`));
  });

  await t.test("a table that would be too large is cut, and says so", () => {
    const link = { ...survey.broken[0], holders: 10, from: Array(10).fill(`${site.origin}/${"x".repeat(400)}`) };
    const page = reportPage(status, { ...survey, broken: Array(MAX_BROKEN).fill(link), brokenCount: 50_000 });
    assert.ok(page.length < MAX_TABLE_CHARS + 20_000);
    assert.match(page, /The first \d+ of 50,000 are shown/);
  });
});
