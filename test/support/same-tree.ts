// Compares our tree of a page with that of parse5 alone, node by node.
import assert from "node:assert/strict";
import { type AnyNode, isTag } from "domhandler";
import { parse } from "parse5";
import { adapter } from "parse5-htmlparser2-tree-adapter";
import { parseDom } from "../../shared/html/tree/dom.ts";
import { unveilEmails } from "../../shared/html/tree/emails.ts";

/** A line for each node. Also checks that its links to its parent and siblings are right. */
export function outline(node: AnyNode, lines: string[] = [], depth = 0): string[] {
  const own = isTag(node)
    ? [node.name, node.namespace, node.attributes]
    : "data" in node
      ? node.data
      : node["x-mode" as never];
  lines.push(`${depth} ${node.type} ${JSON.stringify(own)}`);
  const children = "children" in node ? node.children : [];
  for (const [index, child] of children.entries()) {
    const isLinked = child.prev === (children[index - 1] ?? null) && child.next === (children[index + 1] ?? null);
    if (!isLinked || child.parent !== node) lines.push("badly linked");
    outline(child, lines, depth + 1);
  }
  return lines;
}

export function assertSameTree(text: string, label = ""): void {
  const { root } = parseDom(text);
  const ours = outline(root);
  const reference = parse(text, { treeAdapter: adapter, scriptingEnabled: false });
  unveilEmails(reference);
  const theirs = outline(reference);
  const at = ours.findIndex((line, index) => line !== theirs[index]);
  assert.deepEqual([label, ours[at], ours.length], [label, theirs[at], theirs.length]);
}
