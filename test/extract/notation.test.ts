import assert from "node:assert/strict";
import { test } from "node:test";
import { extractItems } from "../../shared/extract/items.ts";
import { parseSpec } from "../../shared/spec/parse/parse.ts";

async function numberIn(text, field, contentType = "text/html") {
  const url = "https://shop.test/";
  const spec = await parseSpec({ seeds: [url], extract: [{ fields: { n: { ...field, type: "number" } } }] });
  const { items } = await extractItems(spec, { url, contentType, headers: [], body: Buffer.from(text) });
  return JSON.parse(items[0]).n;
}

test("what a German page writes for programs is not read as German", async () => {
  for (const [markup, field, expected] of [
    ['<b content="1.759">', { select: "b@content" }, 1.759],
    ['<b content="1,759">', { select: "b@content" }, 1.759],
    ['<b content="1.299,50">', { select: "b@content" }, 1299.5],
    ['<b content="1.759 EUR">', { select: "b@content" }, null],
    ['<b content="EUR 1.759">', { select: "b@content", regex: "[\\d.]+" }, 1.759],
    ['<b content="1.759">', { xpath: "//b/@content" }, 1.759],
    ['<b title=x content="1.759">', { xpath: "string(//b[@title='x']/@content)" }, 1.759],
    ['<data value="1.759">', { select: "data@value" }, 1.759],
    ["<script>price = 1.759</script>", { select: "script", regex: "= (.*)" }, 1.759],
    ["<script>price = 1.759</script>", { xpath: "//script/text()", regex: "= (.*)" }, 1.759],
    ['<script>{"a":"1.759"}</script>', { select: "script", json: "$.a" }, 1.759],
    ['<b data-price="1.759">', { select: "b@data-price" }, null],
    ['<b data-price="17.59">', { select: "b@data-price" }, 17.59],
    ['<b title="1.759">', { select: "b@title" }, 1759],
    ["<b class=x>1.759</b>", { xpath: "string(//b[@class='x'])" }, 1759],
    ["<b>1.759</b>", { select: "b" }, 1759],
  ]) {
    assert.equal(await numberIn(`<html lang=de>${markup}`, field), expected, `${markup} ${JSON.stringify(field)}`);
  }
  assert.equal(await numberIn('<html lang=en><b data-price="1.759">', { select: "b@data-price" }), 1.759);
  assert.equal(await numberIn('<a xml:lang="de"><b>1.759</b></a>', { select: "b" }, "text/xml"), null);
});
