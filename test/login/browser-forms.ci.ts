// What a browser presses and sends, and what it makes of the answer, through the command line.
import assert from "node:assert/strict";
import { test } from "node:test";
import { scratchCli } from "../support/cli.ts";
import { html, serveSite } from "../support/site.ts";
import { PASSWORD } from "./club.ts";

const FIELDS = '<input name="user"><input name="password" id="word" type="password">';
const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });

async function crawl(t, site, spec) {
  const cli = scratchCli(t);
  const ran = await cli.run("crawl", cli.write("spec.json", { seeds: [`${site.origin}/`], render: true, ...spec }));
  return { ...ran, titles: (await cli.exported("pages")).map(({ title }) => title) };
}

const loginAt = ({ origin }, more = {}) => ({
  url: `${origin}/login`,
  form: { user: "ann", password: PASSWORD, ...more },
});

/** Keeps its guest's cookie, and its script goes home whatever it is answered. Any button but #go asks for /harm. */
function serveForm(t, markup) {
  let isIn = false;
  const script = `onclick = (event) => {
    event.preventDefault();
    if (event.target.id !== "go") return fetch("/harm");
    fetch("/session", { method: "POST", body: event.target.parentNode.querySelector("#word").value }).then(() => (location = "/"));
  }`;
  return serveSite(t, {
    "/login": {
      headers: { "set-cookie": "PHPSESSID=kept" },
      body: `<meta charset="utf-8">${markup}<script>${script}</script>`,
    },
    "/session": ({ body }) => {
      isIn = body === PASSWORD;
      return json({ ok: isIn });
    },
    "/": () => html(isIn ? "member" : "guest"),
  });
}

const FORMS = {
  "among others": [
    `<form><button type="button">Log in</button>${FIELDS}<button aria-label="Show password"></button>
    <button>Mit Google anmelden</button><button type="button">Abbrechen</button><button type="button" id="go">Anmelden</button></form>`,
  ],
  "after a form to sign up": [
    `<form>${FIELDS}<button>Sign up</button></form><form>${FIELDS}<button id="go">OK</button></form>`,
  ],
  "with no form": [`<div>${FIELDS}<a href="#">Forgot it?</a><div role="button" id="go">Войти</div></div>`],
  "that the values name": [
    `<form>${FIELDS}<button>Log in</button><button id="go" name="staff">Staff</button></form>`,
    { staff: "" },
  ],
};
for (const [name, [markup, more]] of Object.entries(FORMS)) {
  test(`the browser presses only the login's button, ${name}`, async (t) => {
    const site = await serveForm(t, markup);
    const { titles, stderr } = await crawl(t, site, { login: loginAt(site, more) });
    assert.deepEqual([titles, site.hits("/harm")], [["member"], 0], stderr);
  });
}

test("a wrong password that a script is told of with a 200 fails the crawl", async (t) => {
  const site = await serveForm(t, FORMS["with no form"][0]);
  const { code, stderr } = await crawl(t, site, { login: loginAt(site, { password: "other" }) });
  assert.deepEqual([code, site.hits("/session")], [1, 1]);
  assert.match(stderr, /refused its values/);
});

for (const [name, route] of [
  ["only changes its route to the login", 'history.replaceState(null, "", "/login")'],
  ["shows the login's form in place", ""],
]) {
  test(`an app that ${name} is logged in again`, async (t) => {
    const site = await serveSite(t, {
      "/session": ({ nth }) => `token-number-${nth}`,
      "*": `<div id="app"></div><script>
        if (localStorage.token === "token-number-2") document.title = "member";
        else {
          ${route};
          app.innerHTML = '<form id="f">${FIELDS}<button>Log in</button></form>';
          f.onsubmit = async (event) => {
            event.preventDefault();
            localStorage.token = await (await fetch("/session", { method: "POST", body: word.value })).text();
            app.innerHTML = "Desk";
          };
        }</script>`,
    });
    const { titles, stderr } = await crawl(t, site, { login: loginAt(site) });
    assert.deepEqual([titles, site.hits("/session")], [["member"], 2], stderr);
  });
}

test("a form that a crawled page sends by itself, to itself or into a frame, does not reach the site", async (t) => {
  const site = await serveSite(t, {
    "/": `<title>confirm</title><iframe name="box"></iframe><form id="a" method="post" action="/leave" target="box"></form>
      <form id="b" method="post"></form><script>onload = () => (a.submit(), setTimeout(() => b.submit(), 100))</script>`,
  });
  const { titles } = await crawl(t, site, {});
  assert.deepEqual([titles, site.log.filter(({ method }) => method !== "GET")], [["confirm"], []]);
});

test("an app that stays empty because its cookies have run out does not pass", async (t) => {
  const site = await serveSite(t, {
    "/": '<div id="app"></div><script>fetch("/api")</script>',
    "/api": { status: 401 },
  });
  const { stderr } = await crawl(t, site, { cookies: [{ name: "sid", value: "old", domain: "127.0.0.1" }] });
  assert.match(stderr, /The session was refused 1 page/);
});
