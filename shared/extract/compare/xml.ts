// A feed or other XML as lines, without its comments and the spacing between its elements.
import { type AnyNode, hasChildren, isCDATA, isTag, isText } from "domhandler";
import { select } from "../../html/selectors/select.ts";
import { parseXml } from "../../html/tree/xml.ts";

/** `ignore` has selectors for the elements to leave out. */
export function xmlLines(xml: string, ignore: string[] = []): string {
  const root = parseXml(xml);
  const ignored = new Set<AnyNode>(ignore.flatMap((selector) => select(selector, root, { xml: true })));
  let lines = "";
  function visit(node: AnyNode, indent: string): void {
    if (ignored.has(node)) return;
    if (isText(node) && node.data.trim()) lines += `${indent}${JSON.stringify(node.data.trim())}\n`;
    if (isTag(node)) {
      const attributes = Object.entries(node.attribs).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
      lines += `${indent}<${node.name}${attributes.sort().join("")}>\n`;
    }
    if (hasChildren(node)) for (const child of node.children) visit(child, isCDATA(node) ? indent : `${indent}  `);
  }
  for (const node of root.children) visit(node, "");
  return lines;
}
