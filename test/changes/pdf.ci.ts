import assert from "node:assert/strict";
import { test } from "node:test";
import { collect } from "../export/fixtures.ts";
import { line, pdf } from "../support/documents.ts";
import { html } from "../support/site.ts";
import { FAILS, series } from "./support.ts";

/** `picture` is the bytes of one that lies on the first page. */
function file(pages, { producer = "One", picture = "x", link = "https://a.test/" } = {}) {
  const more = [
    `<</Subtype/Link/Rect[72 695 90 712]/A<</S/URI/URI(${link})>>>>`,
    `<</Subtype/Image/Producer(${producer})/Length 1>>stream\n${picture}\nendstream`,
  ];
  return { type: "application/pdf", body: pdf(pages, "", more) };
}

const usual = [line("A night costs 18 crowns, and a week costs 99.", 700)];
const narrow = [
  line("A night costs 18", 700, { size: 14, font: "F" }) + line("crowns, and a", 684, { size: 14, font: "F" }),
  line("week costs 99.", 700, { size: 14, font: "F" }) + line("Page 2 of 2", 30),
];

test("a PDF is judged by its words, links and pictures, whatever its layout, fonts and producer", async (t) => {
  const versions = {
    "/layout": file(narrow),
    "/producer": file(narrow, { producer: "Two", picture: "y" }),
    "/changed-word": file([usual[0].replace("18", "19")]),
    "/changed-sign": file([usual[0].replace("18", "-18")]),
    "/changed-link": file(usual, { link: "https://b.test/" }),
    "/changed-picture": file(usual, { picture: "y" }),
  };
  const paths = Object.keys(versions);
  const pages = { "/": html("home", ...paths, "/scan"), "*": file(usual), "/scan": file(["0 0 9 9 re f"]) };
  const { site, night } = await series(t, pages, { compare: "content", keepLast: 2 });
  const changed = [...paths.filter((path) => path.startsWith("/changed")), "/scan"].sort();
  const { crawl, pages: told } = await night({ ...versions, "/scan": file(["0 0 9 8 re f"]) });
  const marked = (await collect(crawl)).flatMap(({ url, change }) => (change === "unchanged" ? [] : url));
  assert.deepEqual(
    [told, marked.sort()],
    [changed.map((path) => `changed ${path}`), changed.map((path) => site.origin + path)],
  );

  for (const _ of [1, 2]) await night({ "/layout": FAILS });
  assert.deepEqual((await night({ "/layout": file(usual) })).pages, []);
});
