import assert from "node:assert/strict";
import { test } from "node:test";
import { checkLinks } from "../../shared/export/links/links.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";
import { exported } from "./fixtures.ts";

test("a link is broken if it, or the end of its redirects, is an error, a failure or a loop", async (t) => {
  const outside = await serveSite(t, {});
  const targets = ["/fine", "/lost", "/to-fine", "/to-lost", "/loop", "/reset", "/private", `${outside.origin}/`];
  const site = await serveSite(t, {
    "/robots.txt": { type: "text/plain", body: "User-agent: *\nDisallow: /private" },
    "/": `${html("root", ...targets)}<img src="/lost.png">`,
    "/fine": html("fine", "/lost"),
    "/to-fine": moved("/fine", 301),
    "/to-lost": moved("/step"),
    "/step": moved("/end"),
    "/loop": moved("/pool"),
    "/pool": moved("/loop"),
    "/reset": (_, response) => response.destroy() && null,
  });
  const { results } = await crawlSite(t, site, { images: true, sitemaps: true, retries: 0 });
  const { rows } = await exported(results, "links");
  const told = rows.map((link) => Object.values(link).map(String).join(" ").replaceAll(site.origin, ""));
  assert.deepEqual(told, [
    "/ /fine 200 ok link false",
    "/ /lost 404 http-error link true 404",
    "/ /to-fine 301 redirect link false /fine",
    "/ /to-lost 302 redirect link true 404 /end",
    "/ /loop 302 redirect link true redirect-loop /pool",
    "/ /reset null failed link true network",
    "/ /private null skipped link false robots",
    `/ ${outside.origin}/ null null link false external`,
    "/ /lost.png 404 http-error image true 404",
    "/fine /lost 404 http-error link true 404",
  ]);
  assert.equal(site.hits("/sitemap.xml"), 1);
  assert.equal((await checkLinks(results)).broken.length, 5);
});

test("a guessed sitemap and the end of a run of requests are no broken links", async (t) => {
  const site = await serveSite(t, { "/": html("root"), "/1": "one" });
  const run = { url: `${site.origin}/{n}`, for: { n: { from: 1, to: 9, until: "missing" } } };
  const { results, status } = await crawlSite(t, site, { seeds: [`${site.origin}/`, run], sitemaps: true });
  assert.deepEqual([status.counts.httpError, (await checkLinks(results)).broken.length], [2, 0]);
});

test("a dead seed counts once, and so does a dead entry of a sitemap", async (t) => {
  const site = await serveSite(t, {
    "/old": moved("/older"),
    "/sitemap.xml": () => ({ type: "text/xml", body: `<urlset><url><loc>${site.origin}/listed</loc></url></urlset>` }),
  });
  const { results } = await crawlSite(t, site, {
    seeds: [`${site.origin}/old`, `${site.origin}/lost`],
    sitemaps: true,
  });
  assert.equal((await checkLinks(results)).broken.length, 3);
});
