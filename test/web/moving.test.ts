// Where a crawl goes from its seed: after a refresh, and for sitemaps.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";

const refresh = (seconds, url) => `<meta http-equiv=refresh content="${seconds}; url=${url}">`;

describe("a seed's refresh", { concurrency: true }, () => {
  test("takes the scope along through further refreshes and redirects, at one hop each refresh", async (t) => {
    const last = await serveSite(t, {
      "/": () => html("home", "/about", `${site.origin}/old`),
      "/about": html("about"),
    });
    const middle = await serveSite(t, { "/": refresh(0, "/go"), "/go": moved(`${last.origin}/`) });
    const site = await serveSite(t, { "/": refresh(5, middle.origin) + html("moved", middle.origin) });
    const { pages } = await crawlSite(t, site, { sitemaps: true });
    assert.deepEqual([last.asked(), site.hits("/old")], [["/", "/about", "/sitemap.xml"], 0]);
    assert.deepEqual(
      [pages["/"].outcome, pages[`${middle.origin}/`].hops, pages[`${last.origin}/`].hops],
      ["ok", 1, 2],
    );
  });

  for (const [name, seed, follows, spec] of [
    ["may be a header", (to) => ({ headers: { refresh: `1; url=${to}` }, body: "moved" }), true],
    ["may be all that a noscript leads to", (to) => `<noscript>${refresh(0, to)}</noscript>`, true],
    [
      "moves nothing from a noscript in a real page",
      (to) => `<NOSCRIPT>${refresh(0, to)}</NOSCRIPT><a href=/a>`,
      false,
    ],
    ["moves nothing after six seconds", (to) => refresh(6, to), false],
    ["stays within depth", (to) => refresh(0, to), false, { depth: 1 }],
    ["obeys exclude", (to) => refresh(0, to), false, { exclude: ["**/new"] }],
  ]) {
    test(name, async (t) => {
      const other = await serveSite(t, { "*": html("new", "/more") });
      await crawlSite(t, await serveSite(t, { "/": seed(`${other.origin}/new`) }), spec);
      assert.deepEqual(other.asked(), follows ? ["/more", "/new"] : []);
    });
  }

  test("is not matched by that of a later page", async (t) => {
    const other = await serveSite(t, { "*": html("other") });
    const site = await serveSite(t, {
      "/": refresh(0, "/home"),
      "/home": html("home", "/out"),
      "/out": refresh(0, other.origin),
    });
    await crawlSite(t, site);
    assert.deepEqual([site.hits("/out"), other.log], [1, []]);
  });
});

describe("the sitemap in a seed's folder", { concurrency: true }, () => {
  const listing =
    (path) =>
    ({ headers }) => ({
      type: "text/xml",
      body: `<urlset><url><loc>http://${headers.host}${path}</loc></url></urlset>`,
    });

  for (const [name, host, isAsked] of [
    ["is read if the host's is missing", { "/sitemap.xml": { status: 404, delay: 300 } }, true],
    ["is read if the host's leads to a page", { "/sitemap.xml": moved("/home") }, true],
    ["is not asked for if the host has one", { "/sitemap.xml": moved("/map"), "/map": listing("/a/1") }, false],
    [
      "is not asked for if robots.txt names one",
      { "/robots.txt": ({ headers }) => `Sitemap: http://${headers.host}/map`, "/map": listing("/a/1") },
      false,
    ],
  ]) {
    test(name, async (t) => {
      const folders = { "/a/sitemap.xml": listing("/a/lone"), "/b/sitemap.xml": listing("/b/lone") };
      const site = await serveSite(t, { "/b": moved("/b/"), "*": html("page"), ...folders, ...host });
      await crawlSite(t, site, { seeds: [`${site.origin}/a/index.html`, `${site.origin}/b`], sitemaps: true });
      const hits = ["/a/sitemap.xml", "/a/lone", "/b/sitemap.xml", "/b/lone"].map(site.hits);
      assert.deepEqual(hits, Array(4).fill(Number(isAsked)));
      assert.ok(site.hits("/sitemap.xml") <= 1);
    });
  }

  test("is not looked for beside each page of a long list", async (t) => {
    const site = await serveSite(t, { "*": html("page") });
    await crawlSite(t, site, { seeds: Array.from({ length: 21 }, (_, n) => `${site.origin}/${n}/`), sitemaps: true });
    assert.deepEqual(
      site.asked().filter((url) => url.endsWith(".xml")),
      ["/sitemap.xml"],
    );
  });
});
