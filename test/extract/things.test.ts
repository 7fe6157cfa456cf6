import assert from "node:assert/strict";
import { test } from "node:test";
import { answered, jsonLd } from "./support.ts";

const fieldOf = async (html, field) => (await answered({ items: { fields: { field } } }, html)).rows[0].field;

test("microdata reads like JSON-LD", async () => {
  const html = `<div itemScope itemtype="https://schema.org/Event" itemref="far loop" id=loop><a itemprop="url sameAs" href=/e>x</a>
    <time itemprop=startDate datetime=2024-03-03>Sunday</time><i itemprop=tag>a</i><p><i itemprop=tag content=b>B</i>
    <p itemprop=location itemscope><b itemprop=name>Quay</b></p></div><b id=far itemprop=name>Regatta</b>`;
  const url = "https://shop.example/e";
  assert.deepEqual(await fieldOf(html, { microdata: "Event" }), {
    "@type": "Event",
    url,
    sameAs: url,
    startDate: "2024-03-03",
    tag: ["a", "b"],
    location: { name: "Quay" },
    name: "Regatta",
  });
});

test("JSON-LD follows an @id across scripts, and ends at a circle", async () => {
  const html =
    jsonLd({ "@type": "Article", "@id": "#a", headline: "Tides", author: [{ "@id": "#p" }, { "@id": "#nobody" }] }) +
    jsonLd({ "@type": "Person", "@id": "https://shop.example/lamps#p", name: "Pilot", wrote: { "@id": "#a" } });
  const [pilot, nobody] = await fieldOf(html, { jsonld: "Article", json: "$.author" });
  assert.deepEqual([pilot.name, pilot.wrote, nobody], ["Pilot", { "@id": "#a" }, { "@id": "#nobody" }]);
});

test("JSON-LD loses a template's entities, but a URL and HTML stay as they are", async () => {
  const written = ["Fish &amp;amp; chips&#039;", "/a?b=1&copy=2", "<p>1 &lt; 2</p>"];
  assert.deepEqual(await fieldOf(jsonLd({ "@type": "Recipe", name: written }), { jsonld: "Recipe", json: "$.name" }), [
    "Fish & chips'",
    ...written.slice(1),
  ]);
});

test("a date may have its time and its zone before the year", async () => {
  for (const [text, value] of [
    ["Fri Aug 18 09:30:05 PDT 2023", "2023-08-18T09:30:05"],
    ["Fri Aug  4 09:30:05 CEST 2023", "2023-08-04T09:30:05"],
    ["Fri Aug 18 09:30:05 UTC 2023", "2023-08-18T09:30:05Z"],
    ["Fri Aug 18 09:30:05 +0200 2023", "2023-08-18T09:30:05+02:00"],
    ["Fri Aug 18 09:30:05 -03 2023", "2023-08-18T09:30:05-03:00"],
    ["Fri Aug 18 09:30:05 2023", "2023-08-18T09:30:05"],
    ["Fri 18 Aug 09:30:05 BST 2023", "2023-08-18T09:30:05"],
    ["Fri Aug 18 09:30:05 PM PDT 2023", "2023-08-18T21:30:05"],
    ["Aug 18 at 2023", null],
  ])
    assert.equal(await fieldOf(`<p>${text}`, { select: "p", type: "datetime" }), value, text);
});
