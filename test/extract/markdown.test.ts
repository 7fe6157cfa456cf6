import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "cheerio";
import fc from "fast-check";
import markdownIt from "markdown-it";
import { UsageError } from "../../shared/errors.ts";
import { MAX_MARKDOWN_SOURCE, toMarkdown } from "../../shared/markdown/markdown.ts";

const A = "http://a.test";
const convert = (body, options = {}, contentType = "text/html") =>
  toMarkdown({ url: `${A}/d/page`, contentType, body: Buffer.from(body) }, options);
const markdownOf = async (...args) => (await convert(...args)).markdown.trimEnd();
const PROSE = "Green tea wants water well below the boil, and a short steep, or it turns bitter.";

for (const [name, body, expected] of [
  [
    "headings lose their permalinks",
    "<h2>A<br>b<a class=headerlink href=#a>¶</a></h2><h3>C <a href=#c>#</a></h3>",
    "## A b\n\n### C",
  ],
  [
    "a heading that links to itself is plain, and one that links elsewhere is not",
    "<h2 id=a><a href=#a>A <code>b</code></a></h2><h2><a href=https://b.example/#c>C</a></h2>",
    "## A `b`\n\n## [C](https://b.example/#c)",
  ],
  [
    "lists nest and keep their numbers",
    "<ol start=3><li>a<ul><li>b</ul><li>c</li><ul><li>d</ul></ol>",
    "3. a\n   - b\n4. c\n   - d",
  ],
  [
    "links and images are absolute",
    "<base href=/b/>x <a href='y (1)#f'>y</a> <img src=blank.gif data-src=/i.png alt='a]'>",
    `x [y](${A}/b/y%20\\(1\\)#f) ![a\\]](${A}/i.png)`,
  ],
  [
    "a script as link, and a picture in its own URL, are left out",
    "<a href='javascript:x()'>go</a><img src='data:image/png;base64,AA'>",
    "go",
  ],
  ["a link around blocks is a link in each", "<a href=/x><h2>A</h2><p>b</p></a>", `## [A](${A}/x)\n\n[b](${A}/x)`],
  [
    "space moves out of marks",
    "a<b> b <a href=/c>c</a> </b>d <code>e <em>f</em></code>",
    `a **b** [**c**](${A}/c) d \`e f\``,
  ],
  ["a mark that Markdown cannot write is dropped, not escaped", "中<b>“文”</b>字<b>体</b>好", "中“文”字**体**好"],
  [
    "text that looks like markup stays text",
    "<p># a *b* &lt;img src=x&gt; [c](d)\x1b[2J",
    "\\# a \\*b\\* \\<img src=x> \\[c]\\(d)\\[2J",
  ],
  [
    "powers, old prices and formulas keep their meaning",
    "2<sup>31</sup> <del>9</del> <math><mi>x</mi><annotation encoding=application/x-tex>x_1</annotation></math>",
    "2^31 <del>9</del> $`x_1`$",
  ],
  [
    "code keeps its spaces and language, and outgrows its fence",
    "<div class=highlight-sh><pre>\n  a <b>&lt;</b><br>```\n</pre></div>",
    "````sh\n  a <\n```\n````",
  ],
  [
    "code loses its line numbers and buttons",
    "<table><tr><td class=linenos><pre>1\n2</pre><td><pre><button>Copy</button><div>a</div><div>b</div></pre></table>",
    "```\na\nb\n```",
  ],
  [
    "a table keeps its columns through spans, pipes and lists",
    "<table><caption>T</caption><tr><th colspan=2>h<tr><td rowspan=2>a|b<td><code>c|d</code><tr><td><ul><li>e<li>f</table>",
    "T\n\n| h | |\n| - | - |\n| a\\|b | `c\\|d` |\n| | • e<br>• f |",
  ],
  [
    "a table of data alone gets an empty head",
    "<table><tr><th>a<td>1<tr><th>b<td>2</table>",
    "| | |\n| - | - |\n| a | 1 |\n| b | 2 |",
  ],
  [
    "a code block in a cell follows its row",
    "<table><tr><th>h<tr><td>a<pre>1\n2</pre><tr><td><pre>3</pre></table>",
    "| h |\n| - |\n| a<br>↓ |\n\n```\n1\n2\n```\n\n| h |\n| - |\n| `3` |",
  ],
  ["a table for layout is only its content", "<table><tr><td><h1>A</h1><td>b</table>", "# A\n\nb"],
  ["a page of frames has no content", "<frameset><frame src=a></frameset>", ""],
]) {
  test(name, async () => assert.equal(await markdownOf(body), expected));
}

for (const [name, body] of [
  [
    "a main element",
    `<p>Sale!</p><main><nav>Contents</nav>@<script>track()</script><footer>Tags</footer></main><p>More</p>`,
  ],
  ["a lone article", `<div>Sale!</div><article>@</article>`],
  [
    "landmarks alone",
    `<header><a href=/>Site</a> A slogan</header><div role=navigation>Up</div>@<aside>About us</aside><footer>©</footer>`,
  ],
  [
    "class names alone",
    `<p><a href=/><img src=l.png></a></p><div class=top-menu><a href=/>Home</a></div>@<div class=cookie-banner>We use cookies</div><div id=footer>©</div>`,
  ],
  [
    "a wrapper named for its furniture",
    `<div class="has-navbar with-sidebar"><ul class=breadcrumb><li>Home</ul>@</div>`,
  ],
  [
    "an empty main, and hidden parts",
    `<main></main><noscript>Turn scripts on</noscript><p hidden>x</p><p style="display: none">y</p>@<button>Top</button>`,
  ],
]) {
  test(`the content is found on a page with ${name}`, async () => {
    assert.equal(await markdownOf(body.replace("@", `<h1>Tea</h1><p>${PROSE}</p>`)), `# Tea\n\n${PROSE}`);
  });
}

test("content that is only named like furniture stays", async () => {
  const markdown =
    await markdownOf(`<p>${PROSE.repeat(3)}</p><div class=page-header><h1>one</h1></div><div class=sidebar>two</div><ul class=menu><li>three</ul>
    <section id=navigation><h2>four</h2></section><div role=tabpanel hidden>five</div><div hidden><pre>six</pre></div>
    <table><tr class=header><th><a href=/s>seven</a><tr><td class=footer>eight<td hidden>x<td>nine</table>`);
  for (const word of ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"])
    assert.ok(markdown.includes(word), word);
});

test("a heading just above the content belongs to it", async () => {
  assert.equal(
    await markdownOf(`<h1><a href=/>Site</a></h1><h1>Tea</h1><div id=content>${PROSE}</div>`),
    `# Tea\n\n${PROSE}`,
  );
});

test("select takes each match once, furniture included, and may match nothing", async () => {
  const body = "<main>no</main><nav class=x>a <b class=x>b</b><script>no</script></nav><footer class=x>c</footer>";
  assert.equal(await markdownOf(body, { select: ".x" }), "a **b**\n\nc");
  assert.equal(await markdownOf(body, { select: "table" }), "");
  await assert.rejects(
    convert(body, { select: "a[" }),
    (error) => error instanceof UsageError && error.message.includes('"a["'),
  );
});

test("a page is read in its charset, and XHTML's empty elements are empty", async () => {
  const body = Buffer.from("<title>\xd6\xd0</title><script/><p>\xce\xc4 <a href='?\xd6\xd0'>a</a></p>", "latin1");
  assert.deepEqual(await convert(body, { encoding: "gbk" }, "application/xhtml+xml"), {
    title: "中",
    markdown: `文 [a](${A}/d/page?%D6%D0)\n`,
  });
});

test("deep or unclosed markup keeps its text, and its Markdown stays in proportion", async () => {
  for (const unit of [
    "<div>x",
    "<ul><li>x",
    "<blockquote>x",
    "<table><tr><th>x",
    "<b><i>x",
    "<h1><span>x",
    "<form><div></form>x",
    "<table><tr><td colspan=1000 rowspan=1000>x<td>",
  ]) {
    const markdown = await markdownOf(unit.repeat(2000));
    assert.equal(markdown.replace(/[^x]/g, "").length, 2000, unit);
    assert.ok(markdown.length < 2000 * 80, unit);
  }
});

test("a page past the limit is cut, with a warning", async () => {
  assert.deepEqual(await convert(`a<p${" ".repeat(MAX_MARKDOWN_SOURCE)}>b`), {
    markdown: "a\n",
    warning: "only the first 16000000 characters were read",
  });
});

test("a Markdown reader gets back the text of any page, and no element from its text", async () => {
  const reader = markdownIt({ html: true });
  const piece = fc.constantFrom(
    ...[
      "a",
      "中",
      "1.",
      " ",
      "\n",
      "*",
      "_",
      "`",
      "```",
      "#",
      "-",
      "+",
      "=",
      "|",
      "\\",
      "[",
      "]",
      "(",
      ")",
      "!",
      "~~",
      ":",
      "“",
      "&lt;u&gt;",
      "&gt;",
      "&amp;lt;",
    ],
    ...["b", "i", "code", "del", "p", "h2", "pre", "blockquote", "ul", "li"].flatMap((name) => [
      `<${name}>`,
      `</${name}>`,
    ]),
    ...["<a href=/x>", "</a>", "<br>", "<hr>", "<table><tr><th>h<th>h<tr><td>", "<td>", "</table>"],
  );
  const letters = (html) =>
    [
      ...load(html)
        .text()
        .replace(/[\s•↓h]/g, ""),
    ]
      .sort()
      .join("");
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 14, size: "max" }), async (parts) => {
      const markdown = await markdownOf(parts.join(""));
      assert.equal(letters(reader.render(markdown)), letters(parts.join("")), markdown);
    }),
    { seed: 1, numRuns: 1500 },
  );
});
