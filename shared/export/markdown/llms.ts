// llms.txt, a list of a site's pages as llmstxt.org describes it, and llms-full.txt, which has all their text.
import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import path from "node:path";
import type { Results, StoredPage } from "../../crawl/read/results.ts";
import { unescaped } from "../../web/legible.ts";
import { isContent } from "../common/bodies.ts";
import { writeFile } from "../disk/output.ts";
import { type MarkdownOptions, type MarkdownRow, markdownRows } from "./markdown.ts";

const MAX_NOTE = 300;
const TOP_SECTION = "Pages";

type Page = StoredPage & { cursor: string; section: string };

/** One line, in which a site's text is no markup. */
const inline = (text: string): string =>
  text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .replace(/[\\[\]<`*]/g, "\\$&");
const nameOf = ({ title, url }: MarkdownRow): string => inline(title?.trim() || unescaped(url));
const compare = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** A section is a folder, just below the deepest that all pages share. The order is the same in every crawl. */
async function inSections(results: Results): Promise<Page[]> {
  const pages: Page[] = [];
  for await (const page of results.pages()) if (isContent(page)) pages.push({ ...page, section: "" });
  const foldersOf = ({ record }: Page): string[] => (record.url.split(/[?#]/, 1)[0] as string).split("/").slice(2, -1);
  const first = pages[0] ? foldersOf(pages[0]) : [];
  let shared = first.length;
  for (const page of pages) {
    const folders = foldersOf(page);
    const differs = first.findIndex((name, at) => name !== folders[at]);
    if (differs >= 0) shared = Math.min(shared, differs);
  }
  for (const page of pages) page.section = foldersOf(page)[shared] ?? "";
  const rank = ({ role }: Page): number => (role === "seed" ? 0 : 1);
  // The seed comes first, since it names the site.
  const top = pages.sort((a, b) => rank(a) - rank(b) || compare(a.key, b.key))[0]?.section;
  return pages.sort((a, b) => Number(b.section === top) - Number(a.section === top) || compare(a.section, b.section));
}

export const llmsFiles = (folder: string): [list: string, full: string] => [
  path.join(folder, "llms.txt"),
  path.join(folder, "llms-full.txt"),
];

/** The pages that an earlier export listed. */
export async function* listedIn(file: string): AsyncGenerator<{ url: string; title: string }> {
  const text = await readFile(file, "utf8").catch(() => "");
  for (const [, name = "", url = ""] of text.matchAll(/^- \[((?:\\.|[^\\\]\n])*)\]\((\S+?)\)/gm))
    yield { url: url.replaceAll("%28", "(").replaceAll("%29", ")"), title: name.replace(/\\(.)/g, "$1") };
}

/** Returns the number of pages. `check` may refuse, just before the files are replaced. */
export async function writeLlms(
  results: Results,
  folder: string,
  options: MarkdownOptions & { check(): Promise<void> },
): Promise<number> {
  const pages = await inSections(results);
  async function* sorted(): AsyncGenerator<Page> {
    yield* pages;
  }
  const list: string[] = [];
  const seen = new Set<string>();
  let home: MarkdownRow | undefined;
  async function* texts(): AsyncGenerator<string> {
    let section: string | undefined;
    for await (const { row, page } of markdownRows({ ...results, pages: sorted }, options)) {
      const { url, title, description, markdown, sha256 } = row;
      // As `/` and `/index.html` are.
      const same = hash("sha1", `${sha256} ${title}`, "base64");
      if (seen.has(same)) continue;
      seen.add(same);
      home ??= row;
      if (section !== (page as Page).section) {
        section = (page as Page).section;
        list.push(`\n## ${inline(unescaped(section)) || TOP_SECTION}\n\n`);
      }
      // Many sites give every page the home page's description.
      const note =
        description && description !== home.description
          ? `: ${inline([...description].slice(0, MAX_NOTE).join(""))}`
          : "";
      list.push(`- [${nameOf(row)}](${url.replaceAll("(", "%28").replaceAll(")", "%29")})${note}\n`);
      const heading = markdown.startsWith("# ") ? (markdown.split("\n", 1)[0] as string) : undefined;
      const rest = markdown.slice(heading?.length).replace(/^\n+/, "").trimEnd();
      yield `${seen.size > 1 ? "\n---\n\n" : ""}${heading ?? `# ${nameOf(row)}`}\n\nSource: ${url}\n${rest && `\n${rest}\n`}`;
    }
    await options.check();
  }
  const [listFile, fullFile] = llmsFiles(folder);
  await writeFile(fullFile, texts());
  const summary = home?.description ? `\n> ${inline(home.description)}\n` : "";
  await writeFile(listFile, [`# ${home ? nameOf(home) : results.crawl.id}\n${summary}${list.join("")}`]);
  return seen.size;
}
