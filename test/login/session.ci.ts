import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { retryCrawl } from "../../shared/crawl/control/commands.ts";
import { startCrawl } from "../../shared/crawl/control/start.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { crawlSite, readBack, scratchHome } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";
import { FORM, numbered, PASSWORD, serveClub } from "./club.ts";

const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });
const codes = ({ status }) => status.warnings.map(({ code }) => code);

describe("a session", { concurrency: true }, () => {
  for (const [lasts, concurrency] of [
    [1, 4],
    [3, 8],
    [9, 4],
  ]) {
    test(`that lasts ${lasts} pages is renewed for ${concurrency} requests at once, and loses none`, async (t) => {
      const club = await serveClub(t, { lasts, pages: { "/": html("root", ...numbered("p", 17)) } });
      const { status } = await crawlSite(t, club, { login: club.login, concurrency });
      assert.deepEqual([status.counts.total, status.counts.ok, club.logins], [18, 18, 18 / lasts]);
    });
  }

  test("logs in once more for 20 pages that it may not see, and still notices when it runs out", async (t) => {
    const end = () => {
      club.sessions.clear();
      return html("gate", ...numbered("q", 5));
    };
    const pages = {
      "/": html("root", ...numbered("admin", 20), "/hall"),
      "/hall": html("hall", "/gate"),
      "/gate": end,
    };
    const club = await serveClub(t, { pages });
    const crawled = await crawlSite(t, club, { login: club.login, concurrency: 1 });
    const { ok, httpError, redirect } = crawled.status.counts;
    assert.deepEqual([ok, httpError, redirect, club.logins], [8, 20, 0, 3]);
    assert.deepEqual(codes(crawled), ["mostly-failed", "session-refused"]);
    assert.match(crawled.status.warnings[1].message, /20 pages/);
  });

  for (const status of [200, 403]) {
    test(`is renewed where the site answers ${status} with the login's form in place of a page`, async (t) => {
      const pages = { "/": html("root", "/login", ...numbered("p", 5)) };
      const club = await serveClub(t, { lasts: 2, pages, refusal: { status, body: FORM } });
      const crawled = await crawlSite(t, club, { login: club.login });
      const titles = crawled.records.flatMap(({ title }) => title ?? []).sort();
      assert.deepEqual([titles, club.logins, codes(crawled)], [[...numbered("p", 5), "root"], 3, []]);
    });
  }

  test("keeps the pages that show members the login's form, and logs in once more for all of them", async (t) => {
    const pages = { "/": html("root", ...numbered("p", 4)), "/p1": FORM, "/p2": FORM, "/p3": FORM };
    const club = await serveClub(t, { pages });
    const crawled = await crawlSite(t, club, { login: club.login, concurrency: 1 });
    assert.deepEqual([crawled.status.counts.ok, club.logins, codes(crawled)], [5, 2, ["session-refused"]]);
  });

  test("from cookies is warned of if the site sends it to a login", async (t) => {
    const club = await serveClub(t);
    const crawled = await crawlSite(t, club, { cookies: [{ name: "sid", value: "old", domain: "127.0.0.1" }] });
    assert.ok(codes(crawled).includes("session-refused"));
  });

  test("does not log in for another site's 401, or send it the token", async (t) => {
    const other = await serveSite(t, { "*": { status: 401 } }, "127.0.0.2");
    const site = await serveSite(t, {
      "/token": ({ body }) => json({ access_token: body === "id=a+b" ? "t-1" : null }),
      "/": ({ headers }) => html(headers.authorization, `${other.origin}/x`),
    });
    const login = { url: `${site.origin}/token`, form: { id: "a b" }, token: "$.access_token" };
    const { pages } = await crawlSite(t, site, { login, external: "check" }, { allowPrivate: true });
    assert.deepEqual([pages["/"].title, site.hits("/token"), other.hits("/x")], ["Bearer t-1", 1, 1]);
    assert.equal(other.log.at(-1).headers.authorization, undefined);
  });

  test("goes on after a stop with the cookies that the site has changed since", async (t) => {
    const stop = new AbortController();
    const pages = {
      "/": { headers: { "set-cookie": "turn=2; Path=/" }, body: html("root", "/a") },
      "/a": ({ nth, headers }) => {
        if (nth > 1) return html(headers.cookie);
        stop.abort();
        return { delay: 30_000 };
      },
    };
    const club = await serveClub(t, { pages });
    const { home, crawl } = await crawlSite(t, club, { login: club.login }, { signal: stop.signal });
    await home.drive(crawl, {});
    assert.match((await readBack(home, crawl, club.origin)).pages["/a"].title, /session-1-secret; turn=2/);
    assert.equal(club.logins, 1);
  });

  test("from cookies that have run out is warned of, and new ones take its place", async (t) => {
    const site = await serveSite(t, {
      "/": ({ headers }) => (headers.cookie === "sid=new" ? html("in") : { status: 401 }),
    });
    const spec = (value) => ({ id: "c", cookies: [{ name: "sid", value, domain: "127.0.0.1" }] });
    const first = await crawlSite(t, site, spec("old"));
    assert.ok(codes(first).includes("session-refused"));
    const { home, crawl } = await crawlSite(t, site, spec("new"), { home: first.home });
    await retryCrawl(home, crawl);
    await home.drive(crawl, {});
    assert.deepEqual((await readBack(home, crawl)).status.counts.ok, 1);
  });
});

describe("a login that fails", { concurrency: true }, () => {
  test("puts no password in a URL for a form that a script should send", async (t) => {
    const loginPage = "<form><input name=user><input name=password></form><script src=app.js></script>";
    const club = await serveClub(t, { loginPage });
    const { status } = await crawlSite(t, club, { login: club.login });
    assert.match(status.detail, /add `render: auto`/);
    assert.doesNotMatch(JSON.stringify(club.log), /horse/);
  });

  test("is tried once, leaves no record, and is tried again by each new start", async (t) => {
    const club = await serveClub(t, { pages: { "/": html("root", "/a") } });
    const home = await scratchHome(t);
    const start = (password) =>
      crawlSite(t, club, { id: "c", login: { ...club.login, form: { user: "ann", password } } }, { home });
    for (const tries of [1, 2]) {
      const { status, records } = await start("wrong");
      assert.deepEqual([status.state, status.reason, records, club.hits("/session")], ["failed", "login", [], tries]);
      assert.match(status.detail, /login at .*\/login failed: the form came back/);
    }
    const { status } = await start(PASSWORD);
    assert.deepEqual([status.state, status.reason, status.counts.ok, status.warnings], ["finished", undefined, 2, []]);
  });

  test("half way keeps what was recorded, and the next start gets the rest", async (t) => {
    const change = () => {
      club.password = "another";
      club.sessions.clear();
      return html("root", ...numbered("p", 12));
    };
    const club = await serveClub(t, { pages: { "/": change } });
    const first = await crawlSite(t, club, { id: "c", login: club.login });
    const { ok, pending, redirect } = first.status.counts;
    assert.deepEqual([first.status.reason, ok, pending, redirect, club.hits("/session")], ["login", 1, 12, 0, 2]);
    const login = { ...club.login, form: { user: "ann", password: "another" } };
    const { status } = await crawlSite(t, club, { id: "c", login }, { home: first.home });
    assert.deepEqual([status.state, status.counts.ok, status.counts.pending, club.hits("/")], ["finished", 13, 0, 1]);
  });

  const form = { user: "ann", password: PASSWORD };
  const cases = [
    [
      { "/login": FORM },
      { form: { username: "ann" } },
      /no form at \S+ has the fields username; its forms have \(user, password\)/,
    ],
    [{ "/login": "<div id=app></div>" }, { form }, /add `render: auto`/],
    [
      { "/login": FORM, "/session": "<p>Hello" },
      { form, success: ".account" },
      /success \(\.account\) matches nothing/,
    ],
    [{ "/login": FORM, "/session": moved("http://127.0.0.1:1/", 307) }, { form }, /would go on to .* another host/],
    [{ "/login": FORM.replace('method="post" ', ""), "*": { status: 403 } }, { form }, /\/session answers 403\.$/],
    [{ "/login": json({ ok: false }) }, { json: form, success: "$.ok" }, /success \(\$\.ok\) matches nothing/],
    [{ "/login": json({}) }, { json: form, token: "$.token" }, /token \(\$\.token\) finds no text/],
    [{ "/login": { status: 503 } }, { form }, /\/login answers 503/],
  ];
  for (const [pages, login, cause] of cases) {
    test(`says why: ${cause.source}`, async (t) => {
      const site = await serveSite(t, pages);
      const { status } = await crawlSite(t, site, { login: { url: `${site.origin}/login`, ...login }, retries: 0 });
      assert.match(status.detail, cause);
      assert.doesNotMatch(JSON.stringify(status), /horse/);
    });
  }

  test("for a moment is tried again", async (t) => {
    const site = await serveSite(t, {
      "/login": ({ nth }) => (nth === 1 ? { status: 502 } : { ...json({}), headers: { "set-cookie": "sid=1" } }),
      "/": html("in"),
    });
    const { status } = await crawlSite(t, site, { login: { url: `${site.origin}/login`, json: { n: 2n ** 64n } } });
    assert.deepEqual([status.counts.ok, site.log[1].body], [1, '{"n":18446744073709551616}']);
  });
});

test("a login counts towards the same spec, but its values do not", async (t) => {
  const home = await scratchHome(t);
  const start = async (login) => startCrawl(home, await parseSpec({ id: "c", seeds: ["a.test"], login }));
  const { run } = await start({ url: "a.test/in", form: { password: "1" } });
  assert.equal((await start({ url: "a.test/in", form: { password: "2" } })).run, run);
  await assert.rejects(start({ url: "a.test/other", form: { password: "1" } }), /another spec/);
});
