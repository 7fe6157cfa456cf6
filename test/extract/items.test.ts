import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { extractItems } from "../../shared/extract/items.ts";
import { parseJson, stringifyJson } from "../../shared/spec/json.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";
import { itemColumns, unmatched } from "../../shared/spec/rules.ts";

const url = "https://a.example/shop/1";

async function read(items, body, contentType = "text/html") {
  const spec = await parseSpec({ seeds: [{ url, items }] });
  // Cloned as on the way to a worker thread and back.
  const args = structuredClone([spec, { url, contentType, body: Buffer.from(body) }, { place: "seeds.0" }]);
  return structuredClone(await extractItems(...args));
}

async function itemsOf(...args) {
  const { items, problem } = await read(...args);
  assert.equal(problem, undefined);
  return items.map((line) => line.replace(`,"_url":"${url}"`, ""));
}
const parsedItems = async (...args) => (await itemsOf(...args)).map((line) => JSON.parse(line));

test("CSS fields give text, attributes and lists from within their item", async () => {
  const page = `<base href="/cdn/"><div class=list><div class=card data-ID=7><h2> Tea &amp; <b>cups</b>\n</h2><a name=x></a>
    <a href="b?x=1#y">b</a><img src=""><noscript><img src=i.png></noscript><i>a</i><i>b</i><a href="mailto:a@b.example">m</a></div>
    <div class=card></div></div>`;
  const fields = {
    name: "h2",
    id: "@data-ID",
    link: "a@href",
    mail: 'a[href*="@b"]@href',
    pictures: ["img@src"],
    tags: ["> i"],
    last: "i:last",
    outer: ".list h2",
  };
  assert.deepEqual(await parsedItems({ each: ".card", fields }, page), [
    {
      name: "Tea & cups",
      id: "7",
      link: "https://a.example/cdn/b?x=1#y",
      mail: "mailto:a@b.example",
      pictures: ["https://a.example/cdn/i.png"],
      tags: ["a", "b"],
      last: "b",
      outer: null,
    },
    { name: null, id: null, link: null, mail: null, pictures: [], tags: [], last: null, outer: null },
  ]);
});

test("a field reaches its own item and the siblings after it", async () => {
  const page = "<dl><dt>a</dt> <dd><b>1</b></dd><dd>2</dd><dt>b</dt><dt>c</dt><dd>3</dd></dl>";
  const fields = { term: ":scope", first: "+ dd", bold: "+ dd b", second: "+ dd + dd", later: ["~ dd"] };
  assert.deepEqual((await parsedItems({ each: "dt", fields }, page)).map(Object.values), [
    ["a", "1", "1", "2", ["1", "2", "3"]],
    ["b", null, null, null, ["3"]],
    ["c", "3", null, null, ["3"]],
  ]);
});

test("positions count from either end, among all siblings or those of one type", async () => {
  const selectors = [":nth-child(odd)", ":nth-last-child(2)", ":nth-of-type(2)", ":nth-last-of-type(-n+1)"];
  const fields = Object.fromEntries(selectors.map((selector) => [selector, [selector]]));
  const [item] = await parsedItems({ each: "p", fields }, "<p><b>1</b> <i>2</i><!-- --><b>3</b><b>4</b><i>5</i>");
  assert.deepEqual(Object.values(item).map(String), ["1,3,5", "4", "3,5", "4,5"]);
});

test("pages are parsed as a browser does, in their own charset, and feeds as XML", async () => {
  const fields = { lang: "@lang", cell: "table > tbody > tr > td", link: "a@href" };
  const page = Buffer.from(
    '<html lang=zh><meta charset=gbk><table><tr><td>\xb2\xe8</table><a href="?q=\xb2\xe8">',
    "latin1",
  );
  assert.deepEqual(await parsedItems({ fields }, page), [{ lang: "zh", cell: "茶", link: `${url}?q=%B2%E8` }]);
  const feed = "<rss><item><link>https://a.example/1</link><pubDate><![CDATA[<today>]]></pubDate></item></rss>";
  assert.deepEqual(
    await parsedItems({ each: "item", fields: { a: "link", b: "pubDate" } }, feed, "application/rss+xml"),
    [{ a: "https://a.example/1", b: "<today>" }],
  );
});

test("JSON is read behind a BOM, a callback or a guard, and in any charset", async () => {
  const json = '{"a":"茶 (1)}); //"}';
  for (const [body, type] of [
    [`\ufeff ${json}\n`],
    [`jQuery1_2.cb ( ${json} );\n`],
    [`/**/ typeof cb === 'function' && cb(${json});`],
    [`(${json})`],
    [`try{cb(${json});}catch(e){};`],
    [`if (window.cb) { window["my-cb"](${json}) }`],
    [`// cached (1)\n;回调(${json}); /* 3 ms (hit) */\n// end`],
    [`)]}',\n${json}`],
    [json, "text/html; charset=iso-8859-1"],
    [Buffer.from(`\ufeff${json}`, "utf16le")],
    [Buffer.from('{"a":"\xb2\xe8 (1)}); //"}', "latin1"), "application/json; charset=gbk"],
  ]) {
    assert.deepEqual(await itemsOf({ fields: { a: "$.a" } }, body, type), [json]);
  }
});

test("an answer that is not JSON is reported, never taken for an empty list", async () => {
  for (const body of [
    "",
    "<html>Sign in</html>",
    '[{"a":1},',
    "Error(404)",
    "Fatal error in query([])",
    "<script>cb([])</script>",
    "cb([]); cb([1])",
    "cb([]",
    "too many requests",
    "{1234567890123456789:1}",
  ]) {
    const { items, problem } = await read({ each: "$[*]", fields: { a: "$.a" } }, body);
    assert.deepEqual([items, problem.reason], [[], "not-json"]);
  }
});

test("big integers stay exact in items and in filters, beside ordinary numbers", async () => {
  const body = '[{"n":7234567890123456789},{"n":7234567890123456788},{"n":0.75},{"n":0},{"n":"7234567890123456789"}]';
  const matches = async (filter) => (await itemsOf({ fields: { n: [`$[?${filter}].n`] } }, body))[0];
  assert.equal(await matches("@.n == 7234567890123456789"), '{"n":[7234567890123456789]}');
  assert.equal(await matches("@.n > 0.5"), '{"n":[7234567890123456789,7234567890123456788,0.75]}');
  assert.equal(await matches("@.n < $[0].n && @.n != 0.0"), '{"n":[7234567890123456788,0.75]}');
  assert.equal(await matches("@.n == '0.5' || @.n == 0"), '{"n":[0]}');
});

test("exact JSON comes back as it was written", () => {
  const property = fc.property(fc.jsonValue(), fc.bigInt(), fc.string(), (value, big, text) => {
    const written = `[${JSON.stringify(value)},${big},${JSON.stringify(`${text}\\"${big}\\`)},-1.2345678901234567e+30]`;
    assert.equal(stringifyJson(parseJson(written)), written);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("__proto__ is a key like any other", async () => {
  const fields = JSON.parse('{"__proto__":"$.__proto__","whole":"$","inherited":"$.constructor"}');
  assert.deepEqual(await itemsOf({ fields }, '{"__proto__":{"a":9007199254740993}}'), [
    '{"__proto__":{"a":9007199254740993},"whole":{"__proto__":{"a":9007199254740993}},"inherited":null}',
  ]);
});

test("long lists are read whole, and bodies past a limit are refused by name", async () => {
  const [long] = await parsedItems({ fields: { all: ["$[*]"] } }, JSON.stringify(Array(200_000).fill(0)));
  assert.equal(long.all.length, 200_000);
  const deep = (depth) => `${"[".repeat(depth)}{"a":1}${"]".repeat(depth)}`;
  assert.deepEqual(await itemsOf({ fields: { a: "$..a" } }, deep(255)), ['{"a":1}']);
  assert.deepEqual(await itemsOf({ fields: { a: "b" } }, `${"<div>".repeat(6000)}<b>1`), ['{"a":"1"}']);
  for (const [field, body, reason, type] of [
    ["$..a", deep(256), "too-deep"],
    ["$", "9".repeat(1001), "too-complex"],
    ["a", "<a>".repeat(20_000), "too-deep", "text/xml"],
    ["a", "x".repeat(2 ** 24 + 1), "too-complex"],
    [["a"], `${"<a>".repeat(200)}${"x".repeat(2 ** 20)}`, "too-many-items", "text/xml"],
  ]) {
    const { items, problem } = await read({ fields: { field } }, body, type);
    assert.deepEqual([items, problem?.reason], [[], reason]);
  }
});

test("extract rules take only the pages they are about, and the summary names what matched nothing", async () => {
  const spec = await parseSpec({
    seeds: [url],
    extract: [
      { name: "page", fields: { title: "h1", price: ".prise" } },
      { match: "**/shop/*", each: ".crad", fields: { title: "h2" } },
      { match: "**/blog/*", fields: { text: "p" } },
      { name: "data", fields: { id: "$.id" } },
    ],
  });
  const page = (contentType, body) => extractItems(spec, { url, contentType, body: Buffer.from(body) });
  const [html, json, image] = await Promise.all([
    page("text/html", "<h1>T"),
    page("text/plain", '{"id":1}'),
    page("image/png", "x"),
  ]);
  assert.deepEqual(
    [html.problem, html.items],
    [undefined, [`{"title":"T","price":null,"_url":"${url}","_name":"page"}`]],
  );
  assert.deepEqual(json.items, [`{"id":1,"_url":"${url}","_name":"data"}`]);
  assert.deepEqual(image, { items: [], calls: [], following: [], tallies: {} });
  assert.deepEqual(unmatched(spec, { ...html.tallies, ...json.tallies }), [
    'extract[0] ("page"): the field "price" (".prise") matched nothing in 1 item.',
    'extract[1]: ".crad" matched nothing on 1 page.',
    'extract[2]: "**/blog/*" matched no page.',
  ]);
  assert.deepEqual(itemColumns(spec), ["title", "price", "text", "id", "_url", "_name"]);
  assert.deepEqual(itemColumns(spec, "data"), ["id", "_url", "_name"]);
});
