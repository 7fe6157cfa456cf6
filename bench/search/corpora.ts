// The sites that are searched, each with its queries.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { inflateSync } from "node:zlib";
import { debianSite, pagesOf } from "../support/sites.ts";

export interface Corpus {
  folder: string;
  /** Each with the paths of the pages that should come first, if that is known. */
  queries: [query: string, pages: string[]][];
}

const QUERIES = 500;

function sampled(pairs: string[][]): Corpus["queries"] {
  const pages = new Map<string, string[]>();
  for (const [name = "", link = ""] of pairs) pages.set(name, [...(pages.get(name) ?? []), `/${link.split("#")[0]}`]);
  return [...pages].filter((_, at) => at % Math.ceil(pages.size / QUERIES) === 0);
}

/** The names in Sphinx's inventory, but for those of labels, files, parameters and grammar. */
async function python(): Promise<Corpus> {
  const folder = await debianSite("python");
  const inventory = readFileSync(path.join(folder, "objects.inv"));
  const text = inflateSync(inventory.subarray(inventory.indexOf("zlib.\n") + 6)).toString();
  const entries = [...text.matchAll(/^(.+?) (\w+:\S+) -?\d+ (\S*) /gm)];
  const named = entries.filter(([, , kind = ""]) => !/label|std:doc|Param|token/.test(kind));
  return { folder, queries: sampled(named.map(([, name = "", , link = ""]) => [name, link])) };
}

/** The entries of the book's index, which are topics as well as names. */
async function postgresql(): Promise<Corpus> {
  const folder = await debianSite("postgresql");
  const index = readFileSync(path.join(folder, "bookindex.html"), "utf8").replace(
    /\u200b| configuration parameter/g,
    "",
  );
  const pairs = [...index.matchAll(/<dt id="ientry[^>]*>([^<]*), (<a.*?)<\/dt>/g)].flatMap(
    ([, name = "", links = ""]) => [...links.matchAll(/href="([^"]*)"/g)].map(([, link = ""]) => [name, link]),
  );
  return { folder, queries: sampled(pairs) };
}

export const MANUALS = { python, postgresql };

/** Pages of three sections, whose paragraphs are drawn from both manuals. A query is 2 to 9 words of a paragraph. */
export async function generated(count: number, folder: string): Promise<Corpus> {
  const paragraphs: string[] = [];
  for (const site of ["python", "postgresql"] as const) {
    for (const { body } of await pagesOf(await debianSite(site))) {
      const texts = [...body.toString().matchAll(/<p>(.*?)<\/p>/gs)].map(([, html = ""]) =>
        html.replace(/<[^>]*>/g, ""),
      );
      paragraphs.push(...texts.map((text) => text.replace(/\s+/g, " ").trim()).filter((text) => text.length > 200));
    }
  }
  let seed = 1;
  const below = (limit: number): number => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % limit;
  };
  const paragraph = (): string => paragraphs[below(paragraphs.length)] as string;
  function words(length: number): string {
    const all = paragraph()
      .replace(/&#?\w+;|["“”]/g, " ")
      .split(/ +/);
    const start = below(Math.max(1, all.length - length));
    return all.slice(start, start + length).join(" ");
  }
  const nameOf = (page: number): string => (page ? `${page}.html` : "index.html");
  mkdirSync(folder, { recursive: true });
  for (let page = 0; page < count; page++) {
    const children = Array.from({ length: 50 }, (_, at) => 50 * page + at + 1).filter((child) => child < count);
    const links = children.map((child) => `<a href="${nameOf(child)}">${child}</a>`).join(" ");
    // The reference makes the vocabulary grow with the site, as a real one's does.
    const title = `${words(4)} REF${below(10 ** 9).toString(36)}`;
    const sections = [1, 2, 3].map(
      (at) => `<h2 id="s${at}">${words(3)}</h2><p>${paragraph()}</p><p>${paragraph()}</p>`,
    );
    const head = `<!doctype html><html lang="en"><meta charset="utf-8"><title>${title}</title>`;
    writeFileSync(
      path.join(folder, nameOf(page)),
      `${head}<body><nav>${links}</nav><main><h1>${title}</h1>${sections.join("")}</main>`,
    );
  }
  return { folder, queries: Array.from({ length: 200 }, (_, at) => [words(2 + (at % 8)), []]) };
}
