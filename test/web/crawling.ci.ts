// Cookies, credentials, proxies and robots.txt over a whole crawl.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { retryCrawl } from "../../shared/crawl/control/commands.ts";
import { createFetcher } from "../../shared/web/http/fetcher.ts";
import { createAuthority } from "../support/certificates.ts";
import { scratchCli } from "../support/cli.ts";
import { crawlSite, readBack } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";
import { serve } from "../support/wire.ts";

const sentTo = (site, name) => Object.fromEntries(site.log.map(({ url, headers }) => [url, headers[name]]));
const outcomes = ({ pages }) =>
  Object.fromEntries(Object.entries(pages).map(([url, page]) => [url, page.reason ?? page.outcome]));
const gated =
  (away) =>
  ({ headers }) =>
    headers.cookie === "pass=1" ? html("inside") : away;
const PASS = { "set-cookie": "pass=1; Path=/" };

describe("cookies", { concurrency: true }, () => {
  test("a page that sets a cookie and redirects to itself is one record", async (t) => {
    const site = await serveSite(t, { "/": gated(moved("/", 302, PASS)) });
    const { records } = await crawlSite(t, site);
    assert.deepEqual([records.map((page) => page.title), site.hits("/")], [["inside"], 2]);
  });

  test("so is one that gets the cookie from another page", async (t) => {
    const site = await serveSite(t, {
      "/": html("root", "/a"),
      "/a": gated(moved("/b")),
      "/b": moved("/a", 302, PASS),
    });
    const crawl = await crawlSite(t, site);
    assert.deepEqual(outcomes(crawl), { "/": "ok", "/a": "ok", "/b": "redirect" });
    assert.deepEqual([crawl.status.counts.ok, crawl.status.counts.total], [2, 3]);
  });

  test("the cookie may come from another port of the host", async (t) => {
    const login = await serveSite(t, { "/login": () => moved(`${site.origin}/`, 302, PASS) });
    const site = await serveSite(t, { "/": gated(moved(`${login.origin}/login`)) });
    assert.equal((await crawlSite(t, site)).pages["/"].title, "inside");
  });

  test("a page may be behind several gates", async (t) => {
    const gates = [moved("/", 302, { "set-cookie": "a=1" }), moved("/b"), moved("/c"), html("inside")];
    const site = await serveSite(t, {
      "/": ({ headers }) => gates[headers.cookie?.split(";").length ?? 0],
      "/b": moved("/", 302, { "set-cookie": "b=1" }),
      "/c": moved("/", 302, { "set-cookie": "c=1" }),
    });
    assert.deepEqual(outcomes(await crawlSite(t, site)), { "/": "ok", "/b": "redirect", "/c": "redirect" });
  });

  test("a gate that never opens ends", async (t) => {
    const site = await serveSite(t, { "/": ({ nth }) => moved("/", 302, { "set-cookie": `try=${nth}` }) });
    const { status } = await crawlSite(t, site);
    assert.deepEqual([status.state, status.counts.ok, status.counts.total], ["finished", 0, 1]);
    assert.ok(site.hits("/") <= 21);
  });

  test("a cookie goes with later pages, and to no other host", async (t) => {
    const other = await serveSite(t, { "*": html("other") }, "127.0.0.2");
    const root = { headers: PASS, body: html("root", "/next", "/out") };
    const site = await serveSite(t, {
      "/": root,
      "/next": html("next"),
      "/out": moved(`${other.origin}/x`, 302, PASS),
    });
    await crawlSite(t, site, { scope: "any" }, { allowPrivate: true });
    assert.deepEqual(
      [sentTo(site, "cookie")["/next"], other.hits("/x"), sentTo(other, "cookie")["/x"]],
      ["pass=1", 1, undefined],
    );
  });
});

describe("credentials", { concurrency: true }, () => {
  test("headers follow a redirect on their host, and credentials none to another", async (t) => {
    const other = await serveSite(t, { "*": html("other") });
    const site = await serveSite(t, {
      "/robots.txt": moved(`${other.origin}/r`),
      "/": moved("/in"),
      "/in": moved(`${other.origin}/out`),
    });
    await crawlSite(t, site, { headers: { Authorization: "Bearer x", Cookie: "s=1", "X-Team": "docs" } });
    assert.deepEqual([sentTo(site, "authorization")["/in"], sentTo(site, "x-team")["/in"]], ["Bearer x", "docs"]);
    assert.equal(other.hits("/out"), 1);
    assert.deepEqual(
      other.log.filter(({ headers }) => headers.authorization || headers.cookie || headers["x-team"]),
      [],
    );
  });

  test("a link's userinfo is sent to its host, and not on to another", async (t) => {
    const other = await serveSite(t, { "*": html("other") });
    const root = () => html("root", `${site.origin.replace("//", "//me:pw@")}/a`);
    const site = await serveSite(t, { "/": root, "/a": moved(`${other.origin}/out`) });
    await crawlSite(t, site, { scope: "any" });
    assert.equal(sentTo(site, "authorization")["/a"], `Basic ${btoa("me:pw")}`);
    assert.deepEqual([other.hits("/out"), sentTo(other, "authorization")["/out"]], [1, undefined]);
  });
});

describe("robots.txt", { concurrency: true }, () => {
  const blocking = { type: "text/plain", body: "User-agent: *\nDisallow: /" };

  for (const [name, routes, expected] of [
    ["a 403 allows everything", { "/robots.txt": { ...blocking, status: 403 } }, "ok"],
    ["a lasting 500 allows nothing", { "/robots.txt": { status: 500 } }, "robots"],
    [
      "five redirects are followed",
      { "/robots.txt": moved("/1"), "/5": blocking, "*": ({ url }) => moved(`/${Number(url[1]) + 1}`) },
      "robots",
    ],
    ["a redirect loop allows everything", { "/robots.txt": moved("/robots.txt") }, "ok"],
    ["a huge file is read as far as the limit", { "/robots.txt": `${blocking.body}\n${"#\n".repeat(1e6)}` }, "robots"],
  ]) {
    test(name, async (t) => {
      const site = await serveSite(t, { "/": html("root"), ...routes });
      assert.deepEqual(outcomes(await crawlSite(t, site, { retries: 0 })), { "/": expected });
      assert.equal(site.hits("/"), expected === "ok" ? 1 : 0);
    });
  }
});

test("proxies of a list take turns, and their passwords are shown nowhere", async (t) => {
  const site = await serveSite(t, {});
  const pages = { "*": html("page", "/1", "/2", "/3", "/4") };
  const proxies = [await serveSite(t, pages), await serveSite(t, pages)];
  const proxy = proxies.map(({ origin }, i) => origin.replace("//", `//me:secret${i}@`));
  const { records, status, results } = await crawlSite(t, site, { proxy });
  assert.deepEqual([status.counts.ok, site.log, proxies.map(({ log }) => log.length)], [5, [], [3, 3]]);
  assert.equal(proxies[1].log[0].headers["proxy-authorization"], `Basic ${btoa("me:secret1")}`);
  assert.doesNotMatch(JSON.stringify([records, status, results.spec]), /secret\d/);
});

test("the command line names a bad certificate, and trusts NODE_EXTRA_CA_CERTS", async (t) => {
  const authority = createAuthority();
  const site = await serve(t, undefined, authority.issue(["127.0.0.1"]));
  const refused = await scratchCli(t).run("crawl", site.url);
  assert.deepEqual([refused.code, site.requests.length], [1, 0]);
  assert.match(refused.stderr, /bad certificate/);
  const trusting = scratchCli(t, { NODE_EXTRA_CA_CERTS: "ca.pem" });
  trusting.write("ca.pem", authority.ca);
  assert.match((await trusting.ok("crawl", site.url)).stdout, /^found: https:/);
});

test("of two Content-Type headers the last counts, and keeps the charset of the first", async (t) => {
  const typed = (types, body) => ({ type: "", headers: { "content-type": types }, body });
  const site = await serveSite(t, {
    "/": typed(["text/plain", "text/html"], html("root", "/gbk")),
    "/gbk": typed(["text/html; charset=gbk", "text/html"], Buffer.from("<title>\xd6\xd0</title>", "latin1")),
  });
  assert.equal((await crawlSite(t, site)).pages["/gbk"]?.title, "中");
});

test("a Refresh header is a link", async (t) => {
  const site = await serveSite(t, {
    "/": { headers: { refresh: "0; url=/next" }, type: "text/plain", body: "moved" },
    "/next": { headers: { refresh: "30" }, body: html("next") },
  });
  const { pages } = await crawlSite(t, site);
  assert.deepEqual([site.asked(), pages["/next"].hops], [["/", "/next"], 1]);
});

test("header names go out in their usual case or the spec's, which is no part of the fingerprint", async (t) => {
  const site = await serveSite(t, {
    "*": (_, { req }) => `<title>${req.rawHeaders.filter((_, i) => i % 2 === 0)}</title>`,
  });
  const spec = (team, shop) => ({
    id: "same",
    seeds: [`${site.origin}/`, { url: `${site.origin}/api`, headers: { [shop]: "7" } }],
    headers: { [team]: "docs" },
  });
  const { pages, home, crawl } = await crawlSite(t, site, spec("x-TEAM", "X-ShopID"));
  assert.match(pages["/"].title, /^Host,.*User-Agent,Accept,x-TEAM,Accept-Encoding/);
  assert.match(pages["/api"].title, /x-TEAM,X-ShopID/);
  assert.equal((await crawlSite(t, site, spec("X-Team", "x-shopid"), { home })).crawl.run, crawl.run);
});

test("insecure takes a bad certificate from the hosts that it lists, and refuses what is no host", async (t) => {
  const { url, port } = await serve(t, undefined, createAuthority().issue(["other.test"]));
  const outcome = async (...insecure) =>
    (await crawlSite(t, { origin: new URL(url).origin }, { insecure })).records.map(
      (page) => page.reason ?? page.outcome,
    );
  assert.deepEqual(
    [await outcome(` 127.0.0.1:${port}`), await outcome("127.0.0.1:443", "other.test")],
    [["ok"], ["tls"]],
  );
  await assert.rejects(outcome("https://nas.test/admin"), /insecure.*write "nas.test"/);
  await assert.rejects(outcome("*.test"), /expected a host/);
});

test("a name that is not found after its host has answered is asked for again, also by another process", async (t) => {
  const site = await serveSite(t, {
    "/": html("root", "/a"),
    "/a": ({ nth }) => (nth === 1 ? { status: 500 } : html("a")),
  });
  const origin = site.origin.replace("127.0.0.1", "site.test");
  const fetcherWith = (addresses) => {
    const { fetch, close } = createFetcher({ resolve: async () => addresses });
    t.after(close);
    return { fetcher: fetch };
  };
  const { home, crawl } = await crawlSite(t, { origin }, { retries: 0 }, fetcherWith(["127.0.0.1"]));
  const details = [];
  for (const addresses of [[], ["127.0.0.1"]]) {
    await retryCrawl(home, crawl);
    await home.drive(crawl, fetcherWith(addresses));
    const { detail, outcome } = (await readBack(home, crawl, origin)).pages["/a"];
    details.push(detail ?? outcome);
  }
  assert.deepEqual(details, ["the host name was found before, but not now (ENOTFOUND)", "ok"]);
});
