import assert from "node:assert/strict";
import { test } from "node:test";
import { Reasons } from "../../cli/terminal/summary.ts";
import { createVisitor } from "../../shared/crawl/fetch/visitor.ts";
import { Offers } from "../../shared/crawl/rules/offers.ts";
import { linksTable } from "../../shared/export/links/links.ts";
import { featuresOf } from "../../shared/features/index.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { splitSecrets } from "../../shared/spec/secrets.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";

const MEMBER = { headers: { Cookie: "sid=1" } };
const SEED = "https://a.test/";

async function guardOf(spec, hooks) {
  const run = { spec, ports: { blobs: {}, random: Math.random } };
  return (await createVisitor(run, { hooks }, undefined, await featuresOf(spec))).guard;
}

test("credentials of any kind make a crawl careful, and keep --no-robots out of its summary", async () => {
  const members = [
    MEMBER,
    { headers: { "X-Api-Key": "k" } },
    { cookies: [{ name: "sid", value: "1", domain: "a.test" }] },
    { login: { url: `${SEED}login`, form: { password: "p" } } },
    { seeds: [`${SEED}?api_key=k`] },
    { seeds: [{ url: SEED, headers: { Authorization: "Bearer k" } }] },
    { seeds: [{ url: SEED, form: { user: "ann", password: "p" } }, SEED] },
  ];
  const strangers = [{}, { headers: { "Accept-Language": "de", "User-Agent": "me" } }, { seeds: [`${SEED}?page=2`] }];
  const reasons = new Reasons();
  reasons.add({ reason: "robots" });
  for (const given of [...members, ...strangers]) {
    const { spec } = splitSecrets(await parseSpec({ seeds: [SEED], ...given }));
    const skips = (await guardOf(spec)).refusalOf({ url: `${SEED}7/delete`, role: "page" }) !== undefined;
    const advises = reasons.lines(spec).join().includes("--no-robots");
    assert.deepEqual([skips, advises], [members.includes(given), !members.includes(given)], JSON.stringify(given));
  }
});

test("a request hook counts as credentials, and another hook does not", async () => {
  const reasonWith = async (hook) => {
    const guard = await guardOf(await parseSpec({ seeds: [SEED], hooks: "h.ts" }), async () => ({ has: [hook] }));
    return guard.refusalOf({ url: `${SEED}logout`, role: "page" })?.reason;
  };
  assert.deepEqual([await reasonWith("request"), await reasonWith("item")], ["logout", undefined]);
});

test("redirects, images, assets and checked links that act are skipped, but no seed and nothing allowed", async (t) => {
  const other = await serveSite(t, { "*": html("other") });
  const links = ["/go", "/export?_wpnonce=12345678", `${other.origin}/unsubscribe?id=7`];
  const site = await serveSite(t, {
    "/": `${html("home", ...links)}<img src="/7/delete"><img src="/delete.png"><script src="/logout.js"></script>
      <link rel="stylesheet" href="/?action=purge"><a href="/export/7" data-confirm="Sure?">x</a>`,
    "/go": moved("/8/delete"),
    "/away": moved("/logout"),
    "/enter": moved("/in?csrf=12345678"),
    "*": html("page"),
  });
  const { records } = await crawlSite(t, site, {
    ...MEMBER,
    seeds: ["/", "/9/delete", "/away", "/enter"].map((path) => site.origin + path),
    assets: true,
    external: "check",
    allowActions: ["**/export**"],
  });
  // The two that cannot act are also asked for as a guest.
  const asked =
    "/ / /9/delete /away /delete.png /delete.png /enter /export/7 /export?_wpnonce=12345678 /go /in?csrf=12345678 /logout.js";
  assert.deepEqual([site.asked().join(" "), other.asked()], [asked, []]);
  assert.deepEqual(records.flatMap(({ reason }) => reason ?? []).sort(), [...Array(4).fill("action"), "logout"]);
});

test("a URL that one page shows as acting is skipped, though another has queued it as a plain link", async (t) => {
  const site = await serveSite(t, {
    "/": html("home", "/a", "/b", "/x/7"),
    "/a": '<a href="/x/7">Delete</a>',
    "/b": html("b"),
  });
  const { pages } = await crawlSite(t, site, { ...MEMBER, concurrency: 1 });
  assert.deepEqual([pages["/x/7"].reason, site.hits("/x/7")], ["action", 0]);
});

test("of two offers of a URL, the better reach and the sign of acting both stay", () => {
  const [near, marked] = [
    { key: "u", reach: { rank: 2 } },
    { key: "u", reach: { rank: 1 }, extra: { action: "text" } },
  ];
  for (const order of [
    [near, marked],
    [marked, near],
  ]) {
    assert.deepEqual(new Offers(9, order).list(), [{ ...near, extra: marked.extra }]);
  }
});

test("a page that a script would DELETE is fetched once a plain link leads to it", async (t) => {
  const destroy = (id) => `<a href="/posts/${id}" data-method="delete">Destroy</a>`;
  const site = await serveSite(t, {
    "/": html("home", "/a") + destroy(1) + destroy(2),
    "/a": html("a", "/b"),
    "/b": html("b", "/posts/1"),
    "/posts/1": html("one", "/c"),
    "/c": html("c"),
  });
  const { pages, status } = await crawlSite(t, site);
  assert.deepEqual(site.asked(), ["/", "/a", "/b", "/c", "/posts/1"]);
  assert.deepEqual([pages["/posts/1"].title, pages["/posts/2"].reason, status.counts.skipped], ["one", "action", 1]);
});

test("only a link check asks for a page's canonical URL and its translations", async (t) => {
  const site = await serveSite(t, {
    "/": `<link rel="Canonical" href="/old"><link rel="alternate" hreflang="de" href="/de/">
      <link rel="alternate" hreflang="en" href="/"><link rel="alternate" href="/feed">`,
  });
  assert.equal((await crawlSite(t, site)).records.length, 1);
  const { results } = await crawlSite(t, site, { external: "check" });
  const links = [];
  for await (const { json } of linksTable(results, () => true).rows) links.push(JSON.parse(json));
  assert.deepEqual(
    links.map(({ from, to, broken }) => [from, to, broken]),
    ["/old", "/de/"].map((path) => [`${site.origin}/`, site.origin + path, true]),
  );
});
