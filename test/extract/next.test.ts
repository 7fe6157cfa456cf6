import assert from "node:assert/strict";
import { test } from "node:test";
import { answered } from "./support.ts";

const ORIGIN = "https://shop.example";
const nextOf = async (body, path = "/lamps", options = {}) =>
  (await answered({ next: "auto" }, body, { url: ORIGIN + path, ...options })).following[0]?.url.replace(ORIGIN, "");

test("the next page is found by its words, in many languages", async () => {
  for (const words of [
    "Next ›",
    "Nächste Seite",
    "Page suivante",
    "Siguiente",
    "Próxima",
    "Następna",
    "Далее",
    "Следующая",
    "Επόμενη",
    "次へ",
    "下一页",
    "다음",
    "التالي",
    "Sonraki",
    "Trang sau",
    "ถัดไป",
    "अगला",
    "« Older posts",
    '<img alt="Next page">',
  ])
    assert.equal(await nextOf(`<a href=/a>Previous</a><a href=/b>${words}</a><a href=/c>Last</a>`), "/b", words);
});

test("or by its number, its arrow, its rel or its address", async () => {
  for (const [html, path, next] of [
    ["<p><a href=/a>1</a> <b>2</b> <a href=/c>3</a> <a href=/d>4</a>", "/b", "/c"],
    ["<ul><li><a href=/a>1</a><li class=active><a href=/b>2</a><li><a href=/c>3</a></ul>", "/x", "/c"],
    ["<p>Pages: 1 <a href=/b>2</a> <a href=/c>3</a>", "/a", "/b"],
    ["<p><span>۱</span> <a href=/b>۲</a>", "/a", "/b"],
    ['<a href="?page=3">›</a><a href="?page=9">»</a>', "/l?page=2", "/l?page=3"],
    ['<a href="?page=2">Load more</a>', "/l", "/l?page=2"],
    ['<a class=next href="/l/page/2"><i></i></a>', "/l", "/l/page/2"],
    ["<link rel=next href=/b>", "/a", "/b"],
  ])
    assert.equal(await nextOf(html, path), next, html);
});

test("nothing follows the last page, and no other link passes for the next", async () => {
  for (const [html, path] of [
    ['<p class=pager><a href="?page=1">1</a> <a href="?page=2">2</a> <b>3</b> <a href="?page=3">Next</a>', "/l?page=3"],
    ['<p class=pager><a href="?page=1">Next</a>', "/l?page=3"],
    ['<a href="#">Next</a><a href="javascript:go()">Next</a>'],
    ["<a href=/next-day>Next day delivery</a><a href=/more>Read more</a>"],
    ["<a rel=next href=/oil>How to choose an oil</a>"],
    ['<div class=calendar><a href="?m=5">Next</a></div>'],
    ['<a href="https://other.example/2">Next</a>'],
    ["<p>A long thread <a href=/t/7/page-2>2</a> <a href=/t/7/page-3>3</a>"],
  ])
    assert.equal(await nextOf(html, path), undefined, html);
});

test("an API or a feed names its next page, and a cursor is no address", async () => {
  const json = (value, headers) => nextOf(JSON.stringify(value), "/api", { type: "application/json", headers });
  assert.equal(await json({ next: `${ORIGIN}/api?page=2` }), "/api?page=2");
  assert.equal(await json({ _links: { next: { href: "/api?page=2" } } }), "/api?page=2");
  assert.equal(await json([], [["link", '</api?page=2>; rel="next"']]), "/api?page=2");
  assert.equal(await json({ next: "dXNlcjpV" }), undefined);
  assert.equal(
    await nextOf('<feed><link rel="next" href="/feed/2"/></feed>', "/feed", { type: "application/atom+xml" }),
    "/feed/2",
  );
});
