import type { Results, StoredPage } from "../crawl/read/results.ts";
import { messageOf } from "../errors.ts";
import { toMarkdown } from "../extract/markdown.ts";
import { isHtml } from "../web/charset.ts";
import { counted } from "../words.ts";
import { isContent, responsesOf } from "./bodies.ts";
import type { NamedFile } from "./disk/folder.ts";
import { partsOfUrl } from "./names.ts";
import type { Table, TableRow } from "./tables/table.ts";

export interface MarkdownOptions {
  select?: string;
  wanted(page: StoredPage): boolean;
  notice(text: string): void;
}

interface Article {
  page: StoredPage;
  title: string | null;
  markdown: string;
}

/** Rejects a bad selector before any page is read. */
export async function checkSelector(select: string): Promise<void> {
  await toMarkdown({ url: "http://localhost/", contentType: "text/html", body: Buffer.from("<p>text") }, { select });
}

async function* articles(results: Results, { select, wanted, notice }: MarkdownOptions): AsyncGenerator<Article> {
  let [empty, unreadable, example] = [0, 0, ""];
  for await (const { page, document } of responsesOf(results, (page) => isContent(page) && wanted(page))) {
    if (!isHtml(document)) continue;
    const article = await toMarkdown(document, { select, encoding: results.spec.encoding }).catch((error) => {
      unreadable++;
      example ||= `${document.url}: ${messageOf(error)}`;
    });
    if (!article) continue;
    if (article.markdown === "") empty++;
    if (article.warning) notice(`${document.url}: ${article.warning}`);
    yield { page, title: article.title ?? null, markdown: article.markdown };
  }
  if (empty) notice(`${counted(empty, "page")} had no text${select ? ` in "${select}"` : ""}.`);
  if (unreadable) notice(`Left out ${counted(unreadable, "page")} that could not be converted, first ${example}`);
}

export function markdownTable(results: Results, options: MarkdownOptions): Table {
  async function* rows(): AsyncGenerator<TableRow> {
    for await (const { page, title, markdown } of articles(results, options)) {
      yield { json: JSON.stringify({ url: page.record.url, title, markdown }), key: page.key };
    }
  }
  return { columns: ["url", "title", "markdown"], rows: rows() };
}

/** A JSON string is a YAML one, but for a few characters that YAML forbids or takes for line breaks. */
const yamlText = (text: string | null): string =>
  JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029\ufffe\uffff]/g, " ");

export async function* markdownFiles(results: Results, options: MarkdownOptions): AsyncGenerator<NamedFile> {
  for await (const { page, title, markdown } of articles(results, options)) {
    const { url, fetchedAt = null } = page.record;
    const front = Object.entries({ url, title, fetchedAt }).map(([name, text]) => `${name}: ${yamlText(text)}\n`);
    yield {
      parts: partsOfUrl(url, (own) => (/^\.x?html?$/i.test(own) ? ".md" : `${own}.md`)),
      key: page.key,
      data: `---\n${front.join("")}---\n\n${markdown.trimEnd()}\n`,
    };
  }
}
