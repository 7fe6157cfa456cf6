import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { chunksOf } from "../../shared/markdown/chunks.ts";
import { toPlacedMarkdown } from "../../shared/markdown/places.ts";

const textsOf = (markdown, size) => chunksOf(markdown, size).map((chunk) => chunk.markdown);

test("a heading starts a row, unless the row has only headings", () => {
  assert.deepEqual(
    chunksOf("intro\n\n# A *b*\n\n## C\n\none\n\n```sh\n# no heading\n```\n\nD\n-\n\ntwo\n\n# E\n", 100),
    [
      { markdown: "intro", headings: [], anchor: null },
      { markdown: "# A *b*\n\n## C\n\none\n\n```sh\n# no heading\n```", headings: ["A b", "C"], anchor: null },
      { markdown: "D\n-\n\ntwo", headings: ["A b", "D"], anchor: null },
      { markdown: "# E", headings: ["E"], anchor: null },
    ],
  );
});

test("code that fits stays whole, also in a list, and longer code is fenced again in each row", () => {
  assert.deepEqual(textsOf("- one two three four\n\n  ```\n  a\n\n  b\n  ```\n", 24), [
    "- one two three four",
    "  ```\n  a\n\n  b\n  ```",
  ]);
  assert.deepEqual(textsOf("x\n\n```js\nfirst()\n  second()\nthird()\n```\n", 22), [
    "x\n\n```js\nfirst()\n```",
    "```js\n  second()\n```",
    "```js\nthird()\n```",
  ]);
});

test("a long table is cut between rows, under its head again where that fits", () => {
  assert.deepEqual(textsOf("| h |\n| - |\n| one |\n| two |\n| a long row here |\n", 20), [
    "| h |\n| - |\n| one |",
    "| h |\n| - |\n| two |",
    "| a long row here |",
  ]);
});

test("a long paragraph is cut after a sentence, else a word, and never in a character", () => {
  assert.deepEqual(textsOf("One two. Three four five six.", 20), ["One two.", "Three four five six."]);
  assert.deepEqual(textsOf(`a${"🍵".repeat(10)}`, 20), [`a${"🍵".repeat(9)}`, "🍵"]);
});

test("any Markdown keeps to the size, and keeps each word once and in order", () => {
  const piece = fc.constantFrom(
    "@",
    "@ @. @",
    "\n",
    "\n\n",
    "# ",
    "- ",
    "> ",
    "    ",
    "```",
    "\n```\n",
    "|h|\n|-|\n",
    "|@|\n",
    "[a]: ",
    "<div>",
    "=",
    " ".repeat(30),
    "\r\n",
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: "max" }), fc.integer({ min: 20, max: 60 }), (parts, size) => {
      let next = 0x4e00;
      const markdown = parts.join("").replaceAll("@", () => String.fromCharCode(next++));
      const texts = textsOf(markdown, size);
      assert.ok(texts.every((text) => text.length <= size && text.trim()));
      // A table's head and a fence's language are repeated.
      const words = (text) => [...new Set(text.match(/[\u4e00-\u9fff]/g))].join("");
      assert.equal(words(texts.join("")), words(markdown));
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test("a chunk has the id of its heading, wherever the page's generator puts that", async () => {
  const sections = [
    ["own", '<h2 id="own">Example</h2>'],
    [null, "<h2>Example</h2>"],
    ["again", '<h2 id="again">Example</h2>'],
    ["named", '<h2><a name="named"></a>An <code>old_page()</code></h2>'],
    ["before", '<a id="before"></a>\n<h2>Before</h2>'],
    ["sphinx", '<section id="sphinx"><span id="id1"></span><h2>Sphinx<a class="headerlink" href="#sphinx">¶</a></h2>'],
    ["book", '<div id="book"><div><div><div><h2><a id="term"></a>Book <a href="#book">#</a></h2></div></div></div>'],
    ["after", '<div><h2>After</h2><a id="after" href="#after"></a></div>'],
    ["picture", '<h2 id="picture"><img src="/new.png" alt="New"> Picture</h2>'],
    ["说明", '<h2 id="说明">说明</h2>'],
  ];
  const main = sections.map(([, heading]) => `${heading}<p>Some words follow.</p>`).join("");
  const body = Buffer.from(`<meta charset="utf-8"><main id="main"><h1>Top</h1><p>First.</p>${main}</main>`);
  const page = { url: "https://example.com/", contentType: "text/html", body };
  const { markdown, places } = await toPlacedMarkdown(page, {});
  assert.deepEqual(
    chunksOf(markdown, 500, places).map(({ anchor }) => anchor),
    [null, ...sections.map(([id]) => id)],
  );
});
