import assert from "node:assert/strict";
import { test } from "node:test";
import { docxToMarkdown } from "../../shared/markdown/documents/docx/docx.ts";
import { docx } from "../support/documents.ts";

const convert = (body) => docxToMarkdown({ url: "http://tea.test/a.docx", body });
const markdownOf = async (body, parts) => (await convert(docx([body].flat().join(""), parts))).markdown.trimEnd();
const set = (name, value) => `<w:${name} w:val="${value}"/>`;
const run = (text) => `<w:r><w:t>${text}</w:t></w:r>`;
const p = (content, properties = "") =>
  `<w:p><w:pPr>${properties}</w:pPr>${content.startsWith("<") ? content : run(content)}</w:p>`;
const item = (text, level = 0, list = 1) => p(text, `<w:numPr>${set("ilvl", level)}${set("numId", list)}</w:numPr>`);
const level = (at, format, text, start = 1) =>
  `<w:lvl w:ilvl="${at}">${set("start", start)}${set("numFmt", format)}${set("lvlText", text)}</w:lvl>`;
const list = (id, more = "") => `<w:num w:numId="${id}">${set("abstractNumId", 0)}${more}</w:num>`;
const scheme = (...levels) => `<w:abstractNum w:abstractNumId="0">${levels.join("")}</w:abstractNum>${list(1)}`;
const style = (id, name, more) => `<w:style w:styleId="${id}">${set("name", name)}${more}</w:style>`;
const field = (data, code) =>
  `<w:r><w:fldChar w:fldCharType="begin"><w:ffData>${data}</w:ffData></w:fldChar><w:instrText>${code}</w:instrText></w:r>`;
const END = '<w:r><w:fldChar w:fldCharType="end"/></w:r>';

test("clauses have the numbers that Word prints", async () => {
  const again = list(2, `<w:lvlOverride w:ilvl="0">${set("startOverride", 1)}</w:lvlOverride>`);
  const numbering =
    scheme(level(0, "decimal", "%1.", 4), level(1, "decimal", "%1.%2"), level(2, "lowerRoman", "(%3)", 4)) + again;
  const body = [
    item("Tea"),
    item("Green", 1),
    item("Hot", 2),
    p("Aside"),
    item("Black", 1),
    item("Pots"),
    item("Clay", 1),
    p("Annex"),
    item("One", 0, 2),
    item("Two", 0, 2),
  ];
  assert.equal(
    await markdownOf(body, { numbering }),
    "4. Tea\n   - 4.1 Green\n     - (iv) Hot\n\nAside\n\n- 4.2 Black\n\n5. Pots\n   - 5.1 Clay\n\nAnnex\n\n1. One\n2. Two",
  );
});

test("a heading is known by its style's bases or its outline level, and keeps its number", async () => {
  const styles = [
    style("berschrift1", "heading 1", `<w:pPr><w:numPr>${set("numId", 1)}</w:numPr></w:pPr>`),
    style("Chapter", "Chapter", set("basedOn", "berschrift1")),
    style("Topic", "Topic", `<w:pPr>${set("outlineLvl", 1)}</w:pPr>`),
    style("Plain", "Plain", `${set("basedOn", "Topic")}<w:pPr>${set("outlineLvl", 9)}</w:pPr>`),
    style("Loop", "Loop", set("basedOn", "Loop")),
  ].join("");
  const body = [
    ...["Chapter", "Topic", "Plain", "Loop"].map((id) => p(id, set("pStyle", id))),
    p("Own", set("outlineLvl", 2)),
  ];
  assert.equal(
    await markdownOf(body, { styles, numbering: scheme(level(0, "upperRoman", "Part %1")) }),
    "# Part I Chapter\n\n## Topic\n\nPlain\n\nLoop\n\n### Own",
  );
});

test("check boxes of every kind, and a form's lists, keep their state", async () => {
  const body = [
    field(`<w:checkBox>${set("default", 0)}<w:checked/></w:checkBox>`, "FORMCHECKBOX") + END,
    field(`<w:checkBox>${set("default", 0)}</w:checkBox>`, "FORMCHECKBOX") + END,
    `<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="1"/></w14:checkbox></w:sdtPr><w:sdtContent>${run("☒")}</w:sdtContent></w:sdt>`,
    '<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>',
    field(
      `<w:ddList>${set("result", 1)}${set("listEntry", "Green")}${set("listEntry", "Black")}</w:ddList>`,
      "FORMDROPDOWN",
    ) + END,
  ];
  assert.equal(await markdownOf(p(body.join(run(" ")))), "☑ ☐ ☑ ✓ Black");
});

test("fields, text boxes, notes, equations and a footer are kept, and deleted text is not", async () => {
  const box = `<w:txbxContent>${p("Boxed")}</w:txbxContent>`;
  const body = [
    p(
      `<w:fldSimple w:instr="DATE">${run("3 March")}</w:fldSimple><w:del>${run(" old")}</w:del><w:ins>${run(" new")}</w:ins>`,
    ),
    p(
      `${field("", 'HYPERLINK "/menu"')}${run("Menu")}${END}${run(" ")}<w:hyperlink r:id="a">${run("Map")}</w:hyperlink>`,
    ),
    p(
      `${run("Tea")}<w:r><w:footnoteReference w:id="7"/><mc:AlternateContent><mc:Choice>${box}</mc:Choice><mc:Fallback>${box}</mc:Fallback></mc:AlternateContent></w:r>`,
    ),
    p(`<m:oMath><m:f><m:num>${run("1")}</m:num><m:den>${run("2")}</m:den></m:f></m:oMath>`),
  ];
  const parts = {
    footnotes: `<w:footnote w:id="7">${p("A note.")}</w:footnote>`,
    footer1: p("Tea House Ltd") + p(`${run("Page ")}${field("", "PAGE")}${run("1")}${END}`),
    "document.xml.rels":
      '<Relationship Id="a" Type="x/hyperlink" Target="http://tea.test/map"/><Relationship Id="b" Type="x/footer" Target="footer1.xml"/>',
  };
  assert.deepEqual((await markdownOf(body, parts)).split("\n\n"), [
    "3 March new",
    "[Menu](http://tea.test/menu) [Map](http://tea.test/map)",
    "Tea[\\[1\\]](http://tea.test/a.docx#footnote-7)",
    "Boxed",
    "$`\\frac{1}{2}`$",
    "1. A note.",
    "Tea House Ltd",
  ]);
});

test("merged and skipped cells leave the others in their columns", async () => {
  const cell = (text, properties = "") => `<w:tc><w:tcPr>${properties}</w:tcPr>${p(text)}</w:tc>`;
  const rows = [
    `<w:trPr><w:tblHeader/></w:trPr>${cell("Entry")}${cell("In")}${cell("Out")}`,
    cell("Tea", set("gridSpan", 2)) + cell("40"),
    cell("", "<w:vMerge/>") + cell("9") + cell("8"),
    `<w:trPr>${set("gridBefore", 2)}</w:trPr>${cell("7")}`,
  ];
  assert.equal(
    await markdownOf(`<w:tbl>${rows.map((row) => `<w:tr>${row}</w:tr>`).join("")}</w:tbl>`),
    "| Entry | In | Out |\n| - | - | - |\n| Tea | | 40 |\n| | 9 | 8 |\n| | | 7 |",
  );
});

test("a docx that is cut, too deep, too large or only a picture says so", async () => {
  const huge = docx(p("Tea"));
  huge.writeUInt32LE(2 ** 30, huge.indexOf("PK\x01\x02") + 24);
  await assert.rejects(convert(huge), { why: "too large" });
  await assert.rejects(convert(docx(p("Tea")).subarray(0, 90)), /invalid zip/);
  await assert.rejects(convert(docx("<w:sdt>".repeat(600))), { why: "too large" });
  await assert.rejects(convert(docx(p("<w:r><a:blip/></w:r>"))), { why: "scanned" });
});

test("a damaged part beside the text gives a warning, and the text", async () => {
  const { markdown, warning } = await convert(docx(p("Tea"), { styles: "<!-- " }));
  assert.deepEqual([markdown, warning], ["Tea\n", "its word/styles.xml is damaged, and was left out"]);
  await assert.rejects(convert(docx(p("Tea"), { styles: "<w:sdt>".repeat(600) })), { why: "too large" });
});

test("hidden text is left out, whether a run or a style hides it, and takes no number", async () => {
  const HIDE = "<w:rPr><w:vanish/></w:rPr>";
  const styled = (text, properties) => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;
  const hidden = styled("secret", "<w:vanish/>");
  const styles = style("Hint", "Hint", HIDE) + style("Tip", "Tip", set("basedOn", "Hint"));
  const body = [
    p(run("Tea") + hidden + styled("secret", set("rStyle", "Tip")) + styled(" time", "<w:webHidden/>")),
    p(run("secret") + styled("Shown", set("vanish", 0)), set("pStyle", "Tip")),
    item("One"),
    p(hidden, `<w:numPr>${set("numId", 1)}</w:numPr>${HIDE}`),
    item("Two"),
  ];
  const numbering = scheme(level(0, "decimal", "%1."));
  assert.equal(await markdownOf(body, { styles, numbering }), "Tea time\n\nShown\n\n1. One\n2. Two");
});

test("legal numbering keeps a leading zero, and Russian clauses have Russian letters", async () => {
  const legal = level(1, "decimalZero", "Section %1.%2").replace("</w:lvl>", "<w:isLgl/></w:lvl>");
  const numbering = scheme(level(0, "upperRoman", "Article %1"), legal, level(2, "russianLower", "%3)", 2));
  assert.equal(
    await markdownOf([item("Tea"), item("Green", 1), item("Hot", 2)], { numbering }),
    "- Article I Tea\n  - Section 1.01 Green\n    - б) Hot",
  );
});

test("a style that is a heading only by its name gives a heading", async () => {
  const styles = style("a", "Firm Heading 2", "") + style("b", "Table Heading 1", "");
  assert.equal(
    await markdownOf([p("Tea", set("pStyle", "a")), p("Pot", set("pStyle", "b"))], { styles }),
    "## Tea\n\nPot",
  );
});

test("bold lines are the headings of a document that has no others", async () => {
  const bold = (text, size = 24) => p(`<w:r><w:rPr><w:b/>${set("sz", size)}</w:rPr><w:t>${text}</w:t></w:r>`);
  const parts = [bold("Green"), p("Cool"), bold("Never boil it."), p("Why"), bold("Black"), p("Hot")];
  const end = [bold("Total: 4.20"), p("Paid"), bold("Ann Lee"), bold("Buyer"), p("Leeds")];
  assert.equal(
    await markdownOf([bold("Tea", 32), ...parts, ...end]),
    "# Tea\n\n## Green\n\nCool\n\n**Never boil it.**\n\nWhy\n\n## Black\n\nHot\n\n**Total: 4.20**\n\nPaid\n\n**Ann Lee**\n\n**Buyer**\n\nLeeds",
  );
  assert.match(await markdownOf(parts), /^## Green/);
  assert.match(await markdownOf([p("Tea", set("outlineLvl", 0)), ...parts]), /^# Tea\n\n\*\*Green/);
  assert.match(await markdownOf(parts.slice(0, 2)), /^\*\*Green/);
});
