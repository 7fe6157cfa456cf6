// Logins that need a browser, through the command line.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { scratchCli } from "../support/cli.ts";
import { startCloud } from "../support/cloud/cloud.ts";
import { html, serveSite } from "../support/site.ts";
import { FORM, numbered, PASSWORD, serveClub } from "./club.ts";
import { holdersOf, storedLocally } from "./stored.ts";

const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });

const APP = `
  const show = (text) => (app.innerHTML = text);
  function route() {
    const { access, until } = JSON.parse(localStorage.state ?? "{}");
    if (location.hash === "#/login") {
      show('<form id="f"><input name="user"><input name="password" type="password"><button>Go</button></form>');
      f.onsubmit = async (event) => {
        event.preventDefault();
        const body = JSON.stringify(Object.fromEntries(new FormData(f)));
        const answer = await fetch("/api/session", { method: "POST", body });
        if (!answer.ok) return show("Sorry.");
        localStorage.state = await answer.text();
        location.hash = "#/welcome";
      };
    } else if (location.hash) show("Welcome.");
    else if (until === location.pathname || location.pathname.startsWith("/staff")) location.href = "/#/login";
    else fetch("/api" + location.pathname, { headers: { "x-auth": "Token " + access } }).then(async (answer) => {
      const { name, to } = answer.ok ? await answer.json() : { name: "refused", to: [] };
      document.title = name;
      show("${"Words of its own. ".repeat(10)}" + to.map((href) => '<a href="' + href + '">more</a>').join(""));
    });
  }
  onhashchange = route;
  route();`;

/** Keeps its token in `localStorage`. A token lasts for `lasts` requests, and the first is too old for the page `until`. */
async function serveApp(t, { links = [], lasts = Infinity, until = "" } = {}) {
  const left = new Map();
  const site = await serveSite(t, {
    "/app.js": { type: "text/javascript", body: APP },
    "/api/session": ({ body, nth }) => {
      if (JSON.parse(body).password !== PASSWORD) return { status: 401 };
      left.set(`Token token-${nth}-secret`, lasts);
      return json({ access: `token-${nth}-secret`, until: nth === 1 ? until : "" });
    },
    "*": ({ url, headers: { "x-auth": token } }) => {
      if (!url.startsWith("/api/")) return '<!doctype html><div id="app"></div><script src="/app.js"></script>';
      if (url.startsWith("/api/admin") || !(left.get(token) > 0)) return { status: 401 };
      left.set(token, left.get(token) - 1);
      return { ...json({ name: url.slice(4), to: url === "/api/home" ? links : [] }), headers: { "x-echo": token } };
    },
  });
  const login = { url: `${site.origin}/#/login`, form: { user: "ann", password: PASSWORD } };
  return { ...site, spec: { seeds: [`${site.origin}/home`], login, render: "auto" } };
}

async function crawl(t, spec, env = {}) {
  const cli = scratchCli(t, env);
  const ran = await cli.run("crawl", cli.write("spec.json", spec));
  const pages = ran.code === 0 ? await cli.exported("pages") : [];
  return { ...ran, cli, titles: pages.flatMap(({ title }) => title ?? []).sort() };
}

describe("in a browser", { concurrency: 2 }, () => {
  test("a token in storage that runs out is renewed while every tab waits, and is stored only as a secret", async (t) => {
    const links = numbered("p", 7);
    const app = await serveApp(t, { links, lasts: 3 });
    const { titles, cli, stderr } = await crawl(t, app.spec);
    assert.deepEqual(titles, ["/home", ...links], stderr);
    // A page that was open during a login is rendered again, which uses the new token up sooner.
    assert.ok(app.hits("/api/session") <= 6, `${app.hits("/api/session")} logins`);
    await cli.ok("export", "warc", "--to", "out.warc");
    assert.deepEqual(holdersOf(storedLocally(cli), /horse|-secret\b/), ["secrets/fetch", "secrets/session"]);
  });

  test("data that no session gets brings one more login, and the session is still renewed", async (t) => {
    const links = [...numbered("admin", 3), ...numbered("p", 6)];
    const app = await serveApp(t, { links, lasts: 5 });
    const { titles, stderr } = await crawl(t, { ...app.spec, concurrency: 1 });
    assert.deepEqual(titles, ["/home", ...numbered("p", 6), "refused", "refused", "refused"], stderr);
    assert.ok(app.hits("/api/session") <= 4, `${app.hits("/api/session")} logins`);
  });

  test("a script that leaves for the login brings a new one, but not for each page that always does", async (t) => {
    const app = await serveApp(t, { links: numbered("staff", 3), until: "/home" });
    const { titles, stderr } = await crawl(t, { ...app.spec, concurrency: 1, exclude: ["**/#/login"] });
    assert.deepEqual([titles, app.hits("/api/session")], [["/home"], 3], stderr);
    assert.match(stderr, /The session was refused 3 pages/);
  });

  test("a session from cookies is warned of if a script leaves for a login", async (t) => {
    const site = await serveSite(t, { "/": '<script>location.href = "/login"</script>', "/login": FORM });
    const cookies = [{ name: "sid", value: "old", domain: "127.0.0.1" }];
    const { stderr } = await crawl(t, { seeds: [site.origin], cookies, render: "auto" });
    assert.match(stderr, /The session was refused 1 page/);
  });

  test("a wrong password fails the crawl, though the script takes its form away", async (t) => {
    const app = await serveApp(t);
    const { code, stderr } = await crawl(t, {
      ...app.spec,
      login: { ...app.spec.login, form: { user: "ann", password: "wrong horse" } },
    });
    assert.deepEqual([code, app.hits("/api/session"), app.hits("/home")], [1, 1, 0]);
    assert.match(stderr, /api\/session answers 401 to its values/);
  });

  test("a served form gets what a script adds to it", async (t) => {
    const form = `${FORM.replace("a&amp;b", "")}<script>document.forms[0].csrf.value = "a&b"; document.cookie = "pre=1"</script>`;
    const club = await serveClub(t, { pages: { "/": html("inside") }, loginPage: form });
    const login = { ...club.login, success: "p:contains(Ann)" };
    const { titles, stderr } = await crawl(t, { seeds: [club.origin], login, render: "auto" });
    assert.deepEqual([titles, club.hits("/session")], [["inside"], 1], stderr);
  });
});

test("on the emulated cloud, the browser's function logs in, and again when the token runs out", async (t) => {
  const cloud = await startCloud({ context: { allowPrivateNetworks: "true", browser: "true" } });
  t.after(() => cloud.stop());
  const links = numbered("p", 3);
  const app = await serveApp(t, { links, lasts: 2 });
  const { titles, stderr } = await crawl(t, app.spec, cloud.variables);
  assert.deepEqual(titles, ["/home", ...links], stderr);
  assert.ok([2, 3, 4].includes(app.hits("/api/session")), `${app.hits("/api/session")} logins`);
});

test("the tokens that an app is issued are in no stored answer or DOM, and a list's own token stays", async (t) => {
  const app = `<body><input id="box"><script>(async () => {
    const post = async (url, body) => (await fetch(url, { method: "POST", body })).json();
    localStorage.r = (await post("/api/renew", localStorage.r)).r;
    const { access_token } = await post("/api/a", ""), { key } = await post("/api/b", "");
    const { nextPageToken } = await (await fetch("/api/list", { headers: { authorization: "Bearer " + key } })).json();
    box.value = access_token;
    document.title = nextPageToken + " " + JSON.parse(localStorage["sb-auth-token"]).user;
  })()</script>`;
  const site = await serveSite(t, {
    "/": app,
    "/api/renew": json({ r: "second-renewal-secret" }),
    "/api/a": json({ access_token: "a-named-token-secret" }),
    "/api/b": json({ key: "a-token-that-is-sent-secret" }),
    "/api/list": json({ nextPageToken: "the-second-page-of-it" }),
  });
  const localStorage = [
    { name: "r", value: "first-renewal-secret" },
    { name: "sb-auth-token", value: '{"user":"ann.lee@club.example"}' },
  ];
  const { cli, stderr } = await crawl(t, {
    seeds: [site.origin],
    cookies: [{ origin: site.origin, localStorage }],
    render: true,
  });
  const { stdout } = await cli.run("cat", site.origin, "--rendered");
  assert.match(stdout, /<title>the-second-page-of-it ann.lee@club.example<.*value="\[secret]"/s, stderr);
  assert.deepEqual(holdersOf(storedLocally(cli), /-secret\b/), ["secrets/fetch", "secrets/session"]);
});

test("a member's page gets no click on a control that acts, though its request would tell nothing", async (t) => {
  const row = (name) =>
    `<li>${name} <button>Details</button> <button>Like</button> <button class="a">Delete</button> <button class="b"><i class="fa fa-trash"></i></button></li>`;
  const page = `<ul>${row("Lamp")}${row("Desk")}</ul><p><button class="c">Log out</button><button class="d">Pay now</button>
    <script>onclick = ({ target }) => fetch("/rpc", { method: "POST", body: [...target.textContent].reverse().join("") })</script>`;
  const sent = [];
  const site = await serveSite(t, { "/": page, "/rpc": ({ body }) => String(sent.push(String(body))) });
  const spec = { seeds: [site.origin], headers: { Cookie: "sid=1" }, render: { click: "button" } };
  const [{ warning }] = await (await crawl(t, spec)).cli.exported("pages");
  assert.deepEqual(sent, ["sliateD", "sliateD"]);
  assert.match(warning, /"(Delete|Like|button)" was not clicked/);
});
