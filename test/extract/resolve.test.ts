import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { resolverFor } from "../../shared/extract/resolve.ts";
import { canonicalUrl } from "../../shared/web/url.ts";

test("a link that is remembered leads where it would if it were parsed again", () => {
  const parts = fc.constantFrom(
    "a",
    ".",
    "..",
    "/",
    "//",
    "\\",
    "?",
    "q=1/2",
    "#",
    "#/r",
    "http:",
    "https:",
    " ",
    "\n",
  );
  const href = fc.array(parts, { maxLength: 4 }).map((some) => some.join(""));
  const pages = ["/", "/x", "/d/", "/d/x", "/d/y?p=a/b", "/d/y#/route/z"];
  const bases = [
    ...pages.map((page) => `http://a.test${page}`),
    "https://a.test/d/x",
    "ftp://a.test/d/x",
    "mailto:a/b",
  ];
  const property = fc.property(href, fc.boolean(), (link, routes) => {
    for (const base of bases) assert.equal(resolverFor(base, routes)(link), canonicalUrl(link, base, routes));
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
