import assert from "node:assert/strict";
import { test } from "node:test";
import { MAX_IMPORTS } from "../../shared/crawl/rules/offers.ts";
import { checkLinks } from "../../shared/export/links/links.ts";
import { exported } from "../export/fixtures.ts";
import { scratchCli } from "../support/cli.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";

const css = (body) => ({ type: "text/css", body });
const told = async (results, ...origins) =>
  (await exported(results, "links")).rows.map(({ from, to, type, broken, reason = "" }) =>
    origins
      .reduce(
        (line, origin) => line.replaceAll(origin, ""),
        `${from} ${to} ${type} ${broken ? "broken " : ""}${reason}`,
      )
      .trim(),
  );

test("assets come from any host and at the last level, with what their style sheets need", async (t) => {
  const cdn = await serveSite(t, {
    "/a.css": moved("/v2/a.css"),
    "/v2/a.css": css('@import "b.css"'),
    "/v2/b.css": css("@font-face{src:url(f.woff)}"),
  });
  const site = await serveSite(t, {
    "/": `<link rel=stylesheet href="${cdn.origin}/a.css"><script src=soft.js></script><script src=ad.js></script><img src=i.png>`,
    "/soft.js": "<title>Not found</title><script src=never.js></script><a href=never>",
    "/i.png": { type: "image/png", body: "png" },
  });
  const { results, status } = await crawlSite(t, site, { assets: true, depth: 1, exclude: ["**/ad.js"] });
  assert.deepEqual(
    [site.asked(), cdn.asked()],
    [
      ["/", "/i.png", "/soft.js"],
      ["/a.css", "/v2/a.css", "/v2/b.css", "/v2/f.woff"],
    ],
  );
  const links = await told(results, site.origin, cdn.origin);
  for (const link of [
    "/ /i.png image",
    "/ /a.css asset",
    "/v2/a.css /v2/b.css asset",
    "/v2/b.css /v2/f.woff asset broken 404",
  ]) {
    assert.ok(links.includes(link), link);
  }
  assert.deepEqual(status.limitedBy, []);
  assert.equal(site.log.find(({ url }) => url === "/soft.js").headers.referer, `${site.origin}/`);
});

test("a style sheet that was first only checked is fetched when a page needs it", async (t) => {
  const cdn = await serveSite(t, { "/a.css": css("p{background:url(dot)}"), "/dot": { type: "image/png", body: "." } });
  const site = await serveSite(t, {
    "/": html("Home", `${cdn.origin}/a.css`, "/1"),
    "/1": html("One", "/2"),
    "/2": `<link rel=stylesheet href="${cdn.origin}/a.css">`,
  });
  const { pages } = await crawlSite(t, site, { assets: true, external: "check" });
  assert.ok(pages[`${cdn.origin}/a.css`].sha256 && pages[`${cdn.origin}/dot`].sha256);
});

test("style sheets that import each other without end are cut off", async (t) => {
  const site = await serveSite(t, {
    "/": "<link rel=stylesheet href=/0>",
    "*": ({ url }) => css(`@import "${Number(url.slice(1)) + 1}";`),
  });
  const { records } = await crawlSite(t, site, { assets: true });
  assert.equal(records.length, MAX_IMPORTS + 2);
});

test("without assets and anchors nothing more is fetched or judged", async (t) => {
  const site = await serveSite(t, {
    "/": `<script src=a.js></script>${html("Home", "#no", "/b.css")}`,
    "/b.css": css("p{background:url(c)}"),
  });
  const { results } = await crawlSite(t, site);
  assert.deepEqual([site.asked(), (await checkLinks(results)).broken], [["/", "/b.css"], []]);
});

test("a fragment is looked for where its link ends, also on another site", async (t) => {
  const other = await serveSite(t, { "/out": "<p id=there>" });
  const hrefs = [
    "#own",
    "#mine",
    "/a#there",
    "/a?utm=1#not",
    "/old#there",
    "/old#not",
    "/split#not",
    "/stub#not",
    "/gone#x",
    "/b.pdf#page=2",
  ];
  const site = await serveSite(t, {
    "/": `<p id=own>${html("Home", ...hrefs, `${other.origin}/out#there`, `${other.origin}/out#not`)}`,
    "/a": "<p id=there>",
    "/old": moved("/a"),
    "/split": moved("/a#there"),
    "/stub": '<meta http-equiv=refresh content="0; url=/a">',
    "/b.pdf": { type: "application/pdf", body: "%PDF" },
  });
  const { results, pages } = await crawlSite(t, site, { anchors: true, external: "check", ignoreParams: ["utm"] });
  assert.deepEqual(
    (await told(results, site.origin, other.origin)).filter((link) => link.includes("broken")),
    [
      "/ /gone link broken 404",
      ...["/#mine", "/a#not", "/old#not", "/out#not"].map((to) => `/ ${to} link broken missing-anchor`),
    ],
  );
  assert.equal((await checkLinks(results)).broken.length, 5);
  assert.equal(pages[`${other.origin}/out`].sha256, undefined);
});

test("a link that works for people is not broken, and says why the crawl got no page", async (t) => {
  const routes = {
    "/999": { status: 999 },
    "/429": { status: 429 },
    "/403": { status: 403, headers: { "cf-mitigated": "challenge" } },
    "/503": { status: 503, headers: { "x-vercel-mitigated": "challenge" } },
    "/via": moved("/999"),
    "/large": { type: "application/zip", body: Buffer.alloc(5000) },
    "/forbidden": { status: 403, headers: { server: "cloudflare" } },
    "/large-404": { status: 404, body: Buffer.alloc(5000) },
  };
  const site = await serveSite(t, {
    ...routes,
    "/": html("Home", ...Object.keys(routes), "/cdn-cgi/l/email-protection#1f2e"),
  });
  const { results } = await crawlSite(t, site, { retries: 0, maxBodyBytes: 2000, anchors: true });
  assert.deepEqual(await told(results, site.origin), [
    ...["/999", "/429", "/403", "/503", "/via"].map((to) => `/ ${to} link blocked`),
    "/ /large link too-large",
    "/ /forbidden link broken 403",
    "/ /large-404 link broken 404",
    "/ /cdn-cgi/l/email-protection link email",
  ]);
  assert.equal((await checkLinks(results)).broken.length, 2);
});

test("a host that turns robots away at its robots.txt is blocked, and a challenge lacks no anchor", async (t) => {
  const always = (answer) => serveSite(t, { "/robots.txt": answer, "*": answer });
  const waf = (status, action) => ({ status, headers: { "x-amzn-waf-action": action }, body: "<html>Wait" });
  const others = [
    await always({ status: 999 }),
    await always({ status: 503, headers: { "cf-mitigated": "challenge" } }),
    await always({ status: 503 }),
    await always(waf(405, "captcha")),
    await always({ ...waf(202, "challenge"), type: "text/html" }),
  ].map(({ origin }) => origin);
  const site = await serveSite(t, { "/": html("Home", ...others.map((origin, at) => `${origin}/${at}#part`)) });
  const { results } = await crawlSite(t, site, { retries: 0, external: "check", anchors: true });
  assert.deepEqual(await told(results, site.origin, ...others), [
    "/ /0 link blocked",
    "/ /1 link blocked",
    "/ /2 link broken 503",
    "/ /3 link blocked",
    "/ /4 link blocked",
  ]);
});

test("the answer that ends a run of requests is not broken, be it a 404 or a page in place of the file", async (t) => {
  const picture = { type: "image/png", body: Buffer.from([0x89, 0x50, 0]) };
  const site = await serveSite(t, { "/a1.png": picture, "/b1.png": picture, "/b2.png": "<html>Sorry" });
  const run = (name) => ({
    url: `${site.origin}/${name}{n}.png`,
    saveAs: `${name}{n}.png`,
    for: { n: { from: 1, to: 9, until: "missing" } },
  });
  const { results, status } = await crawlSite(t, site, { seeds: [run("a"), run("b")] });
  const ends = (await exported(results, "pages")).rows.filter(({ url }) => url.endsWith("2.png"));
  assert.deepEqual(ends.map(({ reason, status }) => reason ?? status).sort(), [404, "not-the-file"]);
  assert.deepEqual([(await checkLinks(results)).broken, status.warnings], [[], []]);
});

test("the summary and the report give the number of distinct broken links", async (t) => {
  const site = await serveSite(t, {
    "/": html("Home", "/a", "/gone", "https://[your site]/", "/a#no"),
    "/a": html("A", "/gone", "https://[your site]/", "/loop"),
    "/loop": moved("/loop"),
  });
  const cli = scratchCli(t);
  const { code, stderr } = await cli.run("crawl", site.origin, "--anchors", "--fail-on", "broken");
  assert.equal(code, 1);
  assert.match(stderr, /^4 broken links:$/m);
  for (const line of ["https://[your site]/ (invalid-url)", "/a#no (missing-anchor)"])
    assert.ok(stderr.includes(line), stderr);
  assert.match(stderr, /2 links could not be parsed as a URL, such as "https:\/\/\[your site\]\/" on /);
  const report = (await cli.ok("report", "--to", "-")).stdout;
  assert.match(report, /Broken links<\/dt><dd class="bad">4<.*>\/a#no</s);
  assert.match((await cli.ok("crawl", site.origin, "--anchors")).stderr, /^4 broken links:$/m);
});
