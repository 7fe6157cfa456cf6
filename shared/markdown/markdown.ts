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
import { bodyOf, mainContent } from "./main/content.ts";
import { takeDialogs } from "./main/dialogs.ts";
import { marksIn } from "./main/template.ts";

/** The rest of a page is left out, since its tree takes dozens of times its size in memory. */
export const MAX_MARKDOWN_SOURCE = 16_000_000;

export interface MarkdownOptions {
  /** What to keep, in place of the main content. */
  select?: string;
  /** What to take away first. */
  remove?: string[];
  encoding?: string;
  /** What most pages of the site have, from `templateOf`. */
  template?: number[];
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

type Inspect = (root: Root, base: string) => void;

/** A page's tree as a reader can see it, with what the page says of itself and what the user has selected. */
function opened(document: Document, options: MarkdownOptions, inspect?: Inspect) {
  const { text, charset, xml, base, asBuilt } = new Page(document, options.encoding, { decoded: true });
  const cut = text.length > MAX_MARKDOWN_SOURCE ? `only the first ${MAX_MARKDOWN_SOURCE} characters were read` : "";
  const { root, warning = cut } = parseDom(text.slice(0, MAX_MARKDOWN_SOURCE), { xml });
  // A drawing gives no text, and the attributes of its parts are long.
  const served = descendants(root, ({ name }) => name !== "svg");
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
  const remains = chosen && new Set(descendants(root));
  unfold(left);
  retag(left);
  mendGenerated(left);

  const content = chosen?.filter((element) => remains?.has(element));
  const dialogs = asBuilt && !content ? takeDialogs(root) : [];
  return { root, content, dialogs, title, claims, warning, source: { base, charset, typesets: typesets(served) } };
}

/** What `templateOf` needs to know of a page. */
export function marksOf(document: Document, options: MarkdownOptions = {}): number[] {
  const body = bodyOf(opened(document, options).root);
  return body ? marksIn(body) : [];
}

/**
 * An HTML page's main content, or what `select` matches, as GitHub-flavoured Markdown.
 * `inspect` sees the whole tree, less what `remove` names, before the conversion takes it apart.
 */
export async function toMarkdown(
  document: Document,
  options: MarkdownOptions = {},
  inspect?: Inspect,
): Promise<Converted> {
  const { root, content, dialogs, title, claims, warning, source } = opened(document, options, inspect);
  const page = { url: document.url, title, claims, template: options.template };
  const blocks = blocksOf(content ?? [...mainContent(root, page), ...dialogs], source);
  // A rule at either end parted the content from what has gone.
  const isText = ({ type }: { type: string }): boolean => type !== "thematicBreak";
  const markdown = writeBlocks(blocks.slice(Math.max(0, blocks.findIndex(isText)), blocks.findLastIndex(isText) + 1));
  return { ...(title && { title }), markdown, ...metadataOf(claims, source.base), ...(warning && { warning }) };
}
