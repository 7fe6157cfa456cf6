import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { retryCrawl } from "../../shared/crawl/control/commands.ts";
import { refererFor } from "../../shared/web/referrer.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";

const heard = (site) =>
  Object.fromEntries(site.log.flatMap(({ url, headers }) => (url === "/robots.txt" ? [] : [[url, headers.referer]])));

test("each policy tells its own origin, another and a less secure one what the standard says", () => {
  const [whole, origin] = ["https://a.test/p?q=1", "https://a.test/"];
  const targets = ["https://a.test/x", "https://a.test:8443/x", "http://a.test/x"];
  for (const [policy, ...expected] of [
    [undefined, whole, origin, undefined],
    ["no-referrer", undefined, undefined, undefined],
    ["no-referrer-when-downgrade", whole, whole, undefined],
    ["origin", origin, origin, origin],
    ["origin-when-cross-origin", whole, origin, origin],
    ["same-origin", whole, undefined, undefined],
    ["strict-origin", origin, origin, undefined],
    ["unsafe-url", whole, whole, whole],
  ]) {
    const told = targets.map((url) => refererFor("https://me:pw@a.test/p?q=1#/route", url, policy));
    assert.deepEqual(told, expected, policy);
  }
  assert.equal(refererFor("http://a/p", "http://a/x"), "http://a/p");
  assert.equal(refererFor(origin + "x".repeat(4096), origin), origin);
});

describe("in a crawl", { concurrency: true }, () => {
  test("links, frames, images and assets name their page; seeds, requests and sitemaps' pages name none", async (t) => {
    const other = await serveSite(t, { "*": html("other") });
    const site = await serveSite(t, {
      "/start": moved("/?token=1"),
      "/?token=1": `${html("root", "/a", `${other.origin}/checked`)}<iframe src=/f></iframe>
        <img src=${other.origin}/i.png><link rel=stylesheet href=/s.css>`,
      "/s.css": { type: "text/css", body: "a { background: url(/b.png) }" },
      "/sitemap.xml": () => ({ type: "text/plain", body: `${site.origin}/listed` }),
      "*": html("leaf"),
    });
    const seeds = [`${site.origin}/start`, { url: `${site.origin}/api`, saveAs: "api" }];
    await crawlSite(t, site, { seeds, assets: true, external: "check", sitemaps: true });
    const page = `${site.origin}/?token=1`;
    const told = Object.entries(heard(site)).filter(([, referer]) => referer);
    assert.deepEqual(Object.fromEntries(told), {
      "/a": page,
      "/f": page,
      "/s.css": page,
      "/b.png": `${site.origin}/s.css`,
    });
    assert.deepEqual([site.hits("/api"), site.hits("/listed")], [1, 1]);
    assert.deepEqual(heard(other), { "/checked": `${site.origin}/`, "/i.png": `${site.origin}/` });
  });

  test("an element's policy beats the meta's, and that the header's", async (t) => {
    const headers = { "referrer-policy": "unsafe-url, no-referrer, unknown" };
    const site = await serveSite(t, {
      "/header": { headers, body: html("header", "/1") },
      "/meta": { headers, body: `<meta name=Referrer content=ORIGIN><meta name=referrer content=x><a href=/2></a>` },
      "/own": `<meta name=referrer content=never><p>referrer</p><a href=/3></a><a href="/4?sid=1#x" referrerPolicy=origin></a>
        <img src=/5 referrerpolicy=same-origin><script src=/6 referrerpolicy=origin></script>`,
      "/rel": `<a rel="noopener noreferrer" href=/7></a><a href=/8?referrer=1></a><iframe referrerpolicy=no-referrer src=/9>`,
      "*": html("leaf"),
    });
    const seeds = ["/header", "/meta", "/own", "/rel"].map((path) => site.origin + path);
    await crawlSite(t, site, { seeds, assets: true, ignoreParams: ["sid"] });
    const told = heard(site);
    const paths = ["/1", "/2", "/3", "/4", "/5", "/6", "/7", "/8?referrer=1", "/9"];
    assert.deepEqual(
      paths.map((path) => (path in told ? (told[path]?.slice(site.origin.length) ?? "none") : "not asked")),
      ["none", "/", "none", "/", "/own", "/", "none", "/rel", "none"],
    );
  });

  test("a redirect keeps the page, may change the policy, and never tells more than the hop before", async (t) => {
    const other = await serveSite(t, { "/out": () => moved(`${site.origin}/back`) });
    const site = await serveSite(t, {
      "/p": html("root", "/plain", "/quiet", "/away"),
      "/plain": moved("/1"),
      "/quiet": moved("/2", 302, { "referrer-policy": "no-referrer" }),
      "/away": moved(`${other.origin}/out`),
      "*": html("leaf"),
    });
    await crawlSite(t, site, { seeds: [`${site.origin}/p`], scope: "any" });
    const told = heard(site);
    assert.deepEqual([told["/1"], site.hits("/2"), told["/2"]], [`${site.origin}/p`, 1, undefined]);
    assert.deepEqual([heard(other)["/out"], told["/back"]], [`${site.origin}/`, `${site.origin}/`]);
  });

  test("the spec's own Referer wins", async (t) => {
    const site = await serveSite(t, { "*": html("page", "/a") });
    await crawlSite(t, site, { headers: { Referer: "https://mine.test/" } });
    assert.deepEqual(heard(site), { "/": "https://mine.test/", "/a": "https://mine.test/" });
  });

  test("retry tells what the first try did", async (t) => {
    const site = await serveSite(t, {
      "/p": `<meta name=referrer content=origin><a href=/a></a>`,
      "/a": { status: 500 },
    });
    const { home, crawl } = await crawlSite(t, site, { seeds: [`${site.origin}/p`], retries: 0 });
    await retryCrawl(home, crawl);
    await home.drive(crawl, {});
    assert.deepEqual([site.hits("/a"), heard(site)["/a"]], [2, `${site.origin}/`]);
  });
});
