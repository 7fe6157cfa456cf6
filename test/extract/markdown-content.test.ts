// The main content of each kind of page. Words in capitals must stay, and "junk" must go.
import assert from "node:assert/strict";
import { test } from "node:test";
import { toMarkdown } from "../../shared/markdown/markdown.ts";

const markdownOf = async (html) =>
  (await toMarkdown({ url: "http://a.test/", contentType: "text/html", body: Buffer.from(html) })).markdown;
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join("");
const text = (word, count = 4) =>
  times(count, () => `<p>${word} wants water well below the boil, and a short steep, or it turns bitter.</p>`);
const ARTICLE = "<meta property=og:type content=article><title>TEA | Site</title>";
const teasers = (word) => times(3, (n) => `<div><h3><a href=/${n}>${word} ${n}</a></h3>${text(word, 1)}</div>`);
const menu = `<ul>${times(12, (n) => `<li><a href=/${n}>junk section ${n}</a>`)}</ul>`;

for (const [name, html] of [
  [
    "a news story",
    `${ARTICLE}<div>${menu}</div><div><h1>TEA</h1><div class=byline>junk</div><p class=standfirst>OPENING words, which say in short what the story is about.</p>
     <div>${text("GREEN")}<div class=shareBar>junk</div><p>Advertisement</p><p>Related: <a href=/r>junk about a wholly other story</a></p>
     <h2>PART</h2>${text("BLACK")}<p><a href=/t>junk</a> <a href=/u>junk</a></p></div><div>${teasers("junk")}</div>
     <div id=comments>${text("junk", 20)}</div></div>`,
  ],
  [
    "a story in several blocks",
    `${ARTICLE}<h1>TEA</h1><div><div class=a>${text("ONE", 1)}</div><div class=ad>junk</div><div class=a>${text("TWO", 9)}</div></div><div>${menu}</div>`,
  ],
  [
    "a tutorial whose code stands apart",
    `${ARTICLE}<article><h1>TEA</h1>${text("INTRO", 1)}<section>${text("STEP", 12)}</section><div><pre>CODE</pre></div></article>`,
  ],
  [
    "a recipe",
    `${ARTICLE}<article><h1>TEA</h1><div>${text("STORY", 12)}</div><div><h2>NEEDS</h2><ul>${times(8, () => "<li>2 spoons of LEAVES")}</ul></div></article>`,
  ],
  [
    "a story that is a list of links",
    `${ARTICLE}<article><h1>TEA</h1><div>${text("INTRO")}${times(3, (n) => `<div><h2><a href=https://b.test/${n}>POT ${n}</a></h2>${text("REVIEW", 2)}</div>`)}</div></article>`,
  ],
  [
    "a blog's front page that calls itself an article",
    `${ARTICLE}<main><h1>TEA</h1><div>${text("WELCOME", 3)}</div><div>${times(4, () => teasers("POST"))}</div></main>`,
  ],
  [
    "a story that says nothing of itself",
    `<div>${menu}</div><div><h1>TEA</h1><div>${text("GREEN", 20)}</div></div><div>${menu}</div>`,
  ],
  [
    "a story whose dates and names are part of its text",
    `${ARTICLE}<article><h1>TEA</h1>${text("GREEN")}<p>It opens at <time class=date>NOON</time>.</p>
     <table><tr><th>WHEN<th>WHO<tr><td><div class=date>MAY</div><td><span class=author>ANN</span></table>${text("BLACK")}</article>`,
  ],
  [
    "a story beside a longer ticker",
    `${ARTICLE}<meta property=article:published_time content=2024-01-01><div><article><h1>TEA</h1>${text("GREEN", 8)}</article>
     <div>${times(4, () => `<div>${text("junk", 3)}</div>`)}</div></div>`,
  ],
  [
    "a short story that only its block's name shows",
    `<div><h1>TEA</h1><div class=storyBody>${text("GREEN", 8)}</div></div><div>${text("junk", 5)}${menu}${menu}</div>`,
  ],
  [
    "a long story beside the price of a subscription",
    `${ARTICLE}<div><h1>TEA</h1><p class=byline>junk</p><div>${text("GREEN", 45)}</div><div><b>junk $2</b></div></div>`,
  ],
  [
    "a short post of WordPress, with comments in Spanish",
    `<body class=single-post><h1>TEA</h1><div>${text("GREEN")}</div><div id=comentarios>${text("junk", 9)}</div>`,
  ],
  [
    "a story with a box in it",
    `${ARTICLE}<h1>TEA</h1><div>${text("GREEN")}<div class=sidebar>${text("BOX", 1)}</div>${text("BLACK")}</div>`,
  ],
  [
    "a chapter of DocBook",
    `<div><div class=titlepage><h1>TEA</h1></div><div class=toc>${times(9, () => "<a href=/a>ENTRY of the contents</a> ")}</div>
     <div>${text("INTRO", 1)}</div><div>${text("GREEN", 20)}</div></div>`,
  ],
  [
    "a forum's thread",
    `${ARTICLE}<main><h1>TEA</h1><div class=post><b class=author>ANN</b><div class=text>${text("QUESTION", 15)}</div></div>
     <div class=post><b class=author>BOB</b><div class=text>${text("ANSWER", 1)}</div></div><div class=post><b class=author>CY</b><div class=text>THANKS</div></div></main>`,
  ],
  [
    "a thread of comments",
    `<main><h1>TEA</h1><div class=comments>${times(3, () => `<div class=comment><a href=/u>ANN</a>${text("REPLY", 1)}</div>`)}</div></main>`,
  ],
  [
    "a product",
    `${ARTICLE}<main itemtype=https://schema.org/Product><h1>TEA</h1><span class=price>PRICE</span><button>junk</button>
     <div>${text("ABOUT", 15)}</div><table><tr><th>WEIGHT<td>1</table></main>`,
  ],
  [
    "a product that says nothing of itself",
    `<div>${menu}</div><div><h1>TEA</h1><span>PRICE $4.50</span><div>${text("ABOUT", 20)}</div></div><div class=footer>${menu}</div>`,
  ],
  ["an index", `<nav>junk</nav><main><h1>TEA</h1><div>${text("INTRO", 15)}</div><div>${teasers("ENTRY")}</div></main>`],
  [
    "a wiki's page",
    `${ARTICLE}<meta name=generator content="MediaWiki 1.39"><main><h1>TEA</h1><div id=siteSub>junk</div><fieldset class=rcoptions>junk</fieldset>${text("GREEN")}
     <h2>ALSO<span class=mw-editsection>junk</span></h2><ul><li><a href=/c>COFFEE</a></ul><div class=printfooter>junk</div></main>`,
  ],
  [
    "a manual with a column of links and a notice",
    `<div id=content><div id=column2>${menu}</div><div id=column1><h1>TEA</h1>${text("GREEN")}<pre>CODE</pre></div></div>
     <div id=CybotCookiebotDialog>junk</div>`,
  ],
]) {
  test(`the content of ${name}`, async () => {
    const markdown = await markdownOf(html);
    const words = (source) => [...new Set(source.match(/\b[A-Z]{2,}\b/g))];
    assert.deepEqual(words(markdown).sort(), words(html.replace(/<[^>]*>/g, " ")).sort());
    assert.doesNotMatch(markdown, /junk|Advertisement/);
  });
}

test("in an article, a caption is its picture's title", async () => {
  const figure = "<figure><img src=/a.jpg alt=Pot><figcaption>A pot, <i>1900</i></figcaption></figure>";
  assert.match(
    await markdownOf(`${ARTICLE}<h1>TEA</h1>${figure}<div>${text("Green")}</div>`),
    /^# TEA\n\n!\[Pot\]\(\S+ "A pot, 1900"\)\n\nGreen/,
  );
  assert.match(await markdownOf(figure + text("Green")), /a\.jpg\)\n\nA pot, \*1900\*\n/);
});
