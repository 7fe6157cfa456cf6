import assert from "node:assert/strict";
import { test } from "node:test";
import iconv from "iconv-lite";
import { decodeText, encodingOf, isHtml, MAX_META_OFFSET } from "../../shared/web/charset.ts";

const document = (contentType, latin1) => ({ url: "http://a.test/", contentType, body: Buffer.from(latin1, "latin1") });
const BOM = "\xef\xbb\xbf";

for (const [name, type, body, expected, override] of [
  ["a BOM beats the header", "text/html; charset=gbk", `${BOM}a`, "utf-8"],
  ["the header beats a meta", 'text/html;Charset="Big5"', "<meta charset=gbk>", "big5"],
  [
    "an unknown label is passed over",
    "text/html; charset=utf8mb4",
    "<meta charset=none><meta charset=sjis>",
    "shift_jis",
  ],
  [
    "a pragma declares a charset",
    "text/html",
    "<META content='text/html;charset=gb2312' http-equiv=Content-Type>",
    "gbk",
  ],
  ["a meta may come after a long style", "text/html", `<style>${" ".repeat(200_000)}</style><meta charset=gbk>`, "gbk"],
  ["a meta past the limit is not looked for", "text/html", `${" ".repeat(MAX_META_OFFSET)}<meta charset=gbk>`, "utf-8"],
  [
    "a real meta beats one in a comment or script",
    "text/html",
    "<!--<meta charset=big5>--><script>'<meta charset=sjis>'</script><meta charset=gbk>",
    "gbk",
  ],
  ["a meta that says UTF-16 means UTF-8", "text/html", "<meta charset=utf-16>\xff", "utf-8"],
  [
    "in XHTML the XML declaration beats a meta",
    "application/xhtml+xml",
    "<?xml version='1.0' encoding='gbk'?><meta charset='big5'/>",
    "gbk",
  ],
  ["a meta in JSON is only text", "application/json", '["<meta charset=gbk>"]', "utf-8"],
  ["undeclared bytes are UTF-8 if they can be", "text/html", "caf\xc3\xa9", "utf-8"],
  ["other undeclared bytes are windows-1252", "text/html", "caf\xe9", "windows-1252"],
  ["the user's charset beats the header", "text/html; charset=utf-8", "a", "gbk", "GB2312"],
  ["a true BOM beats the user's charset", "text/html", `${BOM}\xe4\xb8\xad`, "utf-8", "gbk"],
  ["the user's charset beats a false BOM", "text/html", `${BOM}\xd6\xd0`, "gbk", "gbk"],
]) {
  test(name, () => assert.equal(decodeText(document(type, body), override).charset, expected));
}

test("each label decodes as the Encoding Standard says, without its BOM", () => {
  for (const [label, body, text] of [
    ["gb2312", "\xe9\x46\x95\x34\xb2\x35\x80", "镕𠮷€"],
    ["big5", "\xa4\xa4\x9d\xef", "中嘅"],
    ["shift_jis", "\x95\x5c\x87\x40", "表①"],
    ["euc-kr", "\xc7\xd1\x8c\x63", "한똠"],
    ["iso-8859-1", "\x93\x80\x94", "“€”"],
    ["koi8-r", "\xc4\xc1", "да"],
    ["utf-16", "a\0", "a"],
    ["gbk", "\xfe\xff\0a", "a"],
    ["utf-8", `${BOM}a\xff`, "a\ufffd"],
  ]) {
    assert.equal(decodeText(document(`text/plain; charset=${label}`, body)).text, text, label);
  }
});

test("a label has one name, and anything else has none", () => {
  assert.deepEqual([" Latin1 ", "x-sjis", "utf-7", "constructor", ""].map(encodingOf), [
    "windows-1252",
    "shift_jis",
    undefined,
    undefined,
    undefined,
  ]);
});

test("a body is HTML by its type, and by its start only where it has no type", () => {
  for (const [type, body, expected] of [
    ["TEXT/HTML ;x", "", true],
    ["text/html, text/html", "", true],
    ["application/xhtml+xml", "", true],
    ["text/plain", "<html>", false],
    [undefined, `${BOM}\n<!DOCTYPE html>`, true],
    ["", "\xff\xfe<\0p\0>\0", true],
    ["*/*", "<?xml version='1.0'?>\n<html xmlns='x'>", true],
    ["", "<?xml version='1.0'?><!-- a --><urlset>", false],
    ["", "\x89PNG<html>", false],
  ]) {
    assert.equal(isHtml(document(type, body)), expected, `${type} ${body}`);
  }
});

const undeclared = (text, charset) => {
  const markup = `<style>${"p { color: red } ".repeat(200)}</style><a href="/">Home and the other pages</a><p>${text}`;
  return { url: "http://a.test/", contentType: "text/html", body: iconv.encode(markup, charset) };
};

for (const [charset, text] of [
  ["shift_jis", "これは日本語で書かれた文章です。今日は天気がとても良いので、公園へ行きます。"],
  ["euc-jp", "これは日本語で書かれた文章です。今日は天気がとても良いので、公園へ行きます。"],
  ["gb18030", "这是一个用中文写的网页，我们的公司在北京已经有十年的历史了。"],
  ["big5", "這是一個用中文寫的網頁，我們的公司在台北已經有十年的歷史了。"],
  ["euc-kr", "이것은 한국어로 쓴 문장입니다. 오늘은 날씨가 좋아서 공원에 갑니다."],
  ["windows-1251", "Это страница на русском языке, и на ней не указана кодировка текста."],
  ["koi8-r", "Это страница на русском языке, и на ней не указана кодировка текста."],
  [
    "windows-1250",
    "Ta strona nie podaje kodowania, więc przeglądarka musi się go domyślić, choć może się pomylić. ".repeat(3),
  ],
  ["windows-1252", "Città, perché è così"],
  ["windows-1252", "Größe, Maße und Übergänge für schöne Türen – „günstig“ ab 5 €. ".repeat(9)],
  ["windows-1252", "Hyvää päivää! Tämä sivu ei ilmoita merkistöään, ja se pitää päätellä. ".repeat(9)],
  ["windows-1252", `¡¡¡Hola!!! ${"\xa0".repeat(40)} ${"·".repeat(40)} »»» ¡¡¡¡¡¡¡¡¡¡¡¡¡¡¡¡¡¡¡¡¡¡¡¡ «ÉTÉ»`],
]) {
  test(`undeclared ${charset} is read as that: ${text.slice(0, 12)}`, () => {
    const read = decodeText(undeclared(text, charset));
    assert.deepEqual([read.charset, read.text.endsWith(text)], [charset, true]);
  });
}

test("a declaration or the spec's encoding leaves nothing to guess", () => {
  const page = undeclared("これは日本語で書かれた文章です。".repeat(9), "shift_jis");
  assert.equal(decodeText({ ...page, contentType: "text/html; charset=latin1" }).charset, "windows-1252");
  assert.equal(decodeText(page, "gbk").charset, "gbk");
});
