// Compares our tree of a page with that of parse5 alone, node by node.
import assert from "node:assert/strict";
import { type AnyNode, type Element, isTag } from "domhandler";
import { parse } from "parse5";
import { adapter } from "parse5-htmlparser2-tree-adapter";
import { parseDom } from "../../shared/html/tree/dom.ts";

/** A line for each node. Also checks that its links to its parent and siblings are right. */
export function outline(
  node: AnyNode,
  lines: string[] = [],
  elements: Element[] = [],
  depth = 0,
): [string[], Element[]] {
  if (isTag(node)) elements.push(node);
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
    outline(child, lines, elements, depth + 1);
  }
  return [lines, elements];
}

export function assertSameTree(text: string, label = ""): void {
  const { root, elements } = parseDom(text);
  const [ours, inOrder] = outline(root);
  const [theirs] = outline(parse(text, { treeAdapter: adapter, scriptingEnabled: false }));
  const at = ours.findIndex((line, index) => line !== theirs[index]);
  assert.deepEqual([label, ours[at], ours.length], [label, theirs[at], theirs.length]);
  if (elements) assert.ok(elements.length === inOrder.length && elements.every((one, index) => one === inOrder[index]));
}
