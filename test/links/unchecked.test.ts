import assert from "node:assert/strict";
import { test } from "node:test";
import { linkSummary } from "../../shared/crawl/read/unchecked.ts";
import { checkLinks } from "../../shared/export/links/links.ts";
import { reportPage } from "../../shared/export/report/page.ts";
import { surveyCrawl } from "../../shared/export/report/survey.ts";
import { exported } from "../export/fixtures.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";

test("each link that was not checked is counted once, with its reason", async (t) => {
  const outside = await serveSite(t, {});
  const links = ["/a", "/closed", "/left-out", "/busy", "/away", `${outside.origin}/`];
  const site = await serveSite(t, {
    "/robots.txt": { type: "text/plain", body: "User-agent: *\nDisallow: /closed" },
    "/": html("root", ...links),
    "/a": html("a", ...links, "/deep"),
    "/busy": { status: 999 },
    "/away": moved(`${outside.origin}/there`),
  });
  const { results, status } = await crawlSite(t, site, { depth: 2, exclude: ["**/left-out"], retries: 0 });
  const { broken, unchecked } = await checkLinks(results);
  assert.deepEqual([broken, unchecked], [[], { robots: 1, excluded: 1, blocked: 1, external: 2, depth: 1 }]);
  const { rows } = await exported(results, "links");
  assert.deepEqual(new Set(rows.map(({ reason }) => reason)), new Set([undefined, ...Object.keys(unchecked)]));
  const report = reportPage(status, await surveyCrawl(results));
  assert.match(report, /None of the checked links is broken\. 6 links were not checked: 2 outside the scope/);
});

test("a cap, nofollow and an early end leave links unchecked, and a whole crawl leaves none", async (t) => {
  const site = await serveSite(t, { "/": `${html("root", "/a", "/b")}<a rel=nofollow href=/c>c</a>`, "*": "leaf" });
  const uncheckedOf = async (spec, options) =>
    (await checkLinks((await crawlSite(t, site, spec, options)).results)).unchecked;
  assert.deepEqual(await uncheckedOf({ maxPages: 2, nofollow: false }), { "max-pages": 2 });
  assert.deepEqual(await uncheckedOf({ nofollow: true }), { nofollow: 1 });
  assert.deepEqual(await uncheckedOf({}, { signal: AbortSignal.abort() }), { unfinished: 1 });
  const whole = { nofollow: false, seeds: [`${site.origin}/?sid=1#top`], ignoreParams: ["sid"] };
  assert.equal(linkSummary(0, await uncheckedOf(whole), { assets: true }), "No link is broken.");
  assert.match(linkSummary(0, {}, {}), /Images, scripts and style sheets were not checked/);
});

test("a host with a server error for everything is broken, as a link and as a seed", async (t) => {
  const down = await serveSite(t, { "/robots.txt": { status: 502 }, "*": { status: 502 } });
  const site = await serveSite(t, { "/": html("root", "/via"), "/via": moved(`${down.origin}/docs`) });
  for (const seed of [site.origin, down.origin]) {
    const { results } = await crawlSite(t, site, { seeds: [seed], external: "check", retries: 0 });
    const { broken, unchecked } = await checkLinks(results);
    assert.deepEqual([broken.map(({ fault }) => fault), unchecked], [["502"], {}]);
  }
});

test("a canonical URL and a translation are checked like any link", async (t) => {
  const site = await serveSite(t, { "/": "<link rel=canonical href=/old><link rel=alternate hreflang=de href=/de/>" });
  const { results } = await crawlSite(t, site, { external: "check" });
  const { rows } = await exported(results, "links");
  assert.deepEqual(
    rows.map(({ to, broken }) => [to.slice(site.origin.length), broken]),
    [
      ["/old", true],
      ["/de/", true],
    ],
  );
});
