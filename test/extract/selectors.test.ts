import assert from "node:assert/strict";
import { test } from "node:test";
import { select as cheerioSelect } from "cheerio-select";
import fc from "fast-check";
import { select } from "../../shared/html/selectors/select.ts";
import { parseDom } from "../../shared/html/tree/dom.ts";

const ids = (elements) => elements.map(({ attribs, name }) => attribs.id ?? name).join(" ");
const pick = (...choices) => fc.constantFrom(...choices);
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(""));

const page = fc
  .array(pick("<div>", "<div class=a>", "<span>", "<span class=a>", "</div>", "</span>", "</span>", "x", "Y", "<hr>"), {
    minLength: 10,
    maxLength: 40,
  })
  .map((parts) => parts.map((part, n) => part.replace(/^(<\w[^>]*)/, `$1 id=${n}`)).join(""));

const name = pick("div", "span", "*", ".a", "hr");
const combinator = pick(" ", " > ", " + ", " ~ ");
const chain = (compound) =>
  fc.oneof(compound, joined(compound, combinator, compound), joined(compound, combinator, compound, combinator, name));
const pseudo = fc.oneof(
  pick("", "", ":contains(x)", ":icontains(y)", ":first-child", ":last-of-type", ":only-of-type", ":empty", ":parent"),
  joined(pick(":has(", ":not(", ":is(", ":has(> ", ":has(+ ", ":has(~ "), chain(name), pick(")")),
);
const position = pick(":first", ":last", ":eq(1)", ":gt(0)", ":lt(2)", ":odd", ":even", ":not(:first)");
const complex = fc.oneof(
  chain(joined(name, pseudo)),
  joined(chain(name), position, pick("", ".a", ":first")),
  // Of several positions that lie in one another, cheerio goes on from the outermost alone.
  joined(chain(name), pick(":first", ":last", ":eq(1)"), pick(" span", " > *", " div:last")),
);

test("selectors match what cheerio's do, in a page and within an item", () => {
  const selector = fc.oneof(complex, joined(pick("> "), complex), joined(complex, pick(", "), complex));
  let matched = 0;
  const property = fc.property(page, selector, (text, written) => {
    const { root } = parseDom(text);
    for (const node of [root, ...select("body, div", root).slice(0, 3)]) {
      const expected = cheerioSelect(written, node, { root, ...(node !== root && { context: [node] }) });
      assert.equal(ids(select(written, node)), ids(expected));
      assert.equal(ids(select(written, node, { limit: 1 })), ids(expected.slice(0, 1)));
      matched += expected.length;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 600 });
  assert.ok(matched > 1000);
});

test("a selector goes on from a position, or from its item, to just the siblings that it names", () => {
  const { root } = parseDom("<dl><dt id=a><dd id=1 class=x><dt id=b><dd id=2><dt id=c><dd id=3></dl>");
  const [first] = select("dt", root);
  for (const [selector, node, expected] of [
    ["dt:first + dd", root, "1"],
    ["dt:eq(1) ~ dd", root, "2 3"],
    ["dt:eq(-3)", root, "a"],
    ["dt:lt(-1)", root, "a b"],
    ["+ dd:not(.x)", first, ""],
    ["~ dd:not(.x)", first, "2 3"],
    [":scope ~ dt + dd", first, "2 3"],
    [":scope, + dd", first, "a 1"],
  ]) {
    assert.equal(ids(select(selector, node)), expected, selector);
  }
});

test("no selector looks at a long table more than a few times over", () => {
  const rows = 500;
  const { root } = parseDom(`<table>${"<tr><td>part<td>north".repeat(rows)}<tr class=end><td><b>Stock</b></table>`);
  const items = select("tr", root);
  let looks = 0;
  for (const element of select("*", root)) {
    for (const key of ["children", "prev", "next", "parent"]) {
      const value = element[key];
      Object.defineProperty(element, key, { get: () => ++looks && value });
    }
  }
  for (const [selector, count, nodes = [root]] of [
    ["table:contains('Stock') tr", rows + 1],
    ["tbody:icontains(stock) > tr", rows + 1],
    ["table:has(b) tr", rows + 1],
    ["tbody:not(:has(i)) > tr", rows + 1],
    ["tr:has(~ .end)", rows],
    ["tr:has(+ .end)", 1],
    [".end ~ tr", 0],
    ["tr:not(.end ~ tr)", rows + 1],
    ["tr:gt(0) td", 2 * rows - 1],
    ["tr:even ~ tr", rows],
    ["tr:first, td", 2 * rows + 2],
    ["tr:nth-last-child(odd)", rows / 2 + 1],
    ["~ .end", rows, items],
    ["~ .none", 0, items],
    ["+ tr td", 2 * rows - 1, items],
  ]) {
    looks = 0;
    assert.equal(nodes.flatMap((node) => select(selector, node)).length, count, selector);
    assert.ok(looks < 100 * rows, `${selector}: ${looks} looks`);
  }
});
