import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { parse as parseCsv } from "csv-parse/sync";
import { parse as parseYaml } from "yaml";
import { asFlag } from "../../shared/errors.ts";
import { prepareExport } from "../../shared/export/export.ts";
import { itemsTable } from "../../shared/export/tables/items.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { scratchFolder } from "../support/cli.ts";
import { crawlSite } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";
import { collect, exported, filesIn } from "./fixtures.ts";

const SHOP = {
  "/": html("Shop", "/tea", "/pot", "/lost"),
  "/tea": "<title>Tea</title><main><h1>绿茶</h1><i>green</i><i>hot</i></main>",
  "/pot": '<title>Pot: "big" #1</title><main><h1>Pot</h1><b>9</b></main>',
};
const RULES = [
  { name: "tea", match: "**/tea", fields: { title: "h1", tags: ["i"] } },
  { name: "pot", match: "**/pot", fields: { price: "b", title: "h1" } },
];

test("options that do not fit are refused by name", async () => {
  const upcoming = await parseSpec({ seeds: ["http://a.test/"], extract: RULES });
  const cases = [
    ["page", {}, /cannot export "page": choose from pages, items/],
    ["toString", {}, /cannot export/],
    ["pages", { name: "x" }, /--name applies only to "export items"/],
    ["links", { extract: RULES }, /--spec applies only/],
    ["items", { select: "main" }, /--select applies only/],
    ["items", { table: "t" }, /--table needs --to with a mongodb/],
    ["items", { key: "id", to: "a.csv" }, /--key needs/],
    ["items", { to: "" }, /--to is empty/],
    ["items", { upcoming, name: "cup" }, /no rule of the spec is named "cup"/],
    ["items", { upcoming, name: "tea", key: "price" }, /no field "price", only title, tags/],
    ["items", { upcoming: { ...upcoming, extract: undefined } }, /no rules/],
    ["items", { to: "mysql://127.0.0.1/db", format: "csv" }, /--format does not apply to a database/],
    ["markdown", { select: "a[" }, /not a CSS selector/],
    ["markdown", { to: "all.md" }, /name a folder/],
    ["files", {}, /needs --to with a folder/],
    ["items", { raw: true }, /--raw applies only to CSV/],
    ["items", { format: "sqlite" }, /needs --to with a file/],
    ["items", { to: "a.parquet", key: "sku" }, /--key needs/],
    ["files", { to: "out", format: "csv" }, /--format does not apply/],
    ["warc", { to: "site.zip" }, /must end in \.warc\.gz/],
  ];
  for (const [what, options, message] of cases) {
    await assert.rejects(prepareExport(what, { ...options, named: asFlag }), { name: "UsageError", message });
  }
});

test("a database URL that cannot be read is refused without its password", async () => {
  const urls = ["oracle://u:s3cret@h/db", "mysql://u:s3cret/x@h/db", "mongodb://u:12#s3cret@h", "mysql://u:s3cret"];
  for (const to of urls) {
    await assert.rejects(
      prepareExport("items", { to }),
      (error) => error.name === "UsageError" && !/s3cret/.test(error),
    );
  }
});

test("a crawl's records, items and text", async (t) => {
  const site = await serveSite(t, SHOP);
  const { results, records } = await crawlSite(t, site, { extract: RULES });
  const asked = site.log.length;

  await t.test("pages are the records, and in CSV no field lacks a column", async () => {
    assert.deepEqual((await exported(results, "pages")).rows, records);
    const rows = parseCsv((await exported(results, "pages", { format: "csv" })).text, { columns: true });
    const filled = (row) => Object.entries(row).flatMap(([name, value]) => (value === "" ? [] : `${name}=${value}`));
    assert.deepEqual(
      rows.map((row) => filled(row).sort()),
      records.map((record) => filled(record).sort()),
    );
  });

  await t.test("CSV has the fields in the spec's order, and a name picks one rule's", async () => {
    assert.match((await exported(results, "items", { format: "csv" })).text, /^title,tags,price,_url,_name\r\n/);
    const { text, summary } = await exported(results, "items", { format: "csv", name: "pot" });
    assert.equal(text, `price,title,_url,_name\r\n9,Pot,${site.origin}/pot,pot\r\n`);
    assert.equal(summary, "Exported 1 item.");
  });

  await t.test("new rules run over the stored bodies, and say what matched nothing", async () => {
    const extract = [
      { each: "i", fields: { tag: "@none", word: "@class" } },
      { match: "**/pot", fields: { name: "h1" } },
    ];
    const { rows, notices } = await exported(results, "items", { extract });
    assert.deepEqual(
      rows.filter((row) => row.name),
      [{ name: "Pot", _url: `${site.origin}/pot` }],
    );
    assert.equal(rows.length, 3);
    assert.match(notices[0], /"tag".*matched nothing/);
    assert.equal(site.log.length, asked);
  });

  await t.test("the same rules give the same items under the same keys", async () => {
    const rows = async (extract) =>
      (await collect((await itemsTable(results, { extract, wanted: () => true, check() {} })).rows)).map(
        ({ json, key }) => [json, key],
      );
    assert.deepEqual(await rows(RULES), await rows(undefined));
  });

  await t.test("Markdown goes to a folder with front matter, or to a file by its extension", async () => {
    const dir = scratchFolder(t);
    await exported(results, "markdown", { to: path.join(dir, "notes") });
    const files = filesIn(path.join(dir, "notes", site.origin.slice(7).replace(":", "_")));
    assert.deepEqual(Object.keys(files).sort(), ["index.md", "pot.md", "tea.md"]);
    const [, front, body] = files["pot.md"].split("---\n");
    const { url, title } = parseYaml(front);
    assert.deepEqual([url, title, body], [`${site.origin}/pot`, 'Pot: "big" #1', "\n# Pot\n\n**9**\n"]);

    const { notices } = await exported(results, "markdown", { to: path.join(dir, "notes.json"), select: "h1" });
    const rows = JSON.parse(readFileSync(path.join(dir, "notes.json")));
    assert.deepEqual(rows.map((row) => row.markdown.trim()).sort(), ["", "# Pot", "# 绿茶"]);
    assert.deepEqual(notices, ['1 page had no text in "h1".']);
  });

  await t.test("an interrupted export leaves no file", async () => {
    const dir = scratchFolder(t);
    for (const [what, name] of [
      ["pages", "a.csv"],
      ["warc", "a.warc.gz"],
    ]) {
      const options = { to: path.join(dir, name), signal: AbortSignal.abort() };
      await assert.rejects(exported(results, what, options), { name: "AbortError" });
    }
    assert.deepEqual(filesIn(dir), {});
  });

  await t.test("asking for changes needs a crawl that looked for them", async () => {
    await assert.rejects(exported(results, "pages", { changed: true }), /--changed needs a crawl made with --since/);
  });
});

test("only what new and changed pages gave counts as changed", async (t) => {
  const pages = { ...SHOP };
  const site = await serveSite(t, pages);
  const { home, crawl } = await crawlSite(t, site, { extract: RULES });
  pages["/pot"] = '<h1>Pot</h1><b>12</b><a href="/lid">lid</a>';
  pages["/lid"] = "<p>Lid";
  const { results } = await crawlSite(t, site, { extract: RULES, since: crawl.id }, { home });
  const changed = async (what, field, options) =>
    (await exported(results, what, { changed: true, ...options })).rows.map((row) =>
      row[field].replace(site.origin, ""),
    );
  assert.deepEqual(await changed("pages", "url"), ["/pot", "/lid"]);
  assert.deepEqual(await changed("markdown", "url"), ["/pot", "/lid"]);
  assert.deepEqual(await changed("links", "to"), ["/lid"]);
  assert.deepEqual(await changed("items", "price"), ["12"]);
  assert.deepEqual(await changed("items", "price", { extract: RULES }), ["12"]);
});

test("files are the images and downloads, named by the spec or after their URLs", async (t) => {
  const image = ({ url }) => ({ type: "image/png", body: `png ${url}` });
  const site = await serveSite(t, {
    "/": `${html("root", "/docs/手册.pdf", "/page", "/untyped", "/get?id=1")}<img src="/thumb.php?w=2"><img src="/a.png"><img src="/lost.png">`,
    "/docs/%E6%89%8B%E5%86%8C.pdf": { type: "application/pdf", body: "pdf" },
    "/page": html("page"),
    "/untyped": { type: "", body: html("untyped") },
    "/get?id=1": { type: "application/zip", body: "zip" },
    "/thumb.php?w=2": image,
    "/a.png": image,
    "/api": { type: "application/json", body: '[{"name":"../up"}]' },
    "/named": image,
  });
  const then = [{ url: `${site.origin}/named`, saveAs: "图片/{name}.png" }];
  const seeds = [
    `${site.origin}/`,
    { url: `${site.origin}/api`, items: { each: "$[*]", fields: { name: "$.name" }, then } },
  ];
  const { results } = await crawlSite(t, site, { seeds, images: true });
  const to = scratchFolder(t);
  await exported(results, "files", { to });
  const host = site.origin.slice(7).replace(":", "_");
  const { [`${host}/docs/手册.pdf`]: pdf, ...others } = filesIn(to);
  assert.equal(pdf, "pdf");
  const named = Object.keys(others).find((name) => /^图片\/[^/]*up\.png$/.test(name));
  assert.deepEqual(others, {
    [named]: "png /named",
    [`${host}/a.png`]: "png /a.png",
    [`${host}/thumb_w=2.php.png`]: "png /thumb.php?w=2",
    [`${host}/get_id=1.zip`]: "zip",
  });
});

test("a request's download needs no saveAs to be a file, and a list of items is none", async (t) => {
  const scan = { type: "image/png", body: "png" };
  const site = await serveSite(t, {
    "/search": { type: "text/plain", body: '["/cover.png"]' },
    "/cover.png": scan,
    "/1.png": scan,
    "/print": { type: "application/pdf", body: "pdf" },
  });
  const then = [{ url: "{link}", headers: { Referer: site.origin } }];
  const seeds = [
    { url: `${site.origin}/search`, form: { q: "a" }, items: { each: "$[*]", fields: { link: "$" }, then } },
    { url: `${site.origin}/{leaf}.png`, for: { leaf: { from: 1, to: 9, until: "missing" } } },
    { url: `${site.origin}/print`, form: { q: "a" } },
  ];
  const to = scratchFolder(t);
  await exported((await crawlSite(t, site, { seeds })).results, "files", { to });
  const names = Object.keys(filesIn(to)).map((name) => path.basename(name));
  assert.deepEqual(names.sort(), ["1.png", "cover.png", "print.pdf"]);
});
