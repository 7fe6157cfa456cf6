import type { Element, Document as Root } from "domhandler";
import { html } from "parse5";
import { messageOf, UsageError } from "../errors.ts";
import { decodeText, isXhtml } from "../web/charset.ts";
import type { Document } from "../web/types.ts";
import { parseDom } from "./dom.ts";
import { blocksOf } from "./markdown/blocks.ts";
import { mainContent } from "./markdown/content.ts";
import { descendants, textOf } from "./markdown/nodes.ts";
import { writeBlocks } from "./markdown/write.ts";
import { baseUrl } from "./references.ts";
import { cleanTitle } from "./title.ts";

/** The rest of a page is left out, since its tree takes dozens of times its size in memory. */
export const MAX_MARKDOWN_SOURCE = 16_000_000;

/** The outermost matches, so that nothing comes out twice. */
async function selected(root: Root, selector: string): Promise<Element[]> {
  const { load } = await import("cheerio/slim");
  let matches: Set<Element>;
  try {
    matches = new Set(load(root).root().find(selector));
  } catch (error) {
    throw new UsageError(`${JSON.stringify(selector)} is not a CSS selector: ${messageOf(error)}`);
  }
  return descendants(root, (element) => !matches.has(element)).filter((element) => matches.has(element));
}

/** A page's main content, or what `select` matches, as GitHub-flavoured Markdown. `warning` names a limit that cut it. */
export async function toMarkdown(
  document: Document,
  options: { select?: string; encoding?: string } = {},
): Promise<{ title?: string; markdown: string; warning?: string }> {
  const { text, charset } = decodeText(document, options.encoding);
  const cut = text.length > MAX_MARKDOWN_SOURCE ? `only the first ${MAX_MARKDOWN_SOURCE} characters were read` : "";
  const { root, warning = cut } = parseDom(text.slice(0, MAX_MARKDOWN_SOURCE), { xml: isXhtml(document) });
  const elements = descendants(root).filter((element) => element.namespace === html.NS.HTML);
  const titleElement = elements.find(({ name }) => name === "title");
  const title = titleElement && cleanTitle(textOf(titleElement));
  const href = elements.find(({ name, attribs }) => name === "base" && "href" in attribs)?.attribs.href;

  const content = options.select ? await selected(root, options.select) : mainContent(root);
  const children = blocksOf(content, { base: baseUrl(document.url, href, charset), charset });
  return { ...(title && { title }), markdown: writeBlocks(children), ...(warning && { warning }) };
}
