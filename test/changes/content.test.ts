import assert from "node:assert/strict";
import { test } from "node:test";
import { contentOf } from "../../shared/extract/compare/content.ts";
import { hashOfContent } from "../../shared/features/compare/change.ts";

const PROSE = "<p>A storm lamp burns for a whole night on one filling, in any wind that a door will keep out.</p>";
const around = (before, inside, after) => `${before}<main><h1>Lamp</h1>${PROSE.repeat(5)}${inside}</main>${after}`;
const above = (html) => around(html, "", "");
const inMain = (html) => around("", html, "");
const beside = (html) => around("", "", html);

/** `{a|b}` is `a` in the older page, and `b` in the newer. */
async function isSame(template) {
  const read = (side) => {
    const body = Buffer.from(template.replace(/\{([^{|]*)\|([^}]*)\}/g, side));
    return contentOf({ url: "http://shop.test/", contentType: "text/html", body }, {});
  };
  return hashOfContent(await read("$1")) === hashOfContent(await read("$2"));
}

test("all that a reader sees is content, in main and beside it", async () => {
  const parts = [
    "<aside class=price>{49|99}</aside>",
    "<div class=sidebar><a href=/a>One</a> <a href=/b>{Two|Three}</a></div>",
    "<div class=card><header>{49|99}</header></div>",
    "<div class=stock-banner>{In stock|Sold out}</div>",
    "<ul class=menu><li>Soup {4|5} crowns</ul>",
    "<div class=card><footer><a href=/buy>{Wait|Buy}</a></footer></div>",
    "<div class=dropdown-menu role=menu><a href=/s>S</a>{|<a href=/m>M</a>}</div>",
    "<div class=advert>Bicycle, {49|99}</div>",
    "<button>{Sold out|Buy}</button>",
    "<button {disabled|}>Buy</button>",
    "<a class='button {disabled|}' href=/buy>Buy</a>",
    "<select><option>S{|<option>M}</select>",
    "<select><option {disabled|}>S</select>",
    "<input type=submit value={Wait|Buy}>",
    "<input type=radio {checked|}>",
    "<textarea>{a|b}</textarea>",
    "<img src={red|green}.png>",
    "<a href=/v{1|2}.zip>Download</a>",
    "<iframe src=/film/{1|2}></iframe>",
    "<{span|del}>49</{span|del}>",
    "<span style='{|text-decoration: line-through}'>49</span>",
    "<span aria-hidden=true>{49|99}</span>",
    "<p {hidden|}>Sold out</p>",
    "<footer>Open from {9|10}:00</footer>",
    "<aside><nav><button>{Add to basket|Sold out}</button></nav></aside>",
    "<div id=menu><a href=/soup>Soup {4|5} EUR</a></div>",
    "<div id=menu><a href=#soup>{Leek|Pea} soup</a></div>",
    "<footer>Lunch is served until {14|15}:00</footer>",
    "<footer>Open from {9|10}:00 · Made in 12 ms</footer>",
    "<span title='{In stock|Sold out}'></span>",
    "<span class='dot {green|red}'></span>",
    "<a href=/cdn-cgi/l/email-protection#01{60|63}4163>Write</a>",
    "<section id=comments><p>First{|<p>Second}</section>",
  ];
  const pages = [
    ...parts.flatMap((part) => [inMain(part), beside(part)]),
    above("<div class=box><header>{49|99}</header></div>"),
    `<header><h1>Lamp</h1><button>{Wait|Buy}</button></header>${PROSE}`,
    `<nav><a href=/>Home</a>${inMain("<button>{Wait|Buy}</button>")}`,
    '<div id=app></div><script>show({"old"|"new"})</script>',
  ];
  for (const page of pages) assert.equal(await isSame(page), false, page.replaceAll(PROSE, ""));
});

test("the site's menus and banners are no content, nor is what nobody sees", async () => {
  const pages = [
    above("<nav><a href=/{a|b}>Offer</a> Basket ({1|2})</nav>"),
    above("<header><h1><a href=/>Shop</a></h1>It is {one|two} o'clock</header>"),
    above("<ul class=main-menu><li><a href=/>{Home|Start}</a></ul>"),
    above("<div class=breadcrumbs>Trace: {a|b}</div>"),
    inMain("<nav><a href=/{a|b}>Next</a></nav>"),
    inMain("<form><input type=hidden name=token value={1|2}><button>Buy</button></form>"),
    inMain("<a href='/like?_wpnonce={1|2}'>Like</a>"),
    inMain("<p id=p{1|2} data-key={1|2}>Brass</p><script nonce={1|2}>seen({1|2})</script><!-- {1|2} -->"),
    inMain("<p><a href=/cdn-cgi/l/email-protection#{01604163|02634260}>Write</a>"),
    inMain("<p><img src=/captcha.png?sid={1|2} alt=Code>"),
    beside("<aside><a href=/logout?token={1|2}>Log out</a></aside>"),
    beside("<svg><path d=M1 style='fill:url(#g{1|2})'/></svg>"),
    beside("<footer>Page generated on {Monday|Tuesday}<p>Served by web{1|2}</footer>"),
    beside("<div id=cookie-banner>We and our {80|90} partners</div>"),
    beside("<div class=ad-slot><img src=/ad{1|2}.png></div>"),
    beside("<img src=/count?{1|2} width=1 height=1>"),
    beside("<footer><a href=/{a|b}>Terms</a><p>Made in 0.0{1|2} seconds<p>12:00:0{1|2}</footer>"),
  ];
  for (const page of pages) assert.equal(await isSame(page), true, page.replaceAll(PROSE, ""));
});

test("the number of a host that serves the same files as its neighbours is no change", async () => {
  assert.ok(await isSame(inMain("<img src=http://{1|2}.gravatar.com/a.png><img src=//img{1|12}.shop.test/b.png>")));
  for (const url of ["http://{1|2}.0.0.1/a", "http://v{1|2}.shop.test/", "http://1.shop.test/{1|2}.png"])
    assert.ok(!(await isSame(inMain(`<a href=${url}>Get it</a>`))), url);
});
