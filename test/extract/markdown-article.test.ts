// What an author puts in or beside an article's paragraphs. Words in capitals must stay, and "junk" must go.
import assert from "node:assert/strict";
import { test } from "node:test";
import { toMarkdown } from "../../shared/markdown/markdown.ts";

const times = (count: number, make: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => make(n)).join("");
const text = (word: string, count = 1): string =>
  times(count, () => `<p>${word} wants water well below the boil, and a short steep, or it turns bitter.</p>`);
const cards = (word: string, line = "A SHORT line"): string =>
  times(3, (n) => `<div><img src=/${n}.jpg><h3><a href=/${n}>${word} number ${n}</a></h3><p>${line}</p></div>`);
const links = (word: string, site = ""): string =>
  `<ul>${times(3, (n) => `<li><a href=${site}/${n}>${word} on pots ${n}</a>`)}</ul>`;
const body = (before = "", after = ""): string => `<div class=entry-content>${before}${text("Tea", 20)}${after}</div>`;

const FRAMES: Record<string, (html: string) => string> = {
  article: (html) => `<nav>${links("junk")}</nav><main><article>${html}</article></main>`,
  main: (html) => `<nav>${links("junk")}</nav><main>${html}</main>`,
  div: (html) => `<div>${links("junk")}</div><div>${html}</div><div>${links("junk")}</div>`,
};

const PAGES: Record<string, string> = {
  "picture cards in its text": body("", `${cards("POT")}${text("Tea")}<h2>PICKS</h2>${cards("CUP")}`),
  "picture cards under a heading beside its text": `${body()}<h2>ENTRIES</h2><div>${cards("POT")}</div>`,
  "no cards of other stories": `${body("", `<h2>Related junk</h2>${cards("junk", "junk")}`)}<h2>junk</h2><div>${cards("junk", "3 May 2024")}</div>`,
  "a closing list under its own heading": body(
    "",
    `<h2>See ALSO</h2>${links("ESSAY")}<h2>More junk</h2>${links("junk")}`,
  ),
  "closing links to other sites": body(
    "",
    `${links("STUDY", "https://b.test")}${links("junk", "https://www.a.test")}${links("junk", "https://facebook.com")}`,
  ),
  "a labelled source": body(
    "",
    "<p>Source: <a href=https://b.test/>The national SURVEY of pots</a><p>Read also: <a href=/b>junk about a wholly other story</a>",
  ),
  "references and files beside its text": `${body()}<div><h2>QUELLEN</h2>${links("STUDY", "https://b.test")}</div><h2>FILES</h2><p><a href=/a.pdf>REPORT</a>`,
  "closing lists under labels": body(
    "",
    `<p>We liked these best:</p>${links("WALK")}<p><b>Books</b></p>${links("BOOK")}`,
  ),
  "a list of its own site's pages beside its text": `${body()}<h2>See ALSO</h2>${links("ESSAY")}`,
  "a name after a label": body("", `<p>Winner: <a href=/w>The Mary ROSE of Whitby</a></p>${text("Tea")}`),
  "cards that are each one link": body(
    "",
    times(3, (n) => `<div><a href=/${n}><img src=/${n}.jpg><h3>POT ${n}</h3><p>BUILT of clay</p></a></div>`),
  ),
  "plain words that are named like links": body(
    "",
    `<div class=tools>HAMMER</div><div class=market-share>A THIRD</div><aside>It is OLDER than <a href=/c>tea</a></aside>${text("Tea")}`,
  ),
  "a picture's text after it": `${body()}<div><img src=/map.png>${text("MAP")}</div>`,
  "a closing table of links": body("", "<dl><dt><a href=/a>SENCHA</a><dd><a href=/b>JAPAN</a></dl>"),
  "short lines at both ends": body("<div>WHITBY, Tuesday</div>", "<div>YOURS ever</div><span>ANN</span>"),
  "an opening and a correction beside its text": `<p>A TAGLINE</p><div>${text("OPENING")}</div>${body()}${text("AMENDED")}<div>EIGHT of ten</div>`,
  "headed sections beside its text": `<div><h2>SHORT</h2><ul><li>POINT</ul></div>${body()}<section><h2>FAQ</h2><div><h3>WHY?</h3><p>Ask <a href=/a>ANN</a> FIRST.</div></section>`,
  "a text whose heading could announce others": `${body()}<section><h2>Recent CHANGES</h2>${text("NEW")}</section><section class=social-proof><h2>PRAISE</h2>${text("BEST")}</section>`,
  "no plea beside its text": `${body()}<div><h2>junk</h2>${text("junk")}<form><input type=email></form></div><p>© junk</p>`,
  "clauses that are named for their subjects": body(
    "",
    ["advertising", "comments", "sharing"]
      .map(
        (name) =>
          `<div id=${name} class="clause ${name}"><h2>${name.toUpperCase()}</h2>${text("Tea", 2)}<a href=/a>Terms</a></div>`,
      )
      .join(""),
  ),
  "the dates and speakers of its entries": body(
    "",
    ["ANN", "BOB", "CY"]
      .map((name) => `<div><div class=timestamp>${name}TIME</div><div class=author>${name}</div>${text("Tea")}</div>`)
      .join(""),
  ),
  "facts that are named meta, but no byline": `<div class=meta>By junk</div><div class=walk-meta><b>SEVEN miles</b></div>${body("", `<div class=book-meta><i>FABER</i> <i>320 pages</i></div><div class=post-meta>junk, 5 min read</div>${text("Tea")}`)}`,
  "a calculator and a check list, but no search": body(
    "",
    `<form><label>GRAMS <input name=weight></label></form><form><label><input type=checkbox> POT</label></form><form>junk <input name=q></form>${text("Tea")}`,
  ),
  "a video's caption": body(
    "",
    `<div><iframe></iframe><p class=caption>POURING</p></div><div><p class=credit>junk</div>${text("Tea")}`,
  ),
  "dated updates beside its text": `${body()}<h2>Latest updates TODAY</h2>${times(3, (n) => `<div><h3><a href=/${n}>NEWS ${n}</a></h3><p>3 May 2024</p>${text("SHUT")}</div>`)}`,
  "a timeline beside its text": `${body()}${times(2, (n) => `<div><div class=date>19${n}0 AD</div><div>The first POT was fired here.</div></div>`)}`,
  "a last heading that never had a text": body("", "<h2>To be CONTINUED</h2>"),
  "a section's heading over those of its parts": `${body()}<div><h2>PIE</h2><h3>NEEDS</h3><ul><li>FISH</ul></div>`,
  "downloads in and beside its text": `${body("", "<p><a href=/get?id=3>Download the TABLES</a>")}<p><a href=/a.pdf>REPORT</a>`,
  "a box with one link beside its text": `${body()}<aside><h2>POINTS</h2><p>The pot costs four pounds, says <a href=/r>ANN</a>, and it will last for years.</aside>`,
  "short releases beside a long one": ["ONE", "TWO", "THREE"]
    .map(
      (word, n) =>
        `<section><h2><a href=/${n}>Version ${word}</a></h2><p>2024-01-11</p>${n === 1 ? text("Tea", 20) : `<ul><li>${word}FIX</ul>`}</section>`,
    )
    .join(""),
};

const words = (source: string): string[] => [...new Set(source.match(/\b[A-Z]{2,}\b/g))].sort();

for (const [name, content] of Object.entries(PAGES)) {
  test(`an article keeps ${name}`, async () => {
    for (const [tag, frame] of Object.entries(FRAMES)) {
      const html = `<meta property=og:type content=article>${frame(`<h1>TEA</h1>${content}`)}`;
      const { markdown } = await toMarkdown({
        url: "http://a.test/",
        contentType: "text/html",
        body: Buffer.from(html),
      });
      assert.deepEqual(words(markdown), words(html), `in ${tag}`);
      assert.equal(markdown.match(/.*junk.*/)?.[0], undefined, `in ${tag}`);
    }
  });
}
