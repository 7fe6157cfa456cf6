// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a spec writes its secrets so
// Where a crawl's credentials go, and that no stored byte outside `secrets/` has them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { readSpec } from "../../cli/input/spec-input.ts";
import { deleteCrawl } from "../../shared/crawl/control/commands.ts";
import { startCrawl } from "../../shared/crawl/control/start.ts";
import { hideInMessage } from "../../shared/crawl/rules/secrets.ts";
import { openLocalHome } from "../../shared/homes/local/home.ts";
import { objectHooks } from "../../shared/threads/object-hooks.ts";
import { OBJECT_HOOKS } from "../../shared/user-code/names.ts";
import { scratchFolder } from "../support/cli.ts";
import { crawlSite, readBack } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";
import { holdersOf } from "./stored.ts";

const KEY = "hush+key/0123456789=";
const SENT = encodeURIComponent(KEY);
Object.assign(process.env, { TEST_KEY: KEY, TEST_PIN: "42", TEST_TERM: "keyboard", TEST_WORD: "hushhush" });
const json = (value, headers = {}) => ({ type: "application/json", headers, body: JSON.stringify(value) });
const heard = (site, name) =>
  Object.fromEntries(site.log.filter(({ headers }) => headers[name]).map(({ url, headers }) => [url, headers[name]]));

function specFrom(t, spec) {
  const file = path.join(scratchFolder(t), "spec.json");
  writeFileSync(file, JSON.stringify(spec));
  return readSpec([file], {});
}

/** `holders` names the stored files that have the word "hush". */
async function crawlFile(t, { origin }, spec, hooks) {
  t.after(() => home.close());
  const dir = scratchFolder(t);
  const home = await openLocalHome(dir);
  const given = await specFrom(t, { seeds: [`${origin}/`], ...spec });
  const crawl = await startCrawl(
    home,
    { ...given, hooks: hooks && OBJECT_HOOKS },
    { allowPrivate: true, hooks: [OBJECT_HOOKS] },
  );
  await home.drive(crawl, { hooks: hooks && objectHooks(hooks) });
  const files = () => readdirSync(dir, { recursive: true }).filter((name) => statSync(path.join(dir, name)).isFile());
  const stored = files().map((name) => [name, readFileSync(path.join(dir, name))]);
  return { ...(await readBack(home, crawl, origin)), files, holders: holdersOf(stored, /hush/) };
}

async function itemsOf({ results }) {
  const items = [];
  for await (const { json } of results.items()) items.push(JSON.parse(json));
  return items;
}

test("a host that the spec does not name gets only the headers that say who asks, and the crawl says so", async (t) => {
  const other = await serveSite(t, { "*": html("other") });
  const site = await serveSite(t, {
    "/": `${html("home", `${other.origin}/link`)}<img src="${other.origin}/image">`,
    "/moved": moved(`${other.origin}/target`),
    "/list": json({ link: `${other.origin}/detail` }),
  });
  const detail = { url: "{link}", headers: { "X-Own": "k", Referer: "https://a.test/" }, form: { k: "${TEST_KEY}" } };
  const list = { url: `${site.origin}/list`, items: { fields: { link: "$.link" }, then: [detail] } };
  const { status } = await crawlFile(t, site, {
    seeds: [`${site.origin}/`, `${site.origin}/moved`, list],
    headers: { "X-Api-Key": "${TEST_KEY}", From: "ann@a.test" },
    external: "check",
    images: true,
  });
  assert.deepEqual(Object.keys(heard(site, "x-api-key")).sort(), ["/", "/list", "/moved", "/robots.txt"]);
  assert.deepEqual(Object.keys(heard(other, "from")).sort(), ["/detail", "/image", "/link", "/robots.txt", "/target"]);
  assert.doesNotMatch(JSON.stringify(other.log), /hush|x-own/);
  assert.equal(heard(other, "referer")["/detail"], "https://a.test/");
  assert.deepEqual(
    status.warnings.filter(({ code }) => code === "credentials-left-behind").map(({ message }) => message),
    [`The seed ${site.origin}/moved redirects to ${other.origin}, which was not sent the header x-api-key.`],
  );
});

test("a browser's cookies for other sites are dropped, and a page's links and images obey SameSite", async (t) => {
  const stranger = await serveSite(t, { "*": html("stranger") }, "127.0.0.3");
  const bank = await serveSite(t, { "/": html("bank", "/own"), "*": html("bank") }, "127.0.0.2");
  const images = [`${bank.origin}/image`, `${stranger.origin}/image`].map((url) => `<img src="${url}">`);
  const forum = await serveSite(t, {
    "/": `${html("forum", `${bank.origin}/link`, `${stranger.origin}/link`) + images}<img src=/r referrerpolicy=no-referrer>`,
    "/r": moved(`${bank.origin}/unreferred`),
  });
  const cookies = [
    ...["Strict", "lax", "no_restriction", "unspecified"].map((sameSite) => ({
      name: sameSite[0],
      value: "1",
      domain: "127.0.0.2",
      sameSite,
    })),
    { name: "sid", value: "hush", domain: "127.0.0.3", sameSite: "None" },
  ];
  const seeds = [`${forum.origin}/`, `${bank.origin}/`];
  const { holders } = await crawlFile(t, forum, { seeds, cookies, images: true, scope: "any" });
  const all = "S=1; l=1; n=1; u=1";
  assert.deepEqual(heard(bank, "cookie"), {
    "/robots.txt": all,
    "/": all,
    "/own": all,
    "/link": "l=1; n=1; u=1",
    "/image": "n=1",
    "/unreferred": "n=1",
  });
  assert.deepEqual([heard(stranger, "cookie"), holders], [{}, []]);
});

test("what headers, a Location and an error repeat is hidden in the store, and a hook gets it whole", async (t) => {
  const echoing = ({ headers }) => ({
    headers: {
      "x-seen": headers.authorization,
      etag: `"${KEY}"`,
      "x-accepted": headers.accept,
      "x-id": "hush-session-1",
    },
    body: html("page", "/go", "/throws"),
  });
  const site = await serveSite(t, {
    "/": moved("/a", 302, { "set-cookie": "sid=hush-session-1" }),
    "/go": moved(`/file;sid=hush-session-1?token=${SENT}`),
    "*": echoing,
  });
  const page = ({ url, headers }) => {
    if (url.endsWith("/throws")) throw new Error(`odd: ${headers["x-seen"]}`);
    return { items: [{ length: headers["x-seen"].length }] };
  };
  const spec = {
    headers: { Authorization: "Bearer ${TEST_KEY}", Accept: "text/html, text/plain" },
    extract: [{ match: "**/a", fields: { seen: { header: "x-seen" }, accepted: { header: "x-accepted" } } }],
  };
  const plain = await crawlFile(t, site, spec);
  assert.deepEqual(await itemsOf(plain), [
    { seen: "[secret]", accepted: "text/html, text/plain", _url: `${site.origin}/a` },
  ]);
  const { location } = plain.pages["/go"];
  assert.match(location, /\/file;sid=\[secret]\?token=\${SECRET_\w{8}}~\w{8}$/);
  assert.equal(plain.pages[location.slice(site.origin.length)].outcome, "ok");
  assert.equal(site.hits(`/file;sid=hush-session-1?token=${SENT}`), 1);

  const hooked = await crawlFile(t, site, spec, { page });
  assert.match(hooked.pages["/throws"].detail, /^odd: \[secret]/);
  assert.equal((await itemsOf(hooked))[0].length, `Bearer ${KEY}`.length);
  assert.deepEqual([plain.holders, hooked.holders], [["secrets/fetch"], ["secrets/fetch"]]);
});

test("a request hook's error loses the secrets of a body, and one that its cut has halved", async (t) => {
  const site = await serveSite(t, {});
  const seeds = ["form", "json"].map((kind) => ({ url: `${site.origin}/${kind}`, [kind]: { k: "${TEST_KEY}" } }));
  const request = ({ body }) => Promise.reject(new Error(body));
  const { pages } = await crawlFile(t, site, { seeds }, { request });
  assert.match(pages["/form"].detail, /^k=\[secret] /);
  assert.match(pages["/json"].detail, /^{"k":"\[secret]"} /);
  assert.equal(hideInMessage([KEY], `"a ${KEY.slice(0, 12)}…" b ${SENT.slice(0, 9)}`), '"a [secret]…" b [secret]');
});

test("a site's cookie is stored sealed, also on its way to another host, and a delete takes the key", async (t) => {
  const other = await serveSite(t, { "/": html("other", "/next"), "/next": html("next") });
  const site = await serveSite(t, { "/": moved(`${other.origin}/`, 302, { "set-cookie": "id=hush" }) });
  const { home, crawl, files, holders } = await crawlFile(t, site, {});
  assert.deepEqual([heard(other, "cookie"), holders], [{ "/": "id=hush", "/next": "id=hush" }, []]);
  const keys = () => files().filter((name) => name.endsWith(".key")).length;
  assert.equal(keys(), 1);
  await deleteCrawl(home, crawl);
  assert.equal(keys(), 0);
});

test("a secret in a query goes only to its own host, and keeps its name wherever the site repeats it", async (t) => {
  const other = await serveSite(t, { "*": html("other") });
  const site = await serveSite(t, {
    [`/in?k=${SENT}`]: json({ ok: true }, { "set-cookie": "sid=1" }),
    [`/?key=${SENT}`]: html("home", `/a?key=${SENT.toLowerCase()}`, "/go", `${other.origin}/x?key=${SENT}`),
    [`/a?key=${SENT}`]: html("a", "/b", "#top", "/typed?${TEST_KEY}", `${other.origin}/y?key=\${TEST_KEY}`),
    "/go": moved(`/b?key=${SENT}`),
    [`/api?pin=42&key=${SENT}`]: json({ id: 42, next: `/api?page=42&key=${SENT.replace("%2F", "/")}` }),
    [`/api?page=42&key=${SENT}`]: json({ id: 43 }, { link: `</api?key=${SENT}>; rel=first` }),
    "*": ({ url }) => (url.includes(SENT) || url === "/b" ? html("good") : { status: 403 }),
  });
  const items = { fields: { id: "$.id" }, then: [{ url: "/item?id={id}&key=${TEST_KEY}" }] };
  const api = { url: `${site.origin}/api?pin=\${TEST_PIN}&key=\${TEST_KEY}`, next: "$.next", items };
  const crawl = await crawlFile(t, site, {
    seeds: [`${site.origin}/?key=\${TEST_KEY}`, api, `${other.origin}/`],
    login: { url: `${site.origin}/in?k=\${TEST_KEY}`, json: {} },
  });
  const own = Object.entries(crawl.pages).filter(([url]) => url.startsWith("/"));
  assert.deepEqual(own.map(([url, { outcome }]) => `${url} ${outcome}`).sort(), [
    "/?key=${TEST_KEY} ok",
    "/a?key=${TEST_KEY} ok",
    "/api?page=42&key=${TEST_KEY} ok",
    "/api?pin=${TEST_PIN}&key=${TEST_KEY} ok",
    "/b ok",
    "/b?key=${TEST_KEY} ok",
    "/go redirect",
    "/item?id=42&key=${TEST_KEY} ok",
    "/item?id=43&key=${TEST_KEY} ok",
    "/typed?%24{TEST_KEY} http-error",
  ]);
  assert.equal(heard(site, "referer")["/b"], `${site.origin}/a?key=\${TEST_KEY}`);
  assert.deepEqual(other.asked(), ["/", "/x?key=${TEST_KEY}", "/y?key=%24{TEST_KEY}"]);
  assert.deepEqual(crawl.holders, ["secrets/fetch"]);
});

test("a header's key that an API repeats in its next link is followed, and not stored", async (t) => {
  const site = await serveSite(t, {
    "/": json({ id: 1, next: `/?access_token=${SENT}` }),
    [`/?access_token=${SENT}`]: json({ id: 2 }),
  });
  const seeds = [{ url: `${site.origin}/`, next: "$.next", items: { fields: { id: "$.id" } } }];
  const crawl = await crawlFile(t, site, { seeds, headers: { Authorization: "Bearer ${TEST_KEY}" } });
  assert.deepEqual([(await itemsOf(crawl)).map(({ id }) => id), crawl.holders], [[1, 2], ["secrets/fetch"]]);
});

test("a secret in a URL is refused where it is unset or stands before the query", async (t) => {
  await assert.rejects(specFrom(t, { seeds: "https://a.test/?k=${TEST_UNSET}" }), /:1: .*TEST_UNSET is not set/);
  await assert.rejects(specFrom(t, { seeds: [{ url: "https://a.test/${TEST_KEY}" }] }), /only in a URL's query/);
  const { seeds, urlSecrets } = await specFrom(t, { seeds: "https://a.test/?k=$${TEST_KEY}" });
  assert.deepEqual([seeds, urlSecrets], [["https://a.test/?k=${TEST_KEY}"], undefined]);
});

test("a word or an e-mail address stays in the data, unless its name says that it is a key", async (t) => {
  const user = { email: "ann.smith@example.com", note: "A wireless keyboard", key: "hushhush" };
  const site = await serveSite(t, { "/me": moved("/profile?org=northwind"), "*": json(user) });
  const items = { fields: { email: "$.email", note: "$.note", key: "$.key" } };
  const crawl = await crawlFile(t, site, {
    seeds: [{ url: `${site.origin}/?q=\${TEST_TERM}&key=\${TEST_WORD}`, items }, `${site.origin}/me`],
    headers: { "X-Auth-Email": user.email, "X-Tenant": "northwind" },
  });
  const [{ email, note, key }] = await itemsOf(crawl);
  assert.deepEqual({ email, note, key }, { ...user, key: "${TEST_WORD}" });
  assert.equal(crawl.pages["/me"].location, `${site.origin}/profile?org=northwind`);
});

test("a Link header that repeats a login's value still leads on after a 304", async (t) => {
  const site = await serveSite(t, {
    "/in": json({ ok: true }, { "set-cookie": "sid=1" }),
    "*": ({ url, headers }) => {
      if (headers["if-none-match"]) return { status: 304 };
      const link = { "/": "/annsmith?page=2", "/annsmith?page=2": "/last?team=hush-team-1" }[url];
      return json({ url }, { etag: '"1"', ...(link && { link: `<${link}>; rel="next"` }) });
    },
  });
  t.after(() => home.close());
  const home = await openLocalHome(scratchFolder(t));
  const spec = await specFrom(t, {
    seeds: [{ url: `${site.origin}/`, next: { header: "Link" }, items: { fields: { url: "$.url" } } }],
    login: { url: `${site.origin}/in`, json: { user: "annsmith", team: "hush-team-1" } },
    since: "last",
    label: "nightly",
  });
  for (let night = 0; night < 2; night++) await home.drive(await startCrawl(home, spec, { allowPrivate: true }), {});
  // Only the page whose header held a secret is asked for again.
  const hits = ["/", "/annsmith?page=2", "/last?team=hush-team-1"].map((url) => site.hits(url));
  assert.deepEqual(hits, [2, 3, 2]);
});

test("another site's robots.txt cannot have the user's site asked with the credentials, or made to act", async (t) => {
  let target = "";
  const other = await serveSite(t, { "/robots.txt": () => moved(target), "*": html("other") });
  const site = await serveSite(t, { "/": html("home", `${other.origin}/x`), "*": html("inside") });
  const cookies = [{ name: "sid", value: "session-0123456789", domain: "127.0.0.1", sameSite: "strict" }];
  for (const credentials of [{ cookies }, { headers: { Cookie: "sid=session-0123456789" } }]) {
    for (const path of ["/settings", "/posts/7/delete"]) {
      target = site.origin + path;
      await crawlSite(t, site, { ...credentials, external: "check" }, { allowPrivate: true });
    }
  }
  assert.deepEqual([site.hits("/settings"), site.hits("/posts/7/delete")], [2, 0]);
  assert.deepEqual(Object.keys(heard(site, "cookie")).sort(), ["/", "/robots.txt"]);
});
