// A whole tree, as a browser with scripts off builds it. There are three ways to it, and each leaves to the next what it
// is not sure of: a shortcut for well-nested markup, parse5's tree builder behind our scanner, and parse5 alone.
import type { AnyNode, Document as Root } from "domhandler";
import { BoundedParser, Full, impliedBodies } from "./parser.ts";
import { feedTokens } from "./tokens.ts";

export { MAX_ELEMENTS } from "./parser.ts";

/** Whether this is a `tbody` that the parser added. */
export const isImplied = (node: AnyNode): boolean => impliedBodies.has(node);

export interface Dom {
  /** What cheerio's `load` takes. */
  root: Root;
  warning?: string;
}

/** With `xml`, a tag such as `<script/>` closes itself. */
export function parseDom(text: string, { xml = false } = {}): Dom {
  let parser = new BoundedParser(xml);
  try {
    if (!feedTokens(text, parser)) {
      parser = new BoundedParser(xml);
      parser.tokenizer.write(text, true);
    }
    return { root: parser.document };
  } catch (error) {
    if (!(error instanceof Full)) throw error;
    return { root: parser.document, warning: error.message };
  }
}
