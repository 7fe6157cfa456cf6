// A whole tree, as a browser with scripts off builds it. There are three ways to it, and each leaves to the next what it
// is not sure of: a shortcut for well-nested markup, parse5's tree builder behind our scanner, and parse5 alone.
import type { AnyNode, Document as Root } from "domhandler";
import { buildExactly } from "./built.ts";
import { hasVeiledEmails, unveilEmails } from "./emails.ts";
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

/**
 * With `xml`, a tag such as `<script/>` closes itself. With `asBuilt`, the text is a stored DOM.
 * A CDN's stand-ins for e-mail addresses are turned back.
 */
export function parseDom(text: string, { xml = false, asBuilt = false } = {}): Dom {
  const dom = build(text, xml, asBuilt);
  if (hasVeiledEmails(text)) unveilEmails(dom.root);
  return dom;
}

function build(text: string, xml: boolean, asBuilt: boolean): Dom {
  let parser = new BoundedParser(xml);
  try {
    if (asBuilt) buildExactly(text, parser);
    else if (!feedTokens(text, parser)) {
      parser = new BoundedParser(xml);
      parser.tokenizer.write(text, true);
    }
    return { root: parser.document };
  } catch (error) {
    if (!(error instanceof Full)) throw error;
    return { root: parser.document, warning: error.message };
  }
}
