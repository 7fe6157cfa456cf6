// How near the Markdown of seven kinds of page is to their main text, by words, as the benchmark WCXB counts.
//   npx tsx bench/content.ts FOLDER     FOLDER has pages/NAME.html.gz, and truth.json with each NAME's url, kind and text
import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { gunzipSync } from "node:zlib";
import { load } from "cheerio";
import markdownIt from "markdown-it";
import { toMarkdown } from "../shared/markdown/markdown.ts";

/** Each kind's pages in the benchmark's development split, by which the total is weighted. */
const KINDS = { article: 793, service: 165, product: 119, collection: 117, forum: 113, listing: 99, documentation: 91 };

/** A quarter of the sites, whose pages are not to be read while writing rules. */
function isHeldOut(url: string): boolean {
  const labels = new URL(url).hostname.split(".");
  const site = labels.slice(/^(?:co|com|org|ac|gov|net)$/.test(labels.at(-2) ?? "") ? -3 : -2).join(".");
  return hash("sha256", site, "buffer").readUInt8(0) % 4 === 0;
}

const wordsIn = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];

function scoreOf(wanted: string[], found: string[]): { recall: number; f1: number } {
  if (wanted.length === 0) return { recall: Number(found.length === 0), f1: Number(found.length === 0) };
  const left = new Map<string, number>();
  for (const word of wanted) left.set(word, (left.get(word) ?? 0) + 1);
  const shared = found.filter((word) => (left.set(word, (left.get(word) ?? 0) - 1).get(word) ?? 0) >= 0).length;
  return { recall: shared / wanted.length, f1: (2 * shared) / (wanted.length + found.length) };
}

const folder = process.argv[2];
if (!folder) throw new Error("name the folder that has truth.json and pages/");
const truth: Record<string, { url: string; kind: string; text: string }> = JSON.parse(
  await readFile(`${folder}/truth.json`, "utf8"),
);
const reader = markdownIt({ html: true });
const scores: { kind: string; heldOut: boolean; recall: number; f1: number }[] = [];
for (const [name, { url, kind, text }] of Object.entries(truth)) {
  const body = gunzipSync(await readFile(`${folder}/pages/${name}.html.gz`));
  const { markdown } = await toMarkdown({ url, contentType: "text/html; charset=utf-8", body });
  const found = load(reader.render(markdown).replace(/<(?:br|td|th|li)\b/g, " $&")).text();
  scores.push({ kind, heldOut: isHeldOut(url), ...scoreOf(wordsIn(text), wordsIn(found)) });
}

const all = Object.values(KINDS).reduce((sum, weight) => sum + weight);
for (const heldOut of [false, true]) {
  const pages = scores.filter((score) => score.heldOut === heldOut);
  const mean = (kind: string, key: "recall" | "f1"): number =>
    pages.filter((page) => page.kind === kind).reduce((sum, page, _, { length }) => sum + page[key] / length, 0);
  const total = (key: "recall" | "f1"): string =>
    Object.entries(KINDS)
      .reduce((sum, [kind, weight]) => sum + (mean(kind, key) * weight) / all, 0)
      .toFixed(3);
  console.log(
    `${pages.length} pages ${heldOut ? "held out" : "in view"}: F1 ${total("f1")}, recall ${total("recall")}`,
  );
  console.log(
    Object.keys(KINDS)
      .map((kind) => `${kind} ${mean(kind, "f1").toFixed(3)}`)
      .join(", "),
  );
}
