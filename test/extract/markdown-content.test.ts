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
const byline = (n) => `<a href=/users/${n}>${["ANN", "BOB", "CY"][n % 3]}</a> <time>3 May 2024</time>`;
const FORUM = "<meta name=generator content=phpBB><title>TEA in a hot pot | Site</title>";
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
    "a story whose entries link to its own site",
    `${ARTICLE}<article><h1>TEA</h1><div>${text("INTRO", 8)}</div><h2>BEST</h2><div>${teasers("POT")}${teasers("CUP")}</div><h2>Related junk</h2><div>${teasers("junk")}</div></article>`,
  ],
  [
    "a story with a few linked entries among its paragraphs",
    `${ARTICLE}<h1>TEA</h1><div>${text("INTRO", 9)}${teasers("POT")}${text("MORE", 9)}<h2>More junk</h2><div>${teasers("junk")}</div></div>`,
  ],
  [
    "a story with boxes and captions among its paragraphs",
    `${ARTICLE}<h1>TEA</h1><div>${text("INTRO")}<div class=tools><h2>TOOLS</h2><ul><li>POT</ul></div>
     <aside><p>NOTE that the water must be soft, or so says <a href=/r>a study</a> that was made last year.</p></aside>
     <figure><table><tr><td>A<td>1</table><figcaption>TONNES of leaves by year</figcaption></figure>${text("MORE")}</div>`,
  ],
  [
    "a story that ends in short lines and downloads",
    `${ARTICLE}<h1>TEA</h1><div>${text("INTRO", 8)}<h2>NEEDS</h2><div>LEAVES</div><div>WATER</div><h2>FILES</h2><ul><li><a href=/a.pdf>REPORT</a></ul>
     <p><a href=/t>junk</a></p><div>END</div></div>`,
  ],
  [
    "a story with a table, a list and answers beside its text",
    `${ARTICLE}<article><h1>TEA</h1><ul><li>junk</ul><div>${text("INTRO", 12)}</div><figure><table><tr><td>CELL<td>1</table></figure>
     <h2>PACK</h2><ul><li>POT</ul><details><summary>FREE?</summary>YES</details></article>`,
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
    `${ARTICLE}<div><h1>TEA</h1><p class=byline>junk</p><div>${text("GREEN", 45)}</div><div class=subscribe><b>junk $2</b></div></div>`,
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
    "a page with two mains",
    `<main><h1>TEA</h1>${text("GREEN")}</main><div>${menu}</div><main><p>SECOND</main><main hidden>junk</main>`,
  ],
  [
    "a page whose main holds only its heading",
    `<div>${menu}</div><main><h1>TEA</h1></main><div>${text("GREEN")}</div><div class=sidebar>${text("junk")}</div>`,
  ],
  [
    "a shop whose listing follows its main",
    `<main><h1>TEA</h1></main><div>${times(20, (n) => `<div><a href=/${n}><img src=/${n}.jpg>POT</a><p>PRICE 4.50 each</div>`)}</div>`,
  ],
  [
    "a page behind a dialog",
    `${times(3, () => `<section aria-hidden=true>${text("GREEN", 1)}</section>`)}<div aria-modal=true>${text("junk", 9)}</div>`,
  ],
  [
    "a page whose blocks are all named like furniture",
    `<h1>TEA</h1>${times(5, () => `<div class=masthead>${text("GREEN", 1)}</div>`)}<nav>junk</nav>`,
  ],
  [
    "a story whose every block is a widget",
    `${ARTICLE}<h1>TEA</h1><div><div class=widget>${text("ONE", 1)}</div><div class=widget><h2>PART</h2></div>${times(5, () => `<div class=widget>${text("TWO", 1)}</div>`)}<div class=share>Share junk</div></div>`,
  ],
  [
    "a page whose heading comes last",
    `${ARTICLE}<article>${times(4, () => `<section>${text("GREEN", 3)}</section>`)}<section><h1>TEA</h1>${text("BLACK", 4)}</section></article>`,
  ],
  [
    "a blog's index whose entries each call themselves a post",
    `<h1>TEA</h1>${["ONE", "TWO", "THREE"].map((word) => `<div class=entry itemtype=https://schema.org/BlogPosting><h2><a href=/${word.length}>On ${word}</a></h2><div>${text(word)}</div></div>`).join("")}`,
  ],
  [
    "a thread with profiles, signatures and other threads",
    `<meta name=generator content=phpBB><h1>TEA</h1>${["ANN", "BOB", "CY"]
      .map(
        (
          name,
          n,
        ) => `<div class=post><dl><dt><a href=/members/${n}>${name}</a><dd>junk: 12</dl><div><time>MAY</time> <a href=/q${n}>junk</a>
        <div class=content>${n < 2 ? text(`${name} SAYS`) : "THANKS"}</div><div class=attachments><a href=/a.pdf>PLAN</a></div><div class=signature>${text("junk", 1)}</div></div></div>`,
      )
      .join("")}<div><a href=/other>junk</a></div>`,
  ],
  [
    "a forum's index",
    `<meta name=generator content=phpBB><h1>TEA</h1>${times(30, (n) => `<div class=row><a href=/t${n}>TOPIC number ${n}</a><time>MAY</time></div>`)}${times(2, (n) => `<div class=note>${text(`RULE ${n}`, 1)}</div>`)}`,
  ],
  [
    "a product with reviews, a shelf and a popup",
    `<main itemtype=https://schema.org/Product><h1>TEA</h1><p><span class=sr-only>junk</span><b>PRICE $4</b></p>${text("ABOUT", 9)}
     <div><a class=btn href=/cart>junk</a> <a class=btn href=/a.pdf>MANUAL</a></div><div class=reviews>${text("junk", 3)}</div>
     <div>${times(3, (n) => `<div><a href=/${n}><img src=/${n}.jpg>junk of another kind</a> $5</div>`)}</div><div class=popup>junk<input type=email></div></main>`,
  ],
  [
    "a shop's listing with filters and commands",
    `<main><h1>TEA</h1><div class=filters><label><input type=checkbox>junk</label></div>
     ${times(4, (n) => `<div><h3><a href=/${n}>POT number ${n}</a></h3><p><a href=/maker>MAKER</a><p>PRICE $4<p><a href=/${n}>junk</a> <a href=/${n}.pdf>SHEET</a></div>`)}</main>`,
  ],
  [
    "a carousel",
    `<main><h1>TEA</h1>${text("GREEN")}<div class="carousel nav-dots"><div aria-hidden=true>${text("SLIDE", 3)}</div><div class=clone aria-hidden=true>${text("junk", 1)}</div></div></main>`,
  ],
  [
    "a book's index, whose links repeat",
    `<main><h1>TEA</h1><ul>${times(4, (n) => `<li><a href=/${n}>pot number ${n}</a><ul><li><a href=/${n}>LID</a></ul>`)}</ul></main>`,
  ],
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
  [
    "a recipe under a long story",
    `${ARTICLE}<script type=application/ld+json>{"@type":"Recipe"}</script><main><article><h1>TEA</h1><div>${text("STORY", 15)}</div>
     <div><div>SERVES 4</div><ul><li>LEAVES<li>WATER</ul></div></article></main>`,
  ],
  [
    "a poem beside its notes",
    `${ARTICLE}<article><h1>TEA</h1><div>${times(12, () => "<div>a short VERSE</div>")}</div><div>${text("NOTE", 12)}</div></article>`,
  ],
  [
    "an article that ends in short lines",
    `${ARTICLE}<article><h1>TEA</h1>${text("STEP", 12)}<h2>NEEDS</h2>${times(6, () => "<div>a CUP</div>")}</article>`,
  ],
  [
    "a changelog with one long release",
    `${ARTICLE}<main><h1>TEA</h1>${["<ul><li>FIXED</ul>", text("BIG", 15), "<ul><li>ADDED</ul>"].map((notes) => `<article><h2>v1</h2>${notes}</article>`).join("")}</main>`,
  ],
  [
    "a price list",
    `<main><h1>PRICES</h1>${text("INTRO")}<div class=menu>${times(4, (n) => `<div class=menu-item><a href=/${n}>A pot of SENCHA</a> $4</div>`)}</div>
     <div class="plan recommended"><h2>DAILY</h2><p>$19 a month, for all the tea you can drink</p><a href=/buy>Buy</a> <a href=/d>Terms</a></div></main>`,
  ],
  [
    "questions with short answers",
    `<main><h1>TEA</h1>${text("INTRO")}<div class=dropdown><button>Can I RETURN it?</button><div class=hidden>YES, for 30 days</div></div></main>`,
  ],
  [
    "a product's review",
    `<meta property=og:type content=product><main><h1>KETTLE review</h1>${text("ABOUT")}<div class=review-body>${text("VERDICT")}</div></main>`,
  ],
  [
    "a thread with its solution",
    `<meta name=generator content=phpBB><main><h1>TEA</h1>${times(4, (n) => `<div class=post><a href=/u/${n}>Ann</a>${n === 1 ? "<b class=accepted>BEST</b>" : ""}<div class=body>${text(`POST ${n}`)}</div></div>`)}
     <div><h2>SOLUTION</h2>${text("COOLER", 1)}</div><div><h2>junk</h2><a href=/t>junk</a></div></main>`,
  ],
  [
    "a story with facts beside its text",
    `${ARTICLE}<meta property=article:published_time content=2024-03-01><article><h1>TEA</h1><div class=byline>junk, 1 March 2024</div>
     <div class=event-date>FAIR on 1 May 2024</div><span>DOORS 7:30 pm</span><div><div>TICKETS</div><div>€12</div></div><dl><dt>PLACE<dd>HALL</dl>
     <div>${text("GREEN", 15)}<div>SOLD for $4</div></div><p>Correction: the pot is CLAY.</p><div>Advertisement</div>
     <div class=newsletter>junk for $2</div><div><h3><a href=/b>junk</a></h3><p>junk, 20 May 2023</div></article>`,
  ],
  [
    "a blog's index that opens with a whole post",
    `${ARTICLE}<meta property=article:published_time content=2024-03-01><h1>TEA</h1><div><div class=lead><h2><a href=/n>NEW post</a></h2><div>${text("GREEN", 15)}</div></div>${teasers("OLDER")}</div>`,
  ],
  [
    "a thread that says nothing of itself",
    `${ARTICLE}<h1>TEA</h1>${["ANN", "BOB", "CY"].map((name, n) => `<div><div><a href=/members/${n}>${name}</a><p>junk: 12<p>MAY 3, 2024, 9:05</div><div id=text${n}>${text(`${name} SAYS`, n ? 1 : 20)}</div></div>`).join("")}`,
  ],
  [
    "a forum's list of threads with their first words",
    `<meta name=generator content=phpBB><h1>TEA</h1>${["GREEN", "BLACK", "WHITE"].map((word, n) => `<div class=row><a href=/t${n}>How hot for ${word}</a><a href=/u/${n}>ANN</a><div class=first>${text(`Pot ${n}`, 2)}</div></div>`).join("")}`,
  ],
  [
    "a product with far more reviews than description",
    `<main itemtype=https://schema.org/Product><h1>TEA</h1><p>PRICE $4</p>${text("ABOUT", 9)}<div class=reviews>${text("junk", 40)}</div></main>`,
  ],
  [
    "a shop's listing under a bar of links",
    `<div><a href=/a>junk</a> <a href=/b>junk</a></div><div><h1>TEA</h1><div class=md:hidden>junk</div><div class="hidden md:block">WIDE</div>
     ${times(9, (n) => `<div><a href=/${n}>POT number ${n}</a><div><span class=btn>STOCKED</span></div><div><label for=c${n}>junk</label></div></div>`)}</div>`,
  ],
  [
    "a long question with short replies, each in its own content",
    `${FORUM}<h1>TEA</h1>${[text("QUESTION", 9), "YES", "NO"].map((words, n) => `<div class=post>${byline(n)}<div class=content>${words}</div></div>`).join("")}`,
  ],
  [
    "a short question whose replies are called comments",
    `${ARTICLE}<main><h1>TEA</h1><div>${text("QUESTION")}</div><div class=comments><div>${byline(0)}<p>REPLY</div></div></main>`,
  ],
  [
    "short posts beside profiles that are longer",
    `${FORUM}<h1>TEA</h1>${["ONE", "TWO", "THREE"].map((word, n) => `<div class=post>${byline(n)}<div class=stats>Posts: 120${n}<br>Threads: 21<br>Joined: January 2020</div><div class=body>${word}</div></div>`).join("")}`,
  ],
  [
    "short answers with long comments",
    `${FORUM}<main><h1>TEA</h1>${["ONE", "TWO"].map((word, n) => `<div class=answer><p>${word}</p>${byline(n)}<ul><li><div class=remark>${text(`REMARK ${n}`)}</div></ul></div>`).join("")}
     <div class=answer><p>LAST</p>${byline(2)}</div></main>`,
  ],
  [
    "a thread whose title stands in its first post",
    `${FORUM}${times(3, (n) => `<div class=post>${n ? "" : "<a href=/t>TEA in a hot pot</a>"}${byline(n)}<div class=body>${text(`POST ${n}`)}</div></div>`)}`,
  ],
  [
    "short posts in a form",
    `${FORUM}<h1>TEA</h1><form>${times(2, (n) => `<div>${byline(n)}<p>THANKS</p><input></div>`)}</form>${text("RULES")}`,
  ],
  [
    "a thread laid out in tables, whose names open menus",
    `${FORUM}<h1>TEA</h1>${["ANN", "BOB", "CY"].map((name, n) => `<table><tr><td><div id=postmenu_${n}><a href=/member.php?u=${n}>${name}</a></div><div>junk: 12</div><td><div id=message_${n}>${text(`POST ${n}`)}</div></table>`).join("")}`,
  ],
  [
    "cards with headers and footers",
    `<h1>TEA</h1>${["ONE", "TWO", "THREE"].map((word) => `<div><div class=card-header><a href=/${word}>${word}</a></div>${text("ABOUT", 1)}<footer>PRICE of ${word}FOLD</footer></div>`).join("")}<footer>junk</footer>`,
  ],
  [
    "a list of jobs under a long introduction",
    `<div><h1>TEA</h1><div>${text("INTRO", 20)}</div><div>${times(9, (n) => `<div><a href=/${n}>Senior TASTER ${n}</a> <span>LEEDS</span></div>`)}</div></div>`,
  ],
  [
    "a shop's listing that calls itself an article",
    `<main itemtype=https://schema.org/Article><header><h1>TEA</h1><div>${text("INTRO", 20)}</div></header>
     <ul>${times(8, (n) => `<li><a href=/${n}><img src=/${n}.jpg><h2>POT number ${n}</h2>$12</a>`)}</ul></main>`,
  ],
  [
    "answers that are hidden, or marked up as menus",
    `<main><h1>TEA</h1>${text("INTRO")}<div><button>Do you SHIP abroad?</button><div style=display:none>YES</div></div>
     <div><div>Can I RETURN it?</div><nav>WITHIN a month</nav></div><div><p>Where to go next?</p><nav><a href=/a>junk</a></nav></div></main>`,
  ],
  [
    "a product that calls itself an article",
    `<main itemtype=https://schema.org/Article><div><h1>TEA</h1><b>$4</b>${text("SUMMARY", 1)}<div>STOCKED</div></div><div><div>${text("ABOUT", 20)}</div></div></main>`,
  ],
  [
    "a short page that is served for readers without scripts",
    "<body><noscript><h1>junk needs JavaScript</h1></noscript><noscript><h1>TEA</h1><p>ANYONE here?</p></noscript>",
  ],
  [
    "a thread with afterthoughts, remarks and a best answer",
    `${FORUM}<h1>TEA</h1>${times(3, (n) => `<div class=post>${byline(n)}<div class=body>${text(`POST ${n}`)}</div>${n === 1 ? `<div>EDIT: it works</div><div class=comment>REMARK by ${byline(0)} 9:05</div>` : ""}</div>`)}
     <section>${byline(1)}${text("BEST", 1)}</section>`,
  ],
  [
    "a product with details in a drawer, in a form and beside two links",
    `<main itemtype=https://schema.org/Product><h1>TEA</h1><p>PRICE $4</p>${text("ABOUT", 9)}<form><p>THREE left</p><input name=quantity></form>
     <div class=drawer><h2>SIZE</h2><div>LITRE</div></div><div class=recommended-use>Only for brewing <a href=/a>GREEN</a> or <a href=/b>WHITE</a></div>
     <div><div class=card-footer>CASH</div></div></main>`,
  ],
  ...[
    ["short", 4, "comments"],
    ["long", 30, "replies"],
  ].map(([length, count, name]) => [
    `a ${length} question that calls itself an article`,
    `<main itemtype=https://schema.org/Article><h1>TEA</h1><div>${text("QUESTION", count)}</div><div class=${name}><div>${byline(0)}${text("REPLY", 1)}</div></div></main>`,
  ]),
  [
    "a short blog post with members' comments",
    `<main itemtype=https://schema.org/BlogPosting><h1>TEA</h1><div>${text("GREEN", 8)}</div><div class=comments><a href=/users/1>junk</a>${text("junk", 1)}</div></main>`,
  ],
  [
    "a thread with a liked post, whose replies are called comments",
    `${FORUM}<h1>TEA</h1>${text("QUESTION", 12)}<div id=comments>${["ONE", "TWO", "THREE"].map((word, n) => `<div class="post ${n === 1 ? "liked" : ""}">${byline(n)}<div class=body>${text(word, 1)}</div></div>`).join("")}</div>`,
  ],
  [
    "a page of buttons, folded panels and results to tick",
    `<main><h1>TEA</h1>${text("INTRO")}${["SHOP", "BLOG"].map((word) => `<div><a class=btn href=/${word}>${word}</a></div>`).join("")}
     <div class=accordion-header><a href=#care>CARE</a></div><form><input name=q>${times(3, (n) => `<div><input type=checkbox><a href=/${n}>RECORD ${n}</a></div>`)}</form></main>`,
  ],
  [
    "a long question that calls itself an article, and is set like its comments",
    `<main itemtype=https://schema.org/Article><h1>TEA</h1><div class=said>${text("QUESTION", 30)}</div><div class=comments>${byline(0)}<div class=said>REPLY</div></div></main>`,
  ],
  [
    "a closed thread",
    `${FORUM}<h1>TEA</h1>${times(3, (n) => `<div class=post>${byline(n)}<div class=body>${text(`POST ${n}`)}</div></div>`)}<div>CLOSED as solved</div><div><a href=/in>junk</a></div>`,
  ],
  [
    "a list of staff, which is no thread",
    `<h1>TEA</h1>${times(3, (n) => `<div><a href=/people/${n}>ANN</a><div>TASTER</div><div class=date>Since 201${n}</div><div class=bio>${text(`LIFE ${n}`)}</div></div>`)}`,
  ],
  [
    "a product with its parts, its downloads and a guide to sizes",
    `<main itemtype=https://schema.org/Product><h1>TEA</h1><p>PRICE $4</p>${text("ABOUT", 9)}<h2>In the box</h2>
     <div>${times(3, (n) => `<div><a href=/${n}><img src=/${n}.jpg>A CUP of white porcelain</a> $5</div>`)}</div>
     <div><a class=btn href=/download?id=1>MANUAL</a></div><div class=modal><h2>SIZES</h2><p>One pot fills four cups, or <a href=/m>two</a> mugs.</div></main>`,
  ],
  [
    "a list with a download and an hour for each entry",
    `<h1>TEA</h1>${text("INTRO")}${times(3, (n) => `<div><h2>CLASS ${n}</h2><p><a class=btn href=/${n}>1${n}:00 GMT</a><p><a rel=nofollow href=/get?${n}>Download NOTES</a></div>`)}`,
  ],
  [
    "a quiz and a form for messages",
    `<main itemtype=https://schema.org/CollectionPage><h1>TEA</h1>${text("INTRO")}
     <form>${times(3, (n) => `<p>Which pot is number ${n}?</p><label><input type=radio>CLAY</label> <label><input type=radio>IRON</label>`)}</form>
     <form><p>We answer by MONDAY.</p><input type=email><textarea></textarea></form></main>`,
  ],
  [
    "a front page of latest posts",
    `<main><h1>TEA</h1>${text("WELCOME", 3)}<div><h2>Latest posts</h2>${times(4, (n) => `<p><a href=/${n}>NEWS number ${n}</a>`)}</div></main>`,
  ],
  [
    "a row of plans, of which a screen reader gets one",
    `<main><h1>TEA</h1>${text("INTRO")}<div><div class=plan>DAILY, for all you can drink</div><div class=plan aria-hidden=true>WEEKLY, for one pot on Sundays only</div></div></main>`,
  ],
  [
    "a manual with a table of related modules",
    `<main><h1>TEA</h1>${text("INTRO")}<table class=related><tr><th>SEE<tr><td><a href=/a>the KETTLE module</a></table></main>`,
  ],
]) {
  test(`the content of ${name}`, async () => {
    const markdown = await markdownOf(html);
    const words = (source) => [...new Set(source.match(/\b[A-Z]{2,}\b/g))];
    assert.deepEqual(words(markdown).sort(), words(html.replace(/<[^>]*>/g, " ")).sort());
    assert.doesNotMatch(markdown, /junk|Advertisement/);
  });
}

test("a copy for another screen comes once, and a refrain each time", async () => {
  const count = async (html) => (await markdownOf(`<main>${text("Black")}${html}</main>`)).match(/Green/g).length;
  assert.equal(await count(`<div class=wide>${text("Green", 2)}</div><div class=narrow>${text("Green", 2)}</div>`), 2);
  assert.equal(await count(times(2, (n) => `<h2>Verse ${n}</h2><div>${text("Green", 2)}</div>`)), 4);
});

test("a card says its title and its price once, and a poem repeats its line", async () => {
  const card = (n) =>
    `<li><a href=/${n}><span class=sr-only>Swatch</span><img src=/${n}.jpg alt=Pot></a><b>Sencha ${n}</b><h3><a href=/${n}>Sencha ${n}</a></h3><p><i class=usual>$4.50</i> <i class=sale>$4.50</i>`;
  const markdown = await markdownOf(
    `<main><ul>${times(3, card)}</ul><p class=a>miles to go</p><p class=b>miles to go</p></main>`,
  );
  assert.deepEqual(
    [/### \[Sencha/g, /Sencha/g, /4\.50/g, /Swatch/g, /miles/g].map((words) => markdown.match(words)?.length ?? 0),
    [3, 3, 3, 0, 2],
  );
});

test("posts that a table lays out keep their paragraphs", async () => {
  const rows = times(3, (n) => `<tr><td>${byline(n)}<td class=body>${text(`Post${n}`, 2)}`);
  assert.match(await markdownOf(`${FORUM}<table>${rows}</table>`), /^Post1 .*\n\nPost1 /m);
});

test("a short heading above the content stays if it links to its own page", async () => {
  const markdownUnder = async (href) => {
    const body = Buffer.from(`<h1><a href=${href}>Tea</a></h1><main>${text("Green")}</main>`);
    return (await toMarkdown({ url: "http://a.test/q/1", contentType: "text/html", body })).markdown;
  };
  assert.match(await markdownUnder("/q/1"), /^# \[Tea/);
  assert.match(await markdownUnder("/"), /^Green/);
});

test("the dates of a timeline stay before their paragraphs", async () => {
  const entries = times(3, (n) => `<div class=date>${n + 1} May 1990</div>${text(`Step${n}`)}`);
  const markdown = await markdownOf(`${ARTICLE}<h1>TEA</h1><div>${entries}</div>`);
  assert.match(markdown, /^# TEA\n\n1 May 1990\n\nStep0.*2 May 1990\n\nStep1.*3 May 1990\n\nStep2/s);
});

test("in an article, a caption is its picture's title", async () => {
  const figure = "<figure><img src=/a.jpg alt=Pot><figcaption>A pot, <i>1900</i></figcaption></figure>";
  assert.match(
    await markdownOf(`${ARTICLE}<h1>TEA</h1>${figure}<div>${text("Green")}</div>`),
    /^# TEA\n\n!\[Pot\]\(\S+ "A pot, 1900"\)\n\nGreen/,
  );
  assert.match(await markdownOf(figure + text("Green")), /a\.jpg\)\n\nA pot, \*1900\*\n/);
});
