// Our scanner and shortcut must give the tree of parse5 alone. `ORBWEAVER_TREE_RUNS=1000000` looks for longer.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { html } from "parse5";
import { Markup } from "../../shared/extract/fields/css.ts";
import { select } from "../../shared/html/selectors/select.ts";
import { parseDom } from "../../shared/html/tree/dom.ts";
import { BoundedParser } from "../../shared/html/tree/parser.ts";
import { feedTokens } from "../../shared/html/tree/tokens.ts";
import { assertSameTree, outline } from "../support/same-tree.ts";

const RUNS = { seed: 1, numRuns: Number(process.env.ORBWEAVER_TREE_RUNS ?? 1500) };

const oneOf = (list: string, between = " "): fc.Arbitrary<string> => fc.constantFrom(...list.split(between));
const anyName = fc.constantFrom<string>(...Object.values(html.TAG_NAMES), "x-y", "DIV", "aÉ", "lin\u212a");
const commonName = oneOf("a b i code span p div ul li dl dd h1 h2 pre table tr td br svg template button form");
const attributes = oneOf(
  '|||| id=1| id="2" ID=3|/| a="&amp;&copy=&lt" É| type=hidden| color=red| viewbox=\'>\' href=a xlink:href=b/|' +
    " encoding=text/html| __proto__=x 2=y =z",
  "|",
);
const text = oneOf("x| |\n| y z |\n\nx|\r\n|\r|&amp;|&#10;|&#13;|&nbsp|&not|in;|&#x80;|<|< |&|\f|😀|\ud800", "|");
const odd = oneOf(
  "<!--c-->|<!-->|<!--->|<!---->|<!--a--!>|<!--|-->|--!>|-|<!|<!x>|<?x?>|</>|</ x>|</|>|<![CDATA[x]]>|\0|<a|'|\"|=|" +
    '<!DOCTYPE html>|<!doctype html public "-//W3C//DTD HTML 4.01 Transitional//EN">|<!doctype>|<!doctype html x>|' +
    "<!doctype html system>|<script>|</script>|</script|</title >|<textarea>|<title>",
  "|",
);

const tags = (name: fc.Arbitrary<string>): fc.Arbitrary<string>[] => [
  fc.tuple(name, attributes).map(([one, rest]) => `<${one}${rest}>`),
  name.map((one) => `</${one}>`),
];

function assertSameTrees(piece: fc.Arbitrary<string>): void {
  const start = oneOf("|<!DOCTYPE html>|<body>|<table><td>", "|");
  const pieces = fc.array(piece, { maxLength: 30, size: "max" });
  fc.assert(
    fc.property(start, pieces, (first, rest) => assertSameTree(first + rest.join(""))),
    RUNS,
  );
}

test("any tags in any order give parse5's tree", () => {
  assertSameTrees(fc.oneof(...tags(anyName), ...tags(commonName), text));
});

test("comments, doctypes, raw text and cut markup give parse5's tree", () => {
  assertSameTrees(fc.oneof(...tags(commonName), text, odd));
});

test("nested markup with a few tags out of place gives parse5's tree", () => {
  const name = fc.oneof(anyName, commonName, oneOf("a b b b p li ul h1"));
  const { node } = fc.letrec<{ node: string }>((tie) => ({
    node: fc.oneof(
      { maxDepth: 5 },
      fc.oneof(text, text, ...tags(name)),
      fc.tuple(name, fc.array(tie("node"), { maxLength: 3 })).map(([one, all]) => `<${one}>${all.join("")}</${one}>`),
    ),
  }));
  assertSameTrees(node);
});

test("in XHTML and at the deepest level, the tree is that of parse5's tokenizer under the same limits", () => {
  const pieces = fc.array(fc.oneof(...tags(commonName), text, oneOf("<script/> <title/> <p/> <b/>")), {
    maxLength: 20,
  });
  const property = fc.property(fc.constantFrom(0, 0, 0, 508), pieces, (depth, rest) => {
    const page = "<div>".repeat(depth) + rest.join("");
    const slow = new BoundedParser(true);
    slow.tokenizer.write(page, true);
    assert.deepEqual(outline(parseDom(page, { xml: true }).root), outline(slow.document));
  });
  fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns / 5 });
});

test("a fourth formatting element pushes the first off the parser's list, even if it is closed at once", () => {
  assertSameTree("<p><b><b><b><b></b></p>x");
});

test("an ordinary page needs no second go", () => {
  const page = '<!DOCTYPE html>\r\n<title>a &amp; b</title><!-- c --><script>"<p>"</script><p>x<svg><path/></svg>';
  assert.equal(feedTokens(page, new BoundedParser(false)), true);
  assert.equal(select("*", parseDom(page).root).length, 8);
});

test("a class or id is found however it is written, and in the page's order when markup was moved", () => {
  const found = (page: string, selector: string): string[] => {
    const markup = new Markup({ url: "https://a.example/", contentType: "text/html", body: Buffer.from(page) });
    return markup.find(markup.root, selector).map((element) => markup.textOf(element));
  };
  assert.deepEqual(found('<P class="a &#98;">1</P><p class=ab>2</p><p title=b>3</p><i CLASS=b>4', ".b"), ["1", "4"]);
  assert.deepEqual(found("<p id=x>1<p id=X>2", "P#x"), ["1"]);
  assert.deepEqual(found("<table><tr><td><i>2</i></td><i>1</i>", "i"), ["1", "2"]);
});
