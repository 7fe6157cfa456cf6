import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { flawsOf } from "../../shared/crawl/read/good.ts";
import { readDocument } from "../../shared/extract/read.ts";
import { exported } from "../export/fixtures.ts";
import { parseLines, scratchFolder } from "../support/cli.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";

const MENU = Array.from({ length: 60 }, (_, n) => `<li><a href="/c${n}">Department ${n}</a>`).join("");
const framed = (main) =>
  `<title>Harbour shop</title><div class="site-header"><ul>${MENU}</ul><p>Free delivery from $50</div>${main}<footer>${"Terms. ".repeat(200)}</footer>`;

async function noticeOf(body, url = "http://a.test/ropes") {
  const contentType = body.startsWith("{") ? "application/json" : "text/html; charset=utf-8";
  const document = { url, contentType, body: Buffer.from(body) };
  return (await readDocument({}, document, { doubted: true })).problem?.detail;
}

test("a notice of maintenance or of an error is told, bare or in the site's frame", async () => {
  for (const body of [
    "<title>Down for maintenance</title><p>We are working on the site.",
    "Back soon",
    "<h2>Our rope shop is taking a short break for maintenance.</h2><p>Please check back in an hour.",
    "<h1>We&rsquo;ll be right back!</h1>",
    "<title>Maintenance</title><p>Briefly unavailable for scheduled maintenance. Check back in a minute.",
    "<title>Error</title><h1>Oops!</h1><p>Please try again in a few minutes.",
    "<h1>503 Service Temporarily Unavailable</h1><hr>nginx",
    "<h1>Error establishing a database connection</h1>",
    "<br><b>Fatal error</b>: Uncaught PDOException in <b>/srv/db.php</b> on line <b>12</b>",
    "<h1>Wartungsarbeiten</h1><p>Wir sind bald wieder für Sie da.",
    "<p>ただいまメンテナンス中です。",
    framed("<h1>Ropes</h1><p>This section is <b>temporarily</b> unavailable. Sorry for the inconvenience."),
    framed('<main><h2>Sorry, something went wrong</h2><a href="/">Home</a></main>'),
    '{"error":{"code":17,"message":"Service temporarily unavailable"},"items":[]}',
    '{"status":"maintenance"}',
    '{"success":false,"statusCode":503,"message":"Service unavailable","requestId":"a1"}',
    "<h1>Internal Server Error</h1><p>The server was unable to complete your request.",
    "<h1>Scheduled maintenance</h1><p>We are improving the shop, and will be back on 4 May 2031.",
    "<h1>Harbour shop</h1><p>We are down for maintenance.",
  ])
    assert.ok(await noticeOf(body), body.slice(-120));
});

test("a page that only speaks of such things is a page", async () => {
  for (const [body, url] of [
    [framed("<h1>Storm lamp</h1><p>Temporarily unavailable")],
    ["<title>Storm lamp - Back soon</title><h1>Storm lamp - Back soon</h1>"],
    ["<h1>Storm lamp</h1><p>Currently unavailable. Please check back soon."],
    ["<h1>Maintenance kit</h1><p>Oil and wicks."],
    ['<h1>Maintenance</h1><a href="/oil">Changing the oil</a>'],
    ["<h1>Pool</h1><p>Closed for maintenance"],
    ["<h1>Internal server error when saving a draft</h1><p>Steps: save."],
    ["<h1>503 Service Unavailable</h1><p>The server is not ready.", "http://a.test/status/503"],
    [`<h1>Something went wrong</h1><p>${"The story of our outage. ".repeat(40)}`],
    ["<p>The shop is down for maintenance on Sunday.<h2>Rope</h2><p>$4"],
    ["<h1>Sorry</h1><p>This product is no longer available. Please come back soon."],
    ["<div hidden><h1>Something went wrong</h1></div><h1>Rope</h1>"],
    ["<h1>Server maintenance</h1><p>2 March 2019<p>We are sorry for the break on Sunday."],
    ["<h1>Wartungsarbeiten</h1><p>Am Montag wird in der Hauptstraße das Wasser abgestellt."],
    ["<h1>Hallenbad</h1><p>Das Hallenbad bleibt wegen Wartungsarbeiten geschlossen."],
    ["<h1>Website maintenance</h1><p>We keep your WordPress patched and fast. Ask us for a quote."],
    ["<h1>Internal server error</h1><p>I get this when I upload a picture. Any ideas?"],
    ["<h1>Be Right Back</h1><p>Season 2, episode 1. Martha loses her partner."],
    ["<h1>Upgrade kits</h1><p>New stock is on its way. Check back soon!"],
    ["<h1>Leeds</h1><p>This store is temporarily closed."],
    ["<h1>Contact</h1><textarea></textarea><p>Oops! Something went wrong. Please try again."],
    ["<p>Search: the service is under maintenance", "http://a.test/status"],
    ['{"name":"Press 4","status":"maintenance"}'],
    ['{"job":"nightly","status":"error","message":"Internal server error"}'],
    ['{"id":4,"status":"maintenance"}'],
    ['{"error":"no more pages"}'],
  ])
    assert.equal(await noticeOf(body, url), undefined, body.slice(-120));
});

const codesOf = ({ status }) => status.warnings.map(({ code }) => code);

test("a notice is a failure with no items, unless the spec keeps it", async (t) => {
  const site = await serveSite(t, { "/": html("shop", "/ropes"), "/ropes": "<h1>Under maintenance</h1>" });
  const spec = { extract: [{ match: "**/ropes", fields: { name: "h1" } }] };
  const crawl = await crawlSite(t, site, spec);
  const { outcome, reason } = crawl.pages["/ropes"];
  assert.deepEqual([outcome, reason, crawl.status.items, codesOf(crawl)[0]], ["failed", "soft-error", 0, "soft-error"]);
  assert.equal((await crawlSite(t, site, { ...spec, keepNotices: true })).status.items, 1);
});

test("an API's error in the place of a list's page breaks the chain, unless it only says that the list has ended", async (t) => {
  const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });
  const pages = { "/?p=1": json({ data: { rows: [{ id: 1 }] }, next: "/?p=2" }) };
  const site = await serveSite(t, pages);
  const items = { each: "$.data.rows[*]", fields: { id: "$.id" } };
  const seeds = [
    { url: `${site.origin}/?p=1`, next: "$.next", items },
    { url: `${site.origin}/?p={p}`, for: { p: { from: 1, to: 9, until: "empty" } }, items },
  ];
  for (const [answer, ...breaks] of [
    [{ error: { code: "INTERNAL_ERROR" } }, true, true],
    [{ data: null, errors: [{ message: "Resolver crashed" }] }, true, true],
    [{ success: false, message: "Ungültige Seite" }, true, false],
    [{ error: "no more pages" }, false, false],
    [{ error: { code: 0, message: "ok" }, data: { rows: [] } }, false, false],
  ]) {
    pages["/?p=2"] = json(answer);
    for (const [at, seed] of seeds.entries()) {
      const codes = codesOf(await crawlSite(t, site, { seeds: [seed], retries: 0 }));
      assert.equal(codes.includes("chain-broken"), breaks[at], JSON.stringify([answer, at]));
    }
  }
});

test("a crawl that gets only a login page says that the site wants a login", async (t) => {
  const form = '<h1>Members</h1><form><input name="user"><input type="password" name="pw"></form>';
  const site = await serveSite(t, { "/a": moved("/login"), "/b": moved("/door"), "/gone": { status: 404 }, "*": form });
  for (const [seed, login] of [
    ["/a", "/login"],
    ["/b", "/door"],
    ["/c", "/c"],
  ]) {
    const { home, crawl } = await crawlSite(t, site, { seeds: [site.origin + seed] });
    const [{ code, fix }] = await flawsOf(home, crawl);
    assert.deepEqual([code, fix], ["login-needed", { login: { url: site.origin + login } }]);
  }
  assert.deepEqual(codesOf(await crawlSite(t, site, { seeds: [`${site.origin}/login`] })), []);
  const codesWith = async (...paths) =>
    codesOf(await crawlSite(t, site, { seeds: paths.map((path) => site.origin + path) }));
  assert.deepEqual(await codesWith("/a"), ["login-needed"]);
  assert.deepEqual(await codesWith("/a", "/gone"), ["login-needed", "seeds-lost", "seed-not-crawled"]);
});

test("a notice is no page of an export", async (t) => {
  const site = await serveSite(t, { "/": html("shop", "/ropes"), "/ropes": "<h1>Under maintenance</h1>" });
  const [{ results }, to] = [await crawlSite(t, site), `${scratchFolder(t)}/pages.jsonl`];
  await exported(results, "markdown", { to });
  assert.deepEqual(
    parseLines(readFileSync(to, "utf8")).map(({ title }) => title),
    ["shop"],
  );
});

test("a seed's redirect to a login does not take the scope along", async (t) => {
  const site = await serveSite(t, { "/members/": moved("/login"), "*": html("log in", "/shop") });
  await crawlSite(t, site, { seeds: [`${site.origin}/members/`], scope: "prefix" });
  assert.deepEqual(site.asked(), ["/login", "/members/"]);
});
