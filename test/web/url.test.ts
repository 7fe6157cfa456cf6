import assert from "node:assert/strict";
import { test } from "node:test";
import { canonicalUrl, paramDropper, urlsAgainst } from "../../shared/web/url.ts";

test("a canonical URL is normalised as in a browser, and has no fragment", () => {
  assert.equal(
    canonicalUrl(" HTTP://Bücher.Example:80\\a/../B c?z=%d6&a#x"),
    "http://xn--bcher-kva.example/B%20c?z=%d6&a",
  );
  assert.equal(canonicalUrl("?#", "https://a.test/b?c"), "https://a.test/b?");
  assert.equal(canonicalUrl("http://a.test/^?^"), "http://a.test/%5E?^");
});

test("what is no http(s) URL has no canonical form", () => {
  for (const href of ["", "/relative", "http://", "http://a b/", "httpx://a/", "file:///a", "blob:http://a/b"]) {
    assert.equal(canonicalUrl(href), undefined, href);
  }
});

test("dropping parameters leaves the others byte for byte", () => {
  const drop = paramDropper(["utm_*", "sid", "来源", "f[x]"]);
  for (const [query, expected] of [
    ["?utm_a=1&q=%D6+%d0&&sid&b=sid", "?q=%D6+%d0&&b=sid"],
    ["?utm_a/b=1&%E6%9D%A5%E6%BA%90=2&f%5Bx%5D=3&", ""],
    ["?sids=1&SID=2", "?sids=1&SID=2"],
    ["?", "?"],
    ["sid", "sid"],
  ]) {
    assert.equal(drop(`http://a.test/${query}`), `http://a.test/${expected}`);
  }
});

test("a link that many pages share leads from each to where it would alone", () => {
  const bases = ["http://a.test/", "http://a.test/x/p?q=/", "http://a.test/x/o#/r/", "https://u:p@a.test:8/x/y/"];
  bases.push("http://b.test", "http://b.test/x/..", "about:blank", "ftp://a.test/x/");
  const hrefs = ["", "#", "#/r", "?q", "p", "p#", "p#/r", "p?a b ", "p?a #", "../p", ".", "/p", "//c.test/p", "//"];
  hrefs.push("http:", "http:p", "http:/p", "http:?q", "http://c.test/p", "https://c.test", "http://", " p", "\\p");
  for (const routes of [false, true])
    for (const base of [...bases, ...bases.toReversed()])
      for (const href of hrefs)
        assert.equal(urlsAgainst(base, routes)(href), canonicalUrl(href, base, routes), `${href} on ${base}`);
});
