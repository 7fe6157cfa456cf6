import assert from "node:assert/strict";
import { test } from "node:test";
import { applyPatch } from "diff";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { diffCrawls } from "../changes/diff.ts";
import { crawlSite } from "../support/local.ts";
import { serveSite } from "../support/site.ts";
import { collect } from "./fixtures.ts";

/** Crawls each page's two versions, the first with no `compare`. Gives what `change` and `diff` say. */
async function twice(t, versions, spec, options) {
  const pages = Object.entries(versions).map(([path, both]) => [path, ({ nth }) => both[nth - 1]]);
  const site = await serveSite(t, Object.fromEntries(pages));
  const base = { seeds: Object.keys(versions).map((path) => site.origin + path), depth: 1 };
  const older = await crawlSite(t, site, base);
  const newer = await crawlSite(t, site, { ...base, ...spec, since: older.crawl.id }, { home: older.home });
  const notices = [];
  const notice = (text) => notices.push(text);
  const rows = await collect(diffCrawls(older.results, newer.results, newer.status, { notice, ...options }));
  return {
    marked: Object.keys(newer.pages)
      .filter((path) => newer.pages[path].change !== "unchanged")
      .sort(),
    rows: Object.fromEntries(rows.map((row) => [row.url.slice(site.origin.length), row])),
    notices,
  };
}
const typed = (type, ...bodies) => bodies.map((body) => ({ type, body }));
const TOKEN = ["<meta name=csrf content=1><p>tea", "<meta name=csrf content=2><p>tea"];

test("change and diff agree on what has really changed", async (t) => {
  const versions = {
    "/token": TOKEN,
    "/clock": ["tea<b class=now>1</b>", "tea<b class=now>2</b>"],
    "/session": ["<a href='/a;sid=1?sid=1#b'>a</a>", "<a href='/a;sid=2?sid=2#b'>a</a>"],
    "/order": typed("application/json", '{"a":1.0,"b":"\\u00e9"}', '{ "b": "é", "a": 1 }'),
    "/mislabelled": typed("text/plain", '{"a":1,"b":2}', '{"b":2,"a":1}'),
    "/changed-text": ["tea", "pot"],
    "/changed-title": ["<title>1</title>tea", "<title>2</title>tea"],
    "/changed-link": ["<a href=/1>a</a>", "<a href=/2>a</a>"],
    "/changed-big": typed("application/json", "[9007199254740992]", "[9007199254740993]"),
    "/changed-list": typed("application/json", "[1,2]", "[2,1]"),
    "/changed-bytes": typed("text/plain", "tea", "tea\n"),
  };
  const { marked, rows, notices } = await twice(t, versions, { compare: { ignore: [".now"] }, ignoreParams: ["sid"] });
  const changed = Object.keys(versions).filter((path) => path.startsWith("/changed"));
  assert.deepEqual([marked, Object.keys(rows).sort(), notices], [changed.sort(), changed, []]);
});

test("without compare, diff says when bytes alone differ", async (t) => {
  const { rows, notices } = await twice(t, { "/1": TOKEN, "/2": TOKEN, "/3": ["tea", "pot"] });
  assert.equal(Object.keys(rows).length, 3);
  assert.match(
    notices.join(),
    /Of 3 changed pages .* 2 differ in their bytes but not in their content.*compare: content/,
  );
  assert.deepEqual((await twice(t, { "/1": TOKEN, "/2": ["tea", "pot"] })).notices, []);
});

test("a patch turns the old Markdown into the new", async (t) => {
  const lines = (word) => Array.from({ length: 1600 }, (_, n) => `${word}${n}\n`).join("");
  const versions = {
    "/page": ["<p>a<p>b", "<p>a<p>c"],
    "/new": [{ status: 404 }, "<p>a"],
    "/gone": ["<p>a", { status: 404 }],
    "/all": typed("text/markdown", lines("a"), lines("b")),
    "/json": typed("application/json", '{"a":1}', '{"a":2}'),
    "/image": typed("image/png", "1", "2"),
    "/token": TOKEN,
  };
  const { rows } = await twice(t, versions, {}, { patch: true });
  assert.equal(applyPatch("a\n\nb\n", rows["/page"].patch), "a\n\nc\n");
  assert.equal(applyPatch("", rows["/new"].patch), "a\n");
  assert.equal(applyPatch("a\n", rows["/gone"].patch), "");
  assert.equal(applyPatch(lines("a"), rows["/all"].patch), lines("b"));
  assert.match(rows["/json"].patch, /^- {2}"a": 1\n\+ {2}"a": 2$/m);
  assert.deepEqual([rows["/image"].patch, rows["/token"].patch], [null, ""]);
});

test("what compare is to ignore is checked with the spec", async () => {
  const parse = (compare) => parseSpec({ seeds: ["http://a.test/"], compare });
  await assert.rejects(parse({ ignore: ["a["] }), /compare\.ignore.*not a CSS selector/);
  await assert.rejects(parse({ ignore: ["$.now"] }), /only CSS selectors/);
  await assert.rejects(parse("text"), /content/);
  assert.deepEqual(await parse({ ignore: [] }), await parse("content"));
});

test("a patch also shows what changed beside the Markdown, and only then has a second part", async (t) => {
  const shop = (text, ...prices) =>
    `<main><h1>Lamp</h1><p>${"It is a good lamp. ".repeat(20)}<p>${text}</main><aside><p>${prices.join("<p>")}</aside>`;
  const more = 'Now 5 <b>new</b> <a href="https://a.test/x_y">shades</a> <img src="https://a.test/i.png" alt="red">';
  const versions = {
    "/both": [shop("Ships today", "$5"), shop("Ships soon", "$6")],
    "/alike": [shop("Only 5 left", "$5"), shop("Only 6 left", "$6")],
    "/swapped": [shop("Ships today", "Red $5", "Blue $6"), shop("Ships soon", "Red $6", "Blue $5")],
    "/inside": [shop("<pre>a\nb</pre>Now", "$5"), shop(`<pre>a\nc</pre>${more}`, "$5")],
  };
  const { rows } = await twice(t, versions, {}, { patch: true });
  assert.match(rows["/both"].patch, /^-Ships today\n\+Ships soon$.*^--- .*^-\$5$.*^\+\$6$/ms);
  const parts = Object.keys(versions).map((path) => rows[path].patch.match(/^--- /gm).length);
  assert.deepEqual(parts, [2, 2, 2, 1]);
});
