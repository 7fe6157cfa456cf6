// How many code blocks and tables of real pages come through as Markdown, by a reader that we did not write.
import { type CheerioAPI, load } from "cheerio";
import markdownIt from "markdown-it";
import { toMarkdown } from "../shared/markdown/markdown.ts";
import { debianSite, pagesOf, type SiteName } from "./support/sites.ts";

/** Where each site's generator puts its content, and words that only its furniture has. The converter is told neither. */
const SITES: { name: SiteName; content: string; furniture: RegExp }[] = [
  { name: "python", content: "div.body", furniture: /Previous topic|Show Source|Please donate/ },
  { name: "postgresql", content: "body > div:not(.navheader, .navfooter)", furniture: /\[(Prev|Next|Home)\]\(/ },
  { name: "handbook", content: "body > div:not(#banner)", furniture: /上一页|下一页|Download the ebook|Product Site/ },
];

const reader = markdownIt({ html: true });
const squeezed = (text: string): string => text.replace(/[\s•↓¶]+/g, "");
const codeOf = (text: string): string => text.replace(/^\s*\n/, "").trimEnd();

/** Each one found is used up, so that two equal blocks need two in the Markdown. */
function taken(pool: string[], wanted: string): boolean {
  const at = pool.indexOf(wanted);
  return at >= 0 && pool.splice(at, 1).length > 0;
}

/** The text of each cell of each row, leaving out the blocks and list numbers that a Markdown cell cannot hold. */
function rowsOf($: CheerioAPI, table: Parameters<CheerioAPI>[0]): string[] {
  const rows = $(table).children().children("tr").clone();
  rows.find("table").remove();
  rows
    .find("pre")
    .filter((_, pre) => codeOf($(pre).text()).includes("\n"))
    .remove();
  const cells = rows.toArray().map((row) =>
    $(row)
      .children()
      .toArray()
      .map((cell) => squeezed($(cell).text()).replace(/[\^_()[\]]/g, "")),
  );
  return cells.map((texts) => texts.filter(Boolean).join("\t")).filter(Boolean);
}

/** Counted without regard to order, since a table's blocks may move. */
function lettersLost(before: string, after: string): number {
  const counts = new Int32Array(0x10000);
  for (let at = 0; at < before.length; at++) counts[before.charCodeAt(at)]++;
  for (let at = 0; at < after.length; at++) counts[after.charCodeAt(at)]--;
  return counts.reduce(
    (sum, left, code) => (left > 0 && /\p{L}/u.test(String.fromCharCode(code)) ? sum + left : sum),
    0,
  );
}

const share = (kept: number, all: number): string => `${kept} of ${all} (${((100 * kept) / all).toFixed(1)}%)`;

const results = [];
for (const { name, content, furniture } of SITES) {
  const pages = await pagesOf(await debianSite(name));
  const count = { code: 0, fenced: 0, inCell: 0, tables: 0, whole: 0, furnished: 0, letters: 0, lostLetters: 0, ms: 0 };
  for (const page of pages) {
    const started = performance.now();
    const { markdown } = await toMarkdown(page);
    count.ms += performance.now() - started;
    if (furniture.test(markdown)) count.furnished++;

    const [before, after] = [load(page.body.toString()), load(reader.render(markdown))];
    before("script, style").remove();
    const texts = (selector: string): string[] =>
      after(selector)
        .toArray()
        .map((node) => codeOf(after(node).text()));
    const [fences, spans] = [texts("pre"), texts("td code, th code")];
    before("pre br").replaceWith("\n");
    const lostLetters = lettersLost(before(content).text(), after.text());
    count.letters += lettersLost(before(content).text(), "");
    count.lostLetters += lostLetters;
    if (lostLetters > 50) console.error(`${lostLetters} letters lost: ${page.url}`);
    for (const pre of before(content).find("pre")) {
      const code = codeOf(before(pre).text());
      if (!code) continue;
      count.code++;
      if (taken(fences, code)) count.fenced++;
      else if (before(pre).closest("table").length > 0 && taken(spans, code.trim())) count.inCell++;
      else console.error(`code block lost: ${page.url}: ${JSON.stringify(code.slice(0, 60))}`);
    }
    const rows = rowsOf(after, "table");
    for (const table of before(content).find("table")) {
      const wanted = rowsOf(before, table);
      if (wanted.length === 0) continue;
      count.tables++;
      const lost = wanted.find((row) => !taken(rows, row));
      if (lost === undefined) count.whole++;
      else console.error(`table lost: ${page.url}: ${JSON.stringify(lost.slice(0, 60))}`);
    }
  }
  if (count.fenced + count.inCell < count.code || count.whole < count.tables) process.exitCode = 1;
  results.push({
    site: name,
    pages: pages.length,
    "code blocks": share(count.fenced + count.inCell, count.code),
    "of them in cells": count.inCell,
    tables: share(count.whole, count.tables),
    letters: `${(100 - (100 * count.lostLetters) / count.letters).toFixed(2)}%`,
    "pages with furniture": count.furnished,
    "ms a page": Math.round(count.ms / pages.length),
  });
}
console.table(results);
