import { type AnyNode, type Element, isTag } from "domhandler";
import type { BlockContent, List } from "mdast";

const numberIn = (text = ""): number | undefined => (/^\d{1,8}$/.test(text) ? Number(text) : undefined);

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
    const [last, [first, second]] = [lists.at(-1), children];
    const isTight = children.length === 2 && first?.type === "paragraph" && second?.type === "list" && !second.ordered;
    if (!last || (ordered && value !== (last.start ?? 1) + last.children.length)) {
      lists.push({ type: "list", ordered, start: Math.max(0, value), spread: false, children: [] });
    }
    lists.at(-1)?.children.push({ type: "listItem", spread: !isTight, children });
  }
  return lists;
}
