import assert from "node:assert/strict";
import { test } from "node:test";
import { missedMore } from "../../shared/crawl/stored/rendering.ts";
import { isStatic } from "../../shared/features/render/assets.ts";
import { missedKeys } from "../../shared/features/render/dom.ts";

const [date, old] = ["Tue, 02 Jan 2024 10:00:00 GMT", "Mon, 01 Jan 2024 10:00:00 GMT"];

test("a script is static only if its server or its name says so", () => {
  const cases = [
    [true, "nginx", { "last-modified": old, etag: '"1"' }],
    [true, "Express", { "last-modified": old, etag: '"1"', "cache-control": "public, max-age=0" }],
    [true, "Flask", { "last-modified": old, etag: '"1"', "cache-control": "no-cache" }],
    [true, "a CDN", { "cache-control": "max-age=600" }],
    [true, "Expires", { expires: "Wed, 03 Jan 2024 10:00:00 GMT" }],
    [true, "webpack", { etag: '"1"' }, "/main.3f9a1c2b.chunk.js"],
    [true, "Vite", { etag: '"1"', "cache-control": "max-age=0" }, "/assets/index-BxK3j2a9.js"],
    [true, "moved", {}, "/a.js", 301],
    [false, "no header", {}],
    [false, "a word", {}, "/assets/page-settings.js"],
    [false, "an ETag", { etag: '"1"' }],
    [false, "dated now", { "last-modified": date }],
    [false, "to be asked again", { "last-modified": old, "cache-control": "no-cache" }],
    [false, "a second", { "cache-control": "max-age=1" }],
    [false, "by cookie", { "cache-control": "max-age=600", vary: "Cookie" }],
    [false, "unstored", { "last-modified": old, etag: '"1"', "cache-control": "no-store" }],
    [false, "missing", {}, "/main.3f9a1c2b.js", 404],
  ];
  for (const [expected, name, headers, path = "/a.js", status = 200] of cases) {
    const answer = { status, headers: Object.entries({ date, ...headers }), body: Buffer.alloc(0) };
    assert.equal(isStatic(`https://a.test${path}`, answer), expected, name);
  }
});

test("a request that fails in both crawls does not make a page incomparable", () => {
  const night = (...urls) => ({ missed: missedKeys(urls, "https://shop.example.com/") });
  const first = night("https://a1.ads.example.net/x?t=1", "https://shop.example.com/ping/a81f?t=1");
  const second = ["https://b2.ads.example.net/y?t=2", "https://shop.example.com/ping/77c0?t=2"];
  assert.equal(missedMore(night(...second), first), false);
  assert.equal(missedMore(night(...second, "https://api.example.com/stock"), first), true);
});
