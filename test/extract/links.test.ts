import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { MAX_LINKS, scanHtml } from "../../shared/html/scan/links.ts";
import { MAX_TITLE_LENGTH } from "../../shared/html/syntax/title.ts";
import { comparable, parse5Scan } from "../support/parse5-scan.ts";

const ORIGIN = "http://site.test";
const PAGE = `${ORIGIN}/d/page`;
const bytes = (latin1) => Buffer.from(latin1, "latin1");
const scan = (body, contentType = "text/html", options = {}) =>
  scanHtml({ url: PAGE, contentType, body: Buffer.from(body) }, { images: true, ...options });
const paths = (urls) => urls.map((url) => url.replace(ORIGIN, ""));

for (const [name, body, expected, type] of [
  [
    "anchors, areas and frames are links, in order",
    "<frameset><frame src=/f></frameset><iframe src=/i></iframe><AREA HREF=/m><a href=x><link href=/no>",
    ["/f", "/i", "/m", "/d/x"],
  ],
  [
    "the first base with an href counts, also for links before it",
    "<a href=x><base target=_top><base href=/shop/><base href=/no/>",
    ["/shop/x"],
  ],
  ["a base that is no URL is ignored", "<base href='http://'><a href=x>", ["/d/x"]],
  ["a script as base is ignored", "<base href='javascript:1'><a href=x>", ["/d/x"]],
  ["a fragment alone is a link to the base", "<base href=/b><a href=#top>", ["/b"]],
  [
    "links that differ in fragment or spelling are one",
    "<a href=/a#1><a href=/a#2><a href=../x/../a><a href='/a&#35;3'>",
    ["/a"],
  ],
  ["space before a fragment belongs to the URL", "<a href=' /a\n/b #c'>", ["/a/b%20"]],
  [
    "an unusable href costs only itself",
    "<a href=http://><a href=mailto:a@b><a href=' JavaScript:x'><a href=ftp://a/><a><a href=/ok>",
    ["/ok"],
  ],
  [
    "entities follow the rules for attributes",
    "<a href='/s?a&amp;b&copy=1&reg&#x41;&notit;'>",
    ["/s?a&b&copy=1%C2%AEA&notit;"],
  ],
  ["the first of a repeated attribute counts", "<a HREF=/1 href=/2>", ["/1"]],
  ["an international host becomes punycode", "<a href='//例子.测试/路'>", ["http://xn--fsqu00a.xn--0zwm56d/%E8%B7%AF"]],
  [
    "raw text holds no links",
    "<textarea><a href=/1></textarea><style><a href=/2></STYLE ><xmp><a href=/3></xmp><a href=/ok><plaintext></plaintext><a href=/4>",
    ["/ok"],
  ],
  ["a script may write a script", "<script><!-- w('<script></script><a href=/no>') --></script><a href=/ok>", ["/ok"]],
  ["a script cannot close itself in HTML", "<script src=a.js /><a href=/no></script><a href=/ok>", ["/ok"]],
  [
    "XHTML has empty elements and CDATA",
    "<script src='a'/><title/><a href='/ok'/><![CDATA[ > <a href='/no'/> ]]>",
    ["/ok"],
    "application/xhtml+xml",
  ],
  [
    "noscript is read, and a template is not",
    "<noscript><a href=/ok></noscript><template><template></template><a href=/no></template><a href=/too>",
    ["/ok", "/too"],
  ],
  [
    "a shadow tree has links but no base",
    "<template shadowrootmode=open><base href=/no/><a href=x></template>",
    ["/d/x"],
  ],
  ["links in SVG count", "<svg><style/><a xlink:href=/1></a><a href=/2 /></svg><a xlink:href=/no>", ["/1", "/2"]],
  ["an svg left open ends with its wrapper", "<button><svg><path></button><script>'<a href=/no>'</script>", []],
  ["an empty frame loads nothing", "<iframe src=''></iframe>", []],
  ["a tag cut off by the end is no tag", "<a href=/ok><a href='/no'", ["/ok"]],
  [
    "only the first valid refresh counts",
    "<meta http-equiv=refresh content=x><meta http-equiv=REFRESH content='1;/1'><meta http-equiv=refresh content='0;/2'>",
    ["/1"],
  ],
  ["a refresh of the page itself is no link", "<meta http-equiv=refresh content=30>", []],
  ["a link under very deep markup is found", `${"<svg><g>".repeat(5000)}${"<div>".repeat(5000)}<a href=/ok>`, ["/ok"]],
]) {
  test(name, () => assert.deepEqual(paths(scan(body, type).links), expected));
}

test("a meta refresh is read in each spelling that browsers take", () => {
  for (const content of ["0;url=/n", "0; URL = '/n' x", " 1.5 , /n", "0 /n", "0;url=&quot;/n", ".5;'/n'"]) {
    assert.deepEqual(paths(scan(`<meta content="${content}" http-equiv=refresh>`).links), ["/n"], content);
  }
});

test("a query is escaped in the page's charset, and a path in UTF-8", () => {
  for (const [charset, href, expected] of [
    ["gbk", "/\xd6\xd0?q=\xd6\xd0 #\xd6\xd0", "/%E4%B8%AD?q=%D6%D0%20"],
    ["gbk", "/?q=&#20013;\n%CE%C4 ", "/?q=%D6%D0%CE%C4"],
    ["shift_jis", "/\x95\x5c?\x95\x5c", "/%E8%A1%A8?%95\\"],
    ["big5", "/\xb3\x5c/x", "/%E8%A8%B1/x"],
    ["latin1", "/?\x80&#20013;", "/?%80%26%2320013%3B"],
    ["latin1", "/?\xff\xfe", "/?%FF%FE"],
  ]) {
    assert.deepEqual(paths(scan(bytes(`<a href="${href}">`), `text/html; charset=${charset}`).links), [expected]);
  }
});

test("markup is not found in the bytes of ISO-2022-JP text", () => {
  const found = scan(
    bytes('<title>\x1b$B<!\x1b(B</title>\x1b$B<!\x1b(B<a href="/?\x1b$B$"\x1b(B">'),
    "text/html; charset=iso-2022-jp",
  );
  assert.deepEqual([found.title, paths(found.links)], ["次", ["/?%1B$B$%22%1B(B"]]);
});

test("a UTF-16 page is read, and sends its queries in UTF-8", () => {
  const little = Buffer.from("\ufeff<title>中</title><a href=/?中>", "utf16le");
  for (const body of [little, Buffer.from(little).swap16()]) {
    const { title, links } = scan(body);
    assert.deepEqual([title, paths(links)], ["中", ["/?%E4%B8%AD"]]);
  }
});

test("a first byte without its second does not swallow a quote", () => {
  assert.equal(paths(scan(bytes('<a title="\xd6" href="/ok">'), "text/html; charset=gbk").links)[0], "/ok");
});

test("images come from src, srcset, picture, noscript and lazy attributes", () => {
  const body = `<img src=/1 srcset="/w_1,h_1/2 1x,/3, /4 (a,b) 2x,, /5"><img src="data:image/gif;base64,R0" data-src=/6>
    <picture><source data-srcset="/7 9w"><img data-original=/8 src=""></picture><noscript><img src=/9></noscript>
    <video><source src=/film></video><img src=/1#again>`;
  assert.deepEqual(paths(scan(body).images), ["/1", "/w_1,h_1/2", "/3", "/4", "/5", "/6", "/7", "/8", "/9"]);
  assert.deepEqual(scan(body, "text/html", { images: false }).images, []);
});

test("the title is the first HTML title, as one line of text", () => {
  assert.equal(
    scan("<svg><title>icon</title></svg><title>\n a <b>&amp\tc\x1b[0m\x85</title><title>2</title>").title,
    "a <b>& c [0m",
  );
  assert.equal(scan("<title>a<![CDATA[&amp;]]>&amp;</title>", "application/xhtml+xml").title, "a&amp;&");
  assert.equal(scan("<title> </title><title>2</title>").title, undefined);
});

test("a long title is cut between characters", () => {
  assert.equal(scan(`<title>a${"😀".repeat(9000)}`).title, `a${"😀".repeat(MAX_TITLE_LENGTH / 2 - 1)}`);
});

test("links past the limit are left out, with a warning", () => {
  const anchors = Array.from({ length: MAX_LINKS + 1 }, (_, n) => `<a href=/${n}>`);
  const { links, warning } = scan(anchors.join(""));
  assert.deepEqual([links.length, warning], [MAX_LINKS, "only the first 100000 links were read"]);
});

test("a huge base cannot multiply into gigabytes of links", () => {
  const anchors = Array.from({ length: 5000 }, (_, n) => `<a href=${n}>`);
  const { links, warning } = scan(`<base href=/${"a".repeat(1e6)}/>${anchors.join("")}`);
  assert.equal(links.length, 31);
  assert.match(warning, /characters of links/);
});

test("what a scan returns does not keep its page in memory", () => {
  setFlagsFromString("--expose-gc");
  const heap = () => {
    runInNewContext("gc")();
    return process.memoryUsage().heapUsed;
  };
  const page = Buffer.from(
    `<title>A title of some length</title><a href="${ORIGIN}/a/long/path#x"><img src="${ORIGIN}/a.png">`.padEnd(
      500_000,
    ),
  );
  const before = heap();
  const scans = Array.from({ length: 100 }, () => scanHtml({ url: PAGE, body: page }, { images: true }));
  assert.ok(heap() - before < 10e6);
  assert.equal(scans[99].links.length, 1);
});

const agreesWithParse5 = (body) => assert.deepEqual(comparable(scan(body)), parse5Scan(body, PAGE));
const numbered = (parts) => parts.map((part, n) => part.replaceAll("@", `/${n}`)).join("");

test("a soup of broken markup reads as it does in parse5", () => {
  const piece = fc.constantFrom(
    ...[
      "<a href=@>",
      '<A HREF="@',
      "<a href='@'",
      "<area href = @ ",
      "<img src=@>",
      "<image/src=@",
      "<iframe src=@>",
      "<base href=@/>",
    ],
    ...[
      "<",
      ">",
      "</",
      "/>",
      "/",
      "=",
      '"',
      "'",
      " ",
      "\n",
      "\r",
      "\f",
      " href",
      "x",
      "é中",
      "#",
      "?",
      "&amp;",
      "&copy",
      "&#x41",
      "&",
      "\0",
    ],
    ...[
      "<!--",
      "-->",
      "--!>",
      "-",
      "<!",
      "<?",
      "<!doctype ",
      "<![CDATA[",
      "]]>",
      "<script",
      "</script",
      "</a ",
      "<p",
      "</p>",
    ],
    ...["script", "style", "title", "textarea", "xmp", "iframe", "noembed", "noframes", "noscript", "template"].flatMap(
      (name) => [`<${name}>`, `</${name}>`],
    ),
  );
  fc.assert(fc.property(fc.array(piece, { maxLength: 40, size: "max" }).map(numbered), agreesWithParse5), {
    seed: 1,
    numRuns: 5000,
  });
});

test("tidy tags, which are read by a quicker way, read as they do in parse5 among broken ones", () => {
  const name = fc.constantFrom(..."a A area abbr p h1 a1 /a /p img base meta title Script style template".split(" "));
  const attribute = fc.constantFrom(
    ...[' href="@"', ' HREF="@"', ' href=""', ' data-href="@"', ' src="@"', ' class="x"', ' x=" href=@"', ' x=">"'],
    ...[' x="<a href=@>"', ' x="', " href=@", " href", '\nhref="@"', 'href="@"', " ", "/", ' x=""'.repeat(16)],
    ...[" href='@'", `\t href='"@'`, ` href="'@"`, " x='>'", ` x=' href="@"'`, " x='", ' x1="1"', "\r\n", "\f"],
  );
  const tag = fc.tuple(name, fc.array(attribute, { maxLength: 3 })).map(([n, all]) => [`<${n}`, ...all, ">"]);
  const other = fc.constantFrom(["text"], ["<"], ['"'], ["</title></script></style></template>"], ["<i>".repeat(255)]);
  const page = fc.array(fc.oneof(tag, tag, other), { maxLength: 12 }).map((parts) => numbered(parts.flat()));
  fc.assert(fc.property(page, agreesWithParse5), { seed: 1, numRuns: 3000 });
});

test("nested HTML, SVG, MathML and templates read as they do in parse5", () => {
  const leaf = fc.constantFrom(
    "<a href=@></a>",
    "<img src=@>",
    "<base href=@/>",
    "<title>@</title>",
    "<style><a href=@></a></style>",
    "<![CDATA[><area href=@></area>]]>",
    "<script/><area href=@></area></script>",
    "<svg/>",
    "</path>",
    `<svg><path d="<a href=@>"  x='/>' /><a href=@></a></svg>`,
    "<text>a</text><LINE></line>",
    "<text><a href=@>a</a></text>",
    "<rect><![CDATA[</rect><area href=@></area>]]></rect>",
  );
  const name = fc.constantFrom(
    "div",
    "span",
    "svg",
    "svg",
    "g",
    "foreignObject",
    "desc",
    "math",
    "mi",
    "annotation-xml",
    "annotation-xml encoding=text/html",
  );
  const { tree } = fc.letrec((tie) => ({
    // The `br` leaves SVG and MathML first: parse5 mistakes their elements named `template` for HTML's.
    template: tie("tree").map((inner) => ["<br><template>", ...inner, "</template>"]),
    tree: fc
      .array(fc.oneof({ maxDepth: 4 }, leaf, tie("element"), tie("element"), tie("template")), { maxLength: 4 })
      .map((parts) => parts.flat()),
    element: fc.tuple(name, tie("tree")).map(([tag, inner]) => [`<${tag}>`, ...inner, `</${tag.split(" ")[0]}>`]),
  }));
  fc.assert(fc.property(tree.map(numbered), agreesWithParse5), { seed: 1, numRuns: 2000 });
});
