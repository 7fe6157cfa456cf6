import assert from "node:assert/strict";
import { test } from "node:test";
import { createScope } from "../../shared/crawl/rules/scope.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";

for (const [scope, seed, inside, outside] of [
  [
    "host",
    "https://a.test/",
    ["http://a.test/x", "https://u:p@a.test/"],
    ["https://a.test:444/", "https://b.a.test/", "https://a.test@b.test/"],
  ],
  [
    "domain",
    "https://www.tea.co.uk/",
    ["https://tea.co.uk/", "http://x.y.tea.co.uk:81/"],
    ["https://pot.co.uk/", "https://nottea.co.uk/"],
  ],
  ["prefix", "https://a.test/文/", ["https://a.test/%e6%96%87/x"], ["https://a.test/%e6%96%88/x"]],
  ["domain", "https://one.github.io/", ["https://one.github.io/x"], ["https://two.github.io/"]],
  ["domain", "http://192.0.2.1:81/", ["http://192.0.2.1:82/"], ["http://198.51.2.1/"]],
  [
    "prefix",
    "https://a.test/d/i.html?p=/q/",
    ["https://a.test/d/", "http://a.test/d/e/f?g/h"],
    ["https://a.test/d", "https://a.test/dd/", "https://a.test/?/d/"],
  ],
]) {
  test(`scope ${scope} of ${seed} holds what it should`, async () => {
    const { locate } = await createScope(await parseSpec({ seeds: [seed], scope }));
    assert.deepEqual(
      [...inside, ...outside].filter((url) => locate(url, undefined)),
      inside,
    );
  });
}

for (const chain of [
  ["/docs", "/docs/"],
  ["/docs?v=1", "/docs/?v=1"],
  ["/docs", "/docs/", "/docs/en/"],
  ["/docs/", "/docs/en/intro"],
  ["/old/", "/docs/", "/docs/en/intro"],
  ["/docs/", "/login", "/docs/en/"],
]) {
  test(`the prefix is /docs/ after ${chain.join(" -> ")}`, async (t) => {
    const site = await serveSite(t, {
      ...Object.fromEntries(chain.map((url, hop) => [url, moved(chain[hop + 1])])),
      [chain.at(-1)]: html("docs", "/docs/api", "/docs2/", "/blog"),
      "*": html("leaf"),
    });
    await crawlSite(t, site, { seeds: [site.origin + chain[0]], scope: "prefix" });
    assert.deepEqual(site.asked(), [...chain, "/docs/api"].sort());
  });
}

test("a sitemap's redirect is followed though it is excluded", async (t) => {
  const site = await serveSite(t, {
    "/sitemap.xml": moved("/index.xml"),
    "/index.xml": { type: "text/xml", body: "<urlset><url><loc>/hidden</loc></url></urlset>" },
    "*": html("page"),
  });
  await crawlSite(t, site, { sitemaps: true, exclude: ["**/*.xml"] });
  assert.equal(site.hits("/hidden"), 1);
});

test("a seed's sitemaps are looked for where its redirect ends", async (t) => {
  const www = await serveSite(t, {
    "/sitemap.xml": () => ({ type: "text/xml", body: `<urlset><url><loc>${www.origin}/hidden</loc></url></urlset>` }),
    "*": html("page"),
  });
  const bare = await serveSite(t, { "/": moved(`${www.origin}/`) });
  const { pages } = await crawlSite(t, bare, { sitemaps: true, depth: 1 });
  assert.deepEqual([bare.asked(), www.asked()], [["/"], ["/", "/hidden", "/sitemap.xml"]]);
  assert.equal(pages[`${www.origin}/hidden`].hops, 0);
});

test("exclude holds for redirects and images, and include leaves images alone", async (t) => {
  const site = await serveSite(t, {
    "/": `${html("root", "/docs/out", "/blog")}<img src="/a.png"><img src="/ad.gif">`,
    "/docs/out": moved("/docs/logout"),
    "*": html("leaf"),
  });
  await crawlSite(t, site, { images: true, include: ["**/docs/**"], exclude: ["**/logout", "**/*.gif"] });
  assert.deepEqual(site.asked(), ["/", "/a.png", "/docs/out"]);
});

test("a URL that was only checked is fetched whole once it turns out to be an image", async (t) => {
  const outside = await serveSite(t, { "/big.png": { type: "image/png", body: "pixels" } });
  const url = `${outside.origin}/big.png`;
  const site = await serveSite(t, {
    "/": html("root", url, "/later"),
    "/later": { body: `<img src="${url}">`, delay: 300 },
  });
  const { results, status, records } = await crawlSite(t, site, { images: true, external: "check" });
  assert.equal(String((await results.response(await results.find(url))).body), "pixels");
  assert.deepEqual([status.counts.total, status.counts.ok, records.length], [3, 3, 3]);
});

test("a list or feed that robots.txt names is read, also if a link leads to it first", async (t) => {
  const site = await serveSite(t, {
    "/robots.txt": "Sitemap: /list.txt\nSitemap: /feed",
    "/": html("root", "/list.txt", "/feed", "/notes.txt"),
    "/list.txt": () => ({ type: "text/plain", body: `${site.origin}/listed` }),
    "/notes.txt": () => ({ type: "text/plain", body: `${site.origin}/noted` }),
    "/feed": { type: "text/xml", body: "<rss><channel><item><link>/fed</link></item></channel></rss>" },
  });
  await crawlSite(t, site, { sitemaps: true });
  assert.deepEqual(site.asked(), ["/", "/fed", "/feed", "/list.txt", "/listed", "/notes.txt"]);
});
