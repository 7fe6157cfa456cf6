// Sites that refuse nobody, and show a guest's view to a session that has run out.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { flawsOf } from "../../shared/crawl/read/good.ts";
import { scratchCli } from "../support/cli.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";
import { FORM, numbered, PASSWORD } from "./club.ts";

const [LOG_IN, LOG_OUT, NAME] = [
  '<a href="/login">Log in</a>',
  '<a href="/logout">Log out</a>',
  '<p class="me">Ann</p>',
];
const LINKS = numbered("p", 11);

/** A session lasts for `lasts` requests. `member` and `guest` are what their pages have besides a price. */
async function serveShop(t, { member = "", guest = "", lasts = 6, scripted = false, clears = false }) {
  const left = new Map([["sid=given", lasts]]);
  const isMember = ({ headers: { cookie } }) => left.get(cookie) > 0 && Boolean(left.set(cookie, left.get(cookie) - 1));
  const view = (request) =>
    isMember(request) ? `${html("trade", ...LINKS)}trade${member}` : `${html("list", ...LINKS)}list${guest}`;
  const shell = '<body><script>fetch("/view").then(async (r) => (document.body.innerHTML = await r.text()))</script>';
  const site = await serveSite(t, {
    "/robots.txt": { status: 404 },
    "/login": FORM,
    "/session": ({ nth }) => {
      left.set(`sid=${nth}`, lasts);
      return moved("/home", 303, { "set-cookie": `sid=${nth}` });
    },
    "/home": (request) => (isMember(request) ? NAME + member : `Hello${guest}`),
    "/view": view,
    "*": (request) => {
      const body = scripted ? shell : view(request);
      return clears && body.endsWith(guest) ? { body, headers: { "set-cookie": "sid=; Max-Age=0" } } : body;
    },
  });
  const login = { url: `${site.origin}/login`, form: { user: "ann", password: PASSWORD } };
  return { ...site, login };
}

const titlesOf = ({ records }) => records.flatMap(({ title }) => title ?? []);
const codesOf = ({ status }) => status.warnings.map(({ code }) => code);
const exclude = ["**/login", "**/logout"];
const cookies = (value) => [{ name: "sid", value, domain: "127.0.0.1" }];

describe("a lapse is noticed and mended", { concurrency: 3 }, () => {
  for (const [name, shop, success, spec] of [
    ["where success is on every page", { member: NAME }, ".me"],
    ["where success is only on the page after the login", { guest: LOG_IN }, ".me"],
    ["where only that page shows it at all", {}, ".me"],
    ["where only that page shows it, for one page at a time", {}, ".me", { concurrency: 1 }],
    ["where only the link to log out goes", { member: LOG_OUT }],
    ["in rendered pages", { member: NAME, guest: LOG_IN, scripted: true }, ".me", { render: true, concurrency: 2 }],
  ]) {
    test(name, async (t) => {
      const site = await serveShop(t, shop);
      const crawl = await crawlSite(t, site, { login: { ...site.login, success }, exclude, ...spec });
      assert.deepEqual([titlesOf(crawl), codesOf(crawl)], [Array(12).fill("trade"), []]);
    });
  }
});

test("a session that lasts is confirmed once, where a lapse would show in the pages", async (t) => {
  const site = await serveShop(t, { guest: LOG_IN, lasts: Infinity });
  await crawlSite(t, site, { login: { ...site.login, success: ".me" }, concurrency: 1 });
  // After the login, as a guest, and as the member.
  assert.deepEqual([site.hits("/session"), site.hits("/home")], [1, 3]);
});

test("cookies that run out stop the crawl before a guest's page is recorded, and new ones go on", async (t) => {
  const site = await serveShop(t, { member: LOG_OUT, guest: LOG_IN, lasts: 8 });
  const spec = { id: "shop", exclude, concurrency: 1 };
  const first = await crawlSite(t, site, { ...spec, cookies: cookies("given") });
  assert.deepEqual([first.status.reason, titlesOf(first)], ["login", Array(8).fill("trade")]);
  assert.match(first.status.detail, /cookies has run out/);
  await fetch(`${site.origin}/session`, { redirect: "manual" });
  const second = await crawlSite(t, site, { ...spec, cookies: cookies("1") }, { home: first.home });
  assert.deepEqual([second.status.state, titlesOf(second)], ["finished", Array(12).fill("trade")]);
});

test("cookies that had run out before the crawl keep it from being good, unless they are no session's", async (t) => {
  const site = await serveShop(t, { guest: LOG_IN });
  const given = [cookies("stale"), [{ name: "lang", value: "de", domain: "127.0.0.1" }]];
  const crawls = await Promise.all(given.map((one) => crawlSite(t, site, { exclude, cookies: one })));
  assert.deepEqual(crawls.map(codesOf), [["session-unconfirmed"], []]);
  assert.equal((await flawsOf(crawls[0].home, crawls[0].crawl))[0].code, "session-unconfirmed");
});

test("so is a pasted Cookie header", async (t) => {
  const site = await serveShop(t, { guest: LOG_IN });
  const pasted = ["sid=stale", "shop=0123456789abcdef01", "lang=de; _ga=GA1.2.1234567890.1234567890"];
  const crawls = await Promise.all(pasted.map((Cookie) => crawlSite(t, site, { exclude, headers: { Cookie } })));
  assert.deepEqual(crawls.map(codesOf), [["session-unconfirmed"], ["session-unconfirmed"], []]);
});

test("a pasted Cookie header that runs out stops the crawl too, and a new one goes on", async (t) => {
  const site = await serveShop(t, { member: LOG_OUT, guest: LOG_IN, lasts: 8, clears: true });
  const spec = { id: "shop", exclude, concurrency: 1 };
  const first = await crawlSite(t, site, { ...spec, headers: { Cookie: "sid=given" } });
  assert.deepEqual([first.status.reason, titlesOf(first)], ["login", Array(8).fill("trade")]);
  await fetch(`${site.origin}/session`, { redirect: "manual" });
  const second = await crawlSite(t, site, { ...spec, headers: { Cookie: "sid=1" } }, { home: first.home });
  assert.deepEqual([second.status.state, titlesOf(second)], ["finished", Array(12).fill("trade")]);
});

test("a redirect to a start page that is also the login is a refusal only while that page has the form", async (t) => {
  let [logins, left] = [0, 0];
  const isMember = ({ headers }) => headers.cookie === `sid=${logins}` && left > 0;
  const site = await serveSite(t, {
    "/robots.txt": { status: 404 },
    "/": moved("/index.php"),
    "/index.php": (request) => (isMember(request) ? html("start", ...LINKS) + LOG_OUT : FORM),
    "/session": () => {
      left = 8;
      return moved("/index.php", 303, { "set-cookie": `sid=${++logins}` });
    },
    "*": (request) => (isMember(request) && left-- ? html("trade") + LOG_OUT : moved("/index.php")),
  });
  const login = { url: `${site.origin}/index.php`, form: { user: "ann", password: PASSWORD } };
  const crawl = await crawlSite(t, site, { login, exclude, concurrency: 1 });
  assert.deepEqual([titlesOf(crawl).sort(), codesOf(crawl), logins], [["start", ...Array(11).fill("trade")], [], 2]);
});

describe("a night with cookies that have run out replaces no member's data", () => {
  const page = (text, more = "") => ({ body: `<h1>${text}</h1>${more}` });
  for (const [name, view] of Object.entries({
    "where a link to log in is shown to all": (isMember) => page(isMember ? "$4" : "$5", LOG_IN),
    "where the consent is remembered": (isMember, { cookie = "" }) =>
      page(isMember ? "trade" : "list", cookie.includes("consent") ? LOG_IN : `We use cookies. ${LOG_IN}`),
    "where nothing speaks of a login": (isMember) => page(isMember ? "4" : "5"),
    "where pages have not changed": (isMember, headers) =>
      headers["if-none-match"] === `"${isMember}"`
        ? { status: 304 }
        : { ...page(isMember ? "trade" : "list"), headers: { etag: `"${isMember}"` } },
  }))
    test(name, async (t) => {
      let isLive = true;
      const site = await serveSite(t, {
        "/": ({ headers }) => view(isLive && /sid=/.test(headers.cookie), headers),
      });
      const cli = scratchCli(t);
      const spec = { seeds: [site.origin], label: "shop", exclude, extract: [{ fields: { price: "h1" } }] };
      const file = cli.write("shop.json", { ...spec, headers: { Cookie: "sid=given; consent=yes" } });
      await cli.ok("crawl", file, "--to", "shop.csv");
      await cli.ok("again", "--to", "shop.csv");
      const before = readFileSync(`${cli.dir}/shop.csv`, "utf8");
      isLive = false;
      for (const night of [1, 2]) {
        const { code, stderr } = await cli.run("again", "--to", "shop.csv");
        assert.deepEqual([night, code, readFileSync(`${cli.dir}/shop.csv`, "utf8")], [night, 1, before]);
        assert.match(stderr, /may have run out/);
      }
    });
});
