import type { Element } from "domhandler";
import type { BlockContent } from "mdast";
import { gfmTableToMarkdown } from "mdast-util-gfm-table";
import { defaultHandlers, type Options, toMarkdown } from "mdast-util-to-markdown";
import { blocksOf } from "./blocks.ts";

/** Text that starts with a letter, and has no sign that could be markup further on in a line. */
const PLAIN = /^\p{L}[^\t\r\n!#&*<[\\\]_`~|]*(?<! )$/u;

const STYLE: Options = {
  bullet: "-",
  rule: "-",
  resourceLink: true,
  // Two of them would strike text through.
  unsafe: [{ character: "~", after: "~", inConstruct: "phrasing" }],
  handlers: {
    // Most text is plain, and trying each rule on it takes a tenth of a conversion.
    text: (node, parent, state, info) =>
      PLAIN.test(node.value) ? node.value : defaultHandlers.text(node, parent, state, info),
    // Only an entity's ampersand needs its backslash. With one in every query, a URL could not be copied.
    root(node, parent, state, info) {
      state.unsafe = state.unsafe.map((rule) => (rule.character === "&" ? { ...rule, after: "#?\\w{1,40};" } : rule));
      return defaultHandlers.root(node, parent, state, info);
    },
  },
  extensions: [gfmTableToMarkdown({ tablePipeAlign: false })],
};

export const writeBlocks = (children: BlockContent[]): string => toMarkdown({ type: "root", children }, STYLE);

/** All of one element, with no line feed at the end. The tree is left as it is. */
export const elementMarkdown = (element: Element, page: { base: string; charset: string }): string =>
  writeBlocks(blocksOf([element], page)).trimEnd();
