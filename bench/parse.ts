// Time to read a page against its size, on ordinary and on hostile markup, and the scanner's speed on a real site.
import { Tokenizer } from "htmlparser2";
import { scanHtml } from "../shared/html/scan/links.ts";
import { toMarkdown } from "../shared/markdown/markdown.ts";
import { readSitemap } from "../shared/web/sitemap.ts";
import type { Document } from "../shared/web/types.ts";
import { debianSite, pagesOf } from "./support/sites.ts";

const SMALL = 100_000;
/** Ten times the size takes about 10 times as long if time is linear, and 100 times if it is quadratic. */
const MAX_GROWTH = 30;
/** A shorter run escapes the garbage collector, and is no fair base for a longer one. */
const FLOOR_MS = 10;

/** A start, and a unit to repeat, in which `@` is a running number. */
const SHAPES: Record<string, [string, string]> = {
  ordinary: ["", '<h2>Part @</h2><p class="text">Some <b>words</b> &amp; <a href="/page/@#top">a link</a>.</p>'],
  "nested div": ["", "<div>"],
  "nested lists": ["", "<ul><li>x"],
  "nested tables": ["", "<table><tr><td>x"],
  "nested svg, stray end tags": ["", "<svg><g></x>"],
  "unclosed formatting": ["", "<b id=@>x"],
  "misnested formatting": ["", "<b><p>x</b>"],
  "formatting closed around a long block": ["<b><div>", "<i>x</i>"],
  "text astray in a table": ["<table>", "<i>x</i>y"],
  "one long table": ["<table>", "<tr><td>@<td>x"],
  "one long list": ["<ol>", "<li>@"],
  "one long paragraph": ["<p>", "*_[ <i>x</i> "],
  "one tag's attributes": ["<a ", "a@=1 "],
  "tidy tags that end badly": ["", `<p${' a="<p>"'.repeat(20)} b>`],
  "unclosed quote": ['<a href="', "<a href=x>"],
  "unclosed comments": ["", "<!-- - "],
  "unclosed script": ["<script>", "<!--<script></scrip"],
  "unclosed title": ["<title>", " &amp"],
  "white space": ["<pre>x", " \n"],
  "one srcset": ['<img srcset="', "a@ 1x, "],
  "one sitemap": ["<urlset>", "<url><loc>/@</loc></url>"],
};

const READERS: Record<string, (document: Document) => unknown> = {
  links: (document) => scanHtml(document, { images: true }),
  markdown: (document) => toMarkdown(document),
  sitemap: (document) => readSitemap(document, { text: true }),
};

function pageOf(shape: string, size: number): Document {
  let [text, unit] = SHAPES[shape] as [string, string];
  for (let n = 0; text.length < size; n++) text += unit.replaceAll("@", String(n));
  if (!shape.startsWith("unclosed")) text += '"></b>';
  return { url: "http://site.test/", contentType: "text/html", body: Buffer.from(text) };
}

/** CPU time, the least of three runs. */
async function milliseconds(work: () => unknown): Promise<number> {
  let least = Infinity;
  for (let run = 0; run < 3; run++) {
    const before = process.cpuUsage();
    await work();
    const { user, system } = process.cpuUsage(before);
    least = Math.min(least, (user + system) / 1000);
  }
  return least;
}

const table: Record<string, Record<string, string>> = {};
for (const shape of Object.keys(SHAPES)) {
  const [small, large] = [pageOf(shape, SMALL), pageOf(shape, SMALL * 10)];
  const row: Record<string, string> = {};
  for (const name of shape === "one sitemap" ? ["sitemap"] : ["links", "markdown"]) {
    const [slow, quick] = [
      await milliseconds(() => READERS[name]?.(large)),
      await milliseconds(() => READERS[name]?.(small)),
    ];
    const isLinear = slow <= Math.max(quick, FLOOR_MS) * MAX_GROWTH;
    if (!isLinear) process.exitCode = 1;
    row[name] = `${quick.toFixed(1)} → ${slow.toFixed(1)}${isLinear ? "" : " NOT LINEAR"}`;
  }
  table[shape] = row;
}
console.log("CPU milliseconds for 100 kB → 1 MB");
console.table(table);

const pages = await pagesOf(await debianSite("python"));
const megabytes = pages.reduce((sum, page) => sum + page.body.length, 0) / 1e6;
const ignore = (): void => {};
const events =
  "attribdata attribentity attribend attribname cdata closetag comment declaration end opentagend opentagname processinginstruction selfclosingtag text textentity";
const callbacks = Object.fromEntries(events.split(" ").map((event) => [`on${event}`, ignore]));
for (const [name, read] of Object.entries({
  "scanHtml, with URLs resolved": (page: Document) => scanHtml(page, { images: true }),
  "htmlparser2's Tokenizer, keeping nothing": (page: Document) =>
    new Tokenizer({}, callbacks as never).write(page.body.toString("latin1")),
})) {
  const time = await milliseconds(() => pages.forEach(read));
  console.log(`${name}: ${time.toFixed(0)} ms for Python's ${megabytes.toFixed(0)} MB`);
}
