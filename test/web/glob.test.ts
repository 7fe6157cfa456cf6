import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { globMatcher, textMatcher } from "../../shared/web/glob.ts";
import { canonicalUrl } from "../../shared/web/url.ts";

for (const [name, glob, yes, no] of [
  ["one star stops at a slash", "**/p/*", ["/p/", "/p/1?a", "/x/p/.a"], ["/p/1/2", "/pp/1"]],
  [
    "two stars cross slashes inside a segment",
    "http://a.test/b**.pdf",
    ["/b.pdf", "/bc/d//e.pdf"],
    ["/c/b.pdf", "/b.pdf?x"],
  ],
  [
    "a segment of two stars may be no folder at all",
    "**/docs/**/a",
    ["/docs/a", "/docs/.x/y/a"],
    ["/docsa", "/docs/xa"],
  ],
  ["a folder's glob covers the folder itself", "**/docs/**", ["/docs", "/docs/", "/docs/a/b"], ["/docs2/a"]],
  ["dots and question marks are plain text", "**/a.b?*", ["/a.b?", "/a.b?c=1"], ["/axb?c", "/a.bc"]],
  ["a choice may be empty", "**/*.zip{,?**}", ["/a.zip", "/a.zip?v=2/3"], ["/a.zipper"]],
  ["braces list choices", "**.{zip,tar.*}", ["/a.zip", "/a.tar.gz"], ["/a.tar"]],
  ["brackets are a class of characters", "**/v[0-9][!a]", ["/v1b"], ["/vxb", "/v1a", "/v1/", "/v1"]],
  ["brackets are also themselves", "**?f[name]=*", ["/?f[name]=1", "/?f%5Bname%5D=1"], ["/?f[other]=1"]],
  ["marks that are never closed are text", "**/(a+{b[", ["/?/(a+{b["], ["/aab"]],
  ["text matches its escaped form", "**/文 档/*", ["/文 档/a", "/%e6%96%87%20%e6%a1%a3/"], ["/文/a"]],
  ["escapes match in either case", "**?q=%d6%d0%2a", ["/?q=%D6%D0%2A"], ["/?q=%CE%C4%2A", "/?q=%D6%D0x"]],
  ["a host matches in any case, and a path does not", "HTTP://*.TEST/A", ["/A"], ["/a"]],
  ["an international host matches as typed", "*://*.例子.test/**", ["https://www.例子.test/a"], ["/a"]],
]) {
  test(name, () => {
    const matches = globMatcher([glob]);
    assert.deepEqual(
      [...yes, ...no].filter((href) => matches(canonicalUrl(href, "http://a.test"))),
      yes,
    );
  });
}

test("any glob of a list will do, and an empty list matches nothing", () => {
  assert.deepEqual(
    [globMatcher(["**/a", "**/b"])("http://a.test/b"), globMatcher([])("http://a.test/")],
    [true, false],
  );
});

test("a glob that would make a regular expression backtrack for years gets its answer", () => {
  const url = `http://a.test/${"a".repeat(5000)}`;
  assert.equal(globMatcher([`${"**a".repeat(30)}b`, `**/${"*{a,aa}".repeat(30)}b`])(url), false);
});

test("globs agree with the regular expressions that they stand for", () => {
  const meanings = {
    a: "a",
    b: "b",
    "/b": "/b",
    "*a": "[^/]*a",
    "b**a": "b.*a",
    "/**/a": "(/.*)?/a",
    "{a,b*,}": "(a|b[^/]*|)",
  };
  const tokens = fc.array(fc.constantFrom(...Object.keys(meanings)), { maxLength: 4 });
  const text = fc.string({ unit: fc.constantFrom("a", "b", "/"), maxLength: 6 });
  fc.assert(
    fc.property(
      tokens,
      text,
      (parts, url) =>
        textMatcher([parts.join("")])(url) ===
        new RegExp(`^${parts.map((part) => meanings[part]).join("")}$`).test(url),
    ),
    { seed: 1, numRuns: 5000 },
  );
});

test("many globs match what they match one by one", () => {
  const word = fc.constantFrom("a", "ab", "abc", "bca", "docs", "x.html");
  const part = fc.oneof(word, fc.constantFrom("/", "/", "*", "**", "/**", "{abc,docs}", "[a-c]"));
  const globs = fc.array(
    fc.array(part, { minLength: 1, maxLength: 5 }).map((parts) => `**${parts.join("")}`),
    { minLength: 8 },
  );
  const url = fc.array(word, { maxLength: 4 }).map((words) => `https://h.test/${words.join("/")}`);
  const agree = (some, one) => globMatcher(some)(one) === some.some((glob) => globMatcher([glob])(one));
  fc.assert(fc.property(globs, url, agree), { seed: 1, numRuns: 300 });
});

test("a glob for a path, a name or a host matches what its writer meant", () => {
  for (const [glob, yes, no] of [
    ["/admin/**", "https://a.test/admin/users", "https://a.test/docs/admin/users"],
    ["{/a,/b}/**", "https://a.test:8080/b/c", "https://a.test/c/b"],
    ["*.html", "https://a.test/docs/a.html", "https://a.test/a.htm"],
    ["docs/**", "https://a.test/v1/docs/a", "https://a.test/mydocs/a"],
    ["*/admin/*", "https://a.test/x/admin/users", "https://a.test/x/admin"],
    ["*logout*", "https://a.test/x/logout?now", "https://a.test/login"],
    ["a.test/**", "https://a.test/a", "https://b.test/a"],
    ["https://a.test", "https://a.test/a", "https://a.test.b.test/a"],
  ]) {
    assert.deepEqual([yes, no].map(globMatcher([glob])), [true, false], glob);
  }
});
