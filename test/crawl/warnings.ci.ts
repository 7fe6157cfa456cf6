import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { retryCrawl } from "../../shared/crawl/control/commands.ts";
import { warningsAtStart } from "../../shared/crawl/warnings/checks.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { scratchCli } from "../support/cli.ts";
import { crawlSite, readBack } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";

const codesOf = ({ status }) => status.warnings.map(({ code }) => code);
const atStart = async (spec) => warningsAtStart(await parseSpec({ seeds: ["https://a.test/"], ...spec }));

describe("a crawl that missed its point", { concurrency: true }, () => {
  test("an ordinary one, with a broken link and a redirect, has no warning", async (t) => {
    const site = await serveSite(t, { "/": html("root", "/gone", "/old"), "/old": moved("/new"), "/new": html("new") });
    assert.deepEqual(codesOf(await crawlSite(t, site, { sitemaps: true })), []);
  });

  test("a seed whose redirects loop is named, and one behind a cookie bounce is not", async (t) => {
    const bounce = ({ headers }) => (headers.cookie ? html("in") : moved("/set"));
    const set = moved("/bounce", 302, { "set-cookie": "a=1" });
    const site = await serveSite(t, {
      "/": moved("/a"),
      "/a": moved("/b"),
      "/b": moved("/a"),
      "/bounce": bounce,
      "/set": set,
    });
    const { status } = await crawlSite(t, site, { seeds: [`${site.origin}/`, `${site.origin}/bounce`] });
    assert.deepEqual(
      status.warnings.map(({ message }) => message),
      [
        `1 of the 2 starting points gave nothing, such as ${site.origin}/ (a loop of redirects).`,
        `The seed ${site.origin}/ was not crawled: its redirects go round in a loop.`,
      ],
    );
  });

  test("a warning goes once a retry has mended its cause", async (t) => {
    const site = await serveSite(t, { "/": html("root", "/a"), "/a": ({ nth }) => (nth > 1 ? "a" : { status: 500 }) });
    const first = await crawlSite(t, site, { retries: 0 });
    await retryCrawl(first.home, first.crawl);
    await first.home.drive(first.crawl, {});
    assert.deepEqual([codesOf(first), codesOf(await readBack(first.home, first.crawl))], [["unfetched"], []]);
  });

  test("a prefix seed with no last slash is named, unless the site makes it a folder", async (t) => {
    const links = html("docs", "/docs/a", "/blog/b");
    const plain = await serveSite(t, { "/docs": links, "*": html("leaf") });
    const folder = await serveSite(t, { "/docs": moved("/docs/"), "/docs/": links, "*": html("leaf") });
    const crawls = [plain, folder].map((site) =>
      crawlSite(t, site, { seeds: [`${site.origin}/docs`], scope: "prefix" }),
    );
    assert.deepEqual((await Promise.all(crawls)).map(codesOf), [["prefix-too-wide"], []]);
    assert.match((await atStart({ seeds: ["a.test/docs"], scope: "prefix" }))[0].remedy, /a\.test\/docs\/,/);
    for (const seed of ["https://a.test/docs?lang=en", { url: "https://a.test/docs", headers: { "x-key": "k" } }])
      assert.equal((await atStart({ seeds: [seed], scope: "prefix" }))[0].code, "prefix-too-wide");
    assert.deepEqual(await atStart({ seeds: ["a.test/index.html", "a.test/docs/"], scope: "prefix" }), []);
  });

  test("redirects that use up maxPages are named", async (t) => {
    const site = await serveSite(t, { "/": html("root", "/a", "/b"), "*": ({ url }) => moved(`${url}/`) });
    assert.ok(codesOf(await crawlSite(t, site, { maxPages: 3 })).includes("redirects-used-cap"));
    const seeds = [{ url: `${site.origin}/{n}`, for: { n: [1, 2, 3] }, items: { fields: { title: "title" } } }];
    assert.ok(codesOf(await crawlSite(t, site, { seeds, maxPages: 3 })).includes("redirects-used-cap"));
  });

  test("a sitemap that lists only another host is named", async (t) => {
    const body = "<urlset><url><loc>https://www.twin.test/a</loc></url></urlset>";
    const site = await serveSite(t, { "/": html("root"), "/sitemap.xml": { type: "text/xml", body } });
    const { status } = await crawlSite(t, site, { sitemaps: true });
    assert.match(status.warnings[0].remedy, /add the seed https:\/\/www\.twin\.test\//);
  });

  test("a page in place of a file is not saved, ends a run, and is named where it ends none", async (t) => {
    const picture = { type: "image/jpeg", body: Buffer.from("ffd8ffe00010", "hex") };
    const site = await serveSite(t, { "/1.jpg": picture, "/2.jpg": moved("/"), "*": html("home") });
    const crawlOver = (n) =>
      crawlSite(t, site, { seeds: [{ url: `${site.origin}/{n}.jpg`, for: { n }, saveAs: "{n}.jpg" }] });
    const run = await crawlOver({ from: 1, to: 9, until: "missing" });
    assert.deepEqual(
      [run.records.flatMap(({ saveAs }) => saveAs ?? []), site.hits("/3.jpg"), codesOf(run)],
      [["1.jpg"], 0, []],
    );
    assert.deepEqual(codesOf(await crawlOver([1, 3])), ["seeds-lost", "not-the-file"]);
  });

  test("--fail-on warning exits with 1, and the spec's own fault is told before the first page", async (t) => {
    const site = await serveSite(t, { "/docs": html("docs", "/blog"), "/blog": html("blog") });
    const { code, stderr } = await scratchCli(t).run(
      "crawl",
      `${site.origin}/docs`,
      "--scope",
      "prefix",
      "--fail-on",
      "warning",
    );
    assert.equal(code, 1);
    assert.match(stderr, /has no last slash[\s\S]*finished after/);
  });

  test("a crawl that went wrong leaves the last good file, and so does one with no items unless it is forced", async (t) => {
    const answers = ["<li>Rye</li>", { status: 500 }, moved("/later"), "<p>Sold out</p>"];
    const site = await serveSite(t, { "/": ({ nth }) => answers[nth - 1], "/later": "<p>Back soon</p>" });
    const cli = scratchCli(t);
    const spec = cli.write("s.json", {
      seeds: [site.origin],
      retries: 0,
      extract: [{ each: "li", fields: { name: ":scope" } }],
    });
    const nights = [];
    for (const _ of answers) {
      const { code } = await cli.run("crawl", spec, "--to", "loaves.csv");
      nights.push([code, readFileSync(path.join(cli.dir, "loaves.csv"), "utf8").includes("Rye")]);
    }
    assert.deepEqual(nights, [
      [0, true],
      [1, true],
      [1, true],
      [1, true],
    ]);
    assert.equal((await cli.run("export", "items", "--to", "loaves.csv", "--force")).code, 0);
    assert.doesNotMatch(readFileSync(path.join(cli.dir, "loaves.csv"), "utf8"), /Rye/);
  });

  test("items of another name do not let a crawl that went wrong empty the file", async (t) => {
    const site = await serveSite(t, { "/": html("list", "/rye"), "/rye": { status: 500 } });
    const cli = scratchCli(t);
    const rule = (name, match) => ({ name, match, fields: { title: "title" } });
    const spec = { seeds: [site.origin], retries: 0, extract: [rule("list", "**/"), rule("loaf", "**/rye")] };
    cli.write("loaves.csv", "title\nRye\n");
    const { code } = await cli.run("crawl", cli.write("s.json", spec), "--name", "loaf", "--to", "loaves.csv");
    assert.deepEqual([code, readFileSync(path.join(cli.dir, "loaves.csv"), "utf8")], [1, "title\nRye\n"]);
  });
});
