import assert from "node:assert/strict";
import { test } from "node:test";
import { commonPatterns } from "../../shared/crawl/rules/patterns.ts";
import { repetitionIn } from "../../shared/crawl/rules/traps.ts";
import { globMatcher } from "../../shared/web/glob.ts";
import { headersForbidFollowing } from "../../shared/web/nofollow.ts";
import { paramDropper } from "../../shared/web/url.ts";
import { collect } from "../export/fixtures.ts";
import { crawlSite } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";

const A = "http://a.test";
const range = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const warningOf = ({ status }, code) => status.warnings?.find((warning) => warning.code === code);

test("four in a row is a trap, and three or four apart are none", () => {
  for (const path of ["/a/a/a/a", "/x/a/b/a/b/a/b/a/b/y", "/?a=1&b&a=1&a=1&a=1"])
    assert.ok(repetitionIn(A + path), path);
  for (const path of [
    "/a/a/a/",
    "/a/1/a/2/a/3/a",
    "/a/b/a/b/a/b/a",
    "/?a=1&a=2&a=3&a=4&&&&",
    "/?to=/a/a/a/a",
    "/a/a/a/ab",
  ]) {
    assert.equal(repetitionIn(A + path), undefined, path);
  }
});

test("a trap is skipped and counted, unless the user asked for it", async (t) => {
  const site = await serveSite(t, { "/": `${html("root", "/a/a/a/a")}<img src=/0/0/0/0/t.png>`, "*": html("leaf") });
  const crawl = await crawlSite(t, site, { seeds: [`${site.origin}/`, `${site.origin}/s/s/s/s`], images: true });
  assert.deepEqual(site.asked(), ["/", "/0/0/0/0/t.png", "/s/s/s/s"]);
  assert.deepEqual([crawl.pages["/a/a/a/a"].outcome, crawl.pages["/a/a/a/a"].reason], ["skipped", "trap"]);
  assert.match(warningOf(crawl, "trap").message, /1 link .*\/a 4 times/);
  assert.equal((await crawlSite(t, site, { include: ["**/a/**"] })).pages["/a/a/a/a"].outcome, "ok");
});

test("ignoreParams takes a parameter out of a path, and nothing else", () => {
  const drop = paramDropper(["*sid"]);
  assert.equal(drop(`${A}/a;sid=1/b;v=2;jsid=3?x=1;sid=4&sid=5`), `${A}/a/b;v=2?x=1;sid=4`);
  assert.equal(drop(`${A}/a;sid/sid=1`), `${A}/a;sid/sid=1`);
});

test("nofollow is obeyed on links, in meta tags and in headers, and its links are still listed", async (t) => {
  const site = await serveSite(t, {
    "/": `${html("root", "/meta", "/header", "/noindex", "/other", "/both")}<a rel="ugc NoFollow" href=/no1></a><a rel=nofollow href=/both></a>`,
    "/meta": `${html("meta", "/no2")}<meta name=ROBOTS content=none>`,
    "/header": { headers: { "x-robots-tag": "nofollow", refresh: "0; url=/no3" }, body: html("header", "/no4") },
    "/noindex": `<meta name=robots content=noindex>${html("noindex", "/yes1")}`,
    "/other": `<meta name=googlebot content=nofollow>${html("other", "/yes2")}`,
    "/copy": "<link rel=canonical href=/original>",
    "*": html("leaf"),
  });
  const { results } = await crawlSite(t, site, { nofollow: true });
  assert.deepEqual(site.asked(), ["/", "/both", "/header", "/meta", "/noindex", "/other", "/yes1", "/yes2"]);
  const listed = (await collect(results.links())).flatMap(({ links }) => links);
  assert.equal(listed.filter((url) => /no\d/.test(url)).length, 4);
  assert.ok(warningOf(await crawlSite(t, site, { seeds: [`${site.origin}/meta`], nofollow: true }), "nofollow"));
  assert.ok(!warningOf(await crawlSite(t, site, { seeds: [`${site.origin}/copy`], nofollow: true }), "nofollow"));
  assert.equal((await crawlSite(t, site)).records.length, 12);
});

test("a header's rule for another robot is not for this one", () => {
  const forbids = (value) => headersForbidFollowing([["x-robots-tag", value]]);
  for (const value of ["noindex,nofollow", "max-snippet: 5, NONE", "bingbot: noindex, orbweaver: nofollow"])
    assert.ok(forbids(value), value);
  for (const value of ["noindex", "googlebot: noindex, nofollow", "max-image-preview: none"])
    assert.ok(!forbids(value), value);
});

test("each pattern matches the URLs that it counts", () => {
  const urls = [
    ...range(50, (n) => `${A}/index.php?title=P${n}&oldid=${n}`),
    ...range(30, (n) => `${A}/it's/${2000 + n}/${n}/`),
    ...range(15, (n) => `${A}/wiki/Special:Log/${"x".repeat(n)}`),
    ...range(5, (n) => `${A}/${"p".repeat(n)}`),
  ];
  const patterns = commonPatterns(urls, (glob) => !globMatcher([glob])(`${A}/`));
  assert.deepEqual(
    patterns.map(({ glob }) => glob),
    ["**/index.php?**", "**/it*s/*/*/", "**/wiki/Special:**"],
  );
  for (const { glob, share } of patterns) assert.equal(urls.filter(globMatcher([glob])).length, share * 100);
});

test("the patterns that used up maxPages free the crawl when they are excluded", async (t) => {
  const site = await serveSite(t, {
    "/docs/": html("root", "a", "days?n=1"),
    "/docs/a": html("a"),
    "*": ({ url }) => html("day", ...range(3, (n) => `days?n=${url.split("=")[1]}${n}`)),
  });
  const spec = { seeds: [`${site.origin}/docs/`], maxPages: 30, depth: 50 };
  const { fix } = warningOf(await crawlSite(t, site, spec), "budget-taken");
  const { exclude } = fix;
  const again = await crawlSite(t, site, { ...spec, exclude });
  assert.deepEqual(
    [exclude, again.records.length, warningOf(again, "budget-taken")],
    [["**/docs/days?**"], 2, undefined],
  );
});
