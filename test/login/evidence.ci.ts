// Sites that tell a right password from a wrong one in other ways than by showing their form again.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { flawsOf } from "../../shared/crawl/read/good.ts";
import { scratchCli } from "../support/cli.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";
import { FORM, numbered, PASSWORD } from "./club.ts";

const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });
const setting = (cookie, body) => ({ headers: { "set-cookie": cookie }, body });
const SID = "sid=new";

/** As PHP does, it gives each guest a cookie, and a right password may keep that. */
async function serve(t, { right, wrong, guest = html("guest"), member = html("member"), more = {} }) {
  let isIn = false;
  const isMember = ({ headers }) => isIn && headers.cookie !== undefined;
  return serveSite(t, {
    "/login": setting("PHPSESSID=kept", FORM),
    "/session": ({ body }) => {
      isIn = body.includes("correct");
      return isIn ? right : wrong;
    },
    "/": (request) => (isMember(request) ? member : guest),
    "/account": (request) => (isMember(request) ? "<p>Orders" : moved("/login", 302)),
    ...more,
  });
}

const open = { guest: html("news"), member: html("news") };
const SITES = {
  "an error page with no form": { right: moved("/", 302), wrong: "<p>Wrong password." },
  "an error in an unknown language": { right: "<p>Karibu", wrong: "<p>Nenosiri si sahihi" },
  "a silent redirect": { right: moved("/", 302), wrong: moved("/", 302) },
  "a new cookie either way": {
    right: setting(SID, "<p>Karibu"),
    wrong: setting(SID, "<p>Hapana"),
    guest: { status: 403 },
  },
  "a redirect to an error page": {
    ...open,
    right: moved("/", 302, { "set-cookie": SID }),
    wrong: moved("/sorry", 302, { "set-cookie": SID }),
    more: { "/sorry": "<p>Das Passwort ist falsch." },
  },
  "a greeting on every page": {
    right: "<h1>Welcome</h1>Karibu",
    wrong: "<h1>Welcome</h1>Hapana",
    more: { "/login": setting("PHPSESSID=kept", `<h1>Welcome</h1>${FORM}`) },
  },
  "a flash cookie": {
    ...open,
    right: moved("/", 302, { "set-cookie": SID }),
    wrong: moved("/", 302, { "set-cookie": "flash=no" }),
  },
  "a link to log out on every page": {
    right: moved("/", 302),
    wrong: moved("/", 302),
    guest: '<p>News <a href="/logout">Log out</a>',
    member: '<p>News for Ann <a href="/logout">Log out</a>',
  },
  "a start page that greets everybody": {
    guest: "<h1>Welcome to the club</h1>",
    member: "<h1>Welcome to the club</h1>",
    right: "<h1>Welcome, Ann</h1>",
    wrong: "<h1>Welcome to the club</h1>",
  },
  "a first cookie on a page that refuses in unknown words": {
    ...open,
    right: setting(SID, "<p>Welcome, Ann"),
    wrong: setting(SID, "<p>Hapana"),
  },
  "a session that carries a notice to the next page": {
    right: moved("/", 302, { "set-cookie": SID }),
    wrong: moved("/", 302, { "set-cookie": "session=notice" }),
    more: {
      "/": ({ headers }) =>
        headers.cookie?.includes("notice") ? setting("session=read", "<p>News <p>Hapana") : "<p>News",
    },
  },
  "a session that keeps a complaint on the seed": {
    right: moved("/", 302, { "set-cookie": SID }),
    wrong: moved("/", 302, { "set-cookie": "session=notice" }),
    more: {
      "/": ({ headers }) => `<p>News ${headers.cookie?.includes("notice") ? "<p>Please check your details." : ""}`,
    },
  },
  "a new cookie and a redirect either way, to a page that offers the login": {
    guest: `${html("news")}<a href="/login">Log in</a>`,
    right: moved("/", 302, { "set-cookie": SID }),
    wrong: moved("/", 302, { "set-cookie": SID }),
  },
  "a new cookie and a redirect either way, to an open page": {
    guest: { status: 403 },
    right: moved("/news", 302, { "set-cookie": SID }),
    wrong: moved("/news", 302, { "set-cookie": SID }),
    more: { "/news": "<p>News" },
  },
  "a cookie that every answer renews": {
    guest: setting("PHPSESSID=guests", "<p>News"),
    member: "<p>News for Ann",
    right: moved("/", 302, { "set-cookie": "PHPSESSID=new" }),
    wrong: moved("/", 302, { "set-cookie": "PHPSESSID=new" }),
  },
  "a complaint that moves on by itself": {
    ...open,
    right: setting(SID, '<meta http-equiv="refresh" content="1;url=/"><p>You are logged in.'),
    wrong: setting(SID, '<meta http-equiv="refresh" content="1;url=/"><p>Wrong password.'),
  },
  "JSON with a 200": { ...open, right: json({ ok: true, failedAttempts: 0 }), wrong: json({ ok: false }) },
  "a members' page after the login": { ...open, right: moved("/account", 302), wrong: moved("/", 302) },
  "a greeting": { ...open, right: "<p>Welcome, Ann", wrong: '<p>Welcome. <a href="/login">Once more</a>' },
  "a member's page that speaks of failures": {
    ...open,
    right: '<p>3 failed jobs <a href="/logout">Bye</a>',
    wrong: "<p>Login failed",
  },
};

async function assertTold(t, answers, spec = {}) {
  const site = await serve(t, answers);
  const reasons = [];
  for (const password of ["other", PASSWORD]) {
    const login = { url: `${site.origin}/login`, form: { user: "ann", password } };
    reasons.push((await crawlSite(t, site, { login, ...spec })).status.reason);
  }
  assert.deepEqual([reasons, site.hits("/session")], [["login", undefined], 2]);
}

describe("a right password passes and a wrong one fails, with", { concurrency: true }, () => {
  for (const [name, answers] of Object.entries(SITES)) test(name, (t) => assertTold(t, answers));
});

describe("so it is in the browser, with", { concurrency: 2 }, () => {
  const more = { "/login": setting("PHPSESSID=kept", `${FORM}<script>0</script>`) };
  const built = (text) => `<body><script>document.body.innerHTML = '${text}'</script>`;
  for (const [name, answers] of Object.entries({
    "a notice on the next page": SITES["a session that carries a notice to the next page"],
    "a refusal in unknown words": SITES["a first cookie on a page that refuses in unknown words"],
    "a guest's view that a script builds": {
      guest: built('News <a href="/login">Log in</a>'),
      member: built("News"),
      right: moved("/", 302, { "set-cookie": SID }),
      wrong: moved("/", 302, { "set-cookie": SID }),
    },
  }))
    test(name, (t) => assertTold(t, { ...answers, more: { ...answers.more, ...more } }, { render: "auto" }));
});

describe("a login with no sign of its own is settled by later pages, after", { concurrency: true }, () => {
  const redirect = moved("/", 302, { "set-cookie": SID });
  const silent = { type: "application/json", headers: { "set-cookie": SID }, body: '{"code":7}' };
  for (const [name, answer, deep] of [
    ["a redirect, by a page that is closed to guests", redirect, { status: 403 }],
    ["a redirect, by a page that differs", redirect, "<p>Retail price"],
    ["JSON that says nothing", silent, "<p>Retail price"],
  ])
    test(name, async (t) => {
      let isIn = false;
      const site = await serveSite(t, {
        "/login": FORM,
        "/session": ({ body }) => {
          isIn = body.includes("correct");
          return answer;
        },
        "/": html("news", "/deep", "/random"),
        "/random": ({ nth }) => `<p>${"la".repeat(nth)}`,
        "/deep": ({ headers }) => (isIn && headers.cookie ? "<p>Trade price" : deep),
      });
      const flaws = [];
      for (const password of ["other", PASSWORD]) {
        const login = { url: `${site.origin}/login`, form: { user: "ann", password } };
        const { home, crawl } = await crawlSite(t, site, { login });
        flaws.push((await flawsOf(home, crawl)).map(({ code }) => code));
      }
      assert.deepEqual(flaws, [["login-unconfirmed"], []]);
    });
});

test("crawl and try exit with 1 after a login that nothing confirms, and name login.success", async (t) => {
  const site = await serve(t, SITES["a flash cookie"]);
  const cli = scratchCli(t);
  const login = { url: `${site.origin}/login`, form: { user: "ann", password: PASSWORD } };
  const file = cli.write("spec.json", { seeds: [site.origin], login });
  for (const command of ["crawl", "try"]) {
    const { code, stderr } = await cli.run(command, file);
    assert.deepEqual([code, stderr.includes("login.success")], [1, true], command);
  }
});

test("a session that lapses into the guest's view is renewed, and a member's link to the login brings no login", async (t) => {
  let left = 0;
  const site = await serveSite(t, {
    "/login": FORM,
    "/session": () => {
      left = 1000;
      return moved("/", 303, { "set-cookie": SID });
    },
    "*": ({ url, headers }) => {
      const link = '<a href="/login">Log in</a>';
      if (!headers.cookie || !left) return html("guest") + link;
      if (url === "/p3") left = 0;
      return html("member", ...numbered("p", 6)) + (url === "/p1" ? link : "");
    },
  });
  const login = { url: `${site.origin}/login`, form: { user: "ann", password: PASSWORD } };
  const { records, status } = await crawlSite(t, site, { login, concurrency: 1, exclude: ["**/login"] });
  assert.deepEqual(
    [records.flatMap(({ title }) => title ?? []), site.hits("/session"), status.warnings],
    [Array(7).fill("member"), 2, []],
  );
});
