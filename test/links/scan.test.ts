import assert from "node:assert/strict";
import { test } from "node:test";
import { crc32 } from "node:zlib";
import { Page } from "../../shared/html/page.ts";
import { anchorsOf, MAX_ANCHORS } from "../../shared/html/scan/anchors.ts";
import { assetsOf, styleSheetAssets } from "../../shared/html/scan/assets.ts";
import { MAX_INVALID, scanHtml } from "../../shared/html/scan/links.ts";
import { anchorDigest, lacksAnchor } from "../../shared/web/anchors.ts";
import { legible, unescaped } from "../../shared/web/legible.ts";
import { times } from "../api/support.ts";

const SITE = "https://site.test";
const url = `${SITE}/page`;
const documentOf = (text, contentType = "text/html") => ({ url, contentType, body: Buffer.from(text) });
const short = (urls) => urls.map((each) => each.replace(`${SITE}/`, ""));
const inPage = (text, type) => short(new Page(documentOf(text, type)).read(assetsOf).assets);
const inStyle = (css) => short(styleSheetAssets(documentOf(css, "text/css")).assets);

test("a page needs what a browser loads for it, and nothing that it only names", () => {
  for (const [markup, expected] of [
    ['<link rel="alternate STYLESHEET" href="a.css?x=1&amp;y=2"><script src=b.js></script>', ["a.css?x=1&y=2", "b.js"]],
    ['<link rel="shortcut icon" href=a><link rel=apple-touch-icon href=b><link rel=manifest href=c>', ["a", "b", "c"]],
    ['<link rel=preload href=a imagesrcset="b 1x, c 2x"><link rel=modulepreload href=d>', ["a", "b", "c", "d"]],
    ["<video src=a poster=b><source src=c><track src=d></video><audio src=e>", ["a", "b", "c", "d", "e"]],
    ["<object data=a></object><embed src=b><input type=image src=c><input src=no><td background=d>", [..."abcd"]],
    [
      '<svg><use href="a.svg#x"/><use href="#own"/><image xlink:href="b"/><style>p{fill:url(c)}</style>',
      ["a.svg", "b", "c"],
    ],
    ['<style>@import "a"; p { background: url(b) }</style><p style="background:url(&quot;c&quot;)">', ["a", "b", "c"]],
    ['<script src=a></script><base href="/deep/">', ["deep/a"]],
    ["<link rel=canonical href=a><link rel=next href=b><link rel=preconnect href=c><a href=d><img src=e>", []],
    ['<!-- <script src=a> --><template><script src=b></script></template><script>"<embed src=c>"</script>', []],
    ['<script src=""></script><link rel=icon href="data:,">', []],
  ]) {
    assert.deepEqual(inPage(markup), expected, markup);
  }
  const xhtml = '<script src="a"/><style>/*<![CDATA[*/ p > b { background: url(b) } /*]]>*/</style><p>url(no)</p>';
  assert.deepEqual(inPage(xhtml, "application/xhtml+xml"), ["a", "b"]);
});

test("a style sheet needs its imports, fonts and images, but not what a comment or a string holds", () => {
  for (const [css, expected] of [
    [`@import "a" screen; @IMPORT url(b); @import url( 'c' ) supports(content: "no");`, ["a", "b", "c"]],
    ['@font-face { src: local("No"), url(a.eot?#iefix) format("eot"), URL( b ) }', ["a.eot?", "b"]],
    ['p { background: image-set("a" 1x, "b" type("image/no") 2x); mask: url(c\\)d) }', ["a", "b", "c)d"]],
    ['/* url(a) */ p::after { content: "url(b)"; fill: url(#c); background: url(), url(data:,d) }', []],
    ["@namespace svg url(http://www.w3.org/2000/svg); p { background: url(a) }", ["a"]],
  ]) {
    assert.deepEqual(inStyle(css), expected, css);
  }
  const body = Buffer.from('@charset "gbk"; p { background: url(\xcd\xbc) }', "latin1");
  assert.deepEqual(short(styleSheetAssets({ url, contentType: "text/css", body }).assets), [encodeURI("图")]);
});

test("a fragment is missing only if the page has no such id or name, and a browser makes nothing else of it", () => {
  const page = '<h2 id="a&amp;b"><a name=old></a><p name=no id=Отчёт><svg><g id=shape /></svg><b id=user-content-use>';
  const { anchors } = new Page(documentOf(`${page}<template><i id=inert></template>`)).read(anchorsOf);
  const present = [
    "a&b",
    "old",
    encodeURI("Отчёт"),
    "shape",
    "use",
    "",
    "top",
    "TOP",
    "/route",
    "!x",
    ":~:text=y",
    "old:~:text=y",
  ];
  assert.deepEqual(
    present.filter((fragment) => lacksAnchor(anchors, fragment)),
    [],
  );
  const absent = ["no", "OLD", "inert", "%", "topic", "no:~:text=y"];
  assert.deepEqual(
    absent.filter((fragment) => lacksAnchor(anchors, fragment)),
    absent,
  );
});

test("of the links within a page only those that miss are kept, and a page with too many anchors says so", () => {
  const links = ["#here", "#not-here", "other#a", "other#a", "other#top", "mailto:x#y", "other"];
  const markup = `<p id=here>${links.map((href) => `<a href="${href}">`).join("")}`;
  assert.deepEqual(short(new Page(documentOf(markup)).read(anchorsOf).fragments), ["page#not-here", "other#a"]);
  const crowded = new Page(documentOf(times(MAX_ANCHORS + 1, (n) => `<p id=${n}>`).join(""))).read(anchorsOf);
  assert.equal(lacksAnchor(crowded.anchors, "any"), false);
  assert.match(crowded.warning, /anchors are not checked/);
});

test("an address that cannot be parsed is kept as written, unless its scheme is another program's", () => {
  const hrefs = [" https://[your site]/ ", "//a b/", "http://", "steam://run:game", "ftp://fine/", "fine"];
  const markup = `${hrefs.map((href) => `<a href="${href}">`).join("")}<img src="http://x:y/">`;
  assert.deepEqual(scanHtml(documentOf(markup), { images: true }).invalid, [
    ["link", "https://[your site]/"],
    ["link", "//a b/"],
    ["link", "http://"],
    ["image", "http://x:y/"],
  ]);
  const many = times(MAX_INVALID + 1, (n) => `<a href="http://[${n}">`).join("");
  assert.equal(scanHtml(documentOf(many), { images: false }).invalid.length, MAX_INVALID);
});

test("a URL is shown in its own letters, but for what could mislead", () => {
  assert.equal(
    legible(encodeURI("/документы/हिन्दी、a b\u202e\u200b\u3164")),
    "/документы/हिन्दी、a%20b%E2%80%AE%E2%80%8B%E3%85%A4",
  );
  assert.equal(unescaped("/100%/%D1%8F%20%ff%D1"), "/100%/я %ff%D1");
});

test("a digest of anchors has the form that earlier releases stored", () => {
  // The empty name's checksum is 0.
  const names = ["", ...times(5000, (n) => `name-${n}`)];
  assert.equal(anchorDigest(names), ` ${names.map((name) => crc32(name).toString(36)).join(" ")} `);
});
