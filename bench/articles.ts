// How near the Markdown of news and blog pages is to the article's text as people marked it.
//   npx tsx bench/articles.ts FOLDER     a checkout of github.com/scrapinghub/article-extraction-benchmark
import { readFile } from "node:fs/promises";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { Readability } from "@mozilla/readability";
import { load } from "cheerio";
import { parseHTML } from "linkedom";
import markdownIt from "markdown-it";
import { toMarkdown } from "../shared/markdown/markdown.ts";

const RUN = 4;
const CJK = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}]";
const WORD = new RegExp(`${CJK}|(?:(?!${CJK})[\\p{L}\\p{N}_])+`, "gu");

/** How often each run of words occurs. */
function runsIn(text: string): Map<string, number> {
  const words = text.match(WORD) ?? [];
  const counts = new Map<string, number>();
  for (let end = RUN; end <= words.length; end++) {
    const run = words.slice(end - RUN, end).join(" ");
    counts.set(run, (counts.get(run) ?? 0) + 1);
  }
  return counts;
}

const total = (numbers: Iterable<number>): number => [...numbers].reduce((sum, number) => sum + number, 0);
const textOf = (html: string): string => load(html.replace(/<(?:br|td|th|li|p|div|h\d)\b/g, " $&")).text();

const folder = process.argv[2];
if (!folder) throw new Error("name the folder that has ground-truth.json and html/");
const truth: Record<string, { articleBody: string }> = JSON.parse(
  await readFile(path.join(folder, "ground-truth.json"), "utf8"),
);

const reader = markdownIt({ html: true });
const extractors: Record<string, (body: Buffer) => Promise<string>> = {
  Orbweaver: async (body) => {
    const { markdown } = await toMarkdown({ url: "http://site.test/", contentType: "text/html; charset=utf-8", body });
    return reader.render(markdown);
  },
  Readability: async (body) => new Readability(parseHTML(body.toString()).document).parse()?.content ?? "",
};

const rows = [];
for (const [extractor, extract] of Object.entries(extractors)) {
  const [precisions, recalls]: number[][] = [[], []];
  for (const [name, { articleBody }] of Object.entries(truth)) {
    const body = gunzipSync(await readFile(path.join(folder, "html", `${name}.html.gz`)));
    const [wanted, found] = [runsIn(articleBody), runsIn(textOf(await extract(body)))];
    const shared = total([...wanted].map(([run, count]) => Math.min(count, found.get(run) ?? 0)));
    precisions.push(shared / (total(found.values()) || 1));
    recalls.push(shared / (total(wanted.values()) || 1));
  }
  const [precision, recall] = [total(precisions) / precisions.length, total(recalls) / recalls.length];
  const f1 = (2 * precision * recall) / (precision + recall);
  rows.push({ extractor, precision: precision.toFixed(3), recall: recall.toFixed(3), F1: f1.toFixed(3) });
}
console.log(`${Object.keys(truth).length} pages`);
console.table(rows);
