import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { markdownRows } from "../../shared/export/markdown/markdown.ts";
import { docx, line, pdf } from "../support/documents.ts";
import { crawlSite } from "../support/local.ts";
import { html, serveSite } from "../support/site.ts";
import { collect, exported } from "./fixtures.ts";

/** Crawls these pages alone. `markdown` exports them, and gives the rows by path. */
async function crawlOf(t, pages) {
  const site = await serveSite(t, pages);
  const { results } = await crawlSite(t, site, {
    seeds: Object.keys(pages).map((path) => site.origin + path),
    depth: 1,
  });
  async function markdown(options) {
    const { rows, notices } = await exported(results, "markdown", options);
    const byPath = Object.fromEntries(rows.map((row) => [row.url.slice(site.origin.length), row]));
    return { rows: byPath, said: notices.join("\n").replaceAll(site.origin, "") };
  }
  return { results, markdown, origin: site.origin };
}
const asPdf = (body) => ({ type: "application/pdf", body });

test("a PDF keeps its headings, paragraphs, lists and code, and loses its page numbers", async (t) => {
  const first = [
    line("Tea", 740, { size: 20 }),
    line("Green tea wants water that is well be-", 700),
    line("low the boil.", 688),
    line("\\267 Warm the pot.", 660),
    line("\\267 Wait.", 648),
    line("if hot:", 620, { font: "F" }),
    line("pour", 608, { font: "F", x: 84 }),
  ].join("");
  const pages = [first, line("Two.", 700), line("Three.", 700)].map((page, at) => page + line(`Page ${at + 1}`, 40));
  const { markdown } = await crawlOf(t, {
    "/get": { type: "application/octet-stream", body: pdf(pages, "/Info<</CreationDate(D:20240303120000Z)>>") },
  });
  const { title, published, contentType, ...row } = (await markdown()).rows["/get"];
  assert.deepEqual([title, published, contentType], ["Tea", "2024-03-03", "application/pdf"]);
  assert.equal(
    row.markdown,
    "# Tea\n\nGreen tea wants water that is well below the boil.\n\n- Warm the pot.\n- Wait.\n\n```\nif hot:\n  pour\n```\n\nTwo.\n\nThree.\n",
  );
});

test("a PDF keeps a word's own hyphen, and text that needs one of Adobe's character maps", async (t) => {
  const page =
    line("A tea-pot is a tea-", 700) +
    line("pot, and no kettle.", 688) +
    line("\\175\\005\\203\\066", 600, { font: "J" });
  const { rows, said } = await (await crawlOf(t, { "/": asPdf(pdf([page])) })).markdown();
  assert.deepEqual([rows["/"].markdown, said], ["A tea-pot is a tea-pot, and no kettle.\n\n紅茶\n", ""]);
});

test("docx, text and Markdown files have rows, however they were saved", async (t) => {
  const paragraph = (text, style = "") =>
    `<w:p><w:pPr><w:pStyle w:val="${style}"/></w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;
  const { markdown } = await crawlOf(t, {
    "/a.docx": { type: "application/octet-stream", body: docx(paragraph("Tea", "Heading1") + paragraph("Thé &lt;b>")) },
    "/b.txt": { type: "text/plain", body: Buffer.from("\ufeff# one\r\ntwo\r\n\r\na    1\r\nb    2\r\n", "utf16le") },
    "/c.md": {
      type: "text/plain",
      body: "\ufeff---\r\ntitle: Tea\r\ndate: 2024-03-03\r\n---\r\n\r\nKeep *dry*.\x1b\r\n",
    },
    "/d": {
      type: "text/markdown",
      body: "---\nno front matter\n---\n",
      headers: { "content-language": "de", link: '</c.md>; rel="canonical"' },
    },
  });
  const { rows, said } = await markdown();
  assert.deepEqual(
    ["/a.docx", "/b.txt", "/c.md", "/d"].map((path) => [rows[path].title, rows[path].markdown]),
    [
      ["Tea", "# Tea\n\nThé \\<b>\n"],
      [null, "\\# one\ntwo\n\n```\na    1\nb    2\n```\n"],
      ["Tea", "Keep *dry*.\n"],
      [null, "---\nno front matter\n---\n"],
    ],
  );
  assert.deepEqual(
    [rows["/c.md"].published, rows["/d"].language, rows["/d"].canonical],
    ["2024-03-03", "de", rows["/c.md"].url],
  );
  assert.equal(rows["/d"].sha256, createHash("sha256").update(rows["/d"].markdown).digest("hex"));
  assert.equal(said, "");
});

test("what has no Markdown is counted by type, and a document that fails is named", async (t) => {
  const key = `<${"ab".repeat(32)}>`;
  const { markdown } = await crawlOf(t, {
    "/": html("root", "/x"),
    "/scan": asPdf(pdf(["0 0 9 9 re f"])),
    "/locked": asPdf(pdf([line("x", 9)], `/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${key}/U${key}>>/ID[<00><00>]`)),
    "/cut": asPdf("%PDF-1.4\n1 0 obj"),
    "/half": asPdf(pdf([line("x", 9), ""])),
    "/cut.docx": { type: "application/zip", body: "PK" },
    "/1.json": { type: "application/json", body: "1" },
    "/2.json": { type: "application/json; charset=utf-8", body: "2" },
  });
  const { rows, said } = await markdown();
  assert.deepEqual(Object.keys(rows).sort(), ["/", "/half"]);
  for (const part of [
    "/scan is scanned",
    "/locked is locked",
    "/cut is broken",
    "/cut.docx is broken",
    "/half: 1 of 2 pages gave no text",
  ]) {
    assert.ok(said.includes(part), `${part} in ${said}`);
  }
  assert.match(said, /Left out 6 pages with no Markdown: 2 application\/json, .*1 application\/pdf \(locked\)/);
});

test("unique merges copies and near copies into the canonical page or the shortest URL, and keeps other text", async (t) => {
  const prose = (word, count = 200) => Array.from({ length: count }, (_, n) => `${word}${n}`).join(" ");
  const poem = (from) => String.fromCodePoint(...Array.from({ length: 200 }, (_, n) => from + n));
  const page = (text, canonical) =>
    `<meta charset=utf-8>${canonical ? `<link rel=canonical href=${canonical}>` : ""}<p>${text} <a href=next>on</a>`;
  const { markdown } = await crawlOf(t, {
    "/a": page(prose("tea")),
    "/a?print": page(`${prose("tea")}, to print`, "/the/tea"),
    "/the/tea": page(prose("tea"), "/the/tea"),
    "/v2/b": page("pot"),
    "/b": page("pot"),
    "/c1": page(`${poem(0x4e00)}甲`, "/c2"),
    "/c2": page(`${poem(0x4e00)}乙`, "/c1"),
    "/d1": page(prose("rye"), "/absent"),
    "/d2": page(`${prose("rye", 50)} ${prose("stew", 150)}`, "/absent"),
    "/d3": page(`${prose("rye")} Seen today.`, "/absent"),
    "/e": page(`${prose("rye")} With no canonical URL.`),
    "/empty1": "<p>",
    "/empty2": "<p>",
    "/picture1": "<img src=1.jpg>",
    "/picture2": "<img src=2.jpg>",
  });
  const { rows, said } = await markdown({ unique: true });
  assert.deepEqual(Object.keys(rows).sort(), [
    "/b",
    "/c1",
    "/d1",
    "/d2",
    "/e",
    "/empty1",
    "/empty2",
    "/picture1",
    "/picture2",
    "/the/tea",
  ]);
  assert.match(said, /left out 5 pages/);
});

test("each cursor resumes after its row, and each chunk has a key of its own", async (t) => {
  const sections = (name) => `<h1>${name}</h1>a<h2>b</h2>c<h2>d</h2>e`;
  const { results } = await crawlOf(t, { "/1": sections(1), "/2": "<p>", "/3": sections(3), "/4": sections(3) });
  for (const [options, count] of [
    [{}, 4],
    [{ chunk: 50 }, 9],
    [{ chunk: 50, unique: true }, 6],
  ]) {
    const all = await collect(markdownRows(results, options));
    assert.equal(new Set(all.map(({ key }) => key)).size, count);
    for (const [at, { cursor }] of all.entries()) {
      assert.deepEqual(await collect(markdownRows(results, { ...options, cursor })), all.slice(at + 1));
    }
  }
});

test("a bad size or selector is refused before anything is read", async () => {
  for (const [options, message] of [
    [{ chunk: Number.NaN }, /--chunk must be a whole number/],
    [{ chunk: 5 }, /20 or more/],
    [{ chunk: 500, to: "notes/" }, /--chunk gives rows, not files/],
    [{ remove: ["a["] }, /"a\[" is not a CSS selector/],
    [{ remove: "" }, /--remove needs/],
  ]) {
    await assert.rejects(exported(undefined, "markdown", options), message);
  }
  await assert.rejects(exported(undefined, "pages", { unique: true }), /--unique applies only/);
});
