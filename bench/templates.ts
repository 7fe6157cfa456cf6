// Whether a site's menus still go when its pages have no landmarks, classes or ids: by one page alone, and with the
// template that a sample of the site gives.
import { load } from "cheerio";
import markdownIt from "markdown-it";
import { marksOf, toMarkdown } from "../shared/markdown/markdown.ts";
import { SAMPLE_PAGES, templateOf } from "../shared/markdown/sample.ts";
import { debianSite, pagesOf, type SiteName } from "./support/sites.ts";
import { dokuWiki, mediaWiki, type Wiki } from "./support/wikis.ts";

type Page = { url: string; contentType: string; body: Buffer };

const MOST_PAGES = 100;
const WIKI_PAGES = 2 * SAMPLE_PAGES;

async function manual(name: SiteName): Promise<Page[]> {
  const pages = await pagesOf(await debianSite(name));
  return pages.filter((_, at) => at % Math.ceil(pages.length / MOST_PAGES) === 0);
}

/** Filled with paragraphs of PostgreSQL's manual, from one to eight a page. */
async function wiki(open: () => Promise<Wiki>): Promise<Page[]> {
  const sources = await manual("postgresql");
  const site = await open();
  const pages: Page[] = [];
  try {
    for (const [at, source] of sources.slice(0, WIKI_PAGES).entries()) {
      const $ = load(source.body);
      const paragraphs = [...$("p").slice(0, 1 + (at % 8))].map((p) => $(p).text().replace(/\s+/g, " ").trim());
      const url = await site.edit(`page${at}`, `Page ${at}.\n\n${paragraphs.join("\n\n")}`);
      pages.push({ url, contentType: "text/html", body: Buffer.from(await (await fetch(url)).arrayBuffer()) });
    }
  } finally {
    await site.close();
  }
  return pages;
}

/** Where each generator puts its content. The converter is not told. */
const SITES: [name: string, content: string, pages: () => Promise<Page[]>][] = [
  ["Python", "div.body", () => manual("python")],
  ["PostgreSQL", "body > div:not(.navheader, .navfooter)", () => manual("postgresql")],
  ["handbook", "body > div:not(#banner)", () => manual("handbook")],
  ["DokuWiki", "div.page", () => wiki(dokuWiki)],
  ["MediaWiki", "#firstHeading, .mw-parser-output", () => wiki(mediaWiki)],
];

function stripped(page: Page): Page {
  const $ = load(page.body.toString());
  $("meta[name=generator]").remove();
  for (const element of $("main, nav, header, footer, aside, article, section")) element.name = "div";
  for (const name of ["class", "id", "role"]) $(`[${name}]`).removeAttr(name);
  return { ...page, contentType: "text/html; charset=utf-8", body: Buffer.from($.html()) };
}

const reader = markdownIt({ html: true });
const lettersOf = (text: string): string[] => text.match(/\p{L}/gu) ?? [];

/** The share of the Markdown's letters that are content, and the share of the content's that it has. */
function scoreOf(markdown: string, content: string[]): [number, number] {
  const wanted = new Map<string, number>();
  for (const letter of content) wanted.set(letter, (wanted.get(letter) ?? 0) + 1);
  const found = lettersOf(load(reader.render(markdown)).text());
  const shared = found.filter((letter) => (wanted.set(letter, (wanted.get(letter) ?? 0) - 1).get(letter) ?? 0) >= 0);
  return [shared.length / (found.length || 1), shared.length / (content.length || 1)];
}

const mean = (numbers: number[]): string => (numbers.reduce((sum, one) => sum + one, 0) / numbers.length).toFixed(3);

const rows = [];
for (const [site, content, open] of SITES) {
  const served = await open();
  const pages = served.map(stripped);
  // Two samples with no page in common are the worst that two nights can differ.
  const step = Math.floor(pages.length / SAMPLE_PAGES);
  const [template, other] = [0, 1].map((start) =>
    templateOf(
      pages
        .filter((_, at) => at % step === start)
        .slice(0, SAMPLE_PAGES)
        .map((page) => marksOf(page)),
    ),
  );
  const [alone, helped]: [number, number][][] = [[], []];
  let flickers = 0;
  for (const [at, page] of pages.entries()) {
    const $ = load(served[at]?.body.toString() ?? "");
    $("script, style").remove();
    const letters = lettersOf($(content).text());
    const { markdown } = await toMarkdown(page, { template });
    alone.push(scoreOf((await toMarkdown(page)).markdown, letters));
    helped.push(scoreOf(markdown, letters));
    if ((await toMarkdown(page, { template: other })).markdown !== markdown) flickers++;
  }
  const both = (scores: [number, number][]): string =>
    [0, 1].map((at) => mean(scores.map((one) => one[at]))).join(", ");
  rows.push({
    site,
    pages: pages.length,
    "alone: precision, recall": both(alone),
    "with the template": both(helped),
    "differ by the sample": flickers,
  });
}
console.table(rows);
