import { type AnyNode, type Element, isTag } from "domhandler";
import type { BlockContent, List } from "mdast";
import { stateOf, TICKED, UNTICKED } from "./icons.ts";

const numberIn = (text = ""): number | undefined => (/^\d{1,8}$/.test(text) ? Number(text) : undefined);

/** An item that starts with a check box, or says whether it is done, becomes a task as GitHub writes it. */
function markTask(item: AnyNode | undefined, blocks: BlockContent[]): void {
  let done = item && isTag(item) && item.name === "li" ? stateOf(item) : undefined;
  const [first] = blocks;
  if (first?.type !== "paragraph") return;
  const [start] = first.children;
  if (start?.type === "text" && (start.value[0] === TICKED || start.value[0] === UNTICKED)) {
    const isAlone = start.value.length === 1 && first.children.length === 1;
    if (isAlone && blocks[1]?.type !== "paragraph") return;
    done ??= start.value[0] === TICKED;
    if (isAlone) blocks.shift();
    else start.value = start.value.slice(1).trimStart();
  }
  if (done !== undefined) (blocks[0] as typeof first).children.unshift({ type: "html", value: done ? "[x] " : "[ ] " });
}

/** Markdown's lists only count up by one. So wherever the page's numbers do not, a new list starts. */
export function listsOf(element: Element, convert: (nodes: AnyNode[]) => BlockContent[]): List[] {
  // What stands between items, often a sublist, belongs to the item before it.
  const groups: { value?: number; nodes: AnyNode[] }[] = [{ nodes: [] }];
  for (const child of element.children) {
    if (isTag(child) && child.name === "li") groups.push({ value: numberIn(child.attribs.value), nodes: [] });
    groups.at(-1)?.nodes.push(child);
  }
  const ordered = element.name === "ol";
  const step = "reversed" in element.attribs ? -1 : 1;
  let next = numberIn(element.attribs.start) ?? (step < 0 ? groups.length - 1 : 1);
  const lists: List[] = [];
  for (const [at, { value = next, nodes }] of groups.entries()) {
    const children = convert(nodes);
    if (at > 0 || children.length > 0) next = value + step;
    if (children.length === 0) continue;
    markTask(nodes[0], children);
    const [last, [first, second]] = [lists.at(-1), children];
    const isTight = children.length === 2 && first?.type === "paragraph" && second?.type === "list" && !second.ordered;
    if (!last || (ordered && value !== (last.start ?? 1) + last.children.length)) {
      lists.push({ type: "list", ordered, start: Math.max(0, value), spread: false, children: [] });
    }
    lists.at(-1)?.children.push({ type: "listItem", spread: !isTight, children });
  }
  return lists;
}
