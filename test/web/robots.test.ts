import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { MAX_CRAWL_DELAY, parseRobots, ROBOTS_MAX_BYTES, robotsAllow } from "../../shared/web/robots.ts";

const ORIGIN = "https://site.test";
const parse = (file) => JSON.parse(JSON.stringify(parseRobots(Buffer.from(file), `${ORIGIN}/robots.txt`)));
const allows = (robots, path) => robotsAllow(robots, new URL(ORIGIN + path).href);
const all = (rules) => `User-agent: *\n${rules}`;
const utf16 = Buffer.from(`\ufeff${all("Disallow: /ツ")}`, "utf16le");

for (const [name, file, blocked, allowed] of [
  ["an empty file allows everything", "", [], ["/"]],
  ["so does an HTML page", "<html><a href='http://x/'>Disallow: /</a>", [], ["/"]],
  ["an empty Disallow blocks nothing", all("Disallow:"), [], ["/"]],
  ["rules before any agent are ignored", "Disallow: /a\nUser-agent: *\nDisallow: /b", ["/b"], ["/a"]],
  ["robots.txt itself is always allowed", all("Disallow: /"), ["/", "/robots.txt2"], ["/robots.txt"]],
  ["a rule is a prefix, and case matters", all("Disallow: /fish"), ["/fish", "/fishy?x"], ["/Fish", "/a/fish"]],
  ["the longest rule wins", all("Allow: /a\nDisallow: /a/b\nAllow: /a/b/c"), ["/a/b"], ["/a", "/a/b/c"]],
  ["Allow wins a tie", all("Disallow: /a\nAllow: /a"), [], ["/a"]],
  ["$ anchors the end", all("Disallow: /\nAllow: /$\nAllow: /*.php$"), ["/a", "/?", "/a.php?"], ["/", "/a.php.php"]],
  ["the query is matched too", all("Disallow: /*?\nAllow: /l?p="), ["/x?", "/l?q"], ["/x", "/l?p=2"]],
  ["an escaped * or $ is a plain character", all("Disallow: /%2A\nDisallow: /a$b"), ["/*", "/a$b"], ["/x", "/a"]],
  [
    "non-ASCII matches its escapes",
    all("Disallow: /ツ\nDisallow: /%e4%b8%ad\nDisallow: /à"),
    ["/ツ", "/中", "/%c3%a0"],
    ["/á"],
  ],
  [
    "needless escapes are undone, and others are not",
    all("Disallow: /%7Ea\nDisallow: /b/c"),
    ["/~a", "/%62/c"],
    ["/b%2Fc"],
  ],
  ["spaces and quotes match as a URL escapes them", all("Disallow: /a b\nDisallow: /?q='"), ["/a b", "/?q='"], ["/a"]],
  [
    "bytes of another charset match their escapes",
    Buffer.from(all("Disallow: /\xd6\xd0"), "latin1"),
    ["/%D6%D0"],
    ["/"],
  ],
  ["a BOM, CR, capitals and comments are read", "\ufeff USER-AGENT : * # all\rdisallow\t:/a#b\r\n", ["/a"], ["/"]],
  ["UTF-16 is read", utf16, ["/ツ"], ["/"]],
  ["so is big-endian UTF-16", Buffer.from(utf16).swap16(), ["/ツ"], ["/"]],
  ["a rule may lack its slash, or be a URL", all(`Disallow: a\nDisallow: ${ORIGIN}/b`), ["/a", "/b"], ["/c"]],
  [
    "our own group replaces that of *",
    `${all("Disallow: /a")}\nUser-agent: Orbweaver/1.0\nDisallow: /b`,
    ["/b"],
    ["/a"],
  ],
  ["even an empty one does", `${all("Disallow: /")}\nUser-agent: orbweaver`, [], ["/"]],
  ["similar names are other agents", "User-agent: orb\nUser-agent: orbweaver-news\nDisallow: /", [], ["/"]],
  [
    "groups of one agent are merged",
    all("Disallow: /a\nUser-agent: x\nDisallow: /b\nUser-agent: *\nDisallow: /c"),
    ["/a", "/c"],
    ["/b"],
  ],
  ["blank lines and sitemaps end no group", all("\nSitemap: /s\nUser-agent: x\n\nDisallow: /a"), ["/a"], ["/"]],
  [
    "a group with only a delay does not take the next one's rules",
    all("Crawl-delay: 1\nUser-agent: x\nDisallow: /"),
    [],
    ["/"],
  ],
  [
    "a pattern of many stars needs no backtracking",
    all(`Disallow: /${"*a".repeat(500)}*b$`),
    [`/${"a".repeat(900)}b`],
    [`/${"a".repeat(8000)}`],
  ],
]) {
  test(name, () => {
    const robots = parse(file);
    assert.deepEqual(
      [...blocked, ...allowed].filter((path) => !allows(robots, path)),
      blocked,
    );
  });
}

test("patterns match as the regular expressions that they stand for", () => {
  const rule = fc.stringMatching(/^\/[ab*]{0,6}\$?$/);
  const agrees = (pattern, path) =>
    allows(parse(all(`Disallow: ${pattern}`)), path) !== new RegExp(`^${pattern.replaceAll("*", ".*")}`).test(path);
  fc.assert(fc.property(rule, fc.stringMatching(/^\/[ab]{0,7}$/), agrees), { seed: 1, numRuns: 2000 });
});

test("Crawl-delay comes from our group, and has a ceiling", () => {
  const delays = ["2", "0.5", "1,5", "10s", "86400", "1e99", "-1", "soon"].map(
    (value) => parse(all(`Crawl-delay: ${value}`)).crawlDelay,
  );
  assert.deepEqual(delays, [2, 0.5, 1.5, 10, 86_400, MAX_CRAWL_DELAY, undefined, undefined]);
  assert.equal(parse(all("Crawl-delay: 9\nUser-agent: orbweaver\nAllow: /")).crawlDelay, undefined);
});

test("sitemaps are gathered from anywhere in the file, once each", () => {
  const file = `Sitemap: /a.xml\nUser-agent: x\nsitemap:${ORIGIN}/a.xml\nSitemap: http://b.test/ツ\nSitemap:\nSitemap: ftp://c/`;
  assert.deepEqual(parse(file), { rules: [], sitemaps: [`${ORIGIN}/a.xml`, "http://b.test/%E3%83%84"] });
});

test("a rule that the size limit cuts is dropped, not shortened", () => {
  const start = all("Disallow: /a\n#").padEnd(ROBOTS_MAX_BYTES - "\nDisallow: /".length, "x");
  assert.deepEqual(parse(`${start}\nDisallow: /private\n`).rules, ["-/a"]);
});

test("every Sitemap line counts", () => {
  assert.equal(parse(Array.from({ length: 5000 }, (_, n) => `Sitemap: /${n}.xml\n`).join("")).sitemaps.length, 5000);
});
