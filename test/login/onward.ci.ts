// Logins that take more than one page, and sessions in web storage.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { scratchCli } from "../support/cli.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";
import { FORM, numbered, PASSWORD } from "./club.ts";

const ADMITTED = moved("/", 303, { "set-cookie": "sid=good" });
const INSIDE = ({ headers }) =>
  headers.cookie === "sid=good" ? `${html("inside")}<p class="me">Ann` : { status: 401 };
const handOn = (action, name) =>
  `<form method="post" action="${action}"><input type="hidden" name="${name}" value="signed"></form><script>document.forms[0].submit()</script>`;
const takes =
  (answer) =>
  ({ body }) =>
    body.includes("signed") ? answer : { status: 400 };
const FIELDS = '<input name="user"><input name="password" type="password">';
const SEND = `fetch('/session', { method: 'POST' }).then(() => (top.location = '/'))`;
const loginAt = ({ origin }, success) => ({
  url: `${origin}/login`,
  form: { user: "ann", password: PASSWORD },
  success,
});
const titlesOf = ({ records }) => records.flatMap(({ title }) => title ?? []);

describe("a login gets in", { concurrency: 2 }, () => {
  for (const [name, routes, spec] of [
    [
      "through forms that post themselves, before and after its own",
      {
        "/login": handOn("/idp", "SAMLRequest"),
        "/idp": takes(FORM),
        "/session": handOn("/acs", "ticket"),
        "/acs": takes(ADMITTED),
      },
    ],
    ["through a Refresh header", { "/session": { headers: { refresh: "0; url=/end" }, body: "…" }, "/end": ADMITTED }],
    [
      "in a frame within a frame",
      { "/login": '<frameset><frame src="/a">', "/a": '<iframe src="/b"></iframe>', "/b": FORM },
    ],
    [
      "in a frame that tells its parent",
      {
        "/login": `<iframe src="/b"></iframe><script>onmessage = () => ${SEND}</script>`,
        "/b": `${FIELDS}<button onclick="parent.postMessage('go')">Log in</button>`,
      },
      { render: "auto" },
    ],
    [
      "by an element that only a script makes a button",
      {
        "/login": `${FIELDS}<p>Welcome</p><span id="b">Sign in</span><script>b.onpointerdown = () => ${SEND}</script>`,
      },
      { render: "auto" },
    ],
  ]) {
    test(name, async (t) => {
      const site = await serveSite(t, { "/": INSIDE, "/login": FORM, "/session": ADMITTED, ...routes });
      const crawl = await crawlSite(t, site, { login: loginAt(site, ".me"), ...spec });
      assert.deepEqual([titlesOf(crawl), site.hits("/session")], [["inside"], 1], crawl.status.detail);
    });
  }
});

test("a login follows no refresh and no form that would end its session", async (t) => {
  for (const landing of ['<meta http-equiv="refresh" content="1;url=/logout">', handOn("/logout", "_token")]) {
    const session = { headers: { "set-cookie": "sid=good" }, body: landing };
    const site = await serveSite(t, { "/": INSIDE, "/login": FORM, "/session": session });
    const crawl = await crawlSite(t, site, { login: loginAt(site) });
    assert.deepEqual([titlesOf(crawl), site.hits("/logout")], [["inside"], 0]);
  }
});

test("another site's frame does not get the password", async (t) => {
  const other = await serveSite(t, { "*": FORM });
  const frame = `${other.origin.replace("127.0.0.1", "localhost")}/box`;
  const site = await serveSite(t, { "/login": `<iframe src="${frame}"></iframe>` });
  const { status } = await crawlSite(t, site, { login: loginAt(site) }, { allowPrivate: true });
  assert.deepEqual([status.detail.includes(`in the frame ${frame}`), other.log], [true, []]);
});

const state = (origin) => [{ origin, localStorage: [{ name: "rt", value: "one-use-0" }] }];

for (const [name, first] of Object.entries({ "from the first page on": "/", "only from the second page on": "/p" })) {
  test(`a token that works once, ${name}, is handed on, and nothing else in storage is`, async (t) => {
    let serial = 0;
    const script = `<script>fetch("/token", { method: "POST", body: localStorage.rt }).then(async (r) => {
      document.title = r.ok && !localStorage.last ? "inside" : "guest";
      Object.assign(localStorage, { rt: await r.text(), last: location.href });
    })</script>`;
    const site = await serveSite(t, {
      "/token": ({ body }) =>
        body === `one-use-${serial}` ? `one-use-${++serial}` : { status: 400, body: "invalid_grant" },
      "*": ({ url }) => html("inside", ...numbered("p", 5)) + (url.startsWith(first) ? script : ""),
    });
    const crawl = await crawlSite(t, site, { cookies: state(site.origin), render: true });
    assert.deepEqual([titlesOf(crawl), crawl.status.warnings], [Array(6).fill("inside"), []]);
    if (first === "/") assert.equal(site.hits("/token"), 6);
  });
}

test("web storage is kept only for the spec's sites, and is refused where no browser would read it", async () => {
  const spec = { seeds: ["https://a.test/"], cookies: [...state("https://a.test"), ...state("https://b.test")] };
  assert.deepEqual((await parseSpec({ ...spec, render: true })).cookies, state("https://a.test"));
  await assert.rejects(parseSpec(spec), /only a browser reads/);
  await assert.rejects(
    parseSpec({ ...spec, cookies: [{ origin: "https://a.test", localStorage: 1 }] }),
    /a list of texts/,
  );
});

test("again goes on with the token that the app last renewed", async (t) => {
  let serial = 0;
  const script = `fetch("/token", { method: "POST", body: localStorage.refresh }).then(async (reply) => {
    if (reply.ok) localStorage.refresh = await reply.text();
    document.title = reply.ok ? "inside" : "guest";
  })`;
  const web = await serveSite(t, {
    "/": `<!doctype html><p>${"Words of its own. ".repeat(10)}</p><script>${script}</script>`,
    "/token": ({ body }) => (body === `refresh-token-${serial}` ? `refresh-token-${++serial}` : { status: 400 }),
  });
  const cli = scratchCli(t);
  const origins = [{ origin: web.origin, localStorage: [{ name: "refresh", value: "refresh-token-0" }] }];
  const state = cli.write("state.json", { cookies: [], origins });
  await cli.ok("crawl", `${web.origin}/`, "--label", "app", "--cookies", state, "--render");
  for (const night of [2, 3]) {
    await cli.ok("again", "--label", "app");
    assert.deepEqual([(await cli.exported("pages"))[0].title, serial], ["inside", night]);
  }
});
