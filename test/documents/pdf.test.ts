import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { characterMap } from "../../shared/markdown/documents/pdf/character-maps.ts";
import { pdfToMarkdown } from "../../shared/markdown/documents/pdf/pdf.ts";
import { line, pdf } from "../support/documents.ts";

async function markdownOf(pages, annotations = []) {
  const body = pdf(
    pages.map((page) => [page].flat().join("")),
    "",
    annotations,
  );
  return (await pdfToMarkdown({ url: "http://tea.test/a/menu.pdf", body })).markdown;
}
const at = (x, y, text) => line(text, y, { x });
const row = (y, ...cells) => cells.map((text, column) => (text ? at(72 + column * 150, y, text) : "")).join("");
const withFeet = (feet) =>
  markdownOf(feet.map((foot) => [line("Tea.", 700), foot.includes(" Tj") ? foot : line(foot, 40)]));
const feetIn = async (feet) => (await withFeet(feet)).split(/\n+/).filter((text) => text && text !== "Tea.");

test("a line at the foot of each page stays unless it counts the pages", async () => {
  for (const feet of [
    ["Total due: 418.20", "Total due: 97.00", "Total due: 1260.75"],
    ["Total due: 12.00", "Total due: 12.00", "Total due: 12.00"],
    ["418", "97", "1260"],
    ["Invoice 1001", "Invoice 1002", "Invoice 1003"],
    ["Paid", "Paid", "Overdue", "Paid", "Paid", "Overdue"],
  ]) {
    assert.deepEqual(await feetIn(feet), feet);
  }
  for (const form of ["#", "- # -", "Page # of 9", "Seite # von 9", "#/9"]) {
    assert.deepEqual(await feetIn([4, 5, 6].map((number) => form.replace("#", number))), [], form);
  }
});

test("a running head comes once", async () => {
  assert.deepEqual(await feetIn(["Tea House Ltd", "Tea House Ltd", "Tea House Ltd"]), ["Tea House Ltd"]);
  assert.deepEqual(await feetIn([1, 2, 3].map((page) => row(40, "Prices", `${page}`))), ["Prices 1"]);
});

test("text that is drawn twice comes once, and text that is written twice comes twice", async () => {
  const twice = (x, y, text) => at(x, y, text) + at(x + 0.3, y, text);
  const block = (x) => at(x, 700, "Green tea wants") + at(x, 688, "cooler water");
  const cases = [
    [twice(72, 700, "450"), "450"],
    [[..."4500"].map((digit, index) => twice(72 + index * 5.56, 700, digit)), "4500"],
    [at(72, 700, "Due 450") + at(93.4, 700, "450"), "Due 450"],
    [block(72) + block(72.4), "Green tea wants cooler water"],
    [at(72, 700, "450") + at(92, 700, "450"), "450 450"],
    [[..."1100"].map((digit, index) => at(72 + index * 5.56, 700, digit)), "1100"],
  ];
  for (const [page, text] of cases) assert.equal(await markdownOf([page]), `${text}\n`);
});

test("a table keeps each number in its column, past wrapped cells and onto the next page", async () => {
  const wrapped = at(72, 670, "Pots and") + at(72, 659, "cups") + at(372, 670, "650");
  const pages = [
    [row(700, "Entry", "In", "Out"), row(685, "Grant", "900"), wrapped],
    [row(700, "Tea", "", "40"), line("That is all.", 680)],
  ];
  assert.equal(
    await markdownOf(pages),
    "| Entry | In | Out |\n| - | - | - |\n| Grant | 900 | |\n| Pots and cups | | 650 |\n| Tea | | 40 |\n\nThat is all.\n",
  );
});

test("a table that is drawn column by column has its rows", async () => {
  const column = (x, ...texts) => texts.map((text, index) => (text ? at(x, 700 - index * 15, text) : "")).join("");
  const page = [
    column(72, "Entry", "Grant", "Pots", "Tea"),
    column(222, "In", "900"),
    column(372, "Out", "", "650", "40"),
  ];
  assert.equal(
    await markdownOf([page]),
    "| Entry | In | Out |\n| - | - | - |\n| Grant | 900 | |\n| Pots | | 650 |\n| Tea | | 40 |\n",
  );
});

test("cells stay under a head that is centred over them, and an empty last column takes none", async () => {
  const cells = (y, ...placed) => placed.map(([x, text]) => at(x, y, text)).join("");
  const head = cells(700, [130, "Entry"], [280, "In"], [430, "Out"]);
  for (const [In, Out] of [
    [222, 372],
    [330, 480],
  ]) {
    const page = [head, cells(685, [72, "Grant"], [In, "900"]), cells(670, [72, "Tea"], [Out, "40"])];
    assert.equal(await markdownOf([page]), "| Entry | In | Out |\n| - | - | - |\n| Grant | 900 | |\n| Tea | | 40 |\n");
  }
  const page = [head, cells(685, [130, "Grant"], [330, "900"]), cells(670, [130, "Tea"], [330, "40"])];
  assert.equal(await markdownOf([page]), "| Entry | In | Out |\n| - | - | - |\n| Grant | 900 | |\n| Tea | 40 | |\n");
});

test("numbers at the right of a column stay under its head", async () => {
  const page = [
    row(700, "Entry", "In", "Out"),
    at(72, 685, "Grant"),
    at(320, 685, "900"),
    at(72, 670, "Tea"),
    at(470, 670, "40"),
  ];
  assert.equal(await markdownOf([page]), "| Entry | In | Out |\n| - | - | - |\n| Grant | 900 | |\n| Tea | | 40 |\n");
});

test("a link covers its own words, and one that would run code is dropped", async () => {
  const link = (rect, url) => `<</Subtype/Link/Rect[${rect}]/A<</S/URI/URI(${url})>>>>`;
  const links = [
    link("104 697 158 710", "../book"),
    link("70 647 200 660", "javascript:go"),
    link("70 500 170 600", "http://tea.test/map"),
  ];
  assert.equal(
    await markdownOf([[line("Please book a table today.", 700), line("Run", 650)]], links),
    "Please [book a table](http://tea.test/book) today.\n\nRun\n\n[http://tea.test/map](http://tea.test/map)\n",
  );
});

test("a form's values stand beside their labels, without passwords and hidden fields", async () => {
  const field = (x, y, rest) => `<</Subtype/Widget/T(f${x}${y})/Rect[${x} ${y - 3} ${x + 12} ${y + 10}]${rest}>>`;
  const box = (state) => `/FT/Btn/V/${state}/AS/${state}/AP<</N<</Yes 4 0 R/Off 4 0 R>>>>`;
  const page = [line("Name:", 700), at(87, 650, "Milk"), at(87, 600, "Sugar"), line("Kind:", 550), line("Code:", 500)];
  const fields = [
    field(105, 700, "/FT/Tx/V(Ada *)"),
    field(72, 650, box("Yes")),
    field(72, 600, box("Off")),
    field(100, 550, "/FT/Ch/Opt[[(g)(Green)][(b)(Black)]]/V(b)"),
    field(105, 500, "/FT/Tx/Ff 8192/V(secret)"),
    field(120, 500, "/FT/Tx/F 2/V(unseen)"),
    field(72, 450, "/FT/Tx/TU(Notes)/V(Very hot)"),
    "<</Subtype/FreeText/Rect[72 397 200 410]/Contents(Typed in)>>",
  ];
  assert.deepEqual((await markdownOf([page], fields)).trim().split("\n\n"), [
    "Name: Ada \\*",
    "☑ Milk",
    "☐ Sugar",
    "Kind: Black",
    "Code:",
    "Notes: Very hot",
    "Typed in",
  ]);
});

test("a character map's name cannot lead out of its folder", async () => {
  await assert.rejects(characterMap("../cmaps/H.bcmap"), /no such character map/);
});

test("a form that is XFA only says so", async () => {
  const convert = (page) => {
    const file = pdf([page]).toString("latin1").replace("/Catalog", "/Catalog/AcroForm<</XFA[(template) 4 0 R]>>");
    return pdfToMarkdown({ url: "http://tea.test/form.pdf", body: Buffer.from(file, "latin1") });
  };
  assert.match((await convert(line("Please wait...", 700))).warning, /XFA/);
  await assert.rejects(convert(""), { why: "unreadable" });
});

test("a damaged page is named, and the others are read", async () => {
  const text = Array.from({ length: 30 }, (_, n) => line(`Pot ${n ** 3}`, 700 - n * 20)).join("");
  const packed = deflateSync(text);
  const convert = (pages) => pdfToMarkdown({ url: "http://tea.test/a.pdf", body: pdf(pages) });
  const among = (page) => convert([packed, page, ...Array(8).fill(packed)]);
  const [cut, overwritten] = [packed.subarray(0, 150), Buffer.from(packed).fill(255, 20, 60)];
  for (const page of [Buffer.from("not deflated"), cut, overwritten, "\x01garbled ~~ words", `${text}BT (Tea`]) {
    const { markdown, warning } = await among(page);
    assert.equal(warning, "page 2 is damaged, so text may be missing");
    assert.match(markdown, /Pot 1000/);
  }
  assert.equal((await among("")).warning, undefined);
  await assert.rejects(convert([overwritten]), { why: "broken" });
});
