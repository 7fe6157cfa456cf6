// Nothing that a reader of the page can see, or open with a click, is lost or changed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { toMarkdown } from "../../shared/markdown/markdown.ts";

const PAGE = "http://a.test/page";
const PROSE = "Green tea wants water well below the boil, and a short steep, or it turns bitter. ".repeat(3).trim();
const convert = (html, options) =>
  toMarkdown({ url: PAGE, contentType: "text/html", body: Buffer.from(html) }, options);
const cells = (...list) => `<table><tr>${"<th>h".repeat(list.length)}<tr><td>${list.join("<td>")}</table>`;
const row = (...list) => `${"| h ".repeat(list.length)}|\n${"| - ".repeat(list.length)}|\n| ${list.join(" | ")} |`;
const TABS = "**Pot**\n\none\n\n**Cup**\n\ntwo";
const CODE = "```js\na = 1\n  b = 2\n```";

for (const [name, body, expected, after = ""] of [
  [
    "streamed parts take their places, one inside another",
    `<!--$?--><template id="B:0"></template><!--$--><p>Wait</p><!--/$--><p>Loading</p><!--/$--><p>three</p>`,
    "one\n\ntwo\n\nthree",
    `<div hidden id="S:0"><p>one</p><template id="P:1"></template></div><div hidden id="S:1"><p>two</p></div>
     <script>$RS("S:1","P:1");$RC("B:0","S:0")</script>`,
  ],
  [
    "a fraction and an index do not join the numbers beside them",
    `<p>1<sup>1</sup>/<sub>2</sub> cups, x<sub>n+1</sub>, log<sub>2</sub>8, H<sub>2</sub>O</p>`,
    "1 1/2 cups, x\\_(n+1), log\\_(2)8, H2O",
  ],
  [
    "a quotation has its marks, once",
    `<p>Say <q>tea</q>, <q>"pot"</q> or «<q>cup</q>»</p>`,
    'Say “tea”, "pot" or «cup»',
  ],
  [
    "a part that is streamed into itself stays out",
    `<p>one</p>`,
    "one",
    `<div hidden id="S:0"><template id="B:0"></template>no</div><script>$RC("B:0","S:0")</script>`,
  ],
  [
    "a shadow tree shows, with its slots filled",
    `<x-card><template shadowrootmode=open><h2><slot name=t></slot></h2><slot>no</slot></template>two<b slot=t>one</b></x-card>`,
    "## **one**\n\ntwo",
  ],
  [
    "a visible part of what is invisible shows, and no other",
    `<p>A first line</p><div style="visibility:hidden">no<p>no</p><div>no<p style="visibility: visible">one</p><p>no</p></div></div>`,
    "A first line\n\none",
  ],
  [
    "a field parts the words beside it",
    `<p>Pour <label><input type=radio>tea</label><label><input type=radio>milk</label> in<select></select>cu<input type=hidden>ps</p>`,
    "Pour tea milk in cups",
  ],
  [
    "a slide is no copy for having such a word within its name",
    `<div class=slides><section class=cyclone>one</section><section class="clone-tool">two</section><section class=cloned>one</section></div>`,
    "one\n\ntwo",
  ],
  [
    "each slide shows, once",
    `<div><div class="x__slide x__slide--clone">two</div><div class=x__slide>one</div><div class=x__slide aria-hidden=true>two</div></div>
     <div class=slides><section>three</section><section hidden>four</section></div><div><div class="note slide" hidden>no</div></div>`,
    "one\n\ntwo\n\nthree\n\nfour",
  ],
  [
    "tabs that name their panels",
    `<div role=tablist><button role=tab aria-controls=a>Pot</button><button role=tab aria-controls=b>Cup</button></div>
     <div id=a>one</div><div id=b hidden>two</div>`,
    TABS,
  ],
  [
    "tabs in the order of their panels",
    `<div><ul role=tablist><li role=tab>Pot<li role=tab>Cup</ul><div><div role=tabpanel>one</div><div role=tabpanel hidden>two</div></div></div>`,
    TABS,
  ],
  [
    "Bootstrap's tabs",
    `<ul class="nav nav-tabs"><li><a data-toggle=tab href=#a>Pot</a><li><a data-toggle=tab href=#b>Cup</a></ul>
     <div id=a>one</div><div id=b style="display:none">two</div>`,
    TABS,
  ],
  [
    "a fold keeps its question, and a menu stays shut",
    `<button aria-expanded=false aria-controls=a>Why?</button><div id=a hidden>Because.</div>
     <button aria-haspopup=menu aria-controls=m>Account</button><div id=m hidden>Log out</div>
     <div class=faq-answer style="display: none">Yes.</div><details><summary>How?</summary>So.</details>`,
    "Why?\n\nBecause.\n\nYes.\n\nHow?\n\nSo.",
  ],
  [
    "a heading whose words are its permalink",
    `<h2><a class=header-anchor href=#a><span>Pot</span></a></h2><h2>Cup<a class=headerlink href=#b>link</a></h2>`,
    "## Pot\n\n## Cup",
  ],
  [
    "a power in a tag of its own, and a fraction after a whole number",
    "2<sup><span>3</span></sup>, <b>10</b><sub>2</sub>, 1<sup>1</sup>&frasl;<sub>2</sub>",
    "2^3, **10**\\_2, 1 1⁄2",
  ],
  [
    "a list keeps the numbers that the page shows",
    "<ol reversed><li>b<li>a</ol><p>and</p><ol><li>a<li><li>c<li value=7>g<li>h</ol>",
    "2. b\n\n1) a\n\nand\n\n1. a\n\n3) c\n\n7. g\n8. h",
  ],
  [
    "a table and a heading that are made of roles",
    `<div role=heading aria-level=3>Pot</div><div role=table><div role=row><span role=columnheader>h</span><span role=columnheader>h</span></div>
     <div role=rowgroup><div role=row><span role=cell>1</span><span role=cell>2</span></div></div></div>`,
    `### Pot\n\n${row("1", "2")}`,
  ],
  [
    "what only a style strikes out, parts or lays out",
    `<p><span style="text-decoration: line-through">9</span> 4<span style="display:block">5</span></p>
     <code class=language-js style="white-space: pre">a = 1\n  b = 2</code>`,
    `<del>9</del> 4\\\n5\n\n${CODE}`,
  ],
  ["a button within a sentence", "<p>Press <button>Save</button> now.</p><button>Copy</button>", "Press Save now."],
  ["a reading stands apart from its word", "<ruby>A<rp>(</rp><rt>ay</rt><rp>)</rp></ruby>B", "A(ay)B"],
  [
    "Doxygen's title, labels and listing",
    `<div class=header><div class=summary><a href=#a>Members</a></div><div class=headertitle><div class=title>Pot<span class=mlabel>final</span></div></div></div>
     <div class=fragment><div class=line><span class=lineno>1</span>&#160;int a;</div></div><hr>`,
    "# Pot final\n\n```\nint a;\n```",
  ],
  [
    "Javadoc's lists are its layout",
    `<a id=navbar.top></a><ul class=blockList><li class=blockList><h3>Pot</h3><ul class=blockList><li><p>one</ul></ul>`,
    "### Pot\n\none",
  ],
  [
    "KaTeX gives its source once",
    `<span class=katex><span class=katex-mathml><math><semantics><mi>x</mi><annotation encoding="application/x-tex">x_1</annotation></semantics></math></span><span class=katex-html aria-hidden=true>x1</span></span>`,
    "$`x_1`$",
  ],
  [
    "MathJax gives its source once",
    `<span class=MathJax_Preview>a2</span><span class=MathJax>a2</span><script type="math/tex; mode=display">a^2 < b</script>`,
    "```math\na^2 < b\n```",
  ],
  [
    "MathML alone becomes TeX",
    "<math><msqrt><mfrac><mn>1</mn><mn>2</mn></mfrac></msqrt></math>",
    "$`\\sqrt{\\frac{1}{2}}`$",
  ],
  ["a picture of a formula gives its TeX", `<img class=math src=a.png alt="n_i">`, "$`n_i`$"],
  [
    "TeX in the text is a formula where a script draws it",
    "Pay $5 or $6 for \\(a_i * b_j\\).",
    "Pay $5 or $6 for $`a_i * b_j`$.",
    "<script src=/mathjax.js></script>",
  ],
  [
    "powers and bases",
    "x<sup>n+1</sup> 2<sup>k</sup> 1<sup>st</sup> 101<sub>2</sub> H<sub>2</sub>O",
    "x^(n+1) 2^k 1st 101_2 H2O",
  ],
  [
    "a note's number does not join a number",
    `10<sup><a href=#n>1</a></sup><aside class=footnotes><p>Or so. <a href=#r>↩</a></aside>`,
    `10[\\[1\\]](${PAGE}#n)\n\nOr so.`,
  ],
  ["a quotation keeps its source", "<blockquote>Tea.<footer>Lu Yu</footer></blockquote>", "> Tea.\n>\n> Lu Yu"],
  [
    "line numbers in spans",
    `<pre class=language-js><span class="linenumber">1</span>a = 1\n<span style="user-select:none">2</span>  b = <span class=number>2</span></pre>`,
    CODE,
  ],
  [
    "line numbers in a column",
    `<div class=language-js><table><tr><td><pre>9\n10</pre><td><pre>a = 1\n  b = 2</pre></table></div>`,
    CODE,
  ],
  [
    "lines that only a style sheet breaks",
    `<pre data-language=js><code><span class=line>a = 1</span><span class=line>  b = 2</span></code></pre>`,
    CODE,
  ],
  [
    "a gist's rows",
    `<table class=js-file-line-container data-tagsearch-lang=js><tr><td class=blob-num>1<td class=blob-code>a = 1<tr><td class=blob-num>2<td class=blob-code>  b = 2</table>`,
    CODE,
  ],
  [
    "ticks of every make",
    cells(
      "<svg><title>Yes</title></svg>",
      `<i class="fa fa-check" aria-hidden=true></i>`,
      `<span><svg class="lucide lucide-x"></svg></span>`,
      "<span aria-hidden=true>✔</span>",
      "<span aria-hidden=true>✔</span><span class=sr-only>Yes</span>",
      "<input type=checkbox checked>",
    ),
    row("Yes", "✓", "✗", "✔", "Yes", "☑"),
  ],
  [
    "a rating speaks, and a link's icon does not",
    `<span role=img aria-label="4 of 5"></span> <a href=/b>b<svg role=img aria-label=external></svg></a>`,
    "4 of 5 [b](http://a.test/b)",
  ],
  [
    "a list of tasks",
    "<ul><li><input type=checkbox disabled checked> a<li><input type=checkbox disabled> b</ul>",
    "- [x] a\n- [ ] b",
  ],
  [
    "tasks in labels, in paragraphs and as editors write them",
    `<ol><li><label><input type=checkbox checked><span>a</span></label><li><p><input type=checkbox> b</p></ol><p><input type=checkbox checked> c</p>
     <ul><li data-checked=true><label><input type=checkbox></label><div><p>d</div><li role=checkbox aria-checked=false>e<li>[x] f</ul>`,
    "1. [x] a\n2. [ ] b\n\n☑ c\n\n- [x] d\n- [ ] e\n- \\[x] f",
  ],
  ["tasks as Confluence writes them", "<ul class=inline-task-list><li class=checked>a<li>b</ul>", "- [x] a\n- [ ] b"],
  [
    "the lines of a flex column",
    '<div style="display:flex;flex-direction:column"><span>1</span><span>2</span></div><p class="flex flex-col"><span>3</span><span>4</span>',
    "1\\\n2\n\n3\\\n4",
  ],
  [
    "buttons that hold an endpoint, a response, a property or a question",
    `<button aria-expanded=false><span>GET</span><div><span>/pots</span><div>List pots</div></div></button>
     <button><span>put</span><span>/pots/{id}</span></button><button><b>429 </b><div><p>Too many</p></div></button>
     <button aria-label="expand lid">lid</button><button>Can it be frozen?</button>
     <button>Get started</button><button aria-expanded=false>Show more</button><button aria-expanded=false aria-haspopup=true>Account</button>`,
    "GET /pots List pots\n\nput /pots/{id}\n\n**429** Too many\n\nlid\n\nCan it be frozen?",
  ],
  [
    "line feeds that a style, a utility class or a style sheet shows",
    `<div style="white-space: pre-line">1\n<b>2</b>\n\n3<span style="white-space:normal">\n4</span></div><p class=whitespace-pre-wrap>5\n6<p class=poem>7\n8<p class=plain>9\n0`,
    "1\\\n**2**\n\n3 4\n\n5\\\n6\n\n7\\\n8\n\n9 0",
    "<style>.a, p.poem { color: red; white-space: pre-wrap } .b .plain { white-space: pre }</style>",
  ],
  [
    "a skip link goes in any language, and a link within the page stays",
    `<a class=visually-hidden href=#c>Zum Inhalt</a><div class=sr-only><a href=/page#c>Aller au contenu</a></div><p><a href=#c>Pots</a>`,
    `[Pots](${PAGE}#c)`,
  ],
  [
    "a placeholder gives way to its picture",
    `<img class=lazy src=/blank.gif alt=Pot><noscript><img src=/pot.jpg alt=Pot></noscript>`,
    "![Pot](http://a.test/pot.jpg)",
  ],
  [
    "a query keeps its plain ampersands",
    `<a href="/?a=1&b=2">R&D</a> &amp;lt;`,
    "[R&D](http://a.test/?a=1&b=2) \\&lt;",
  ],
]) {
  test(name, async () => {
    const { markdown } = await convert(`<main><p>${PROSE}</p>${body}</main>${after}`);
    assert.equal(markdown, `${PROSE}\n\n${expected}\n`);
  });
}

test("streamed parts that nest without end are still read", async () => {
  const part = (n) =>
    `<div hidden id="S:${n}">${"<div>".repeat(30)}x<template id="B:${n + 1}"></template>${"</div>".repeat(31)}`;
  const parts = Array.from({ length: 200 }, (_, n) => `${part(n)}<script>$RC("B:${n}","S:${n}")</script>`);
  const { markdown } = await convert(`<body><template id="B:0"></template>${parts.join("")}`);
  assert.equal(markdown.replace(/\s/g, ""), "x".repeat(200));
});

test("metadata comes from the first source that has it in a plain form", async () => {
  const { markdown, ...stated } = await convert(`<html lang=pt_BR><meta property=og:description content=" On\n tea ">
    <link rel="Canonical" href="/tea#top"><meta property=article:published_time content="03/04/2024">
    <script type=application/ld+json>{"@graph":[{"@type":"Article","datePublished":"2024-03-04 09:00:00+0100"}]}</script>
    <svg><title>no</title></svg>`);
  assert.deepEqual(stated, {
    description: "On tea",
    language: "pt-BR",
    canonical: "http://a.test/tea",
    published: "2024-03-04T09:00:00+01:00",
  });
  const odd = `<html lang="{{lang}}"><link rel=canonical href="javascript:x"><meta name=date content=2024-02-30><script type=application/ld+json>[null,{</script>`;
  assert.deepEqual(await convert(odd), { markdown: "" });
});

test("remove takes parts away before the content is chosen, and from what select keeps", async () => {
  const html = "<main><p>a <b>b</b></p><p class=x>c</p></main>";
  assert.equal((await convert(html, { remove: ["b", "p + .x"] })).markdown, "a\n");
  assert.equal((await convert(html, { select: "p", remove: [".x"] })).markdown, "a **b**\n");
});

test("a publication date that is not in ISO 8601 gives its day", async () => {
  for (const [written, expected] of [
    ["March 3, 2024", "2024-03-03"],
    ["Sun, 03 Mar 2024 10:15:30 GMT", "2024-03-03"],
    ["2024-03-03 10:15 PM", "2024-03-03"],
    ["03/04/2024", undefined],
  ]) {
    assert.equal((await convert(`<meta name=date content="${written}">`)).published, expected, written);
  }
});
