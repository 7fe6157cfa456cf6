// What most pages of a site have goes, whatever it is called.
import assert from "node:assert/strict";
import { test } from "node:test";
import { markdownRows } from "../../shared/export/markdown/markdown.ts";
import { marksOf, toMarkdown } from "../../shared/markdown/markdown.ts";
import { templateOf } from "../../shared/markdown/sample.ts";
import { crawlSite } from "../support/local.ts";
import { serveSite } from "../support/site.ts";

const range = (count) => Array.from({ length: count }, (_, n) => n);
const framed = (
  content,
  n,
) => `<div><a href=/0>Harbour</a> <a href=/1>Berths</a> <a href=/${n + 1}>On to ${n + 1}</a></div>
  <div>${content}</div><div>Kept by the harbour office. <a href=/2>Imprint</a></div>`;
const quay = (n) =>
  `<h1>Quay ${n}</h1><p>It has ${n} berths.</p><p>See <a href=/3>the fees</a></p><p>Ask for quay ${n}.</p>`;
const documentOf = (html) => ({ url: "http://a.test/", contentType: "text/html", body: Buffer.from(html) });

async function exported(t, pages) {
  const routes = range(pages).map((n) => [
    `/${n}`,
    { body: framed(quay(n), n), headers: { "content-type": "text/html" } },
  ]);
  const site = await serveSite(t, Object.fromEntries(routes));
  const { results } = await crawlSite(t, site, { seeds: routes.map(([path]) => site.origin + path), depth: 1 });
  const rows = async (options) => {
    const found = [];
    for await (const row of markdownRows(results, options)) found.push(row);
    return found;
  };
  return { rows, site };
}

test("a site of 20 pages loses its template, but not within a page's text, and the same from any cursor", async (t) => {
  const { rows, site } = await exported(t, 20);
  const all = await rows();
  assert.equal(
    all.find(({ row }) => row.url === `${site.origin}/7`).row.markdown,
    `# Quay 7\n\nIt has 7 berths.\n\nSee [the fees](${site.origin}/3)\n\nAsk for quay 7.\n`,
  );
  assert.deepEqual((await rows({ cursor: all[18].cursor }))[0].row, all[19].row);
  assert.match((await rows({ select: "body" }))[0].row.markdown, /Imprint/);
});

test("a smaller site has no template", async (t) => {
  assert.match((await (await exported(t, 19)).rows())[0].row.markdown, /Imprint/);
});

test("a footer goes with its date, and a page's own links stay under a common heading", async () => {
  const end = (n) => `<div><h2>See also</h2><a href=/a${n}>Quay ${n}a</a> <a href=/b${n}>Quay ${n}b</a></div>
    <div><p>This page was last changed on the ${n}th of May, at noon.</p><a href=/p>Privacy</a> <a href=/i>Imprint</a></div>`;
  const pages = range(20).map((n) => documentOf(`<div>${quay(n).repeat(3)}</div>${end(n)}`));
  const { markdown } = await toMarkdown(pages[0], { template: templateOf(pages.map((page) => marksOf(page))) });
  assert.match(markdown, /## See also\n\n.*Quay 0b.*\n$/);
});

test("a short text stays, though its wrapper has the template's links", async () => {
  const page = (n) =>
    `<div><h1>The quay with the number ${n}</h1><div><a href=/e>Edit</a> <a href=/h>History</a><p>Shut ${n} days.</div></div>`;
  const pages = range(20).map((n) => documentOf(page(n)));
  const { markdown } = await toMarkdown(pages[0], { template: templateOf(pages.map((one) => marksOf(one))) });
  assert.match(markdown, /Shut 0 days/);
});

test("pages that differ in a word keep the text that they share", async () => {
  const about =
    "<p>This rope is laid from three strands of hemp, and <a href=/care>wants care</a> in the wet.</p>".repeat(9);
  const pages = range(20).map((n) =>
    documentOf(framed(`<h1>Rope of ${n} mm</h1><div>${about}</div><div>$4 <a href=/buy>Order</a></div>`, n)),
  );
  const { markdown } = await toMarkdown(pages[0], { template: templateOf(pages.map((page) => marksOf(page))) });
  assert.deepEqual(
    [markdown.match(/three strands/g).length, /\$4/.test(markdown), /Imprint/.test(markdown)],
    [9, true, false],
  );
});

test("shared text stays where it is most of the page, also in many small blocks", async () => {
  const about = "<div><p>We mend nets and sails, and <a href=/terms>guarantee</a> the work for two years.</p></div>";
  const pages = range(20).map((n) =>
    documentOf(`<div><a href=/>Harbour</a></div><div><h1>Quay ${n}</h1><p>Call ${n}</p></div>${about.repeat(12)}`),
  );
  const { markdown } = await toMarkdown(pages[0], { template: templateOf(pages.map((one) => marksOf(one))) });
  assert.equal(markdown.match(/We mend nets/g)?.length, 12);
  assert.doesNotMatch(markdown, /Harbour/);
});
