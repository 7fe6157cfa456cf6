import type { Element, Document as Root } from "domhandler";
import { messageOf, UsageError } from "../errors.ts";
import { Page } from "../html/page.ts";
import { select } from "../html/selectors/select.ts";
import { cleanTitle } from "../html/syntax/title.ts";
import { parseDom } from "../html/tree/dom.ts";
import type { Document } from "../web/types.ts";
import { assemble } from "./blocks/assemble.ts";
import { blocksOf } from "./blocks/blocks.ts";
import { mendGenerated } from "./blocks/generators.ts";
import { typesets } from "./blocks/math.ts";
import { claimsOf, type Metadata, metadataOf, titleElement } from "./blocks/metadata.ts";
import { descendants, outermost, removeAll, textOf } from "./blocks/nodes.ts";
import { retag } from "./blocks/retag.ts";
import { unfold } from "./blocks/unfold.ts";
import { writeBlocks } from "./blocks/write.ts";
import { mainContent } from "./main/content.ts";

/** The rest of a page is left out, since its tree takes dozens of times its size in memory. */
export const MAX_MARKDOWN_SOURCE = 16_000_000;

export interface MarkdownOptions {
  /** What to keep, in place of the main content. */
  select?: string;
  /** What to take away first. */
  remove?: string[];
  encoding?: string;
}

export interface Converted extends Metadata {
  title?: string;
  markdown: string;
  /** Names a limit that cut it. */
  warning?: string;
}

/** The outermost matches, so that nothing comes out twice. */
function selected(root: Root, selector: string): Element[] {
  let matches: Set<Element>;
  try {
    matches = new Set(select(selector, root));
  } catch (error) {
    throw new UsageError(`${JSON.stringify(selector)} is not a CSS selector: ${messageOf(error)}`);
  }
  return outermost(root, (element) => matches.has(element));
}

/**
 * An HTML page's main content, or what `select` matches, as GitHub-flavoured Markdown.
 * `inspect` sees the whole tree, less what `remove` names, before the conversion takes it apart.
 */
export async function toMarkdown(
  document: Document,
  options: MarkdownOptions = {},
  inspect?: (root: Root, base: string) => void,
): Promise<Converted> {
  const { text, charset, xml, base } = new Page(document, options.encoding, { decoded: true });
  const cut = text.length > MAX_MARKDOWN_SOURCE ? `only the first ${MAX_MARKDOWN_SOURCE} characters were read` : "";
  const { root, warning = cut } = parseDom(text.slice(0, MAX_MARKDOWN_SOURCE), { xml });
  const served = descendants(root);
  const head = titleElement(served);
  const title = head && cleanTitle(textOf(head));
  const claims = claimsOf(served);

  // The user's selectors see the page as a browser's inspector shows it.
  const elements = assemble(root, served);
  const unwanted = (options.remove ?? []).flatMap((selector) => selected(root, selector));
  const chosen = options.select ? selected(root, options.select) : undefined;
  removeAll(unwanted);
  inspect?.(root, base);
  const left = options.remove?.length ? descendants(root) : elements;
  unfold(left);
  retag(left);
  mendGenerated(left);

  const remains = chosen && new Set(left);
  const content = chosen?.filter((element) => remains?.has(element)) ?? mainContent(root, { url: base, title, claims });
  const blocks = blocksOf(content, { base, charset, typesets: typesets(served) });
  // A rule at either end parted the content from what has gone.
  const isText = ({ type }: { type: string }): boolean => type !== "thematicBreak";
  const markdown = writeBlocks(blocks.slice(Math.max(0, blocks.findIndex(isText)), blocks.findLastIndex(isText) + 1));
  return { ...(title && { title }), markdown, ...metadataOf(claims, base), ...(warning && { warning }) };
}
