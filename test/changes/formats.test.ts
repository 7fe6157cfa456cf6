import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { contentOf } from "../../shared/extract/compare/content.ts";
import { MEDIA_TYPES } from "../../shared/markdown/documents/formats.ts";
import { docx } from "../support/documents.ts";

const read = async (contentType, body, options = {}) =>
  (await contentOf({ url: "http://shop.test/a", contentType, body: Buffer.from(body, "latin1") }, options))?.text;

/** `first` is the number of its first object. */
function pdf({
  text = "18 crowns",
  link = "/a",
  image = "x",
  day = 1,
  tag = "AAAAAA",
  first = 1,
  letters = true,
  font = "",
}) {
  const ref = (at) => `${first + at} 0 R`;
  const stream = (data) => `<</Filter/FlateDecode>>\nstream\n${deflateSync(data).toString("latin1")}\nendstream`;
  const objects = [
    `<</Type/Catalog/Pages ${ref(1)}/Metadata ${ref(7)}>>`,
    `<</Type/Pages/Kids[${ref(2)}]>>`,
    `<</Type/Page/Parent ${ref(1)}/Contents ${ref(3)}/Resources<</Font<</F ${ref(4)}>>/XObject<</I ${ref(6)}>>>>/Annots[<</M(D:2024050${day})/A<</URI(${link})>>>>]>>`,
    stream(`BT (${text}) Tj ET`),
    `<</BaseFont/${tag}+Sans${letters ? `/ToUnicode ${ref(8)}` : ""}/FontDescriptor<</FontFile2 ${ref(5)}>>>>`,
    stream(`font ${font}`),
    stream(image),
    stream(`<xmp>${day}</xmp>`),
    stream(`/CMapName /${tag}+Sans def`),
    `<</CreationDate(D:2024050${day})>>`,
  ];
  const written = objects.map((object, at) => `${first + at} 0 obj\n${object}\nendobj\n`).join("");
  return `%PDF-1.4\n${written}trailer<</Root ${ref(0)}/Info ${ref(9)}/ID[<0${day}>]>>`;
}

test("what a PDF draws is the same when it is made again", async () => {
  const digest = (options) => read("application/pdf", pdf(options));
  const usual = await digest({});
  assert.ok(usual);
  assert.equal(await digest({ day: 2, tag: "QWERTY", first: 95, font: "cut a day later" }), usual);
  for (const edit of [{ text: "19 crowns" }, { link: "/b" }, { image: "y" }])
    assert.notEqual(await digest(edit), usual);
  assert.notEqual(await digest({ letters: false, font: "8" }), await digest({ letters: false, font: "9" }));
});

test("a document that cannot be read whole goes by its bytes", async () => {
  const whole = pdf({});
  for (const body of [whole.slice(0, 300), whole.replace("4 0 obj", ""), `${whole}/Encrypt 3 0 R`])
    assert.equal(await read("application/pdf", body), undefined);
  assert.equal(await read(MEDIA_TYPES.docx, "PK and no more"), undefined);
});

test("a docx is judged by its text, however that is cut into runs", async () => {
  const digest = async (body) => read(MEDIA_TYPES.docx, await docx(body));
  const run = (text, style = "") => `<w:r><w:rPr>${style}</w:rPr><w:t>${text}</w:t></w:r>`;
  const usual = await digest(`<w:p w:rsidR="01">${run("18 crowns")}</w:p>`);
  assert.ok(usual);
  assert.equal(await digest(`<w:p w:rsidR="02">${run("18 ")}${run("crowns")}</w:p>`), usual);
  for (const other of [run("19 crowns"), run("18 crowns", "<w:strike/>"), `${run("18 ")}</w:p><w:p>${run("crowns")}`])
    assert.notEqual(await digest(`<w:p>${other}</w:p>`), usual);
});

test("compare.ignore applies to a feed, whatever type it is sent as", async () => {
  const feed = (day, title) =>
    `<?xml version="1.0"?><rss><channel><!-- ${day} --><lastBuildDate>${day}</lastBuildDate><dc:date>${day}</dc:date>${" ".repeat(day)}<item><title><![CDATA[${title}]]></title></item></channel></rss>`;
  for (const type of ["application/rss+xml", "text/xml", "text/html"]) {
    const lines = (...values) => read(type, feed(...values), { ignore: ["channel > lastBuildDate", "dc\\:date"] });
    assert.equal(await lines(1, "Shut"), await lines(2, "Shut"));
    assert.notEqual(await lines(1, "Shut"), await lines(1, "Open"));
    assert.notEqual(await read(type, feed(1, "Shut")), await read(type, feed(2, "Shut")));
  }
});
