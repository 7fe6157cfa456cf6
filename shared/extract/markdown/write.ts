import type { Element } from "domhandler";
import type { BlockContent } from "mdast";
import { gfmTableToMarkdown } from "mdast-util-gfm-table";
import { type Options, toMarkdown } from "mdast-util-to-markdown";
import { blocksOf } from "./blocks.ts";

const STYLE: Options = {
  bullet: "-",
  rule: "-",
  resourceLink: true,
  // Two of them would strike text through.
  unsafe: [{ character: "~", after: "~", inConstruct: "phrasing" }],
  extensions: [gfmTableToMarkdown({ tablePipeAlign: false })],
};

export const writeBlocks = (children: BlockContent[]): string => toMarkdown({ type: "root", children }, STYLE);

/** All of one element, with no line feed at the end. The tree is left as it is. */
export const elementMarkdown = (element: Element, page: { base: string; charset: string }): string =>
  writeBlocks(blocksOf([element], page)).trimEnd();
