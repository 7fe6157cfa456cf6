import assert from "node:assert/strict";
import { test } from "node:test";
import { createRequester } from "../../shared/crawl/rules/request.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { splitSecrets } from "../../shared/spec/secrets.ts";
import { crawlSite } from "../support/local.ts";
import { html, moved, serveSite } from "../support/site.ts";

const json = (value) => ({ type: "application/json", body: JSON.stringify(value) });
const headers = { "X-Api-Key": "own", Authorization: "Bearer own", "Accept-Language": "de" };
const heard = (site, url) => {
  const got = site.log.find((request) => request.url === url).headers;
  return [got["x-api-key"], got.authorization, got["accept-language"], got["x-team"]];
};

test("a request's own headers stay with its host, however the site leads it away", async (t) => {
  const other = await serveSite(t, {
    "/next": json({ next: "/next-2" }),
    "/bounce": () => moved(`${site.origin}/back`),
    "*": json({}),
  });
  const site = await serveSite(t, {
    "/moved": moved(`${other.origin}/redirect`),
    "/paged": json({ next: "/paged-2" }),
    "/paged-2": json({ next: `${other.origin}/next` }),
    "/cursor": json({ next: `${other.origin}/cursor` }),
    "/away": moved(`${other.origin}/bounce`),
    "/back": json({}),
  });
  const seeds = [
    ...["/moved", "/away"].map((path) => ({ url: site.origin + path, headers })),
    { url: `${site.origin}/paged`, next: "$.next", headers },
    { url: "{link}", for: { link: { first: `${site.origin}/cursor`, next: "$.next" } }, headers },
  ];
  await crawlSite(t, site, { seeds, headers: { "X-Team": "spec" } });
  for (const url of ["/redirect", "/next", "/next-2", "/cursor"]) {
    assert.deepEqual(heard(other, url), [undefined, undefined, "de", undefined], url);
  }
  assert.deepEqual(heard(site, "/paged-2"), ["own", "Bearer own", "de", "spec"]);
  assert.deepEqual(heard(site, "/back"), [undefined, undefined, "de", "spec"]);
});

test("http to https on one name is the same host, and the way back or another port is not", async () => {
  const keyAt = async (home, url) => {
    const { spec, secrets } = splitSecrets(await parseSpec({ seeds: [{ url: `${home}/`, headers }] }));
    const requester = createRequester(spec, { ...secrets, allowPrivate: false }, "none", () => 0);
    return requester({ url, home, request: { place: "seeds.0" } }).headers["x-api-key"];
  };
  assert.equal(await keyAt("http://a.test", "https://a.test/"), "own");
  assert.equal(await keyAt("https://a.test", "http://a.test/"), undefined);
  assert.equal(await keyAt("https://a.test", "https://a.test:8443/"), undefined);
  assert.equal(await keyAt("https://a.test", "https://cdn.a.test/"), undefined);
});

test("a cookie that the site renews takes the place of the spec's", async (t) => {
  const site = await serveSite(t, { "/": { headers: { "set-cookie": "id=2" }, body: html("root", "/a") }, "/a": "a" });
  await crawlSite(t, site, { headers: { Cookie: "id=1;uid=7; units=metric" } });
  assert.equal(site.log.at(-1).headers.cookie, "uid=7; units=metric; id=2");
});

test("a cookie of the spec's that the site removes stays away", async (t) => {
  const setting = (line, next) => ({ headers: { "set-cookie": line }, body: html("page", next) });
  const site = await serveSite(t, { "/": setting("id=2", "/a"), "/a": setting("id=; Max-Age=0", "/b"), "/b": "b" });
  await crawlSite(t, site, { headers: { Cookie: "id=1; uid=7" } });
  assert.equal(site.log.at(-1).headers.cookie, "uid=7");
});
