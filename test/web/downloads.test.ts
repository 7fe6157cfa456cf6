// Files are what their names say.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { findWrongFile } from "../../shared/crawl/fetch/wrong-file.ts";
import { safePath } from "../../shared/export/common/names.ts";
import { namedFiles } from "../../shared/export/files.ts";
import { dispositionName, sniffFile } from "../../shared/web/file-types.ts";
import { collect, exported } from "../export/fixtures.ts";
import { crawlSite } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";

const bytes = (text) => Buffer.from(text, "latin1");

test("a name is read from Content-Disposition as servers really write it", () => {
  for (const [value, name] of [
    ['attachment; filename="a; b.pdf"; size=3', "a; b.pdf"],
    ["attachment;FileName = annual report.pdf ;", "annual report.pdf"],
    ["filename=a.pdf", "a.pdf"],
    ['inline; filename="say \\"hi\\".txt', 'say "hi".txt'],
    ["attachment; filename*=UTF-8'en'%E2%82%AC.pdf; filename=euro.pdf", "€.pdf"],
    ["attachment; filename=x.pdf; filename*=gbk''%D6%D0.pdf", "中.pdf"],
    ["attachment; filename*=none''a.pdf; filename=b.pdf", "b.pdf"],
    ['attachment; filename="\xe4\xb8\xad %E4%B8%AD 100%.pdf"', "中 中 100%.pdf"],
    ['attachment; filename="caf\xe9.pdf"', "café.pdf"],
    ['attachment; filename="../../a/b.pdf"', "b.pdf"],
    ['attachment; filename="C:\\temp\\b.pdf"', "b.pdf"],
    ['attachment; filename="%2e%2e"', undefined],
    ['attachment; filename=""', undefined],
    ["attachment", undefined],
  ]) {
    assert.equal(dispositionName([["content-disposition", value]]), name, value);
  }
});

test("no text that a page may begin with is taken for a file", () => {
  const starts = ["", "<p>", "MZ Motors", "ID3 tags", "BZh", "RIFF and raff", "PK", `${"x".repeat(257)}ustard`];
  assert.deepEqual(
    starts.filter((start) => sniffFile(bytes(start)) !== undefined),
    [],
  );
});

test("a script's bare apology is not saved under a picture's name", async (t) => {
  const site = await serveSite(t, { "/1": bytes("\xff\xd8\xff error"), "*": "Error: file not found.\n" });
  const seed = { url: `${site.origin}/{n}`, for: { n: { from: 1, to: 5, until: "missing" } }, saveAs: "{n}.jpg" };
  const { records } = await crawlSite(t, site, { seeds: [seed] });
  assert.deepEqual(records.map(({ saveAs, reason }) => saveAs ?? reason).sort(), ["1.jpg", "not-the-file"]);
});

test("an apology is told from a real file that looks like one", () => {
  const [page, type] = ["<!doctype html><h1>Sorry", "text/html"];
  for (const [saveAs, path, label, body, isApology, chain] of [
    ["3.jp2", "/get?id=3", type, page, true],
    ["3.jpg", "/3.jpg", "image/jpeg", "", true],
    ["3.jpg", "/3.jpg", type, `${page}<svg></svg>`, true],
    ["3.xml", "/3.xml", type, page, true],
    ["3.txt", "/", type, page, true, ["hash"]],
    ["3.xls", "/get?id=3", type, page, true],
    ["3.json.gz", "/get?id=3", type, page, true],
    ["3.tar.gz", "/get?id=3", type, page, true],
    ["3.json.gz", "/3.json.gz", "application/json", '{"a":1}', false],
    ["3.xml.gz", "/3.xml.gz", "application/xml", '<?xml version="1.0"?><a/>', false],
    ["3.html.gz", "/3.html.gz", type, page, false],
    ["3.xls", "/3.xls", "application/vnd.ms-excel", "<html><table>", false],
    ["3.pdf", "/3.pdf", type, "<br>Warning: error %PDF-1.4", false],
    ["3.png", "/3.png", "image/svg+xml", '<?xml version="1.0"?><svg>', false],
    ["3.csv", "/3.csv", "text/csv", "", false],
    ["3.txt", "/article/3", type, page, false],
    ["ann.lee", "/people/ann.lee", type, page, false],
  ]) {
    const entry = { url: `http://a.test${path}`, request: { saveAs }, chain };
    const found = findWrongFile(entry, { headers: [["content-type", label]], body: bytes(body) });
    assert.equal(found !== undefined, isApology, `${saveAs} from ${path} as ${label}`);
  }
});

test("downloads", async (t) => {
  const named = (name) => ({ "content-disposition": `attachment; filename="${name}"` });
  const packed = (body) => ({
    type: "application/gzip",
    headers: { "content-encoding": "gzip" },
    body: gzipSync(body),
  });
  const files = {
    "/d/get.php?id=1": { type: "application/pdf", headers: named("../.minutes: may.pdf"), body: "%PDF-1.4" },
    "/d/get.php?id=2": { type: "application/pdf", headers: named("june"), body: "%PDF-1.4" },
    "/d/get.php?id=3": bytes('PK\x03\x04<a href="/no">'),
    "/d/chart": bytes("\x89PNG\r\n\x1a\n"),
    "/d/get.php?id=4": { headers: named("rows.csv"), body: "a,b" },
    "/d/get.php?id=5": { headers: named("gone.zip"), body: html("no such file") },
    "/one.tar.gz": packed("tar"),
    "/two.tgz": packed("tar"),
    "/twice.tar.gz": packed(gzipSync("tar")),
  };
  const site = await serveSite(t, { "/": html("root", ...Object.keys(files)), ...files, "/own": packed("tar") });
  const seeds = [`${site.origin}/`, { url: `${site.origin}/own`, saveAs: "own.tar.gz" }];
  const { results } = await crawlSite(t, site, { seeds });
  async function filesOf(stored) {
    const all = await collect(namedFiles(stored, () => true));
    const nameOf = ({ folders, name }) => path.posix.join(...folders.slice(1), name);
    return Object.fromEntries(all.map(({ parts, data }) => [nameOf(safePath(parts)), data]));
  }

  await t.test("get the name that the site gives, or one that fits their bytes", async () => {
    const saved = await filesOf(results);
    assert.deepEqual(Object.keys(saved).sort(), [
      ...["d/_minutes_ may.pdf", "d/chart.png", "d/get_id=3.php.zip", "d/june.pdf", "d/rows.csv"],
      ...["one.tar", "own.tar.gz", "twice.tar.gz", "two.tar"],
    ]);
    const contents = [saved["one.tar"], gunzipSync(saved["own.tar.gz"]), gunzipSync(saved["twice.tar.gz"])];
    assert.deepEqual(contents.map(String), ["tar", "tar", "tar"]);
  });

  await t.test("that are labelled as HTML give no links and no Markdown", async () => {
    const { rows } = await exported(results, "markdown");
    assert.deepEqual([site.hits("/no"), rows.map(({ title }) => title).sort()], [0, ["no such file", "root"]]);
  });
});
